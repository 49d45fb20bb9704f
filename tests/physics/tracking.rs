//! Active characters that follow their clips with the default assist.

use sinew::glam::{DVec3, Vec3};
use sinew::{Character, Collider, EventKind, Playback, Settings, Spawn};

use crate::support::*;

const PHASES: u32 = 4;

#[derive(Debug)]
pub struct Tracking {
    /// Of the worst joint of the worst character.
    pub rms_degrees: f32,
    /// The furthest that a foot slid while it bore weight.
    pub slip: f32,
    /// How far the last character is behind its animation.
    pub lag: f64,
    pub falls: usize,
}

pub fn track(
    make: &dyn Fn(Settings) -> AnyWorld,
    character: &Character,
    clip: &str,
    ground: Option<Collider>,
    steps: u32,
) -> Tracking {
    let (rig, clip) = (character.rig(), character.clip(clip).unwrap());
    let mut world = make(settings(|s| (s.sleep, s.floor) = (false, ground.is_none().then_some(0.0))));
    ground.map(|ground| world.add_collider(ground).unwrap());
    let id = world.add_rig(rig, PHASES).unwrap();
    let (playback, velocity) = (Playback::new(world.add_clip(id, clip).unwrap()), clip.ground_velocity(rig));
    let start = |phase: u32| Vec3::X * phase as f32 * 1.5 * rig.height().max(1.0);
    for phase in 0..PHASES {
        let playback = playback.time(clip.duration() * phase as f32 / PHASES as f32);
        world.spawn(id, Spawn::at(start(phase)).playing(playback).root_velocity(velocity)).unwrap();
    }

    let first = run_and_read(&mut world, 0);
    let mut squares = vec![vec![0.0; rig.bodies().len()]; PHASES as usize];
    let (mut slid, mut slip, mut last) = ([[0.0f32; 2]; PHASES as usize], 0.0f32, Vec::new());
    for _ in 0..steps {
        last = run_and_read(&mut world, 1);
        for ((reading, squares), slid) in last.iter().zip(&mut squares).zip(&mut slid) {
            for (body, square) in squares.iter_mut().enumerate().skip(1) {
                *square +=
                    joint_rotation(rig, &reading.bodies, body).angle_between(reading.bodies[body].target).powi(2);
            }
            let loads = reading.balance.iter().flat_map(|balance| balance.foot_loads);
            for ((name, load), slid) in ["foot_l", "foot_r"].into_iter().zip(loads).zip(slid) {
                *slid = if load > 0.0 { *slid + sliding_speed(character, reading, name) / 60.0 } else { 0.0 };
                slip = slip.max(*slid);
            }
        }
    }
    let travel = (velocity * steps as f32 / 60.0).as_dvec3();
    let lag = |(first, last): (&sinew::RagdollReading, &sinew::RagdollReading)| {
        (first.summary.center + travel - last.summary.center).with_y(0.0).length()
    };
    Tracking {
        rms_degrees: (squares.iter().flatten().copied().fold(0.0, f32::max) / steps as f32).sqrt().to_degrees(),
        slip,
        lag: first.iter().zip(&last).map(lag).fold(0.0, f64::max),
        falls: world.events().filter(|event| event.kind == EventKind::LostBalance).count(),
    }
}

/// Of the slowest corner of the sole, since a foot that rolls from heel to toe does not slide.
pub fn sliding_speed(character: &Character, reading: &sinew::RagdollReading, foot: &str) -> f32 {
    let foot = character.rig().find_body(foot).unwrap();
    let (body, soles) = (reading.bodies[foot], capsules(character.rig(), &reading.bodies));
    let corners = soles
        .iter()
        .filter(|sole| sole.body == foot)
        .flat_map(|sole| [sole.a, sole.b].map(|end| end - DVec3::Y * sole.radius));
    corners
        .map(|corner| (body.velocity + body.spin.cross((corner - body.position).as_vec3())).with_y(0.0).length())
        .fold(f32::MAX, f32::min)
}

fn check_idle_and_walk(character: &Character, clips: [&str; 2]) {
    on_both(|make| {
        for clip in clips {
            let tracking = track(make, character, clip, None, 180);
            println!("{clip}: {tracking:.3?}");
            assert!(tracking.rms_degrees < 10.0 && tracking.slip < 0.05 && tracking.lag < 0.15 && tracking.falls == 0);
        }
    });
}

#[test]
fn the_mannequin_idles_and_walks() {
    check_idle_and_walk(&Character::mannequin(&humanoid()), ["idle", "walk"]);
}

#[test]
fn quaternius_idles_and_walks() {
    if let Some(character) = corpus_character(QUATERNIUS) {
        check_idle_and_walk(&character, ["Idle_Loop", "Walk_Loop"]);
    }
}

#[test]
fn a_walk_goes_on_over_uneven_ground() {
    // Level where they start, then swells of up to 13 cm.
    let height = |k: usize| {
        let (x, z) = ((k % 81) as f32 * 0.25 - 10.0, (k / 81) as f32 * 0.25 - 10.0);
        0.08 * (z - 1.0).clamp(0.0, 1.0) * ((1.3 * z).sin() + 0.6 * (1.7 * x + 0.6 * z).sin())
    };
    let ground = Collider::heightfield(&(0..81 * 81).map(height).collect::<Vec<_>>(), 81, [0.25; 2]).unwrap();
    on_both(|make| {
        let tracking = track(make, &Character::mannequin(&humanoid()), "walk", Some(ground.clone()), 330);
        println!("uneven ground: {tracking:.3?}");
        assert!(tracking.falls == 0 && tracking.lag < 0.3);
    });
}

#[test]
fn every_corpus_character_follows_a_clip_and_settles_when_limp() {
    for (path, clip) in [
        ("CesiumMan.glb", None),
        ("RiggedFigure/RiggedFigure.gltf", None),
        ("RiggedSimple.glb", None),
        ("Fox.glb", Some("Survey")),
        ("KayKit_Knight.glb", Some("Idle")),
        ("Mesh2Motion_human_male.glb", Some("idle")),
        ("Mesh2Motion_snake.glb", Some("Idle")),
        ("RobotExpressive.glb", Some("Idle")),
        ("cryptovoxels.vrm", Some("idle")),
    ] {
        let Some(mut character) = corpus_character(path) else { return };
        if clip == Some("idle") {
            character.add_clip(sinew::Clip::idle(character.rig()).unwrap()).unwrap();
        }
        if character.rig().height() > 5.0 {
            character = character.with_rig(character.rig().scaled(1.0 / character.rig().height()).unwrap()).unwrap();
        }
        on_both(|make| {
            let rig = character.rig();
            let tracking = track(make, &character, clip.unwrap_or(character.clips()[0].name()), None, 90);
            let (worst, last) = Worst::over(&mut crate::drop::dropped(make, sleepless(), rig, 4), rig, 150);
            println!(
                "{path}: {tracking:.2?}, limp {worst:.1?}, then {:.3} m/s",
                last.iter().map(fastest_limb).fold(0.0, f32::max)
            );
            assert!(tracking.rms_degrees < 15.0, "{path}");
            assert!(worst.gap_mm < 1.0 && worst.floor_mm < 20.0 * f64::from(rig.height().max(2.5) / 1.8), "{path}");
        });
    }
}
