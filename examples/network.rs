//! A headless CPU authority decides hits, knock-outs and get-ups. A GPU world follows it from ten updates a second.
//!
//! ```text
//! cargo run --example network
//! ```

use sinew::glam::Vec3;
use sinew::{Backend, Clip, CpuWorld, GpuWorld, NetworkPose, RagdollId, Rig, Settings, Spawn, State, World, wgpu};

const STEPS_PER_UPDATE: u32 = 6;

/// Both sides add the same rig and clips in the same order.
fn populate(world: &mut World) -> sinew::Result<Vec<RagdollId>> {
    let rig = Rig::humanoid(70.0, 1.0)?;
    let humanoid = world.add_rig(&rig, 3)?;
    let idle = world.add_clip(humanoid, &Clip::idle(&rig)?)?;
    let guard = |index: u8| Spawn::at(Vec3::X * 4.0 * f32::from(index)).state(State::Animated).playing(idle);
    (0..3).map(|index| world.spawn(humanoid, guard(index))).collect()
}

fn follower() -> sinew::Result<Box<dyn Backend>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).ok();
    match adapter.and_then(|adapter| pollster::block_on(adapter.request_device(&Default::default())).ok()) {
        Some((device, queue)) => Ok(Box::new(GpuWorld::new(&device, &queue, Settings::default())?)),
        None => {
            println!("There is no GPU adapter, so the follower runs on the CPU too.");
            Ok(Box::new(CpuWorld::new(Settings::default())?))
        }
    }
}

fn main() -> sinew::Result<()> {
    let (mut server, mut client) = (CpuWorld::new(Settings::default())?, follower()?);
    let (guards, twins) = (populate(&mut server)?, populate(&mut client)?);
    for &guard in &guards {
        server.ragdoll(guard)?.set_auto_recover(true);
    }

    for update in 1..=90 {
        match update {
            5 => _ = server.ragdoll(guards[0])?.hit_limb("head", Vec3::NEG_Z * 90.0)?,
            15 => _ = server.ragdoll(guards[1])?.hit_limb("chest", Vec3::Z * 30.0)?,
            _ => {}
        }
        let (poses, truth) = (server.read_network_poses(&guards)?, server.read_summaries()?);
        server.run(STEPS_PER_UPDATE)?;
        let packets: Vec<Vec<u8>> = poses.take().into_iter().flatten().map(|(_, pose)| pose.to_bytes()).collect();

        // The packets cross the network here. Steering for a little longer than the interval rides out a late one.
        for (&twin, packet) in twins.iter().zip(&packets) {
            client.ragdoll(twin)?.steer(&NetworkPose::from_bytes(packet)?, 0.12)?;
        }
        let seen = client.read_summaries()?;
        client.run(STEPS_PER_UPDATE)?;

        if let (0, Some(truth), Some(seen)) = (update % 10, truth.take(), seen.take()) {
            print!("{:2} s, {} bytes each:", update / 10, packets[0].len());
            for (truth, seen) in truth.iter().zip(seen) {
                print!(
                    "  {:>11} {:3.0} mm off",
                    format!("{:?}", truth.state),
                    truth.center.distance(seen.center) * 1e3
                );
            }
            println!();
        }
    }
    Ok(())
}
