//! The host's attachments, and the pipelines made for them.

use wgpu::PrimitiveTopology::{LineList, TriangleList};
use wgpu::TextureFormat;

use super::crowd::{self, Batch};
use super::frame::FrameBinding;
use super::lines::LineVertex;
use super::model::SkinVertex;
use super::rig_lines::RigVertex;
use super::{bindings, texture};
use crate::{Error, Outputs, Result};

pub(super) const FRAME_WGSL: &str = include_str!("../../shaders/render/frame.wgsl");
pub(super) const SHADING_WGSL: &str = include_str!("../../shaders/render/shading.wgsl");
const CROWD_WGSL: &str = include_str!("../../shaders/render/crowd.wgsl");

pub(super) fn cull_source() -> String {
    [&Outputs::wgsl(1, 0), FRAME_WGSL, CROWD_WGSL, include_str!("../../shaders/render/cull.wgsl")].concat()
}

pub(super) fn characters_source() -> String {
    let characters = include_str!("../../shaders/render/characters.wgsl");
    [&Outputs::wgsl(1, 0), FRAME_WGSL, CROWD_WGSL, SHADING_WGSL, characters].concat()
}

/// The attachments of the pass that a [`Renderer`](super::Renderer) draws into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassFormat {
    color: Option<TextureFormat>,
    depth: TextureFormat,
    pub(super) reversed_depth: bool,
    samples: u32,
    depth_bias: wgpu::DepthBiasState,
}

impl PassFormat {
    /// One colour attachment and a depth buffer that is cleared to 1, without multisampling.
    ///
    /// Float formats receive linear light. 8-bit and 10-bit formats receive sRGB, whether or not they are named so.
    pub fn new(color: TextureFormat, depth: TextureFormat) -> Self {
        Self { color: Some(color), ..Self::depth_only(depth) }
    }

    /// A depth buffer alone, for a shadow map or a depth pre-pass. Lines are left out.
    pub fn depth_only(depth: TextureFormat) -> Self {
        Self { color: None, depth, reversed_depth: false, samples: 1, depth_bias: Default::default() }
    }

    /// Depth is cleared to 0, and greater is nearer.
    #[must_use]
    pub fn reversed_depth(self) -> Self {
        Self { reversed_depth: true, ..self }
    }

    /// The attachments' sample count.
    #[must_use]
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Offsets the depth of triangles, as a shadow map needs.
    #[must_use]
    pub fn depth_bias(self, depth_bias: wgpu::DepthBiasState) -> Self {
        Self { depth_bias, ..self }
    }

    pub(super) fn needs_srgb_encoding(&self) -> bool {
        use TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
        matches!(self.color, Some(Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm))
    }

    pub(super) fn check(&self, device: &wgpu::Device) -> Result<()> {
        let refuse = |why: String| Err(Error::invalid("pass format", why));
        if !self.depth.has_depth_aspect() {
            return refuse(format!("{:?} is not a depth format", self.depth));
        }
        let features = device.features();
        // With this feature the adapter decides what a format can do, and a device does not tell.
        let is_portable = !features.contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);
        for format in self.color.into_iter().chain([self.depth]) {
            if !features.contains(format.required_features()) {
                return refuse(format!("{format:?} needs the device feature {}", format.required_features()));
            }
            let flags = format.guaranteed_format_features(features).flags;
            if !self.samples.is_power_of_two() || is_portable && !flags.sample_count_supported(self.samples) {
                return refuse(format!("{format:?} cannot have {} samples", self.samples));
            }
        }
        if let Some(color) = self.color {
            let is_float = matches!(color.sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }));
            let usages = color.guaranteed_format_features(features).allowed_usages;
            if !is_float || is_portable && !usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
                return refuse(format!("colours cannot be drawn into {color:?}"));
            }
        }
        Ok(())
    }

    pub(super) fn pipeline(&self, device: &wgpu::Device, recipe: &Recipe<'_>) -> wgpu::RenderPipeline {
        let targets = [self.color.map(Into::into)];
        // Equal depths pass, so that colour can follow a depth pre-pass.
        let compare =
            if self.reversed_depth { wgpu::CompareFunction::GreaterEqual } else { wgpu::CompareFunction::LessEqual };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("sinew {}", recipe.vertex)),
            layout: Some(&bindings::pipeline_layout(device, recipe.groups)),
            vertex: wgpu::VertexState {
                module: recipe.module,
                entry_point: Some(recipe.vertex),
                compilation_options: Default::default(),
                buffers: recipe.buffers,
            },
            primitive: recipe.primitive,
            depth_stencil: Some(wgpu::DepthStencilState {
                format: self.depth,
                depth_write_enabled: Some(true),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: if recipe.primitive.topology == TriangleList { self.depth_bias } else { Default::default() },
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            fragment: self.color.map(|_| wgpu::FragmentState {
                module: recipe.module,
                entry_point: Some(recipe.fragment),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// What differs between render pipelines. A depth-only pass ignores `fragment`.
#[derive(Clone, Copy)]
pub(super) struct Recipe<'a> {
    pub module: &'a wgpu::ShaderModule,
    pub vertex: &'a str,
    pub fragment: &'a str,
    pub groups: &'a [&'a wgpu::BindGroupLayout],
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub primitive: wgpu::PrimitiveState,
}

#[derive(Clone, Debug)]
pub(super) struct Pipelines {
    pub format: PassFormat,
    pub cull: wgpu::ComputePipeline,
    pub gather: wgpu::ComputePipeline,
    pub skin: wgpu::RenderPipeline,
    /// Absent from a depth-only pass, as are the host's lines.
    pub rig_lines: Option<wgpu::RenderPipeline>,
    pub host_lines: Option<wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, format: PassFormat) -> Result<Self> {
        format.check(device)?;
        let (frame, crowd) = (FrameBinding::layout(device), Batch::draw_layout(device));
        let module = bindings::shader(device, "sinew cull", cull_source());
        let layout = bindings::pipeline_layout(device, &[&frame, &Batch::cull_layout(device)]);
        let [cull, gather] = ["cull", "gather"].map(|entry_point| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&format!("sinew {entry_point}")),
                layout: Some(&layout),
                module: &module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let skin = Recipe {
            module: &bindings::shader(device, "sinew characters", characters_source()),
            vertex: if format.color.is_some() { "skin_vertex" } else { "skin_depth_vertex" },
            fragment: "skin_fragment",
            groups: &[&frame, &crowd, &texture::layout(device)],
            buffers: &[crowd::SLOT_LAYOUT, SkinVertex::LAYOUT],
            primitive: Default::default(),
        };
        let rig_lines = Recipe {
            vertex: "rig_line_vertex",
            fragment: "line_fragment",
            groups: &[&frame, &crowd],
            buffers: &[crowd::SLOT_LAYOUT, RigVertex::LAYOUT],
            primitive: wgpu::PrimitiveState { topology: LineList, ..Default::default() },
            ..skin
        };
        let host_lines =
            Recipe { vertex: "host_line_vertex", groups: &[&frame], buffers: &[LineVertex::LAYOUT], ..rig_lines };
        Ok(Self {
            format,
            cull,
            gather,
            skin: format.pipeline(device, &skin),
            rig_lines: format.color.map(|_| format.pipeline(device, &rig_lines)),
            host_lines: format.color.map(|_| format.pipeline(device, &host_lines)),
        })
    }
}
