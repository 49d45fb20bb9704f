//! The palette, the previous palette and the bounds, as the simulation leaves them.

use sinew::glam::{DVec3, Vec3};
use sinew::{Character, Instance, Settings, Spawn, State};

use crate::host::*;
use crate::physics::{QUATERNIUS, corpus_character, gpu, limp, settings, space};

#[test]
fn bounds_hold_every_vertex_through_a_blast() {
    let characters: Vec<Character> = [mannequin()].into_iter().chain(corpus_character(QUATERNIUS)).collect();
    with_each(|new| {
        for character in &characters {
            let mut host = new(Settings::default());
            let rig = host.add_rig(character.rig(), 3).unwrap();
            for (x, state) in [(-1.5, State::Animated), (0.0, State::Active), (1.5, State::Limp)] {
                host.spawn(rig, Spawn::at([x, 0.0, 0.0]).state(state)).unwrap();
            }
            host.explode([0.0, -0.5, -1.5], 20.0, 25.0 * character.rig().mass()).unwrap();
            let mut farthest = 0.0_f64;
            for frame in 0..50 {
                host.advance(3.7 * STEP).unwrap();
                for slot in host.slots(rig) {
                    let (low, high) = (Vec3::from(slot.instance.bounds_min), Vec3::from(slot.instance.bounds_max));
                    let holds = |point: Vec3| point.cmpge(low - 1e-5).all() && point.cmple(high + 1e-5).all();
                    assert!(skinned(character.mesh(), &slot.palette).all(holds), "in frame {frame}");
                    assert!((high - low).max_element() < 2.0 * character.rig().height(), "{low} to {high} is loose");
                    farthest = farthest.max(slot.in_world(low).length());
                }
            }
            assert!(farthest > 40.0, "the blast threw them only {farthest} m");
        }
    });
}

#[test]
fn drawing_at_144_hz_over_60_hz_is_smooth() {
    const SPEED: f64 = 12.0;
    let character = mannequin();
    let rig = crate::physics::undamped(character.rig());
    with_each(|new| {
        let mut host = new(space());
        let rig = host.add_rig(&rig, 2).unwrap();
        let velocity = DVec3::X * SPEED;
        host.spawn(rig, limp([0.0; 3]).velocity(velocity)).unwrap();
        host.spawn(rig, Spawn::at([0.0, 0.0, 5.0]).state(State::Animated).root_velocity(velocity)).unwrap();
        host.advance(2.0 * STEP).unwrap();
        let mut last = host.slots(rig);
        // Far enough for the origins to move several times.
        for frame in 0..72 {
            host.advance(1.0 / 144.0).unwrap();
            let slots = host.slots(rig);
            for (before, now) in last.iter().zip(&slots) {
                let was = before.vertices(character.mesh());
                let expected: Vec<DVec3> = was.iter().map(|point| point + velocity / 144.0).collect();
                let judder = farthest_apart(&now.vertices(character.mesh()), &expected);
                assert!(judder < 1e-3, "frame {frame} is {judder} m off an even 83 mm");
                assert!(farthest_apart(&now.previous_vertices(character.mesh()), &was) < 1e-5, "in frame {frame}");
            }
            last = slots;
        }
        assert!(last.iter().all(|slot| slot.instance.origin[0] > 0.0));
    });
}

#[test]
fn a_new_ragdoll_leaves_no_trail() {
    with_each(|new| {
        let mut host = new(Settings::default());
        let rig = host.add_rig(mannequin().rig(), 1).unwrap();
        let mut generations = Vec::new();
        for (x, seconds) in [(0.0, STEP), (30.0, 0.0), (-7.3, 2.5 * STEP)] {
            let ragdoll = host.spawn(rig, limp([x, 3.0, 0.0]).velocity([5.0, 0.0, 0.0])).unwrap();
            host.advance(seconds).unwrap();
            let first = host.slot(ragdoll);
            assert_eq!(first.previous, first.palette);
            assert!((first.in_world(first.bodies[0][0].truncate()).x - x).abs() < 0.3);
            generations.push(first.instance.generation);

            host.advance(2.0 * STEP).unwrap();
            let second = host.slot(ragdoll);
            assert_ne!(second.previous, second.palette);
            host.despawn(ragdoll).unwrap();
        }
        generations.dedup();
        assert_eq!(generations.len(), 3);
        host.advance(0.0).unwrap();
        assert_eq!(host.slots(rig)[0].instance.state, Instance::EMPTY);
    });
}

#[test]
fn a_sleeper_has_no_motion_vectors() {
    with_each(|new| {
        let mut host = new(Settings::default());
        let rig = host.add_rig(mannequin().rig(), 1).unwrap();
        let lying = limp([0.0, 0.2, 0.0]).rotated(sinew::glam::Quat::from_rotation_x(-1.57));
        let ragdoll = host.spawn(rig, lying).unwrap();
        let is_asleep = |host: &mut Host| {
            host.advance(4.0 * STEP).unwrap();
            host.slot(ragdoll).instance.state & Instance::ASLEEP != 0
        };
        assert!((0..100).any(|_| is_asleep(&mut host)));
        for _ in 0..3 {
            assert!(is_asleep(&mut host));
            let slot = host.slot(ragdoll);
            assert_eq!(slot.previous, slot.palette);
        }
    });
}

#[test]
fn the_cpu_uploads_what_the_gpu_leaves() {
    let Some(gpu) = gpu() else { return };
    let character = mannequin();
    let settings = settings(|settings| settings.sleep = false);
    let [on_cpu, on_gpu] = [Host::on_cpu(settings.clone()), Host::Gpu(gpu.world(settings))].map(|mut host| {
        let rig = host.add_rig(character.rig(), 6).unwrap();
        let walk = host.add_clip(rig, character.clip("walk").unwrap()).unwrap();
        let states = [State::Animated, State::Limp, State::BlendingIn, State::Active, State::Limp];
        let ids = [0, 1, 2, 3, 4].map(|index| {
            let spawn = Spawn::at([1000.0 + 3.0 * index as f64, 1.0, 0.0]).playing(walk);
            host.spawn(rig, spawn.state(states[index])).unwrap()
        });
        host.despawn(ids[1]).unwrap();
        host.ragdoll(ids[4]).unwrap().set_tint([1, 2, 3, 4]).hit_limb("chest", [0.0, 0.0, 20.0]).unwrap();
        let mut frames = (0..5).map(|_| host.advance(1.3 * STEP).map(|_| host.slots(rig)).unwrap());
        frames.nth(4).unwrap()
    });
    assert_eq!((on_cpu.len(), on_gpu.len(), on_cpu[4].instance.tint), (5, 5, 0x0403_0201));
    let mut worst = 0.0_f64;
    for (cpu, gpu) in on_cpu.iter().zip(&on_gpu) {
        assert_eq!(cpu.instance.state, gpu.instance.state);
        if cpu.instance.state == Instance::EMPTY {
            continue;
        }
        let exact = |Slot { instance, .. }: &Slot| (instance.origin, instance.tint, instance.generation);
        assert_eq!(exact(cpu), exact(gpu));
        let points = |slot: &Slot| {
            let corners =
                [slot.instance.bounds_min, slot.instance.bounds_max].map(|corner| slot.in_world(corner.into()));
            let bodies = slot.bodies.iter().flatten().map(|row| row.truncate().as_dvec3()).collect();
            [slot.vertices(character.mesh()), slot.previous_vertices(character.mesh()), corners.into(), bodies].concat()
        };
        worst = worst.max(farthest_apart(&points(cpu), &points(gpu)));
    }
    println!("the outputs differ by at most {:.4} mm", worst * 1e3);
    assert!(worst < 1e-3);
}
