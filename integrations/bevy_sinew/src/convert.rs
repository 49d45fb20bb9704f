//! Between Bevy's maths types and Sinew's, which come from different versions of glam.

use bevy::math::Affine3A;
use bevy::prelude::*;

/// How far the scales along three axes may differ, as a share of the largest, and still count as one.
const SCALE_TOLERANCE: f32 = 1e-3;

pub fn to_sinew(transform: &Transform) -> sinew::Transform {
    sinew::Transform {
        scale: transform.scale.to_array().into(),
        ..sinew::Transform::new(transform.translation.to_array(), transform.rotation.to_array())
    }
}

pub fn to_bevy(transform: sinew::Transform) -> Transform {
    Transform {
        translation: transform.translation.to_array().into(),
        rotation: Quat::from_array(transform.rotation.to_array()),
        scale: transform.scale.to_array().into(),
    }
}

pub fn to_bevy_affine(affine: sinew::glam::Affine3A) -> Affine3A {
    Affine3A::from_cols_array(&affine.to_cols_array())
}

pub fn is_same_scale(scale: Vec3, uniform: f32) -> bool {
    scale.abs_diff_eq(Vec3::splat(uniform), SCALE_TOLERANCE * uniform.abs())
}
