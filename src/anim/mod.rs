//! Skeletons, clips and skinned meshes. Nothing here knows about physics.

mod clip;
mod mesh;
mod skeleton;

pub use clip::{Clip, Interpolation, Track};
pub use mesh::{Mesh, MeshPart, Skin, SkinJoint, Texture, Vertex};
pub(crate) use skeleton::is_invertible;
pub use skeleton::{Bone, Skeleton, Transform};
