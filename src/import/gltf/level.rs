//! The triangles of a static scene, for mesh colliders.

use super::{Fault, ImportOptions, model::mesh_nodes, nodes::Nodes, primitive, with_file};
use crate::Result;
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
}

/// Reads every triangle of a glTF file's default scene, placed by its node. Skinned meshes are not static, and are left
/// out. The options' [fit](ImportOptions::fit) is not used.
///
/// # Errors
/// The file is unreadable, damaged or over a limit, needs an unsupported extension, or has no static triangles.
pub fn load_level(path: impl AsRef<Path>, options: &ImportOptions) -> Result<TriangleMesh> {
    with_file(path.as_ref(), options, |document| {
        let nodes = Nodes::read(document)?;
        let mut world = vec![Affine3A::IDENTITY; nodes.order.len()];
        for &node in &nodes.order {
            let above = nodes.parent[node].map_or(Affine3A::IDENTITY, |parent| world[parent]);
            world[node] = above * nodes.local[node].to_affine();
        }
        let chosen = mesh_nodes(document, &nodes, options)?;
        let rigid = chosen.into_iter().filter(|&node| document.root.nodes[node].skin.is_none());
        let mut level = TriangleMesh::default();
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
            return Err(Fault::new("meshes", "there are no static triangles"));
        }
        Ok(level)
    })
}
