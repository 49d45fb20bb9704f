//! Meshes for props.

use std::f32::consts::{FRAC_PI_2, TAU};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::render::bindings;
use crate::{Error, Result, Vector};

const SEGMENTS: u32 = 40;
/// From a pole to the equator.
const RINGS: u32 = 10;

/// A rigid mesh on the GPU, for any number of [`Prop`](super::Prop)s. Cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub(super) vertices: wgpu::Buffer,
    pub(super) indices: wgpu::Buffer,
    pub(super) index_count: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ShapeVertex {
    position: Vec3,
    /// Zero for flat shading.
    normal: Vec3,
}

impl ShapeVertex {
    pub const LAYOUT: Option<wgpu::VertexBufferLayout<'static>> = bindings::vertex_layout::<Self>(
        wgpu::VertexStepMode::Vertex,
        &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    );
}

impl Shape {
    /// A box about the origin.
    ///
    /// # Errors
    /// If a half extent is negative or not finite.
    pub fn cuboid(device: &wgpu::Device, half_extents: impl Into<Vector>) -> Result<Self> {
        let half = half_extents.into().0;
        half.to_array().into_iter().try_for_each(|length| check_length("half extent", length))?;
        let corners: [[f32; 3]; 8] = std::array::from_fn(|corner| {
            [0, 1, 2].map(|axis| if corner >> axis & 1 == 0 { -half[axis] } else { half[axis] })
        });
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        Self::triangles(device, &corners, faces.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).as_flattened())
    }

    /// A sphere about the origin.
    ///
    /// # Errors
    /// If the radius is negative or not finite.
    pub fn sphere(device: &wgpu::Device, radius: f32) -> Result<Self> {
        Self::capsule(device, radius, 0.0)
    }

    /// A capsule along Y, whose caps are centred at `±half_length`.
    ///
    /// # Errors
    /// If a length is negative or not finite.
    pub fn capsule(device: &wgpu::Device, radius: f32, half_length: f32) -> Result<Self> {
        check_length("radius", radius)?;
        check_length("half length", half_length)?;
        let lower = (0..=RINGS).map(|ring| (ring as f32 / RINGS as f32 - 1.0, -half_length));
        let upper = (0..=RINGS).map(|ring| (ring as f32 / RINGS as f32, half_length));
        let mut vertices = Vec::new();
        for (latitude, height) in lower.chain(upper) {
            let (y, across) = (latitude * FRAC_PI_2).sin_cos();
            vertices.extend((0..SEGMENTS).map(|segment| {
                let (x, z) = (segment as f32 * TAU / SEGMENTS as f32).sin_cos();
                let normal = Vec3::new(x * across, y, z * across);
                ShapeVertex { position: normal * radius + Vec3::Y * height, normal }
            }));
        }
        let indices: Vec<u32> = (0..vertices.len() as u32 - SEGMENTS)
            .flat_map(|at| {
                let next = at - at % SEGMENTS + (at + 1) % SEGMENTS;
                [at, next, next + SEGMENTS, at, next + SEGMENTS, at + SEGMENTS]
            })
            .collect();
        Self::upload(device, &vertices, &indices)
    }

    /// Any triangles, shaded flat and on both sides.
    ///
    /// # Errors
    /// If there are none or too many for the device, a position is not finite, or an index is out of range.
    pub fn triangles(device: &wgpu::Device, positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self> {
        let (indices, count) = (triangles.as_flattened(), positions.len());
        if indices.is_empty() {
            return Err(Error::invalid("shape", "it has no triangles"));
        }
        if let Some(at) = indices.iter().position(|&index| index as usize >= count) {
            return Err(Error::invalid("shape", format!("triangle {} uses vertex {} of {count}", at / 3, indices[at])));
        }
        if let Some(at) = positions.iter().position(|&position| !Vec3::from(position).is_finite()) {
            return Err(Error::invalid("shape", format!("vertex {at} is not finite")));
        }
        let vertices: Vec<_> =
            positions.iter().map(|&position| ShapeVertex { position: position.into(), normal: Vec3::ZERO }).collect();
        Self::upload(device, &vertices, indices)
    }

    fn upload(device: &wgpu::Device, vertices: &[ShapeVertex], indices: &[u32]) -> Result<Self> {
        Ok(Self {
            vertices: bindings::filled_buffer(device, "sinew shape vertices", vertices, wgpu::BufferUsages::VERTEX)?,
            indices: bindings::filled_buffer(device, "sinew shape indices", indices, wgpu::BufferUsages::INDEX)?,
            index_count: indices.len() as u32,
        })
    }
}

fn check_length(name: &str, length: f32) -> Result<()> {
    if !(0.0..f32::INFINITY).contains(&length) {
        return Err(Error::invalid("shape", format!("its {name} is {length}, but must be finite and not negative")));
    }
    Ok(())
}
