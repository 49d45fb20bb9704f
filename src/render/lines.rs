//! Coloured lines that the host supplies.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::{Camera, bindings, texture};
use crate::{Error, Position, Result};

/// A debug line, one pixel wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    ends: [DVec3; 2],
    color: Vec3,
}

impl Line {
    /// A line between two points of the world, with a colour in sRGB.
    pub fn new(from: impl Into<Position>, to: impl Into<Position>, color: [u8; 3]) -> Self {
        Self { ends: [from.into().0, to.into().0], color: texture::linear(color) }
    }

    pub(super) fn vertices(&self, camera: &Camera) -> [LineVertex; 2] {
        self.ends.map(|end| LineVertex { local: camera.local(end), color: self.color })
    }
}

pub(super) fn check(device: &wgpu::Device, lines: &[Line]) -> Result<()> {
    if let Some(index) = lines.iter().position(|line| !line.ends.iter().all(|end| end.is_finite())) {
        return Err(Error::invalid(format!("line {index}"), "its ends must be finite"));
    }
    bindings::check_size(device, "lines", lines.len() as u64 * size_of::<[LineVertex; 2]>() as u64)
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct LineVertex {
    local: Vec3,
    color: Vec3,
}

impl LineVertex {
    pub const LAYOUT: Option<wgpu::VertexBufferLayout<'static>> = bindings::vertex_layout::<Self>(
        wgpu::VertexStepMode::Vertex,
        &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    );
}
