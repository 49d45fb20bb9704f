//! Numbers packed into as few bits as they need, the lowest bit first.

use std::f64::consts::SQRT_2;

use glam::Quat;

/// A rotation's three smallest components each take this many, which keeps it within 0.05°.
const COMPONENT_BITS: u32 = 12;
pub const ROTATION_BITS: u32 = 2 + 3 * COMPONENT_BITS;

/// A signed number of `bits` bits that counts `per_unit` to the unit. Larger ones are clamped.
#[derive(Clone, Copy)]
pub struct Fixed {
    pub bits: u32,
    pub per_unit: f64,
}

const COMPONENT: Fixed = Fixed { bits: COMPONENT_BITS, per_unit: ((1 << (COMPONENT_BITS - 1)) - 1) as f64 * SQRT_2 };

#[derive(Default)]
pub struct Packer {
    pub bytes: Vec<u8>,
    bits: usize,
}

impl Packer {
    pub fn word(&mut self, bits: u32, word: u64) {
        self.bytes.resize((self.bits + bits as usize).div_ceil(8), 0);
        for bit in 0..bits {
            self.bytes[self.bits / 8] |= ((word >> bit & 1) as u8) << (self.bits % 8);
            self.bits += 1;
        }
    }

    pub fn number(&mut self, form: Fixed, number: impl Into<f64>) {
        let half = 1i64 << (form.bits - 1);
        self.word(form.bits, (((number.into() * form.per_unit).round() as i64).clamp(-half, half - 1) + half) as u64);
    }

    pub fn rotation(&mut self, rotation: Quat) {
        let parts = rotation.to_array();
        let largest = (0..4).max_by(|&a, &b| parts[a].abs().total_cmp(&parts[b].abs())).unwrap_or(3);
        self.word(2, largest as u64);
        (0..4).filter(|&k| k != largest).for_each(|k| self.number(COMPONENT, parts[k] * parts[largest].signum()));
    }
}

/// Reads zeros past the end.
pub struct Unpacker<'a> {
    bytes: &'a [u8],
    bits: usize,
}

impl<'a> Unpacker<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, bits: 0 }
    }

    pub fn word(&mut self, bits: u32) -> u64 {
        let start = self.bits;
        self.bits += bits as usize;
        let bit = |at: usize| u64::from(self.bytes.get(at / 8).map_or(0, |byte| byte >> (at % 8) & 1));
        (start..self.bits).map(|at| bit(at) << (at - start)).sum()
    }

    pub fn number(&mut self, form: Fixed) -> f64 {
        (self.word(form.bits) as i64 - (1 << (form.bits - 1))) as f64 / form.per_unit
    }

    pub fn rotation(&mut self) -> Quat {
        let largest = self.word(2) as usize;
        let mut parts: [f32; 4] =
            std::array::from_fn(|k| if k == largest { 0.0 } else { self.number(COMPONENT) as f32 });
        parts[largest] = (1.0 - parts.iter().map(|part| part * part).sum::<f32>()).max(0.0).sqrt();
        Quat::from_array(parts).normalize()
    }
}
