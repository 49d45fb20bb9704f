//! Draws the simulation's [`Outputs`](crate::Outputs).
//!
//! [`Renderer`] is middleware: it draws [`Model`]s into the host's pass. [`Stage`] is a whole picture on top of it,
//! with a sky, a floor, props and shadows.

mod bindings;
mod camera;
mod counts;
mod crowd;
mod format;
mod frame;
#[cfg(test)]
pub(crate) mod layout_tests;
mod levels;
mod lines;
mod material;
#[cfg(target_arch = "wasm32")]
mod meshopt_port;
mod mipmap;
mod model;
mod pipelines;
mod proxy;
mod renderer;
mod rest;
mod rig_lines;
mod skin;
mod stage;
mod texture;

pub use camera::Camera;
pub use counts::DrawCounts;
pub use format::PassFormat;
pub use frame::Light;
pub use lines::Line;
pub use model::Model;
pub use renderer::Renderer;
pub use stage::{Prop, Shape, Shot, Stage, Viewpoint};
