//! What crowds look like.

use bevy::asset::uuid_handle;
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::pbr::DefaultOpaqueRendererMethod;
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;
use bevy_sinew::prelude::*;
use bevy_sinew::sinew;

use crate::crowd_example;
use crate::game::{FRAME_SECONDS, Game, bodies, corpus, stage};
use crate::picture::check_picture;

fn example() -> Game {
    let mut game = Game::new(|app: &mut App| _ = app.add_systems(Startup, crowd_example::setup));
    game.wait_for_ragdolls();
    game
}

#[test]
fn the_example_falls_and_is_drawn_where_it_was_simulated() {
    let mut game = example();
    game.run(0.7);
    check_picture(&mut game, "crowd_falling", 16.0);
    game.run(2.3);
    check_picture(&mut game, "crowd_fallen", 16.0);

    let ragdolls = game.all::<With<Ragdoll>>();
    let bodies = bodies(&game.read(&ragdolls));
    assert!(bodies.iter().all(|body| body.length() > 2.95 && (0.0..5.0).contains(&body.y)));
    let boulder = game.all::<With<Collider>>()[0];
    let sinew = game.world().resource::<Sinew>();
    assert!(game.events.iter().any(|event| matches!(event.kind,
        EventKind::Impact { target: sinew::HitTarget::Collider(id), .. }
            if sinew.collider_entity(id) == Some(boulder))));
}

#[test]
fn the_example_is_short() {
    assert!(include_str!("../../examples/crowd.rs").lines().count() <= 40);
}

#[test]
fn draw_calls_do_not_grow_with_the_crowd() {
    let mut game = Game::new(stage(Vec3::new(0.0, 25.0, 35.0)));
    let (without, mannequin) = (game.draws(), game.assets().load("mannequin.glb"));
    let mut spawned = 0;
    let draws = [4, 64, 1024].map(|count| {
        for index in std::mem::replace(&mut spawned, count)..count {
            let place = Transform::from_xyz((index % 32) as f32 - 16.0, 0.0, 12.0 - (index / 32) as f32);
            let tint = Tint(Color::hsl(index as f32 * 0.35, 0.8, 0.7));
            game.spawn((Ragdoll::new(mannequin.clone()), Playing::new("idle"), tint, place));
        }
        game.wait_for_ragdolls();
        if count == 64 {
            // The pool has grown, and the first ragdolls are still drawn from it.
            game.run(0.1);
            check_picture(&mut game, "crowd_grown", 9.0);
        }
        game.draws()
    });
    println!("draw calls: {without} without ragdolls, and {draws:?} with 4, 64 and 1,024");
    assert!(draws[0] > without && draws == [draws[0]; 3]);
}

const MOTION_SHADER: Handle<Shader> = uuid_handle!("0d7a1c52-7d0e-4a0a-8f57-0f3f0a6b8c11");
/// A motion of the picture's whole width would be this much brighter.
const MOTION_GAIN: f32 = 50.0;

/// Shows the motion vectors behind it: red to the right, and green downward.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct ShowsMotion {}

impl Material for ShowsMotion {
    fn fragment_shader() -> ShaderRef {
        MOTION_SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Blend
    }

    fn enable_shadows() -> bool {
        false
    }
}

#[test]
fn motion_vectors_follow_the_ragdolls() {
    let mut game = Game::new((stage(Vec3::new(0.0, 1.0, 5.0)), MaterialPlugin::<ShowsMotion>::default()));
    let source = format!(
        "import bevy_pbr::{{prepass::utils::prepass_motion_vector, render::forward_io::VertexOutput}};
        @fragment fn fragment(in: VertexOutput) -> @location(0) vec4f {{
            return vec4f(prepass_motion_vector(in.position, 0u) * {MOTION_GAIN:?}, 0.0, 1.0);
        }}"
    );
    let shader = Shader::from_wesl(source, "motion.wesl");
    game.world_mut().resource_mut::<Assets<Shader>>().insert(&MOTION_SHADER, shader).unwrap();
    let (camera, assets) = (game.camera(), game.assets());
    let pane = (Mesh3d(assets.add(Rectangle::new(4.0, 4.0).into())), MeshMaterial3d(assets.add(ShowsMotion {})));
    game.spawn((pane, Transform::from_xyz(0.0, 0.0, -0.5), ChildOf(camera)));
    let prepasses = (DepthPrepass, NormalPrepass, MotionVectorPrepass);
    game.entity(camera).insert((prepasses, Msaa::Off, Tonemapping::None, DebandDither::Disabled));
    let animated = Ragdoll::new(assets.load("mannequin.glb")).state(RagdollState::Animated);
    let velocity = 3.0 * Vec3::X;
    let moving = game.spawn((animated.clone(), RootVelocity(velocity), Transform::from_xyz(-2.0, 0.0, 0.0)));
    let still = game.spawn((animated, Transform::from_xyz(2.0, 0.0, 0.0)));
    game.wait_for_ragdolls();

    let frame = game.capture_after(0.2).save("crowd_motion");
    let (here, there) = (game.center(moving), game.center(still));
    let [before, now] = [here - velocity * FRAME_SECONDS, here]
        .map(|point| game.get::<Camera>(camera).world_to_ndc(game.get(camera), point).unwrap().x / 2.0);
    let [red, green, _] = frame.rgb(game.pixel(here).unwrap());
    let motion = Color::srgb_u8(red, green, 0).to_linear() / MOTION_GAIN;
    println!("motion: {} of the picture's width, where {} is due", motion.red, now - before);
    assert!((motion.red / (now - before) - 1.0).abs() < 0.06 && motion.green < 1e-4);
    assert_eq!(frame.rgb(game.pixel(there).unwrap()), [0; 3]);
}

#[test]
fn characters_from_files_are_drawn_by_the_deferred_renderer() {
    let deferred = |app: &mut App| _ = app.insert_resource(DefaultOpaqueRendererMethod::deferred());
    let mut game = Game::new((stage(Vec3::new(0.0, 3.0, 6.0)), deferred));
    let camera = game.camera();
    game.entity(camera).insert((DepthPrepass, MotionVectorPrepass, DeferredPrepass, Msaa::Off));
    for (index, file) in
        ["gltf/CesiumMan.glb", "gltf/Quaternius_UAL/AnimationLibrary_Godot_Standard.gltf", "gltf/cryptovoxels.vrm"]
            .into_iter()
            .enumerate()
    {
        let character = game
            .assets()
            .load_builder()
            .with_settings(|settings: &mut bevy_sinew::CharacterSettings| {
                settings.height = Some(1.8);
            })
            .load(corpus(file));
        let place =
            Transform::from_xyz(index as f32 * 2.0 - 2.0, 0.0, 0.0).with_scale(Vec3::splat(0.8 + index as f32 * 0.2));
        game.spawn((Ragdoll::new(character), place));
    }
    game.wait_for_ragdolls();
    game.run(0.3);
    check_picture(&mut game, "crowd_from_files", 36.0);
}

#[test]
fn normal_maps_and_alpha_reach_the_picture() {
    let mut game = Game::new(stage(Vec3::new(0.0, 1.2, 3.5)));
    let camera = game.camera();
    game.entity(camera).insert((DepthPrepass, NormalPrepass, MotionVectorPrepass));
    let mannequin = sinew::Character::mannequin(&sinew::Rig::humanoid(70.0, 1.0).unwrap());
    let (source, plain) = (mannequin.mesh(), sinew::Material::default());
    let mut picture = |name: &str, material: sinew::Material| {
        // The top of the body is clear, and the normal map leans to the right.
        let textures = [vec![[255; 4], [255, 255, 255, 0]], vec![[230, 128, 200, 255]; 2]];
        let textures = textures.map(|texels| sinew::Texture::new(1, 2, texels.concat()));
        let mapped =
            |&vertex: &sinew::Vertex| sinew::Vertex { uv: [0, 1].map(|axis| vertex.position[axis] / 2.0), ..vertex };
        let part =
            sinew::MeshPart::new(0..source.indices().len() as u32, [0.8, 0.3, 0.1, 1.0], Some(0)).material(material);
        let vertices = source.vertices().iter().map(mapped).collect();
        let mesh = sinew::Mesh::new(vertices, source.indices().into(), vec![part], textures.into()).unwrap();
        let character = sinew::Character::new(mannequin.rig().clone(), mesh, Vec::new()).unwrap();
        let ragdoll = Ragdoll::new(game.assets().add(character.into()));
        let ragdoll = game.spawn(ragdoll);
        game.wait_for_ragdolls();
        let frame = game.capture().save(name);
        game.entity(ragdoll).despawn();
        frame
    };
    let opaque = picture("material_opaque", plain);
    let bumpy = picture("material_normal_map", plain.normal_map(1, 1.0));
    let masked = picture("material_masked", plain.alpha_mode(sinew::AlphaMode::Mask(0.5)));
    let blended = picture("material_blended", plain.alpha_mode(sinew::AlphaMode::Blend));
    let empty = game.capture();
    // Both have the floor behind them, which a prepass that took them for solid would hide.
    let [belly, thigh] = [Vec3::new(0.0, 1.12, 0.0), Vec3::new(0.09, 0.6, 0.0)].map(|point| game.pixel(point).unwrap());
    assert!(opaque.differs_at(&empty, belly) && opaque.differs_at(&bumpy, belly));
    for cut in [masked, blended] {
        assert!(!cut.differs_at(&empty, belly) && cut.differs_at(&empty, thigh));
    }
}
