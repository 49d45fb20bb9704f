//! A host's own shaders, written with the WGSL snippet.

use sinew::glam::{Affine3A, DVec3, Vec3, Vec4, dvec3};
use sinew::render::{Camera, Light, Model};
use sinew::wgpu::util::DeviceExt;
use sinew::{Instance, OUTPUTS_WGSL, Outputs, Vertex, wgpu};

use crate::host::{self, Host};
use crate::support::*;

fn module(device: &wgpu::Device, source: String) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    })
}

fn group(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, buffers: &[(u32, &wgpu::Buffer)]) -> wgpu::BindGroup {
    let entries: Vec<_> = buffers
        .iter()
        .map(|&(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// Lit as the built-in pass is by a white sky alone.
const DRAWING: &str = "
@group(0) @binding(9) var<storage, read> sinew_palette: array<vec4f>;
@group(0) @binding(4) var<storage, read> sinew_instances: array<SinewInstance>;
@group(3) @binding(0) var<storage, read> sinew_previous_palette: array<vec4f>;
@group(3) @binding(1) var<storage, read> sinew_bodies: array<vec4f>;
@group(0) @binding(0) var<uniform> view_projection: mat4x4f;

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tint: vec3f,
}

@vertex
fn vertex(@builtin(instance_index) slot: u32, @location(0) position: vec3f, @location(1) normal: vec3f,
          @location(2) uv: vec2f, @location(3) joints: vec4u, @location(4) weights: vec4f) -> Surface {
    if sinew_state(slot) == SINEW_EMPTY { return Surface(); }
    let skin = sinew_skin(slot, sinew_joint_count(), joints, weights);
    let world = sinew_origin(slot) + sinew_skin_position(skin, position);
    return Surface(view_projection * vec4f(world, 1.0), world, sinew_skin_normal(skin, normal), sinew_tint(slot).rgb);
}

@fragment
fn fragment(surface: Surface) -> @location(0) vec4f {
    let normal = normalize(surface.normal);
    let rim = pow(1.0 - saturate(dot(normal, normalize(vec3f(0.0, 0.0, 20.0) - surface.position))), 4.0);
    return vec4f((0.7 * surface.tint + 0.3 * rim) * (0.5 + 0.5 * normal.y), 1.0);
}";

#[test]
fn a_hosts_shader_matches_the_built_in_pass() {
    let Some(gpu @ Gpu { device, queue }) = &gpu() else { return };
    let (host, ball) = (Host::new(gpu), ball(16));
    let mut local = ball.rig().skeleton().rest().to_vec();
    let bent = &mut local[ball.rig().skin().joints()[1].bone];
    bent.rotation *= sinew::glam::Quat::from_rotation_z(0.5);
    let pose = Pose::new(&ball, &local, Affine3A::from_rotation_y(0.3));
    let outputs = outputs(gpu, &[(&pose, dvec3(-1.2, 0.6, 0.0), 0xff20_80f0), (&pose, dvec3(0.6, -0.9, 1.4), WHITE)]);

    let mut renderer = host.renderer();
    renderer.set_light(Light::new(Vec3::Y, [0.0; 3], [1.0; 3], [0.0; 3]).unwrap());
    let full_detail = Camera::new(DVec3::ZERO, host.view_projection(), 100_000).unwrap();
    let (built_in, _) =
        host.frame(&mut renderer, &full_detail, &[(&Model::new(device, queue, &ball).unwrap(), &outputs)]);

    let module = &module(device, [OUTPUTS_WGSL, DRAWING].concat());
    let buffers = &[Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Uint16x4, 4 => Float32x4
        ],
    })];
    let targets = &[host.color.map(Into::into)];
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: host.depth,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        multiview_mask: None,
        cache: None,
    });
    let buffer =
        |contents, usage| device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let matrix = host.view_projection();
    let camera = buffer(bytemuck::bytes_of(&matrix), wgpu::BufferUsages::UNIFORM);
    let vertices = buffer(bytemuck::cast_slice(ball.mesh().vertices()), wgpu::BufferUsages::VERTEX);
    let indices = buffer(bytemuck::cast_slice(ball.mesh().indices()), wgpu::BufferUsages::INDEX);
    let bound = [(0, &camera), (9, &outputs.palette), (4, &outputs.instances)];
    let own = host.finish(device.create_command_encoder(&Default::default()), |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group(device, &pipeline.get_bind_group_layout(0), &bound), &[]);
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..ball.mesh().indices().len() as u32, 0, 0..outputs.slots_in_use);
    });
    assert!(own.count(is_drawn) > 1500);
    assert!(own.differences(&built_in, 2) <= 2, "{} pixels differ", own.differences(&built_in, 2));
}

const READING: &str = "
@group(0) @binding(0) var<storage, read_write> results: array<vec4f, 3>;

@compute @workgroup_size(1)
fn main() {
    let skin = sinew_previous_skin(1u, sinew_joint_count(), vec4u(0u, 1u, 2u, 3u), vec4f(0.1, 0.2, 0.3, 0.4));
    results[0] = vec4f(sinew_skin_position(skin, vec3f(1.0, 2.0, 3.0)), f32(arrayLength(&sinew_palette)));
    results[1] = vec4f(sinew_body_point(sinew_body(1u, sinew_body_count(), 2u), vec3f(1.0, 2.0, 3.0)), 0.0);
    results[2] = vec4f(f32(sinew_state(1u)), f32(sinew_is_asleep(1u)), f32(sinew_is_asleep(0u)), 0.0);
}";

#[test]
fn the_other_accessors_read_their_documented_places() {
    let Some(Gpu { device, queue }) = &gpu() else { return };
    let (outputs, point) = (Outputs::new(device, 4, 3, 2).unwrap(), Vec3::new(1.0, 2.0, 3.0));
    let joints =
        [1.0, 2.0, 3.0, 4.0].map(|k| Affine3A::from_rotation_x(k) * Affine3A::from_translation(Vec3::splat(k)));
    queue.write_buffer(&outputs.previous_palette, 4 * 48, bytemuck::cast_slice(&joints.map(rows)));
    let rotation = sinew::glam::Quat::from_scaled_axis(Vec3::new(0.3, -0.8, 0.5));
    queue.write_buffer(&outputs.bodies, (3 + 2) * 32, bytemuck::cast_slice(&[Vec4::splat(7.0), rotation.into()]));
    let sleeper = Instance { state: Instance::LIMP | Instance::ASLEEP, ..bytemuck::Zeroable::zeroed() };
    queue.write_buffer(&outputs.instances, 48, bytemuck::bytes_of(&sleeper));

    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module(device, Outputs::wgsl(0, 5) + READING),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let results =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 48, usage, mapped_at_creation: false });
    let Outputs { palette, previous_palette, instances, bodies, .. } = &outputs;
    let bound = [(0, &results), (5, palette), (6, previous_palette), (7, instances), (8, bodies)];
    let (mut encoder, staging) = (device.create_command_encoder(&Default::default()), host::staging(device, 48));
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group(device, &pipeline.get_bind_group_layout(0), &bound), &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&results, 0, &staging, 0, 48);
    queue.submit([encoder.finish()]);

    let [skinned, on_body, state]: [Vec4; 3] = bytemuck::pod_read_unaligned(&host::read(device, &staging));
    let blended: Vec3 =
        joints.iter().zip([0.1, 0.2, 0.3, 0.4]).map(|(joint, w)| joint.transform_point3(point) * w).sum();
    assert!(skinned.abs_diff_eq(blended.extend(24.0), 1e-5));
    assert!(on_body.truncate().abs_diff_eq(rotation * point + 7.0, 1e-5));
    assert_eq!(state, Vec4::new(4.0, 1.0, 0.0, 0.0));
}
