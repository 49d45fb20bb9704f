//! The GPU back end.

mod buffers;
mod compiler;
mod device;
mod encode;
mod in_flight;
pub(crate) mod kernels;
mod plan;
mod staging;
mod steering;
mod timer;

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use self::buffers::{BufferCopy, Buffers};
pub use self::compiler::Compiler;
use self::device::{ROW_BYTES, binding_bytes};
use self::in_flight::{BatchTracker, Retry, stamp};
use self::kernels::{Kernels, Layout};
use self::plan::Plan;
use self::staging::StagingBytes;
pub use self::steering::{STEERING_WGSL, SteeringBuffers};
use self::timer::Timer;
use crate::outputs::Outputs;
use crate::sim::batch::Space;
use crate::sim::check;
use crate::sim::layout::WORKGROUP_LANES;
use crate::sim::pool::Footprint;
use crate::world::{run_in_batches, sealed::Sealed};
use crate::{Backend, Error, Result, Rig, RigId, Settings, World, waiting};

/// A world that is simulated in compute passes on the host's device. It dereferences to [`World`].
///
/// It needs no optional feature. [`advance`](Self::advance) records into the host's encoder: it submits nothing, never
/// waits, and in a steady frame creates no GPU resource.
pub struct GpuWorld {
    world: World,
    device: wgpu::Device,
    queue: wgpu::Queue,
    kernels: Arc<Kernels>,
    buffers: Box<Buffers>,
    tracker: BatchTracker,
    /// Copies that the next batch starts with.
    copies: Vec<BufferCopy>,
    /// How many batches have been recorded.
    batches: u64,
    dispatches: u32,
    timer: Timer,
}

impl GpuWorld {
    /// An empty world. Each kernel is compiled when it is first needed, unless a [`Compiler`] has done so before.
    ///
    /// # Errors
    /// A setting is out of range, or the device's limits are below WebGPU's defaults for compute.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, settings: Settings) -> Result<Self> {
        let limits = device.limits();
        for (what, has, needs) in [
            (
                "storage buffers per shader stage",
                limits.max_storage_buffers_per_shader_stage.into(),
                Layout::Step.bindings().len() as u64,
            ),
            ("invocations per workgroup", limits.max_compute_invocations_per_workgroup.into(), WORKGROUP_LANES.into()),
            ("workgroups per dimension", limits.max_compute_workgroups_per_dimension.into(), u16::MAX.into()),
            ("bytes in a storage binding", binding_bytes(device), 16 << 20),
        ] {
            if has < needs {
                return Err(Error::Device(format!(
                    "it allows {has} {what}, and {needs} are needed; request the default limits"
                )));
            }
        }
        Self::with_kernels(device, queue, settings, Arc::new(Kernels::new(device)))
    }

    /// Another empty world on the same device, which shares this one's compiled kernels.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn sibling(&self, settings: Settings) -> Result<Self> {
        Self::with_kernels(&self.device, &self.queue, settings, self.kernels.clone())
    }

    fn with_kernels(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        settings: Settings,
        kernels: Arc<Kernels>,
    ) -> Result<Self> {
        let mut world = World::new(settings, (binding_bytes(device) / ROW_BYTES).min(1 << 28) as u32)?;
        world.sim.is_on_gpu = true;
        Ok(Self {
            world,
            device: device.clone(),
            queue: queue.clone(),
            kernels,
            buffers: Box::new(Buffers::new(device)),
            tracker: BatchTracker::default(),
            copies: Vec::new(),
            batches: 0,
            dispatches: 0,
            timer: Timer::default(),
        })
    }

    /// The limits to request for a device that is to hold these rigs at these capacities: the defaults, with larger
    /// buffers where they are needed.
    pub fn required_limits<'a>(rigs: impl IntoIterator<Item = (&'a Rig, u32)>) -> wgpu::Limits {
        let (mut state, mut widest) = (0, 0);
        for (rig, capacity) in rigs {
            let (footprint, lanes) = (Footprint::of(rig), u64::from(capacity).next_multiple_of(WORKGROUP_LANES.into()));
            state += lanes * u64::from(footprint.state);
            widest = widest.max(lanes * u64::from(footprint.widest_own().max(footprint.poses)));
        }
        let (bytes, defaults) = (state.max(widest) * ROW_BYTES, wgpu::Limits::default());
        wgpu::Limits {
            max_storage_buffer_binding_size: defaults.max_storage_buffer_binding_size.max(bytes),
            max_buffer_size: defaults.max_buffer_size.max(bytes),
            ..defaults
        }
    }

    /// Records the commands, as many steps as `seconds` more pay for, and the outputs interpolated between the last
    /// two. Returns how many steps that was.
    ///
    /// Encoders must be submitted in the order in which they were recorded. If one is dropped instead, or its
    /// submission is rejected, its steps are not taken, and the next call records its commands and readbacks again. To
    /// find that out, it polls the device without waiting, so callbacks that are due may run in this call.
    ///
    /// # Errors
    /// `seconds` is negative or not finite, or the device was lost.
    pub fn advance(&mut self, encoder: &mut wgpu::CommandEncoder, seconds: f32) -> Result<u32> {
        self.check_device()?;
        let (steps, alpha) = self.world.sim.pass_time(seconds)?;
        self.record(encoder, steps, Some(alpha)).map(|()| steps)
    }

    /// Records the commands, exactly one step, and the outputs as that leaves them.
    ///
    /// # Errors
    /// The device was lost.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.check_device()?;
        self.record(encoder, 1, Some(1.0))
    }

    /// For a host with a fixed tick of its own: records the commands and exactly one step, and leaves the outputs as
    /// they are, unless [bones are being read](World::read_bones). Call [`interpolate`](Self::interpolate) after a
    /// frame's ticks.
    ///
    /// # Errors
    /// The device was lost.
    pub fn tick(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.check_device()?;
        self.record(encoder, 1, None)
    }

    /// Records the commands, and the outputs `fraction` of the way from the step before the last to the last.
    ///
    /// # Errors
    /// `fraction` is not between 0 and 1, or the device was lost.
    pub fn interpolate(&mut self, encoder: &mut wgpu::CommandEncoder, fraction: f32) -> Result<()> {
        self.check_device()?;
        self.record(encoder, 0, Some(check::share("fraction of a step", fraction)?))
    }

    /// [`Backend::run`] for a browser, where nothing may block. Anywhere else the future blocks as `run` does.
    ///
    /// If it is dropped before it is done, steps may be left untaken and readbacks may be lost.
    ///
    /// # Errors
    /// The device was lost.
    pub async fn run_async(&mut self, steps: u32) -> Result<()> {
        run_in_batches(self, steps, Self::run_batch).await
    }

    /// A rig's buffers for drawing. They keep their identity until its pool [grows](World::grow_pool); ask again each
    /// frame for `slots_in_use`.
    ///
    /// # Errors
    /// The rig is of another world.
    pub fn outputs(&mut self, rig: RigId) -> Result<Outputs> {
        let slots_in_use = self.world.sim.pool(rig)?.slots.in_use();
        self.buffers.add_pools(&self.world.sim)?;
        Ok(Outputs { slots_in_use, ..self.buffers.pools[rig.0 as usize].outputs.clone() })
    }

    /// The buffer from which a rig's ragdolls take their poses after
    /// [`follow_pose_buffer`](crate::Ragdoll::follow_pose_buffer), for a host's compute pass to write.
    ///
    /// Each bone of the skeleton has three `vec4f` at `(slot * bone_count + bone) * 3`, in model space: its rotation,
    /// its translation in xyz, and its scale in xyz. The buffer keeps its identity until the pool grows.
    ///
    /// # Errors
    /// The rig is of another world, or the buffer would exceed the device's limits.
    pub fn pose_buffer(&mut self, rig: RigId) -> Result<wgpu::Buffer> {
        self.world.sim.use_pose_buffer(rig)?;
        self.buffers.add_pools(&self.world.sim)?;
        Ok(self.buffers.of(Space::Poses(rig.0 as usize)).clone())
    }

    /// The bytes in its buffers, leaving out staging.
    pub fn memory_bytes(&self) -> u64 {
        self.buffers.bytes()
    }

    /// How many compute dispatches the last step took, without commands, readbacks and posing the picture.
    pub fn dispatches(&self) -> u32 {
        self.dispatches
    }

    async fn run_batch(&mut self, steps: u32) -> Result<()> {
        self.check_device()?;
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("sinew") });
        self.record(&mut encoder, steps, Some(1.0))?;
        let commands = encoder.finish();
        let submitted = web_time::Instant::now();
        self.queue.submit([commands]);
        // Another thread that polls the same device may be the one to run the callback.
        while self.tracker.outcomes().last_finished < self.batches || self.timer.is_waiting() {
            waiting::until_idle(&self.device, &self.queue).await?;
            std::thread::yield_now();
        }
        self.timer.waited(submitted.elapsed());
        if !self.tracker.outcomes().retries.is_empty() {
            self.check_device()?;
            return Err(Error::Device("it rejected a submission; its work waits for the next call".into()));
        }
        self.check_device()
    }

    /// Hears of the batches that have finished or were rejected, and of the device's loss.
    fn check_device(&mut self) -> Result<()> {
        let is_waiting = self.tracker.outcomes().last_finished < self.batches;
        let checked = self.buffers.check_device(is_waiting).and_then(|()| match &self.tracker.outcomes().failure {
            Some(cause) => Err(Error::Device(format!("it was lost ({cause}); restore a snapshot on a new one"))),
            None => Ok(()),
        });
        if checked.is_err() {
            // Nothing will answer these, and their readbacks now say so.
            self.world.sim.outbox.requests.clear();
            self.tracker.outcomes().retries.clear();
        }
        checked
    }

    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, steps: u32, alpha: Option<f32>) -> Result<()> {
        self.buffers.add_pools(&self.world.sim)?;
        let mut timing = self.timer.begin(&self.device);
        let mut retries = std::mem::take(&mut self.tracker.outcomes().retries);
        retries.sort_by_key(|batch| std::cmp::Reverse(batch.number));
        for Retry { outbox, steps, copies, .. } in retries {
            self.world.sim.take_back(outbox, steps);
            self.copies.splice(..0, copies);
        }
        let (mut batch, outbox) = self.world.sim.record(steps);
        // Bones are read from the picture.
        if let Some(alpha) = alpha.or((!batch.after_picture.is_empty()).then_some(1.0)) {
            self.world.sim.record_picture(&mut batch, alpha);
        }
        let mut copies = std::mem::take(&mut self.copies);
        copies.extend(self.buffers.make_room(&self.world.sim, &batch));

        let alignment = self.device.limits().min_uniform_buffer_offset_alignment;
        let plan = Plan::new(&batch, &self.buffers, &self.kernels, alignment);
        self.dispatches = plan.dispatches_of_last_step(&batch).unwrap_or(self.dispatches);
        self.batches += 1;
        let stamp_at = batch.data.len() as u64 * ROW_BYTES;
        batch.data.push(bytemuck::cast(stamp(self.batches)));
        let data: &[u8] = bytemuck::cast_slice(&batch.data);
        let result_bytes = u64::from(batch.result_rows.max(1)) * ROW_BYTES;
        let readback_bytes = ROW_BYTES + result_bytes;
        let sizes = StagingBytes { upload: data.len() as u64, params: plan.bound_bytes(), readback: readback_bytes };
        let staging = self.tracker.staging_pool.take(&self.device, &self.kernels.params_layout, sizes);
        self.queue.write_buffer(&staging.upload, 0, data);
        self.queue.write_buffer(&staging.params, 0, &plan.params);

        for BufferCopy { old, new } in &copies {
            encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size());
        }
        self.timer.choose_passes(&mut timing, &plan);
        plan.encode(encoder, &batch, &staging, &mut self.buffers, &self.kernels, &mut timing);
        self.timer.end(timing, encoder, &self.queue, steps);
        encoder.copy_buffer_to_buffer(&staging.upload, stamp_at, &staging.readback, 0, ROW_BYTES);
        encoder.copy_buffer_to_buffer(self.buffers.of(Space::Results), 0, &staging.readback, ROW_BYTES, result_bytes);
        let retry = Retry { number: self.batches, outbox, steps, copies };
        self.tracker.track(encoder, staging, readback_bytes, batch.readers, retry);
        Ok(())
    }
}

impl fmt::Debug for GpuWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GpuWorld")
            .field("world", &self.world)
            .field("bytes", &self.memory_bytes())
            .finish_non_exhaustive()
    }
}

impl Sealed for GpuWorld {}

impl Backend for GpuWorld {
    fn run(&mut self, steps: u32) -> Result<()> {
        waiting::blocking("run", self.run_async(steps))
    }
}

impl Deref for GpuWorld {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for GpuWorld {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}
