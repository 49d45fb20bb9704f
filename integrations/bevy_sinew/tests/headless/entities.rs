//! Ragdolls, colliders and commands as entities and components.

use bevy::prelude::*;
use bevy_sinew::CrowdPart;
use bevy_sinew::prelude::*;
use bevy_sinew::sinew::{self, Rig, Spring};

use crate::game::{FRAME_SECONDS, Game, point};

fn mannequin(game: &mut Game) -> Ragdoll {
    let character = sinew::Character::mannequin(&Rig::humanoid(70.0, 1.0).unwrap());
    Ragdoll::new(game.world_mut().resource_mut::<Assets<Character>>().add(character))
}

#[test]
fn commands_are_given_once_each_and_wait_for_their_ragdoll() {
    let mut game = Game::new(());
    let (falling, push) = (mannequin(&mut game).state(RagdollState::Limp), Shove(Vec3::X * 70.0));
    let early = game.spawn((falling.clone(), Transform::from_xyz(0.0, 50.0, 0.0), push));
    let twice = game.spawn((falling, Transform::from_xyz(0.0, 50.0, 5.0)));
    game.wait_for_ragdolls();
    game.entity(twice).insert(push).insert(push);
    game.run(0.2);
    for (entity, speed) in [(early, 1.0), (twice, 2.0)] {
        assert!((game.read(&[entity])[0].summary.velocity.x - speed).abs() < 0.1);
        assert!(!game.entity(entity).contains::<Shove>());
    }
}

#[test]
fn standing_commands_hold_until_they_are_removed() {
    let mut game = Game::new(());
    let ragdoll = mannequin(&mut game);
    let walking = (Playing::new("walk"), RootVelocity(Vec3::Z));
    let walker = game.spawn((ragdoll.clone().state(RagdollState::Animated), walking));
    let lift = Grab::new("chest", Spring::new([5.0, 4.0, 0.0], 5000.0, 500.0, 3000.0));
    let lifted = game.spawn((ragdoll, Strength(0.0), lift, Transform::from_xyz(5.0, 0.0, 0.0)));
    game.wait_for_ragdolls();
    game.run(1.5);
    assert!((game.center(walker).z - 1.5).abs() < 0.15 && game.read(&[walker])[0].summary.clip.is_some());
    assert!(game.center(lifted).y > 3.0);

    game.entity(walker).remove::<(Playing, RootVelocity)>();
    game.entity(lifted).remove::<Grab>();
    game.run(1.5);
    assert!((game.center(walker).z - 1.5).abs() < 0.15 && game.read(&[walker])[0].summary.clip.is_none());
    assert!(game.center(lifted).y < 0.5);
}

#[test]
fn the_transform_steers_the_root() {
    let mut game = Game::new(());
    let ragdoll = mannequin(&mut game).state(RagdollState::Animated);
    let cart = game.spawn((Transform::from_xyz(3.0, 0.0, 0.0), Visibility::default()));
    let rider = game.spawn((ragdoll, Transform::from_xyz(0.0, 0.0, 2.0).with_scale(Vec3::splat(2.0)), ChildOf(cart)));
    game.wait_for_ragdolls();
    game.entity(cart).insert(Transform::from_xyz(4.0, 0.0, 0.0));
    game.run(0.1);
    let center = game.center(rider);
    assert!(center.xz().distance(Vec2::new(4.0, 2.0)) < 0.1 && center.y > 1.7, "{center}");

    game.entity(rider).insert(Teleport(Isometry3d::from_xyz(-20.0, 0.0, 0.0)));
    game.run(0.1);
    assert!((game.center(rider).x + 20.0).abs() < 0.1);
}

#[test]
fn colliders_follow_their_entities() {
    let mut game = Game::new(());
    let lift =
        game.spawn((Collider::mesh(&Cuboid::new(6.0, 1.0, 6.0).into()).unwrap(), Transform::from_xyz(0.0, 0.5, 0.0)));
    let ragdoll = mannequin(&mut game).state(RagdollState::Limp);
    let ragdoll = game.spawn((ragdoll, Transform::from_xyz(0.0, 1.05, 0.0)));
    game.wait_for_ragdolls();
    game.run(2.0);
    let start = game.center(ragdoll);
    assert!((1.0..1.5).contains(&start.y));

    // Friction carries the ragdoll along only if the collider has a velocity.
    game.run_until(2.0, |game| {
        game.entity(lift).get_mut::<Transform>().unwrap().translation += Vec3::new(1.0, 0.5, 0.0) * FRAME_SECONDS;
        false
    });
    game.run(0.5);
    assert!((game.center(ragdoll) - start).distance(Vec3::new(2.0, 1.0, 0.0)) < 0.25);
    let id = game.sinew().colliders().next().unwrap();
    assert!(point(game.sinew().collider_pose(id).unwrap().0).distance(Vec3::new(2.0, 1.5, 0.0)) < 1e-3);

    game.entity(lift).despawn();
    game.run(1.5);
    assert!(game.center(ragdoll).y < 0.5 && game.sinew().colliders().count() == 0);
}

#[test]
fn ragdolls_and_pools_go_with_their_entities_and_assets() {
    let mut game = Game::new(());
    let ragdoll = mannequin(&mut game);
    let [first, second, third] =
        [0.0, 2.0, 4.0].map(|x| game.spawn((ragdoll.clone(), Transform::from_xyz(x, 0.0, 0.0))));
    let counts = |game: &mut Game| {
        game.run(0.1);
        let parts = game.all::<With<CrowdPart>>().len();
        let sinew = game.sinew();
        (sinew.rigs().count(), sinew.ragdolls().count(), parts)
    };
    assert_eq!(counts(&mut game), (1, 3, 3));
    game.entity(first).despawn();
    game.entity(second).remove::<Ragdoll>();
    assert_eq!(counts(&mut game), (1, 1, 1));

    let id = game.get::<Simulated>(third).id();
    game.entity(third).insert(ragdoll.clone());
    let copy = game.entity(third).clone_and_spawn();
    assert_eq!(counts(&mut game), (1, 2, 2));
    assert!(!game.sinew().contains(id));

    let dog = sinew::Character::mannequin(&Rig::quadruped(30.0, 1.0).unwrap());
    let bodies = dog.rig().bodies().len();
    game.world_mut().resource_mut::<Assets<Character>>().insert(ragdoll.character(), dog.into()).unwrap();
    assert_eq!(counts(&mut game), (1, 2, 2));
    assert_eq!(game.read(&[third])[0].bodies.len(), bodies);

    drop(ragdoll);
    [third, copy].into_iter().for_each(|entity| game.entity(entity).despawn());
    assert_eq!(counts(&mut game), (0, 0, 0));
}

#[test]
fn what_cannot_be_used_is_refused_once() {
    let mut game = Game::new(());
    let (ragdoll, stretched) = (mannequin(&mut game), Transform::from_scale(Vec3::new(1.0, 2.0, 1.0)));
    let at = |x: f32| Transform::from_xyz(x, 0.0, 0.0);
    let expected = [
        (game.spawn((ragdoll.clone(), stretched)), "scale of a ragdoll"),
        (game.spawn((ragdoll.clone(), at(f32::NAN))), "position"),
        (game.spawn((ragdoll.clone().mass(-1.0), at(2.0))), "mass"),
        (game.spawn((ragdoll.clone(), at(4.0), Playing::new("waltz"))), "unknown clip `waltz`"),
        (game.spawn((ragdoll.clone(), at(6.0), Hit::limb("tail", Vec3::X))), "`tail`"),
        (game.spawn((ragdoll.clone(), at(8.0), Shove(Vec3::NAN))), "impulse"),
        (game.spawn((ragdoll, at(10.0), RootVelocity(Vec3::NAN))), "root velocity"),
        (game.spawn((Collider::sphere(1.0).unwrap(), stretched)), "scale of a collider"),
    ];
    game.run(0.2);
    let refusals = std::mem::take(&mut game.refusals);
    assert_eq!(refusals.len(), expected.len(), "{refusals:?}");
    for (entity, cause) in expected {
        assert!(
            refusals.iter().any(|refusal| refusal.0 == entity && refusal.1.contains(cause)),
            "{cause}: {refusals:?}"
        );
    }
    assert_eq!(game.sinew().colliders().count(), 0);
}
