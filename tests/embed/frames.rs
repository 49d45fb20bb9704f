//! What a host can do to a frame. A wgpu validation error panics, so every test here also looks for those.

use sinew::glam::Vec3;
use sinew::render::{Model, Shot, Stage, Viewpoint};
use sinew::{Backend, Error, GpuWorld, RagdollId, RagdollReading, Settings, Spawn, World, wgpu};

use crate::host::*;
use crate::physics::{gpu, humanoid, limp, sleepless};

fn add_one(world: &mut World) -> RagdollId {
    let rig = world.add_rig(&humanoid(), 4).unwrap();
    world.spawn(rig, limp([0.0, 1.0, 0.0])).unwrap()
}

fn read(world: &mut GpuWorld, ragdoll: RagdollId) -> RagdollReading {
    let readback = world.read_ragdolls(&[ragdoll]).unwrap();
    world.run(0).unwrap();
    readback.take().unwrap().remove(0)
}

#[test]
fn three_steps_in_one_encoder_equal_three_submissions() {
    let Some(gpu) = gpu() else { return };
    let hits = [("head", Vec3::X * 30.0), ("shin_l", Vec3::Z * 20.0), ("forearm_r", Vec3::Y * 10.0)];
    let outcome = |steps_per_encoder: usize| {
        let mut world = gpu.world(sleepless());
        let ragdoll = add_one(&mut world);
        for hits in hits.chunks(steps_per_encoder) {
            submit(gpu, |encoder| {
                for &(limb, impulse) in hits {
                    world.ragdoll(ragdoll).unwrap().hit_limb(limb, impulse).unwrap();
                    world.step(encoder).unwrap();
                }
            });
        }
        read(&mut world, ragdoll)
    };
    let together = outcome(3);
    assert_eq!(together, outcome(1));
    let momentum = together.summary.velocity * 70.0;
    assert!((momentum.x - 30.0).abs() < 0.5 && (momentum.z - 20.0).abs() < 0.5, "each hit counts once: {momentum}");
}

#[test]
fn odd_frame_times_have_their_documented_results() {
    with_each(|new| {
        let mut host = new(Settings::default());
        let ragdoll = add_one(&mut host);
        assert_eq!(host.advance(0.0).unwrap(), 0);
        let spawned = host.slot(ragdoll);
        assert_eq!(spawned.instance.state, sinew::Instance::LIMP, "commands run in a frame with no step");

        assert_eq!(host.advance(0.5 * STEP).unwrap(), 0);
        for seconds in [-STEP, f32::NAN, f32::INFINITY] {
            let refusal = host.advance(seconds).unwrap_err();
            assert!(matches!(refusal, Error::Invalid { .. }) && refusal.to_string().contains("frame time"));
        }
        assert_eq!(host.slot(ragdoll).palette, spawned.palette);
        assert_eq!(host.advance(0.5 * STEP).unwrap(), 1, "a refused frame leaves the clock alone");

        for seconds in [10.0, f32::MAX] {
            assert_eq!(host.advance(seconds).unwrap(), host.settings().max_steps_per_frame);
            assert_eq!(host.advance(0.0).unwrap(), 0, "the rest of a stall is dropped");
        }
        assert!(host.slot(ragdoll).palette.iter().all(|joint| joint.is_finite()));
    });
}

#[test]
fn a_dropped_encoder_loses_its_steps_and_nothing_else() {
    let Some(gpu) = gpu() else { return };
    let outcome = |drops: bool| {
        let mut world = gpu.world(sleepless());
        let lose_frames = |world: &mut GpuWorld| {
            if drops {
                let [mut finished, mut unfinished] =
                    [(); 2].map(|()| gpu.device.create_command_encoder(&Default::default()));
                world.step(&mut finished).unwrap();
                world.advance(&mut unfinished, 2.0 * STEP).unwrap();
                drop(finished.finish());
            }
        };
        let first = add_one(&mut world);
        lose_frames(&mut world);
        world.run(3).unwrap();

        // A second rig makes the state outgrow its buffer in the frame that is lost.
        let second = add_one(&mut world);
        world.ragdoll(second).unwrap().teleport([5.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]).unwrap();
        world.ragdoll(first).unwrap().hit_limb("chest", [0.0, 0.0, 70.0]).unwrap();
        world.explode([5.0, 0.0, 1.0], 3.0, 100.0).unwrap();
        let readback = world.read_ragdolls(&[first, second]).unwrap();
        lose_frames(&mut world);
        assert!(readback.take().is_none());
        world.run(1).unwrap();
        (world.steps(), readback.take().unwrap())
    };
    let (steps, readings) = outcome(true);
    assert!(readings[0].summary.velocity.z > 0.9 && readings[1].summary.velocity.z < -0.1);
    assert_eq!((steps, readings), outcome(false));
}

#[test]
fn readbacks_that_nobody_collects_cost_no_memory_on_the_device() {
    let Some(gpu) = gpu() else { return };
    let mut world = gpu.world(Settings::default());
    let ragdoll = add_one(&mut world);
    let (mut kept, mut bytes) = (Vec::new(), Vec::new());
    for _ in 0..40 {
        drop(world.read_summaries().unwrap());
        kept.push(world.read_ragdolls(&[ragdoll]).unwrap());
        world.run(1).unwrap();
        bytes.push(world.memory_bytes());
    }
    assert_eq!(bytes[2], bytes[39]);
    drop(world);
    let heights: Vec<f64> = kept.iter().map(|readback| readback.take().unwrap()[0].summary.center.y).collect();
    assert!(heights[..20].is_sorted_by(|earlier, later| earlier > later), "each is of its own frame: {heights:?}");
    assert!(kept[0].take().is_none());
}

#[test]
fn a_world_may_be_dropped_with_a_frame_in_flight() {
    let Some(gpu) = gpu() else { return };
    let readback = submit(gpu, |encoder| {
        let mut world = gpu.world(Settings::default());
        add_one(&mut world);
        let readback = world.read_summaries().unwrap();
        world.step(encoder).unwrap();
        readback
    });
    assert_eq!(std::iter::repeat_with(|| readback.take()).flatten().next().unwrap().len(), 1);
}

/// wgpu gives each new object the id that was freed last, one epoch on. So a probe's id moves by exactly one epoch
/// unless something of its kind was created since the last probe, even if that has been dropped again.
fn probe_ids(device: &wgpu::Device) -> [(u32, u32); 3] {
    let usage = wgpu::BufferUsages::UNIFORM;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false });
    let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[] });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &[] });
    let texture = canvas(device);
    [format!("{buffer:?}"), format!("{group:?}"), format!("{texture:?}")].map(|text| {
        let (index, rest) = text.split_once("Id(").unwrap().1.split_once(',').unwrap();
        (index.parse().unwrap(), rest.split_once(')').unwrap().0.trim().parse().unwrap())
    })
}

fn canvas(device: &wgpu::Device) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 32, height: 32, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}

#[test]
fn steady_frames_create_no_gpu_resource() {
    let Some((device, queue)) = private_device() else { return };
    let (character, view) = (mannequin(), canvas(&device).create_view(&Default::default()));
    let model = Model::new(&device, &queue, &character).unwrap();
    let mut stage = Stage::new(&device, &queue, view.texture().format()).unwrap();
    let mut world = GpuWorld::new(&device, &queue, Settings::default()).unwrap();
    let rig = world.add_rig(character.rig(), 8).unwrap();
    let standing = world.spawn(rig, Spawn::at([0.0; 3])).unwrap();
    let mut passing = world.spawn(rig, limp([2.0, 0.0, 0.0])).unwrap();
    let mut creates_in = |frames: usize| {
        let before = probe_ids(&device);
        for seconds in [STEP, 0.0, 2.0 * STEP].into_iter().cycle().take(frames) {
            world.despawn(passing).unwrap();
            passing = world.spawn(rig, limp([2.0, 0.0, 0.0])).unwrap();
            world.ragdoll(standing).unwrap().hit_limb("chest", [1.0, 0.0, 0.0]).unwrap();
            let summaries = world.read_summaries().unwrap();
            let mut encoder = device.create_command_encoder(&Default::default());
            world.advance(&mut encoder, seconds).unwrap();
            let crowds = [(&model, &world.outputs(rig).unwrap())];
            stage.draw(&mut encoder, &view, &Shot::new(Viewpoint::new([0.0, 1.0, 9.0], [0.0; 3]), &crowds)).unwrap();
            queue.submit([encoder.finish()]);
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            assert_eq!(summaries.take().unwrap().len(), 2);
        }
        probe_ids(&device) != before.map(|(index, epoch)| (index, epoch + 1))
    };
    assert!(creates_in(6), "the probe sees the first frames' buffers");
    assert!(!creates_in(12));
}

#[test]
fn a_destroyed_device_is_an_error() {
    let Some((device, queue)) = private_device() else { return };
    let mut in_a_loop = GpuWorld::new(&device, &queue, Settings::default()).unwrap();
    let [mut waited_for, mut unstarted] = [(); 2].map(|()| in_a_loop.sibling(Settings::default()).unwrap());
    let ragdoll = add_one(&mut in_a_loop);
    add_one(&mut waited_for);
    add_one(&mut unstarted);
    in_a_loop.run(1).unwrap();
    waited_for.run(1).unwrap();
    let mut too_late = device.create_command_encoder(&Default::default());
    in_a_loop.step(&mut too_late).unwrap();
    let too_late = too_late.finish();
    device.destroy();
    queue.submit([too_late]);

    let is_loss = |error: Error| matches!(error, Error::Device(_)) && error.to_string().contains("lost");
    assert!(is_loss(waited_for.run(1).unwrap_err()));
    assert!(is_loss(unstarted.run(1).unwrap_err()));
    let readback = in_a_loop.read_ragdolls(&[ragdoll]).unwrap();
    for _ in 0..3 {
        let mut encoder = device.create_command_encoder(&Default::default());
        assert!(is_loss(in_a_loop.advance(&mut encoder, STEP).unwrap_err()));
    }
    assert!(readback.take().is_none());
    assert!(is_loss(in_a_loop.outputs(ragdoll.rig()).unwrap_err()));
    assert!(is_loss(GpuWorld::new(&device, &queue, Settings::default()).and_then(|mut late| late.run(1)).unwrap_err()));
}
