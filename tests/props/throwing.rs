//! Props that trade momentum with ragdolls and with each other.

use sinew::glam::Vec3;
use sinew::{EventKind, HitTarget, Prop, Settings, Spawn, State};

use crate::stage::*;
use crate::support::*;

#[test]
fn a_crate_thrown_into_a_floating_ragdoll_keeps_the_momentum_and_gains_no_energy() {
    on_both(|new| {
        for mass in [2.0, 10.0, 40.0, 200.0] {
            let (mut world, mut random) = (new(space()), Random(4));
            let (person, thrown) = (humanoid(), crate_of(mass));
            let rigs = [&person, &thrown].map(|rig| world.add_rig(rig, 8).unwrap());
            for lane in 0..8 {
                let side = Vec3::X * 30.0 * lane as f32;
                world.spawn(rigs[0], limp(side)).unwrap();
                let aim = Vec3::new(random.between(-0.2, 0.2), random.between(0.5, 1.6), -random.between(1.0, 1.2));
                let spawn = Spawn::at(side + aim).velocity(Vec3::Z * 8.0);
                world.spawn(rigs[1], if lane < 2 { spawn } else { spawn.rotated(random.rotation()) }).unwrap();
            }
            let (mut worst_momentum, mut most_energy) = (0.0f32, 0.0f32);
            let mut last = Vec::new();
            for _ in 0..40 {
                last = run_and_read(&mut world, 1);
                for (ragdoll, prop) in last[..8].iter().zip(&last[8..]) {
                    let total = momentum(&person, &ragdoll.bodies) + momentum(&thrown, &prop.bodies);
                    worst_momentum = worst_momentum.max((total / (8.0 * mass) - Vec3::Z).length());
                    let total = energy(&person, &ragdoll.bodies, 0.0) + energy(&thrown, &prop.bodies, 0.0);
                    most_energy = most_energy.max(total / (32.0 * mass));
                }
            }
            println!("{mass} kg: momentum off by {worst_momentum}, energy at most {most_energy}");
            assert!(worst_momentum < 0.05 && most_energy < 1.0001);
            assert!(last[..8].iter().all(|ragdoll| ragdoll.summary.velocity.z > 0.1 * mass / (mass + 70.0) * 8.0));
        }
    });
}

#[test]
fn two_balls_bounce_as_their_masses_say() {
    on_both(|new| {
        let mut world = new(space());
        let ball = |mass: f32| Prop::sphere(0.2, mass).restitution(1.0).rig().unwrap();
        let light = add(&mut world, &ball(1.0), Spawn::at([-1.0, 0.0, 0.0]).velocity([4.0, 0.0, 0.0]));
        let heavy = add(&mut world, &ball(3.0), Spawn::at([0.0; 3]));
        let speeds = after(&mut world, 30, [light, heavy]).map(|reading| reading.summary.velocity.x);
        assert!((speeds[0] + 2.0).abs() < 0.05 && (speeds[1] - 2.0).abs() < 0.05, "{speeds:?}");
    });
}

#[test]
fn a_heavy_crate_drives_an_animated_character_back_and_a_light_one_does_not() {
    on_both(|new| {
        for (mass, travel) in [(2.0, 0.0..0.2), (60.0, 1.5..5.0)] {
            let mut world = new(Settings::default());
            let person = add_person(&mut world, "idle", State::Animated, Vec3::ZERO);
            let thrown = add(&mut world, &crate_of(mass), Spawn::at([0.0, 1.3, 1.5]).velocity(Vec3::NEG_Z * 8.0));
            let [standing, flying] = after(&mut world, 20, [person, thrown]);
            assert!(standing.summary.activations == 1 && flying.summary.velocity.length() < 8.0);
            let [last] = after(&mut world, 130, [person]);
            assert!(travel.contains(&last.summary.center.z.abs()), "{mass} kg: {}", last.summary.center);
            let is_by_crate = |kind: &EventKind| matches!(kind, EventKind::Impact { target: HitTarget::Ragdoll { ragdoll, limb: 0, .. }, .. } if *ragdoll == thrown);
            assert!(events_of(&mut world, person).iter().any(is_by_crate));
        }
    });
}

#[test]
fn a_walker_pushes_a_light_crate_out_of_the_way() {
    on_both(|new| {
        for state in [State::Animated, State::Active] {
            let mut world = new(Settings::default());
            let person = add_person(&mut world, "walk", state, Vec3::ZERO);
            let start = Vec3::new(0.2, HALF, 1.5);
            let pushed = add(&mut world, &crate_of(3.0), Spawn::at(start));
            let [person, pushed] = after(&mut world, 150, [person, pushed]);
            assert!(!person.summary.fallen && person.summary.center.z > 2.0, "{state:?}: {}", person.summary.center);
            let moved = place_of(&pushed).distance(start.into());
            assert!((0.2..4.0).contains(&moved), "{state:?}: {moved} m");
        }
    });
}
