//! Geometry on the GPU, at every level of detail.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3};

use super::levels::{self, Appearance, LEVELS};
use super::rig_lines::{self, Sketch};
use super::{bindings, texture};
use crate::{Character, Error, Mesh, MeshPart, Outputs, Result, Rig, Vertex};

/// What is drawn for each ragdoll of one rig: its skinned mesh, or debug lines. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Model(pub(super) Arc<Geometry>);

#[derive(Debug)]
pub(super) struct Geometry {
    pub kind: Kind,
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    /// A [`Draw`] with no instances for each material and level, which culling starts from.
    pub empty_draws: wgpu::Buffer,
    /// The largest extent at rest, in metres.
    pub size: f32,
}

#[derive(Debug)]
pub(super) enum Kind {
    Skin { joint_count: u32, materials: Vec<wgpu::BindGroup> },
    Lines { body_count: u32 },
}

/// The arguments of an indirect draw.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Draw {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    pub base_vertex: i32,
    pub first_instance: u32,
}

/// The part's colour rides in the vertex, so that all parts with the same texture are one draw.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct SkinVertex {
    vertex: Vertex,
    color: [u16; 4],
}

impl SkinVertex {
    pub const LAYOUT: Option<wgpu::VertexBufferLayout<'static>> = bindings::vertex_layout::<Self>(
        wgpu::VertexStepMode::Vertex,
        &wgpu::vertex_attr_array![
            1 => Float32x3, 2 => Float32x3, 3 => Float32x2, 4 => Uint16x4, 5 => Float32x4, 6 => Unorm16x4
        ],
    );
}

impl Model {
    /// Uploads a character's mesh and textures, and builds its levels of detail for the character's present size.
    ///
    /// # Errors
    /// If the mesh has no triangles, or is too large for the device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, character: &Character) -> Result<Self> {
        let (rig, mesh) = (character.rig(), character.mesh());
        let mut parts_by_texture: BTreeMap<Option<usize>, Vec<&MeshPart>> = BTreeMap::new();
        for part in mesh.parts().iter().filter(|part| !part.indices.is_empty()) {
            parts_by_texture.entry(part.texture).or_default().push(part);
        }
        if parts_by_texture.is_empty() {
            return Err(Error::invalid("mesh", "it has no triangles to draw"));
        }

        // Parts may have bind spaces of their own, so shape is judged in the rest pose.
        let pose = rig.skeleton().model_pose(rig.skeleton().rest());
        let palette: Vec<_> = rig.skin().joints().iter().map(|joint| pose[joint.bone] * joint.inverse_bind).collect();
        let size = extent(mesh.vertices().iter().map(|vertex| posed(vertex, &palette).0));

        let (mut vertices, mut lists, mut materials) = (Vec::new(), Vec::new(), Vec::new());
        for (texture, parts) in parts_by_texture {
            let (own_vertices, indices) = gather(mesh, &parts);
            let (positions, appearance): (Vec<Vec3>, Vec<Appearance>) = own_vertices
                .iter()
                .map(|SkinVertex { vertex, color }| {
                    let (position, normal) = posed(vertex, &palette);
                    let color = Vec3::new(color[0].into(), color[1].into(), color[2].into()) / f32::from(u16::MAX);
                    let uv = if texture.is_some() { vertex.uv.into() } else { Vec2::ZERO };
                    (position, Appearance { normal, color, uv })
                })
                .unzip();
            let base = vertices.len() as u32;
            for level in levels::simplify(&positions, &appearance, &indices, size)? {
                lists.push(level.into_iter().map(|index| base + index).collect());
            }
            vertices.extend(own_vertices);
            materials.push(match texture.map(|index| &mesh.textures()[index]) {
                Some(image) => texture::material(device, queue, [image.width, image.height], &image.rgba),
                None => texture::material(device, queue, [1, 1], &[u8::MAX; 4]),
            });
        }
        Self::upload(device, Kind::Skin { joint_count: palette.len() as u32, materials }, &vertices, &lists, size)
    }

    /// Debug lines: the outline of every capsule, in a colour per body. All debug lines dim during sleep.
    ///
    /// # Errors
    /// If the device's buffers are too small.
    pub fn capsules(device: &wgpu::Device, rig: &Rig) -> Result<Self> {
        Self::lines(device, rig, rig_lines::capsules)
    }

    /// Debug lines: each centre of mass joined to its anchors, and each joint's axes in red, green and blue.
    ///
    /// # Errors
    /// If the device's buffers are too small.
    pub fn joints(device: &wgpu::Device, rig: &Rig) -> Result<Self> {
        Self::lines(device, rig, rig_lines::joints)
    }

    /// Debug lines: swing cones in yellow, hinge and twist ranges in magenta, and a white needle for each.
    ///
    /// # Errors
    /// If the device's buffers are too small.
    pub fn limits(device: &wgpu::Device, rig: &Rig) -> Result<Self> {
        Self::lines(device, rig, rig_lines::limits)
    }

    fn lines(device: &wgpu::Device, rig: &Rig, draw: fn(&mut Sketch<'_>)) -> Result<Self> {
        let capsules = rig.bodies().iter().flat_map(|body| body.capsules());
        let size = extent(capsules.flat_map(|c| [c.a.min(c.b) - c.radius, c.a.max(c.b) + c.radius]));
        let (mut vertices, mut lists) = (Vec::new(), Vec::new());
        for level in 0..LEVELS {
            let first = vertices.len() as u32;
            draw(&mut Sketch { rig, size, error: levels::error(size, level), vertices: &mut vertices });
            lists.push((first..vertices.len() as u32).collect());
        }
        Self::upload(device, Kind::Lines { body_count: rig.bodies().len() as u32 }, &vertices, &lists, size)
    }

    /// `lists` holds the indices of each material and level, in the order of the draws.
    fn upload<V: Pod>(
        device: &wgpu::Device,
        kind: Kind,
        vertices: &[V],
        lists: &[Vec<u32>],
        size: f32,
    ) -> Result<Self> {
        let mut first_index = 0;
        let mut draws = Vec::new();
        for list in lists {
            draws.push(Draw { index_count: list.len() as u32, first_index, ..Draw::zeroed() });
            first_index += list.len() as u32;
        }
        Ok(Self(Arc::new(Geometry {
            kind,
            vertices: bindings::filled_buffer(device, "sinew vertices", vertices, wgpu::BufferUsages::VERTEX)?,
            indices: bindings::filled_buffer(device, "sinew indices", &lists.concat(), wgpu::BufferUsages::INDEX)?,
            empty_draws: bindings::filled_buffer(device, "sinew empty draws", &draws, wgpu::BufferUsages::COPY_SRC)?,
            size,
        })))
    }

    pub(super) fn check_fits(&self, outputs: &Outputs) -> Result<()> {
        let (things, ours, theirs) = match self.0.kind {
            Kind::Skin { joint_count, .. } => ("skin joints", joint_count, outputs.joint_count),
            Kind::Lines { body_count } => ("bodies", body_count, outputs.body_count),
        };
        if ours != theirs {
            return Err(Error::invalid("model", format!("it has {ours} {things}, but the outputs hold {theirs}")));
        }
        Ok(())
    }
}

/// The vertices that the parts use, each with its part's colour, and their triangles.
fn gather(mesh: &Mesh, parts: &[&MeshPart]) -> (Vec<SkinVertex>, Vec<u32>) {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for part in parts {
        let color = part.color.map(|channel| (channel * f32::from(u16::MAX)).round() as u16);
        let mut renumbered = vec![None; mesh.vertices().len()];
        for &index in &mesh.indices()[part.indices.start as usize..part.indices.end as usize] {
            indices.push(*renumbered[index as usize].get_or_insert_with(|| {
                vertices.push(SkinVertex { vertex: mesh.vertices()[index as usize], color });
                vertices.len() as u32 - 1
            }));
        }
    }
    (vertices, indices)
}

/// A vertex's position and normal under a palette.
fn posed(vertex: &Vertex, palette: &[Affine3A]) -> (Vec3, Vec3) {
    let (mut position, mut normal) = (Vec3::ZERO, Vec3::ZERO);
    for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights).filter(|&(_, weight)| weight != 0.0) {
        position += palette[usize::from(joint)].transform_point3(vertex.position.into()) * weight;
        normal += palette[usize::from(joint)].transform_vector3(vertex.normal.into()) * weight;
    }
    (position, normal.normalize_or_zero())
}

fn extent(points: impl Iterator<Item = Vec3>) -> f32 {
    let (low, high) = points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)));
    (high - low).max_element()
}
