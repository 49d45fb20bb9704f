//! What props cost beside humanoids.

use sinew::glam::{Quat, Vec3};
use sinew::{Prop, Result, Spawn};

use crate::common;
use crate::{Lab, median_steps};

/// Both have fallen from a metre up and lie on the floor, where they are kept awake.
pub fn props(lab: &Lab) -> Result<()> {
    const SETTLING_STEPS: u32 = 60;
    let count = lab.scaled(2000);
    let columns = count.isqrt();
    let (cube, ball) = (Prop::cuboid([0.25; 3], 10.0), Prop::sphere(0.25, 10.0));
    for (name, prop, height) in [("crates", cube, 1), ("balls", ball, 1), ("crates in stacks of four", cube, 4)] {
        let mut world = lab.world(common::sleepless())?;
        let rig = world.add_rig(&prop.rig()?, count)?;
        for index in 0..count {
            let (stack, level) = (index / height, (index % height) as f32);
            let place = Vec3::new((stack % columns) as f32 * 3.0, 0.25 + 0.5 * level, (stack / columns) as f32 * 3.0);
            let dropped = Spawn::at(place + Vec3::Y).rotated(Quat::from_scaled_axis(Vec3::splat(index as f32)));
            world.spawn(rig, if height == 1 { dropped } else { Spawn::at(place) })?;
        }
        world.run(SETTLING_STEPS)?;
        let [people, props] = median_steps([&mut *lab.after("drop", count, SETTLING_STEPS, |_| {})?, &mut *world])?;
        println!("props     {count} humanoids take {people:.3} ms, and {name} {props:.3} ms: {:.3}x", props / people);
    }
    Ok(())
}
