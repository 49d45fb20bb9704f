//! Duels with swords and shields, among crates.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Quat, Vec3};

use super::{extra, humanoid};
use crate::scene::cast::{Actor, grid_place};
use crate::scene::cue::{Action, Cue};
use crate::scene::random::Random;
use crate::scene::{Geometry, Obstacle, Scene};
use crate::{Clip, Grip, Interpolation, Result, Rig, State, Track};

const SPACING: f64 = 5.0;
/// From the middle of a duel to each fighter.
const STANCE: f32 = 0.72;
const CRATE_HALF: f32 = 0.25;
const STEEL: [u8; 3] = [225, 232, 245];
/// Each duel has three attached props, and a world has room for 32,768.
const MOST_DUELS: u32 = 10_000;
/// The times of the swing's keys: ready, raised, struck through, and ready again. The sword lands near `LANDS`.
const KEYS: [f32; 4] = [0.0, 0.7, 0.92, 1.6];
const LANDS: f32 = 0.86;

/// In each duel one strikes twice. The first blow is taken, and the second severs, kills, or throws into the crates.
pub fn melee(scene: &mut Scene, count: u32, random: &mut Random) -> Result<()> {
    let role = humanoid(scene)?;
    let rig = scene.roles[role].character.rig().clone();
    let clips = &mut scene.roles[role].clips;
    let [swing, guard] = [clips.len(), clips.len() + 1];
    clips.extend([("swing".into(), swinging(&rig)?), ("guard".into(), guarding(&rig)?)]);
    let limb = |name: &str| rig.find_body(name);
    let (sword_arm, shield_arm) = (limb("forearm_r")?, limb("forearm_l")?);
    let cuts = [Some(limb("upper_arm_l")?), Some(limb("head")?), None, Some(limb("shin_l")?)];
    let sword = Obstacle::new(Geometry::Cuboid { half_extents: Vec3::new(0.01, 0.45, 0.03) })?.weighing(1.5)?;
    let shield = Obstacle::new(Geometry::Cuboid { half_extents: Vec3::new(0.02, 0.3, 0.22) })?.weighing(3.0)?;
    let wooden = Obstacle::new(Geometry::Cuboid { half_extents: Vec3::splat(CRATE_HALF) })?.weighing(6.0)?;
    let in_fist = Grip::limb(sword_arm).at([0.0, -0.5, 0.25]).rotated(Quat::from_rotation_x(-0.7));
    let on_arm = Grip::limb(shield_arm).at([0.08, 0.0, 0.0]).kept_at_death();

    for index in 0..count {
        let (duel, defends) = (index / 2, index % 2 == 1);
        let rotation = Quat::from_rotation_y(if defends { -FRAC_PI_2 } else { FRAC_PI_2 });
        let back = rotation * Vec3::NEG_Z;
        let place = grid_place(duel, count.div_ceil(2), SPACING) + (back * STANCE).as_dvec3();
        let (clip, state) = (Some(if defends { guard } else { swing }), State::Animated);
        scene.actors.push(Actor {
            rotation,
            state,
            clip,
            phase: 0.0,
            auto_recover: true,
            ..extra(role, place, random)
        });
        if duel >= MOST_DUELS {
            continue;
        }
        let cue = |seconds: f32, action: Action| Cue::to(index as usize, seconds, action);
        let mut add = |prop: &Obstacle, color: [u8; 3], place: DVec3| {
            scene.obstacles.push(prop.clone().placed(color, |collider| collider.at(place)));
            scene.obstacles.len() - 1
        };
        scene.cues.push(cue(0.0, Action::Attach { prop: add(&sword, STEEL, place), grip: in_fist }));
        if !defends {
            scene.cues.push(cue(2.0 * KEYS[3], Action::Play { clip: guard, blend: 0.3, root_velocity: None }));
            continue;
        }
        scene.cues.push(cue(0.0, Action::Attach { prop: add(&shield, shield.color, place), grip: on_arm }));
        for level in 0..3 {
            let offset = back * 1.1 + Vec3::Y * CRATE_HALF * (2 * level + 1) as f32 + random.jitter(0.03);
            add(&wooden, wooden.color, place + offset.as_dvec3());
        }
        let (seconds, cut) = (KEYS[3] + LANDS, cuts[duel as usize % cuts.len()]);
        scene.cues.extend(cut.map(|limb| cue(seconds, Action::Sever { limb })));
        match duel % 4 {
            1 => scene.cues.push(cue(seconds, Action::Kill { seconds: 0.8 })),
            2 => scene.cues.push(cue(seconds, Action::Shove { impulse: back * 320.0 })),
            _ => {}
        }
    }
    Ok(())
}

/// `keys` has, for each body, how far forward it is raised at each of the times, in radians.
fn arm_clip(name: &str, rig: &Rig, keys: &[(&str, [f32; 4])]) -> Result<Clip> {
    let track = |&(body, angles): &(&str, [f32; 4])| {
        let rotations = angles.map(|angle| Quat::from_rotation_x(-angle));
        Ok(Track::rotation(rig.bodies()[rig.find_body(body)?].bone(), Interpolation::Linear, KEYS, rotations))
    };
    Ok(Clip::new(name, rig.skeleton(), keys.iter().map(track).collect::<Result<Vec<_>>>()?)?.with_looping(true))
}

fn swinging(rig: &Rig) -> Result<Clip> {
    let chest = ("chest", [0.0, 0.15, -0.25, 0.0]);
    arm_clip("swing", rig, &[("upper_arm_r", [0.3, 2.5, 0.5, 0.3]), ("forearm_r", [1.3, 1.0, 0.3, 1.3]), chest])
}

fn guarding(rig: &Rig) -> Result<Clip> {
    let sword_arm = [("upper_arm_r", [0.0, 0.05, 0.05, 0.0]), ("forearm_r", [1.5; 4])];
    arm_clip("guard", rig, &[[("upper_arm_l", [0.5, 0.6, 0.6, 0.5]), ("forearm_l", [1.4; 4])], sword_arm].concat())
}
