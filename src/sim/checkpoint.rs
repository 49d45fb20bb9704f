//! Going back to an earlier moment of the same world, without the state ever leaving the back end.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::DVec3;

use super::Simulation;
use super::collider::rollback::SavedColliders;
use super::handles::Slots;
use super::layout::{Proportions, Record};
use super::outbox::Outbox;
use super::settings::Settings;
use super::stash::Stash;
use super::statistics::Statistics;
use super::ties::TieSet;
use super::transfer::{Area, Place, Transfer};
use crate::{Error, Result};

/// A moment of a world, to [go back to](crate::World::restore_checkpoint) any number of times.
///
/// Its ragdolls stay in the back end's memory for as long as it or a clone lives. Cloning is cheap.
#[derive(Clone)]
#[must_use]
pub struct Checkpoint(Arc<Saved>);

struct Saved {
    epoch: u64,
    settings: Settings,
    owed: f64,
    viewpoints: Vec<DVec3>,
    colliders: SavedColliders,
    ties: TieSet,
    /// By index, as far as there were pools.
    pools: Vec<SavedPool>,
    state: Stash,
    progress: SharedProgress,
}

struct SavedPool {
    place: Place,
    /// Where its ragdolls are in the stash.
    stashed_at: u32,
    slots: Slots,
    serial: u32,
    reach: f32,
    proportions: Vec<Proportions>,
    poses: Option<Stash>,
}

/// The part of a checkpoint that the frames before it can still change, by finishing or by being dropped.
pub(crate) struct Progress {
    pub steps: u64,
    /// The commands that were waiting.
    pub outbox: Outbox,
    pub statistics: Statistics,
}

#[derive(Clone)]
pub(crate) struct SharedProgress(Arc<Mutex<Progress>>);

impl SharedProgress {
    pub fn lock(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Checkpoint {
    /// What [`World::steps`](crate::World::steps) was.
    pub fn steps(&self) -> u64 {
        self.0.progress.lock().steps
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Checkpoint").field("steps", &self.steps()).finish_non_exhaustive()
    }
}

impl Simulation {
    pub fn checkpoint(&mut self) -> Checkpoint {
        let mut outbox = Outbox { restores: self.restores, ..self.outbox.changes() };
        outbox.wake_volumes.extend(self.colliders.wake_volumes.iter());
        let progress = Progress { steps: self.steps, outbox, statistics: self.inbox.lock().statistics };
        let progress = SharedProgress(Arc::new(Mutex::new(progress)));

        let (state, transfers) = (Stash::default(), &mut self.outbox.transfers);
        transfers.push(Transfer::Taken(progress.clone(), self.inbox.clone()));
        let (mut pools, mut at) = (Vec::new(), 0);
        for pool in &self.pools {
            let place = Place::of(pool);
            transfers.push(Transfer::Save { area: Area::State, rows: place.rows(), stash: state.clone(), at });
            let poses = pool.uses_pose_buffer.then(Stash::default);
            if let Some(stash) = poses.clone() {
                let rows = 0..place.slots_in_use * pool.footprint().poses;
                stash.reserve(rows.end);
                transfers.push(Transfer::Save { area: Area::Poses(pool.identity), rows, stash, at: 0 });
            }
            let (slots, proportions) = (pool.slots.clone(), pool.proportions.clone());
            let (serial, reach) = (pool.serial, pool.reach);
            pools.push(SavedPool { place, stashed_at: at, slots, serial, reach, proportions, poses });
            at += place.rows().len() as u32;
        }
        state.reserve(at);
        Checkpoint(Arc::new(Saved {
            epoch: self.epoch,
            settings: self.settings.clone(),
            owed: self.owed,
            viewpoints: self.viewpoints.clone(),
            colliders: self.colliders.saved(),
            ties: self.ties.clone(),
            pools,
            state,
            progress,
        }))
    }

    pub fn restore_checkpoint(&mut self, Checkpoint(saved): &Checkpoint) -> Result<()> {
        if saved.epoch != self.epoch {
            return Err(Error::invalid("checkpoint", "it is of another world, or a rig or clip was removed since"));
        }
        let (steps, changes, statistics) = {
            let progress = saved.progress.lock();
            (progress.steps, progress.outbox.changes(), progress.statistics)
        };
        self.colliders.roll_back(&saved.colliders, &mut self.table, steps, saved.settings.dt())?;

        // Nothing fails from here on.
        if saved.settings.reactions != self.settings.reactions {
            self.table.write(self.reactions_at, saved.settings.reactions.record().rows());
        }
        let Settings { threads, gpu_mapping, .. } = self.settings;
        self.settings = Settings { threads, gpu_mapping, ..saved.settings.clone() };
        (self.steps, self.owed) = (steps, saved.owed);
        self.viewpoints.clone_from(&saved.viewpoints);
        self.ties.clone_from(&saved.ties);
        let places = (0..self.pools.len()).filter_map(|index| self.restore_pool(index, saved)).collect();
        self.outbox.transfers.extend(Transfer::relocation(places));
        self.share_reaches();
        self.start_anew(changes, statistics);
        self.outbox.transfers.push(Transfer::Restored(saved.progress.clone(), self.inbox.clone()));
        Ok(())
    }

    /// Returns its old and its new place. A pool that was added after the checkpoint is only emptied.
    fn restore_pool(&mut self, index: usize, checkpoint: &Saved) -> Option<[Place; 2]> {
        let saved = checkpoint.pools.get(index).filter(|saved| saved.place.identity == self.pools[index].identity);
        self.queue_emptying(index, saved.map_or(0, |saved| saved.place.slots_in_use));
        let (pool, transfers) = (&mut self.pools[index], &mut self.outbox.transfers);
        let Some(saved) = saved else {
            pool.slots = Slots::default();
            return None;
        };
        (pool.slots, pool.proportions) = (saved.slots.clone(), saved.proportions.clone());
        (pool.serial, pool.reach) = (saved.serial, saved.reach);
        let (place, stash) = (Place::of(pool), checkpoint.state.clone());
        transfers.push(Transfer::Load { area: Area::State, rows: place.rows(), stash, at: saved.stashed_at });
        if let Some(stash) = saved.poses.clone() {
            let rows = 0..place.slots_in_use * pool.footprint().poses;
            transfers.push(Transfer::Load { area: Area::Poses(pool.identity), rows, stash, at: 0 });
        }
        Some([saved.place, place])
    }

    /// Ends a restore or a clearing: `changes` take the place of the commands that wait, and events are dropped.
    pub fn start_anew(&mut self, changes: Outbox, statistics: Statistics) {
        self.outbox.replace_changes(changes);
        // Steps that are still in flight report to the old inbox.
        self.inbox = Default::default();
        self.inbox.list_pools(&self.pools);
        self.inbox.lock().statistics = statistics;
        self.restores += 1;
        self.invalidation.invalidate_all();
    }

    /// A checkpoint that was taken after a lost batch saves the state from before that, so it takes on the batch's work.
    pub(super) fn amend_checkpoints(&self, lost: &Outbox, steps: u32) {
        for transfer in &self.outbox.transfers {
            let Transfer::Taken(progress, _) = transfer else { continue };
            let mut progress = progress.lock();
            if progress.outbox.restores == lost.restores {
                let newer =
                    std::mem::replace(&mut progress.outbox, Outbox { restores: lost.restores, ..lost.changes() });
                progress.outbox.append(newer);
                progress.steps = progress.steps.saturating_sub(steps.into());
            }
        }
    }
}
