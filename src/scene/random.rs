//! A seeded generator (SplitMix64), so that a built-in scene is the same on every run.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

pub struct Random(pub u64);

impl Random {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let unit = ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 40) as f32 / (1 << 24) as f32;
        low + (high - low) * unit
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[(self.between(0.0, items.len() as f32) as usize).min(items.len() - 1)]
    }

    /// A turn about Y.
    pub fn heading(&mut self) -> Quat {
        Quat::from_rotation_y(self.between(0.0, TAU))
    }

    /// A level offset of up to `most` along X and along Z.
    pub fn jitter(&mut self, most: f32) -> Vec3 {
        Vec3::new(self.between(-most, most), 0.0, self.between(-most, most))
    }

    pub fn direction(&mut self) -> Vec3 {
        let y = self.between(-1.0, 1.0);
        self.heading() * Vec3::new((1.0 - y * y).sqrt(), y, 0.0)
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_rotation_arc(Vec3::Y, self.direction()) * self.heading()
    }

    /// A tint multiplies a character's own colours, so these are all light.
    pub fn tint(&mut self) -> [u8; 3] {
        self.pick(&[
            [255, 255, 255],
            [255, 176, 160],
            [255, 214, 150],
            [186, 232, 176],
            [164, 206, 255],
            [216, 186, 255],
            [255, 240, 190],
            [170, 232, 228],
        ])
    }
}
