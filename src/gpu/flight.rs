//! A batch between being recorded and being run.
//!
//! Writes through the queue overtake recorded commands, so every batch in flight has staging buffers of its own. It
//! travels in the callback of its readback: if the host drops the encoder, that is dropped uncalled, and the batch
//! goes back to the world.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use wgpu::BufferUsages as Usage;

use super::buffers::{Outgrown, buffer};
use crate::world::batch::{Batch, Outbox};
use crate::world::layout::Params;
use crate::world::readback::Reader;
use crate::{Error, Result};

/// Staging beyond this size is not kept for a frame that needs less than a quarter of it.
const LARGE_STAGING_BYTES: u64 = 1 << 20;
/// The staging of at most this many batches is kept for reuse.
const MOST_SPARE: usize = 8;

#[derive(Clone)]
pub struct Staging {
    pub upload: wgpu::Buffer,
    pub params: wgpu::Buffer,
    pub params_group: wgpu::BindGroup,
    pub readback: wgpu::Buffer,
}

/// What a batch that was never run should have done.
pub struct Unrun {
    /// Counts up from batch to batch.
    pub number: u64,
    pub outbox: Outbox,
    pub steps: u32,
    pub outgrown: Vec<Outgrown>,
}

#[derive(Default)]
pub struct Landed {
    spare: Vec<Staging>,
    pub unrun: Vec<Unrun>,
    /// The highest number of a batch that was run or dropped.
    pub last_landed: u64,
    /// Why a readback failed, which means that the device is lost.
    pub failure: Option<String>,
}

#[derive(Clone, Default)]
pub struct Airfield(Arc<Mutex<Landed>>);

impl Airfield {
    pub fn lock(&self) -> MutexGuard<'_, Landed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Staging that no batch in flight uses, with at least these many bytes for uploads, parameters and results.
    pub fn staging(&self, device: &wgpu::Device, layout: &wgpu::BindGroupLayout, bytes: [u64; 3]) -> Staging {
        let spare = self.lock().spare.pop();
        let fitted = |old: Option<&wgpu::Buffer>, label: &str, bytes: u64, usage: Usage| {
            let fits = |old: &&wgpu::Buffer| (bytes..=LARGE_STAGING_BYTES.max(4 * bytes)).contains(&old.size());
            let size = (bytes + bytes / 4).max(4096).min(device.limits().max_buffer_size / 16 * 16);
            old.filter(fits).cloned().unwrap_or_else(|| buffer(device, label, size, usage | Usage::COPY_DST))
        };
        let params = fitted(spare.as_ref().map(|spare| &spare.params), "sinew params", bytes[1], Usage::UNIFORM);
        let params_group = match &spare {
            Some(spare) if spare.params == params => spare.params_group.clone(),
            _ => {
                let size = wgpu::BufferSize::new(size_of::<Params>() as u64);
                let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &params, offset: 0, size });
                let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
                device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("sinew params"), layout, entries })
            }
        };
        Staging {
            upload: fitted(spare.as_ref().map(|spare| &spare.upload), "sinew upload", bytes[0], Usage::COPY_SRC),
            readback: fitted(spare.as_ref().map(|spare| &spare.readback), "sinew readback", bytes[2], Usage::MAP_READ),
            params,
            params_group,
        }
    }

    /// Has the first `bytes` of the readback delivered once the encoder has run.
    pub fn launch(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        staging: Staging,
        bytes: u64,
        readers: Vec<Reader>,
        unrun: Unrun,
    ) {
        let readback = staging.readback.clone();
        let mut flight = Flight { airfield: self.clone(), staging, number: unrun.number, unrun: Some(unrun) };
        encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, ..bytes, move |mapped| {
            // Naming the whole flight makes the closure own it, and not just the fields that it uses.
            let flight = &mut flight;
            flight.unrun = None;
            let readback = &flight.staging.readback;
            let view = mapped.map_err(|error| error.to_string());
            match view.and_then(|()| readback.get_mapped_range(..bytes).map_err(|error| error.to_string())) {
                Ok(view) => {
                    Batch::deliver(readers, bytemuck::cast_slice(&view));
                    drop(view);
                    readback.unmap();
                }
                Err(cause) => flight.airfield.lock().failure = Some(cause),
            }
        });
    }
}

struct Flight {
    airfield: Airfield,
    staging: Staging,
    number: u64,
    /// Until the encoder is known to have been submitted.
    unrun: Option<Unrun>,
}

impl Drop for Flight {
    fn drop(&mut self) {
        let mut landed = self.airfield.lock();
        landed.last_landed = landed.last_landed.max(self.number);
        landed.unrun.extend(self.unrun.take());
        if landed.spare.len() < MOST_SPARE {
            landed.spare.push(self.staging.clone());
        }
    }
}

/// Tells whether the device is lost, without taking the host's callback for that.
///
/// A lost device hands out invalid buffers in silence, and using one is then a validation error. But it refuses a
/// mapping at once, where a live device leaves the request waiting.
pub struct Pulse(wgpu::Buffer);

impl Pulse {
    pub fn new(device: &wgpu::Device) -> Self {
        Self(buffer(device, "sinew pulse", 0, Usage::MAP_READ))
    }

    pub fn check(&self, device: &wgpu::Device) -> Result<()> {
        // Another thread's poll can finish the last check's mapping late, which also gets this one refused.
        let is_lost = self.is_refused(device) && Self::new(device).is_refused(device);
        if is_lost { Err(Error::Device("it was lost; restore a snapshot on a new one".into())) } else { Ok(()) }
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
