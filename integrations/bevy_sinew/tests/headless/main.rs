//! Runs the examples and other scenes without a window, on a software adapter, and reads their pixels. The frames are
//! left in `tmp/frames/` of the target folder.

#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../examples/crowd.rs"]
mod crowd_example;
#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../examples/hero.rs"]
mod hero_example;

mod crowd;
mod entities;
mod frame;
mod game;
mod hero;
mod log;
mod picture;
