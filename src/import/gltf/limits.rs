//! What a glTF file may ask for. Each limit is checked before memory is allocated for it.

/// A `.gltf` or `.glb` file, and likewise all its buffers together.
pub(super) const FILE_BYTES: u64 = 1 << 30;
pub(super) const NODES: usize = 100_000;
/// Nodes from a root to a leaf.
pub(super) const DEPTH: usize = 1_024;
/// Over all mesh instances.
pub(super) const VERTICES: u64 = 8_000_000;
/// Over all mesh instances.
pub(super) const TRIANGLES: u64 = 16_000_000;
/// Elements of one accessor that has no buffer view, and so costs the file nothing.
pub(super) const IMPLICIT_ELEMENTS: u64 = VERTICES;
/// Numbers decoded from accessors, which a small file could otherwise multiply by referring to one many times.
pub(super) const NUMBERS: u64 = 1 << 28;
pub(super) const TEXTURE_SIDE: u32 = 8_192;
/// Over all textures.
pub(super) const TEXELS: u64 = 1 << 28;
