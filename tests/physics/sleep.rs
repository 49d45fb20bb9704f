//! What sleeps, and what wakes it.

use std::f32::consts::FRAC_PI_2;

use sinew::glam::{Quat, Vec3};
use sinew::{Body, Character, Collider, ColliderId, EventKind, RagdollId, Rig, Settings, Spawn};

use crate::support::*;

/// Three humanoids asleep across each other on a box 1 m high.
fn sleeping_stack(make: &dyn Fn(Settings) -> AnyWorld) -> (AnyWorld, ColliderId, Vec<RagdollId>) {
    let mut world = make(Settings::default());
    let table = world.add_collider(Collider::cuboid([2.0, 0.5, 2.0]).unwrap().at([0.0, 0.5, 0.0])).unwrap();
    let id = world.add_rig(&humanoid(), 4).unwrap();
    let layer = |layer: f32| {
        let rotation = Quat::from_rotation_y(layer * 1.2) * Quat::from_rotation_x(-FRAC_PI_2);
        limp(Vec3::Y * (1.15 + 0.3 * layer) - rotation * Vec3::Y).rotated(rotation)
    };
    let ragdolls = [0.0, 1.0, 2.0].map(|k| world.spawn(id, layer(k)).unwrap()).into();
    assert!(run_and_read(&mut world, 180).iter().all(|reading| reading.summary.asleep));
    (world, table, ragdolls)
}

#[test]
fn a_sleeper_holds_its_pose_and_takes_no_lane() {
    on_both(|make| {
        let (mut world, ..) = sleeping_stack(make);
        let count = |events: &[sinew::Event], kind| events.iter().filter(|event| event.kind == kind).count();
        let events: Vec<_> = world.events().collect();
        assert_eq!(count(&events, EventKind::FellAsleep), count(&events, EventKind::Woke) + 3);
        assert!(run_and_read(&mut world, 0) == run_and_read(&mut world, 20));
        assert_eq!(world.statistics().awake, 0);
    });
}

#[test]
fn sleepers_fall_when_their_box_goes() {
    on_both(|make| {
        let (mut world, table, _) = sleeping_stack(make);
        world.remove_collider(table).unwrap();
        assert!(run_and_read(&mut world, 60).iter().all(|reading| reading.summary.center.y < 0.7));
        assert!(world.events().any(|event| event.kind == EventKind::Woke));
    });
}

#[test]
fn sleepers_sink_when_the_body_under_them_goes() {
    on_both(|make| {
        let (mut world, _, ragdolls) = sleeping_stack(make);
        let before = run_and_read(&mut world, 0);
        world.despawn(ragdolls[0]).unwrap();
        // Its slot is taken at once, far away.
        world.spawn(ragdolls[0].rig(), limp([30.0, 0.0, 0.0])).unwrap();
        let after = run_and_read(&mut world, 60);
        assert!((1..3).all(|k| after[k].summary.center.y < before[k].summary.center.y - 0.04));
    });
}

#[test]
fn a_body_that_lands_on_a_sleeper_wakes_it() {
    on_both(|make| {
        let (mut world, _, ragdolls) = sleeping_stack(make);
        world.events().for_each(drop);
        world.spawn(ragdolls[0].rig(), limp([0.0, 2.5, 0.0])).unwrap();
        world.run(40).unwrap();
        assert!(world.events().any(|event| event.kind == EventKind::Woke && event.ragdoll == ragdolls[2]));
    });
}

#[test]
fn nothing_sleeps_afloat_or_sliding_or_while_its_target_moves() {
    on_both(|make| {
        let mut afloat = make(space());
        let id = afloat.add_rig(&humanoid(), 1).unwrap();
        afloat.spawn(id, limp([0.0; 3])).unwrap();

        let mut sliding = make(settings(|s| s.friction = 0.0));
        let log = Body::builder("log").capsule([-0.4, 0.1, 0.0], [0.4, 0.1, 0.0], 0.1).mass(20.0);
        let id = sliding.add_rig(&Rig::builder().body(log).build().unwrap(), 1).unwrap();
        sliding.spawn(id, limp([0.0; 3]).velocity([0.05, 0.0, 0.0])).unwrap();

        let (character, mut idling) = (Character::mannequin(&humanoid()), make(Settings::default()));
        let id = idling.add_rig(character.rig(), 1).unwrap();
        let idle = idling.add_clip(id, character.clip("idle").unwrap()).unwrap();
        idling.spawn(id, Spawn::at([0.0; 3]).playing(idle)).unwrap();
        for world in [&mut afloat, &mut sliding, &mut idling] {
            world.run(90).unwrap();
            assert!(world.events().all(|event| event.kind != EventKind::FellAsleep));
        }
    });
}
