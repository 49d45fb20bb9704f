//! The least there is to it: drop some ragdolls on the GPU, and read back where they came to lie.

#[path = "support/device.rs"]
mod device;

use sinew::{Backend, EventKind, GpuWorld, Rig, Settings, Spawn, State, wgpu};

fn main() -> device::Result {
    let (device, queue) = device::open(&wgpu::Instance::default(), None)?;
    let mut world = GpuWorld::new(&device, &queue, Settings::default())?;
    let humanoid = world.add_rig(&Rig::humanoid(70.0, 1.0)?, 8)?;
    for index in 0..8 {
        let thrown = Spawn::at([2.0 * index as f32, 1.0, 0.0]).velocity([0.0, 2.0, index as f32]);
        world.spawn(humanoid, thrown.state(State::Limp))?;
    }

    // A readback is asked for first, and describes the end of the run that follows.
    let summaries = world.read_summaries()?;
    world.run(240)?;

    for summary in summaries.take().expect("`run` waits for readbacks") {
        let doing = if summary.asleep { "asleep" } else { "awake" };
        println!("ragdoll {} is {doing} at {:.2}", summary.ragdoll.slot(), summary.center);
    }
    println!("{} impacts", world.events().filter(|event| matches!(event.kind, EventKind::Impact { .. })).count());
    Ok(())
}
