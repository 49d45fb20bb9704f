//! The GPU back end.

mod outputs;

pub use outputs::{Instance, OUTPUTS_WGSL, Outputs};
