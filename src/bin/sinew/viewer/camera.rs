//! A camera that orbits its target or flies.

use std::f64::consts::FRAC_PI_2;

use sinew::glam::{DQuat, DVec3, EulerRot, UVec2, Vec2};
use sinew::render::Viewpoint;

const RADIANS_PER_PIXEL: f64 = 0.005;
/// Straight up or down, the camera would have no heading.
const STEEPEST: f64 = FRAC_PI_2 - 0.01;
const ZOOM_PER_NOTCH: f64 = 0.88;
const NEAREST: f64 = 0.3;
const FARTHEST: f64 = 5000.0;

pub struct Camera {
    target: DVec3,
    /// The scene's camera moves, until the user takes it elsewhere.
    velocity: DVec3,
    yaw: f64,
    pitch: f64,
    distance: f64,
    /// None for the stage's own.
    field_of_view: Option<f32>,
}

impl Camera {
    pub fn new(viewpoint: Viewpoint, scene: Option<sinew::scene::Camera>) -> Self {
        let back = viewpoint.eye() - viewpoint.target();
        Self {
            target: viewpoint.target(),
            yaw: back.x.atan2(back.z),
            pitch: (-back.y).atan2(back.x.hypot(back.z)).clamp(-STEEPEST, STEEPEST),
            distance: back.length().clamp(NEAREST, FARTHEST),
            velocity: scene.map_or(DVec3::ZERO, |camera| camera.velocity),
            field_of_view: scene.map(|camera| camera.field_of_view),
        }
    }

    pub fn viewpoint(&self) -> Viewpoint {
        self.field_of_view.into_iter().fold(Viewpoint::new(self.eye(), self.target), Viewpoint::field_of_view)
    }

    fn rotation(&self) -> DQuat {
        DQuat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    fn eye(&self) -> DVec3 {
        self.target + self.rotation() * DVec3::Z * self.distance
    }

    /// Moves as the scene's camera does in this much simulated time.
    pub fn follow(&mut self, seconds: f64) {
        self.target += self.velocity * seconds;
    }

    /// In flight it pivots about the eye, and in orbit about the target.
    pub fn turn(&mut self, pixels: Vec2, flies: bool) {
        let (eye, angles) = (self.eye(), pixels.as_dvec2() * RADIANS_PER_PIXEL);
        self.yaw -= angles.x;
        self.pitch = (self.pitch - angles.y).clamp(-STEEPEST, STEEPEST);
        if flies {
            self.target += eye - self.eye();
        }
    }

    /// What is as far away as the target stays under the pointer.
    pub fn pan(&mut self, pixels: Vec2, size: [u32; 2]) {
        let middle = 0.5 * UVec2::from(size).as_vec2();
        let [straight, aside] =
            [middle, middle - pixels].map(|pixel| self.viewpoint().ray(pixel.into(), size).as_dvec3());
        self.target += (aside / aside.dot(straight) - straight) * self.distance;
        self.velocity = DVec3::ZERO;
    }

    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * ZOOM_PER_NOTCH.powf(notches.into())).clamp(NEAREST, FARTHEST);
    }

    /// `heading` is right, up and back. In flight, back follows the view; in orbit it is level.
    pub fn travel(&mut self, heading: DVec3, seconds: f32, flies: bool) {
        if heading != DVec3::ZERO {
            self.velocity = DVec3::ZERO;
        }
        let frame = if flies { self.rotation() } else { DQuat::from_rotation_y(self.yaw) };
        let direction = frame * heading.with_y(0.0) + DVec3::Y * heading.y;
        self.target += direction * (0.6 * self.distance).max(2.0) * f64::from(seconds);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orbiting_keeps_the_target_and_flying_the_eye() {
        let start = Viewpoint::new([4.0, 3.0, -7.0], [1.0, 1.0, 1.0]);
        let mut camera = Camera::new(start, None);
        assert!(camera.eye().distance(start.eye()) < 1e-9);
        camera.turn(Vec2::new(100.0, 1e4), false);
        let eye = camera.eye();
        assert!(camera.target == start.target() && eye.y > 9.0);
        camera.turn(Vec2::new(-50.0, -200.0), true);
        assert!(camera.eye().distance(eye) < 1e-9 && camera.target.distance(start.target()) > 1.0);
    }
}
