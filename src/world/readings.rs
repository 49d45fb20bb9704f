//! What the host can read of a ragdoll, and how that is made from its state.

use glam::{DVec3, Quat, Vec3};

use super::mirror::LedgerReading;
use crate::sim::check;
use crate::sim::handles::{ClipId, ColliderId, RagdollId};
use crate::sim::layout::*;
use crate::sim::pool::ClipHandles;
use crate::sim::pool::{PARTICLE_HEAD_ROWS, PoolKind, absent_bodies, contact_rows};
use crate::sim::state::State;
use crate::{Rig, Vector};

/// A ragdoll as a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Whose it is.
    pub ragdoll: RagdollId,
    /// What moves its bodies.
    pub state: State,
    /// Whether it is frozen at rest.
    pub asleep: bool,
    /// Whether it is lying, and has not recovered since.
    pub fallen: bool,
    /// Whether it was [killed](crate::Ragdoll::kill), and has not been brought back since.
    pub dead: bool,
    /// From its root body to where the host's root would have that. It grows while the ragdoll staggers, is blocked or
    /// is down.
    pub left_behind: Vec3,
    /// Where its animation is rooted. Staggering, obstacles and getting up move this away from where the host put it.
    pub root_position: DVec3,
    /// Which way its animation faces.
    pub root_rotation: Quat,
    /// Its centre of mass.
    pub center: DVec3,
    /// The velocity of that.
    pub velocity: Vec3,
    /// The seconds for which it has been simulated, at the present rate.
    pub simulated_time: f64,
    /// The contacts that pressed on it in its last simulated step, other than its own limbs.
    pub contacts: u32,
    /// How often it has passed from animation to physics. Spawning simulated counts as once.
    pub activations: u32,
    /// The clip that it plays, which of a mix is the one with the most weight. It has none in the rest pose, or while
    /// it follows a pose from the host.
    pub clip: Option<ClipId>,
    /// Seconds into that clip.
    pub clip_time: f32,
}

/// One body, as simulated or, while animated, as posed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyReading {
    /// Of its centre of mass.
    pub position: DVec3,
    /// From the rest pose.
    pub rotation: Quat,
    /// Of its centre of mass.
    pub velocity: Vec3,
    /// Its angular velocity.
    pub spin: Vec3,
    /// What the drive of its joint delivered to it in the last substep, in N·m.
    pub torque: Vec3,
    /// What the animation asks of its joint: its rotation in its parent's frame, or for the root in model space.
    pub target: Quat,
    /// Whether it is on the far side of a [cut](crate::Ragdoll::sever). Another ragdoll then has it, and the numbers
    /// here mean nothing.
    pub severed: bool,
}

impl BodyReading {
    /// The world position of a point on the body, given from its centre of mass in its own axes.
    pub fn point(&self, local: impl Into<Vector>) -> DVec3 {
        self.position + (self.rotation * local.into().0).as_dvec3()
    }
}

/// A contact that pressed on a body in the last substep.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactReading {
    /// The index of the body.
    pub limb: usize,
    /// Where.
    pub point: DVec3,
    /// In N.
    pub force: Vec3,
}

/// What the balance controller works from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BalanceReading {
    /// The weight on the left foot and on the right, in N.
    pub foot_loads: [f32; 2],
    /// The corners of the area that the loaded feet span, in order around it.
    pub support_polygon: Vec<DVec3>,
    /// Where the ground's force acts (the zero-moment point), if a foot is loaded.
    pub center_of_pressure: Option<DVec3>,
    /// Where that would have to be to bring the body to rest.
    pub capture_point: DVec3,
}

/// What the guards had to correct in a ragdoll's last simulated step. All zero means that the solver sufficed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GuardReading {
    /// How far the whole ragdoll was shifted out of the floor or a collider, in metres.
    pub shift: Vec3,
    /// The most that any joint was turned back toward its limit, in radians.
    pub turn: f32,
    /// How far the deepest limb was turned out of the floor or a collider, in metres.
    pub depth: f32,
}

/// A ragdoll in full.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RagdollReading {
    /// The ragdoll as a whole.
    pub summary: Summary,
    /// In the order of [`Rig::bodies`].
    pub bodies: Vec<BodyReading>,
    /// For a biped that keeps its balance.
    pub balance: Option<BalanceReading>,
    /// Filled by [`World::inspect`](crate::World::inspect) alone.
    pub contacts: Vec<ContactReading>,
    /// What the guards did to it.
    pub guards: GuardReading,
    pub(super) ledger: LedgerReading,
}

/// The impulse that ragdolls put on a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColliderImpulse {
    /// On which.
    pub collider: ColliderId,
    /// In N·s.
    pub linear: Vec3,
    /// About the collider's position, in N·m·s.
    pub angular: Vec3,
}

impl Summary {
    pub(super) fn new(ragdoll: RagdollId, clips: &ClipHandles, record: &SummaryRecord, dt: f64) -> Self {
        Self {
            ragdoll,
            state: State::from_mode(record.state),
            asleep: record.flags & ASLEEP != 0,
            fallen: record.flags & FALLEN != 0,
            dead: record.flags & DEAD != 0,
            left_behind: record.lag,
            root_position: check::joined(record.origin, record.root),
            root_rotation: Quat::from_array(record.root_rotation),
            center: check::joined(record.origin, record.center),
            velocity: record.velocity,
            simulated_time: f64::from(record.simulated_steps) * dt,
            contacts: record.contacts,
            activations: record.activations,
            clip: (record.clip != 0).then_some(clips.of(record.clip)),
            clip_time: record.clip_time,
        }
    }
}

/// One ragdoll's state, as a readback brought it.
pub(super) struct StateCopy<'a> {
    pub summary: Summary,
    pub rig: &'a Rig,
    /// The ragdoll's own records, and then the first rows of each body, or all of its particles.
    pub rows: &'a [Row],
    pub substep_seconds: f32,
    /// Whether the rows hold the contacts of a step.
    pub has_contacts: bool,
}

pub(super) type Decoder<T> = fn(StateCopy<'_>) -> T;

impl RagdollReading {
    pub(super) fn decoder(kind: &PoolKind) -> Decoder<Self> {
        match kind {
            PoolKind::Rigid => Self::of_rigid,
            PoolKind::Particles(_) => Self::of_particles,
        }
    }

    fn of_particles(StateCopy { summary, rig, rows, .. }: StateCopy<'_>) -> Self {
        let origin = Origin::read(rows).point;
        let particle = |group: &[Row]| BodyReading {
            position: check::joined(origin, ParticlePlace::read(group).value),
            rotation: Quat::IDENTITY,
            velocity: ParticleVelocity::read(group).value,
            spin: Vec3::ZERO,
            torque: Vec3::ZERO,
            target: Quat::IDENTITY,
            severed: false,
        };
        let groups = rows[PARTICLE_HEAD_ROWS as usize..].chunks_exact(PARTICLE_ROWS as usize).take(rig.bodies().len());
        Self {
            summary,
            bodies: groups.map(particle).collect(),
            balance: None,
            contacts: Vec::new(),
            guards: GuardReading::default(),
            ledger: LedgerReading::default(),
        }
    }

    fn of_rigid(StateCopy { summary, rig, rows, substep_seconds, has_contacts }: StateCopy<'_>) -> Self {
        let origin = Origin::read(rows).point;
        let is_simulated = matches!(summary.state, State::Active | State::Limp | State::BlendingIn);
        let body_rows = &rows[RAGDOLL_ROWS as usize..];
        let groups = || body_rows.chunks_exact(body_rows.len() / rig.bodies().len());
        let body = |(index, group): (usize, &[Row])| {
            let (pose, motion) = (Pose::read(group), Motion::read(group));
            BodyReading {
                position: check::joined(origin, pose.center),
                rotation: Quat::from_array(pose.rotation),
                velocity: motion.linear,
                spin: motion.angular,
                torque: if is_simulated { CachedImpulses::read(group).torque } else { Vec3::ZERO },
                target: Quat::from_array(Aim::read(group).rotation),
                severed: absent_bodies(rows) >> index & 1 != 0,
            }
        };
        let bodies: Vec<BodyReading> = groups().enumerate().map(body).collect();

        let mut contacts = Vec::new();
        // Only a step that simulates the ragdoll records where its contacts are.
        for (limb, group) in groups().enumerate().filter(|_| has_contacts && is_simulated && !summary.asleep) {
            let slots =
                contact_rows(rig).map(|k| (CachedContact::read(&group[k..]), CachedContactPoint::read(&group[k..])));
            for (cached, at) in
                slots.take_while(|(cached, _)| cached.key != 0).filter(|(cached, _)| cached.impulse != Vec3::ZERO)
            {
                contacts.push(ContactReading {
                    limb,
                    point: check::joined(origin, at.point),
                    force: cached.impulse / substep_seconds,
                });
            }
        }
        let balances = Status::read(rows).flags & (BALANCES | FALLEN | LIMP) == BALANCES && is_simulated;
        let balance = BalanceReading::new(rig, rows, &bodies).filter(|_| balances);
        let Guarded { shift, turn, depth, .. } = Guarded::read(rows);
        let guards =
            if is_simulated && !summary.asleep { GuardReading { shift, turn, depth } } else { GuardReading::default() };
        Self { summary, bodies, balance, contacts, guards, ledger: LedgerReading::new(rig, rows) }
    }
}

impl BalanceReading {
    fn new(rig: &Rig, rows: &[Row], bodies: &[BodyReading]) -> Option<Self> {
        let feet = rig.biped()?.legs.map(|[_, _, foot]| foot);
        let origin = Origin::read(rows).point;
        let footings = [0, FOOTING_SIZE as usize].map(|row| Footing::read(&rows[row..]));
        let load = footings[0].load + footings[1].load;
        let pressure = (load > 0.0).then(|| footings.iter().map(|foot| foot.point * (foot.load / load)).sum::<Vec3>());
        let (scale, mut corners) = (Proportions::read(rows).size, Vec::new());
        for (&foot, _) in feet.iter().zip(&footings).filter(|(_, footing)| footing.load > 0.0) {
            let body = &rig.bodies()[foot];
            for capsule in body.capsules() {
                let under = |end: Vec3| {
                    bodies[foot].point((end - body.center()) * scale) - DVec3::Y * f64::from(capsule.radius * scale)
                };
                corners.extend([under(capsule.a), under(capsule.b)]);
            }
        }
        let capture = Stance::read(rows).capture_point;
        let ground = pressure.map_or(Whole::read(rows).lowest, |point| point.y);
        Some(Self {
            foot_loads: footings.map(|footing| footing.load),
            support_polygon: level_hull(corners),
            center_of_pressure: pressure.map(|point| check::joined(origin, point)),
            capture_point: check::joined(origin, Vec3::new(capture.x, ground, capture.y)),
        })
    }
}

/// The convex hull as seen from above, by Andrew's monotone chain.
fn level_hull(mut points: Vec<DVec3>) -> Vec<DVec3> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.z.total_cmp(&b.z)));
    let mut hull: Vec<DVec3> = Vec::new();
    for _ in 0..2 {
        let start = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[start..]
                && (b - a).cross(point - a).y <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}
