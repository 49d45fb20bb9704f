//! Props among the scenery and each other.

use sinew::glam::{DVec3, Quat, Vec3};
use sinew::{Collider, EventKind, HitTarget, Prop, RagdollReading, Ray, Settings, Spawn};

use crate::stage::*;
use crate::support::*;

fn all_asleep(readings: &[RagdollReading]) -> bool {
    readings.iter().all(|reading| reading.summary.asleep)
}

#[test]
fn a_stack_of_four_crates_stands_and_sleeps() {
    on_both(|new| {
        let mut world = new(Settings::default());
        let rig = world.add_rig(&crate_of(10.0), 32).unwrap();
        let (mut random, mut wanted) = (Random(1), Vec::new());
        for stack in 0..8 {
            // The first is exact. The others are as a person would stack them, and are dropped a little.
            let sloppiness = stack as f32 / 7.0;
            for level in 0..4 {
                let shift = random.direction().with_y(0.0) * 0.05 * sloppiness;
                let place = Vec3::new(3.0 * stack as f32, HALF * (2 * level + 1) as f32, 0.0) + shift;
                let turn = Quat::from_rotation_y(random.between(-0.8, 0.8) * sloppiness);
                world.spawn(rig, Spawn::at(place + Vec3::Y * 0.02 * sloppiness * level as f32).rotated(turn)).unwrap();
                wanted.push(place.as_dvec3());
            }
        }
        let last = run_and_read(&mut world, 180);
        let worst =
            last.iter().zip(&wanted).map(|(reading, &place)| place_of(reading).distance(place)).fold(0.0, f64::max);
        println!("the worst crate is {worst} m out");
        assert!(worst < 0.05, "{worst} m");
        assert!(all_asleep(&last));
    });
}

#[test]
fn a_wall_of_crates_stands_until_one_at_the_bottom_is_taken() {
    on_both(|new| {
        let mut world = new(Settings::default());
        let rig = world.add_rig(&crate_of(10.0), 16).unwrap();
        let place = |k: u32| Vec3::new(2.0 * HALF * (k % 4) as f32, HALF * (2 * (k / 4) + 1) as f32, 0.0);
        let ids: Vec<_> = (0..16).map(|k| world.spawn(rig, Spawn::at(place(k))).unwrap()).collect();
        let last = run_and_read(&mut world, 120);
        assert!((0..).zip(&last).all(|(k, reading)| place_of(reading).distance(place(k).into()) < 0.02));
        assert!(all_asleep(&last));
        world.despawn(ids[0]).unwrap();
        let [top] = after(&mut world, 120, [ids[12]]);
        assert!(place_of(&top).y < f64::from(place(12).y) - 0.4, "{}", place_of(&top));
    });
}

#[test]
fn no_prop_at_50_metres_a_second_passes_a_thin_wall() {
    let pane = [[0.0, 0.0, -40.0], [0.0, 0.0, 40.0], [0.0, 80.0, 0.0]];
    let walls = [Collider::cuboid([0.05, 20.0, 40.0]).unwrap(), Collider::mesh(&pane, &[[0, 1, 2]]).unwrap()];
    on_both(|new| {
        for wall in &walls {
            let mut world = new(settings(|settings| settings.crowd_contact = false));
            world.add_collider(wall.clone()).unwrap();
            let mut random = Random(2);
            for prop in [crate_of(10.0), Prop::sphere(0.05, 0.5).rig().unwrap(), sword()] {
                let rig = world.add_rig(&prop, 16).unwrap();
                for k in 0..16 {
                    let spawn = Spawn::at([-random.between(2.0, 3.0), 2.0, k as f32 - 8.0]).velocity(Vec3::X * 50.0);
                    let tumbling = spawn.rotated(random.rotation()).spin(random.direction() * 10.0);
                    world.spawn(rig, if k == 0 { spawn } else { tumbling }).unwrap();
                }
            }
            for _ in 0..20 {
                let furthest =
                    run_and_read(&mut world, 1).iter().map(|reading| place_of(reading).x).fold(f64::MIN, f64::max);
                assert!(furthest < 0.0, "{furthest} m");
            }
        }
    });
}

#[test]
fn a_crate_slides_down_a_slope_as_its_friction_says() {
    on_both(|new| {
        for (friction, angle) in [(0.2f32, 0.4f32), (0.6, 0.4)] {
            let mut world = new(settings(|settings| (settings.floor, settings.friction) = (None, friction)));
            let tilt = Quat::from_rotation_z(-angle);
            world.add_collider(Collider::cuboid([20.0, 0.5, 2.0]).unwrap().rotated(tilt)).unwrap();
            let id = add(&mut world, &crate_of(10.0), Spawn::at(tilt * Vec3::Y * (0.5 + HALF)).rotated(tilt));
            let [last] = after(&mut world, 60, [id]);
            let wanted = (9.81 * (angle.sin() - friction * angle.cos())).max(0.0);
            assert!((last.summary.velocity.length() - wanted).abs() < 0.03, "{} for {wanted}", last.summary.velocity);
        }
    });
}

#[test]
fn a_crate_rests_on_a_post_a_rail_and_a_peak() {
    let peak = [[0.0, 1.0, 0.0], [0.3, 0.0, 0.3], [0.3, 0.0, -0.3], [-0.3, 0.0, 0.3], [-0.3, 0.0, -0.3]];
    let supports = [
        Collider::cuboid([0.05, 1.0, 0.05]).unwrap(),
        Collider::cuboid([2.0, 1.0, 0.05]).unwrap(),
        Collider::cuboid([0.05, 1.0, 2.0]).unwrap(),
        Collider::sphere(0.1).unwrap().at([0.0, 0.9, 0.0]),
        Collider::convex_hull(&peak).unwrap(),
    ];
    on_both(|new| {
        for (index, support) in supports.iter().enumerate() {
            let mut world = new(Settings::default());
            world.add_collider(support.clone()).unwrap();
            let id = add(&mut world, &crate_of(10.0), Spawn::at([0.0, 1.1 + HALF, 0.0]));
            let [last] = after(&mut world, 30, [id]);
            assert!(place_of(&last).distance(DVec3::Y * f64::from(1.0 + HALF)) < 0.01, "{index}: {}", place_of(&last));
        }
    });
}

#[test]
fn props_of_every_shape_pile_up_on_rough_ground_and_sleep() {
    on_both(|new| {
        let mut world = new(settings(|settings| settings.floor = None));
        let mut random = Random(3);
        let bowl = |k: usize| 0.08 * ((k % 17) as f32 - 8.0).hypot((k / 17) as f32 - 8.0).powi(2) * 0.3;
        let heights: Vec<f32> = (0..17 * 17).map(|k| bowl(k) + random.between(0.0, 0.1)).collect();
        world.add_collider(Collider::heightfield(&heights, 17, [0.6; 2]).unwrap()).unwrap();
        let plank = Prop::cuboid([0.6, 0.03, 0.12], 4.0);
        let kinds = [Prop::cuboid([HALF; 3], 10.0), plank, Prop::sphere(0.2, 5.0), Prop::capsule(0.12, 0.3, 8.0)];
        let rigs = kinds.map(|kind| world.add_rig(&kind.rig().unwrap(), 8).unwrap());
        for k in 0..32 {
            let place =
                Vec3::new((k % 2) as f32 * 1.3 - 0.6, 1.0 + (k / 4) as f32 * 1.3, (k / 2 % 2) as f32 * 1.3 - 0.6);
            world.spawn(rigs[(k + k / 4) % 4], Spawn::at(place).rotated(random.rotation())).unwrap();
        }
        let last = run_and_read(&mut world, 720);
        let lowest = last.iter().map(|reading| place_of(reading).y).fold(f64::MAX, f64::min);
        let awake = share_of(&last, |reading| !reading.summary.asleep);
        println!("the lowest is at {lowest} m, and {awake} are awake");
        assert!(lowest > 0.02 && awake < 0.1);
    });
}

#[test]
fn a_corpse_comes_to_rest_across_a_light_crate() {
    on_both(|new| {
        let mut world = new(Settings::default());
        let bed = add(&mut world, &Prop::cuboid([0.5, 0.2, 0.5], 10.0).rig().unwrap(), Spawn::at([0.0, 0.2, 0.0]));
        let lying = limp([0.0, 0.8, 1.1]).rotated(Quat::from_rotation_x(-1.57));
        let corpse = add(&mut world, &humanoid(), lying);
        let [bed, corpse] = after(&mut world, 360, [bed, corpse]);
        assert!(bed.summary.asleep && corpse.summary.asleep);
        assert!((place_of(&bed).y - 0.2).abs() < 0.005 && place_of(&corpse).y > 0.47, "{}", place_of(&corpse));
    });
}

#[test]
fn rays_blasts_and_events_know_a_crate() {
    on_both(|new| {
        let mut world = new(Settings::default());
        let turn = Quat::from_rotation_y(0.3);
        let id = add(&mut world, &crate_of(10.0), Spawn::at([0.0, 1.0, 0.0]).rotated(turn));
        world.run(90).unwrap();
        let events = events_of(&mut world, id);
        assert!(events.iter().any(|kind| matches!(kind, EventKind::Impact { target: HitTarget::Floor, .. })));
        assert!(events.contains(&EventKind::FellAsleep) && !events.contains(&EventKind::Fell), "{events:?}");

        let hits = world.cast_rays(&[Ray::new(turn * Vec3::new(0.2, 0.45, 3.0), turn * Vec3::NEG_Z, 10.0)]).unwrap();
        world.run(0).unwrap();
        let hit = hits.take().unwrap()[0].unwrap();
        assert_eq!(hit.ragdoll, id);
        assert!((hit.distance - 2.75).abs() < 0.01 && hit.normal.dot(turn * Vec3::Z) > 0.999, "{hit:?}");

        world.explode([0.0, -0.75, 0.0], 2.0, 100.0).unwrap();
        let [thrown] = after(&mut world, 1, [id]);
        assert!((thrown.summary.velocity.y - (5.0 - 9.81 * DT)).abs() < 0.05, "{}", thrown.summary.velocity);
    });
}

#[test]
fn a_prop_has_the_inertia_of_its_shape_or_the_one_that_it_is_given() {
    let moments = |prop: Prop| prop.rig().unwrap().bodies()[0].inertia() * Vec3::ONE;
    assert!(moments(Prop::cuboid([0.1, 0.2, 0.3], 3.0)).abs_diff_eq(Vec3::new(0.13, 0.1, 0.05), 1e-6));
    assert!(moments(Prop::sphere(0.5, 10.0)).abs_diff_eq(Vec3::ONE, 1e-5));
    assert!(moments(Prop::sphere(0.5, 10.0).inertia([1.0, 2.0, 2.5])).abs_diff_eq(Vec3::new(1.0, 2.0, 2.5), 1e-5));
    let doubled = crate_of(6.0).scaled(2.0).unwrap();
    assert!(doubled.is_prop() && (doubled.bodies()[0].inertia().x_axis.x - 8.0).abs() < 1e-4);
}

#[test]
fn a_prop_that_cannot_be_is_refused() {
    for mass in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_refused(Prop::cuboid([HALF; 3], mass).rig(), "mass of a prop");
    }
    assert_refused(Prop::cuboid([0.1, f32::NAN, 0.1], 1.0).rig(), "half extent");
    assert_refused(Prop::sphere(0.0, 1.0).rig(), "radius");
    assert_refused(Prop::capsule(0.1, -1.0, 1.0).rig(), "half length");
    assert_refused(Prop::sphere(0.1, 1.0).inertia([1.0, 0.0, 1.0]).rig(), "inertia");
    assert_refused(Prop::sphere(0.1, 1.0).friction(-1.0).rig(), "friction");
}
