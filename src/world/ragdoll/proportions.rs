//! A ragdoll's own size and mass.

use crate::sim::check;
use crate::sim::handles::RagdollId;
use crate::sim::layout::Proportions;
use crate::{Result, Rig, Spawn, World};

impl Spawn {
    /// Makes it this many times the rig's size, from 0.25 to 4. It shares the rig's pool, clips and draw calls, and
    /// behaves as a [scaled rig](Rig::scaled) does. Clips keep their timing, so its strides are that much longer.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Gives it a mass in kg, from a thousandth of the rig's to a thousand times that, and muscles to match. Without
    /// this it has the rig's density.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    pub(super) fn proportions(&self, rig: &Rig) -> Result<Proportions> {
        let size = check::within("scale", self.scale, check::SCALE)?;
        let (least, most) = check::MASS_RATIO.into_inner();
        let mass = self.mass.map(|mass| check::within("mass", mass, least * rig.mass()..=most * rig.mass()));
        let mass = mass.transpose()?.map_or(size.powi(3), |mass| (mass / rig.mass()).clamp(least, most));
        Ok(Proportions { size, mass, ..Proportions::OF_RIG })
    }
}

impl World {
    /// How many times its rig's size a ragdoll was [spawned](Spawn::scale) at.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn scale(&self, id: RagdollId) -> Result<f32> {
        Ok(self.sim.check_ragdoll(id)?.proportions_of(id.slot).size)
    }

    /// A ragdoll's [mass](Spawn::mass) in kg.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn mass(&self, id: RagdollId) -> Result<f32> {
        self.sim.check_ragdoll(id).map(|pool| pool.proportions_of(id.slot).mass * pool.rig.mass())
    }
}
