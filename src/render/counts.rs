//! Reads back what culling chose, without waiting.

use std::sync::{Arc, Mutex, PoisonError};

use super::bindings;
use super::crowd::Batch;
use super::levels::LEVELS;
use super::model::{Draw, Kind};

/// The skinned meshes that one view drew. Debug lines are not counted.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DrawCounts {
    /// Ragdolls that passed culling.
    pub ragdolls: u32,
    /// Their triangles, at the levels of detail chosen.
    pub triangles: u64,
    /// Indirect draws recorded, empty ones included.
    pub draw_calls: u32,
}

#[derive(Debug, Default)]
pub(super) struct Counter {
    staging: Option<wgpu::Buffer>,
    /// The callback in flight holds a second reference, and lets go of it even if the host drops the encoder.
    latest: Arc<Mutex<Option<DrawCounts>>>,
}

impl Counter {
    pub fn latest(&self) -> Option<DrawCounts> {
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn request(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, batches: &[Batch]) {
        if Arc::strong_count(&self.latest) > 1 {
            return;
        }
        let skins = || batches.iter().filter(|batch| matches!(batch.model.0.kind, Kind::Skin { .. }));
        let bytes: u64 = skins().map(|batch| batch.draws.size()).sum();
        if bytes == 0 {
            *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(DrawCounts::default());
            return;
        }
        let staging = self.staging.take().filter(|staging| staging.size() == bytes);
        let staging =
            staging.unwrap_or_else(|| bindings::buffer(device, "sinew counts", bytes, wgpu::BufferUsages::MAP_READ));
        let (mut offset, mut first_draws) = (0, Vec::new());
        for batch in skins() {
            encoder.copy_buffer_to_buffer(&batch.draws, 0, &staging, offset, batch.draws.size());
            first_draws.push(offset as usize / size_of::<Draw>());
            offset += batch.draws.size();
        }
        let (mapped, latest) = (staging.clone(), Arc::clone(&self.latest));
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| {
            if result.is_ok() {
                let counts = mapped.get_mapped_range(..).map(|view| total(bytemuck::cast_slice(&view), &first_draws));
                mapped.unmap();
                *latest.lock().unwrap_or_else(PoisonError::into_inner) = counts.ok();
            }
        });
        self.staging = Some(staging);
    }
}

/// Every material of a model draws the same ragdolls, so they are counted in the first alone.
fn total(draws: &[Draw], first_draws: &[usize]) -> DrawCounts {
    DrawCounts {
        ragdolls: first_draws.iter().flat_map(|&first| &draws[first..][..LEVELS]).map(|draw| draw.instance_count).sum(),
        triangles: draws.iter().map(|draw| u64::from(draw.index_count / 3) * u64::from(draw.instance_count)).sum(),
        draw_calls: draws.len() as u32,
    }
}
