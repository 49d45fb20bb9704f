//! The library as a guest in a host's frame, with the real simulation behind its outputs.

mod compiling;
mod cuts;
mod frames;
mod growing;
mod host;
mod limits;
mod mistakes;
mod outputs;
#[path = "../physics/support.rs"]
mod physics;
mod pixels;
mod poses;
mod skinning;
mod steering;
