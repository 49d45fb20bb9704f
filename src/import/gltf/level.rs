//! The triangles of a static scene, for mesh colliders.

use super::{
    Fault, ImportOptions, Parsed, document::Document, model::mesh_nodes, nodes::Nodes, primitive, with_bytes, with_file,
};
use crate::{Result, error::tidy_warnings};
use glam::{Affine3A, Vec3};
use std::path::Path;

/// Triangles in world space, wound counter-clockwise.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TriangleMesh {
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// Each triangle's indices into `positions`.
    pub indices: Vec<[u32; 3]>,
    /// What was odd about the file, and how it was handled.
    pub warnings: Vec<String>,
}

/// Reads every visible triangle of an FBX file or of a glTF file's default scene, placed by its node. Skinned meshes
/// are not static, and are left out. The options' [fit](ImportOptions::fit) is not used.
///
/// # Errors
/// The file is unreadable, damaged or over a limit, needs an unsupported extension, or has no static triangles.
pub fn load_level(path: impl AsRef<Path>, options: &ImportOptions) -> Result<TriangleMesh> {
    with_file(path.as_ref(), options, |document| read(document, options))
}

/// [`load_level`] for a file in memory. Its buffers must be embedded.
///
/// # Errors
/// As for [`load_level`].
pub fn level_from_bytes(bytes: &[u8], options: &ImportOptions) -> Result<TriangleMesh> {
    with_bytes(bytes, options, |document| read(document, options))
}

fn read(document: &Document, options: &ImportOptions) -> Parsed<TriangleMesh> {
    let nodes = Nodes::read(document)?;
    let mut world = vec![Affine3A::IDENTITY; nodes.order.len()];
    for &node in &nodes.order {
        let above = nodes.parent[node].map_or(Affine3A::IDENTITY, |parent| world[parent]);
        world[node] = above * nodes.local[node].to_affine();
    }
    let (chosen, hidden) = mesh_nodes(document, &nodes, options)?;
    let rigid = chosen.into_iter().filter(|&node| document.root.nodes[node].skin.is_none());
    let warnings = tidy_warnings(document.warnings.iter().cloned().chain(hidden));
    let mut level = TriangleMesh { warnings, ..TriangleMesh::default() };
    for instance in primitive::instances(document, rigid)?.0 {
        let (mut surface, place) = (instance.surface(document)?, world[instance.node]);
        if place.matrix3.determinant() < 0.0 {
            surface.flip();
        }
        let base = level.positions.len();
        level.indices.extend(surface.indices.as_chunks().0.iter().map(|corners| corners.map(|c| c + base as u32)));
        level.positions.extend(surface.positions.iter().map(|&position| place.transform_point3(position)));
        if !level.positions[base..].iter().all(|position| position.is_finite()) {
            return Err(Fault::new(instance.place, "has a vertex that is not finite once placed"));
        }
    }
    if level.indices.is_empty() {
        return Err(Fault::new("meshes", "there are no static triangles that are visible"));
    }
    Ok(level)
}
