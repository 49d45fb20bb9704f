//! How much memory one ragdoll takes.

use crate::Rig;
use crate::sim::bake::rig::contact_slots;
use crate::sim::layout::*;

/// The `ragdoll` records that come before the particles.
pub const PARTICLE_HEAD_ROWS: u32 = ROOT_AT + ROOT_SIZE;

/// How many times a prop has the `spare_contacts` records.
pub const SPARE_CONTACT_GROUPS: u32 = PROP_CONTACT_SLOTS / CONTACT_SLOTS - 1;

/// Where the `springs` records start in the state of a rigid ragdoll. A prop's `prop` records follow them.
pub fn springs_row(rig: &Rig) -> u32 {
    let spare = u32::from(rig.is_prop()) * SPARE_CONTACT_GROUPS * SPARE_CONTACTS_ROWS;
    RAGDOLL_ROWS + rig.bodies().len() as u32 * BODY_ROWS + spare
}

/// What to add to a body's address for each of its contacts, as `slot_row` in the shaders.
pub fn contact_rows(rig: &Rig) -> impl Iterator<Item = usize> + use<> {
    (0..contact_slots(rig)).map(|slot| (slot + slot / CONTACT_SLOTS * CONTACT_SLOTS) as usize)
}

/// A bit for each body that the ragdoll with these rows lacks.
pub fn absent_bodies(rows: &[Row]) -> u64 {
    let Absence { low, high, .. } = Absence::read(rows);
    u64::from(high) << u32::BITS | u64::from(low)
}

/// The rows that one ragdoll of a rig takes in each buffer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    pub state: u32,
    pub scratch: u32,
    pub contacts: u32,
    pub poses: u32,
    pub palette: u32,
}

impl Footprint {
    pub fn of(rig: &Rig) -> Self {
        if rig.particles().is_some() { Self::of_particles(rig) } else { Self::of_rigid(rig) }
    }

    fn of_rigid(rig: &Rig) -> Self {
        let bodies = rig.bodies().len() as u32;
        let used = springs_row(rig) + SPRINGS_ROWS + u32::from(rig.is_prop()) * PROP_ROWS;
        Self {
            // An odd number of cache lines, so that the same record of neighbouring ragdolls falls into different sets.
            state: (used.div_ceil(4) | 1) * 4,
            scratch: WORK_ROWS + bodies * LIMB_ROWS,
            contacts: bodies * (CONTACTS_ROWS + contact_slots(rig) * CONTACT_ROWS),
            poses: rig.skeleton().len() as u32 * BONE_POSE_ROWS,
            palette: rig.skin().joints().len() as u32 * 3,
        }
    }

    fn of_particles(rig: &Rig) -> Self {
        let (particles, joints) = (rig.bodies().len() as u32, rig.skin().joints().len() as u32);
        Self {
            // The shared stages may read, and then ignore, any of the `ragdoll` records.
            state: (PARTICLE_HEAD_ROWS + particles * PARTICLE_ROWS).max(RAGDOLL_ROWS),
            scratch: PARTICLE_WORK_ROWS + particles * GRAIN_ROWS,
            contacts: particles * WALLS_ROWS,
            poses: joints * BONE_POSE_ROWS,
            palette: joints * 3,
        }
    }

    /// Of the buffers that each pool has for itself, the most rows per ragdoll.
    pub fn widest_own(&self) -> u32 {
        self.scratch.max(self.contacts).max(self.palette)
    }
}

const _: () = assert!(CACHED_CONTACT_AT + SPARE_CONTACTS_ROWS == BODY_ROWS, "a prop's contacts run on from its body");
