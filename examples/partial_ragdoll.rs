//! A runner whose right arm hangs limp while the rest of it plays the clip exactly. Prints how far each elbow is from
//! what the clip asks.
//!
//! ```text
//! cargo run --example partial_ragdoll
//! ```

use sinew::glam::Vec3;
use sinew::{Backend, Clip, CpuWorld, Rig, Settings, Spawn};

fn main() -> sinew::Result<()> {
    let (mut world, rig) = (CpuWorld::new(Settings::default())?, Rig::humanoid(70.0, 1.0)?);
    let (humanoid, run) = (world.add_rig(&rig, 1)?, Clip::run(&rig)?);
    let spawn = Spawn::at(Vec3::ZERO).playing(world.add_clip(humanoid, &run)?).root_velocity(run.ground_velocity(&rig));
    let runner = world.spawn(humanoid, spawn)?;

    // The weight chooses what is shown, and the strength how hard the simulated joint tries to follow the clip.
    world
        .ragdoll(runner)?
        .set_weight(0.0)?
        .set_subtree_weight("upper_arm_r", 1.0)?
        .set_subtree_strength("upper_arm_r", 0.0)?;

    println!("  time   left elbow   right elbow");
    for _ in 0..10 {
        let readback = world.read_ragdolls(&[runner])?;
        world.run(12)?;
        for reading in readback.take().into_iter().flatten() {
            let error = |side: &str| -> sinew::Result<f32> {
                let upper = reading.bodies[rig.find_body(&format!("upper_arm_{side}"))?];
                let forearm = reading.bodies[rig.find_body(&format!("forearm_{side}"))?];
                Ok((upper.rotation.conjugate() * forearm.rotation).angle_between(forearm.target).to_degrees())
            };
            println!("{:4.1} s  {:10.0}°  {:11.0}°", reading.summary.simulated_time, error("l")?, error("r")?);
        }
    }
    Ok(())
}
