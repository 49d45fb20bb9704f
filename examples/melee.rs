//! A guard with a sword in his hand is hit by a crate, and then loses that arm. Prints what happens.
//!
//! ```text
//! cargo run --example melee
//! ```

use sinew::{Clip, CpuWorld, EventKind, Grip, Prop, Rig, Settings, Spawn, State};

fn main() -> sinew::Result<()> {
    let (mut world, rig) = (CpuWorld::new(Settings::default())?, Rig::humanoid(70.0, 1.0)?);
    // One slot is the guard's, and the other is for his arm.
    let people = world.add_rig(&rig, 2)?;
    let swords = world.add_rig(&Prop::capsule(0.02, 0.4, 1.5).rig()?, 1)?;
    let crates = world.add_rig(&Prop::cuboid([0.25; 3], 15.0).rig()?, 1)?;

    let idle = world.add_clip(people, &Clip::idle(&rig)?)?;
    let guard = world.spawn(people, Spawn::at([0.0; 3]).state(State::Animated).playing(idle))?;
    let sword = world.spawn(swords, Spawn::at([0.0; 3]))?;
    world.attach_prop(sword, guard, Grip::limb("forearm_r").at([0.0, -0.55, 0.0]))?;
    let thrown = world.spawn(crates, Spawn::at([0.0, 1.8, 3.0]).velocity([0.0, 0.0, -8.0]))?;

    for frame in 0..360 {
        if frame == 180 {
            world.ragdoll(guard)?.sever("upper_arm_r")?;
        }
        world.step();
        for event in world.events() {
            let names = [(guard, "guard"), (sword, "sword"), (thrown, "crate")];
            let name = names.iter().find(|(id, _)| *id == event.ragdoll).map_or("arm", |(_, name)| name);
            let seconds = event.step as f32 / 60.0;
            match event.kind {
                EventKind::Impact { speed, .. } => println!("{seconds:5.2} s  {name}: hit at {speed:.1} m/s"),
                kind => println!("{seconds:5.2} s  {name}: {kind:?}"),
            }
        }
    }
    Ok(())
}
