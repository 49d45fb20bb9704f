//! The arithmetic that the generated kernels are made of, with one ragdoll in each lane.
//!
//! Only operations that IEEE 754 defines exactly are used, so the width of the vectors does not change a result. The
//! one exception is SSE2, which has no fused multiply-add.

#![allow(dead_code, reason = "any of these may be needed by a change to the shaders")]

use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub struct Floats<S: Simd>(pub S::f32s);

#[derive(Clone, Copy)]
pub struct Words<S: Simd>(pub S::u32s);

#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(pub S::mask32s);

/// Defines methods whose bodies see the bare vectors.
macro_rules! methods {
    ($type:ident $own:ident; $($name:ident($($argument:ident: $input:ident),*) -> $output:ident = $value:expr;)+) => {
        impl<S: Simd> $type<S> {
            $(
                #[inline(always)]
                pub fn $name(self $(, $argument: $input<S>)*) -> $output<S> {
                    let ($own, $($argument,)*) = (self.0, $($argument.0,)*);
                    $output($value)
                }
            )+
        }
    };
}

macro_rules! number_methods {
    ($type:ident) => {
        methods! { $type a;
            plus(b: $type) -> $type = a + b;
            minus(b: $type) -> $type = a - b;
            times(b: $type) -> $type = a * b;
            min(b: $type) -> $type = a.min(b);
            max(b: $type) -> $type = a.max(b);
            clamp(low: $type, high: $type) -> $type = a.max(low).min(high);
            equals(b: $type) -> Mask = a.simd_eq(b);
            differs(b: $type) -> Mask = a.simd_ne(b);
            below(b: $type) -> Mask = a.simd_lt(b);
            at_most(b: $type) -> Mask = a.simd_le(b);
            above(b: $type) -> Mask = a.simd_gt(b);
            at_least(b: $type) -> Mask = a.simd_ge(b);
            chosen_by(mask: Mask, otherwise: $type) -> $type = mask.select(a, otherwise);
        }
    };
}

number_methods!(Floats);
number_methods!(Words);

methods! { Floats a;
    over(b: Floats) -> Floats = a / b;
    times_plus(b: Floats, c: Floats) -> Floats = a.mul_add(b, c);
    negated() -> Floats = -a;
    abs() -> Floats = a.abs();
    floor() -> Floats = a.floor();
    sqrt() -> Floats = a.sqrt();
    inverse_sqrt() -> Floats = a.sqrt().recip();
    saturate() -> Floats = a.max(0.0).min(1.0);
    mix(b: Floats, share: Floats) -> Floats = (b - a).mul_add(share, a);
    to_bits() -> Words = a.to_bits();
    // The shaders convert only numbers from 0 to 2^31, for which the signed instruction serves on every CPU.
    truncate() -> Words = a.to_int::<S::i32s>().bitcast();
}

methods! { Words a;
    and(b: Words) -> Words = a & b;
    or(b: Words) -> Words = a | b;
    xor(b: Words) -> Words = a ^ b;
    inverted() -> Words = !a;
    shifted_left(b: Words) -> Words = a << b;
    shifted_right(b: Words) -> Words = a >> b;
    trailing_zeros() -> Words = (!a & (a - 1)).count_ones();
    bits_to_float() -> Floats = S::f32s::from_bits(a);
    to_float() -> Floats = a.bitcast::<S::i32s>().to_float();
}

methods! { Mask a;
    and(b: Mask) -> Mask = a & b;
    or(b: Mask) -> Mask = a | b;
    inverted() -> Mask = !a;
    equals(b: Mask) -> Mask = !(a ^ b);
    differs(b: Mask) -> Mask = a ^ b;
    chosen_by(mask: Mask, otherwise: Mask) -> Mask = (a & mask) | (otherwise & !mask);
}

impl<S: Simd> Mask<S> {
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any_true()
    }

    /// The indices of the lanes that are on.
    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        let mut bits = self.0.to_bitmask();
        std::iter::from_fn(move || {
            let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % S::u32s::LEN);
            bits &= bits.wrapping_sub(1);
            lane
        })
    }
}
