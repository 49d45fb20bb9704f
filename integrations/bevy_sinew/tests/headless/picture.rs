//! Compares a picture with the simulation.

use std::collections::HashSet;

use bevy::ecs::query::QueryFilter;
use bevy::prelude::*;
use bevy_sinew::prelude::*;

use crate::frame::share;
use crate::game::{Game, bodies};

/// The only collider in a picture is the example's boulder, which hides what is behind a sphere of this radius.
const BOULDER: f32 = 3.05;
/// About this many pixels of skin are compared with every body.
const SAMPLES: u32 = 3000;

fn show<F: QueryFilter>(game: &mut Game, visibility: Visibility) {
    game.all::<F>().into_iter().for_each(|entity| _ = game.entity(entity).insert(visibility));
}

/// The pixels that show skin. The floor is taken away, since skin may have its colour.
fn silhouette(game: &mut Game) -> HashSet<UVec2> {
    type Floor = (With<Mesh3d>, Without<ChildOf>, Without<Collider>);
    game.insert_resource(ClearColor(Color::srgb(1.0, 0.0, 1.0)));
    show::<Floor>(game, Visibility::Hidden);
    let with = game.capture();
    show::<With<Ragdoll>>(game, Visibility::Hidden);
    let without = game.capture();
    show::<Or<(Floor, With<Ragdoll>)>>(game, Visibility::Inherited);
    game.insert_resource(ClearColor::default());
    with.differences(&without).into_iter().collect()
}

/// Checks the present moment against the simulated bodies. No skin is more than `reach` pixels from one of them.
pub fn check_picture(game: &mut Game, name: &str, reach: f32) {
    let ragdolls = game.all::<With<Ragdoll>>();
    let bodies = bodies(&game.read(&ragdolls));
    let full = game.capture().save(name);
    game.edit(|sun: &mut DirectionalLight| sun.shadow_maps_enabled = false);
    let (unshadowed, skin) = (game.capture(), silhouette(game));
    game.edit(|sun: &mut DirectionalLight| sun.color = Color::BLACK);
    let dark = game.capture();
    game.edit(|sun: &mut DirectionalLight| (sun.color, sun.shadow_maps_enabled) = (Color::WHITE, true));

    let (camera, has_boulder) = (game.camera(), !game.all::<With<Collider>>().is_empty());
    let eye = game.get::<GlobalTransform>(camera).translation();
    let sun = game.all::<With<DirectionalLight>>()[0];
    let sun = game.get::<GlobalTransform>(sun).back();
    let is_hidden =
        |point: Vec3| has_boulder && Segment3d::new(eye, point).closest_point(Vec3::ZERO).length() < BOULDER;
    let mut pixels = |points: &[Vec3]| -> Vec<UVec2> {
        points.iter().filter(|&&point| !is_hidden(point)).filter_map(|&point| game.pixel(point)).collect()
    };
    let on_skin = share(&pixels(&bodies), |pixel| skin.contains(pixel));
    let mut shadows = pixels(&Vec::from_iter(bodies.iter().map(|&body| body - sun * (body.y / sun.y))));
    shadows.retain(|pixel| !skin.contains(pixel));
    let shaded = share(&shadows, |&pixel| full.brightness(pixel) < unshadowed.brightness(pixel) - 10.0);

    let skin = Vec::from_iter(skin);
    let lit = share(&skin, |&pixel| unshadowed.brightness(pixel) > dark.brightness(pixel) + 20.0);
    let centers: Vec<Vec2> = bodies.iter().filter_map(|&body| game.project(body)).collect();
    let to_body =
        |pixel: &UVec2| centers.iter().map(|center| center.distance(pixel.as_vec2())).fold(f32::MAX, f32::min);
    let sample = skin.iter().filter(|pixel| (pixel.x + 3 * pixel.y) % (skin.len() as u32).div_ceil(SAMPLES) == 0);
    let farthest = sample.map(to_body).fold(0.0, f32::max);

    println!("{name}: on skin {on_skin:.3}, farthest skin {farthest:.1} px, lit {lit:.3}, shaded {shaded:.3}");
    assert!(on_skin > 0.95, "only {on_skin} of the bodies are drawn where they were simulated");
    assert!(farthest < reach, "there is skin {farthest} pixels from any simulated body");
    assert!((0.4..0.99).contains(&lit), "the sun lights {lit} of the skin, and not one side of it");
    assert!(shaded > 0.8, "only {shaded} of the bodies cast a shadow");
}
