//! Where the time of a step goes, on either back end.
//!
//! ```
//! # #[cfg(feature = "cpu")] {
//! use sinew::profile::Stage;
//!
//! let mut world = sinew::CpuWorld::new(sinew::Settings::default())?;
//! world.set_profiling(true);
//! world.step();
//! for timing in world.take_profile().timings {
//!     println!("{:?} of {:?}", timing.stage(Stage::Collide), timing.total());
//! }
//! # }
//! # Ok::<(), sinew::Error>(())
//! ```

use std::time::Duration;

use crate::sim::layout::Kernel;

/// Timings that nobody collects are kept up to this many.
const MOST_WAITING: usize = 4096;

/// A part of the work of one `advance` or `step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Carrying out the host's commands.
    Commands,
    /// The state machine, sleep and events.
    Control,
    /// Sampling clips, and moving animated bodies.
    Animate,
    /// Finding neighbours and contacts.
    Collide,
    /// Keeping upright.
    Balance,
    /// Loading, integrating, advancing and storing bodies.
    Integrate,
    /// Solving joints and drives.
    Project,
    /// Resolving contacts and limits. [Teams](crate::GpuMapping::Team) have the whole solver in one kernel, which
    /// counts here.
    Sweep,
    /// The skinning palette and bounds. The CPU back end does this only on demand.
    Pose,
    /// Gathering readbacks and answering queries.
    Read,
    /// Copies and clears between the other stages. On the GPU they count toward the stage that follows them.
    Transfer,
}

impl Stage {
    /// Every stage.
    pub const ALL: &[Self] = &[
        Self::Commands,
        Self::Control,
        Self::Animate,
        Self::Collide,
        Self::Balance,
        Self::Integrate,
        Self::Project,
        Self::Sweep,
        Self::Pose,
        Self::Read,
        Self::Transfer,
    ];

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Commands => "commands",
            Self::Control => "control",
            Self::Animate => "animate",
            Self::Collide => "collide",
            Self::Balance => "balance",
            Self::Integrate => "integrate",
            Self::Project => "project",
            Self::Sweep => "sweep",
            Self::Pose => "pose",
            Self::Read => "read",
            Self::Transfer => "transfer",
        }
    }

    pub(crate) fn of(kernel: Kernel) -> Self {
        use Kernel::*;
        match kernel {
            Place | Obey | Adjust | ChangeMode | ActOnBodies | ParticleCommands | Relocate => Self::Commands,
            Blasts | Control | Upkeep | ParticleControl => Self::Control,
            Settle | Review | Report | Tie | Untie | Cut | CloseCuts => Self::Control,
            FindSeats | TakeSeat => Self::Animate,
            CollideBoxes => Self::Collide,
            ShowSeats => Self::Pose,
            Animate | Aim | Follow => Self::Animate,
            Neighbours | Nearby | CollideScenery | Collide | Pair | ParticleCollide | TeamNeighbours | TeamLoad => {
                Self::Collide
            }
            Probe | Track | Carry | Steady | Balance | Legs | Assist | TeamGuide => Self::Balance,
            Begin | Load | Integrate | Advance | Store | ParticleBegin | ParticleEnd => Self::Integrate,
            Project => Self::Project,
            Sweep | Post | ParticleSolve | TeamSolve => Self::Sweep,
            ShowBodies | ShowPalette | ShowBounds | ShowParticles | ShowParticlePalette => Self::Pose,
            Summarise | Sense | CopyOut | CopyAtomics | CopyPoses | GrowTree | Cast | Overlap => Self::Read,
        }
    }
}

/// What a [`Timing`] was taken with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clock {
    /// The device's timestamp queries.
    Timestamps,
    /// The host's clock. For the GPU it runs from submitting until the device has finished, and has no stages.
    Wall,
}

pub(crate) type StageTimes = [Duration; Stage::ALL.len()];

/// The time of one `advance` or `step`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    pub(crate) clock: Clock,
    pub(crate) steps: u32,
    pub(crate) host: Duration,
    pub(crate) total: Duration,
    pub(crate) stages: Option<StageTimes>,
}

impl Timing {
    /// What it was taken with.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// How many steps it covers, which may be none.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// What the host spent on recording the work and staging its uploads, by the wall clock. It is not in the total.
    pub fn host(&self) -> Duration {
        self.host
    }

    /// All the stages together.
    pub fn total(&self) -> Duration {
        self.total
    }

    /// One stage's part of the total, if the clock can tell.
    pub fn stage(&self, stage: Stage) -> Option<Duration> {
        self.stages.map(|stages| stages[stage as usize])
    }
}

/// What has been measured since it was last taken.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// In the order of their arrival.
    pub timings: Vec<Timing>,
    /// Measurements that were thrown away, because a timestamp was zero, missing or out of order, or because over
    /// 4,096 were waiting.
    pub dropped: u64,
}

impl Profile {
    pub(crate) fn add(&mut self, timing: Option<Timing>) {
        match timing.filter(|_| self.timings.len() < MOST_WAITING) {
            Some(timing) => self.timings.push(timing),
            None => self.dropped += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stage_is_in_order_and_has_a_kernel() {
        for (index, &stage) in Stage::ALL.iter().enumerate() {
            assert_eq!(stage as usize, index);
            let has_kernel = Kernel::ALL.into_iter().any(|kernel| Stage::of(kernel) == stage);
            assert_eq!(has_kernel, stage != Stage::Transfer, "{stage:?}");
        }
    }
}
