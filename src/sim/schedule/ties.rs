//! The passes of holds and cuts. A world that has neither gets none of them.

use crate::sim::Simulation;
use crate::sim::batch::{Over, Pass, Run, Space};
use crate::sim::layout::*;
use crate::sim::recorder::Recorder;
use crate::sim::ties::Lanes;

impl Simulation {
    pub(super) fn tie_runs(&self, recorder: &Recorder, lanes: &Lanes) -> Vec<Run> {
        lanes.iter().map(|(pool, rows)| recorder.in_table(&self.pools[*pool], rows.clone())).collect()
    }

    /// Each of these reads what other lanes wrote in the one before, so each is a phase.
    fn record_tie_pass(&self, recorder: &mut Recorder, lanes: &Lanes, kernel: Kernel, mode: PassMode) {
        if !lanes.is_empty() {
            let runs = self.tie_runs(recorder, lanes);
            recorder.batch.direct(recorder.params, runs, vec![Pass::new(kernel, Over::Ragdolls).mode(mode)]);
        }
    }

    /// Makes room in the atomics buffer for the ends and the joints' loads.
    pub(super) fn reserve_for_ties(&self, recorder: &mut Recorder) {
        let lists = &self.tie_lists;
        if lists.end_count > 0 {
            let first = recorder.reserve_unwritten_atomics((lists.end_count * END_ROWS + 1) * WORDS_PER_ROW);
            recorder.params.ends = first.div_ceil(WORDS_PER_ROW);
            recorder.params.options |= OPTION_HOLDS;
        }
        for pool in lists.weighed.iter().map(|&index| &self.pools[index]) {
            let words = pool.slots.in_use() * pool.rig.bodies().len() as u32;
            let first = recorder.reserve_unwritten_atomics(words);
            recorder.loads.insert(pool.index, first..first + words);
            recorder.params.options |= OPTION_WEIGH_JOINTS;
        }
    }

    /// After commands with `PassMode::Posing`, and otherwise after a step.
    pub(super) fn record_cuts(&self, recorder: &mut Recorder, mode: PassMode) {
        self.record_tie_pass(recorder, &self.tie_lists.sources, Kernel::Cut, mode);
        self.record_tie_pass(recorder, &self.tie_lists.severable, Kernel::CloseCuts, mode);
    }

    pub(super) fn record_seating(&self, recorder: &mut Recorder) {
        self.record_tie_pass(recorder, &self.tie_lists.holders, Kernel::FindSeats, PassMode::Plain);
        self.record_tie_pass(recorder, &self.tie_lists.seated, Kernel::TakeSeat, PassMode::Plain);
    }

    pub(super) fn record_ties_before_solving(&self, recorder: &mut Recorder) {
        for words in recorder.loads.values() {
            recorder.batch.clear(Space::Atomics, words.clone());
        }
        for mode in [PassMode::Waking, PassMode::Plain] {
            self.record_tie_pass(recorder, &self.tie_lists.tied, Kernel::Tie, mode);
        }
    }

    pub(super) fn record_ties_after_solving(&self, recorder: &mut Recorder) {
        if !self.tie_lists.weighed.is_empty() {
            self.record_cuts(recorder, PassMode::Plain);
        }
        self.record_tie_pass(recorder, &self.tie_lists.tied, Kernel::Untie, PassMode::Plain);
        self.record_seating(recorder);
    }
}
