//! Times the GPU back end's stages: by timestamps around each stage's pass, or else by waiting for the device.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;
use wgpu::BufferUsages as Usage;

use super::device::buffer;
use super::plan::{Dispatch, Plan};
use crate::profile::{Clock, Profile, Stage, StageTimes, Timing};

const QUERIES: u32 = wgpu::QUERY_SET_MAX_QUERIES;
const QUERY_BYTES: u64 = wgpu::QUERY_SIZE as u64;
/// On Metal a pass costs two command buffers, and wgpu gives the device up at 4,096 that are not yet submitted. The
/// unfinished batches of a world may spend half of those on a pass for each stage.
const MOST_STAGE_PASSES: usize = 1024;

/// One batch's queries, and the buffers that they come back through.
struct QueryBuffers {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: wgpu::Buffer,
}

#[derive(Default)]
struct Shared {
    spare: Vec<QueryBuffers>,
    profile: Profile,
    last_read: LastRead,
}

/// The last batch whose timestamps came back.
#[derive(Clone, Copy, Default, PartialEq)]
struct LastRead {
    number: u64,
    was_usable: bool,
}

/// The last batch that was timed.
#[derive(Clone, Copy, Default)]
struct LastBatch {
    number: u64,
    steps: u32,
    /// How long the host took to record it.
    host: Duration,
    has_timestamps: bool,
}

#[derive(Default)]
pub struct Timer {
    is_on: bool,
    shared: Arc<Mutex<Shared>>,
    last: LastBatch,
    /// How many of [`MOST_STAGE_PASSES`] are taken.
    stage_passes: Arc<AtomicUsize>,
}

/// One batch's share of [`MOST_STAGE_PASSES`], which it gives back once it has run or its encoder is dropped.
struct StagePasses {
    count: usize,
    taken: Arc<AtomicUsize>,
}

impl Drop for StagePasses {
    fn drop(&mut self) {
        self.taken.fetch_sub(self.count, Relaxed);
    }
}

/// The timing of a batch that is being recorded.
pub struct Recording {
    started: Option<Instant>,
    buffers: Option<QueryBuffers>,
    /// None if the stages share their passes, so that only the total is known.
    stage_passes: Option<StagePasses>,
    /// Of each pass so far.
    stages: Vec<Stage>,
}

impl Recording {
    /// Whether each stage needs a pass of its own.
    pub fn splits_passes(&self) -> bool {
        self.stage_passes.is_some()
    }

    pub fn next_pass(&mut self, stage: Stage) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let (buffers, first) = (self.buffers.as_ref()?, 2 * self.stages.len() as u32);
        self.stages.push(stage);
        (first < QUERIES).then_some(wgpu::ComputePassTimestampWrites {
            query_set: &buffers.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Timer {
    pub fn begin(&self, device: &wgpu::Device) -> Recording {
        let new = || QueryBuffers {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("sinew timestamps"),
                ty: wgpu::QueryType::Timestamp,
                count: QUERIES,
            }),
            resolved: buffer(
                device,
                "sinew timestamps",
                u64::from(QUERIES) * QUERY_BYTES,
                Usage::QUERY_RESOLVE | Usage::COPY_SRC,
            ),
            readback: buffer(
                device,
                "sinew timestamps",
                u64::from(QUERIES) * QUERY_BYTES,
                Usage::MAP_READ | Usage::COPY_DST,
            ),
        };
        let has_timestamps = self.is_on && device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let buffers = has_timestamps.then(|| lock(&self.shared).spare.pop()).map(|spare| spare.unwrap_or_else(new));
        Recording { started: self.is_on.then(Instant::now), buffers, stage_passes: None, stages: Vec::new() }
    }

    /// Gives each stage of a timed batch a pass of its own, if so many passes can be spared.
    pub fn choose_passes(&self, recording: &mut Recording, plan: &Plan) {
        if recording.buffers.is_none() {
            return;
        }
        let passes = |between_copies: &[Vec<Dispatch>]| {
            let stages: Vec<Stage> = between_copies.iter().flatten().map(|one| Stage::of(one.kernel)).collect();
            stages.chunk_by(Stage::eq).count()
        };
        let count = plan.dispatches.split(Vec::is_empty).map(passes).sum();
        if self.stage_passes.load(Relaxed) + count <= MOST_STAGE_PASSES {
            self.stage_passes.fetch_add(count, Relaxed);
            recording.stage_passes = Some(StagePasses { count, taken: self.stage_passes.clone() });
        }
    }

    /// Has the batch's timestamps delivered once the encoder has run.
    pub fn end(&mut self, recording: Recording, encoder: &mut wgpu::CommandEncoder, queue: &wgpu::Queue, steps: u32) {
        let Recording { started: Some(started), buffers, stage_passes, stages } = recording else { return };
        let (number, host) = (self.last.number + 1, started.elapsed());
        self.last = LastBatch { number, steps, host, has_timestamps: buffers.is_some() && !stages.is_empty() };
        let Some(buffers) = buffers else { return };
        if stages.is_empty() {
            return lock(&self.shared).spare.push(buffers);
        }
        let count = (2 * stages.len() as u32).min(QUERIES);
        let bytes = u64::from(count) * QUERY_BYTES;
        encoder.resolve_query_set(&buffers.queries, 0..count, &buffers.resolved, 0);
        encoder.copy_buffer_to_buffer(&buffers.resolved, 0, &buffers.readback, 0, bytes);

        let (readback, shared, period) = (buffers.readback.clone(), self.shared.clone(), queue.get_timestamp_period());
        encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, ..bytes, move |mapped| {
            let view = mapped.ok().and_then(|()| buffers.readback.get_mapped_range(..bytes).ok());
            let ticks =
                view.map(|view| view.as_chunks().0.iter().map(|tick| u64::from_le_bytes(*tick)).collect::<Vec<_>>());
            let times = ticks.as_deref().and_then(|ticks| stage_times(&stages, ticks, period));
            let has_stages = stage_passes.is_some();
            drop(stage_passes);
            let timing = |stages: StageTimes| Timing {
                clock: Clock::Timestamps,
                steps,
                host,
                total: stages.iter().sum(),
                stages: has_stages.then_some(stages),
            };
            if ticks.is_some() {
                buffers.readback.unmap();
            }
            let mut shared = lock(&shared);
            shared.profile.add(times.map(timing));
            shared.last_read = LastRead { number, was_usable: times.is_some() };
            shared.spare.extend(ticks.map(|_| buffers));
        });
    }

    /// Whether the last batch's timestamps have yet to come back.
    pub fn is_waiting(&self) -> bool {
        self.is_on && self.last.has_timestamps && lock(&self.shared).last_read.number < self.last.number
    }

    /// The host waited this long for the last batch. That stands in for timestamps that are absent or unusable.
    pub fn waited(&self, total: Duration) {
        let (LastBatch { number, steps, host, .. }, mut shared) = (self.last, lock(&self.shared));
        if self.is_on && shared.last_read != (LastRead { number, was_usable: true }) {
            shared.profile.add(Some(Timing { clock: Clock::Wall, steps, host, total, stages: None }));
        }
    }
}

/// Sums the passes by stage, unless a timestamp is missing, zero or out of order, or the clock stood still.
fn stage_times(stages: &[Stage], ticks: &[u64], nanos_per_tick: f32) -> Option<StageTimes> {
    let (passes, _) = ticks.as_chunks::<2>();
    let is_sound = passes.len() == stages.len()
        && passes.iter().all(|&[begin, end]| 0 < begin && begin <= end)
        && passes.is_sorted_by_key(|&[begin, _]| begin)
        && ticks.first() < ticks.last()
        && nanos_per_tick > 0.0;
    let duration = |ticks: u64| Duration::try_from_secs_f64(ticks as f64 * f64::from(nanos_per_tick) * 1e-9).ok();
    let (mut times, mut reached) = (StageTimes::default(), *ticks.first().filter(|_| is_sound)?);
    // A pass lasts from the end of the one before. Devices stamp a beginning before that has drained, or as lavapipe
    // does only after the first dispatch.
    for (&stage, &[_, end]) in stages.iter().zip(passes) {
        times[stage as usize] += duration(end.saturating_sub(reached))?;
        reached = reached.max(end);
    }
    Some(times)
}

impl super::GpuWorld {
    /// Starts or stops timing every `advance` and `step`.
    ///
    /// On a device with [`wgpu::Features::TIMESTAMP_QUERY`] each stage then gets a pass of its own, which costs a
    /// little, and timings arrive as events do. Without it, or when the timestamps are unusable, only
    /// [`run`](crate::Backend::run) is timed, by the wall clock, since only that waits for the device.
    ///
    /// Metal limits the passes that may wait to be submitted. So a call has a total and no stages if it would bring the
    /// world's unfinished calls to over 1,024 passes. A step has about 30 at the default settings.
    pub fn set_profiling(&mut self, on: bool) {
        self.timer.is_on = on;
    }

    /// Takes the [timings](Self::set_profiling) that have arrived.
    pub fn take_profile(&mut self) -> Profile {
        std::mem::take(&mut lock(&self.timer.shared).profile)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASSES: [Stage; 3] = [Stage::Collide, Stage::Sweep, Stage::Collide];

    fn micros(ticks: &[u64]) -> Option<[u128; 3]> {
        let times = stage_times(&PASSES, ticks, 1000.0)?;
        Some(
            [Stage::Collide, Stage::Sweep, Stage::Transfer]
                .map(|stage| (times[stage as usize].as_nanos() + 500) / 1000),
        )
    }

    #[test]
    fn passes_are_summed_by_stage_whether_they_overlap_or_leave_gaps() {
        assert_eq!(micros(&[10, 20, 25, 55, 55, 60]), Some([15, 35, 0]));
        assert_eq!(micros(&[10, 20, 15, 55, 55, 60]), Some([15, 35, 0]));
    }

    #[test]
    fn zero_reversed_and_missing_timestamps_are_dropped_and_counted() {
        let bad: [&[u64]; 7] = [
            &[0; 6],
            &[0, 20, 25, 55, 55, 60],
            &[10, 20, 55, 25, 55, 60],
            &[30, 40, 10, 20, 55, 60],
            &[7; 6],
            &[10, 20, 25, 55],
            &[],
        ];
        let mut profile = Profile::default();
        for ticks in bad {
            let timing = |_| Timing {
                clock: Clock::Timestamps,
                steps: 1,
                host: Duration::ZERO,
                total: Duration::ZERO,
                stages: None,
            };
            profile.add(micros(ticks).map(timing));
        }
        assert_eq!((profile.timings.len(), profile.dropped), (0, 7));
        assert_eq!(stage_times(&PASSES, &[10, 20, 25, 55, 55, 60], 0.0), None);
    }

    #[test]
    fn the_wall_clock_stands_in_only_for_unusable_timestamps_and_is_labelled() {
        let last = LastBatch { number: 1, steps: 2, host: Duration::ZERO, has_timestamps: true };
        let mut timer = Timer { is_on: true, last, ..Timer::default() };
        assert!(timer.is_waiting());
        lock(&timer.shared).last_read = LastRead { number: 1, was_usable: true };
        timer.waited(Duration::from_millis(3));
        assert!(lock(&timer.shared).profile.timings.is_empty());

        timer.last.number = 2;
        lock(&timer.shared).last_read = LastRead { number: 2, was_usable: false };
        timer.waited(Duration::from_millis(3));
        let timing = lock(&timer.shared).profile.timings[0];
        assert_eq!((timing.clock(), timing.total().as_millis(), timing.stage(Stage::Sweep)), (Clock::Wall, 3, None));
    }
}
