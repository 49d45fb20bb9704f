//! The crates that the user throws.

use std::collections::VecDeque;

use sinew::glam::{DVec3, Vec3};
use sinew::{Character, Prop, RagdollId, Result, RigId, Spawn, World};

const HALF_SIDE: f32 = 0.25;
const MASS: f32 = 15.0;
/// With more than this, the oldest goes.
const MOST_CRATES: u32 = 64;
const SPEED: f32 = 12.0;
/// A crate appears at most this far from its target, so that it also arrives from a distant camera.
const LONGEST_THROW: f64 = 8.0;
const SPIN: Vec3 = Vec3::new(2.0, 1.0, 1.5);

pub struct Crates {
    rig: RigId,
    thrown: VecDeque<RagdollId>,
}

impl Crates {
    /// Adds their pool to the world, and also returns what draws them.
    pub fn new(world: &mut World) -> Result<(Self, (RigId, Character))> {
        let character = Character::mannequin(&Prop::cuboid([HALF_SIDE; 3], MASS).rig()?);
        let rig = world.add_rig(character.rig(), MOST_CRATES)?;
        Ok((Self { rig, thrown: VecDeque::new() }, (rig, character)))
    }

    pub fn throw(&mut self, world: &mut World, eye: DVec3, target: DVec3, power: f32) -> Result<()> {
        if self.thrown.len() == MOST_CRATES as usize
            && let Some(oldest) = self.thrown.pop_front()
        {
            world.despawn(oldest)?;
        }
        let path = (target - eye).clamp_length_max(LONGEST_THROW);
        let seconds = path.length() as f32 / SPEED;
        // The second term makes up for the fall on the way.
        let velocity =
            path.normalize_or_zero().as_vec3() * SPEED - Vec3::from(world.settings().gravity) * seconds / 2.0;
        let start = Spawn::at(target - path).velocity(velocity).spin(SPIN).mass(MASS * power);
        self.thrown.push_back(world.spawn(self.rig, start)?);
        Ok(())
    }
}
