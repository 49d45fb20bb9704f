//! The public facade of a simulation. It checks what the host passes in and queues it in [`crate::sim`].

mod bones;
mod checkpoints;
mod colliders;
mod grips;
mod lifetimes;
mod mirror;
mod network;
mod options;
mod playback;
mod query;
mod ragdoll;
mod readback;
mod readings;
mod rigs;
mod snapshot;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::DerefMut;

use glam::DVec3;

pub use self::bones::{BoneReading, Bones};
pub use self::grips::Grip;
pub use self::mirror::{Mirror, MirrorImpulse};
pub use self::network::NetworkPose;
pub use self::options::{Blend, Curve, Limb, Spawn};
pub use self::playback::Playback;
pub use self::query::{Overlap, Overlaps, Probe, Ray, RayHit, TraceHit};
pub use self::ragdoll::{Footing, Order, Ragdoll, Spring};
pub use self::readback::{Readback, ReadbackStatus};
pub use self::readings::{
    BalanceReading, BodyReading, ColliderImpulse, ContactReading, GuardReading, RagdollReading, Summary,
};
use crate::sim::events::Event;
use crate::sim::handles::RagdollId;
use crate::sim::layout::{Blast, Record};
use crate::sim::pool::Pool;
use crate::sim::settings::Settings;
use crate::sim::statistics::Statistics;
use crate::sim::{Simulation, check};
use crate::{Error, Position, Result};

const MOST_VIEWPOINTS: usize = 64;
/// Every ragdoll tests each of a step's blasts.
const MOST_BLASTS: usize = 256;

/// Everything about a simulation that does not depend on where it runs.
///
/// [`GpuWorld`](crate::GpuWorld) and [`CpuWorld`](crate::CpuWorld) dereference to it, so a function that takes
/// `&mut World` serves both. Calls only queue work; the back end's `advance` or `step` carries it out.
pub struct World {
    pub(crate) sim: Simulation,
    /// Whether the host can write poses straight into a buffer.
    pub(crate) shares_pose_buffers: bool,
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ragdolls: usize = self.sim.pools.iter().map(|pool| pool.slots.iter().count()).sum();
        f.debug_struct("World")
            .field("steps", &self.sim.steps)
            .field("rigs", &self.sim.live_pools().count())
            .field("ragdolls", &ragdolls)
            .finish_non_exhaustive()
    }
}

/// A back end that can be run to completion, for tools and tests that treat both alike.
pub trait Backend: DerefMut<Target = World> + sealed::Sealed {
    /// Takes `steps` steps and waits for them, after which every event and [`Readback`] has arrived. With 0 it only
    /// carries out commands and readbacks. On the GPU this submits and blocks, so a game loop uses `advance` instead.
    ///
    /// # Errors
    /// The device was lost. In a browser the GPU back end refuses, and has [`run_async`](crate::GpuWorld::run_async).
    fn run(&mut self, steps: u32) -> Result<()>;
}

/// Splits a long run into batches of bounded size. Readbacks wait for the last.
pub(crate) async fn run_in_batches<B: Backend>(
    backend: &mut B,
    steps: u32,
    run: impl AsyncFn(&mut B, u32) -> Result<()>,
) -> Result<()> {
    const STEPS_PER_BATCH: u32 = 16;
    let requests = std::mem::take(&mut backend.sim.outbox.requests);
    let keeps_contact_points = std::mem::take(&mut backend.sim.outbox.keeps_contact_points);
    let whole_batches = steps.saturating_sub(1) / STEPS_PER_BATCH;
    let sums_collider_impulses = backend.sim.outbox.sums_collider_impulses;
    for _ in 0..whole_batches {
        run(backend, STEPS_PER_BATCH).await?;
        backend.sim.outbox.sums_collider_impulses = sums_collider_impulses;
        backend.sim.outbox.keeps_collider_impulses = true;
    }
    backend.sim.outbox.requests.extend(requests);
    backend.sim.outbox.keeps_contact_points = keeps_contact_points;
    run(backend, steps - whole_batches * STEPS_PER_BATCH).await
}

pub(crate) mod sealed {
    pub trait Sealed {}
}

impl World {
    pub(crate) fn new(settings: Settings, binding_rows: u32) -> Result<Self> {
        Ok(Self { sim: Simulation::new(settings, binding_rows)?, shares_pose_buffers: true })
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.sim.settings
    }

    /// Changes the settings from the next step on. Every sleeper wakes.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        // The mapping changes no physics, so it wakes no one.
        self.sim.settings.gpu_mapping = settings.gpu_mapping;
        if settings != self.sim.settings {
            self.sim.colliders.restate(self.sim.steps, self.sim.settings.dt());
            self.sim.table.write(self.sim.reactions_at, settings.reactions.record().rows());
            self.sim.outbox.wake_volumes.add_everywhere();
            self.sim.settings = settings;
        }
        Ok(())
    }

    /// How many steps have been taken, or on the GPU recorded.
    pub fn steps(&self) -> u64 {
        self.sim.steps
    }

    /// Every ragdoll and prop, by rig and slot. Severed [pieces](Self::pieces) are left out.
    pub fn ragdolls(&self) -> impl Iterator<Item = RagdollId> {
        self.sim.pools.iter().flat_map(Pool::ragdolls).filter(|&id| self.sim.ties.source_of(id).is_none())
    }

    /// Whether the ragdoll has not been despawned.
    pub fn contains(&self, id: RagdollId) -> bool {
        self.sim.check_ragdoll(id).is_ok()
    }

    /// A radial blow in the next step. Each ragdoll in range gets `impulse` N·s away from `position`, falling linearly
    /// to 0 at `radius` by the distance of its centre of mass. It activates as a [hit](Ragdoll::hit) does.
    ///
    /// # Errors
    /// A number cannot be used, or the step has 256 explosions already.
    pub fn explode(&mut self, position: impl Into<Position>, radius: f32, impulse: f32) -> Result<()> {
        let (whole, part) = check::split(check::position("position of an explosion", position)?);
        let radius = check::positive("radius of an explosion", radius)?;
        let impulse = check::not_negative("impulse of an explosion", impulse)?;
        if self.sim.outbox.blasts.len() >= MOST_BLASTS {
            return Err(Error::Full { what: "another explosion in this step".into(), capacity: MOST_BLASTS as u64 });
        }
        self.sim.outbox.blasts.push(Blast { whole, radius, part, impulse });
        Ok(())
    }

    /// Sets the points from which [level of detail](Reactions::cheap_distance) is measured. With none, which is how a
    /// world starts, every ragdoll gets full quality.
    ///
    /// # Errors
    /// A point is not finite, or there are more than 64.
    pub fn set_viewpoints(&mut self, viewpoints: impl IntoIterator<Item = impl Into<Position>>) -> Result<()> {
        let checked = viewpoints.into_iter().take(MOST_VIEWPOINTS + 1).map(|point| check::position("viewpoint", point));
        let viewpoints: Vec<DVec3> = checked.collect::<Result<_>>()?;
        if viewpoints.len() > MOST_VIEWPOINTS {
            return Err(Error::Full { what: "so many viewpoints".into(), capacity: MOST_VIEWPOINTS as u64 });
        }
        if viewpoints.len() < self.sim.viewpoints.len() {
            self.sim.invalidation.note_viewpoint_removed();
        }
        self.sim.viewpoints = viewpoints;
        Ok(())
    }

    /// Takes the events that have arrived, by step and then by ragdoll. On the GPU they are a frame or two late.
    pub fn events(&mut self) -> impl Iterator<Item = Event> + use<> {
        std::mem::take(&mut self.sim.inbox.lock().events).into_iter()
    }

    /// Counts from the steps that have finished.
    pub fn statistics(&self) -> Statistics {
        self.sim.inbox.lock().statistics
    }
}
