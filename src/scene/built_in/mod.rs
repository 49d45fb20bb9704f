//! The built-in scenes. Each takes any count, and keeps its density as it grows.

mod battlefield;
mod castle;
mod falls;
mod melee;
mod people;
mod places;

use glam::DVec3;

use super::Scene;
use super::cast::{Actor, Role, grey_mannequin};
use super::random::Random;
use crate::{Result, Rig};

const TINTS: [[u8; 3]; 7] = [
    [255, 122, 92],
    [255, 200, 96],
    [112, 214, 172],
    [104, 176, 255],
    [190, 150, 255],
    [255, 150, 180],
    [250, 246, 238],
];

type Fill = fn(&mut Scene, u32, &mut Random) -> Result<()>;

/// Each scene's name, usual count, length in seconds, and maker.
const SCENES: [(&str, u32, f64, Fill); 13] = [
    ("demo", 400, 8.0, people::demo),
    ("drop", 1000, 5.0, falls::drop),
    ("driven", 1000, 5.0, falls::driven),
    ("pile", 256, 8.0, falls::pile),
    ("stairs", 24, 5.0, places::stairs),
    ("terrain", 100, 6.0, places::terrain),
    ("sweeper", 150, 6.0, places::sweeper),
    ("castle", 40, 12.0, castle::castle),
    ("brawl", 12, 10.0, people::brawl),
    ("shove", 40, 5.0, people::shove),
    ("battlefield", 10_000, 6.0, battlefield::battlefield),
    ("kinds", 1000, 5.0, falls::kinds),
    ("melee", 8, 7.0, melee::melee),
];

/// The names of the built-in scenes.
pub const BUILT_IN: &[&str] = &{
    let (mut names, mut index) = ([""; SCENES.len()], 0);
    while index < SCENES.len() {
        names[index] = SCENES[index].0;
        index += 1;
    }
    names
};

pub fn fill(scene: &mut Scene, name: &str, count: Option<u32>) -> Result<()> {
    SCENES.iter().filter(|entry| entry.0 == name).try_for_each(|&(_, usual, seconds, fill)| {
        scene.seconds = seconds;
        fill(scene, count.unwrap_or(usual), &mut Random(1))
    })
}

/// Adds the 70 kg mannequin, and returns its role.
fn humanoid(scene: &mut Scene) -> Result<usize> {
    mannequin(scene, &Rig::humanoid(70.0, 1.0)?)
}

fn mannequin(scene: &mut Scene, rig: &Rig) -> Result<usize> {
    Ok(scene.add_role(Role::new(grey_mannequin(rig)?)))
}

/// A ragdoll with a tint and a phase of its own.
fn extra(role: usize, position: DVec3, random: &mut Random) -> Actor {
    Actor { tint: Some(random.pick(&TINTS)), phase: random.between(0.0, 1.0), ..Actor::new(role, position) }
}
