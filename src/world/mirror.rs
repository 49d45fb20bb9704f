//! Props that stand for bodies of the host's own engine.

use glam::Vec3;

use super::{RagdollReading, World};
use crate::sim::layout::*;
use crate::sim::pool::springs_row;
use crate::sim::{bake, check};
use crate::{Error, Position, RagdollId, Result, Rig, Rotation, Vector};

/// Ties a prop to a body that the host's engine simulates. Give the prop that body's shape, mass and inertia.
///
/// In each frame, [collect](Self::collect) the impulse from any reading of the prop that has arrived, apply it to the
/// body, and then [place](Self::place) the prop where the body is. Readings may come late or be skipped. After
/// restoring a snapshot or a checkpoint, make a new mirror.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mirror {
    prop: RagdollId,
    /// The counts of the last reading that was collected.
    applied: [u32; 6],
}

/// What ragdolls, springs and other props have done to a [mirrored](Mirror) prop.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MirrorImpulse {
    /// In N·s.
    pub linear: Vec3,
    /// About its centre of mass, in N·m·s.
    pub angular: Vec3,
}

/// A prop's `Ledger`, and what one count of each kind stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct LedgerReading {
    counts: [u32; 6],
    angular_unit: f32,
    linear_unit: f32,
}

impl LedgerReading {
    /// `rows` is all of a ragdoll's state if it is a prop.
    pub fn new(rig: &Rig, rows: &[Row]) -> Self {
        if !rig.is_prop() {
            return Self::default();
        }
        let ledger = Ledger::read(&rows[(springs_row(rig) + SPRINGS_ROWS) as usize..]);
        let Proportions { size, mass, .. } = Proportions::read(rows);
        let linear_unit = rig.mass() * mass / LEDGER_UNITS;
        let counts = std::array::from_fn(|word| ledger.rows().as_flattened()[word]);
        Self { counts, angular_unit: linear_unit * bake::rig::half_span(rig) * size, linear_unit }
    }
}

impl World {
    /// Starts to mirror one of the host's bodies with a prop.
    ///
    /// # Errors
    /// The handle is stale, or is not of a prop.
    pub fn mirror(&mut self, prop: RagdollId) -> Result<Mirror> {
        let prop = self.resolve_prop(prop)?;
        self.ragdoll(prop)?.send(Command::Receipt(ReceiptArgs { starts: 1, ..ReceiptArgs::default() }));
        Ok(Mirror { prop, applied: [0; 6] })
    }
}

impl Mirror {
    /// The prop, to ask for its [reading](World::read_ragdolls).
    pub fn prop(&self) -> RagdollId {
        self.prop
    }

    /// The impulse that the prop has taken between the last reading that was collected and this one. It leaves out
    /// gravity, the scenery and other mirrored props, which the host's engine has itself.
    ///
    /// # Errors
    /// The reading is of another ragdoll.
    pub fn collect(&mut self, reading: &RagdollReading) -> Result<MirrorImpulse> {
        if reading.summary.ragdoll != self.prop {
            return Err(Error::invalid("reading", "it is not of the mirror's prop"));
        }
        let LedgerReading { counts, angular_unit, linear_unit } = reading.ledger;
        let before = std::mem::replace(&mut self.applied, counts);
        let gained = |first: usize| {
            Vec3::from([0, 1, 2].map(|k| counts[first + k].wrapping_sub(before[first + k]).cast_signed() as f32))
        };
        Ok(MirrorImpulse { angular: gained(0) * angular_unit, linear: gained(3) * linear_unit })
    }

    /// Tells where the body's centre of mass is and how the body moves, with every collected impulse applied.
    ///
    /// # Errors
    /// The prop has been despawned, or a number cannot be used.
    pub fn place(
        &self,
        world: &mut World,
        position: impl Into<Position>,
        rotation: impl Into<Rotation>,
        velocity: impl Into<Vector>,
        spin: impl Into<Vector>,
    ) -> Result<()> {
        let PlaceArgs { rotation, whole, part, .. } = PlaceArgs::at(position, rotation)?;
        let (velocity, spin) = (check::velocity("velocity", velocity)?, check::velocity("spin", spin)?);
        let [angular_x, angular_y, angular_z, linear_x, linear_y, linear_z] = self.applied;
        let receipt =
            ReceiptArgs { angular_x, angular_y, angular_z, linear_x, linear_y, linear_z, ..Default::default() };
        let mut prop = world.ragdoll(world.resolve_prop(self.prop)?)?;
        prop.send(Command::Receipt(receipt));
        prop.send(Command::Mirror(MirrorArgs { rotation, whole, part, velocity, spin }));
        Ok(())
    }
}
