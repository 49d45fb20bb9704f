//! Abuse. State stays finite, joints stay closed, and whatever is free to rest comes to rest.

use sinew::glam::{DVec3, Vec3};
use sinew::{Body, Collider, Joint, Rig, Settings, Spawn, State};

use crate::drop::dropped;
use crate::support::*;

/// The size of each crowd, and whether to wait for rest.
#[derive(Clone, Copy)]
struct Effort {
    count: u32,
    waits: bool,
}

/// `scale` is the rig's size over a human's, by which lengths and times are judged.
fn judge(name: &str, world: &mut AnyWorld, rig: &Rig, effort: Effort, scale: f32) -> Worst {
    let steps = |seconds: f32| (seconds * world.settings().rate * scale.sqrt()) as u32;
    let (violent, calm) = (steps(1.2), steps(12.0));
    let (worst, _) = Worst::over(world, rig, violent);
    print!("{name}: {worst:.2?}");
    assert!(worst.gap_mm < f64::from(scale), "{name}");
    if effort.waits {
        let at_rest = share_of(&run_and_read(world, calm), |reading| fastest_limb(reading) < 0.05 * scale.sqrt());
        print!(", {:.0}% at rest", 100.0 * at_rest);
        assert!(at_rest >= 0.95, "{name}");
    }
    println!();
    worst
}

fn blows_and_falls(make: &dyn Fn(Settings) -> AnyWorld, effort: Effort) {
    let rig = humanoid();
    for impulse in [500.0, 1e6] {
        let (mut world, mut random) =
            (dropped(make, settings(|s| s.crowd_contact = false), &rig, effort.count), Random(1));
        let ways: Vec<Vec3> = (0..effort.count).map(|_| random.direction().with_y(0.0).normalize()).collect();
        for (ragdoll, way) in world.ragdolls().collect::<Vec<_>>().into_iter().zip(&ways) {
            world.ragdoll(ragdoll).unwrap().impulse("forearm_l", way * impulse).unwrap();
        }
        for (reading, way) in run_and_read(&mut world, 1).iter().zip(&ways) {
            let speed = reading.summary.velocity.dot(*way);
            assert!((speed / (impulse / 70.0).min(250.0) - 1.0).abs() < 0.01, "{impulse} N·s gave {speed} m/s");
        }
        // At the speed cap, a slide takes half a minute.
        let effort = Effort { waits: effort.waits && impulse < 1e3, ..effort };
        let worst = judge(&format!("{impulse} N·s on a forearm"), &mut world, &rig, effort, 1.0);
        assert!(worst.floor_mm < 20.0 && worst.overshoot_degrees < 8.0);
    }
    let mut world = dropped(make, Settings::default(), &rig, effort.count);
    for ragdoll in world.ragdolls().collect::<Vec<_>>() {
        world.ragdoll(ragdoll).unwrap().set_velocity([0.0, -50.0, 0.0], Vec3::ZERO).unwrap();
    }
    let worst = judge("50 m/s fall", &mut world, &rig, effort, 1.0);
    assert!(worst.floor_mm < 20.0 && worst.overshoot_degrees < 8.0);
}

fn scenery(make: &dyn Fn(Settings) -> AnyWorld, effort: Effort) {
    let rig = humanoid();
    let mut world = dropped(make, Settings::default(), &rig, effort.count);
    world.run(60).unwrap();
    let press = world
        .add_collider(Collider::cuboid([500.0, 1.0, 500.0]).unwrap().at([0.0, 2.0, 0.0]).velocity([0.0, -1.0, 0.0]))
        .unwrap();
    let (crushed, _) = Worst::over(&mut world, &rig, 57);
    println!("crushed to 5 cm: {crushed:.2?}");
    assert!(crushed.gap_mm < 1.0);
    world.remove_collider(press).unwrap();
    judge("after the crush", &mut world, &rig, effort, 1.0);

    let mut world = dropped(make, settings(|s| s.floor = None), &rig, effort.count);
    world.add_collider(Collider::cuboid([500.0, 5.0, 500.0]).unwrap().at([0.0, -3.2, 0.0])).unwrap();
    let worst = judge("spawned inside a box", &mut world, &rig, effort, 1.0);
    assert!(worst.speed < 15.0);
}

/// A light link between heavy ones, a hundredth of their mass.
fn lopsided_chain() -> Rig {
    let link = |k: usize| {
        let (top, mass) = (2.0 - 0.4 * k as f32, if k.is_multiple_of(2) { 30.0 } else { 0.3 });
        let body =
            Body::builder(format!("link_{k}")).capsule([0.0, top - 0.08, 0.0], [0.0, top - 0.32, 0.0], 0.07).mass(mass);
        if k == 0 {
            body
        } else {
            body.attach(format!("link_{}", k - 1), Joint::ball_socket([0.0, top, 0.0]).limited(1.0, 0.5))
        }
    };
    (0..5).fold(Rig::builder(), |rig, k| rig.body(link(k))).build().unwrap()
}

fn sizes_and_rates(make: &dyn Fn(Settings) -> AnyWorld, effort: Effort) {
    for scale in [0.1, 10.0] {
        let rig = humanoid().scaled(scale).unwrap();
        let worst = judge(
            &format!("scale {scale}"),
            &mut dropped(make, Settings::default(), &rig, effort.count),
            &rig,
            effort,
            scale,
        );
        assert!(worst.floor_mm < 20.0 * f64::from(scale) && worst.overshoot_degrees < 8.0);
    }
    for (name, rig, rate) in
        [("masses 100 to 1", lopsided_chain(), 60.0), ("30 Hz", humanoid(), 30.0), ("240 Hz", humanoid(), 240.0)]
    {
        let worst = judge(name, &mut dropped(make, settings(|s| s.rate = rate), &rig, effort.count), &rig, effort, 1.0);
        assert!(worst.floor_mm < 20.0 && worst.overshoot_degrees < 8.0);
    }
}

const QUICK: Effort = Effort { count: 8, waits: false };

#[test]
fn huge_blows_and_falls() {
    on_both(|make| blows_and_falls(make, QUICK));
}

#[test]
fn crushed_or_spawned_inside_scenery() {
    on_both(|make| scenery(make, QUICK));
}

#[test]
fn extreme_sizes_masses_and_rates() {
    on_both(|make| sizes_and_rates(make, QUICK));
}

#[test]
#[ignore = "full size"]
fn all_of_it_for_hundreds() {
    on_both(|make| {
        [blows_and_falls, scenery, sizes_and_rates]
            .iter()
            .for_each(|check| check(make, Effort { count: 200, waits: true }))
    });
}

#[test]
fn a_fall_100_km_out_is_the_same_as_at_the_origin() {
    on_both(|make| {
        let [near, far] = [DVec3::ZERO, DVec3::new(1e5, 0.0, -1e5)].map(|offset| {
            let mut world = make(Settings::default());
            world.add_collider(Collider::cuboid([0.3; 3]).unwrap().at(offset + DVec3::new(0.123, 0.3, 0.25))).unwrap();
            let id = world.add_rig(&humanoid(), 2).unwrap();
            for height in [1.0, 3.0] {
                world
                    .spawn(
                        id,
                        Spawn::at(offset + DVec3::new(0.25, height, 0.125)).state(State::Limp).spin([1.0, 0.0, 2.0]),
                    )
                    .unwrap();
            }
            run_and_read(&mut world, 100)
                .iter()
                .flat_map(|reading| &reading.bodies)
                .map(|body| body.position - offset)
                .collect::<Vec<_>>()
        });
        assert!(near.iter().zip(&far).all(|(near, far)| near.distance(*far) < 1e-6));
    });
}
