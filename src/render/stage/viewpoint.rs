//! The stage's perspective camera.

use glam::camera::rh::proj::directx::perspective_infinite_reverse;
use glam::{DMat3, DVec2, DVec3, Mat4, Vec3};

use crate::render::Camera;
use crate::{Error, Position, Result, Vector};

const DEFAULT_FIELD_OF_VIEW: f32 = 0.6;
/// Depth is reversed and floating, so a near plane this close costs no precision.
const NEAR: f32 = 0.02;
/// The share of the picture that a framed box may fill.
const FRAMED_SHARE: f64 = 0.92;

/// An upright perspective camera. Shadows are sharpest around its target, and haze begins beyond it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    eye: DVec3,
    target: DVec3,
    field_of_view: f32,
}

impl Viewpoint {
    /// Looks from `eye` at `target`, with a vertical field of view of 0.6 radians.
    pub fn new(eye: impl Into<Position>, target: impl Into<Position>) -> Self {
        Self { eye: eye.into().0, target: target.into().0, field_of_view: DEFAULT_FIELD_OF_VIEW }
    }

    /// Looks along `direction`, from as close as shows the whole box in a picture of this size.
    pub fn framing(
        min: impl Into<Position>,
        max: impl Into<Position>,
        direction: impl Into<Vector>,
        size: [u32; 2],
    ) -> Self {
        let (min, max) = (min.into().0, max.into().0);
        let (center, half) = (0.5 * (min + max), (0.5 * (max - min)).abs().max(DVec3::splat(0.05)));
        let axes = axes(direction.into().0.as_dvec3());
        let slope = FRAMED_SHARE * slopes(DEFAULT_FIELD_OF_VIEW, size);
        // A side of the frustum has the normal (1, slope) in the camera's axes. Moving two opposite sides until both
        // touch the box gives the eye's shift to that side and its distance, which falls as the slope grows.
        let touch = |side: DVec3, slope: f64| {
            let [high, low] = [side, -side].map(|side| (side + axes.z_axis * slope).abs().dot(half));
            (side * (0.5 * (high - low)), 0.5 * (high + low) / slope)
        };
        let distance = touch(axes.x_axis, slope.x).1.max(touch(axes.y_axis, slope.y).1);
        // From that distance one pair of sides has room to spare. Closing it in on the box centres the box.
        let shift = |side: DVec3, widest: f64| {
            let tightest = (1..32).fold(widest, |slope, halvings| {
                let tighter = slope - widest * 0.5_f64.powi(halvings);
                if touch(side, tighter).1 <= distance { tighter } else { slope }
            });
            touch(side, tightest).0
        };
        let target = center + shift(axes.x_axis, slope.x) + shift(axes.y_axis, slope.y);
        Self::new(target + axes.z_axis * distance, target)
    }

    /// Sets the vertical field of view, in radians.
    #[must_use]
    pub fn field_of_view(self, field_of_view: f32) -> Self {
        Self { field_of_view, ..self }
    }

    /// Where it looks from.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    /// What it looks at.
    pub fn target(&self) -> DVec3 {
        self.target
    }

    /// The unit direction from the eye through a point of the picture, given in pixels from its top left corner.
    pub fn ray(&self, pixel: [f32; 2], size: [u32; 2]) -> Vec3 {
        let clip = 2.0 * DVec2::from(pixel.map(f64::from)) / DVec2::from(size.map(f64::from)) - 1.0;
        let slope = clip * slopes(self.field_of_view, size);
        (axes(self.target - self.eye) * DVec3::new(slope.x, -slope.y, -1.0)).normalize().as_vec3()
    }

    /// The same view for a [`Renderer`](crate::render::Renderer) with reversed depth.
    ///
    /// # Errors
    /// If the eye and target coincide or are not finite, the field of view is not between 0 and π, or a side is zero.
    pub fn camera(&self, size: [u32; 2]) -> Result<Camera> {
        let Self { eye, target, field_of_view } = *self;
        if (target - eye).try_normalize().is_none() {
            return Err(Error::invalid("viewpoint", format!("eye {eye} and target {target} must be finite and apart")));
        }
        if !(field_of_view > 0.0 && field_of_view < std::f32::consts::PI) {
            return Err(Error::invalid("field of view", format!("{field_of_view} is not between 0 and π radians")));
        }
        if size.contains(&0) {
            return Err(Error::invalid("picture size", format!("{}x{} is empty", size[0], size[1])));
        }
        let projection = perspective_infinite_reverse(field_of_view, size[0] as f32 / size[1] as f32, NEAR);
        Camera::new(eye, projection * Mat4::from_mat3(axes(target - eye).transpose().as_mat3()), size[1])
    }

    /// The scale of what is being looked at, for shadows and haze.
    pub(super) fn distance(&self) -> f64 {
        self.eye.distance(self.target).max(2.0)
    }
}

/// Right, up and back, for a camera that looks along `forward`.
pub(super) fn axes(forward: DVec3) -> DMat3 {
    let back = -forward.normalize();
    let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
    DMat3::from_cols(right, back.cross(right), back)
}

/// The tangents of half the horizontal and vertical fields of view.
fn slopes(field_of_view: f32, [width, height]: [u32; 2]) -> DVec2 {
    DVec2::new(f64::from(width) / f64::from(height), 1.0) * f64::from(0.5 * field_of_view).tan()
}
