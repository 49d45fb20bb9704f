//! Commands for how strongly a ragdoll follows its animation, and how much of the result is shown.

use super::Ragdoll;
use crate::world::check;
use crate::world::layout::*;
use crate::{Limb, Result};

#[allow(clippy::missing_errors_doc, reason = "the type says it once")]
impl Ragdoll<'_> {
    /// Bodies are in depth-first order, so a subtree is a range.
    fn subtree<'a>(&self, limb: impl Into<Limb<'a>>) -> Result<std::ops::Range<usize>> {
        let (top, bodies) = (self.body(limb)?, self.pool().rig.bodies());
        Ok(top..(top + 1..bodies.len()).find(|&body| bodies[body].parent() < Some(top)).unwrap_or(bodies.len()))
    }

    /// Sets the outside help, 0 to 1: a bounded force and torque toward the animation's root, while the ragdoll
    /// touches something. It never lifts more than half the weight. At 0 only joint torques and contacts act.
    pub fn set_assist(&mut self, assist: f32) -> Result<&mut Self> {
        self.try_send(check::share("assist", assist).map(|assist| Command::with_number(COMMAND_ASSIST, assist)))
    }

    /// Sets the strength of every joint, 0 to 1. It scales the gains and the torque cap.
    pub fn set_strength(&mut self, strength: f32) -> Result<&mut Self> {
        self.set_subtree_strength(0, strength)
    }

    /// Sets the strength of the joint above one limb.
    pub fn set_joint_strength<'a>(&mut self, limb: impl Into<Limb<'a>>, strength: f32) -> Result<&mut Self> {
        let body = self.body(limb)?;
        self.try_send(Command::for_bodies(COMMAND_STRENGTH, "strength", strength, body..body + 1))
    }

    /// Sets the strength of the joint above a limb and of all beyond it.
    pub fn set_subtree_strength<'a>(&mut self, limb: impl Into<Limb<'a>>, strength: f32) -> Result<&mut Self> {
        self.try_send(Command::for_bodies(COMMAND_STRENGTH, "strength", strength, self.subtree(limb)?))
    }

    /// Sets what the picture shows of every joint: 0 is the animation and 1 the simulation. A root body at 0 is pinned.
    pub fn set_weight(&mut self, weight: f32) -> Result<&mut Self> {
        self.set_subtree_weight(0, weight)
    }

    /// Sets the weight of the joint above one limb.
    pub fn set_joint_weight<'a>(&mut self, limb: impl Into<Limb<'a>>, weight: f32) -> Result<&mut Self> {
        let body = self.body(limb)?;
        self.try_send(Command::for_bodies(COMMAND_WEIGHT, "weight", weight, body..body + 1))
    }

    /// Sets the weight of the joint above a limb and of all beyond it.
    pub fn set_subtree_weight<'a>(&mut self, limb: impl Into<Limb<'a>>, weight: f32) -> Result<&mut Self> {
        self.try_send(Command::for_bodies(COMMAND_WEIGHT, "weight", weight, self.subtree(limb)?))
    }
}
