//! Hashes of whole runs on the CPU back end, so that a refactoring can show that it changed nothing.
//!
//! After a change that is meant to alter results, renew them and commit the file:
//!
//! ```sh
//! SINEW_RENEW=1 cargo test --test physics pinned
//! ```
//!
//! The kernels use only operations that IEEE 754 defines exactly, so neither the width of the vectors nor the number of
//! threads matters. They do fuse multiplications with additions, and rigs are baked with glam's SSE2 code, so the
//! hashes are those of any x86-64 processor that has AVX2.

use std::fmt::Write;

use sinew::scene::{Scene, SceneOptions};
use sinew::{CpuWorld, Settings};

use crate::support::*;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/physics/pinned_hashes.txt");

/// Built-in scenes, with their counts and seconds. Between them they reach every kernel of a step.
const SCENES: [(&str, u32, f64); 10] = [
    ("demo", 36, 8.0),
    ("drop", 20, 2.0),
    ("pile", 24, 2.0),
    ("stairs", 6, 2.0),
    ("terrain", 12, 3.0),
    ("sweeper", 24, 3.0),
    ("brawl", 12, 7.0),
    ("shove", 40, 4.0),
    ("battlefield", 60, 4.0),
    ("melee", 8, 4.0),
];

/// Of every body's place and motion twice a second, and of every event.
fn hash_of((name, count, seconds): (&str, u32, f64), threads: usize) -> u32 {
    let scene = Scene::open(name, &SceneOptions::default().count(count).seconds(seconds)).unwrap();
    let mut settings: Settings = scene.settings();
    settings.threads = threads;
    let mut world: AnyWorld = Box::new(CpuWorld::new(settings).unwrap());
    let (mut performance, mut hash) = (scene.start(&mut world).unwrap(), crc32fast::Hasher::new());
    for step in 1..=scene.steps() {
        performance.before_step(&mut world).unwrap();
        world.run(1).unwrap();
        world.events().for_each(|event| hash.update(format!("{} {:?}", event.step, event.kind).as_bytes()));
        let readings = if step % 30 == 0 { run_and_read(&mut world, 0) } else { Vec::new() };
        for body in readings.iter().flat_map(|reading| &reading.bodies) {
            let motion = [body.rotation.as_ref().as_slice(), body.velocity.as_ref(), body.spin.as_ref()].concat();
            hash.update(bytemuck::cast_slice(&body.position.to_array()));
            hash.update(bytemuck::cast_slice(&motion));
        }
    }
    hash.finalize()
}

fn is_pinned_for_this_processor() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && option_env!("SINEW_SIMD") != Some("sse2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[test]
fn runs_have_their_pinned_hashes() {
    if !is_pinned_for_this_processor() {
        return common::skip("the hashes are those of x86-64 with AVX2");
    }
    let mut hashes = String::new();
    for (index, scene) in SCENES.into_iter().enumerate() {
        writeln!(hashes, "{} {:08x}", scene.0, hash_of(scene, 1 + index % 3)).unwrap();
    }
    if std::env::var_os("SINEW_RENEW").is_some() {
        std::fs::write(FILE, &hashes).unwrap();
    }
    let pinned = std::fs::read_to_string(FILE).unwrap();
    assert!(hashes.lines().eq(pinned.lines()), "results have changed; see {}\n{hashes}", file!());
}
