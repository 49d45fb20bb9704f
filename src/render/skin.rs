//! A skinned mesh as it is drawn: its parts grouped by look, with vertices of their own at each level of detail.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::bindings;
use super::levels::{self, Appearance};
use super::material::Look;
#[cfg(target_arch = "wasm32")]
use super::meshopt_port as meshopt;
use super::rest::RestMesh;
use crate::{AlphaMode, MeshPart, Result, Vertex};

const LARGEST_HALF_FLOAT: f32 = 65_504.0;

/// The part's factors ride in the vertex, so that all parts with the same [`Look`] are one draw.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct SkinVertex {
    vertex: Vertex,
    color: [u16; 4],
    /// Half floats, of which the last is unused.
    emissive: [u16; 4],
    metallic_roughness: [u16; 2],
}

impl SkinVertex {
    pub const LAYOUT: Option<wgpu::VertexBufferLayout<'static>> = bindings::vertex_layout::<Self>(
        wgpu::VertexStepMode::Vertex,
        &wgpu::vertex_attr_array![
            1 => Float32x3, 2 => Float32x3, 3 => Float32x2, 4 => Uint16x4, 5 => Float32x4,
            6 => Unorm16x4, 7 => Float16x4, 8 => Unorm16x2
        ],
    );

    fn new(vertex: Vertex, part: &MeshPart, color: Vec4) -> Self {
        let unorm = |fraction: f32| (fraction * f32::from(u16::MAX)).round() as u16;
        let emissive = Vec3::from(part.material.emissive).min(Vec3::splat(LARGEST_HALF_FLOAT)).extend(0.0);
        Self {
            vertex,
            color: color.to_array().map(unorm),
            emissive: emissive.to_array().map(meshopt::quantize_half),
            metallic_roughness: [part.material.metallic, part.material.roughness].map(unorm),
        }
    }
}

/// The parts that are drawn together.
pub(super) struct Group<'a> {
    pub look: Look,
    parts: Vec<&'a MeshPart>,
}

/// In the order of their first parts, which is how a file layers its blended surfaces.
pub(super) fn groups<'a>(rest: &RestMesh<'a>) -> Vec<Group<'a>> {
    let least_bytes: Vec<u8> = (rest.mesh.textures().iter())
        .map(|texture| texture.rgba.as_chunks::<4>().0.iter().map(|texel| texel[3]).min().unwrap_or(u8::MAX))
        .collect();
    let mut groups: Vec<Group<'a>> = Vec::new();
    for part in rest.mesh.parts().iter().filter(|part| !part.indices.is_empty()) {
        let of_texture = part.texture.map_or(1.0, |texture| f32::from(least_bytes[texture]) / 255.0);
        let of_vertices = rest.indices(part).iter().map(|&vertex| rest.color(part, vertex).w).fold(1.0, f32::min);
        let look = Look::of(part, of_texture * of_vertices);
        match groups.iter_mut().find(|group| group.look == look) {
            Some(group) => group.parts.push(part),
            None => groups.push(Group { look, parts: vec![part] }),
        }
    }
    groups
}

impl Group<'_> {
    /// Appends each level's vertices, in the order of their first use, and returns each level's indices.
    pub fn levels(&self, rest: &RestMesh<'_>, all_vertices: &mut Vec<SkinVertex>) -> Result<Vec<Vec<u32>>> {
        let (mut vertices, mut positions, mut appearance, mut indices) = (vec![], vec![], vec![], vec![]);
        for part in &self.parts {
            let mut renumbered = vec![None; rest.positions.len()];
            for &index in rest.indices(part) {
                let (at, color) = (index as usize, rest.color(part, index));
                indices.push(*renumbered[at].get_or_insert_with(|| {
                    let vertex = rest.mesh.vertices()[at];
                    let alpha = if self.look.alpha_mode == AlphaMode::Opaque { 1.0 } else { color.w };
                    appearance.push(Appearance {
                        normal: rest.normals[at],
                        color: color.truncate() + Vec3::from(part.material.emissive).min(Vec3::ONE),
                        alpha,
                        uv: if self.look.is_textured() { vertex.uv.into() } else { Vec2::ZERO },
                    });
                    positions.push(rest.positions[at]);
                    vertices.push(SkinVertex::new(vertex, part, color));
                    vertices.len() as u32 - 1
                }));
            }
        }
        let mut levels = levels::simplify(&positions, &appearance, &indices, rest.size)?;
        for level in &mut levels {
            let base = all_vertices.len() as u32;
            all_vertices.extend(meshopt::optimize_vertex_fetch(level, &vertices));
            level.iter_mut().for_each(|index| *index += base);
        }
        Ok(levels)
    }
}
