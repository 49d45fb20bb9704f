//! A scene running on either back end, and what draws it.

mod gpu;
mod scenery;

use std::ops::{Deref, DerefMut};

use sinew::profile::Profile;
use sinew::scene::{Performance, Scene};
use sinew::{
    Backend, CpuWorld, Error, GpuMapping, GpuWorld, RagdollReading, Readback, Result, Settings, Summary, World,
};

pub use self::gpu::{DRIVER_ADVICE, Gpu};
pub use self::scenery::Scenery;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum BackendKind {
    Gpu,
    Cpu,
}

impl BackendKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
        }
    }

    /// The adapter to simulate on. Asked for, it must exist; unasked, it is taken if it does.
    pub fn adapter(wanted: Option<Self>) -> Result<Option<Gpu>> {
        match wanted {
            Some(Self::Gpu) => Gpu::headless().map(Some),
            Some(Self::Cpu) => Ok(None),
            None => Ok(Gpu::headless().ok()),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Mapping {
    #[default]
    Auto,
    Ragdoll,
    Team,
}

impl Mapping {
    /// The one that `Auto` stands for comes first.
    pub const BOTH: [Self; 2] = [Self::Ragdoll, Self::Team];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto | Self::Ragdoll => "ragdoll",
            Self::Team => "team",
        }
    }
}

impl From<Mapping> for GpuMapping {
    fn from(mapping: Mapping) -> Self {
        match mapping {
            Mapping::Auto => Self::Auto,
            Mapping::Ragdoll => Self::Ragdoll,
            Mapping::Team => Self::Team,
        }
    }
}

/// A world on either back end.
pub enum Simulation {
    Gpu(Box<GpuWorld>),
    Cpu(Box<CpuWorld>),
}

impl Deref for Simulation {
    type Target = World;

    fn deref(&self) -> &World {
        match self {
            Self::Gpu(world) => world,
            Self::Cpu(world) => world,
        }
    }
}

impl DerefMut for Simulation {
    fn deref_mut(&mut self) -> &mut World {
        match self {
            Self::Gpu(world) => world,
            Self::Cpu(world) => world,
        }
    }
}

impl Simulation {
    /// See [`Backend::run`].
    pub fn run(&mut self, steps: u32) -> Result<()> {
        match self {
            Self::Gpu(world) => world.run(steps),
            Self::Cpu(world) => world.run(steps),
        }
    }

    /// The same in a form that a browser allows.
    pub async fn run_async(&mut self, steps: u32) -> Result<()> {
        match self {
            Self::Gpu(world) => world.run_async(steps).await,
            Self::Cpu(world) => world.run(steps),
        }
    }

    pub fn set_profiling(&mut self, on: bool) {
        match self {
            Self::Gpu(world) => world.set_profiling(on),
            Self::Cpu(world) => world.set_profiling(on),
        }
    }

    pub fn take_profile(&mut self) -> Profile {
        match self {
            Self::Gpu(world) => world.take_profile(),
            Self::Cpu(world) => world.take_profile(),
        }
    }

    pub fn kind(&self) -> BackendKind {
        match self {
            Self::Gpu(_) => BackendKind::Gpu,
            Self::Cpu(_) => BackendKind::Cpu,
        }
    }
}

pub struct Session {
    pub world: Simulation,
    pub performance: Performance,
    /// The back end, in words.
    pub label: String,
}

impl Session {
    /// Starts a scene on the GPU if one is given, and else on the CPU. The spawns wait for the first step or read.
    pub fn start(scene: &Scene, settings: Settings, gpu: Option<&Gpu>) -> Result<Self> {
        let (mut world, label) = if let Some(gpu) = gpu {
            (Simulation::Gpu(gpu.world(settings)?.into()), format!("gpu ({})", gpu.label()))
        } else {
            let world = CpuWorld::new(settings)?;
            let threads = if world.threads() == 1 { "1 thread".into() } else { format!("{} threads", world.threads()) };
            let label = format!("cpu ({threads}, {} SIMD lanes)", world.lanes());
            (Simulation::Cpu(world.into()), label)
        };
        Ok(Self { performance: scene.start(&mut world)?, world, label })
    }

    /// Applies the events that are due, takes one step, and waits for it.
    pub fn step(&mut self) -> Result<()> {
        pollster::block_on(self.step_async())
    }

    pub async fn step_async(&mut self) -> Result<()> {
        self.performance.before_step(&mut self.world)?;
        self.world.run_async(1).await
    }

    /// The seconds simulated so far.
    pub fn time(&self) -> f64 {
        self.world.steps() as f64 / f64::from(self.world.settings().rate)
    }

    /// Waits for every ragdoll's summary.
    pub fn summaries(&mut self) -> Result<Vec<Summary>> {
        pollster::block_on(self.summaries_async())
    }

    pub async fn summaries_async(&mut self) -> Result<Vec<Summary>> {
        let readback = self.world.read_summaries()?;
        self.wait_for(&readback).await
    }

    /// Waits for the bodies of every ragdoll that is left, in spawn order.
    pub async fn readings_async(&mut self) -> Result<Vec<RagdollReading>> {
        let left: Vec<_> = self.performance.ragdolls().iter().copied().filter(|&id| self.world.contains(id)).collect();
        self.readings_of(&left).await
    }

    /// The same for these, in their order.
    pub async fn readings_of(&mut self, ids: &[sinew::RagdollId]) -> Result<Vec<RagdollReading>> {
        /// Even with 64 bodies each, this many fit one readback.
        const PER_READBACK: usize = 2048;
        let mut readings = Vec::with_capacity(ids.len());
        for some in ids.chunks(PER_READBACK) {
            let readback = self.world.read_ragdolls(some)?;
            readings.extend(self.wait_for(&readback).await?);
        }
        Ok(readings)
    }

    pub async fn wait_for<T>(&mut self, readback: &Readback<T>) -> Result<T> {
        self.world.run_async(0).await?;
        readback.take().ok_or_else(|| Error::Device("a readback did not arrive".into()))
    }
}
