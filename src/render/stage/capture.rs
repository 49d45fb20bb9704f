//! Draws offscreen and waits for the pixels.

use std::sync::mpsc::{self, TryRecvError};

use wgpu::TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb};

use super::{Shot, Stage};
use crate::render::bindings;
use crate::{Error, Result, waiting};

impl Stage {
    /// Draws a shot offscreen and returns its rows from the top, as RGBA bytes in sRGB.
    ///
    /// Unlike the rest of this module it submits and waits, so submit the simulation's passes first.
    ///
    /// # Errors
    /// As [`draw`](Self::draw), or if the stage's format is not 8-bit RGBA or BGRA, the device cannot hold a picture
    /// of this size, or the readback fails. A browser refuses it, and has [`capture_async`](Self::capture_async).
    pub fn capture(&mut self, shot: &Shot<'_>, size: [u32; 2]) -> Result<Vec<u8>> {
        waiting::blocking("capture", self.capture_async(shot, size))
    }

    /// [`capture`](Self::capture) for a browser, where nothing may block. Anywhere else the future blocks.
    ///
    /// # Errors
    /// As for [`capture`](Self::capture).
    pub async fn capture_async(&mut self, shot: &Shot<'_>, size: [u32; 2]) -> Result<Vec<u8>> {
        let is_bgra = match self.format {
            Rgba8Unorm | Rgba8UnormSrgb => false,
            Bgra8Unorm | Bgra8UnormSrgb => true,
            other => return Err(Error::invalid("capture", format!("{other:?} is not 8-bit RGBA or BGRA"))),
        };
        let ([width, height], largest) = (size, self.device.limits().max_texture_dimension_2d);
        if size.iter().any(|side| !(1..=largest).contains(side)) {
            return Err(Error::invalid("picture size", format!("{width}x{height} must have sides of 1 to {largest}")));
        }
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = u64::from(stride) * u64::from(height);
        bindings::check_size(&self.device, "picture size", bytes)?;

        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let texture =
            self.device.create_texture(&bindings::texture_descriptor("sinew capture", size, self.format, usage));
        let staging = bindings::buffer(&self.device, "sinew capture", bytes, wgpu::BufferUsages::MAP_READ);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.draw(&mut encoder, &texture.create_view(&Default::default()), shot)?;
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &staging, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        let (sender, receiver) = mpsc::channel();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.queue.submit([encoder.finish()]);
        loop {
            waiting::until_idle(&self.device, &self.queue).await.map_err(failed)?;
            match receiver.try_recv() {
                // Another thread that polls the same device is running the callback.
                Err(TryRecvError::Empty) => std::thread::yield_now(),
                answer => break answer.map_err(failed)?.map_err(failed)?,
            }
        }

        let padded = staging.get_mapped_range(..).map_err(failed)?;
        let mut rgba: Vec<u8> =
            padded.chunks(stride as usize).flat_map(|row| &row[..4 * width as usize]).copied().collect();
        if is_bgra {
            rgba.chunks_exact_mut(4).for_each(|pixel| pixel.swap(0, 2));
        }
        Ok(rgba)
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::invalid("capture", format!("the picture could not be read back: {cause}"))
}
