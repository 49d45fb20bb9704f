//! The same crowd on both back ends: `cargo run --release --example timings -- 4096`.
//!
//! `sinew bench` does this with repeats, more scenes and a plot.

#[path = "support/device.rs"]
mod device;

use std::time::Instant;

use sinew::{Backend, CpuWorld, GpuWorld, Rig, Settings, Spawn, State, wgpu};

const STEPS: u32 = 120;

/// One function serves both back ends. `run` waits, so this is the time until the work is done.
fn milliseconds_per_step(world: &mut dyn Backend, count: u32) -> sinew::Result<f64> {
    let humanoid = world.add_rig(&Rig::humanoid(70.0, 1.0)?, count)?;
    for index in 0..count {
        let position = [(index % 128) as f32 * 3.0, 1.0, (index / 128) as f32 * 3.0];
        world.spawn(humanoid, Spawn::at(position).state(State::Limp).spin([2.0, 0.0, (index % 5) as f32]))?;
    }
    // The first step compiles the GPU's kernels.
    world.run(1)?;
    let start = Instant::now();
    world.run(STEPS)?;
    Ok(start.elapsed().as_secs_f64() * 1e3 / f64::from(STEPS))
}

fn main() -> device::Result {
    let count: u32 = std::env::args().nth(1).map_or(Ok(1024), |count| count.parse())?;
    let (device, queue) = device::open(&wgpu::Instance::default(), None)?;
    let mut settings = Settings::default();
    // Sleepers cost next to nothing, and would flatter both.
    settings.sleep = false;

    let mut gpu = GpuWorld::new(&device, &queue, settings.clone())?;
    println!("{count} ragdolls, on the adapter: {:.3} ms per step", milliseconds_per_step(&mut gpu, count)?);
    let mut cpu = CpuWorld::new(settings)?;
    let threads = cpu.threads();
    println!("{count} ragdolls, on {threads} threads: {:.3} ms per step", milliseconds_per_step(&mut cpu, count)?);
    Ok(())
}
