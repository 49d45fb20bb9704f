//! The characters of these tests, and ways to watch them.

use std::f32::consts::FRAC_PI_2;

use sinew::glam::{DVec3, Quat, Vec3};
use sinew::{Clip, ClipId, EventKind, RagdollId, RagdollReading, Rig, RigId, Settings, Spawn, State};

use crate::support::*;

pub const DT: f32 = 1.0 / 60.0;

pub type NewWorld<'a> = &'a dyn Fn(Settings) -> AnyWorld;

/// A world with the humanoid and its clips.
pub struct Cast {
    pub world: AnyWorld,
    pub rig: Rig,
    pub id: RigId,
    pub idle: ClipId,
    pub run: ClipId,
}

impl Cast {
    pub fn new(mut world: AnyWorld) -> Self {
        let rig = humanoid();
        let id = world.add_rig(&rig, 8).unwrap();
        let [idle, run] = [Clip::idle(&rig), Clip::run(&rig)].map(|clip| world.add_clip(id, &clip.unwrap()).unwrap());
        Self { world, rig, id, idle, run }
    }

    pub fn spawn(&mut self, spawn: Spawn) -> RagdollId {
        self.world.spawn(self.id, spawn).unwrap()
    }

    pub fn command(&mut self, id: RagdollId) -> sinew::Ragdoll<'_> {
        self.world.ragdoll(id).unwrap()
    }

    pub fn body(&self, name: &str) -> usize {
        self.rig.find_body(name).unwrap()
    }

    pub fn after(&mut self, steps: u32, id: RagdollId) -> RagdollReading {
        let readback = self.world.read_ragdolls(&[id]).unwrap();
        self.world.run(steps).unwrap();
        readback.take().unwrap().remove(0)
    }

    /// The reading of now, and one after each step.
    pub fn film(&mut self, steps: u32, id: RagdollId) -> Vec<RagdollReading> {
        (0..=steps).map(|step| self.after(step.min(1), id)).collect()
    }

    /// Takes all events, and returns those of one ragdoll.
    pub fn events_of(&mut self, id: RagdollId) -> Vec<EventKind> {
        self.world.events().filter(|event| event.ragdoll == id).map(|event| event.kind).collect()
    }

    pub fn run_until_asleep(&mut self) {
        for _ in 0..30 {
            if run_and_read(&mut self.world, 30).iter().all(|r| r.summary.asleep || r.summary.state == State::Animated)
            {
                return;
            }
        }
        panic!("they are still awake after 15 s");
    }
}

pub fn animated(position: impl Into<sinew::Position>) -> Spawn {
    Spawn::at(position).state(State::Animated)
}

/// Limp and on its back, with its pelvis at about `position`.
pub fn lying(position: Vec3, yaw: f32) -> Spawn {
    let rotation = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-FRAC_PI_2);
    limp(position - rotation * Vec3::Y).rotated(rotation)
}

/// The furthest that any body is from where it was.
pub fn furthest_move(before: &RagdollReading, after: &RagdollReading) -> f64 {
    before.bodies.iter().zip(&after.bodies).map(|(a, b)| a.position.distance(b.position)).fold(0.0, f64::max)
}

pub fn largest_stride(film: &[RagdollReading]) -> f64 {
    film.windows(2).map(|pair| furthest_move(&pair[0], &pair[1])).fold(0.0, f64::max)
}

pub fn level_distance(a: DVec3, b: DVec3) -> f64 {
    (a - b).with_y(0.0).length()
}

pub fn states(events: &[EventKind]) -> Vec<State> {
    events
        .iter()
        .filter_map(|event| if let EventKind::StateChanged(state) = event { Some(*state) } else { None })
        .collect()
}
