//! One model drawn for one rig's outputs, in one view. The twin of `shaders/render/crowd.wgsl`.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::{BufferUsages, ShaderStages};

use super::levels::{self, ERROR_RATIO, LEVELS};
use super::model::{Draw, Kind};
use super::pipelines::Pipelines;
use super::proxy::PROXIES;
use super::{Model, bindings};
use crate::{AlphaMode, Outputs};

pub(super) const CULL_WORKGROUP: u32 = 128;
/// A ragdoll in view joins one list: a level of its mesh, or after those a proxy.
const LISTS: usize = LEVELS + PROXIES;
const DRAW_BYTES: u64 = size_of::<Draw>() as u64;
const SLOT_BYTES: u64 = size_of::<u32>() as u64;

/// Each level's list of slots is bound as a vertex buffer of its own, because an indirect draw that starts at an
/// instance other than 0 needs an optional feature.
pub(super) const SLOT_LAYOUT: Option<wgpu::VertexBufferLayout<'static>> =
    bindings::vertex_layout::<u32>(wgpu::VertexStepMode::Instance, &wgpu::vertex_attr_array![0 => Uint32]);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Crowd {
    pub joint_count: u32,
    pub body_count: u32,
    pub capacity: u32,
    pub slots_in_use: u32,
    pub material_count: u32,
    pub first_error: f32,
    pub error_ratio: f32,
    pub line_lift: f32,
    pub size: f32,
    pub limbs_pixel: f32,
    pub whole_pixel: f32,
}

#[derive(Debug)]
pub(super) struct Batch {
    pub model: Model,
    pub draws: wgpu::Buffer,
    outputs: Outputs,
    uniform: wgpu::Buffer,
    visible: wgpu::Buffer,
    marks: wgpu::Buffer,
    cull_group: wgpu::BindGroup,
    draw_group: wgpu::BindGroup,
}

impl Batch {
    pub fn cull_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        let entries = [
            (2, bindings::READ),
            (3, bindings::READ),
            (4, bindings::UNIFORM),
            (5, bindings::WRITE),
            (6, bindings::WRITE),
            (7, bindings::WRITE),
        ];
        bindings::group_layout(device, "sinew cull", &entries.map(|(at, ty)| (at, ShaderStages::COMPUTE, ty)))
    }

    pub fn draw_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        let entries = [(0, bindings::READ), (2, bindings::READ), (3, bindings::READ), (4, bindings::UNIFORM)];
        bindings::group_layout(device, "sinew crowd", &entries.map(|(at, ty)| (at, ShaderStages::VERTEX, ty)))
    }

    pub fn new(device: &wgpu::Device, model: &Model, outputs: &Outputs) -> Self {
        let uniform = bindings::uniform::<Crowd>(device, "sinew crowd");
        // Smaller than the outputs' instances, so within the device's limits.
        let visible_bytes = LISTS as u64 * u64::from(outputs.capacity) * SLOT_BYTES;
        let visible =
            bindings::buffer(device, "sinew visible", visible_bytes, BufferUsages::STORAGE | BufferUsages::VERTEX);
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC;
        let draws = bindings::buffer(device, "sinew draws", model.0.empty_draws.size(), usage);
        let mark_bytes = LISTS as u64 * u64::from(outputs.capacity.div_ceil(u32::BITS)) * size_of::<u32>() as u64;
        let marks = bindings::buffer(device, "sinew marks", mark_bytes, BufferUsages::STORAGE);
        let group = |layout, buffers: &[(u32, &wgpu::Buffer)]| {
            let entries: Vec<_> = buffers.iter().map(|&(at, buffer)| (at, buffer.as_entire_binding())).collect();
            bindings::group(device, "sinew crowd", &layout, &entries)
        };
        let Outputs { palette, instances, bodies, .. } = outputs;
        let culled = [(2, instances), (3, bodies), (4, &uniform), (5, &visible), (6, &draws), (7, &marks)];
        let cull_group = group(Self::cull_layout(device), &culled);
        let draw_group = group(Self::draw_layout(device), &[(0, palette), (2, instances), (3, bodies), (4, &uniform)]);
        Self { model: model.clone(), draws, outputs: outputs.clone(), uniform, visible, marks, cull_group, draw_group }
    }

    pub fn serves(&self, model: &Model, outputs: &Outputs) -> bool {
        let ours = &self.outputs;
        Arc::ptr_eq(&self.model.0, &model.0)
            && (&ours.palette, &ours.instances, &ours.bodies, ours.capacity)
                == (&outputs.palette, &outputs.instances, &outputs.bodies, outputs.capacity)
    }

    /// Uploads this frame's counts and empties the lists.
    pub fn reset(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, outputs: &Outputs) {
        let geometry = &self.model.0;
        self.outputs.slots_in_use = outputs.slots_in_use;
        let crowd = Crowd {
            joint_count: outputs.joint_count,
            body_count: outputs.body_count,
            capacity: outputs.capacity,
            slots_in_use: outputs.slots_in_use,
            material_count: ((self.draws.size() / DRAW_BYTES) as usize - PROXIES) as u32 / LEVELS as u32,
            first_error: levels::error(geometry.size, 1),
            error_ratio: ERROR_RATIO,
            line_lift: 0.2 * geometry.size,
            size: geometry.size,
            limbs_pixel: geometry.proxy_pixels[0],
            whole_pixel: geometry.proxy_pixels[1],
        };
        queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&crowd));
        encoder.copy_buffer_to_buffer(&geometry.empty_draws, 0, &self.draws, 0, self.draws.size());
        encoder.clear_buffer(&self.marks, 0, None);
    }

    pub fn cull(&self, pass: &mut wgpu::ComputePass<'_>, pipelines: &Pipelines) {
        pass.set_bind_group(1, &self.cull_group, &[]);
        // Chrome warns of an empty dispatch.
        if self.outputs.slots_in_use > 0 {
            pass.set_pipeline(&pipelines.cull);
            pass.dispatch_workgroups(self.outputs.slots_in_use.div_ceil(CULL_WORKGROUP), 1, 1);
        }
        pass.set_pipeline(&pipelines.gather);
        pass.dispatch_workgroups(LISTS as u32, 1, 1);
    }

    /// Levels go finest first, which is roughly front to back.
    pub fn draw_solid(&self, pass: &mut wgpu::RenderPass<'_>, pipelines: &Pipelines) {
        self.bind(pass);
        match (&self.model.0.kind, &pipelines.rig_lines) {
            (Kind::Skin { materials, proxies, .. }, _) => {
                for (index, material) in materials.iter().enumerate() {
                    let is_opaque = material.alpha_mode == AlphaMode::Opaque;
                    pass.set_pipeline(if is_opaque { &pipelines.skin } else { &pipelines.cutout });
                    pass.set_bind_group(2, &material.group, &[]);
                    (0..LEVELS).for_each(|level| self.draw_list(pass, level, index * LEVELS + level));
                }
                if let Some(proxies) = proxies {
                    pass.set_pipeline(&pipelines.proxies);
                    pass.set_bind_group(2, proxies, &[]);
                    (0..PROXIES)
                        .for_each(|proxy| self.draw_list(pass, LEVELS + proxy, materials.len() * LEVELS + proxy));
                }
            }
            (Kind::Lines { .. }, Some(pipeline)) => {
                pass.set_pipeline(pipeline);
                (0..LEVELS).for_each(|level| self.draw_list(pass, level, level));
            }
            (Kind::Lines { .. }, None) => {}
        }
    }

    /// Levels go coarsest first, which is roughly back to front.
    pub fn draw_blended(&self, pass: &mut wgpu::RenderPass<'_>, pipeline: &wgpu::RenderPipeline) {
        let Kind::Skin { materials, .. } = &self.model.0.kind else { return };
        let blended = materials.iter().enumerate().filter(|(_, material)| material.alpha_mode == AlphaMode::Blend);
        if blended.clone().next().is_none() {
            return;
        }
        self.bind(pass);
        pass.set_pipeline(pipeline);
        for level in (0..LEVELS).rev() {
            for (index, material) in blended.clone() {
                pass.set_bind_group(2, &material.group, &[]);
                self.draw_list(pass, level, index * LEVELS + level);
            }
        }
    }

    fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(1, &self.draw_group, &[]);
        pass.set_vertex_buffer(1, self.model.0.vertices.slice(..));
        pass.set_index_buffer(self.model.0.indices.slice(..), wgpu::IndexFormat::Uint32);
    }

    fn draw_list(&self, pass: &mut wgpu::RenderPass<'_>, list: usize, draw: usize) {
        let (list, list_bytes) = (list as u64, u64::from(self.outputs.capacity) * SLOT_BYTES);
        pass.set_vertex_buffer(0, self.visible.slice(list * list_bytes..(list + 1) * list_bytes));
        pass.draw_indexed_indirect(&self.draws, draw as u64 * DRAW_BYTES);
    }
}
