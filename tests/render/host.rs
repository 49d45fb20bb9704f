//! A host that owns its attachments, its encoder and its pass.

use sinew::glam::camera::rh::proj::directx;
use sinew::glam::{DVec3, Mat4, Vec3};
use sinew::render::{Camera, DrawCounts, Model, PassFormat, Renderer};
use sinew::{Outputs, wgpu};
use wgpu::TextureFormat;

use crate::support::{Gpu, Picture, SIZE};

/// Pixels per metre in the plane z = 0, under [`Host::view_projection`].
pub const SCALE: f32 = 32.0;

#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub gpu: &'a Gpu,
    /// With none, pictures hold the depth buffer's bytes.
    pub color: Option<TextureFormat>,
    pub depth: TextureFormat,
    pub reversed: bool,
    pub samples: u32,
}

impl<'a> Host<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        let (color, depth) = (Some(TextureFormat::Rgba8UnormSrgb), TextureFormat::Depth32Float);
        Self { gpu, color, depth, reversed: false, samples: 1 }
    }

    pub fn renderer(&self) -> Renderer {
        let format = self.color.map_or(PassFormat::depth_only(self.depth), |color| PassFormat::new(color, self.depth));
        let format = if self.reversed { format.reversed_depth() } else { format };
        Renderer::new(&self.gpu.device, &self.gpu.queue, format.samples(self.samples)).unwrap()
    }

    /// From 20 m along +Z, showing 4 m of the plane z = 0.
    pub fn view_projection(&self) -> Mat4 {
        let field = 2.0 * 0.1_f32.atan();
        let projection = if self.reversed {
            directx::perspective_infinite_reverse(field, 1.0, 0.5)
        } else {
            directx::perspective(field, 1.0, 0.5, 500.0)
        };
        projection * Mat4::from_translation(Vec3::Z * -20.0)
    }

    pub fn camera(&self, origin: DVec3) -> Camera {
        Camera::new(origin, self.view_projection(), SIZE[1]).unwrap()
    }

    pub fn shoot(&self, crowds: &[(&Model, &Outputs)]) -> Picture {
        self.frame(&mut self.renderer(), &self.camera(DVec3::ZERO), crowds).0
    }

    pub fn frame(
        &self,
        renderer: &mut Renderer,
        camera: &Camera,
        crowds: &[(&Model, &Outputs)],
    ) -> (Picture, DrawCounts) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        renderer.prepare(&mut encoder, camera, crowds).unwrap();
        renderer.request_counts(&mut encoder);
        let picture = self.finish(encoder, |pass| renderer.draw(pass));
        (picture, renderer.counts().unwrap())
    }

    /// Runs a pass over a transparent picture, and reads it back.
    pub fn finish(&self, mut encoder: wgpu::CommandEncoder, draw: impl FnOnce(&mut wgpu::RenderPass<'_>)) -> Picture {
        let Gpu { device, queue } = self.gpu;
        let depth = attachment(device, self.depth, self.samples);
        let color = self.color.map(|format| attachment(device, format, self.samples));
        let resolved = self.color.filter(|_| self.samples > 1).map(|format| attachment(device, format, 1));
        let colors = Vec::from_iter(color.as_ref().map(|view| {
            let (resolve_target, ops) = (resolved.as_ref(), Default::default());
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
        }));
        let load = wgpu::LoadOp::Clear(if self.reversed { 0.0 } else { 1.0 });
        draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colors,
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        }));

        let result = resolved.or(color).unwrap_or(depth);
        let buffer = staging(device, 4 * SIZE[0] * SIZE[1]);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE[0]), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(result.texture().as_image_copy(), destination, result.texture().size());
        queue.submit([encoder.finish()]);
        Picture { size: SIZE, rgba: read(device, &buffer) }
    }
}

pub fn staging(device: &wgpu::Device, bytes: u32) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size: bytes.into(), usage, mapped_at_creation: false })
}

pub fn read(device: &wgpu::Device, staging: &wgpu::Buffer) -> Vec<u8> {
    staging.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    staging.get_mapped_range(..).unwrap().to_vec()
}

pub fn attachment(device: &wgpu::Device, format: TextureFormat, sample_count: u32) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}
