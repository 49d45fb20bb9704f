//! Argument types that accept glam values, plain arrays and mint types, so that a host needs no particular glam.

use glam::{DQuat, DVec3, Quat, Vec3, Vec3A};

/// A point in the world, in metres, kept in double precision.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Position(pub(crate) DVec3);

/// A direction, velocity, force or point in model space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector(pub(crate) Vec3);

/// A quaternion. Arrays are in xyzw order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rotation(pub(crate) Quat);

macro_rules! accept {
    ($target:ident, $value:ident: $($source:ty => $inner:expr),+ $(,)?) => {
        $(impl From<$source> for $target {
            fn from($value: $source) -> Self {
                Self($inner)
            }
        })+
    };
}

accept!(Position, p:
    DVec3 => p,
    Vec3 => p.as_dvec3(),
    Vec3A => p.as_dvec3(),
    [f64; 3] => p.into(),
    [f32; 3] => Vec3::from(p).as_dvec3(),
    mint::Point3<f64> => p.into(),
    mint::Vector3<f64> => p.into(),
    mint::Point3<f32> => Vec3::from(p).as_dvec3(),
    mint::Vector3<f32> => Vec3::from(p).as_dvec3(),
);

accept!(Vector, v:
    Vec3 => v,
    Vec3A => v.into(),
    DVec3 => v.as_vec3(),
    [f32; 3] => v.into(),
    [f64; 3] => DVec3::from(v).as_vec3(),
    mint::Vector3<f32> => v.into(),
    mint::Point3<f32> => v.into(),
);

accept!(Rotation, q:
    Quat => q,
    DQuat => q.as_quat(),
    [f32; 4] => Quat::from_array(q),
    [f64; 4] => DQuat::from_array(q).as_quat(),
    mint::Quaternion<f32> => q.into(),
);
