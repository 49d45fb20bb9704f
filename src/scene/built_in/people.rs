//! The scenes about characters who stand, stagger, fall and get up.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{DVec3, Quat, Vec3};

use super::{extra, humanoid};
use crate::scene::Scene;
use crate::scene::cast::{Actor, grid_columns, grid_place};
use crate::scene::crowd::over_the_front_row;
use crate::scene::cue::{Action, Cue, Deed};
use crate::scene::random::Random;
use crate::{Result, Spring, State};

/// Files of people march between files who stand. Then blasts go off among them, and they get up again.
pub fn demo(scene: &mut Scene, count: u32, random: &mut Random) -> Result<()> {
    const SPACING: f64 = 1.5;
    let role = humanoid(scene)?;
    let (idle, walk) = (scene.roles[role].act("idle")?, scene.roles[role].act("walk")?);
    let columns = grid_columns(count);
    for index in 0..count {
        let place = grid_place(index, count, SPACING) + random.jitter(0.18).as_dvec3();
        let actor = Actor { auto_recover: true, ..extra(role, place, random) };
        scene.actors.push(if index % columns % 4 < 2 {
            Actor { position: place - DVec3::Z * 2.0, ..actor }.performing(walk)
        } else {
            Actor { rotation: Quat::from_rotation_y(random.between(-0.9, 0.9)), ..actor }.performing(idle)
        });
    }
    let side = f64::from(columns) * SPACING;
    let mut blast = |seconds: f64, place: DVec3| {
        let deed = Deed::Explode { position: place.with_y(-1.6), radius: 5.5, impulse: 1200.0 };
        scene.cues.push(Cue { seconds, deed, line: None });
    };
    // The first three are in front of the camera, however large the crowd.
    let near = (side / 30.0).min(1.0);
    for (seconds, x, z) in [(1.0, 7.0, 6.0), (1.7, 14.0, 10.0), (2.4, 6.0, 14.0)] {
        blast(seconds, DVec3::new(0.5 * side - x * near, 0.0, 0.5 * side - z * near));
    }
    for _ in 0..count / 150 {
        blast(random.between(2.0, 5.0).into(), random.jitter(0.45).as_dvec3() * side);
    }
    scene.camera = (columns > 8).then(|| over_the_front_row(side, SPACING));
    Ok(())
}

/// Animated pairs face each other, and each pair shows one thing that can happen to a character.
pub fn brawl(scene: &mut Scene, count: u32, random: &mut Random) -> Result<()> {
    let role = humanoid(scene)?;
    let (idle, run) = (scene.roles[role].act("idle")?, scene.roles[role].act("run")?);
    let rig = scene.roles[role].character.rig().clone();
    let limb = |name: &str| rig.find_body(name);
    let (head, chest, shin, hand) = (limb("head")?, limb("chest")?, limb("shin_l")?, limb("forearm_r")?);
    let shoulder = limb("upper_arm_r")?;
    for index in 0..count {
        let (pair, is_second) = (index / 2, index % 2 == 1);
        let rotation = Quat::from_rotation_y(if is_second { -FRAC_PI_2 } else { FRAC_PI_2 });
        let back = rotation * Vec3::NEG_Z;
        let place = grid_place(pair, count.div_ceil(2), 3.6) + (back * 0.6).as_dvec3();
        let actor = Actor { rotation, state: State::Animated, auto_recover: true, ..extra(role, place, random) };
        let mut actor = actor.performing(idle);
        let start = random.between(0.4, 1.2);
        let mut cue = |after: f32, action: Action| scene.cues.push(Cue::to(index as usize, start + after, action));
        let blow = |limb: usize, impulse: f32| Action::HitLimb { limb, impulse: back * impulse };
        match (pair % 6, is_second) {
            (0, true) => {
                cue(0.0, blow(head, 70.0));
                cue(0.0, Action::KnockOut { seconds: 2.0 });
            }
            (1, true) => cue(0.0, Action::Shove { impulse: back * 260.0 + Vec3::Y * 120.0 }),
            (2, true) => {
                let spring = Spring::new(place + DVec3::Y * 3.0, 4000.0, 300.0, 1100.0);
                cue(0.0, Action::Drag { number: 0, limb: hand, spring, until: f64::from(start) + 2.5 });
            }
            (3, true) => {
                cue(0.0, blow(shin, 160.0));
                cue(0.1, blow(chest, -90.0));
            }
            (4, true) => {
                actor.auto_recover = false;
                cue(0.0, Action::Activate { blend: 0.2 });
                [shoulder, hand]
                    .into_iter()
                    .for_each(|limb| cue(0.0, Action::Strength { limb: Some(limb), value: 0.0 }));
                [0.3, 2.0, 4.0].into_iter().for_each(|after| cue(after, blow(hand, 12.0)));
            }
            (5, true) => {
                actor = Actor { position: place + (back * 1.0).as_dvec3(), ..actor };
                cue(0.0, Action::Play { clip: run.clip, blend: 0.15, root_velocity: Some(rotation * run.pace) });
                cue(0.5, Action::KnockOut { seconds: 1.5 });
                cue(0.6, Action::Play { clip: idle.clip, blend: 0.3, root_velocity: Some(Vec3::ZERO) });
            }
            (5, false) => {}
            _ => {
                for round in 0..4_u8 {
                    let (target, impulse) =
                        random.pick(&[(head, 14.0), (chest, 45.0), (chest, 75.0), (shoulder, 25.0)]);
                    cue(0.5 + 2.0 * f32::from(round), blow(target, impulse));
                }
            }
        }
        scene.actors.push(actor);
    }
    Ok(())
}

/// Each row is pushed harder than the one in front of it, and each of its eight members from another side.
pub fn shove(scene: &mut Scene, count: u32, random: &mut Random) -> Result<()> {
    const SIDES: u32 = 8;
    const IMPULSES: [f32; 5] = [25.0, 60.0, 100.0, 160.0, 300.0];
    const PER_BLOCK: u32 = SIDES * IMPULSES.len() as u32;
    let role = humanoid(scene)?;
    let (idle, chest) = (scene.roles[role].act("idle")?, scene.roles[role].character.rig().find_body("chest")?);
    for index in 0..count {
        let (row, side) = (index % PER_BLOCK / SIDES, index % SIDES);
        let within = DVec3::new(f64::from(side) - 3.5, 0.0, 2.0 - f64::from(row)) * 2.6;
        let place = grid_place(index / PER_BLOCK, count.div_ceil(PER_BLOCK), 24.0) + within;
        scene.actors.push(extra(role, place, random).performing(idle));
        let impulse = Quat::from_rotation_y(TAU * side as f32 / SIDES as f32) * Vec3::Z * IMPULSES[row as usize];
        scene.cues.push(Cue::to(index as usize, 0.5 + 0.2 * row as f32, Action::Impulse { limb: chest, impulse }));
    }
    Ok(())
}
