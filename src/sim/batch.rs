//! A frame's work as a list of plain operations, which either back end carries out.

use std::ops::Range;

use super::layout::*;
use super::stash::Stash;

/// Turns the batch's results into an answer.
pub(crate) type Reader = Box<dyn FnOnce(&[Row]) + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Table,
    Atomics,
    Results,
    /// Of one pool.
    Poses(usize),
    State,
    /// Of one pool. After they are cleared, the picture is posed with no previous frame.
    Instances(usize),
    /// These two are outputs of one pool.
    Palette(usize),
    ShownBodies(usize),
    /// With its [key](Stash::key).
    Stash(usize),
    /// A pool's two steering buffers, which only the GPU has.
    Orders(usize),
    Sensed(usize),
}

/// What the second index of a kernel runs over.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Over {
    Ragdolls,
    Bodies,
    Joints,
    Count(u32),
    /// Nothing: each body has an invocation, in the same workgroup as the rest of its ragdoll.
    Teams,
    /// Nothing: each ragdoll has an equal share of a workgroup.
    Searchers,
}

/// One run of a kernel over all the pools of a phase.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pass {
    pub kernel: Kernel,
    over: Over,
    substep: u32,
    part: u32,
    mode: PassMode,
    /// `OPTION_` bits, on top of those of the batch.
    options: u32,
    /// Whether it must wait until every touching ragdoll has finished the pass before. A GPU waits in any case.
    #[cfg_attr(not(feature = "cpu"), allow(dead_code))]
    pub waits_for_crowd: bool,
}

impl Pass {
    pub fn new(kernel: Kernel, over: Over) -> Self {
        Self { kernel, over, substep: 0, part: 0, mode: PassMode::Plain, options: 0, waits_for_crowd: false }
    }

    pub fn mode(self, mode: PassMode) -> Self {
        Self { mode, ..self }
    }

    pub fn option(self, option: u32, on: bool) -> Self {
        Self { options: self.options | if on { option } else { 0 }, ..self }
    }

    pub fn substep(self, substep: u32) -> Self {
        Self { substep, ..self }
    }

    pub fn part(self, part: u32) -> Self {
        Self { part, ..self }
    }

    pub fn after_crowd(self) -> Self {
        Self { waits_for_crowd: true, ..self }
    }

    /// Its parameters, given those of its phase.
    pub fn params(&self, phase: &Params) -> Params {
        let options = phase.options | self.options;
        Params { substep: self.substep, part: self.part, mode: self.mode as u32, options, ..*phase }
    }

    /// How far its second index runs.
    pub fn index_count(&self, pool: &PoolParams) -> u32 {
        match self.over {
            Over::Ragdolls | Over::Teams | Over::Searchers => 1,
            Over::Bodies => pool.body_count,
            Over::Joints => pool.joint_count,
            Over::Count(count) => count,
        }
    }

    /// How many ragdolls share a workgroup, where each has several invocations in it.
    pub fn team_size(&self, pool: &PoolParams) -> Option<u32> {
        match self.over {
            Over::Teams => Some((WORKGROUP_LANES / pool.body_count).min(MOST_TEAM_RAGDOLLS)),
            Over::Searchers => Some(MOST_TEAM_RAGDOLLS),
            _ => None,
        }
    }
}

/// The lanes of one pool.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    /// Lanes that are no ragdolls name pool 0, which need not exist.
    pub pool: usize,
    pub params: PoolParams,
}

impl Run {
    /// The same pool with only the ragdolls that `enlist` put on one list. The lists fill the words of the pool's
    /// slots in pairs, one from each end.
    pub fn on_list(&self, list: u32) -> Self {
        let Self { pool, params } = *self;
        let (first, list_counts) = (params.lists + list / 2 * params.lanes, params.counts + list);
        Self { pool, params: PoolParams { domain: DOMAIN_LIST, first, list_counts, ..params } }
    }
}

/// Where a phase's ragdolls come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// A range, or rows of the table.
    Direct,
    /// The lists that `enlist` filled. Only these lanes have scratch.
    Solved,
    Kinematic,
    /// Every slot, with the outputs bound.
    Picture,
}

/// Passes that run in order over the same lanes. A phase starts when the one before has ended everywhere.
pub(crate) struct Phase {
    #[cfg_attr(not(feature = "cpu"), allow(dead_code))]
    pub source: Source,
    pub params: Params,
    pub runs: Vec<Run>,
    pub passes: Vec<Pass>,
    /// Ragdolls that must wait for each other although they may be no neighbours. A GPU waits in any case.
    #[cfg_attr(not(feature = "cpu"), allow(dead_code))]
    pub tied_slots: Vec<[u32; 2]>,
}

#[allow(clippy::large_enum_variant, reason = "most operations are phases, and a box would cost each an allocation")]
pub(crate) enum Op {
    /// Copies rows of [`Batch::data`].
    Write {
        space: Space,
        at: u32,
        data: Range<usize>,
    },
    /// Zeroes words of the atomics buffer or rows of the results, state or instances.
    Clear {
        space: Space,
        range: Range<u32>,
    },
    /// Copies rows between two buffers, each given with a first row.
    Copy {
        from: (Space, u32),
        to: (Space, u32),
        rows: u32,
    },
    Phase(Phase),
}

#[derive(Default)]
pub(crate) struct Batch {
    pub ops: Vec<Op>,
    /// These wait until the picture has been posed.
    pub after_picture: Vec<Op>,
    pub data: Vec<Row>,
    /// All that its operations name.
    pub stashes: Vec<Stash>,
    pub steps: u32,
    /// The operations of the last of them.
    pub last_step: Range<usize>,
    /// How large the buffers must be.
    pub table_rows: u32,
    pub atomics_words: u32,
    pub result_rows: u32,
    /// How many rows of the results are used at all, if that is more than are read back.
    pub borrowed_result_rows: u32,
    pub readers: Vec<Reader>,
}

impl Batch {
    /// Hands the results to everyone who asked for some.
    pub fn deliver(readers: Vec<Reader>, results: &[Row]) {
        readers.into_iter().for_each(|reader| reader(results));
    }

    pub fn write(&mut self, space: Space, at: u32, rows: &[Row]) {
        let (start, end) = (self.data.len(), self.data.len() + rows.len());
        self.data.extend_from_slice(rows);
        match self.ops.last_mut() {
            Some(Op::Write { space: last, at: last_at, data })
                if *last == space && *last_at + data.len() as u32 == at =>
            {
                data.end = end
            }
            _ if rows.is_empty() => {}
            _ => self.ops.push(Op::Write { space, at, data: start..end }),
        }
    }

    pub fn clear(&mut self, space: Space, range: Range<u32>) {
        if !range.is_empty() {
            self.ops.push(Op::Clear { space, range });
        }
    }

    pub fn phase(&mut self, source: Source, params: Params, mut runs: Vec<Run>, passes: Vec<Pass>) {
        runs.retain(|run| run.params.lanes > 0);
        if !runs.is_empty() {
            self.ops.push(Op::Phase(Phase { source, params, runs, passes, tied_slots: Vec::new() }));
        }
    }

    pub fn direct(&mut self, params: Params, runs: Vec<Run>, passes: Vec<Pass>) {
        self.phase(Source::Direct, params, runs, passes);
    }
}
