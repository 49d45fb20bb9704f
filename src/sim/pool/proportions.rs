//! The host's copy of each ragdoll's size and mass.

use super::Pool;
use crate::sim::layout::Proportions;

impl Proportions {
    pub const OF_RIG: Self = Self { size: 1.0, mass: 1.0, kept: 1.0, padding: [0] };
}

impl Pool {
    pub fn proportions_of(&self, slot: u32) -> Proportions {
        self.proportions.get(slot as usize).copied().unwrap_or(Proportions::OF_RIG)
    }

    /// Returns whether the pool's reach has grown, so that its size class must share that.
    pub fn set_proportions(&mut self, slot: u32, proportions: Proportions) -> bool {
        if proportions == self.proportions_of(slot) {
            return false;
        }
        self.proportions.resize(self.proportions.len().max(slot as usize + 1), Proportions::OF_RIG);
        self.proportions[slot as usize] = proportions;
        let before = self.reach;
        self.reach = before.max(self.kind.reach(&self.rig, proportions.size));
        self.reach > before
    }
}
