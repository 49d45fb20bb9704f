//! Writes a GIF in which each frame holds only the pixels that changed, with a palette made for those.

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use sinew::Result;

use crate::output::OutputFile;

const TRANSPARENT: u8 = 255;
/// A pixel whose channels are all within this of what was last written is left as it is.
const UNNOTICED: u8 = 4;
/// The quantiser learns from about this many pixels.
const SAMPLES: usize = 30_000;

pub struct Animation<'a> {
    file: &'a mut OutputFile,
    /// It writes to memory, which is emptied into the file after each frame.
    encoder: Encoder<Vec<u8>>,
    size: [u16; 2],
    fps: u32,
    frames: u64,
    written: Vec<Option<Written>>,
}

/// A pixel when it was last written.
#[derive(Clone, Copy)]
struct Written {
    wanted: [u8; 4],
    /// The nearest colour in that frame's palette.
    shown: [u8; 4],
}

fn difference(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).fold(0, u8::max)
}

impl<'a> Animation<'a> {
    pub fn new(size: [u32; 2], fps: u32, file: &'a mut OutputFile) -> Result<Self> {
        let size @ [width, height] = size.map(|side| side as u16);
        let mut encoder = Encoder::new(Vec::new(), width, height, &[]).map_err(|error| file.fault(error))?;
        encoder.set_repeat(Repeat::Infinite).map_err(|error| file.fault(error))?;
        Ok(Self { file, encoder, size, fps, frames: 0, written: Vec::new() })
    }

    pub fn add(&mut self, rgba: &[u8]) -> Result<()> {
        let pixels: &[[u8; 4]] = rgba.as_chunks().0;
        self.written.resize(pixels.len(), None);
        let has_changed =
            |old: &Option<Written>, new: [u8; 4]| old.is_none_or(|old| difference(old.wanted, new) > UNNOTICED);
        let changed: Vec<usize> = (0..pixels.len()).filter(|&k| has_changed(&self.written[k], pixels[k])).collect();

        let (mut indices, mut palette) = (vec![TRANSPARENT; pixels.len()], Vec::new());
        if !changed.is_empty() {
            let samples: Vec<u8> = (0..SAMPLES).flat_map(|k| pixels[changed[k * changed.len() / SAMPLES]]).collect();
            let quantiser = NeuQuant::new(1, TRANSPARENT.into(), &samples);
            for ((written, &wanted), slot) in self.written.iter_mut().zip(pixels).zip(&mut indices) {
                let kept = written.filter(|_| !has_changed(written, wanted));
                let error = kept.map_or(u8::MAX, |kept| difference(kept.shown, wanted));
                if error <= UNNOTICED {
                    continue;
                }
                // What an earlier palette served badly would stay as a ghost, so it takes any much better colour.
                let index = quantiser.index_of(&wanted);
                let shown = quantiser.lookup(index).unwrap_or(wanted);
                if kept.is_none() || difference(shown, wanted) <= error / 2 {
                    (*slot, *written) = (index as u8, Some(Written { wanted, shown }));
                }
            }
            palette = quantiser.color_map_rgb();
        }
        palette.resize(256 * 3, 0);

        // Delays are whole hundredths of a second, so rounding each frame's end keeps the pace.
        let end = |frames: u64| (frames as f64 * 100.0 / f64::from(self.fps)).round();
        let frame = Frame {
            delay: (end(self.frames + 1) - end(self.frames)) as u16,
            dispose: DisposalMethod::Keep,
            ..Frame::from_palette_pixels(self.size[0], self.size[1], indices, palette, Some(TRANSPARENT))
        };
        self.frames += 1;
        self.encoder.write_frame(&frame).map_err(|error| self.file.fault(error))?;
        self.file.append(&std::mem::take(self.encoder.get_mut()))
    }

    pub fn finish(self) -> Result<()> {
        let rest = self.encoder.into_inner().map_err(|error| self.file.fault(error))?;
        self.file.append(&rest)
    }
}
