//! Two armies of particle ragdolls, cut down as they charge.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Quat, Vec3};

use super::extra;
use crate::scene::Scene;
use crate::scene::cast::{Actor, Role, grid_columns, grid_place};
use crate::scene::crowd::over_the_front_row;
use crate::scene::cue::{Action, Cue, Deed};
use crate::scene::random::Random;
use crate::{Character, Result, Rig, State};

const SPACING: f64 = 1.8;
const TINTS: [[u8; 3]; 2] = [[255, 190, 170], [110, 170, 255]];
/// One shell falls for this many soldiers, and never more in all than a step can take.
const PER_SHELL: u32 = 150;
const MOST_SHELLS: u32 = 256;

/// Each dies in mid stride of a hit, and then shells fall among the dead.
pub fn battlefield(scene: &mut Scene, count: u32, random: &mut Random) -> Result<()> {
    let mut role = Role::new(Character::mannequin(&Rig::particle_humanoid(70.0, 1.0)?));
    let run = role.act("run")?;
    let rig = role.character.rig();
    let targets = [rig.find_body("head")?, rig.find_body("chest")?, rig.find_body("upper_arm_l")?];
    let role = scene.add_role(role);
    for index in 0..count {
        let position = grid_place(index, count, SPACING) + random.jitter(0.5).as_dvec3();
        let army = usize::from(random.between(-4.0, 4.0) < position.x as f32);
        let rotation = Quat::from_rotation_y([FRAC_PI_2, -FRAC_PI_2][army] + random.between(-0.5, 0.5));
        let actor = Actor { rotation, state: State::Limp, tint: Some(TINTS[army]), ..extra(role, position, random) };
        scene.actors.push(actor.performing(run));
        let impulse = rotation * Vec3::new(random.between(-0.5, 0.5), 0.2, -1.0) * random.between(20.0, 120.0);
        scene.cues.push(Cue::to(index as usize, 0.0, Action::HitLimb { limb: random.pick(&targets), impulse }));
    }
    let side = f64::from(grid_columns(count)) * SPACING;
    for _ in 0..count.div_ceil(PER_SHELL).min(MOST_SHELLS) {
        let position = random.jitter(0.45 * side as f32).as_dvec3() - DVec3::Y;
        let deed = Deed::Explode { position, radius: 5.0, impulse: 800.0 };
        scene.cues.push(Cue { seconds: random.between(0.8, 2.5).into(), deed, line: None });
    }
    scene.camera = (count > 144).then(|| over_the_front_row(side, SPACING));
    Ok(())
}
