//! Builds a batch, and hands out the rows and words that last only as long as that.

use std::collections::BTreeMap;
use std::ops::Range;

use super::atomics::AtomicsLayout;
use super::bake;
use super::batch::{Batch, Over, Pass, Run, Space};
use super::layout::*;
use super::pool::Pool;
use super::table::Table;

/// What a frame sends goes after the table's lasting rows, and likewise in the atomics buffer.
pub(crate) struct Recorder {
    pub batch: Batch,
    /// What all dispatches from here on share.
    pub params: Params,
    pub(super) atomics: AtomicsLayout,
    /// Where the words of the rays' tree of ragdolls start, and whether it holds them all.
    pub ragdoll_tree: Option<(u32, bool)>,
    /// Where the loads on each pool's joints are in the atomics buffer, for the pools whose joints may break.
    pub(super) loads: BTreeMap<usize, Range<u32>>,
    /// How many of the table's rows outlast the batch.
    lasting_rows: u32,
    /// Where the next rows that are sent go.
    next_row: u32,
}

impl Recorder {
    pub(super) fn new(steps: u32, params: Params, atomics: AtomicsLayout, table: &Table) -> Self {
        let AtomicsLayout { grid, buckets, newcomers, newcomers_buckets, slots, collider_impulses, words, .. } =
            atomics;
        let (grid_mask, newcomers_mask) = (buckets - 1, newcomers_buckets - 1);
        Self {
            batch: Batch { steps, atomics_words: words, table_rows: table.len(), ..Batch::default() },
            params: Params { grid, grid_mask, newcomers, newcomers_mask, slots, collider_impulses, ..params },
            atomics,
            ragdoll_tree: None,
            loads: BTreeMap::new(),
            lasting_rows: table.len(),
            next_row: table.len(),
        }
    }

    pub fn send_table_changes(&mut self, table: &mut Table) {
        for range in table.take_changes() {
            self.batch.write(Space::Table, range.start, table.rows(range));
        }
    }

    /// Lets the next rows overwrite those sent so far, which no later pass may read.
    pub fn reuse_sent_rows(&mut self) {
        self.next_row = self.lasting_rows;
    }

    /// Returns where in the table the rows will be.
    pub fn send(&mut self, rows: &[Row]) -> u32 {
        let at = self.reserve_sent_rows(rows.len() as u32);
        self.batch.write(Space::Table, at, rows);
        at
    }

    /// The same for rows that come from another buffer.
    pub fn reserve_sent_rows(&mut self, rows: u32) -> u32 {
        self.next_row += rows;
        self.batch.table_rows = self.batch.table_rows.max(self.next_row);
        self.next_row - rows
    }

    pub fn reserve_results(&mut self, rows: u32) -> u32 {
        self.batch.result_rows += rows;
        self.batch.result_rows - rows
    }

    /// The words are zeroed.
    pub fn reserve_atomics(&mut self, words: u32) -> u32 {
        let at = self.reserve_unwritten_atomics(words);
        self.batch.clear(Space::Atomics, at..at + words);
        at
    }

    pub fn reserve_unwritten_atomics(&mut self, words: u32) -> u32 {
        self.batch.atomics_words += words;
        self.batch.atomics_words - words
    }

    /// Returns where in the results the rows will be.
    pub fn copy_atomics(&mut self, first: u32, rows: u32) -> u32 {
        let results = self.reserve_results(rows);
        let params =
            PoolParams { domain: DOMAIN_RANGE, first, stride: WORDS_PER_ROW, lanes: rows, ..PoolParams::default() };
        let pass = Pass::new(Kernel::CopyAtomics, Over::Ragdolls);
        self.batch.direct(Params { results, ..self.params }, vec![Run { pool: 0, params }], vec![pass]);
        results
    }

    /// A lane for each slot of a pool.
    pub fn slots_of(&self, pool: &Pool) -> Run {
        let params = PoolParams {
            domain: DOMAIN_RANGE,
            first: pool.first_row,
            stride: pool.footprint().state,
            lanes: pool.slots.in_use(),
            rig: pool.rig_at,
            body_count: pool.rig.bodies().len() as u32,
            joint_count: pool.rig.skin().joints().len() as u32,
            bone_count: pool.footprint().poses / BONE_POSE_ROWS,
            clips: pool.clips_at.start,
            first_slot: pool.first_slot,
            counts: AtomicsLayout::counts_of(pool.index),
            lists: self.atomics.lists_of(pool),
            scratch_rows: pool.footprint().scratch,
            contact_rows: pool.footprint().contacts,
            particles: pool.kind.cloud_at(),
            levels: pool.levels,
            reach: pool.reach,
            is_varied: (pool.is_cut || !pool.proportions.is_empty()).into(),
            is_cut: pool.is_cut.into(),
            prop: pool.rig.box_extents().map_or(u32::from(pool.rig.is_prop()) * PROP_ROUND, |_| PROP_BOX),
            contact_slots: bake::rig::contact_slots(&pool.rig),
            loads: self.loads.get(&pool.index).map_or(0, |words| words.start),
            capacity: pool.capacity,
            ..PoolParams::default()
        };
        Run { pool: pool.index, params }
    }

    pub fn all_slots<'a>(&self, pools: impl IntoIterator<Item = &'a Pool>) -> Vec<Run> {
        pools.into_iter().map(|pool| self.slots_of(pool)).collect()
    }

    /// A lane for each row, whose first word is a ragdoll's address.
    pub fn listed(&mut self, pool: &Pool, rows: &[Row]) -> Run {
        let first = self.send(rows);
        self.in_table(pool, first..first + rows.len() as u32)
    }

    /// The same for rows that are in the table already.
    pub fn in_table(&self, pool: &Pool, rows: Range<u32>) -> Run {
        let (first, lanes) = (rows.start, rows.len() as u32);
        Run {
            pool: pool.index,
            params: PoolParams { domain: DOMAIN_TABLE, first, lanes, ..self.slots_of(pool).params },
        }
    }
}
