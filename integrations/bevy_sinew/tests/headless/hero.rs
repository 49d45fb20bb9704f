//! Heroes follow Bevy's animation, fall and get up.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy_sinew::CharacterSettings;
use bevy_sinew::prelude::*;

use crate::game::{FRAME_SECONDS, Game, corpus, point, stage};
use crate::hero_example;
use crate::picture::check_picture;

fn joint(game: &Game, scene: Entity, name: &str) -> Option<Entity> {
    let is_it = game.world().get::<Name>(scene).is_some_and(|own| own.as_str() == name);
    let mut children = game.world().get::<Children>(scene).into_iter().flatten();
    is_it.then_some(scene).or_else(|| children.find_map(|&child| joint(game, child, name)))
}

/// Where a joint is, from its scene's entity.
fn offset(game: &Game, scene: Entity, name: &str) -> Vec3 {
    game.get::<GlobalTransform>(joint(game, scene, name).unwrap()).reparented_to(game.get(scene)).translation
}

fn player(game: &Game, scene: Entity) -> Option<Entity> {
    let mut children = game.world().get::<Children>(scene).into_iter().flatten();
    let has_one = game.world().get::<AnimationPlayer>(scene).is_some();
    has_one.then_some(scene).or_else(|| children.find_map(|&child| player(game, child)))
}

/// Has a scene play one of its file's animations.
fn play(game: &mut Game, scene: Entity, file: &str, animation: usize) {
    let clip: Handle<AnimationClip> =
        game.assets().load(GltfAssetLabel::Animation(animation).from_asset(file.to_owned()));
    game.wait_for("the scene", |game| player(game, scene).is_some() && game.assets().is_loaded(&clip));
    let (graph, node) = AnimationGraph::from_clip(clip);
    let (graph, mut playing) = (AnimationGraphHandle(game.assets().add(graph)), AnimationPlayer::default());
    playing.play(node).repeat();
    let player = player(game, scene).unwrap();
    game.entity(player).insert((graph, playing));
    game.settle();
}

/// Loads the whole file and keeps it. Asking for a part later would load it again, and respawn its scenes.
fn scene(game: &mut Game, file: &str) -> WorldAssetRoot {
    let whole: Handle<Gltf> = game.assets().load(file.to_owned());
    game.wait_for("the file", |game| game.assets().is_loaded_with_dependencies(&whole));
    game.settle();
    std::mem::forget(whole);
    WorldAssetRoot(game.assets().load(GltfAssetLabel::Scene(0).from_asset(file.to_owned())))
}

/// Over a second: how far the hero's joint strays from where Bevy alone had it up to four frames before, and how far
/// that moves.
fn stray_and_swing(game: &mut Game, [hero, twin]: [Entity; 2], name: &str) -> (f32, f32) {
    let (mut path, mut stray) = (Vec::new(), 0.0_f32);
    game.run_until(1.0, |game| {
        path.push(offset(game, twin, name));
        if let Some(recent) = path.last_chunk::<5>() {
            let own = offset(game, hero, name);
            stray = stray.max(recent.iter().map(|place| place.distance(own)).fold(f32::INFINITY, f32::min));
        }
        false
    });
    (stray, path.iter().map(|place| place.distance(path[0])).fold(0.0, f32::max))
}

#[test]
fn the_example_follows_its_animation_falls_when_hit_and_gets_up() {
    let mut game = Game::new(hero_example::game);
    game.wait_for_ragdolls();
    let hero = game.all::<With<Hero>>()[0];
    let twin = scene(&mut game, "mannequin.glb");
    let twin = game.spawn((twin, Visibility::Hidden));
    play(&mut game, twin, "mannequin.glb", 1);
    let check_walk = |game: &mut Game| {
        let start = game.get::<Transform>(hero).translation;
        let (stray, swing) = stray_and_swing(game, [hero, twin], "foot_l");
        println!("the foot swings {swing:.3} m, and strays {stray:.4} m from Bevy's animation");
        assert!(swing > 0.3 && stray < 0.04);
        assert!(game.get::<Transform>(hero).translation.distance(start) > 1.2);
    };
    game.run(0.2);
    check_walk(&mut game);
    check_picture(&mut game, "hero_walking", 30.0);

    game.world_mut().write_message(bevy::input::keyboard::KeyboardInput {
        key_code: KeyCode::Space,
        logical_key: bevy::input::keyboard::Key::Space,
        state: bevy::input::ButtonState::Pressed,
        text: None,
        repeat: false,
        window: Entity::PLACEHOLDER,
    });
    let head = joint(&game, hero, "head").unwrap();
    let (mut last, mut fastest) = (game.get::<GlobalTransform>(head).translation(), 0.0_f32);
    let mut watch_head = |game: &mut Game| {
        let now = game.get::<GlobalTransform>(head).translation();
        fastest = fastest.max(now.distance(std::mem::replace(&mut last, now)));
        now.y
    };
    assert!(game.run_until(3.0, |game| watch_head(game) < 0.35 && game.has_reported(hero, EventKind::Fell)));
    check_picture(&mut game, "hero_fallen", 30.0);
    assert!(game.get::<HeroStatus>(hero).is_down);

    assert!(game.run_until(10.0, |game| watch_head(game) > 0.8));
    check_picture(&mut game, "hero_getting_up", 30.0);
    assert!(game.run_until(5.0, |game| watch_head(game) > 1.4 && game.has_reported(hero, EventKind::GotUp)));
    game.run_until(0.6, |game| watch_head(game).is_nan());
    println!("the head moved at most {fastest:.3} m in a frame");
    assert!(fastest < 0.25, "it jumped");
    check_walk(&mut game);
    check_picture(&mut game, "hero_up_again", 30.0);
    assert_eq!(game.get::<HeroStatus>(hero).summary.state, RagdollState::Animated);
}

#[test]
fn a_hero_is_at_most_three_frames_late() {
    let mut game = Game::new(());
    let falling = Ragdoll::new(game.assets().load("mannequin.glb")).state(RagdollState::Limp);
    let scene = scene(&mut game, "mannequin.glb");
    let hero = game.spawn((scene, falling, Hero, Transform::from_xyz(0.0, 100.0, 0.0)));
    game.wait_for_ragdolls();
    game.run(0.1);
    let mut delays = Vec::new();
    game.run_until(1.0, |game| {
        let shown = game.get::<HeroStatus>(hero).summary.simulated_time as f32 / FRAME_SECONDS;
        delays.push(game.sinew().steps() - shown.round() as u64);
        false
    });
    println!("frames late: {:?}", BTreeSet::from_iter(&delays));
    assert!(delays.iter().all(|delay| (1..=3).contains(delay)), "{delays:?}");
}

#[derive(Component)]
struct BendsOnce;

fn bend(mut joints: Query<&mut Transform, Added<BendsOnce>>) {
    joints.iter_mut().for_each(|mut joint| joint.rotate_local_x(-1.0));
}

#[test]
fn an_active_hero_is_driven_to_bevys_animation() {
    let mut game = Game::new(|app: &mut App| _ = app.add_systems(Update, bend));
    let (scene, character) = (scene(&mut game, "mannequin.glb"), game.assets().load("mannequin.glb"));
    let hero = game.spawn((scene.clone(), Ragdoll::new(character), Hero));
    let twin = game.spawn(scene);
    game.wait_for_ragdolls();
    [hero, twin].into_iter().for_each(|scene| play(&mut game, scene, "mannequin.glb", 0));
    game.run(1.0);
    assert!(offset(&game, hero, "hand_l").distance(offset(&game, twin, "hand_l")) < 0.05);

    // Without a clip, a joint keeps the pose that the game gives it once.
    let hanging = offset(&game, hero, "hand_l");
    for scene in [hero, twin] {
        let (player, forearm) = (player(&game, scene).unwrap(), joint(&game, scene, "forearm_l").unwrap());
        game.entity(player).remove::<AnimationPlayer>();
        game.entity(forearm).insert(BendsOnce);
    }
    game.run(2.0);
    assert!(offset(&game, twin, "hand_l").distance(hanging) > 0.15);
    assert!(offset(&game, hero, "hand_l").distance(offset(&game, twin, "hand_l")) < 0.05);
    assert_eq!(game.get::<HeroStatus>(hero).summary.state, RagdollState::Active);
}

#[test]
fn heroes_from_files_fall_where_they_are_simulated() {
    let mut game = Game::new(stage(Vec3::new(0.0, 4.0, 8.0)));
    // These have joints without names, meshes that hang from joints, names that repeat, and centimetres.
    let files = [("CesiumMan", 0, 1.8), ("KayKit_Knight", 36, 1.8), ("RobotExpressive", 2, 1.8), ("Fox", 0, 1.0)];
    let parent = game
        .spawn((Transform::from_xyz(-3.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(0.2)), Visibility::default()));
    let mut heroes = Vec::new();
    for (index, (name, animation, height)) in files.into_iter().enumerate() {
        let (file, assets) = (corpus(&format!("gltf/{name}.glb")), game.assets());
        let character =
            assets.load_builder().with_settings(move |settings: &mut CharacterSettings| settings.height = Some(height));
        let ragdoll = Ragdoll::new(character.load(file.clone())).state(RagdollState::Animated);
        let scene = scene(&mut game, &file);
        let hero =
            game.spawn((scene, ragdoll, Hero, Transform::from_xyz(index as f32 * 2.0, 0.0, 0.0), ChildOf(parent)));
        play(&mut game, hero, &file, animation);
        heroes.push(hero);
    }
    game.wait_for_ragdolls();
    // Two of the files have weights that do not sum to 1, and Bevy's loader leaves them so.
    for (_, mesh) in game.world_mut().resource_mut::<Assets<Mesh>>().iter_mut() {
        mesh.normalize_joint_weights();
    }
    game.run(0.5);
    check_picture(&mut game, "heroes_from_files", 48.0);
    heroes.iter().for_each(|&hero| _ = game.entity(hero).insert((Kill(0.0), Shove(Vec3::NEG_Z * 100.0))));
    game.run(2.0);
    check_picture(&mut game, "heroes_from_files_fallen", 48.0);
    for hero in heroes {
        let status = game.get::<HeroStatus>(hero);
        assert!(status.is_down && status.summary.center.y < 0.6);
        assert!(game.get::<GlobalTransform>(hero).translation().distance(point(status.summary.root_position)) < 1e-3);
    }
}

#[test]
fn a_scene_of_another_character_is_refused() {
    let mut game = Game::new(());
    let bundle = (scene(&mut game, &corpus("gltf/Fox.glb")), Ragdoll::new(game.assets().load("mannequin.glb")), Hero);
    let hero = game.spawn(bundle);
    game.wait_for_ragdolls();
    game.run(0.1);
    let refusals = std::mem::take(&mut game.refusals);
    assert!(
        matches!(&refusals[..], [(entity, why)] if *entity == hero && why.contains("lacks the bone `pelvis`")),
        "{refusals:?}"
    );

    let own = scene(&mut game, "mannequin.glb");
    game.entity(hero).insert(own);
    game.wait_for("its own scene", |game| joint(game, hero, "pelvis").is_some());
    game.entity(hero).insert(Hero);
    game.wait_for("its first pose", |game| game.entity(hero).contains::<HeroStatus>());
}
