//! A host that owns its window, device and shader, and skins its own vertices with the palette.

#[path = "support/window.rs"]
mod window;

use sinew::glam::Vec3;
use sinew::glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
use sinew::wgpu::util::{BufferInitDescriptor, DeviceExt};
use sinew::wgpu::{self, BufferUsages as Usage};
use sinew::{Character, GpuWorld, Outputs, Rig, Settings, Spawn, Vertex};

const SHADER: &str = "
@group(0) @binding(4) var<uniform> view_projection: mat4x4f;

struct Varyings { @builtin(position) clip: vec4f, @location(0) color: vec3f }

@vertex
fn vertex(@builtin(instance_index) slot: u32, @location(0) position: vec3f, @location(1) normal: vec3f,
          @location(3) joints: vec4u, @location(4) weights: vec4f) -> Varyings {
    if sinew_state(slot) == SINEW_EMPTY { return Varyings(); }
    let skin = sinew_skin(slot, sinew_joint_count(), joints, weights);
    let here = sinew_skin_position(skin, position);

    // What moved since the last frame glows. A motion vector is made from the same two points.
    let before = sinew_skin_position(sinew_previous_skin(slot, sinew_joint_count(), joints, weights), position);
    let color = mix(vec3f(0.3, 0.5, 0.8), vec3f(1.0, 0.4, 0.1), saturate(distance(here, before) * 20.0));
    let light = 0.55 + 0.45 * sinew_skin_normal(skin, normal).y;
    return Varyings(view_projection * vec4f(sinew_origin(slot) + here, 1.0), color * light);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f { return vec4f(in.color, 1.0); }
";

fn create_pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    // The snippet declares the outputs at bindings 0 to 3 of group 0.
    let source = wgpu::ShaderSource::Wgsl((Outputs::wgsl(0, 0) + SHADER).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let vertices = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Uint16x4, 4 => Float32x4],
    };
    let (buffers, targets) = (&[Some(vertices)], &[Some(window::COLOR.into())]);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: window::DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn main() -> window::Result {
    window::run(1, |device, queue| {
        let character = Character::mannequin(&Rig::humanoid(70.0, 1.0)?);
        let mut world = GpuWorld::new(device, queue, Settings::default())?;
        let rig = world.add_rig(character.rig(), 25)?;
        for index in 0..25 {
            let position = Vec3::new((index % 5) as f32 - 2.0, 0.0, (index / 5) as f32 - 2.0) * 1.5;
            let ragdoll = world.spawn(rig, Spawn::at(position))?;
            world.ragdoll(ragdoll)?.set_auto_recover(true);
        }

        let buffer =
            |contents: &[u8], usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
        let vertices = buffer(bytemuck::cast_slice(character.mesh().vertices()), Usage::VERTEX);
        let indices = buffer(bytemuck::cast_slice(character.mesh().indices()), Usage::INDEX);
        let camera = buffer(&[0; 64], Usage::UNIFORM | Usage::COPY_DST);

        // The outputs keep their identity, so they are bound once.
        let (pipeline, outputs) = (create_pipeline(device), world.outputs(rig)?);
        let entries = &[(0, &outputs.palette), (1, &outputs.previous_palette), (2, &outputs.instances), (4, &camera)]
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        let (queue, mut next_blast) = (queue.clone(), 60);

        Ok(move |frame: &mut window::Frame| {
            if world.steps() >= next_blast {
                world.explode([0.5, -1.0, 1.0], 6.0, 800.0)?;
                next_blast += 600;
            }
            world.advance(&mut frame.encoder, frame.seconds)?;

            let view = look_at_mat4(Vec3::new(4.0, 4.0, 11.0), Vec3::Y * 0.5, Vec3::Y);
            let projection = perspective(0.7, frame.size[0] / frame.size[1], 0.1, 200.0);
            queue.write_buffer(&camera, 0, bytemuck::bytes_of(&(projection * view)));

            let mut pass = frame.begin_pass(1.0);
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..character.mesh().indices().len() as u32, 0, 0..world.outputs(rig)?.slots_in_use);
            Ok(())
        })
    })
}
