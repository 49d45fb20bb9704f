//! Events and counts, which arrive from the back end when a step has run.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{DVec3, UVec3, Vec3};

use super::check;
use super::handles::{ClipId, RagdollId};
use super::hit_target::HitTarget;
use super::layout::*;
use super::pool::{ClipHandles, Pool};
use super::state::State;
use super::statistics::Statistics;

/// Events that nobody collects are kept up to this many.
const MOST_WAITING_EVENTS: usize = 1 << 18;

/// Something that happened to a ragdoll.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The step in which it happened, counting from 0.
    pub step: u64,
    /// Whom it happened to. The ragdoll may have been despawned since.
    pub ragdoll: RagdollId,
    /// What happened.
    pub kind: EventKind,
}

/// What an [`Event`] tells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// The ragdoll's strongest collision in the step.
    #[non_exhaustive]
    Impact {
        /// The index of the body.
        limb: usize,
        /// Where.
        point: DVec3,
        /// The impulse that the body took from all its contacts, in N·s.
        impulse: f32,
        /// The closing speed, in m/s.
        speed: f32,
        /// What it hit.
        target: HitTarget,
        /// Out of the surface that it hit.
        normal: Vec3,
    },
    /// It came to rest and froze.
    FellAsleep,
    /// It was asleep, and is simulated again.
    Woke,
    /// It is now in this state.
    StateChanged(State),
    /// It lost all its muscles for a while.
    KnockedOut,
    /// The knock-out ended.
    CameTo,
    /// Balance put a foot down in a new place.
    #[non_exhaustive]
    Stepped {
        /// Whether it was the left.
        left: bool,
    },
    /// It gave up standing.
    LostBalance,
    /// It is lying on something.
    Fell,
    /// It stands still again after a stagger.
    Recovered,
    /// It has finished getting up.
    GotUp,
    /// Its pose from the host was not finite and was ignored, or its own numbers went out of range and it was put
    /// back in its animation.
    Fault,
    /// The host steers it, and it is over half a metre, at human size, from where the host would have it.
    /// [`Summary::left_behind`](crate::Summary::left_behind) tells how far.
    LeftBehind,
    /// A clip that plays once reached its end, or its start if it plays backwards.
    #[non_exhaustive]
    ClipEnded {
        /// Of a mix, the clip with the most weight.
        clip: ClipId,
        /// Whether it was played as an [overlay](crate::Ragdoll::play_overlay).
        overlay: bool,
    },
    /// A clip passed one of its [marks](crate::Clip::with_marks). Those that are fading out report none.
    #[non_exhaustive]
    Mark {
        /// Of a mix, only the clip with the most weight reports its marks.
        clip: ClipId,
        /// The mark's index in [`Clip::marks`](crate::Clip::marks).
        index: usize,
        /// Whether it was played as an overlay.
        overlay: bool,
    },
    /// One of its [springs](crate::Ragdoll::hold) was overloaded, or lost its limb or its target.
    #[non_exhaustive]
    SpringBroke {
        /// The spring's number.
        spring: usize,
    },
    /// It is a prop, and its [holder](crate::World::attach_prop) has died, lost the limb or gone.
    Dropped,
    /// One of its joints has [broken](crate::Ragdoll::sever).
    #[non_exhaustive]
    Severed {
        /// The index of the body beyond that joint.
        limb: usize,
        /// The ragdoll that the part has become.
        piece: RagdollId,
    },
}

#[derive(Default)]
pub(crate) struct Arrivals {
    pub events: VecDeque<Event>,
    pub statistics: Statistics,
    /// These two are those of the inbox through which it was locked.
    directory: Directory,
    pub collider_mark: u32,
}

/// For each pool, where its slots start, the handle of its first, and those of its clips.
type Directory = Arc<[(u32, RagdollId, ClipHandles)]>;

/// Shared with the callbacks of readbacks. A clone goes on knowing the pools as they were, as its batch does.
#[derive(Clone, Default)]
pub(crate) struct Inbox {
    arrivals: Arc<Mutex<Arrivals>>,
    directory: Directory,
    /// What the colliders' handles carry.
    pub collider_mark: u32,
}

impl Inbox {
    pub fn list_pools(&mut self, pools: &[Pool]) {
        self.directory = pools.iter().map(|pool| (pool.first_slot, pool.handle(0, 0), pool.clip_handles())).collect();
    }

    pub fn lock(&self) -> MutexGuard<'_, Arrivals> {
        let mut arrivals = self.arrivals.lock().unwrap_or_else(PoisonError::into_inner);
        (arrivals.directory, arrivals.collider_mark) = (self.directory.clone(), self.collider_mark);
        arrivals
    }
}

impl Arrivals {
    /// The handle for a slot among those of all pools.
    pub fn ragdoll(&self, slot: u32, generation: u32) -> RagdollId {
        let pool = self.directory.partition_point(|&(first, ..)| first <= slot).saturating_sub(1);
        let (first_slot, first, _) = self.directory[pool];
        RagdollId { slot: slot - first_slot, generation, ..first }
    }

    pub fn receive_step(&mut self, step: u64, rows: &[Row]) {
        let report = StepReport::read(rows);
        let records = rows[STEP_HEADER_ROWS as usize..].chunks_exact(EVENT_RECORD_ROWS as usize);
        let mut records: Vec<EventRecord> = records.take(report.events as usize).map(EventRecord::read).collect();
        records.sort_unstable_by_key(|record| record.slot);
        for record in records {
            let ragdoll = self.ragdoll(record.slot, record.generation);
            if record.kinds & PENDING_SEVERED != 0 {
                let source = RagdollId { slot: record.source >> 8, generation: record.source_generation, ..ragdoll };
                let kind = EventKind::Severed { limb: (record.source & 0xff) as usize, piece: ragdoll };
                self.events.push_back(Event { step, ragdoll: source, kind });
            }
            let target = self.hit_target(record.struck, record.struck_generation).unwrap_or(HitTarget::Floor);
            let kinds = kinds(&record, target).chain(clip_kinds(&record, &self.directory[ragdoll.rig.0 as usize].2));
            self.events.extend(kinds.map(|kind| Event { step, ragdoll, kind }));
        }
        let waiting = self.events.len();
        if waiting > MOST_WAITING_EVENTS {
            self.events.retain(|event| !matches!(event.kind, EventKind::Impact { .. }));
            self.events.drain(..self.events.len().saturating_sub(MOST_WAITING_EVENTS / 2));
        }
        self.statistics.add_step(step, rows);
        self.statistics.dropped_events += (waiting - self.events.len()) as u64;
    }
}

fn kinds(record: &EventRecord, target: HitTarget) -> impl Iterator<Item = EventKind> {
    let [state, limb, foot, ended] = record.details.to_le_bytes();
    let point = check::joined(record.origin, record.point);
    let normal = UVec3::new(record.normal_xy & 0xffff, record.normal_xy >> 16, record.normal_z);
    let normal = (normal.as_vec3() - NORMAL_UNITS).normalize_or(Vec3::Y);
    let (impulse, speed) = (record.impulse, record.speed);
    let happened = record.kinds;
    [
        (PENDING_WOKE, EventKind::Woke),
        (PENDING_IMPACT, EventKind::Impact { limb: limb.into(), point, impulse, speed, target, normal }),
        (PENDING_STEPPED, EventKind::Stepped { left: foot == 0 }),
        (PENDING_LOST_BALANCE, EventKind::LostBalance),
        (PENDING_KNOCKED_OUT, EventKind::KnockedOut),
        (PENDING_FELL, EventKind::Fell),
        (PENDING_CAME_TO, EventKind::CameTo),
        (PENDING_RECOVERED, EventKind::Recovered),
        (PENDING_GOT_UP, EventKind::GotUp),
        (PENDING_FAULT, EventKind::Fault),
        (PENDING_LEFT_BEHIND, EventKind::LeftBehind),
        (PENDING_STATE_CHANGED, EventKind::StateChanged(State::from_mode(state.into()))),
        (PENDING_FELL_ASLEEP, EventKind::FellAsleep),
    ]
    .into_iter()
    .filter_map(move |(bit, kind)| (happened & bit != 0).then_some(kind))
    .chain((0..=SPRINGS).filter(move |number| ended >> number & 1 != 0).map(|number| match number {
        SPRINGS => EventKind::Dropped,
        _ => EventKind::SpringBroke { spring: number as usize },
    }))
}

fn clip_kinds(record: &EventRecord, clips: &ClipHandles) -> impl Iterator<Item = EventKind> {
    let of = |overlay: bool, index: u32, marks: u32, ended: u32| {
        let clip = clips.of(index);
        let passed = (0..(u32::BITS - marks.leading_zeros()) as usize).filter(move |index| marks >> index & 1 != 0);
        let end = (record.kinds & ended != 0).then_some(EventKind::ClipEnded { clip, overlay });
        passed.map(move |index| EventKind::Mark { clip, index, overlay }).chain(end)
    };
    let playback = of(false, record.clip, record.marks, PENDING_CLIP_ENDED);
    playback.chain(of(true, record.overlay_clip, record.overlay_marks, PENDING_OVERLAY_ENDED))
}
