//! Reads characters, clips and levels from files.
//!
//! Most programs need only [`Character::load`](crate::Character::load).

mod gltf;

pub use gltf::{ImportOptions, Model, TriangleMesh, load_clips, load_level};
