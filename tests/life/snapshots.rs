//! Saving and restoring whole worlds.

use sinew::glam::{Quat, Vec3};
use sinew::{
    Backend, Body, Clip, Collider, CpuWorld, Event, GpuWorld, Interpolation, Joint, Playback, RagdollReading, Rig,
    Settings, Spawn, Spring, State, Track, World, wgpu,
};

use crate::cast::*;
use crate::support::*;

pub fn saved(world: &mut AnyWorld) -> Vec<u8> {
    let snapshot = world.save_snapshot().unwrap();
    world.run(0).unwrap();
    snapshot.take().unwrap()
}

pub fn cpu() -> AnyWorld {
    Box::new(CpuWorld::new(Settings::default()).unwrap())
}

/// The rigs and clips of [`busy`].
pub fn prepared(world: AnyWorld) -> (Cast, sinew::RigId) {
    let mut cast = Cast::new(world);
    let dog = cast.world.add_rig(&Rig::quadruped(30.0, 1.0).unwrap(), 3).unwrap();
    (cast, dog)
}

/// A world with some of everything under way.
pub fn busy(world: AnyWorld) -> Cast {
    let (mut cast, dog) = prepared(world);
    cast.world.set_settings(settings(|s| (s.friction, s.reactions.knockout_speed) = (0.6, None))).unwrap();
    let heights: Vec<f32> = (0..49).map(|k| 0.1 + 0.05 * (k as f32).sin()).collect();
    let spare = cast.world.add_collider(Collider::sphere(1.0).unwrap().at(Vec3::Y * 50.0)).unwrap();
    cast.world
        .add_collider(Collider::heightfield(&heights, 7, [0.6; 2]).unwrap().rotated(Quat::from_rotation_y(0.3)))
        .unwrap();
    let paddle = Collider::cuboid([1.0, 0.3, 0.1]).unwrap().at([0.0, 0.4, -2.6]).velocity(Vec3::Z).spin(Vec3::Y * 0.3);
    cast.world.add_collider(paddle.friction(0.2)).unwrap();
    cast.world.remove_collider(spare).unwrap();
    cast.world.set_viewpoints([Vec3::Z * 9.0]).unwrap();

    cast.spawn(lying(Vec3::new(30.0, 0.12, 0.0), 0.0));
    let [riser, gone] = [(8.0, 0.15), (16.0, 0.15)].map(|(x, y)| cast.spawn(lying(Vec3::new(x, y, 0.0), 1.0)));
    for (height, yaw) in [(0.4, 0.0), (0.8, 1.5)] {
        cast.spawn(lying(Vec3::Y * height, yaw));
    }
    let held = cast.world.spawn(dog, limp(Vec3::Y * 1.2)).unwrap();
    let [runner, posed] = [4.0, -4.0].map(|x| cast.spawn(Spawn::at(Vec3::X * x).playing(cast.idle)));
    let pose = Clip::run(&cast.rig).unwrap().sample(cast.rig.skeleton(), 0.1);
    cast.command(posed).set_pinned(true).set_pose(&pose).unwrap();
    cast.world.run(100).unwrap();

    let run = Playback::new(cast.run).fade(0.5);
    cast.command(runner).play(run).unwrap().hit_limb("chest", Vec3::X * 40.0).unwrap();
    cast.command(riser).recover(0.3).unwrap();
    cast.command(held).grab(1, Spring::new(Vec3::Y * 2.0, 500.0, 20.0, 150.0)).unwrap();
    cast.world.run(9).unwrap();
    // These still wait when the snapshot is taken.
    cast.world.despawn(gone).unwrap();
    cast.world.explode([0.5, 0.0, 0.5], 3.0, 60.0).unwrap();
    cast.world.add_collider(Collider::sphere(0.3).unwrap().at([30.0, -0.2, 0.0])).unwrap();
    cast
}

pub fn sequel(cast: &mut Cast) -> (Vec<RagdollReading>, Vec<Event>, sinew::Statistics) {
    cast.world.events().for_each(drop);
    cast.spawn(limp([0.0, 2.0, 0.0]));
    cast.world.add_collider(Collider::sphere(0.2).unwrap()).unwrap();
    (run_and_read(&mut cast.world, 40), cast.world.events().collect(), cast.world.statistics())
}

#[test]
fn a_restored_world_continues_bit_for_bit() {
    on_both(|new| {
        let mut original = busy(new(Settings::default()));
        let snapshot = saved(&mut original.world);
        let expected = sequel(&mut original);
        assert!(expected.1.len() > 5);

        // Other things in the table give every rig and clip another address.
        let mut world = new(space());
        world.add_collider(Collider::heightfield(&[0.0; 25], 5, [1.0; 2]).unwrap()).unwrap();
        let (mut fresh, _) = prepared(world);
        (0..8).for_each(|k| _ = fresh.spawn(limp(Vec3::X * k as f32)));
        fresh.world.run(2).unwrap();
        for cast in [&mut fresh, &mut original] {
            cast.world.restore_snapshot(&snapshot).unwrap();
            assert!(sequel(cast) == expected);
        }
    });
}

#[test]
fn particle_ragdolls_continue_bit_for_bit_too() {
    on_both(|new| {
        let mixed = |settings: Settings| {
            let mut cast = Cast::new(new(settings));
            let particles = cast.world.add_rig(&Rig::particle_humanoid(70.0, 1.0).unwrap(), 2).unwrap();
            (cast, particles)
        };
        let (mut original, particles) =
            mixed(settings(|settings| settings.particles = sinew::ParticleTuning::TESSERACT));
        let [held, _] = [3.0, 6.0].map(|x| original.world.spawn(particles, limp([x, 0.5, 0.0]).spin(Vec3::X)).unwrap());
        original.command(held).grab(0, Spring::new([3.0, 2.0, 0.0], 500.0, 20.0, 300.0)).unwrap();
        original.world.run(15).unwrap();
        assert!(original.world.read_network_poses(&[held]).is_err());
        let (mut restored, _) = mixed(Settings::default());
        restored.world.restore_snapshot(&saved(&mut original.world)).unwrap();
        assert_eq!(restored.world.settings(), original.world.settings());
        assert!(sequel(&mut restored) == sequel(&mut original));
    });
}

#[test]
fn contacts_survive_other_capacities() {
    let pile = |capacity: u32| {
        let mut world = cpu();
        world.add_rig(&Rig::tentacle(5.0, 1.0).unwrap(), capacity).unwrap();
        Cast::new(world)
    };
    let (mut original, mut roomier) = (pile(1), pile(40));
    [(0.2, 0.0), (0.55, 1.5)].into_iter().for_each(|(y, yaw)| _ = original.spawn(lying(Vec3::Y * y, yaw)));
    original.world.run(40).unwrap();
    roomier.world.restore_snapshot(&saved(&mut original.world)).unwrap();
    assert!(run_and_read(&mut roomier.world, 10) == run_and_read(&mut original.world, 10));
}

#[test]
fn a_snapshot_passes_between_the_back_ends_and_outlives_its_device() {
    let Some(shared) = gpu() else { return };
    let mut original = busy(cpu());
    let snapshot = saved(&mut original.world);
    let (mut on_gpu, _) = prepared(Box::new(shared.world(Settings::default())));
    on_gpu.world.restore_snapshot(&snapshot).unwrap();
    let (mut back, _) = prepared(cpu());
    back.world.restore_snapshot(&saved(&mut on_gpu.world)).unwrap();
    let [expected, same, near] = [&mut original, &mut back, &mut on_gpu].map(|cast| run_and_read(&mut cast.world, 3));
    assert!(same == expected);
    assert!(expected.iter().zip(&near).all(|(a, b)| furthest_move(a, b) < 0.005));

    let (device, queue) = common::device(&wgpu::Instance::default()).unwrap();
    let (mut doomed, _) = prepared(Box::new(GpuWorld::new(&device, &queue, Settings::default()).unwrap()));
    doomed.world.restore_snapshot(&snapshot).unwrap();
    let last = saved(&mut doomed.world);
    device.destroy();
    drop(doomed);
    on_gpu.world.restore_snapshot(&last).unwrap();
    assert!(run_and_read(&mut on_gpu.world, 3) == near);
}

#[test]
fn a_dropped_encoder_neither_loses_a_restore_nor_undoes_it() {
    let Some(gpu) = gpu() else { return };
    let mut world = gpu.world(Settings::default());
    let rig = world.add_rig(&humanoid(), 2).unwrap();
    let id = world.spawn(rig, limp(Vec3::Y * 5.0)).unwrap();
    let (snapshot, expected) = (world.save_snapshot().unwrap(), world.read_ragdolls(&[id]).unwrap());
    world.run(3).unwrap();
    let drop_a_step =
        |world: &mut GpuWorld| world.step(&mut gpu.device.create_command_encoder(&Default::default())).unwrap();
    world.run(5).unwrap();
    world.ragdoll(id).unwrap().shove(Vec3::X * 100.0).unwrap();
    drop_a_step(&mut world);
    world.restore_snapshot(&snapshot.take().unwrap()).unwrap();
    drop_a_step(&mut world);
    let restored = world.read_ragdolls(&[id]).unwrap();
    world.run(0).unwrap();
    assert_eq!((restored.take(), world.steps()), (expected.take(), 3));
}

#[test]
fn the_picture_of_a_sleeper_is_that_of_the_snapshot() {
    let sleeper = |x: f32| {
        let mut world = CpuWorld::new(Settings::default()).unwrap();
        let rig = world.add_rig(&humanoid(), 1).unwrap();
        let id = world.spawn(rig, lying(Vec3::new(x, 0.15, 0.0), 0.0)).unwrap();
        let pictures = [200, 1, 1].map(|steps| world.run(steps).and_then(|()| world.palette(id)).unwrap().1);
        (world, id, pictures[2].clone())
    };
    let ((mut original, id, expected), (mut other, ..)) = (sleeper(0.0), sleeper(0.25));
    let snapshot = original.save_snapshot().unwrap();
    original.run(0).unwrap();
    other.restore_snapshot(&snapshot.take().unwrap()).unwrap();
    other.run(0).unwrap();
    assert_eq!(other.palette(id).unwrap().1, expected);
}

fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn damaged_newer_and_foreign_snapshots_are_refused_and_change_nothing() {
    on_both(|new| {
        let (mut cast, mut twin) = (busy(new(Settings::default())), prepared(new(Settings::default())).0);
        let snapshot = saved(&mut cast.world);
        twin.world.restore_snapshot(&snapshot).unwrap();
        let mut refusal = |bytes: &[u8]| cast.world.restore_snapshot(bytes).unwrap_err().to_string();
        for place in (0..40).chain((40..snapshot.len()).step_by(997)).chain([snapshot.len() - 1]) {
            refusal(&snapshot[..place]);
            let mut corrupt = snapshot.clone();
            corrupt[place] ^= 1 << (place % 8);
            refusal(&corrupt);
        }
        let mut newer = snapshot.clone();
        newer[8] = 2;
        assert!(refusal(&resealed(newer)).contains("version 2"));

        let other = |mass: f32, capacity: u32, clips: &[fn(&Rig) -> sinew::Result<Clip>]| {
            let (mut world, rig) = (cpu(), Rig::humanoid(mass, 1.0).unwrap());
            let id = world.add_rig(&rig, capacity).unwrap();
            clips.iter().for_each(|clip| _ = world.add_clip(id, &clip(&rig).unwrap()).unwrap());
            world.add_rig(&Rig::quadruped(30.0, 1.0).unwrap(), 1).unwrap();
            (0..capacity).for_each(|_| _ = world.spawn(id, limp(Vec3::ZERO)).unwrap());
            saved(&mut world)
        };
        let mut three_rigs = prepared(cpu()).0.world;
        three_rigs.add_rig(&humanoid(), 1).unwrap();
        assert!(refusal(&saved(&mut three_rigs)).contains("3 rigs"));
        assert!(refusal(&other(90.0, 1, &[])).contains("90"));
        assert!(refusal(&other(70.0, 9, &[])).contains("capacity of 9"));
        assert!(refusal(&other(70.0, 1, &[Clip::walk])).contains("clip"));
        assert!(refusal(&other(70.0, 1, &[Clip::idle, Clip::run, Clip::walk])).contains("more clips"));
        assert!(sequel(&mut cast) == sequel(&mut twin));
    });
}

/// A rig and a clip that owe nothing to the presets, which may change.
pub fn add_flail(world: &mut World) -> (sinew::RigId, sinew::ClipId) {
    let link = |name: &str, y: f32| Body::builder(name).capsule([0.0, y + 0.05, 0.0], [0.0, y + 0.35, 0.0], 0.05);
    let tip = link("tip", 0.4).attach("base", Joint::ball_socket([0.0, 0.4, 0.0]));
    let rig = Rig::builder().body(link("base", 0.0)).body(tip).mass(4.0).build().unwrap();
    let turns = [Quat::IDENTITY, Quat::from_rotation_z(1.0)];
    let track = Track::rotation(rig.bodies()[1].bone(), Interpolation::Linear, [0.0, 2.0], turns);
    let id = world.add_rig(&rig, 3).unwrap();
    (id, world.add_clip(id, &Clip::new("wave", rig.skeleton(), [track]).unwrap()).unwrap())
}

const VERSION_1: &[u8] = include_bytes!("version_1.snapshot");

/// How the file was made. It stands for the saves that users have, so it is never made again.
#[test]
#[ignore = "writes a fixture, for when a new version of the format needs one"]
fn write_fixture() {
    let Some(path) = std::env::var_os("SINEW_FIXTURE") else { return common::skip("SINEW_FIXTURE is not set") };
    let mut world = cpu();
    world.set_settings(settings(|settings| settings.friction = 0.5)).unwrap();
    let (rig, wave) = add_flail(&mut world);
    world.add_collider(Collider::heightfield(&[1.0; 4], 2, [4.0; 2]).unwrap()).unwrap();
    let gone = world.spawn(rig, limp(Vec3::ZERO)).unwrap();
    world.spawn(rig, limp([0.0, 1.06, 0.0]).rotated(Quat::from_rotation_x(1.57))).unwrap();
    world.spawn(rig, animated(Vec3::X * 10.0).playing(wave).root_velocity(Vec3::X)).unwrap();
    world.despawn(gone).unwrap();
    world.run(60).unwrap();
    std::fs::write(path, saved(&mut world)).unwrap();
}

#[test]
fn a_snapshot_of_version_1_opens() {
    on_both(|new| {
        let mut world = new(Settings::default());
        add_flail(&mut world);
        world.restore_snapshot(VERSION_1).unwrap();
        assert_eq!((world.steps(), world.settings().friction), (60, 0.5));
        let sleeper = world.ragdolls().next().unwrap();
        assert!(sleeper.slot() == 1 && first_after(&mut world, 0).summary.asleep);
        world.ragdoll(sleeper).unwrap().shove(Vec3::X).unwrap();
        let [lying, waving] = &run_and_read(&mut world, 30)[..] else { panic!("there are not two ragdolls") };
        assert!(lying.summary.state == State::Limp && (lying.summary.center.y - 1.05).abs() < 0.01);
        assert!(waving.summary.state == State::Animated && (waving.summary.root_position.x - 11.5).abs() < 1e-3);
        assert!(waving.bodies[1].rotation.angle_between(Quat::from_rotation_z(0.75)) < 0.005);
    });
}

/// The file is from before a ragdoll had several springs. In it, a spring of 400 N/m has begun to lift a flail by a point
/// 0.15 m along its tip.
#[test]
fn a_grab_in_a_snapshot_of_version_1_is_spring_0() {
    on_both(|new| {
        let mut world = new(Settings::default());
        add_flail(&mut world);
        world.restore_snapshot(include_bytes!("version_1_grabbed.snapshot")).unwrap();
        let held = first_after(&mut world, 120).bodies[1].point(Vec3::Y * 0.15);
        assert!(held.distance([100.0, 3.0 - 4.0 * 9.81 / 400.0, 0.0].into()) < 0.005, "{held}");
        let id = world.ragdolls().next().unwrap();
        world.ragdoll(id).unwrap().let_go(0).unwrap();
        assert!(first_after(&mut world, 90).summary.center.y < 0.5);
    });
}

/// The checksum is mended after each change, so that the checks behind it are reached.
#[test]
fn no_snapshot_that_is_accepted_hangs_or_panics() {
    let words = [0, 1, 7, u32::MAX, 1 << 31, 1 << 16]
        .into_iter()
        .chain([f32::NAN, f32::INFINITY, 3e38, -1e9, 1e-30].map(f32::to_bits));
    let words: Vec<u32> = words.collect();
    on_both(|new| {
        let (mut world, mut random, mut accepted) = (new(Settings::default()), Random(11), 0);
        add_flail(&mut world);
        world.restore_snapshot(VERSION_1).unwrap();
        let sleeper = world.ragdolls().next().unwrap();
        world.ragdoll(sleeper).unwrap().shove(Vec3::X).unwrap();
        let snapshot = saved(&mut world);
        let state = snapshot.windows(5).rposition(|name| name == b"state").unwrap() + 13;
        for round in 0..200 {
            let mut bytes = snapshot.clone();
            for _ in 0..if round % 4 == 0 { 2 } else { 25 } {
                let in_state = state + 4 * (random.unit() * ((bytes.len() - state) / 4 - 8) as f32) as usize;
                let at = if round % 4 == 0 { random.between(20.0, state as f32) as usize } else { in_state };
                bytes[at..at + 4].copy_from_slice(&words[(random.unit() * words.len() as f32) as usize].to_le_bytes());
            }
            if world.restore_snapshot(&resealed(bytes)).is_ok() {
                accepted += 1;
                for id in world.ragdolls().collect::<Vec<_>>().into_iter().filter(|_| round % 2 == 0) {
                    world.ragdoll(id).unwrap().activate(0.0).unwrap();
                }
                run_and_read_despite_faults(&mut world, 2);
            }
        }
        assert!((50..200).contains(&accepted), "{accepted}");
    });
}
