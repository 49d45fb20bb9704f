//! Thousands of active ragdolls, simulated in WGSL compute passes or on the CPU.

mod anim;
mod convert;
mod error;
mod gpu;
#[cfg(feature = "import")]
pub mod import;
#[cfg(feature = "render")]
pub mod render;
mod rig;

pub use anim::{
    Bone, Clip, Interpolation, Mesh, MeshPart, Skeleton, Skin, SkinJoint, Texture, Track, Transform, Vertex,
};
pub use convert::{Position, Rotation, Vector};
pub use error::{Error, Result};
pub use gpu::{Instance, OUTPUTS_WGSL, Outputs};
#[cfg(feature = "import")]
pub use import::ImportOptions;
pub use rig::fit::FitOptions;
pub use rig::{Body, BodyBuilder, Capsule, Character, Joint, Rig, RigBuilder, RootMotion};
pub use {glam, wgpu};
