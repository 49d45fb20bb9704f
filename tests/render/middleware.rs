//! The renderer inside a host's pass.

use std::f32::consts::PI;

use sinew::glam::camera::rh::proj::directx;
use sinew::glam::{Affine3A, DVec3, Mat4, Vec2, Vec3, dvec3};
use sinew::render::{Camera, Light, Line, Model, PassFormat, Renderer};
use sinew::wgpu::TextureFormat;
use sinew::{Character, Mesh, Outputs, Texture};

use crate::host::{Host, SCALE};
use crate::support::*;

fn model(gpu: &Gpu, character: &Character) -> Model {
    Model::new(&gpu.device, &gpu.queue, character).unwrap()
}

fn pixel_of(x: f32, y: f32) -> Vec2 {
    64.0 + Vec2::new(x, -y) * SCALE
}

#[test]
fn a_ragdoll_appears_where_it_is_however_far_from_the_origin() {
    let Some(gpu) = &gpu() else { return };
    let (host, ball) = (Host::new(gpu), ball(16));
    let (model, pose, mut renderer) = (model(gpu, &ball), Pose::rest(&ball), host.renderer());
    let [near, far] = [DVec3::ZERO, dvec3(100_000.3, -2_000.7, -100_000.1)].map(|origin| {
        let outputs = outputs(gpu, &[(&pose, origin + dvec3(1.2, -0.7, 0.0), WHITE)]);
        host.frame(&mut renderer, &host.camera(origin), &[(&model, &outputs)]).0
    });
    assert!(near.centroid(is_drawn).distance(pixel_of(1.2, -0.7)) < 0.3);
    let disc = PI * (0.5 * SCALE).powi(2);
    assert!((0.92..1.01).contains(&(near.count(is_drawn) as f32 / disc)));
    // Rounding to the 8 mm steps of f32 would move the outline by up to an eighth of a pixel, changing about ten.
    assert!(near.differences(&far, 2) <= 1);
}

#[test]
fn the_nearer_ragdoll_wins_in_either_direction_of_depth() {
    let Some(gpu) = &gpu() else { return };
    let ball = ball(16);
    let (model, pose) = (model(gpu, &ball), Pose::rest(&ball));
    let (front, back) = ((&pose, DVec3::Z, RED), (&pose, dvec3(0.5, 0.0, -1.0), BLUE));
    let usual = Host::new(gpu).shoot(&[(&model, &outputs(gpu, &[front, back]))]);
    assert!(is_red(usual.at(pixel_of(0.25, 0.0))) && is_blue(usual.at(pixel_of(0.8, 0.0))));
    let reversed = Host { reversed: true, ..Host::new(gpu) }.shoot(&[(&model, &outputs(gpu, &[back, front]))]);
    assert_eq!(usual.differences(&reversed, 2), 0);
}

#[test]
fn multisampling_softens_the_outline_and_every_byte_format_gets_srgb() {
    let Some(gpu) = &gpu() else { return };
    let (host, ball) = (Host::new(gpu), ball(16));
    let crowds = [(&model(gpu, &ball), &outputs(gpu, &[(&Pose::rest(&ball), DVec3::ZERO, WHITE)]))];
    let is_partial = |pixel: [u8; 4]| (1..255).contains(&pixel[3]);
    let plain = host.shoot(&crowds);
    assert_eq!(plain.count(is_partial), 0);
    assert!(Host { samples: 4, ..host }.shoot(&crowds).count(is_partial) > 50);
    let unorm = Host { color: Some(TextureFormat::Rgba8Unorm), ..host };
    assert_eq!(unorm.shoot(&crowds).differences(&plain, 2), 0);
}

#[test]
fn a_depth_only_pass_writes_the_surface() {
    let Some(gpu) = &gpu() else { return };
    let (host, ball) = (Host { color: None, ..Host::new(gpu) }, ball(16));
    let outputs = outputs(gpu, &[(&Pose::rest(&ball), DVec3::ZERO, WHITE)]);
    let capsules = Model::capsules(&gpu.device, ball.rig()).unwrap();
    let sun = Camera::new(DVec3::ZERO, directx::orthographic(-2.0, 2.0, -2.0, 2.0, -1.0, 1.0), 4096).unwrap();
    let (depths, _) = host.frame(&mut host.renderer(), &sun, &[(&model(gpu, &ball), &outputs), (&capsules, &outputs)]);
    assert!((f32::from_le_bytes(depths.at([64.0, 64.0])) - 0.25).abs() < 0.005);
    assert!(depths.centroid(|depth| f32::from_le_bytes(depth) < 1.0).distance(pixel_of(0.0, 0.0)) < 0.1);
}

#[test]
fn only_what_is_in_view_is_drawn() {
    let Some(gpu) = &gpu() else { return };
    let (host, ball) = (Host::new(gpu), ball(16));
    let (model, pose, mut renderer) = (model(gpu, &ball), Pose::rest(&ball), host.renderer());
    let outside =
        [DVec3::X * 3.0, DVec3::X * -3.0, DVec3::Y * 3.0, DVec3::Y * -3.0, DVec3::Z * 22.0, DVec3::Z * -600.0];
    let mut ragdolls = outside.map(|position| (&pose, position, BLUE)).to_vec();
    // One straddles the edge. The other's origin is far away, but its bounds and its mesh are not.
    let thrown = Pose::new(&ball, ball.rig().skeleton().rest(), Affine3A::from_translation(Vec3::X * -40.0));
    ragdolls.extend([(&pose, DVec3::X * 2.3, RED), (&thrown, DVec3::X * 40.0, RED)]);
    let mut outputs = outputs(gpu, &ragdolls);
    let (picture, counts) = host.frame(&mut renderer, &host.camera(DVec3::ZERO), &[(&model, &outputs)]);
    assert_eq!(counts.ragdolls, 2);
    assert!(is_red(picture.at([126.0, 64.0])) && is_red(picture.at([64.0, 64.0])));

    outputs.slots_in_use = 0;
    let (picture, counts) = host.frame(&mut renderer, &host.camera(DVec3::ZERO), &[(&model, &outputs)]);
    assert_eq!((counts.ragdolls, picture.count(is_drawn)), (0, 0));
}

#[test]
fn detail_falls_with_distance_even_without_shared_vertices() {
    let Some(gpu) = &gpu() else { return };
    let (host, welded) = (Host::new(gpu), ball(48));
    // Every triangle stands a little apart from its neighbours, which leaves no edge to collapse.
    let loose = (0..).zip(welded.mesh().indices()).map(|(at, &index)| {
        let mut vertex = welded.mesh().vertices()[index as usize];
        vertex.position[0] += 1e-5 * (at / 3 % 97) as f32;
        vertex
    });
    let mesh = Mesh::new(loose.collect(), (0..3 * 9216).collect(), Vec::new(), Vec::new()).unwrap();
    let mut renderer = host.renderer();
    for ball in [Character::new(humanoid(), mesh, Vec::new()).unwrap(), welded] {
        let crowds = [(&model(gpu, &ball), &outputs(gpu, &[(&Pose::rest(&ball), DVec3::ZERO, WHITE)]))];
        let [(full, all), (fitting, fewer), (_, fewest)] = [100_000, 128, 16].map(|height| {
            host.frame(&mut renderer, &Camera::new(DVec3::ZERO, host.view_projection(), height).unwrap(), &crowds)
        });
        assert_eq!(all.triangles, 9216);
        assert!(fewest.triangles > 0 && fewest.triangles < fewer.triangles, "{fewest:?} {fewer:?}");
        assert!(fewest.triangles < 1500, "{fewest:?}");
        let (area, outline) = (full.count(is_drawn), (PI * SCALE) as usize);
        assert!(fitting.count(is_drawn).abs_diff(area) < outline, "{} of {area}", fitting.count(is_drawn));
    }
}

#[test]
fn textures_are_upright_mipmapped_and_two_sided() {
    let Some(gpu) = &gpu() else { return };
    // Red above; below, a checker of single texels whose mean in linear light is half of white, or 188 in sRGB.
    let texel = |at: u32| if at < 256 * 128 { [255, 0, 0, 255] } else { [255 * ((at + at / 256) % 2) as u8; 4] };
    let (host, card, ball) =
        (Host::new(gpu), card(Texture::new(256, 256, (0..256 * 256).flat_map(texel).collect())), ball(8));
    let turned = Pose::new(&card, card.rig().skeleton().rest(), Affine3A::from_rotation_y(PI));
    let cards = outputs(gpu, &[(&Pose::rest(&card), DVec3::X, WHITE), (&turned, -DVec3::X, WHITE)]);
    let balls = outputs(gpu, &[(&Pose::rest(&ball), DVec3::Y * 1.3, BLUE)]);
    let mut renderer = host.renderer();
    renderer.set_light(Light::new(Vec3::Z, [1.0; 3], [0.0; 3], [0.0; 3]).unwrap());
    let crowds = [(&model(gpu, &card), &cards), (&model(gpu, &ball), &balls)];
    // From far to one side of the sun, where the highlight adds under one step of 255.
    let slanted = directx::orthographic(-2.0, 2.0, -2.0, 2.0, -9.0, 9.0)
        * Mat4::from_scale(Vec3::new(2.0, 1.0, 1.0))
        * Mat4::from_rotation_y(PI / 3.0);
    let (picture, counts) = host.frame(&mut renderer, &Camera::new(DVec3::ZERO, slanted, 128).unwrap(), &crowds);
    for side in [1.0, -1.0] {
        assert!(matches!(picture.at(pixel_of(side * 1.4, 0.15)), [255, 0..=1, 0..=1, 255]));
        assert!(matches!(picture.at(pixel_of(side * 0.7, 0.2)), [0..=1, 255, 0..=1, 255]));
        let grey = picture.at(pixel_of(side * 1.2, -0.3));
        assert!(grey[..3].iter().all(|channel| channel.abs_diff(188) <= 2), "{grey:?}");
    }
    assert!(is_blue(picture.at(pixel_of(0.0, 1.3))));
    assert_eq!(counts.ragdolls, 3);
}

#[test]
fn debug_lines_follow_the_bodies_and_the_host() {
    let Some(gpu) = &gpu() else { return };
    let (host, ball) = (Host::new(gpu), ball(8));
    let lying = Pose::new(&ball, ball.rig().skeleton().rest(), Affine3A::from_rotation_z(PI / 2.0));
    let outputs = outputs(gpu, &[(&lying, dvec3(0.3, 0.2, 0.0), WHITE)]);
    let mut renderer = host.renderer();
    for build in [Model::capsules, Model::joints, Model::limits] {
        let model = build(&gpu.device, ball.rig()).unwrap();
        let center = host.frame(&mut renderer, &host.camera(DVec3::ZERO), &[(&model, &outputs)]).0.centroid(is_drawn);
        assert!(center.distance(pixel_of(0.3 - 0.95, 0.2)) < 0.2 * SCALE, "{center}");
    }
    // Enough to make the buffer grow.
    renderer.set_lines(&[Line::new([-1.0, 1.015, 0.0], [1.0, 1.015, 0.0], [255, 128, 0]); 500]).unwrap();
    assert_refused(renderer.set_lines(&[Line::new([f64::NAN; 3], DVec3::ZERO, [0; 3])]), "line 0");
    let (picture, _) = host.frame(&mut renderer, &host.camera(DVec3::ZERO), &[]);
    assert_eq!(picture.at(pixel_of(0.0, 1.015)), [255, 128, 0, 255]);
    assert!(picture.count(is_drawn).abs_diff(64) <= 1);
}

#[test]
fn counts_still_arrive_after_a_dropped_encoder() {
    let Some(gpu) = &gpu() else { return };
    let (host, ball) = (Host::new(gpu), ball(8));
    let crowds = [(&model(gpu, &ball), &outputs(gpu, &[(&Pose::rest(&ball), DVec3::ZERO, WHITE)]))];
    let (mut renderer, camera) = (host.renderer(), host.camera(DVec3::ZERO));
    let mut dropped = gpu.device.create_command_encoder(&Default::default());
    renderer.prepare(&mut dropped, &camera, &crowds).unwrap();
    renderer.request_counts(&mut dropped);
    drop(dropped);
    assert_eq!(host.frame(&mut renderer, &camera, &crowds).1.ragdolls, 1);
}

#[test]
fn bad_input_is_named() {
    let Some(gpu @ Gpu { device, queue }) = &gpu() else { return };
    let (color, depth) = (TextureFormat::Rgba8Unorm, TextureFormat::Depth24Plus);
    assert_refused(Outputs::new(device, 64, 15, 50_000), "largest capacity is 43690");
    assert_refused(Outputs::new(device, 0, 15, 1), "joint count");
    assert_refused(Renderer::new(device, queue, PassFormat::new(color, color)), "not a depth format");
    assert_refused(Renderer::new(device, queue, PassFormat::new(depth, depth)), "colours cannot");
    assert_refused(Renderer::new(device, queue, PassFormat::new(color, depth).samples(3)), "3 samples");
    assert_refused(Camera::new(DVec3::ZERO, [[0.0; 4]; 4], 1), "inverse");
    assert_refused(Camera::new(DVec3::NAN, Mat4::IDENTITY, 1), "origin");
    assert_refused(Light::new(Vec3::ZERO, [1.0; 3], [1.0; 3], [1.0; 3]), "sun");
    let bare = Character::new(humanoid(), Mesh::default(), Vec::new()).unwrap();
    assert_refused(Model::new(device, queue, &bare), "no triangles");

    let host = Host::new(gpu);
    let crowds = [(&model(gpu, &ball(4)), &Outputs::new(device, 99, 15, 1).unwrap())];
    let mut encoder = device.create_command_encoder(&Default::default());
    assert_refused(host.renderer().prepare(&mut encoder, &host.camera(DVec3::ZERO), &crowds), "outputs hold 99");
}

#[test]
fn thousands_are_each_drawn_once_in_the_order_of_their_slots() {
    let Some(gpu) = &gpu() else { return };
    let (host, card) = (Host::new(gpu), card(Texture::new(1, 1, vec![255; 4])));
    let pose = Pose::new(&card, card.rig().skeleton().rest(), Affine3A::from_translation(Vec3::X * -0.25));
    // Two cards coincide over each pixel, 2 m wide, of the top 40 rows, and the later one wins the tie.
    let place = |at: u32| dvec3(f64::from(at % 128) * 2.0 - 127.0, 127.0 - f64::from(at / 128) * 2.0, 0.0);
    let ragdolls: Vec<_> = (0..128 * 40).flat_map(|at| [BLUE, RED].map(|tint| (&pose, place(at), tint))).collect();
    let above = Camera::new(DVec3::ZERO, directx::orthographic(-128.0, 128.0, -128.0, 128.0, -1.0, 1.0), 128).unwrap();
    let (picture, counts) = host.frame(&mut host.renderer(), &above, &[(&model(gpu, &card), &outputs(gpu, &ragdolls))]);
    assert_eq!((counts.ragdolls, counts.triangles), (10_240, 20_480));
    assert_eq!(picture.count(is_red), 128 * 40);
}
