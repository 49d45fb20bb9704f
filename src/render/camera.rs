//! The host's view, held relative to a nearby point in whole metres.

use glam::{DMat4, DVec3, Mat4, Vec3, Vec4};

use crate::{Error, Position, Result};

/// Where a [`Renderer`](super::Renderer) looks from: any perspective or orthographic projection.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// Whole metres, so that its difference from a ragdoll's origin is exact.
    pub(super) origin: DVec3,
    pub(super) clip_from_local: Mat4,
    height: f32,
}

impl Camera {
    /// `view_projection` (glam, mint or an array of columns) maps positions *relative to `origin`* to clip space.
    ///
    /// Near the world's origin, pass zero and the usual matrix. In a large world, pass the eye and leave the
    /// translation out of the view matrix. `height` is the viewport's, in pixels. It only chooses levels of detail,
    /// which stay within about a pixel of the full mesh: a smaller value gives coarser ones.
    ///
    /// # Errors
    /// If a number is not finite, the matrix has no inverse or the height is zero.
    pub fn new(
        origin: impl Into<Position>,
        view_projection: impl Into<mint::ColumnMatrix4<f32>>,
        height: u32,
    ) -> Result<Self> {
        let exact = origin.into().0;
        let matrix = Mat4::from(view_projection.into()).as_dmat4();
        if !exact.is_finite() {
            return Err(Error::invalid("camera", format!("its origin {exact} is not finite")));
        }
        if !matrix.is_finite() || matrix.determinant() == 0.0 {
            return Err(Error::invalid("camera", "its matrix must be finite and have an inverse"));
        }
        if height == 0 {
            return Err(Error::invalid("camera", "its height must be at least 1 pixel"));
        }
        let origin = exact.round().as_vec3().as_dvec3();
        let clip_from_local = (matrix * DMat4::from_translation(origin - exact)).as_mat4();
        Ok(Self { origin, clip_from_local, height: height as f32 })
    }

    /// The same view, in another camera's local space.
    pub(super) fn with_origin_of(self, other: &Self) -> Self {
        let clip_from_local = self.clip_from_local * Mat4::from_translation(self.local(other.origin));
        Self { origin: other.origin, clip_from_local, ..self }
    }

    pub(super) fn local(&self, position: DVec3) -> Vec3 {
        (position - self.origin).as_vec3()
    }

    pub(super) fn local_from_clip(&self) -> DMat4 {
        self.clip_from_local.as_dmat4().inverse()
    }

    /// Pixels per metre where clip w is 1.
    pub(super) fn pixel_scale(&self) -> f32 {
        0.5 * self.height * self.clip_from_local.row(1).truncate().length()
    }

    /// The eye is the point whose clip x, y and w are zero. For an orthographic camera it is a direction.
    pub(super) fn eye(&self, reversed_depth: bool) -> Vec4 {
        let eye = self.local_from_clip().z_axis;
        if self.clip_from_local.row(3).truncate() == Vec3::ZERO {
            let deeper = eye.truncate().normalize().as_vec3();
            (if reversed_depth { deeper } else { -deeper }).extend(0.0)
        } else {
            (eye / eye.w).as_vec4()
        }
    }
}
