//! The CPU back end: the shaders' own stages, translated by `build/simd/` to run one ragdoll in each SIMD lane.

mod engine;
mod islands;
mod lanes;
mod memory;
#[cfg(all(test, feature = "scene"))]
mod order_tests;
mod rows;
mod stopwatch;
mod vectors;
mod workers;

use std::collections::HashMap;
use std::fmt;
use std::ops::{Deref, DerefMut};

use glam::Affine3A;

use self::engine::Engine;
use self::memory::Memory;
use self::workers::Workers;
use crate::outputs::{Instance, Outputs};
use crate::sim::batch::{Batch, Op};
use crate::sim::check;
use crate::sim::layout::{INSTANCE_ROWS, Row};
use crate::sim::pool::Pool;
use crate::world::{run_in_batches, sealed::Sealed};
use crate::{Backend, Error, RagdollId, Result, RigId, Settings, World, waiting};

/// A world that is simulated on the CPU. It dereferences to [`World`].
///
/// Results do not depend on the number of threads. With one, a release build works on the caller's thread. A build with
/// debug assertions starts a thread of its own even then, because unoptimised kernels need a large stack. In a browser
/// it always works on the caller's thread.
pub struct CpuWorld {
    world: World,
    memory: Memory,
    engine: Box<dyn Engine>,
    workers: Workers,
    /// The passes that pose the picture of the last batch, until they have been run.
    unposed: Option<Box<Batch>>,
    /// The buffers that it keeps for a [`FrameLoop`](crate::FrameLoop), by the identity of their pool.
    pub(crate) outputs: HashMap<u64, Outputs>,
}

impl CpuWorld {
    /// An empty world.
    ///
    /// # Errors
    /// A setting is out of range, or the threads cannot be started.
    pub fn new(settings: Settings) -> Result<Self> {
        let mut world = World::new(settings, 1 << 28)?;
        world.shares_pose_buffers = false;
        let workers = Workers::new(world.settings().threads)?;
        Ok(Self {
            world,
            memory: Memory::default(),
            engine: engine::widest()?,
            workers,
            unposed: None,
            outputs: HashMap::new(),
        })
    }

    /// Carries out the commands, and takes as many steps as `seconds` more pay for. Returns how many that was.
    /// The picture is then interpolated between the last two.
    ///
    /// # Errors
    /// `seconds` is negative or not finite.
    pub fn advance(&mut self, seconds: f32) -> Result<u32> {
        let (steps, alpha) = self.world.sim.pass_time(seconds)?;
        self.take_steps(steps, alpha);
        Ok(steps)
    }

    /// Carries out the commands and takes exactly one step, which the picture then shows.
    pub fn step(&mut self) {
        self.take_steps(1, 1.0);
    }

    /// For a host with a fixed tick of its own, after a frame's [steps](Self::step): carries out the commands, and has
    /// the picture `fraction` of the way from the step before the last to the last.
    ///
    /// # Errors
    /// `fraction` is not between 0 and 1.
    pub fn interpolate(&mut self, fraction: f32) -> Result<()> {
        self.take_steps(0, check::share("fraction of a step", fraction)?);
        Ok(())
    }

    /// How many threads it uses.
    pub fn threads(&self) -> usize {
        self.workers.count()
    }

    /// How many ragdolls one instruction works on: 4, 8 or 16.
    pub fn lanes(&self) -> usize {
        self.engine.lanes()
    }

    /// The bytes in its buffers.
    pub fn memory_bytes(&self) -> u64 {
        let memory = &self.memory;
        let of_pool = |pool: &memory::PoolMemory| {
            pool.poses.len() + 2 * pool.palette.len() + pool.instances.len() + pool.bodies.len()
        };
        let rows = memory.table.len()
            + memory.state.len()
            + memory.results.len()
            + memory.stashes.rows() as usize
            + memory.pools.iter().map(of_pool).sum::<usize>();
        (rows * size_of::<Row>() + memory.atomics.len() * 4 + self.engine.scratch_bytes()) as u64
    }

    /// A ragdoll's [`Instance`] and its skinning palette, whose matrices give positions relative to the instance's
    /// origin, as of the last `advance` or `step`.
    ///
    /// # Errors
    /// The handle is stale, or the ragdoll was spawned since.
    pub fn palette(&mut self, id: RagdollId) -> Result<(Instance, Vec<Affine3A>)> {
        self.pose_picture();
        let unposed = || Error::invalid("ragdoll", "it has no pose until the next `advance` or `step`");
        let pool = self.memory_of(self.world.sim.check_ragdoll(id)?).filter(|pool| id.slot < pool.capacity);
        let pool = pool.filter(|pool| !pool.instances.is_empty()).ok_or_else(unposed)?;
        let part = |rows: &[rows::SharedRow], length: u32| {
            rows::copied(&rows[(id.slot * length) as usize..][..length as usize])
        };
        let instance: Instance =
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(&part(&pool.instances, INSTANCE_ROWS)));
        if instance.generation != id.generation {
            return Err(unposed());
        }
        let matrix =
            |rows: &[Row]| Affine3A::from_cols_array(&std::array::from_fn(|k| f32::from_bits(rows[k % 3][k / 3])));
        Ok((instance, part(&pool.palette, pool.footprint.palette).chunks_exact(3).map(matrix).collect()))
    }

    /// Buffers for [`upload`](Self::upload) to fill.
    ///
    /// # Errors
    /// The rig is of another world, or its capacity is beyond the device's limits.
    pub fn create_outputs(&self, device: &wgpu::Device, rig: RigId) -> Result<Outputs> {
        let pool = self.world.sim.pool(rig)?;
        Outputs::new(device, pool.rig.skin().joints().len() as u32, pool.rig.bodies().len() as u32, pool.capacity)
    }

    /// Writes what the GPU back end would have left in a rig's outputs, as of the last `advance` or `step`.
    ///
    /// # Errors
    /// The outputs were not made for this rig at its present capacity.
    pub fn upload(&mut self, queue: &wgpu::Queue, rig: RigId, outputs: &mut Outputs) -> Result<()> {
        let pool = self.world.sim.pool(rig)?;
        let shape = (pool.rig.skin().joints().len() as u32, pool.rig.bodies().len() as u32, pool.capacity);
        if (outputs.joint_count, outputs.body_count, outputs.capacity) != shape {
            return Err(Error::invalid("outputs", "they were not made by `create_outputs` for this rig and capacity"));
        }
        outputs.slots_in_use = pool.slots.in_use();
        self.pose_picture();
        let Some(pool) = self.memory_of(self.world.sim.pool(rig)?) else { return Ok(()) };
        for (buffer, rows) in [
            (&outputs.palette, &pool.palette),
            (&outputs.previous_palette, &pool.previous_palette),
            (&outputs.instances, &pool.instances),
            (&outputs.bodies, &pool.bodies),
        ] {
            let used = rows.len() / pool.capacity as usize * outputs.slots_in_use.min(pool.capacity) as usize;
            queue.write_buffer(buffer, 0, bytemuck::cast_slice(&rows::copied(&rows[..used])));
        }
        Ok(())
    }

    /// None for a pool that was added after the last batch.
    fn memory_of(&self, pool: &Pool) -> Option<&memory::PoolMemory> {
        self.memory.pools.get(pool.index).filter(|memory| memory.identity == pool.identity)
    }

    fn take_steps(&mut self, steps: u32, alpha: f32) {
        let started = self.engine.stopwatch().start();
        let (mut batch, _) = self.world.sim.record(steps);
        self.memory.make_room(&self.world.sim, &batch);
        // A server never asks for a picture, so it is posed only on demand.
        self.unposed = batch.after_picture.is_empty().then(Box::default);
        if self.unposed.is_none() {
            self.memory.make_room_for_picture();
        }
        self.world.sim.record_picture(self.unposed.as_deref_mut().unwrap_or(&mut batch), alpha);
        self.execute(batch);
        self.engine.stopwatch().end_batch(started, steps);
    }

    fn pose_picture(&mut self) {
        let Some(batch) = self.unposed.take() else { return };
        let started = self.engine.stopwatch().start();
        self.memory.make_room_for_picture();
        self.execute(*batch);
        self.engine.stopwatch().end_batch(started, 0);
    }

    fn execute(&mut self, batch: Batch) {
        let (memory, engine) = (&mut self.memory, &mut self.engine);
        let parallel = self.workers.count() > 1;
        self.workers.run(|| {
            for op in &batch.ops {
                let started = engine.stopwatch().start();
                match op {
                    Op::Write { space, at, data } => memory.write(*space, *at, &batch.data[data.clone()]),
                    Op::Clear { space, range } => memory.clear(*space, range.clone()),
                    Op::Copy { from, to, rows } => memory.copy(*from, *to, *rows),
                    Op::Phase(phase) => engine.run(memory, phase, parallel),
                }
                engine.stopwatch().end_operation(started);
            }
        });
        Batch::deliver(batch.readers, &rows::copied(&memory.results[..batch.result_rows as usize]));
    }
}

impl fmt::Debug for CpuWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CpuWorld").field("world", &self.world).field("threads", &self.threads()).finish_non_exhaustive()
    }
}

impl Sealed for CpuWorld {}

impl Backend for CpuWorld {
    fn run(&mut self, steps: u32) -> Result<()> {
        waiting::at_once(run_in_batches(self, steps, async |world, steps| {
            world.take_steps(steps, 1.0);
            Ok(())
        }))
    }
}

impl Deref for CpuWorld {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for CpuWorld {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}
