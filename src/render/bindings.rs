//! Short forms of wgpu's descriptors.

use bytemuck::Pod;
use wgpu::util::DeviceExt;

use crate::{Error, Result};

pub(super) const UNIFORM: wgpu::BindingType = buffer_binding(wgpu::BufferBindingType::Uniform);
pub(super) const READ: wgpu::BindingType = buffer_binding(wgpu::BufferBindingType::Storage { read_only: true });
pub(super) const WRITE: wgpu::BindingType = buffer_binding(wgpu::BufferBindingType::Storage { read_only: false });

const fn buffer_binding(ty: wgpu::BufferBindingType) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub(super) fn group_layout(
    device: &wgpu::Device,
    label: &str,
    entries: &[(u32, wgpu::ShaderStages, wgpu::BindingType)],
) -> wgpu::BindGroupLayout {
    let entries: Vec<_> = entries
        .iter()
        .map(|&(binding, visibility, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
        .collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

pub(super) fn group(
    device: &wgpu::Device,
    label: &str,
    layout: &wgpu::BindGroupLayout,
    entries: &[(u32, wgpu::BindingResource<'_>)],
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        entries.iter().cloned().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
}

pub(super) fn pipeline_layout(device: &wgpu::Device, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some("sinew render"),
        bind_group_layouts: &groups.iter().copied().map(Some).collect::<Vec<_>>(),
        immediate_size: 0,
    })
}

pub(super) fn shader(device: &wgpu::Device, label: &str, source: String) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
}

/// A zeroed buffer that can be copied into.
pub(super) fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

pub(super) fn uniform<T: Pod>(device: &wgpu::Device, label: &str) -> wgpu::Buffer {
    buffer(device, label, size_of::<T>() as u64, wgpu::BufferUsages::UNIFORM)
}

pub(super) fn check_size(device: &wgpu::Device, what: &str, bytes: u64) -> Result<()> {
    let limit = device.limits().max_buffer_size;
    if bytes > limit {
        return Err(Error::invalid(what, format!("{bytes} bytes are needed, and the device's limit is {limit}")));
    }
    Ok(())
}

pub(super) fn filled_buffer<T: Pod>(
    device: &wgpu::Device,
    label: &str,
    items: &[T],
    usage: wgpu::BufferUsages,
) -> Result<wgpu::Buffer> {
    let contents = bytemuck::cast_slice(items);
    check_size(device, label, contents.len() as u64)?;
    Ok(device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage }))
}

/// A vertex buffer that is rewritten every frame and replaced only to grow.
#[derive(Debug)]
pub(super) struct Stream {
    label: &'static str,
    pub buffer: wgpu::Buffer,
    pub len: u32,
}

impl Stream {
    pub fn new(device: &wgpu::Device, label: &'static str) -> Self {
        Self { label, buffer: buffer(device, label, 4096, wgpu::BufferUsages::VERTEX), len: 0 }
    }

    /// The items must have passed [`check_size`].
    pub fn write<T: Pod>(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, items: &[T]) {
        let bytes = size_of_val(items) as u64;
        if bytes > self.buffer.size() {
            let size = bytes.next_power_of_two().min(device.limits().max_buffer_size);
            self.buffer = buffer(device, self.label, size, wgpu::BufferUsages::VERTEX);
        }
        if bytes > 0 {
            queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(items));
        }
        self.len = items.len() as u32;
    }
}

/// A 2D texture with one layer, level and sample.
pub(super) fn texture_descriptor(
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(super) const fn vertex_layout<T>(
    step_mode: wgpu::VertexStepMode,
    attributes: &'static [wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'static>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}
