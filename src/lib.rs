//! Thousands of active ragdolls, simulated in WGSL compute passes or on the CPU.

pub use {glam, wgpu};
