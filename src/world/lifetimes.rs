//! Removing rigs and clips, growing pools, clearing a world, and the host's own word on each handle.

use super::{Ragdoll, Spawn, World};
use crate::sim::handles::{ClipId, ColliderId, RagdollId, RigId};
use crate::sim::outbox::Outbox;
use crate::sim::pool::Pool;
use crate::{Error, Result};

impl World {
    /// Every rig.
    pub fn rigs(&self) -> impl Iterator<Item = RigId> {
        self.sim.live_pools().map(Pool::id)
    }

    /// A ragdoll's rig. Unlike [`RagdollId::rig`], this is also right for a handle that was saved with a snapshot
    /// whose rigs were in another order.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn rig_of(&self, id: RagdollId) -> Result<RigId> {
        self.sim.check_ragdoll(id).map(Pool::id)
    }

    /// How many ragdolls a rig's pool has room for.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn capacity(&self, rig: RigId) -> Result<u32> {
        Ok(self.sim.pool(rig)?.capacity)
    }

    /// Gives a rig's pool room for `capacity` ragdolls. Those in it keep their handles and slots. The rig gets new
    /// [`Outputs`](crate::Outputs) and a new pose buffer, so bind those again.
    ///
    /// # Errors
    /// The handle is stale, or the capacity is less than the present one or more than the device's limits allow.
    pub fn grow_pool(&mut self, rig: RigId, capacity: u32) -> Result<()> {
        let pool = self.sim.pool(rig)?;
        if capacity < pool.capacity {
            return Err(Error::invalid("capacity", format!("{capacity} is less than the present {}", pool.capacity)));
        }
        let largest = self.sim.largest_capacity_of(pool);
        if capacity > largest {
            let what = format!("{capacity} ragdolls of this rig within the device's limits");
            return Err(Error::Full { what, capacity: largest.into() });
        }
        self.sim.rearrange(|pools| pools[rig.0 as usize].capacity = capacity);
        Ok(())
    }

    /// Removes a rig with its clips and its ragdolls. If it ever had any, every sleeper wakes.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_rig(&mut self, rig: RigId) -> Result<()> {
        self.sim.pool(rig)?;
        self.sim.remove_pool(rig);
        Ok(())
    }

    /// Removes a clip. Ragdolls that still play it hold the rest pose instead, and if the rig got up with it, that goes
    /// back to the generated clip.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_clip(&mut self, clip: ClipId) -> Result<()> {
        self.sim.pool(clip.rig)?.check_clip(Some(clip))?;
        self.sim.remove_clip(clip);
        Ok(())
    }

    /// Removes every rig, clip, ragdoll, collider and viewpoint, and drops the commands and events that wait. The
    /// settings, the count of steps, and the memory that rigs share stay for the next level.
    ///
    /// Handles of ragdolls and colliders are refused from now on. Those of rigs and clips start again as in a new
    /// world, so forget the old ones.
    pub fn clear(&mut self) {
        self.sim.remove_all_pools();
        self.sim.colliders.clear(&mut self.sim.table);
        self.sim.viewpoints.clear();
        self.sim.ties = Default::default();
        self.sim.tie_lists.clear(&mut self.sim.table);
        let statistics = crate::Statistics { steps: self.sim.steps, ..Default::default() };
        self.sim.start_anew(Outbox::default(), statistics);
    }

    /// Every collider, by slot.
    pub fn colliders(&self) -> impl Iterator<Item = ColliderId> {
        let slots = &self.sim.colliders.slots;
        slots.iter().map(|(slot, generation)| slots.collider(slot, generation))
    }

    /// The word that a ragdoll was [given](Spawn::user_data), such as the host's entity. It is 0 at first.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn user_data(&self, id: RagdollId) -> Result<u64> {
        Ok(self.sim.check_ragdoll(id)?.slots.user_data()[id.slot as usize])
    }

    /// The word that a collider was [given](Self::set_collider_user_data). It is 0 at first.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn collider_user_data(&self, id: ColliderId) -> Result<u64> {
        self.sim.colliders.get(id).map(|_| self.sim.colliders.slots.user_data()[id.slot as usize])
    }

    /// Gives a collider a word of the host's, which snapshots and checkpoints keep.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn set_collider_user_data(&mut self, id: ColliderId, user_data: u64) -> Result<()> {
        self.sim.colliders.get(id)?;
        self.sim.colliders.slots.user_data_mut()[id.slot as usize] = user_data;
        Ok(())
    }
}

impl Spawn {
    /// Gives it a word of the host's, which [`World::user_data`] returns, and snapshots and checkpoints keep.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }
}

impl Ragdoll<'_> {
    /// Changes its [user data](Spawn::user_data) at once.
    pub fn set_user_data(&mut self, user_data: u64) -> &mut Self {
        self.world.sim.pools[self.id.rig.0 as usize].slots.user_data_mut()[self.id.slot as usize] = user_data;
        self
    }
}
