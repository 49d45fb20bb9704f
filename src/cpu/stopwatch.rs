//! Times the CPU back end's stages.
//!
//! A block goes through many kernels while its scratch is in the cache, so stages do not follow one another in time.
//! Each thread times its own kernels, and an operation's wall time is shared out in proportion.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use web_time::Instant;

use crate::profile::{Clock, Profile, Stage, StageTimes, Timing};
use crate::sim::layout::Kernel;

pub struct Stopwatch {
    pub is_on: bool,
    /// Over all threads, since the operation began.
    kernel_nanos: [AtomicU64; Kernel::NAMES.len()],
    /// Of the batch so far.
    stages: StageTimes,
    pub profile: Profile,
}

impl Default for Stopwatch {
    fn default() -> Self {
        let kernel_nanos = std::array::from_fn(|_| AtomicU64::default());
        Self { is_on: false, kernel_nanos, stages: StageTimes::default(), profile: Profile::default() }
    }
}

impl Stopwatch {
    /// The start of something to time, if timing is on.
    pub fn start(&self) -> Option<Instant> {
        self.is_on.then(Instant::now)
    }

    pub fn end_kernel(&self, started: Option<Instant>, kernel: Kernel) {
        if let Some(started) = started {
            self.kernel_nanos[kernel as usize].fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        }
    }

    pub fn end_operation(&mut self, started: Option<Instant>) {
        let Some(elapsed) = started.map(|started| started.elapsed()) else { return };
        let nanos = self.kernel_nanos.each_mut().map(|nanos| std::mem::take(nanos.get_mut()));
        let sum: u64 = nanos.iter().sum();
        if sum == 0 {
            self.stages[Stage::Transfer as usize] += elapsed;
        }
        for (kernel, nanos) in Kernel::ALL.into_iter().zip(nanos).filter(|&(_, nanos)| nanos > 0) {
            self.stages[Stage::of(kernel) as usize] += elapsed.mul_f64(nanos as f64 / sum as f64);
        }
    }

    /// Whatever the batch took since `started` beyond its operations was the host's.
    pub fn end_batch(&mut self, started: Option<Instant>, steps: u32) {
        let Some(elapsed) = started.map(|started| started.elapsed()) else { return };
        let stages = std::mem::take(&mut self.stages);
        let total: Duration = stages.iter().sum();
        let host = elapsed.saturating_sub(total);
        self.profile.add(Some(Timing { clock: Clock::Wall, steps, host, total, stages: Some(stages) }));
    }
}

impl super::CpuWorld {
    /// Starts or stops timing every `advance` and `step`, and every posing of the picture. It costs a few percent.
    pub fn set_profiling(&mut self, on: bool) {
        self.engine.stopwatch().is_on = on;
    }

    /// Takes what has been [timed](Self::set_profiling).
    pub fn take_profile(&mut self) -> Profile {
        std::mem::take(&mut self.engine.stopwatch().profile)
    }
}
