//! Throws a crate that Rapier simulates into a floating ragdoll, with Sinew's answers two frames late as on a GPU.
//! Fails if the crate ever gets faster, or if momentum is lost.
//!
//! ```text
//! cargo run --features rivals --example rapier_crate
//! ```

use std::collections::VecDeque;

use rapier3d::math::Vector;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use sinew::glam::{Quat, Vec3};
use sinew::{CpuWorld, Prop, Rig, Settings, Spawn, State};

const HALF_SIDE: f32 = 0.25;
const SPEED: f32 = 8.0;
const FRAMES_LATE: usize = 2;

fn main() -> sinew::Result<()> {
    [2.0, 10.0, 40.0, 200.0].into_iter().try_for_each(throw)
}

fn throw(mass: f32) -> sinew::Result<()> {
    let mut engine = PhysicsWorld::new();
    engine.gravity = Vector::ZERO;
    let body = RigidBodyBuilder::dynamic().translation(Vector::new(0.05, 1.2, -1.1)).linvel(Vector::Z * SPEED);
    let (handle, _) = engine.insert(body, ColliderBuilder::cuboid(HALF_SIDE, HALF_SIDE, HALF_SIDE).mass(mass));

    let mut settings = Settings::default();
    (settings.gravity, settings.floor) = ([0.0; 3], None);
    let (mut world, rig) = (CpuWorld::new(settings)?, Rig::humanoid(70.0, 1.0)?);
    let (people, crates) = (world.add_rig(&rig, 1)?, world.add_rig(&Prop::cuboid([HALF_SIDE; 3], mass).rig()?, 1)?);
    let person = world.spawn(people, Spawn::at([0.0; 3]).state(State::Limp))?;
    let prop = world.spawn(crates, Spawn::at([0.0, 5.0, 0.0]))?;
    let mut mirror = world.mirror(prop)?;

    let (mut waiting, mut fastest, mut momentum) = (VecDeque::new(), 0.0f32, Vec3::ZERO);
    for _ in 0..60 {
        waiting.push_back(world.read_ragdolls(&[prop, person])?);
        let body = &mut engine.bodies[handle];
        if waiting.len() > FRAMES_LATE + 1
            && let Some(readings) = waiting.pop_front().and_then(|readback| readback.take())
        {
            let given = mirror.collect(&readings[0])?;
            body.apply_impulse(given.linear.to_array().into(), true);
            body.apply_torque_impulse(given.angular.to_array().into(), true);
            momentum = readings[1].summary.velocity * rig.mass() + Vec3::from(body.linvel().to_array()) * mass;
        }
        let (position, rotation) = (body.translation().to_array(), Quat::from_array(body.rotation().to_array()));
        mirror.place(&mut world, position, rotation, body.linvel().to_array(), body.angvel().to_array())?;
        fastest = fastest.max(body.linvel().length());
        engine.step();
        world.step();
    }
    let (speed, kept) = (engine.bodies[handle].linvel().length(), momentum.z / (mass * SPEED));
    println!("{mass:3} kg came at {SPEED} m/s and leaves at {speed:.2}; {:.1}% of the momentum is left", 100.0 * kept);
    assert!(fastest <= SPEED && speed < SPEED && (kept - 1.0).abs() < 0.05);
    Ok(())
}
