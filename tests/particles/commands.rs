//! Seeding, blows and the other commands.

use sinew::glam::{DVec3, Quat, Vec3};
use sinew::{Clip, EventKind, Playback, RagdollId, Settings, Spawn, Spring, State};

use crate::support::*;
use crate::{apart, positions, preset, stretch};

fn weightless(make: &dyn Fn(Settings) -> AnyWorld) -> (AnyWorld, RagdollId) {
    let mut settings = space();
    settings.particles.air_friction = 1.0;
    let mut world = make(settings);
    let pool = world.add_rig(&preset(), 1).unwrap();
    let id = world.spawn(pool, Spawn::at([0.0; 3])).unwrap();
    (world, id)
}

#[test]
fn every_blow_gives_its_momentum_and_the_solver_keeps_it() {
    on_both(|make| {
        let (rig, blow) = (preset(), Vec3::new(0.0, 0.0, 40.0));
        for kind in 0..5 {
            let (mut world, id) = weightless(make);
            let center = first_after(&mut world, 0).summary.center;
            let mut ragdoll = world.ragdoll(id).unwrap();
            match kind {
                0 => ragdoll.impulse("chest", blow).map(drop),
                1 => ragdoll.hit_limb("hand_l", blow).map(drop),
                2 => ragdoll.hit([0.0, 1.7, -0.1], blow).map(drop),
                3 => ragdoll.shove(blow).map(drop),
                _ => world.explode(center - DVec3::Z, 2.0, 80.0),
            }
            .unwrap();
            let [early, late] = [10, 30].map(|steps| first_after(&mut world, steps).bodies);
            assert!(momentum(&rig, &late).distance(blow) < 0.1, "{kind}: {}", momentum(&rig, &late));
            let spins = [early, late].map(|bodies| angular_momentum(&rig, &bodies));
            assert!(spins[1].length() < 1.02 * spins[0].length() + 0.05, "{kind} spins itself up: {spins:?}");
            assert!(kind != 2 || spins[1].x > 5.0, "a hit on the head turns it over");
        }
    });
}

#[test]
fn seeds_are_read_back_and_a_broken_shape_mends_without_speed() {
    on_both(|make| {
        let (rig, (mut world, id)) = (preset(), weightless(make));
        let far = DVec3::new(20_000.3, 5.0, 0.0);
        let places: Vec<DVec3> = rig.bodies().iter().map(|body| far + body.center().as_dvec3() * 1.15).collect();
        world.ragdoll(id).unwrap().set_particles(places.iter().map(|&place| (place, Vec3::X))).unwrap();
        let seeded = first_after(&mut world, 0);
        assert!(apart(&positions(&seeded), &places) < 1e-6 && seeded.summary.velocity.distance(Vec3::X) < 1e-5);
        let mended = first_after(&mut world, 1);
        assert!(
            stretch(&rig, &mended) < 0.02 && mended.bodies.iter().all(|body| body.velocity.distance(Vec3::X) < 0.5)
        );

        world.ragdoll(id).unwrap().set_particles(vec![(DVec3::ZERO, Vec3::ZERO); 22]).unwrap();
        assert!(first_after(&mut world, 30).bodies.iter().all(|body| body.position.length() < 50.0));
        for count in [21, 23] {
            assert!(world.ragdoll(id).unwrap().set_particles(vec![(DVec3::ZERO, Vec3::ZERO); count]).is_err());
        }
        assert!(world.ragdoll(id).unwrap().set_particles(vec![(DVec3::NAN, Vec3::ZERO); 22]).is_err());
    });
}

#[test]
fn a_clip_a_pose_and_a_rigid_ragdoll_seed_it_alike() {
    on_both(|make| {
        let (rigid, rig, mut world) = (humanoid(), preset(), make(space()));
        let (cloud, pool, run) =
            (world.add_rig(&rig, 3).unwrap(), world.add_rig(&rigid, 1).unwrap(), Clip::run(&rigid).unwrap());
        let spawn = Spawn::at([3.0, 0.0, 1.0]).rotated(Quat::from_rotation_y(1.0)).root_velocity([2.0, 0.0, 0.0]);
        let [playing, rigid_playing] =
            [cloud, pool].map(|pool| spawn.playing(Playback::new(world.add_clip(pool, &run).unwrap()).time(0.2)));
        let [_, posed, heir] = [playing, spawn, Spawn::at([0.0; 3])].map(|spawn| world.spawn(cloud, spawn).unwrap());
        world.spawn(pool, rigid_playing.state(State::Animated)).unwrap();
        world.ragdoll(posed).unwrap().set_pose(&run.sample(rig.skeleton(), 0.2)).unwrap();
        let runner = run_and_read(&mut world, 0).remove(3);
        world.ragdoll(heir).unwrap().take_over(&runner).unwrap();

        let readings = run_and_read(&mut world, 0);
        assert!(apart(&positions(&readings[0]), &positions(&readings[1])) < 1e-5);
        assert!(apart(&positions(&readings[0]), &positions(&readings[2])) < 0.005);
        let foot = rig.find_body("foot_l").unwrap();
        let [own, inherited] = [0, 2].map(|index| readings[index].bodies[foot].velocity);
        assert!(own.distance(Vec3::X * 2.0) > 1.0 && own.distance(inherited) < 0.5, "{own} {inherited}");
    });
}

#[test]
fn a_spring_lifts_it_and_lets_go() {
    on_both(|make| {
        let (rig, mut world) = (preset(), make(Settings::default()));
        let pool = world.add_rig(&rig, 1).unwrap();
        let id = world.spawn(pool, Spawn::at([0.0; 3])).unwrap();
        world.ragdoll(id).unwrap().grab("neck", Spring::new([6.0, 4.0, 0.0], 5000.0, 500.0, 2000.0)).unwrap();
        let neck = first_after(&mut world, 300).bodies[rig.find_body("neck").unwrap()].position;
        assert!(neck.distance(DVec3::new(6.0, 4.0, 0.0)) < 0.5, "{neck}");
        world.ragdoll(id).unwrap().release();
        assert!(first_after(&mut world, 120).summary.center.y < 0.5);
    });
}

#[test]
fn slots_are_reused_and_bodies_are_moved_and_switched_off() {
    on_both(|make| {
        let (mut world, id) = weightless(make);
        let rest = positions(&first_after(&mut world, 0));
        world.ragdoll(id).unwrap().impulse("head", [1e12, 0.0, 0.0]).unwrap();
        assert!(first_after(&mut world, 20).bodies.iter().all(|body| body.position.is_finite()));
        world.ragdoll(id).unwrap().teleport([0.0; 3], Quat::IDENTITY).unwrap();
        assert!(apart(&positions(&first_after(&mut world, 5)), &rest) < 1e-3);
        world.ragdoll(id).unwrap().set_simulated(false).shove([70.0, 0.0, 0.0]).unwrap();
        assert!(apart(&positions(&first_after(&mut world, 5)), &rest) < 1e-3);

        world.despawn(id).unwrap();
        assert!(
            world.read_summaries().map(|all| world.run(1).map(|()| all.take())).unwrap().unwrap().unwrap().is_empty()
        );
        let next = world.spawn(id.rig(), Spawn::at([0.0; 3]).velocity([1.0, 0.0, 0.0])).unwrap();
        let summary = first_after(&mut world, 60).summary;
        assert!(
            summary.ragdoll == next
                && (summary.center.x - 1.0).abs() < 1e-3
                && (summary.simulated_time - 1.0).abs() < 1e-6
        );
    });
}

#[test]
fn what_needs_muscles_or_an_animation_is_refused() {
    let (mut world, id) = weightless(&|settings| Box::new(sinew::CpuWorld::new(settings).unwrap()));
    let mut ragdoll = world.ragdoll(id).unwrap();
    for refusal in [
        ragdoll.play(Playback::REST).err(),
        ragdoll.follow_pose_buffer().err(),
        ragdoll.move_root([0.0; 3], Quat::IDENTITY).err(),
        ragdoll.set_root_velocity([1.0; 3]).err(),
        ragdoll.deactivate(0.1).err(),
        ragdoll.recover(0.1).err(),
        ragdoll.knock_out(1.0).err(),
        ragdoll.set_strength(1.0).err(),
        ragdoll.set_weight(0.0).err(),
        ragdoll.set_assist(1.0).err(),
    ] {
        assert!(refusal.unwrap().to_string().contains("always limp"));
    }
    ragdoll.set_pinned(true);
    world.run(1).unwrap();
    assert_eq!(world.events().map(|event| event.kind).collect::<Vec<_>>(), [EventKind::Fault]);
    world.despawn(id).unwrap();
    assert!(world.spawn(id.rig(), Spawn::at([0.0; 3]).state(State::Animated)).is_err());
    let pool = world.add_rig(&humanoid(), 1).unwrap();
    let rigid = world.spawn(pool, Spawn::at([0.0; 3])).unwrap();
    assert!(world.ragdoll(rigid).unwrap().set_particles(vec![(DVec3::ZERO, Vec3::ZERO); 15]).is_err());
}
