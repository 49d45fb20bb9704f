//! Ragdolls against colliders.

use std::f32::consts::FRAC_PI_2;

use sinew::glam::{Quat, Vec3};
use sinew::{Collider, Rig, Settings, State};

use crate::support::*;

/// A level square of `cells` by `cells` quads.
fn flat_mesh(cells: usize, spacing: f32) -> Collider {
    Collider::heightfield(&vec![0.0; (cells + 1) * (cells + 1)], cells + 1, [spacing; 2]).unwrap()
}

#[test]
fn nothing_passes_a_thin_wall_or_floor_at_50_m_s() {
    on_both(|make| {
        let wall = Collider::cuboid([60.0, 0.05, 60.0]).unwrap().at([0.0, -0.05, 0.0]);
        for (name, collider) in
            [("wall", wall), ("two triangles", flat_mesh(1, 120.0)), ("fine mesh", flat_mesh(200, 0.5))]
        {
            let (rig, mut world, mut random) = (humanoid(), make(settings(|s| s.floor = None)), Random(4));
            world.add_collider(collider).unwrap();
            let id = world.add_rig(&rig, 32).unwrap();
            for index in 0..32 {
                let place = grid_place(index, 32, 6.0) + Vec3::new(-15.0, random.between(1.0, 2.0), -15.0);
                world
                    .spawn(id, tumbling(&rig, place, &mut random).state(State::Limp).velocity([0.0, -50.0, 0.0]))
                    .unwrap();
            }
            let (worst, last) = Worst::over(&mut world, &rig, 45);
            let deepest = last.iter().map(|reading| -lowest(&rig, &reading.bodies)).fold(0.0, f64::max);
            println!("50 m/s on a {name}: {worst:.1?}, and at the end {:.1} mm deep", deepest * 1e3);
            assert!(worst.gap_mm < 1.0 && deepest < 0.02);
        }
    });
}

#[test]
fn a_slide_over_a_flat_mesh_is_as_on_the_floor() {
    on_both(|make| {
        let [on_floor, on_mesh] = [None, Some(flat_mesh(100, 0.2))].map(|mesh| {
            let mut world = make(settings(|s| (s.friction, s.floor) = (0.2, mesh.is_none().then_some(0.0))));
            mesh.map(|mesh| world.add_collider(mesh).unwrap());
            let id = world.add_rig(&humanoid(), 1).unwrap();
            let ragdoll = world.spawn(id, limp([-4.0, 0.15, 0.0]).rotated(Quat::from_rotation_x(-FRAC_PI_2))).unwrap();
            world.run(60).unwrap();
            world.ragdoll(ragdoll).unwrap().set_velocity([4.0, 0.0, 1.0], Vec3::ZERO).unwrap();
            let rising = (0..130).map(|_| first_after(&mut world, 1).summary.velocity.y.abs()).fold(0.0, f32::max);
            (first_after(&mut world, 1).summary.center, rising)
        });
        assert!(on_floor.0.distance(on_mesh.0) < 0.05 && on_mesh.1 < on_floor.1 + 0.03, "{on_floor:?} and {on_mesh:?}");
    });
}

/// Only the first mesh near a ragdoll is searched by patches, so a decoy leaves the next to the plain search.
#[test]
fn the_shortcut_into_a_fine_mesh_changes_nothing() {
    on_both(|make| {
        let [direct, decoyed] = [500.0, 0.0].map(|decoy_x| {
            let (rig, mut world, mut random) = (humanoid(), make(settings(|s| s.floor = None)), Random(6));
            let corners = [-50.0, 50.0].map(|far| [Vec3::ZERO, Vec3::X, Vec3::Z].map(|corner| corner + far)).concat();
            let decoy = Collider::mesh(&corners, &[[0, 1, 2], [3, 4, 5]]).unwrap();
            world.add_collider(decoy.at([decoy_x, 0.0, 0.0])).unwrap();
            let bumps: Vec<f32> = (0..81 * 81).map(|_| random.between(-0.05, 0.0)).collect();
            let tilt = Quat::from_rotation_y(0.6) * Quat::from_rotation_x(0.1);
            world.add_collider(Collider::heightfield(&bumps, 81, [0.2; 2]).unwrap().rotated(tilt)).unwrap();
            let id = world.add_rig(&rig, 8).unwrap();
            for index in 0..8 {
                let place = grid_place(index, 8, 3.0) + Vec3::new(-3.0, 0.8, -3.0);
                world.spawn(id, tumbling(&rig, place, &mut random).state(State::Limp)).unwrap();
            }
            run_and_read(&mut world, 70)
        });
        assert!(direct.iter().all(|reading| reading.summary.contacts > 0) && direct == decoyed);
    });
}

#[test]
fn a_body_rests_across_any_shape() {
    on_both(|make| {
        let along_z = Quat::from_rotation_x(FRAC_PI_2);
        let ridge = [
            [-0.3, -0.5, -2.0],
            [0.0, 0.0, -2.0],
            [0.3, -0.5, -2.0],
            [-0.3, -0.5, 2.0],
            [0.0, 0.0, 2.0],
            [0.3, -0.5, 2.0],
        ];
        for (name, top_at_origin) in [
            ("box", Collider::cuboid([0.05, 0.5, 2.0]).unwrap().at([0.0, -0.5, 0.0])),
            ("capsule", Collider::capsule(0.1, 2.0).unwrap().rotated(along_z).at([0.0, -0.1, 0.0])),
            ("sphere", Collider::sphere(0.5).unwrap().at([0.0, -0.5, 0.0])),
            ("ridge", Collider::mesh(&ridge.map(Vec3::from), &[[0, 3, 1], [1, 3, 4], [1, 4, 2], [2, 4, 5]]).unwrap()),
        ] {
            let mut world = make(settings(|s| s.floor = None));
            world.add_collider(top_at_origin).unwrap();
            let plank = sinew::Body::builder("plank").capsule([-0.6, 0.05, 0.0], [0.6, 0.05, 0.0], 0.05).mass(10.0);
            let id = world.add_rig(&Rig::builder().body(plank).build().unwrap(), 1).unwrap();
            world.spawn(id, limp([0.0, 0.1, 0.0])).unwrap();
            let height = first_after(&mut world, 25).bodies[0].position.y;
            assert!((height - 0.05).abs() < 0.004, "{name}: {height}");
        }
    });
}

#[test]
fn a_moving_box_sweeps_and_carries() {
    on_both(|make| {
        let mut world = make(Settings::default());
        let id = world.add_rig(&humanoid(), 2).unwrap();
        let lying = Quat::from_rotation_x(-FRAC_PI_2);
        world.spawn(id, limp([0.0, 0.15, 0.0]).rotated(lying)).unwrap();
        world.spawn(id, limp([0.0, 1.15, 20.0]).rotated(lying)).unwrap();
        let platform = world.add_collider(Collider::cuboid([3.0, 0.5, 3.0]).unwrap().at([0.0, 0.5, 20.0])).unwrap();
        assert!(run_and_read(&mut world, 120).iter().all(|reading| reading.summary.asleep));
        let blade = world
            .add_collider(Collider::cuboid([0.5, 1.0, 4.0]).unwrap().at([-2.0, 1.0, 0.0]).velocity([3.0, 0.0, 0.0]))
            .unwrap();
        world.set_collider_velocity(platform, [0.5, 0.2, 0.0], Vec3::ZERO).unwrap();
        let after = run_and_read(&mut world, 120);
        let face = world.collider_pose(blade).unwrap().0.x + 0.5;
        assert!(capsules(&humanoid(), &after[0].bodies).iter().all(|c| c.a.x.min(c.b.x) - c.radius > face - 0.02));
        assert!(after[1].summary.velocity.distance(Vec3::new(0.5, 0.2, 0.0)) < 0.02 && !after[1].summary.asleep);
    });
}

fn check_stairs(count: u32) {
    let fitted = corpus_character(QUATERNIUS).map(|character| character.rig().clone());
    for rig in std::iter::once(humanoid()).chain(fitted) {
        on_both(|make| {
            let (mut world, mut random) = (make(settings(|s| s.crowd_contact = false)), Random(9));
            for step in 0..12 {
                let (top, front) = (0.2 * (12 - step) as f32, 0.28 * step as f32);
                world
                    .add_collider(Collider::cuboid([5.0, 0.5 * top, 1.0]).unwrap().at([0.0, 0.5 * top, front - 1.0]))
                    .unwrap();
            }
            let id = world.add_rig(&rig, count).unwrap();
            for _ in 0..count {
                let spawn = tumbling(&rig, Vec3::new(0.0, 2.6, 0.0), &mut random).velocity([
                    0.0,
                    0.0,
                    random.between(1.5, 4.0),
                ]);
                world.spawn(id, spawn.state(State::Limp)).unwrap();
            }
            let (worst, last) = Worst::over(&mut world, &rig, 150);
            println!("{count} down the stairs: {worst:.1?}");
            assert!(worst.gap_mm < 1.0 && worst.overshoot_degrees < 8.0);
            for reading in &last {
                let tread = |z: f64| 0.2 * (12.0 - (z / 0.28).ceil().max(0.0)).max(0.0);
                assert!(
                    reading.bodies.iter().all(|body| body.position.y > tread(body.position.z)),
                    "a body is inside the stairs"
                );
            }
        });
    }
}

#[test]
fn knees_do_not_fold_forwards_on_stairs() {
    check_stairs(16);
}

#[test]
#[ignore = "full size"]
fn nor_in_500_tumbles() {
    check_stairs(500);
}

#[test]
fn a_forearm_that_meets_an_edge_at_30_m_s_stretches_nothing() {
    on_both(|make| {
        let (rig, mut world) = (humanoid(), make(space()));
        world.add_collider(Collider::cuboid([0.5; 3]).unwrap().at([0.74, 0.55, 2.0])).unwrap();
        let id = world.add_rig(&rig, 1).unwrap();
        world.spawn(id, limp([0.0; 3]).velocity([0.0, 0.0, 30.0])).unwrap();
        let (worst, last) = Worst::over(&mut world, &rig, 20);
        assert!(worst.gap_mm < 1.0 && worst.overshoot_degrees < 8.0, "{worst:?}");
        assert!((10.0..29.8).contains(&last[0].summary.velocity.z), "{:?}", last[0].summary);
    });
}

#[test]
fn a_ragdoll_may_have_a_floor_of_its_own() {
    on_both(|make| {
        let (rig, mut world) = (humanoid(), make(Settings::default()));
        let id = world.add_rig(&rig, 1).unwrap();
        let ragdoll = world.spawn(id, limp([0.0, 3.2, 0.0])).unwrap();
        world.ragdoll(ragdoll).unwrap().set_floor(Some(3.0)).unwrap();
        let lowest = lowest(&rig, &first_after(&mut world, 150).bodies);
        assert!((lowest - 3.0).abs() < 0.005, "{lowest}");
    });
}

#[test]
fn degenerate_colliders_are_refused_with_their_cause() {
    let triangle = [Vec3::ZERO, Vec3::X, Vec3::Z];
    let mut world = sinew::CpuWorld::new(Settings::default()).unwrap();
    let ball = || Collider::sphere(1.0).unwrap();
    for (error, cause) in [
        (Collider::cuboid([1.0, 0.0, 1.0]).err(), "half extent"),
        (Collider::sphere(f32::NAN).err(), "radius"),
        (Collider::capsule(0.1, -1.0).err(), "half length"),
        (Collider::mesh(&triangle, &[[0, 1, 3]]).err(), "vertex 3"),
        (Collider::mesh(&triangle, &[[0, 1, 1]]).err(), "area"),
        (Collider::mesh(&[Vec3::NAN; 3], &[[0, 1, 2]]).err(), "not finite"),
        (Collider::heightfield(&[0.0; 5], 2, [1.0; 2]).err(), "5 heights"),
        (Collider::heightfield(&[0.0, 0.0, f32::INFINITY, 0.0], 2, [1.0; 2]).err(), "row 1, column 0"),
        (world.add_collider(ball().at([f64::NAN; 3])).err(), "position"),
        (world.add_collider(ball().rotated([0.0f32; 4])).err(), "rotation"),
        (world.add_collider(ball().friction(-1.0)).err(), "friction"),
    ] {
        let message = error.expect(cause).to_string();
        assert!(message.contains(cause), "{message}");
    }
}
