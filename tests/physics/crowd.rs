//! Ragdolls against each other and against themselves.

use std::f32::consts::FRAC_PI_2;

use sinew::glam::{Quat, Vec3};
use sinew::{RagdollReading, Rig, Settings, Spawn};

use crate::drop::dropped;
use crate::support::*;

/// Limp ragdolls lying flat, four to a layer, stacked without overlap above a disc of 2 m radius.
pub fn pile(make: &dyn Fn(Settings) -> AnyWorld, settings: Settings, count: u32) -> AnyWorld {
    let (mut world, mut random) = (make(settings), Random(11));
    let id = world.add_rig(&humanoid(), count).unwrap();
    for index in 0..count {
        let (layer, place) = ((index / 4) as f32, (index % 4) as f32);
        let heading = Quat::from_rotation_y(1.1 * layer);
        let rotation = heading * Quat::from_rotation_x(FRAC_PI_2.copysign(random.between(-1.0, 1.0)));
        let middle = heading * Vec3::new(0.8 * place - 1.2, 0.3 + 0.33 * layer, random.between(-0.6, 0.6));
        world.spawn(id, limp(middle - rotation * Vec3::Y * 0.9).rotated(rotation)).unwrap();
    }
    world
}

/// The deepest overlap, in metres, between two ragdolls.
pub fn crowd_overlap(rig: &Rig, readings: &[RagdollReading]) -> f64 {
    let shapes: Vec<Vec<Segment>> = readings.iter().map(|reading| capsules(rig, &reading.bodies)).collect();
    let mut deepest = 0.0f64;
    for (i, j) in (0..readings.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
        if readings[i].summary.center.distance(readings[j].summary.center) < 2.5 {
            let pairs = shapes[i].iter().flat_map(|a| shapes[j].iter().map(move |b| (a, b)));
            deepest = pairs.filter(|(a, b)| a.a.distance(b.a) < 1.0).map(|(a, b)| -a.gap(b)).fold(deepest, f64::max);
        }
    }
    deepest
}

/// The same within each ragdoll, leaving out bodies that are joined or that overlap at rest.
fn self_overlap(rig: &Rig, readings: &[RagdollReading]) -> f64 {
    let at_rest = |body: usize| {
        let segment =
            move |c: &sinew::Capsule| Segment { a: c.a.as_dvec3(), b: c.b.as_dvec3(), radius: c.radius.into(), body };
        rig.bodies()[body].capsules().iter().map(segment)
    };
    let may_touch = |a: usize, b: usize| {
        a < b && rig.bodies()[b].parent() != Some(a) && at_rest(a).all(|a| at_rest(b).all(|b| a.gap(&b) >= 0.0))
    };
    let deepest = |reading: &RagdollReading| {
        let shapes = capsules(rig, &reading.bodies);
        let pairs = shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b)));
        pairs.filter(|(a, b)| may_touch(a.body, b.body)).map(|(a, b)| -a.gap(b)).fold(0.0, f64::max)
    };
    readings.iter().map(deepest).fold(0.0, f64::max)
}

fn check_pile(count: u32) {
    on_both(|make| {
        let rig = humanoid();
        let readings = run_and_read(&mut pile(make, sleepless(), count), 480);
        let overlap = crowd_overlap(&rig, &readings).max(self_overlap(&rig, &readings));
        let at_rest = share_of(&readings, |reading| fastest_limb(reading) < 0.1);
        let mut sleepy = pile(make, Settings::default(), count);
        let asleep =
            (0..15).map(|_| share_of(&run_and_read(&mut sleepy, 60), |reading| reading.summary.asleep)).enumerate();
        let (second, asleep) = asleep
            .scan(false, |done, entry| (!std::mem::replace(done, entry.1 == 1.0)).then_some(entry))
            .last()
            .unwrap();
        println!(
            "pile of {count}: overlap {:.1} mm, {:.0}% at rest; {:.0}% asleep at {} s",
            overlap * 1e3,
            100.0 * at_rest,
            100.0 * asleep,
            second + 1
        );
        assert!(overlap < 0.03 && at_rest >= 0.9 && asleep >= 0.95);
        assert!(readings.iter().any(|reading| reading.summary.center.y > 0.35), "it is no pile");
    });
}

#[test]
fn a_pile_settles_and_sleeps() {
    check_pile(24);
}

#[test]
#[ignore = "full size"]
fn a_pile_of_256_settles_and_sleeps() {
    check_pile(256);
}

#[test]
fn limbs_stay_out_of_each_other_unless_self_contact_is_off() {
    on_both(|make| {
        let rig = humanoid();
        let [with, without] = [true, false].map(|on| {
            self_overlap(&rig, &run_and_read(&mut dropped(make, settings(|s| s.self_contact = on), &rig, 16), 150))
        });
        assert!(with < 0.01 && without > 0.04, "{with} and {without}");
    });
}

#[test]
fn a_collision_between_different_rigs_keeps_momentum() {
    on_both(|make| {
        for crowd_contact in [true, false] {
            let rigs = [undamped(&humanoid()), undamped(&Rig::quadruped(30.0, 1.0).unwrap())];
            let mut world = make(settings(|s| (s.gravity, s.floor, s.crowd_contact) = ([0.0; 3], None, crowd_contact)));
            for (rig, spawn) in
                rigs.iter().zip([limp([-1.0, 0.0, 0.0]).velocity([5.0, 0.0, 0.0]), limp([0.5, 0.5, 0.0])])
            {
                let id = world.add_rig(rig, 1).unwrap();
                world.spawn(id, spawn).unwrap();
            }
            let after = run_and_read(&mut world, 40);
            let [first, second] = [0, 1].map(|k| momentum(&rigs[k], &after[k].bodies));
            assert!((first + second).distance(Vec3::X * 350.0) < 0.002 * 350.0, "{first} and {second}");
            assert_eq!(second.x > 50.0, crowd_contact, "{second}");
        }
    });
}

fn check_spawn_at_one_point(count: u32, steps: u32) {
    on_both(|make| {
        let rig = humanoid();
        let [crowded, alone] = [count, 0].map(|count| {
            let mut world = make(Settings::default());
            let id = world.add_rig(&rig, count + 1).unwrap();
            world.spawn(id, limp([50.0, 0.5, 0.0])).unwrap();
            for _ in 0..count {
                world.spawn(id, limp([0.0; 3])).unwrap();
            }
            let mut fastest = 0.0f64;
            let mut last = run_and_read(&mut world, 0);
            for _ in 0..steps / 5 {
                let now = run_and_read(&mut world, 5);
                fastest = now
                    .iter()
                    .zip(&last)
                    .map(|(a, b)| a.summary.center.distance(b.summary.center) * 12.0)
                    .fold(fastest, f64::max);
                last = now;
            }
            (last, fastest)
        });
        let overlap = crowd_overlap(&rig, &crowded.0);
        println!(
            "{count} at one point: part at {:.1} m/s at most, and end {:.1} mm inside each other",
            crowded.1,
            overlap * 1e3
        );
        assert!(crowded.1 < 8.0 && overlap < 0.03);
        assert_eq!(crowded.0[0].bodies, alone.0[0].bodies);
    });
}

#[test]
fn ragdolls_spawned_at_one_point_part_gently() {
    check_spawn_at_one_point(16, 240);
}

#[test]
#[ignore = "full size"]
fn two_hundred_spawned_at_one_point_part_gently() {
    check_spawn_at_one_point(200, 1200);
}

#[test]
fn contacts_that_find_no_slot_are_counted() {
    on_both(|make| {
        let mut world = make(Settings::default());
        let id = world.add_rig(&humanoid(), 1).unwrap();
        world.spawn(id, Spawn::at([0.0; 3])).unwrap();
        world.run(2).unwrap();
        assert_eq!(world.statistics().dropped_contacts, 0);
        // Each slab is another four contacts for each foot.
        for _ in 0..3 {
            world.add_collider(sinew::Collider::cuboid([1.0; 3]).unwrap().at([0.0, -1.0, 0.0])).unwrap();
        }
        assert!(first_after(&mut world, 30).summary.center.y > 0.95);
        assert!(world.statistics().dropped_contacts > 0);
    });
}
