//! A host's compute shader poses a row of tentacles, with no trip through the CPU, and their muscles follow.

#[path = "support/device.rs"]
mod device;

use sinew::glam::Vec4;
use sinew::wgpu::util::{BufferInitDescriptor, DeviceExt};
use sinew::wgpu::{self, BufferUsages as Usage};
use sinew::{GpuWorld, Rig, Settings, Spawn};

const COUNT: u32 = 8;

/// One invocation for each ragdoll bends its chain of bones about Z, by an angle that travels along the row.
const SHADER: &str = "
// In model space. The poses of a ragdoll's bones start at slot * bone_count.
struct BonePose { rotation: vec4f, translation: vec3f, scale: vec3f }

@group(0) @binding(0) var<storage, read_write> poses: array<BonePose>;
@group(0) @binding(1) var<storage, read> rest: array<BonePose>;
@group(0) @binding(2) var<uniform> time: f32;

fn about_z(v: vec2f, angle: f32) -> vec2f { return v * cos(angle) + vec2f(-v.y, v.x) * sin(angle); }

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) slot: vec3u) {
    let bones = arrayLength(&rest);
    let bend = 0.1 * min(time, 1.0) * sin(2.0 * time - 0.8 * f32(slot.x));
    var at = rest[0].translation.xy;
    for (var bone = 0u; bone < bones; bone++) {
        let own = rest[bone];
        let half = 0.5 * bend * f32(bone);
        let rotation = vec4f(about_z(own.rotation.xy, half), about_z(own.rotation.wz, half).yx);
        poses[slot.x * bones + bone] = BonePose(rotation, vec3f(at, own.translation.z), own.scale);
        at += about_z(rest[min(bone + 1u, bones - 1u)].translation.xy - own.translation.xy, 2.0 * half);
    }
}
";

fn main() -> device::Result {
    let (device, queue) = device::open(&wgpu::Instance::default(), None)?;
    let tentacle = Rig::tentacle(10.0, 1.0)?;
    let mut world = GpuWorld::new(&device, &queue, Settings::default())?;
    let rig = world.add_rig(&tentacle, COUNT)?;
    let mut ragdolls = Vec::new();
    for slot in 0..COUNT {
        let ragdoll = world.spawn(rig, Spawn::at([0.0, 0.0, 2.0 * slot as f32]))?;
        world.ragdoll(ragdoll)?.set_pinned(true).follow_pose_buffer()?;
        ragdolls.push(ragdoll);
    }

    let rest = tentacle.skeleton().model_pose(tentacle.skeleton().rest()).into_iter().map(|bone| {
        let (scale, rotation, translation) = bone.to_scale_rotation_translation();
        [rotation.into(), translation.extend(0.0), scale.extend(0.0)]
    });
    let buffer =
        |contents: &[u8], usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let rest = buffer(bytemuck::cast_slice(&rest.collect::<Vec<[Vec4; 3]>>()), Usage::STORAGE);
    let (poses, time) = (world.pose_buffer(rig)?, buffer(&[0; 4], Usage::UNIFORM | Usage::COPY_DST));
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = &[(0, &poses), (1, &rest), (2, &time)]
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    let layout = &pipeline.get_bind_group_layout(0);
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });

    for step in 0..240 {
        queue.write_buffer(&time, 0, &(step as f32 / 60.0).to_le_bytes());
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(COUNT, 1, 1);
        drop(pass);

        let readback = (step % 20 == 0).then(|| world.read_ragdolls(&ragdolls)).transpose()?;
        world.step(&mut encoder)?;
        queue.submit([encoder.finish()]);

        // Only to have something to print: a game would draw the outputs, and not wait.
        device.poll(wgpu::PollType::wait_indefinitely())?;
        if let Some(readings) = readback.and_then(|readback| readback.take()) {
            let tips = readings.iter().filter_map(|reading| reading.bodies.last());
            println!("x of the tips: {:+.2?}", tips.map(|tip| tip.position.x).collect::<Vec<_>>());
        }
    }
    Ok(())
}
