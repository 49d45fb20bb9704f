//! Runs a phase's kernels over blocks of lanes, on as many threads as there are.
//!
//! A GPU takes every ragdoll through one kernel before the next. A CPU does better to take one block through all the
//! kernels while its scratch is in the cache. Only the blocks of one island must wait for each other.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use fearless_simd::Level;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::islands::{self, Member};
use super::lanes::{CROWDED, Far, Lanes, ParamWords, WideRow};
use super::memory::Memory;
use super::rows::MOST_LANES;
use super::stopwatch::Stopwatch;
use super::vectors::{Mask, Words};
use crate::sim::batch::{Pass, Phase, Run, Source};
use crate::sim::layout::{
    ABSENCE_AT, Absence, DOMAIN_TABLE, LIST_CHEAP, LIST_FULL, LIST_KINEMATIC, PROPORTIONS_AT, Params, PoolParams,
    Proportions, SLOT_EFFORT, SLOT_WORDS,
};
use crate::{Error, Result};

#[allow(unused, clippy::all, reason = "generated from the shaders")]
mod kernels {
    use fearless_simd::Simd;

    use crate::cpu::lanes::Lanes;
    use crate::cpu::vectors::{Floats, Mask, Words};
    use crate::sim::layout::Kernel;

    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

/// Light kernels are handed to threads in runs of this many blocks.
const LIGHT_BLOCKS_PER_TASK: usize = 16;

pub trait Engine: Send + Sync {
    /// With `parallel`, it must be called inside the thread pool.
    fn run(&mut self, memory: &Memory, phase: &Phase, parallel: bool);
    fn lanes(&self) -> usize;
    fn scratch_bytes(&self) -> usize;
    fn stopwatch(&mut self) -> &mut Stopwatch;
}

/// The engine for the widest vectors that this CPU has, of those that were compiled.
pub fn widest() -> Result<Box<dyn Engine>> {
    fn boxed<S: Simd>(simd: S) -> Box<dyn Engine> {
        Box::new(WideEngine { simd, spare: Mutex::default(), stopwatch: Stopwatch::default() })
    }
    let level = Level::new();
    // Listed by hand because each level costs compile time, and the two SSE levels are not worth one each.
    #[cfg(target_arch = "x86_64")]
    let engines = [
        #[cfg(simd = "avx512")]
        level.as_avx512().map(boxed),
        #[cfg(simd = "avx2")]
        level.as_avx2().map(boxed),
        #[cfg(simd = "sse2")]
        level.as_sse2().map(boxed),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let engines = [Some(fearless_simd::dispatch!(level, simd => boxed(simd)))];
    engines
        .into_iter()
        .flatten()
        .next()
        .ok_or_else(|| Error::invalid("SINEW_SIMD", "this CPU lacks the level that was built"))
}

struct WideEngine<S: Simd> {
    simd: S,
    /// Scratch that no block is using. The last one returned is the likeliest to be in the cache.
    spare: Mutex<Vec<Vec<WideRow<S>>>>,
    stopwatch: Stopwatch,
}

/// The ragdolls of one vector.
struct Block<'a, S: Simd> {
    params: &'a Params,
    run: &'a Run,
    first_lane: u32,
    items: [u32; MOST_LANES],
    count: usize,
    scratch: Vec<WideRow<S>>,
}

impl<S: Simd> Engine for WideEngine<S> {
    fn run(&mut self, memory: &Memory, phase: &Phase, parallel: bool) {
        let listed = |marks: &[u8]| -> Vec<Member> {
            let lists = (0..phase.runs.len()).flat_map(|run| marks.iter().map(move |&mark| (run, mark)));
            lists.flat_map(|(run, mark)| take_list(memory, &phase.runs, run, mark)).collect()
        };
        let blocks = |members: &[Member]| -> Vec<Block<'_, S>> {
            let of_list = |list: &[Member]| {
                let rows: Vec<u32> = list.iter().map(|member| member.row).collect();
                Block::all(&phase.params, &phase.runs[list[0].run], &rows)
            };
            members.chunk_by(|a, b| (a.run, a.mark) == (b.run, b.mark)).flat_map(of_list).collect()
        };
        let [full, cheap, kinematic] = [LIST_FULL, LIST_CHEAP, LIST_KINEMATIC].map(|list| list as u8 + 1);
        match phase.source {
            Source::Solved => {
                let crowded = listed(&[full | CROWDED, cheap | CROWDED]);
                let mut groups = islands::groups(memory, phase, crowded, S::u32s::LEN);
                let segments: Vec<&[Pass]> = phase.passes.chunk_by(|_, next| !next.waits_for_crowd).collect();
                each(&mut groups, parallel, 1, |group| {
                    let mut blocks = blocks(group);
                    for (index, passes) in segments.iter().enumerate() {
                        let is_last = index + 1 == segments.len();
                        each(&mut blocks, parallel, 1, |block| self.solve(memory, block, passes, is_last));
                    }
                });
                // A block sweeps until its last lane has settled, so those that took equally long go together.
                let mut alone = listed(&[full, cheap]);
                let effort =
                    |slot: u32| &memory.atomics[(phase.params.slots + slot * SLOT_WORDS + SLOT_EFFORT) as usize];
                alone.sort_by_cached_key(|member| (member.run, member.mark, effort(member.slot).load(Relaxed)));
                let mut alone = blocks(&alone);
                each(&mut alone, parallel, 1, |block| self.solve(memory, block, &phase.passes, true));
            }
            Source::Kinematic => {
                let mut blocks = blocks(&listed(&[kinematic]));
                each(&mut blocks, parallel, 2, |block| self.run_block(memory, block, &phase.passes));
            }
            Source::Direct | Source::Picture => {
                let mut blocks: Vec<_> =
                    phase.runs.iter().flat_map(|run| Block::all(&phase.params, run, &items(memory, run))).collect();
                each(&mut blocks, parallel, LIGHT_BLOCKS_PER_TASK, |block| {
                    self.run_block(memory, block, &phase.passes)
                });
            }
        }
    }

    fn stopwatch(&mut self) -> &mut Stopwatch {
        &mut self.stopwatch
    }

    fn lanes(&self) -> usize {
        S::u32s::LEN
    }

    fn scratch_bytes(&self) -> usize {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner).iter().map(|rows| size_of_val(rows.as_slice())).sum()
    }
}

fn each<T: Send>(blocks: &mut [T], parallel: bool, least: usize, work: impl Fn(&mut T) + Sync + Send) {
    if parallel && blocks.len() > least {
        blocks.par_iter_mut().with_min_len(least).for_each(work);
    } else {
        blocks.iter_mut().for_each(work);
    }
}

fn items(memory: &Memory, run: &Run) -> Vec<u32> {
    let params = &run.params;
    if params.domain == DOMAIN_TABLE {
        return memory.table[params.first as usize..][..params.lanes as usize].iter().map(|row| row[0]).collect();
    }
    (0..params.lanes).map(|lane| params.first + lane * params.stride).collect()
}

/// The ragdolls that `enlist` gave this mark, which is taken off them.
fn take_list<'a>(memory: &'a Memory, runs: &[Run], run: usize, mark: u8) -> impl Iterator<Item = Member> + use<'a> {
    let (pool, PoolParams { lanes, first_slot, .. }) = (&memory.pools[runs[run].pool], runs[run].params);
    (0..lanes).zip(&pool.lists).filter(move |(_, list)| list.load(Relaxed) == mark).map(move |(slot, list)| {
        list.store(0, Relaxed);
        Member { run, mark, slot: first_slot + slot, row: pool.first_row + slot * pool.footprint.state }
    })
}

impl<'a, S: Simd> Block<'a, S> {
    fn all(params: &'a Params, run: &'a Run, items: &[u32]) -> Vec<Self> {
        let block = |(index, chunk): (usize, &[u32])| {
            let mut items = [0; MOST_LANES];
            items[..chunk.len()].copy_from_slice(chunk);
            Self {
                params,
                run,
                first_lane: (index * S::u32s::LEN) as u32,
                items,
                count: chunk.len(),
                scratch: Vec::new(),
            }
        };
        items.chunks(S::u32s::LEN).enumerate().map(block).collect()
    }
}

impl<S: Simd> WideEngine<S> {
    /// Runs passes that need scratch, which the block keeps until its last.
    fn solve(&self, memory: &Memory, block: &mut Block<'_, S>, passes: &[Pass], is_last: bool) {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        if block.scratch.is_empty() {
            let footprint = memory.pools[block.run.pool].footprint;
            block.scratch = spare().pop().unwrap_or_default();
            let rows = block.scratch.len().max((footprint.scratch + footprint.contacts) as usize);
            block.scratch.resize(rows, [S::u32s::splat(self.simd, 0); 4]);
            #[cfg(test)]
            if memory.poisons_scratch {
                block.scratch.fill([S::u32s::splat(self.simd, u32::MAX); 4]);
            }
        }
        self.run_block(memory, block, passes);
        if is_last {
            spare().push(std::mem::take(&mut block.scratch));
        }
    }

    fn proportions(&self, memory: &Memory, block: &Block<'_, S>) -> [S::f32s; 3] {
        let mut factors = [[1.0; MOST_LANES]; 3];
        for lane in (0..block.count).take_while(|_| block.run.params.is_varied != 0) {
            let row = &memory.state[(block.items[lane] + PROPORTIONS_AT) as usize];
            let Proportions { size, mass, kept, .. } = bytemuck::cast(row.get());
            (factors[0][lane], factors[1][lane], factors[2][lane]) = (size, mass, kept);
        }
        factors.map(|factors| S::f32s::from_slice(self.simd, &factors[..S::f32s::LEN]))
    }

    fn absent_bodies(&self, memory: &Memory, block: &Block<'_, S>) -> [S::u32s; 2] {
        let mut bits = [[0; MOST_LANES]; 2];
        for lane in (0..block.count).take_while(|_| block.run.params.is_cut != 0) {
            let Absence { low, high, .. } =
                bytemuck::cast(memory.state[(block.items[lane] + ABSENCE_AT) as usize].get());
            (bits[0][lane], bits[1][lane]) = (low, high);
        }
        bits.map(|bits| S::u32s::from_slice(self.simd, &bits[..S::u32s::LEN]))
    }

    fn run_block(&self, memory: &Memory, block: &mut Block<'_, S>, passes: &[Pass]) {
        let pool = memory.pools.get(block.run.pool).unwrap_or(&memory.no_pool);
        let (proportions, absent_bodies) = (self.proportions(memory, block), self.absent_bodies(memory, block));
        let cells = Cell::from_mut(block.scratch.as_mut_slice()).as_slice_of_cells();
        let (scratch, contacts) = cells.split_at(cells.len().min(pool.footprint.scratch as usize));
        let far = Far { memory, pool, first_lane: block.first_lane, proportions, absent_bodies };
        let on = Mask(S::mask32s::from_bitmask(self.simd, (1 << block.count) - 1));
        let items = Words(S::u32s::from_slice(self.simd, &block.items[..S::u32s::LEN]));
        let mut words: ParamWords = [0; _];
        words[size_of::<Params>() / 4..].copy_from_slice(bytemuck::cast_slice(&[block.run.params]));
        for pass in passes {
            words[..size_of::<Params>() / 4].copy_from_slice(bytemuck::cast_slice(&[pass.params(block.params)]));
            let count = pass.index_count(&block.run.params);
            let lanes = Lanes { simd: self.simd, params: &words, table: &memory.table, scratch, contacts, far: &far };
            let started = self.stopwatch.start();
            kernels::run(pass.kernel, lanes, on, items, count.cast_signed());
            self.stopwatch.end_kernel(started, pass.kernel);
        }
    }
}
