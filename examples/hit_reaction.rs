//! Shoots an idling guard twice: a light hit that it shrugs off, then one to the head that fells it. It gets up by
//! itself. Prints what happens.
//!
//! ```text
//! cargo run --example hit_reaction
//! ```

use sinew::glam::Vec3;
use sinew::{Clip, CpuWorld, EventKind, Ray, Rig, Settings, Spawn, State};

fn main() -> sinew::Result<()> {
    let (mut world, rig) = (CpuWorld::new(Settings::default())?, Rig::humanoid(70.0, 1.0)?);
    let humanoid = world.add_rig(&rig, 1)?;
    let idle = world.add_clip(humanoid, &Clip::idle(&rig)?)?;
    let guard = world.spawn(humanoid, Spawn::at(Vec3::ZERO).state(State::Animated).playing(idle))?;
    world.ragdoll(guard)?.set_auto_recover(true);

    let mut shots = Vec::new();
    for frame in 0..720 {
        if let Some((height, impulse)) =
            [(30, (1.3, 15.0)), (180, (1.68, 90.0))].iter().find(|s| s.0 == frame).map(|s| s.1)
        {
            shots.push((world.cast_rays(&[Ray::new([0.0, height, 10.0], Vec3::NEG_Z, 20.0)])?, impulse));
        }
        world.step();

        // On the GPU an answer comes a frame or two later, so each shot is kept until it has one.
        for (shot, impulse) in std::mem::take(&mut shots) {
            let Some(hits) = shot.take() else {
                shots.push((shot, impulse));
                continue;
            };
            for hit in hits.into_iter().flatten() {
                println!("{:5.2} s  {impulse} N·s on the {}", frame as f32 / 60.0, rig.bodies()[hit.limb].name());
                world.ragdoll(hit.ragdoll)?.hit(hit.point, Vec3::NEG_Z * impulse)?;
            }
        }
        for event in world.events().filter(|event| !matches!(event.kind, EventKind::Impact { .. })) {
            println!("{:5.2} s  {:?}", event.step as f32 / 60.0, event.kind);
        }
    }
    Ok(())
}
