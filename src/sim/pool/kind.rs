//! The two kinds of pool, and how they differ.

use super::footprint::Footprint;
use super::particles::ParticlePool;
use crate::sim::bake;
use crate::sim::layout::*;
use crate::sim::table::Table;
use crate::{Error, Result, Rig};

/// A ragdoll's bounds are this much larger than its longest pose, which leaves room for a step's travel.
const REACH_FACTOR: f32 = 1.15;
/// And larger by this many metres besides.
const REACH_MARGIN: f32 = 0.05;

/// A prop's reach is at least this many metres, so that a small one can be thrown fast.
const LEAST_PROP_REACH: f32 = 0.6;

/// How a pool's ragdolls are simulated.
pub(crate) enum PoolKind {
    /// As a tree of rigid bodies and joints.
    Rigid,
    /// As a cloud of particles.
    Particles(Box<ParticlePool>),
}

/// What a readback copies after a ragdoll's own records: the first `rows` rows of each of `count` bodies.
#[derive(Clone, Copy)]
pub(crate) struct CopiedBodies {
    pub count: u32,
    pub rows: u32,
}

impl CopiedBodies {
    /// The rows of results for one ragdoll, with its own records.
    pub fn ragdoll_rows(self) -> u32 {
        RAGDOLL_ROWS + self.count * self.rows
    }
}

impl PoolKind {
    pub fn new(rig: &Rig, table: &mut Table) -> Result<Self> {
        Ok(match rig.particles() {
            None => Self::Rigid,
            Some(particles) => Self::Particles(Box::new(ParticlePool::new(rig, particles, table)?)),
        })
    }

    pub fn is_rigid(&self) -> bool {
        matches!(self, Self::Rigid)
    }

    /// For the commands that only particle ragdolls take.
    pub fn particles(&self) -> Result<&ParticlePool> {
        match self {
            Self::Rigid => Err(Error::invalid("command", "it is for particle ragdolls, and this one is rigid")),
            Self::Particles(pool) => Ok(pool),
        }
    }

    /// For network poses, which are made of joints' rotations.
    pub fn check_network_poses(&self) -> Result<()> {
        match self {
            Self::Rigid => Ok(()),
            Self::Particles(_) => Err(Error::invalid("network pose", "a particle ragdoll has none")),
        }
    }

    /// Refuses what a particle ragdoll has no means to do.
    pub fn admit(&self, command: &Command) -> Result<()> {
        let (Self::Particles(_), Some(lacked)) = (self, command.lacked_by_particles()) else { return Ok(()) };
        Err(Error::invalid("command", format!("a particle ragdoll is always limp, and this needs {lacked}")))
    }

    /// Clip 0 of the pool.
    pub fn rest_clip(&self, rig: &Rig, table: &mut Table) -> Result<ClipInfo> {
        match self {
            Self::Rigid => bake::clip::bake(rig, None, table),
            Self::Particles(_) => Ok(ClipInfo::default()),
        }
    }

    /// How far a ragdoll's bounds can reach from their centre in the grid, which particle ragdolls never enter.
    pub fn reach(&self, rig: &Rig, scale: f32) -> f32 {
        match self {
            Self::Rigid => {
                let least = if rig.is_prop() { LEAST_PROP_REACH } else { 0.0 };
                (REACH_FACTOR * bake::rig::half_span(rig) * scale + REACH_MARGIN).max(least)
            }
            Self::Particles(_) => 0.0,
        }
    }

    /// The value of `PoolParams::particles`, by which the kernels that both kinds share tell them apart.
    pub fn cloud_at(&self) -> u32 {
        match self {
            Self::Rigid => 0,
            Self::Particles(pool) => pool.cloud_at,
        }
    }

    pub fn copied_bodies(&self, rig: &Rig, with_contacts: bool) -> CopiedBodies {
        match self {
            Self::Rigid if !rig.is_prop() => {
                let rows = if with_contacts { BODY_ROWS } else { AIM_AT + AIM_SIZE };
                CopiedBodies { count: rig.bodies().len() as u32, rows }
            }
            // All the particles, or all of a prop, are copied as though they were one body.
            Self::Rigid | Self::Particles(_) => {
                CopiedBodies { count: 1, rows: Footprint::of(rig).state - RAGDOLL_ROWS }
            }
        }
    }
}
