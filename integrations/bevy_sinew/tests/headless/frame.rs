//! A captured frame.

use bevy::prelude::*;

pub const SIZE: UVec2 = UVec2::new(960, 540);
/// Two pixels differ if a channel does by more than this.
const NOISE: u8 = 6;

pub struct Frame(pub Image);

impl Frame {
    pub fn rgb(&self, pixel: UVec2) -> [u8; 3] {
        let [r, g, b, _] = self.0.data.as_ref().unwrap().as_chunks().0[(pixel.y * SIZE.x + pixel.x) as usize];
        [r, g, b]
    }

    /// From 0 to 255.
    pub fn brightness(&self, pixel: UVec2) -> f32 {
        self.rgb(pixel).map(f32::from).iter().sum::<f32>() / 3.0
    }

    pub fn differs_at(&self, other: &Self, pixel: UVec2) -> bool {
        self.rgb(pixel).iter().zip(other.rgb(pixel)).any(|(own, other)| own.abs_diff(other) > NOISE)
    }

    pub fn differences(&self, other: &Self) -> Vec<UVec2> {
        let pixels = (0..SIZE.y).flat_map(|y| (0..SIZE.x).map(move |x| UVec2::new(x, y)));
        pixels.filter(|&pixel| self.differs_at(other, pixel)).collect()
    }

    pub fn save(self, name: &str) -> Self {
        let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/frames");
        std::fs::create_dir_all(folder).unwrap();
        self.0.clone().try_into_dynamic().unwrap().to_rgb8().save(format!("{folder}/{name}.png")).unwrap();
        self
    }
}

/// The share of the items for which something holds. There must be some.
pub fn share<T>(items: &[T], holds: impl Fn(&T) -> bool) -> f32 {
    assert!(!items.is_empty());
    items.iter().filter(|item| holds(item)).count() as f32 / items.len() as f32
}
