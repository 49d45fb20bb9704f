//! Reads characters, clips and levels from files.
//!
//! Most programs need only [`Character::load`](crate::Character::load).

mod bvh;
mod by_extension;
mod fbx;
#[cfg_attr(target_arch = "wasm32", path = "page_files.rs")]
pub(crate) mod files;
mod gltf;
mod meshless;
mod motion_file;
mod opening;
mod ragdoll_cfg;
mod rig_file;
pub(crate) mod source;
pub(crate) mod text;

pub use bvh::Bvh;
#[cfg(target_arch = "wasm32")]
pub use files::{add_file, remove_file};
pub use gltf::{ImportOptions, Model, TriangleMesh, clips_from_bytes, level_from_bytes, load_clips, load_level};

/// What an error calls a file that was given as bytes.
const MEMORY: &str = "<memory>";
