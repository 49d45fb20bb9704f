//! Skinned meshes, and the skin that ties their vertices to bones.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::{Error, Result, Skeleton};

/// One entry of the skinning palette: `model_pose[bone] * inverse_bind`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkinJoint {
    /// The bone that moves this entry.
    pub bone: usize,
    /// From the mesh's bind space to the bone's frame.
    pub inverse_bind: Affine3A,
}

/// The entries of the skinning palette. A rigid mesh has an entry of its own. Cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    joints: Arc<[SkinJoint]>,
}

impl Skin {
    /// The most entries that a skin may have.
    pub const MAX_JOINTS: usize = 4096;

    /// A skin with these entries.
    ///
    /// # Errors
    /// No entries or too many, or a matrix that is not finite.
    pub fn new(joints: impl IntoIterator<Item = SkinJoint>) -> Result<Self> {
        let joints: Arc<[SkinJoint]> = joints.into_iter().collect();
        if joints.is_empty() || joints.len() > Self::MAX_JOINTS {
            let why = format!("it has {} joints, but needs 1 to {}", joints.len(), Self::MAX_JOINTS);
            return Err(Error::invalid("skin", why));
        }
        if let Some(joint) = joints.iter().position(|joint| !joint.inverse_bind.is_finite()) {
            return Err(Error::invalid(format!("skin joint {joint}"), "its inverse bind matrix is not finite"));
        }
        Ok(Self { joints })
    }

    /// One entry for each of `bones`, for a mesh given in model space at the rest pose.
    pub(crate) fn at_rest(skeleton: &Skeleton, bones: impl IntoIterator<Item = usize>) -> Result<Self> {
        let rest = skeleton.model_pose(skeleton.rest());
        Self::new(bones.into_iter().map(|bone| SkinJoint { bone, inverse_bind: rest[bone].inverse() }))
    }

    /// The entries, in the order that [`Vertex::joints`] counts them.
    pub fn joints(&self) -> &[SkinJoint] {
        &self.joints
    }
}

/// A skinned vertex, laid out for a vertex buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// The position in bind space.
    pub position: [f32; 3],
    /// The normal in bind space.
    pub normal: [f32; 3],
    /// Texture coordinates.
    pub uv: [f32; 2],
    /// Indices into the [`Skin`].
    pub joints: [u16; 4],
    /// The share of each joint. In a [`Mesh`] they sum to 1.
    pub weights: [f32; 4],
}

/// A run of triangles with one material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshPart {
    /// The range within [`Mesh::indices`].
    pub indices: Range<u32>,
    /// The base colour, linear RGBA.
    pub color: [f32; 4],
    /// An index into [`Mesh::textures`]. The texture multiplies the colour.
    pub texture: Option<usize>,
}

impl MeshPart {
    /// A part with a colour and perhaps a texture.
    pub fn new(indices: Range<u32>, color: [f32; 4], texture: Option<usize>) -> Self {
        Self { indices, color, texture }
    }
}

/// A base-colour image.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// Four bytes per pixel in sRGB, top row first.
    pub rgba: Vec<u8>,
}

impl Texture {
    /// An image from its pixels. [`Mesh::new`] checks the size.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Self {
        Self { width, height, rgba }
    }
}

#[derive(Debug, Default, PartialEq)]
struct MeshData {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    parts: Vec<MeshPart>,
    textures: Vec<Texture>,
}

/// Skinned triangles, wound counter-clockwise. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh(Arc<MeshData>);

impl Mesh {
    /// Checks the mesh, scales each vertex's weights to sum to 1 and points its unweighted joints at entry 0.
    /// With no `parts`, the whole mesh is light grey.
    ///
    /// # Errors
    /// A number that is not finite, a vertex with negative weights or none, or an index or range out of bounds.
    pub fn new(
        mut vertices: Vec<Vertex>,
        indices: Vec<u32>,
        mut parts: Vec<MeshPart>,
        textures: Vec<Texture>,
    ) -> Result<Self> {
        for (index, vertex) in vertices.iter_mut().enumerate() {
            normalize_weights(vertex).map_err(|why| Error::invalid(format!("vertex {index}"), why))?;
        }
        let Some(count) = u32::try_from(indices.len()).ok().filter(|count| count.is_multiple_of(3)) else {
            return Err(Error::invalid("mesh", format!("{} indices do not make whole triangles", indices.len())));
        };
        if let Some(index) = indices.iter().find(|index| **index as usize >= vertices.len()) {
            return Err(Error::invalid("mesh", format!("index {index} is beyond its {} vertices", vertices.len())));
        }
        if parts.is_empty() && count > 0 {
            parts.push(MeshPart::new(0..count, [0.7, 0.7, 0.7, 1.0], None));
        }
        for (index, part) in parts.iter().enumerate() {
            let fault = |why: String| Err(Error::invalid(format!("mesh part {index}"), why));
            let Range { start, end } = part.indices;
            if start > end || end > count || !start.is_multiple_of(3) || !end.is_multiple_of(3) {
                return fault(format!("{start}..{end} is not a run of whole triangles within {count} indices"));
            }
            if !part.color.iter().all(|channel| channel.is_finite()) {
                return fault("its colour is not finite".into());
            }
            if let Some(texture) = part.texture.filter(|texture| *texture >= textures.len()) {
                return fault(format!("it uses texture {texture}, but there are {}", textures.len()));
            }
        }
        for (index, Texture { width, height, rgba }) in textures.iter().enumerate() {
            if rgba.is_empty() || rgba.len() as u128 != u128::from(*width) * u128::from(*height) * 4 {
                let why = format!("{} bytes do not make {width} x {height} RGBA pixels", rgba.len());
                return Err(Error::invalid(format!("texture {index}"), why));
            }
        }
        Ok(Self(Arc::new(MeshData { vertices, indices, parts, textures })))
    }

    /// The vertices.
    pub fn vertices(&self) -> &[Vertex] {
        &self.0.vertices
    }

    /// Three vertex indices per triangle.
    pub fn indices(&self) -> &[u32] {
        &self.0.indices
    }

    /// The runs of triangles, each with its material.
    pub fn parts(&self) -> &[MeshPart] {
        &self.0.parts
    }

    /// The images that the parts refer to.
    pub fn textures(&self) -> &[Texture] {
        &self.0.textures
    }

    /// For each skin joint, a sphere in bind space around the vertices that it weights; a negative radius if none.
    pub(crate) fn reach(&self, skin: &Skin) -> Result<Vec<(Vec3, f32)>> {
        let weighted = || {
            self.vertices().iter().enumerate().flat_map(|(index, vertex)| {
                let used = vertex.joints.into_iter().zip(vertex.weights).filter(|(_, weight)| *weight > 0.0);
                used.map(move |(joint, _)| (index, usize::from(joint), Vec3::from(vertex.position)))
            })
        };
        let count = skin.joints().len();
        let mut boxes: Vec<Option<(Vec3, Vec3)>> = vec![None; count];
        for (index, joint, position) in weighted() {
            let Some(bounds) = boxes.get_mut(joint) else {
                let why = format!("it uses skin joint {joint}, but the rig's skin has {count}");
                return Err(Error::invalid(format!("vertex {index}"), why));
            };
            *bounds = Some(bounds.map_or((position, position), |(low, high)| (low.min(position), high.max(position))));
        }
        let mut spheres: Vec<(Vec3, f32)> =
            boxes.iter().map(|bounds| (bounds.map_or(Vec3::ZERO, |(low, high)| low.midpoint(high)), -1.0)).collect();
        for (_, joint, position) in weighted() {
            let (center, radius) = &mut spheres[joint];
            *radius = radius.max(center.distance(position));
        }
        Ok(spheres)
    }
}

fn normalize_weights(vertex: &mut Vertex) -> Result<(), &'static str> {
    if !vertex.position.iter().chain(&vertex.normal).chain(&vertex.uv).all(|value| value.is_finite()) {
        return Err("its position, normal or texture coordinates are not finite");
    }
    let sum: f32 = vertex.weights.iter().sum();
    if !sum.is_normal() || vertex.weights.iter().any(|weight| *weight < 0.0) {
        return Err("its weights must be finite, not negative and not all zero");
    }
    for (joint, weight) in vertex.joints.iter_mut().zip(&mut vertex.weights) {
        *weight /= sum;
        if *weight == 0.0 {
            *joint = 0;
        }
    }
    Ok(())
}
