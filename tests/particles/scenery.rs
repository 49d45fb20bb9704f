//! Colliders, and sharing a world with rigid ragdolls.

use sinew::glam::{Quat, Vec3};
use sinew::{Collider, Layers, Probe, Ray, Settings, Spawn};

use crate::support::*;
use crate::{positions, preset};

fn lying(height: f32) -> Spawn {
    Spawn::at([0.0, height, -0.9]).rotated(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2))
}

fn slab(top: f32) -> Collider {
    Collider::cuboid([3.0, 0.5, 3.0]).unwrap().at([0.0, top - 0.5, 0.0])
}

#[test]
fn it_presses_on_a_box_and_falls_when_that_goes() {
    on_both(|make| {
        let (rig, mut world) = (preset(), make(Settings::default()));
        let (pool, support) = (world.add_rig(&rig, 2).unwrap(), world.add_collider(slab(2.0)).unwrap());
        world.spawn(pool, lying(2.3)).unwrap();
        let ghost = world.spawn(pool, lying(2.3)).unwrap();
        world.ragdoll(ghost).unwrap().set_layers(Layers::new(1, 0));
        world.run(55).unwrap();
        let impulses = world.read_collider_impulses().unwrap();
        world.run(6).unwrap();
        let weight = -impulses.take().unwrap()[0].linear.y / 0.1;
        assert!((weight / (70.0 * 9.81) - 1.0).abs() < 0.1, "{weight} N");

        let readings = run_and_read(&mut world, 240);
        assert!(readings[0].summary.asleep && (lowest(&rig, &readings[0].bodies) - 2.0).abs() < 1e-3);
        assert!(readings[1].summary.center.y < 0.3);
        world.remove_collider(support).unwrap();
        assert!(first_after(&mut world, 90).summary.center.y < 0.3);
    });
}

#[test]
fn a_thin_mesh_stops_a_fast_fall() {
    on_both(|make| {
        let (rig, mut world) = (preset(), make(settings(|settings| settings.floor = None)));
        let corners = [[-20.0, 0.0, -20.0], [20.0, 0.0, -20.0], [20.0, 0.0, 20.0], [-20.0, 0.0, 20.0]];
        world.add_collider(Collider::mesh(&corners, &[[0, 2, 1], [0, 3, 2]]).unwrap()).unwrap();
        let (pool, mut random) = (world.add_rig(&rig, 16).unwrap(), Random(2));
        for _ in 0..16 {
            world.spawn(pool, tumbling(&rig, Vec3::Y * 2.0, &mut random).velocity([0.0, -30.0, 0.0])).unwrap();
        }
        for reading in run_and_read(&mut world, 360) {
            assert!(reading.summary.asleep && lowest(&rig, &reading.bodies).abs() < 1e-3);
        }
    });
}

#[test]
fn friction_holds_it_on_a_slope_and_a_platform_carries_it() {
    on_both(|make| {
        let after = |collider: Collider| {
            let mut world = make(settings(|settings| settings.floor = None));
            let pool = world.add_rig(&preset(), 1).unwrap();
            world.add_collider(collider).unwrap();
            world.spawn(pool, lying(0.3)).unwrap();
            first_after(&mut world, 180).summary
        };
        let slope = slab(0.0).rotated(Quat::from_rotation_z(0.35));
        let held = after(slope.clone());
        assert!(held.asleep && held.center.x.abs() < 0.3, "{held:?}");
        assert!(after(slope.friction(0.0)).center.x < -1.0);
        let carried = after(slab(0.0).velocity([1.0, 0.2, 0.0]));
        assert!(!carried.asleep && carried.velocity.distance(Vec3::new(1.0, 0.2, 0.0)) < 0.02, "{carried:?}");
    });
}

#[test]
fn queries_find_both_kinds_and_rigid_ragdolls_move_as_they_do_alone() {
    on_both(|make| {
        let with_particles = |count: u32| {
            let mut world = make(Settings::default());
            let (cloud, rigid) = (world.add_rig(&preset(), 1).unwrap(), world.add_rig(&humanoid(), 1).unwrap());
            for _ in 0..count {
                world.spawn(cloud, Spawn::at([0.0; 3])).unwrap();
            }
            world.spawn(rigid, limp([0.0, 0.0, 0.5])).unwrap();
            world
        };
        let mut world = with_particles(1);
        let ids: Vec<_> = world.ragdolls().collect();
        // Through the middle of the left thigh, where there is no particle.
        let rays = [Ray::new([0.095, 0.75, -5.0], Vec3::Z, 10.0), Ray::new([0.095, 0.75, 5.0], -Vec3::Z, 10.0)];
        let (hits, overlaps) =
            (world.cast_rays(&rays).unwrap(), world.overlap_spheres(&[Probe::new([0.0, 1.7, -0.2], 0.2)]));
        world.run(0).unwrap();
        let hits: Vec<_> = hits.take().unwrap().into_iter().flatten().map(|hit| (hit.ragdoll, hit.limb)).collect();
        assert_eq!(
            hits,
            [(ids[0], preset().find_body("thigh_l").unwrap()), (ids[1], humanoid().find_body("thigh_l").unwrap())]
        );
        let found: Vec<_> =
            overlaps.unwrap().take().unwrap().found.iter().map(|found| (found.ragdoll, found.limb)).collect();
        assert_eq!(found, [(ids[0], preset().find_body("head").unwrap())]);
        assert_eq!(positions(&run_and_read(&mut world, 30)[1]), positions(&first_after(&mut with_particles(0), 30)));
    });
}
