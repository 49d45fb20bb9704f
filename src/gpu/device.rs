//! Small helpers around the device: making buffers, its limits, and noticing its loss.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;

use wgpu::BufferUsages as Usage;

use crate::{Error, Result};

pub const ROW_BYTES: u64 = 16;

pub fn buffer(device: &wgpu::Device, label: &str, bytes: u64, usage: Usage) -> wgpu::Buffer {
    let size = bytes.max(ROW_BYTES).next_multiple_of(ROW_BYTES);
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

/// The largest buffer that the device can bind.
pub fn binding_bytes(device: &wgpu::Device) -> u64 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) / ROW_BYTES * ROW_BYTES
}

/// Tells whether the device is lost, without replacing the host's device-lost callback.
///
/// A lost device silently hands out invalid buffers, and using one is then a validation error. But it refuses a
/// mapping at once, where a live device leaves the request waiting. A browser never answers at once, so there
/// the loss shows when the next readback fails.
pub struct DeviceLossProbe(wgpu::Buffer);

impl DeviceLossProbe {
    pub fn new(device: &wgpu::Device) -> Self {
        Self(buffer(device, "sinew device-loss probe", 0, Usage::MAP_READ))
    }

    pub fn check(&self, device: &wgpu::Device) -> Result<()> {
        if cfg!(target_arch = "wasm32") {
            return Ok(());
        }
        // Another thread's poll can finish the last check's mapping late, which also gets this one refused.
        let is_lost = self.is_refused(device) && Self::new(device).is_refused(device);
        if is_lost { Err(Error::Device("it was lost; restore a snapshot on a new one".into())) } else { Ok(()) }
    }

    /// Has the callbacks run that are due. wgpu panics if this is where it finds the device lost.
    pub fn poll(&self, device: &wgpu::Device) -> Result<()> {
        let Err(panic) = catch_unwind(AssertUnwindSafe(|| device.poll(wgpu::PollType::Poll))) else { return Ok(()) };
        self.check(device)?;
        resume_unwind(panic)
    }

    fn is_refused(&self, device: &wgpu::Device) -> bool {
        // The buffer itself is invalid if the device was lost before it was made.
        let _scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let (sender, answer) = mpsc::sync_channel(1);
        self.0.map_async(wgpu::MapMode::Read, .., move |mapped| _ = sender.send(mapped.is_err()));
        let was_refused = answer.try_recv() == Ok(true);
        self.0.unmap();
        was_refused
    }
}
