//! Poses that a host's compute pass writes.

use sinew::glam::{Affine3A, DVec3, Vec4};
use sinew::{Character, EventKind, RagdollId, Spawn, State, wgpu};
use wgpu::util::DeviceExt;

use crate::host::*;
use crate::physics::{gpu, sleepless};

const COPY_WGSL: &str = "
    @group(0) @binding(0) var<storage, read> source: array<vec4u>;
    @group(0) @binding(1) var<storage, read_write> poses: array<vec4u>;
    @compute @workgroup_size(1)
    fn main(@builtin(global_invocation_id) id: vec3u) { poses[id.x] = source[id.x]; }";

/// One ragdoll for each state, 3 m apart, all following the pose buffer.
struct Troupe {
    host: Host,
    ragdolls: Vec<RagdollId>,
    poses: wgpu::Buffer,
    pipeline: wgpu::ComputePipeline,
}

impl Troupe {
    fn new(character: &Character, states: &[State]) -> Self {
        let mut world = shared().world(sleepless());
        let rig = world.add_rig(character.rig(), states.len() as u32).unwrap();
        let mut ragdolls = Vec::new();
        for (index, &state) in states.iter().enumerate() {
            ragdolls.push(world.spawn(rig, Spawn::at(place(index)).state(state)).unwrap());
            world.ragdoll(ragdolls[index]).unwrap().set_pinned(true).follow_pose_buffer().unwrap();
        }
        let source = wgpu::ShaderSource::Wgsl(COPY_WGSL.into());
        let pipeline = shared().device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &shared().device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { poses: world.pose_buffer(rig).unwrap(), host: Host::Gpu(world), ragdolls, pipeline }
    }

    /// The host's pass and the steps share one encoder.
    fn follow(&mut self, rows: &[Vec4], steps: u32) {
        let (Host::Gpu(world), device) = (&mut self.host, &shared().device) else { unreachable!() };
        let (contents, usage) = (bytemuck::cast_slice(rows), wgpu::BufferUsages::STORAGE);
        let source = device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        let entries = &[(0, &source), (1, &self.poses)]
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let layout = &self.pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        submit(shared(), |encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(rows.len() as u32, 1, 1);
            drop(pass);
            (0..steps).for_each(|_| world.step(encoder).unwrap());
        });
        self.host.run(0);
    }
}

fn place(index: usize) -> DVec3 {
    DVec3::new(3.0 * index as f64, 1.0, 0.0)
}

fn mid_stride(character: &Character) -> Vec<Affine3A> {
    let skeleton = character.rig().skeleton();
    skeleton.model_pose(&character.clip("run").unwrap().sample(skeleton, 0.1))
}

fn rows(pose: &[Affine3A]) -> Vec<Vec4> {
    let parts = pose.iter().map(Affine3A::to_scale_rotation_translation);
    parts
        .flat_map(|(scale, rotation, translation)| [rotation.into(), translation.extend(0.0), scale.extend(0.0)])
        .collect()
}

#[test]
fn ragdolls_follow_what_a_compute_pass_writes() {
    let Some(_) = gpu() else { return };
    let character = mannequin();
    let (pose, mesh) = (mid_stride(&character), character.mesh());
    let palette: Vec<_> =
        character.rig().skin().joints().iter().map(|joint| pose[joint.bone] * joint.inverse_bind).collect();
    let mut troupe = Troupe::new(&character, &[State::Animated, State::Active]);
    troupe.follow(&rows(&pose).repeat(2), 60);
    // Muscles are springs, so the active one sags a little under gravity.
    for (index, tolerance) in [(0, 1e-4), (1, 0.1)] {
        let expected: Vec<DVec3> = skinned(mesh, &palette).map(|point| place(index) + point.as_dvec3()).collect();
        let at_rest: Vec<DVec3> =
            mesh.vertices().iter().map(|v| place(index) + DVec3::from(v.position.map(f64::from))).collect();
        assert!(farthest_apart(&at_rest, &expected) > 0.4);
        let error = farthest_apart(&troupe.host.slot(troupe.ragdolls[index]).vertices(mesh), &expected);
        assert!(error < tolerance, "ragdoll {index} is {error} m from its pose");
    }
    assert!(troupe.host.events().all(|event| event.kind != EventKind::Fault));
}

#[test]
fn poses_that_are_not_finite_are_contained_and_reported() {
    let Some(_) = gpu() else { return };
    let character = mannequin();
    let good = rows(&mid_stride(&character));
    let states = [State::Active, State::Animated, State::Active];
    let mut unharmed = Troupe::new(&character, &states);
    unharmed.follow(&good.repeat(3), 12);
    let unharmed = unharmed.host.slot(unharmed.ragdolls[0]);

    for poison in [f32::NAN, f32::INFINITY, -1e30, 0.0] {
        // From the very first step, before there is a good pose to keep, and then later.
        for good_steps in [0, 4] {
            let mut troupe = Troupe::new(&character, &states);
            if good_steps > 0 {
                troupe.follow(&good.repeat(3), good_steps);
            }
            troupe.follow(&[good.clone(), vec![Vec4::splat(poison); 2 * good.len()]].concat(), 12 - good_steps);
            let faults = troupe.host.events().filter(|event| event.kind == EventKind::Fault);
            let faulty: std::collections::BTreeSet<RagdollId> = faults.map(|event| event.ragdoll).collect();
            assert_eq!(Vec::from_iter(faulty), troupe.ragdolls[1..], "with {poison}");

            let slots = troupe.host.slots(troupe.ragdolls[0].rig());
            assert_eq!(slots[0].palette, unharmed.palette);
            for (index, slot) in slots.iter().enumerate() {
                let is_near = |point: &DVec3| point.distance(place(index) + DVec3::Y) < 1.3;
                assert!(slot.vertices(character.mesh()).iter().all(is_near), "{poison} scattered ragdoll {index}");
            }
            troupe.follow(&good.repeat(3), 2);
            assert!(troupe.host.events().all(|event| event.kind != EventKind::Fault));
        }
    }
}
