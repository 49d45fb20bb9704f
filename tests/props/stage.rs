//! What these tests set up again and again.

use sinew::glam::{DVec3, Vec3};
use sinew::{Character, EventKind, Playback, Prop, RagdollId, RagdollReading, Rig, Spawn, State};

use crate::support::*;

pub const DT: f32 = 1.0 / 60.0;
/// Half the side of a crate.
pub const HALF: f32 = 0.25;

pub fn crate_of(mass: f32) -> Rig {
    Prop::cuboid([HALF; 3], mass).rig().unwrap()
}

/// Along Y.
pub fn sword() -> Rig {
    Prop::capsule(0.02, 0.45, 1.5).rig().unwrap()
}

/// Spawns one ragdoll or prop in a pool of its own, which has room for some pieces.
pub fn add(world: &mut AnyWorld, rig: &Rig, spawn: Spawn) -> RagdollId {
    let rig = world.add_rig(rig, 4).unwrap();
    world.spawn(rig, spawn).unwrap()
}

/// The mannequin, which plays one of its clips.
pub fn add_person(world: &mut AnyWorld, clip: &str, state: State, place: Vec3) -> RagdollId {
    let character = Character::mannequin(&humanoid());
    let (rig, clip) = (world.add_rig(character.rig(), 4).unwrap(), character.clip(clip).unwrap());
    let playback = Playback::new(world.add_clip(rig, clip).unwrap());
    let velocity = clip.ground_velocity(character.rig());
    world.spawn(rig, Spawn::at(place).state(state).playing(playback).root_velocity(velocity)).unwrap()
}

/// Takes some steps, and reads these.
pub fn after<const N: usize>(world: &mut AnyWorld, steps: u32, ids: [RagdollId; N]) -> [RagdollReading; N] {
    let readback = world.read_ragdolls(&ids).unwrap();
    world.run(steps).unwrap();
    assert_eq!(world.statistics().faults, 0, "a ragdoll had a fault");
    readback.take().unwrap().try_into().unwrap()
}

pub fn place_of(reading: &RagdollReading) -> DVec3 {
    reading.bodies[0].position
}

/// Of the bodies that it has.
pub fn own_momentum(rig: &Rig, reading: &RagdollReading) -> Vec3 {
    let present = rig.bodies().iter().zip(&reading.bodies).filter(|(_, reading)| !reading.severed);
    present.map(|(body, reading)| reading.velocity * body.mass()).sum()
}

/// Takes the world's events, and keeps those of one ragdoll.
pub fn events_of(world: &mut AnyWorld, id: RagdollId) -> Vec<EventKind> {
    world.events().filter(|event| event.ragdoll == id).map(|event| event.kind).collect()
}

#[track_caller]
pub fn assert_refused<T>(result: sinew::Result<T>, cause: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(cause), "{message}");
}
