//! The trace: a run's bodies and events, as JSON Lines.

use std::collections::HashMap;

use serde::Serialize;
use sinew::glam::{Quat, Vec3};
use sinew::scene::Fixture;
use sinew::{
    BodyReading, ColliderId, Event, EventKind, HitTarget, RagdollId, RagdollReading, Result, Rig, State, World,
};

use crate::output::OutputFile;
use crate::session::Session;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Header<'a> {
    version: u32,
    backend: &'static str,
    adapter: Option<String>,
    ragdolls: Vec<usize>,
    rigs: Vec<RigEntry<'a>>,
}

#[derive(Serialize)]
struct RigEntry<'a> {
    bodies: Vec<BodyEntry<'a>>,
}

#[derive(Serialize)]
struct BodyEntry<'a> {
    name: &'a str,
    parent: Option<usize>,
    mass: f32,
    inertia: [f32; 6],
    rest: Vec<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    anchor: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent_anchor: Option<[f32; 3]>,
    capsules: Vec<Vec<f32>>,
}

#[derive(Serialize)]
struct Line {
    time: f64,
    events: Vec<EventEntry>,
    ragdolls: Vec<Option<RagdollEntry>>,
    /// These two are only in a scene with props.
    #[serde(skip_serializing_if = "Option::is_none")]
    colliders: Option<Vec<Option<Motion>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    collider_events: Option<Vec<EventEntry>>,
}

#[derive(Serialize)]
struct EventEntry {
    kind: &'static str,
    #[serde(flatten)]
    subject: Subject,
    step: u64,
    #[serde(flatten)]
    details: Option<Details>,
}

/// What the trace counts a handle as. A severed piece counts as its ragdoll, and a prop as a collider.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Subject {
    Ragdoll(usize),
    Collider(usize),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details {
    Impact { limb: usize, point: [f64; 3], impulse: f32, speed: f32, normal: [f32; 3], target: TargetEntry },
    State { state: &'static str },
    Step { foot: &'static str },
    Cut { limb: usize },
    Spring { spring: usize },
}

/// Colliders and ragdolls are counted in the scene's order.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum TargetEntry {
    Floor,
    Collider { collider: usize },
    Ragdoll { ragdoll: usize, limb: usize },
    Other,
}

#[derive(Serialize)]
struct RagdollEntry {
    state: &'static str,
    asleep: bool,
    bodies: Vec<Motion>,
}

/// Position, rotation, velocity and spin.
#[derive(Serialize)]
struct Motion(f64, f64, f64, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32);

pub struct Trace {
    file: OutputFile,
    /// Each ragdoll's place in spawn order.
    indices: HashMap<RagdollId, usize>,
    /// Each collider's place in the scene.
    colliders: HashMap<ColliderId, usize>,
    props: HashMap<RagdollId, usize>,
    /// Those since the last line.
    events: Vec<EventEntry>,
}

impl Trace {
    /// Writes the description of the run, and the line for time 0.
    pub fn begin(file: OutputFile, session: &mut Session, adapter: Option<String>) -> Result<Self> {
        let ragdolls = session.performance.ragdolls();
        let indices = ragdolls.iter().copied().zip(0..).collect();
        let (mut colliders, mut props) = (HashMap::new(), HashMap::new());
        for (index, fixture) in session.performance.fixtures().iter().enumerate() {
            match *fixture {
                Fixture::Collider(id) => colliders.insert(id, index),
                Fixture::Prop(id) => props.insert(id, index),
                _ => None,
            };
        }
        let mut trace = Self { file, indices, colliders, props, events: Vec::new() };
        let (rigs, rig_indices) = rigs_as_spawned(&session.world, ragdolls)?;
        trace.write(&Header {
            version: VERSION,
            backend: session.world.kind().name(),
            adapter,
            ragdolls: rig_indices,
            rigs: rigs.iter().map(rig_entry).collect(),
        })?;
        trace.write_line(session)?;
        Ok(trace)
    }

    /// Keeps an event for the next line.
    pub fn hold(&mut self, event: Event, world: &World) {
        // A piece's sleep is not its ragdoll's.
        if world.severed_from(event.ragdoll).is_some() && !matches!(event.kind, EventKind::Impact { .. }) {
            return;
        }
        let details = match event.kind {
            EventKind::Impact { limb, point, impulse, speed, normal, target, .. } => {
                let target = self.target_entry(target, world).unwrap_or(TargetEntry::Other);
                Some(Details::Impact { limb, point: point.into(), impulse, speed, normal: normal.into(), target })
            }
            EventKind::StateChanged(state) => Some(Details::State { state: state_name(state) }),
            EventKind::Stepped { left, .. } => Some(Details::Step { foot: if left { "left" } else { "right" } }),
            EventKind::Severed { limb, .. } => Some(Details::Cut { limb }),
            EventKind::SpringBroke { spring, .. } => Some(Details::Spring { spring }),
            _ => None,
        };
        let entry = |subject: Subject| EventEntry { kind: event_name(event.kind), subject, step: event.step, details };
        self.events.extend(self.subject(event.ragdoll, world).map(entry));
    }

    fn subject(&self, id: RagdollId, world: &World) -> Option<Subject> {
        let ragdoll = self.indices.get(&world.severed_from(id).unwrap_or(id)).copied().map(Subject::Ragdoll);
        ragdoll.or_else(|| self.props.get(&id).copied().map(Subject::Collider))
    }

    fn target_entry(&self, target: HitTarget, world: &World) -> Option<TargetEntry> {
        match target {
            HitTarget::Floor => Some(TargetEntry::Floor),
            HitTarget::Collider(id) => Some(TargetEntry::Collider { collider: *self.colliders.get(&id)? }),
            HitTarget::Ragdoll { ragdoll, limb, .. } => Some(match self.subject(ragdoll, world)? {
                Subject::Ragdoll(ragdoll) => TargetEntry::Ragdoll { ragdoll, limb },
                Subject::Collider(collider) => TargetEntry::Collider { collider },
            }),
            _ => None,
        }
    }

    pub fn write_line(&mut self, session: &mut Session) -> Result<()> {
        let mut ragdolls: Vec<Option<RagdollEntry>> = self.indices.iter().map(|_| None).collect();
        let mut colliders: Vec<Option<Motion>> = session.performance.fixtures().iter().map(|_| None).collect();
        let living = self.indices.keys().chain(self.props.keys()).copied().filter(|&id| session.world.contains(id));
        let mut ids: Vec<RagdollId> = living.collect();
        for index in 0..ids.len() {
            ids.extend(session.world.pieces(ids[index])?.map(|(_, piece)| piece));
        }
        // Pieces come after their ragdolls, and fill in the bodies that those lack.
        for RagdollReading { summary, bodies, .. } in pollster::block_on(session.readings_of(&ids))? {
            match self.subject(summary.ragdoll, &session.world) {
                Some(Subject::Ragdoll(index)) => {
                    let (state, all) = (state_name(summary.state), bodies.iter().map(motion).collect());
                    let entry = ragdolls[index].get_or_insert(RagdollEntry { state, asleep: true, bodies: all });
                    entry.asleep &= summary.asleep;
                    let own = entry.bodies.iter_mut().zip(&bodies).filter(|(_, body)| !body.severed);
                    own.for_each(|(place, body)| *place = motion(body));
                }
                Some(Subject::Collider(index)) => colliders[index] = bodies.first().map(motion),
                None => {}
            }
        }
        let (events, of_props) = self.events.drain(..).partition(|event| matches!(event.subject, Subject::Ragdoll(_)));
        let (colliders, collider_events) = (!self.props.is_empty()).then_some((colliders, of_props)).unzip();
        let line = Line { time: session.time(), events, ragdolls, colliders, collider_events };
        self.write(&line)
    }

    pub fn commit(self) -> Result<()> {
        self.file.commit()
    }

    fn write(&mut self, value: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.file, value).map_err(|error| self.file.fault(error))?;
        self.file.append(b"\n")
    }
}

/// Each rig once for every size and mass that it was spawned with, and each ragdoll's index among those.
fn rigs_as_spawned(world: &World, ragdolls: &[RagdollId]) -> Result<(Vec<Rig>, Vec<usize>)> {
    let (mut rigs, mut known, mut indices) = (Vec::new(), HashMap::new(), Vec::new());
    for &id in ragdolls {
        let (rig, scale, mass) = (world.rig(id.rig())?, world.scale(id)?, world.mass(id)?);
        let index = *known.entry((id.rig(), scale.to_bits(), mass.to_bits())).or_insert(rigs.len());
        if index == rigs.len() {
            let is_own = (scale, mass) == (1.0, rig.mass());
            rigs.push(if is_own { rig.clone() } else { rig.to_builder().scale(scale).mass(mass).build()? });
        }
        indices.push(index);
    }
    Ok((rigs, indices))
}

fn rig_entry(rig: &Rig) -> RigEntry<'_> {
    let entries = rig.bodies().iter().map(|body| {
        let ([x, y, z], center) = (body.inertia().to_cols_array_2d(), body.center());
        let anchor_from = |center: Vec3| body.joint().map(|joint| (joint.anchor() - center).to_array());
        let capsule = |capsule: &sinew::Capsule| {
            [(capsule.a - center).as_ref(), (capsule.b - center).as_ref(), [capsule.radius].as_slice()].concat()
        };
        BodyEntry {
            name: body.name(),
            parent: body.parent(),
            mass: body.mass(),
            inertia: [x[0], y[1], z[2], x[1], x[2], y[2]],
            rest: center.to_array().into_iter().chain(Quat::IDENTITY.to_array()).collect(),
            anchor: anchor_from(center),
            parent_anchor: body.parent().and_then(|parent| anchor_from(rig.bodies()[parent].center())),
            capsules: body.capsules().iter().map(capsule).collect(),
        }
    });
    RigEntry { bodies: entries.collect() }
}

fn motion(body: &BodyReading) -> Motion {
    let (p, q, v, w) = (body.position, body.rotation, body.velocity, body.spin);
    Motion(p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z)
}

pub fn state_name(state: State) -> &'static str {
    match state {
        State::Animated => "animated",
        State::BlendingIn => "blending_in",
        State::Active => "active",
        State::Limp => "limp",
        State::BlendingOut => "blending_out",
        _ => "other",
    }
}

pub fn event_name(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Impact { .. } => "impact",
        EventKind::FellAsleep => "fell_asleep",
        EventKind::Woke => "woke",
        EventKind::StateChanged(_) => "state_changed",
        EventKind::KnockedOut => "knocked_out",
        EventKind::CameTo => "came_to",
        EventKind::Stepped { .. } => "stepped",
        EventKind::LostBalance => "lost_balance",
        EventKind::Fell => "fell",
        EventKind::Recovered => "recovered",
        EventKind::GotUp => "got_up",
        EventKind::Fault => "fault",
        EventKind::LeftBehind => "left_behind",
        EventKind::ClipEnded { .. } => "clip_ended",
        EventKind::SpringBroke { .. } => "spring_broke",
        EventKind::Dropped => "dropped",
        EventKind::Severed { .. } => "severed",
        _ => "other",
    }
}
