//! Whole pools on the move: to other rows as rigs come, grow and go, and into and out of checkpoints and snapshots.
//!
//! The pools always lie in the order of their indices without gaps, so a world's results do not depend on its history.
//! The rows of slots that were never taken are zero.

use std::ops::Range;
use std::sync::Arc;

use super::Simulation;
use super::batch::{Op, Over, Pass, Run, Space};
use super::checkpoint::SharedProgress;
use super::events::Inbox;
use super::layout::*;
use super::pool::Pool;
use super::recorder::Recorder;
use super::stash::Stash;

/// A buffer that a transfer reaches. A pool's own is named by the pool's identity, since that may go meanwhile.
#[derive(Clone, Copy)]
pub(crate) enum Area {
    State,
    Poses(u64),
    Instances(u64),
}

/// Work that a batch does before any command, in the order in which the host asked for it.
#[derive(Clone)]
pub(crate) enum Transfer {
    /// Copies rows to a stash, from its row `at` on.
    Save {
        area: Area,
        rows: Range<u32>,
        stash: Stash,
        at: u32,
    },
    /// The reverse.
    Load {
        area: Area,
        rows: Range<u32>,
        stash: Stash,
        at: u32,
    },
    Clear {
        area: Area,
        rows: Range<u32>,
    },
    /// Writes rows of the state.
    Write {
        at: u32,
        rows: Arc<Vec<Row>>,
    },
    /// Restates the addresses that ragdolls hold of each other. It has the old and the new place of every pool.
    Relocate(Vec<[Place; 2]>),
    /// A checkpoint takes its statistics from an inbox, once the steps before it have reported there.
    Taken(SharedProgress, Inbox),
    /// An inbox starts from a checkpoint's statistics.
    Restored(SharedProgress, Inbox),
}

/// Where a pool's ragdolls are in the state.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub identity: u64,
    pub first_row: u32,
    first_slot: u32,
    stride: u32,
    pub slots_in_use: u32,
    /// Of the bodies that have contacts.
    body_count: u32,
    contact_slots: u32,
}

impl Place {
    pub fn of(pool: &Pool) -> Self {
        Self {
            identity: pool.identity,
            first_row: pool.first_row,
            first_slot: pool.first_slot,
            stride: pool.footprint().state,
            slots_in_use: pool.slots.in_use(),
            body_count: if pool.kind.is_rigid() { pool.rig.bodies().len() as u32 } else { 0 },
            contact_slots: super::bake::rig::contact_slots(&pool.rig),
        }
    }

    pub fn rows(&self) -> Range<u32> {
        self.first_row..self.first_row + self.slots_in_use * self.stride
    }
}

fn has_moved([old, new]: &[Place; 2]) -> bool {
    old.slots_in_use > 0 && (old.first_row, old.first_slot) != (new.first_row, new.first_slot)
}

impl Transfer {
    /// None if no pool has moved.
    pub fn relocation(places: Vec<[Place; 2]>) -> Option<Self> {
        places.iter().any(has_moved).then_some(Self::Relocate(places))
    }
}

impl Simulation {
    /// Lets `change` add, grow and vacate pools, and then lays them all out anew.
    pub fn rearrange(&mut self, change: impl FnOnce(&mut Vec<Pool>)) {
        let before: Vec<Place> = self.pools.iter().map(Place::of).collect();
        change(&mut self.pools);
        let (mut slot, mut row) = (0, 0);
        for pool in &mut self.pools {
            (pool.first_slot, pool.first_row) = (slot, row);
            (slot, row) = (pool.end_slot(), pool.end_row());
        }
        self.peak_state_rows = self.peak_state_rows.max(row);

        let (mut kept, mut vacated) = (Vec::new(), Vec::new());
        for (index, old) in before.into_iter().enumerate() {
            match self.pools.get(index).filter(|pool| pool.identity == old.identity) {
                Some(pool) => kept.push([old, Place::of(pool)]),
                None => vacated.push(old),
            }
        }
        self.queue_moves(kept, vacated);
        self.invalidation.invalidate_atomics();
        self.share_reaches();
        self.inbox.list_pools(&self.pools);
    }

    /// A device cannot copy within one buffer, so the pools go by way of a stash, which a frame's moves share.
    fn queue_moves(&mut self, kept: Vec<[Place; 2]>, mut vacated: Vec<Place>) {
        let stash = self.outbox.moving_stash.get_or_insert_default();
        let (transfers, area) = (&mut self.outbox.transfers, Area::State);
        let (mut loads, mut at) = (Vec::new(), 0);
        for &[old, new] in kept.iter().filter(|places| has_moved(places)) {
            transfers.push(Transfer::Save { area, rows: old.rows(), stash: stash.clone(), at });
            loads.push(Transfer::Load { area, rows: new.rows(), stash: stash.clone(), at });
            vacated.push(old);
            at += old.rows().len() as u32;
        }
        stash.reserve(at);
        let used = vacated.iter().filter(|place| place.slots_in_use > 0);
        transfers.extend(used.map(|place| Transfer::Clear { area, rows: place.rows() }));
        transfers.extend(loads.into_iter().chain(Transfer::relocation(kept)));
    }

    /// Empties a pool's slots from `first` on, and has its picture posed afresh. Call it before the slots are replaced.
    pub fn queue_emptying(&mut self, pool: usize, first: u32) {
        let (pool, transfers) = (&self.pools[pool], &mut self.outbox.transfers);
        let in_use = pool.slots.in_use();
        transfers
            .push(Transfer::Clear { area: Area::State, rows: pool.row_of(first.min(in_use))..pool.row_of(in_use) });
        transfers.push(Transfer::Clear { area: Area::Instances(pool.identity), rows: 0..in_use * INSTANCE_ROWS });
    }

    pub(super) fn record_transfers(&self, recorder: &mut Recorder, transfers: &[Transfer]) {
        let index_of = |identity: u64| self.pools.iter().position(|pool| pool.identity == identity);
        let space_of = |area: Area| match area {
            Area::State => Some(Space::State),
            Area::Poses(identity) => index_of(identity).map(Space::Poses),
            Area::Instances(identity) => index_of(identity).map(Space::Instances),
        };
        for transfer in transfers {
            let batch = &mut recorder.batch;
            match transfer.clone() {
                Transfer::Save { area, rows, stash, at } | Transfer::Load { area, rows, stash, at } => {
                    let Some(space) = space_of(area).filter(|_| !rows.is_empty()) else { continue };
                    let (own, stashed) = ((space, rows.start), (Space::Stash(stash.key()), at));
                    let (from, to) = if let Transfer::Save { .. } = transfer { (own, stashed) } else { (stashed, own) };
                    batch.ops.push(Op::Copy { from, to, rows: rows.len() as u32 });
                    batch.stashes.push(stash);
                }
                Transfer::Clear { area, rows } => {
                    if let Some(space) = space_of(area) {
                        batch.clear(space, rows);
                    }
                }
                Transfer::Write { at, rows } => batch.write(Space::State, at, &rows),
                // A dispatch needs a pool's bindings, and without a pool nothing is left to restate.
                Transfer::Relocate(_) if self.pools.is_empty() => {}
                Transfer::Relocate(places) => record_relocation(recorder, &places),
                Transfer::Taken(progress, inbox) => {
                    batch.readers.push(Box::new(move |_| {
                        let statistics = inbox.lock().statistics;
                        progress.lock().statistics = statistics;
                    }));
                }
                Transfer::Restored(progress, inbox) => {
                    batch.readers.push(Box::new(move |_| {
                        let statistics = progress.lock().statistics;
                        inbox.lock().statistics = statistics;
                    }));
                }
            }
        }
    }
}

fn record_relocation(recorder: &mut Recorder, places: &[[Place; 2]]) {
    let record = |[old, new]: &[Place; 2]| PoolMove {
        old_row: old.first_row,
        rows: old.rows().len() as u32,
        new_row: new.first_row,
        ..PoolMove::default()
    };
    let records: Vec<PoolMove> = places.iter().map(record).collect();
    recorder.reuse_sent_rows();
    let (moves, move_count) = (recorder.send(bytemuck::cast_slice(&records)), records.len() as u32);
    let run = |[_, new]: &[Place; 2]| Run {
        pool: 0,
        params: PoolParams {
            domain: DOMAIN_RANGE,
            first: new.first_row,
            stride: new.stride,
            lanes: new.slots_in_use,
            first_slot: new.first_slot,
            body_count: new.body_count,
            contact_slots: new.contact_slots,
            moves,
            move_count,
            ..PoolParams::default()
        },
    };
    let pass = Pass::new(Kernel::Relocate, Over::Ragdolls);
    recorder.batch.direct(recorder.params, places.iter().map(run).collect(), vec![pass]);
}
