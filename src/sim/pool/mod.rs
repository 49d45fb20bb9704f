//! A rig's pool of ragdolls, and its clips.

mod clips;
mod footprint;
mod kind;
mod particles;
mod proportions;

use std::ops::Range;

use self::clips::ClipEntry;
pub(crate) use self::clips::ClipHandles;
pub(crate) use self::footprint::{
    Footprint, PARTICLE_HEAD_ROWS, SPARE_CONTACT_GROUPS, absent_bodies, contact_rows, springs_row,
};
pub(crate) use self::kind::PoolKind;
pub(crate) use self::particles::ParticlePool;
use super::bake;
use super::handles::{RagdollId, RigId, Slots};
use super::layout::*;
use super::slots::unique_number;
use super::table::Table;
use crate::{Clip, Result, Rig};

pub(crate) struct Pool {
    /// Its place among the pools. With its generation, that is its rig's handle.
    pub index: usize,
    generation: u16,
    /// No other pool has this number, so a back end can tell when its buffers are another's.
    pub identity: u64,
    /// See [`RagdollId`].
    pub serial: u32,
    pub kind: PoolKind,
    pub rig: Rig,
    /// 0 once its rig has been removed.
    pub capacity: u32,
    pub slots: Slots,
    /// Where its slots start among those of all pools.
    pub first_slot: u32,
    /// Where its ragdolls start in the state.
    pub first_row: u32,
    /// Where its rig is in the table.
    pub rig_at: u32,
    /// All that it added to the table when it was made, but for `clips_at`.
    rig_rows: Vec<Range<u32>>,
    /// How many levels its tree of bodies has.
    pub levels: u32,
    /// No bounds in its size class reach further than this from their centre.
    pub reach: f32,
    /// By slot, as far as the last that has ever differed from the rig.
    pub proportions: Vec<Proportions>,
    /// Whether any of its ragdolls may lack bodies.
    pub is_cut: bool,
    pub clips: Vec<ClipInfo>,
    pub clip_entries: Vec<ClipEntry>,
    /// How many of the clips it made itself: the rest pose, and any for getting up.
    pub own_clips: u32,
    pub clips_at: Range<u32>,
    pub uses_pose_buffer: bool,
    pub has_steering_buffers: bool,
}

impl Pool {
    /// Bakes the rig into the table. The pool has yet to get its serial number and its place in the state.
    pub fn new(rig: &Rig, capacity: u32, RigId(index, generation): RigId, table: &mut Table) -> Result<Self> {
        let changes = table.change_count();
        let kind = PoolKind::new(rig, table)?;
        let mut clips = vec![kind.rest_clip(rig, table)?];
        let mut rows = bake::rig::rows(rig);
        if let (Ok(face_up), Ok(face_down)) = (Clip::get_up_face_up(rig), Clip::get_up_face_down(rig)) {
            for clip in [face_up, face_down] {
                clips.push(bake::clip::bake(rig, Some(&clip), table)?);
            }
            RigInfo { face_up_clip: 1, face_down_clip: 2, ..RigInfo::read(&rows) }.write(&mut rows);
        }
        Ok(Self {
            index: index as usize,
            generation,
            identity: unique_number(),
            serial: 0,
            levels: bake::rig::levels(rig),
            reach: kind.reach(rig, 1.0),
            proportions: Vec::new(),
            is_cut: false,
            kind,
            rig: rig.clone(),
            capacity,
            slots: Slots::default(),
            first_slot: 0,
            first_row: 0,
            rig_at: table.add("a rig", &rows)?.start,
            rig_rows: table.written_since(changes),
            clip_entries: vec![ClipEntry::default(); clips.len()],
            own_clips: clips.len() as u32,
            clips_at: table.add("a rig", bytemuck::cast_slice(&clips))?,
            clips,
            uses_pose_buffer: false,
            has_steering_buffers: false,
        })
    }

    pub fn id(&self) -> RigId {
        RigId(self.index as u32, self.generation)
    }

    pub fn handle(&self, slot: u32, generation: u32) -> RagdollId {
        RagdollId { rig: self.id(), slot, generation, serial: self.serial, mark: self.slots.mark() }
    }

    pub fn ragdolls(&self) -> impl Iterator<Item = RagdollId> {
        self.slots.iter().map(|(slot, generation)| self.handle(slot, generation))
    }

    /// A vacant pool only keeps its index for the next rig. It has no slots, so no kernel runs for it.
    pub fn is_vacant(&self) -> bool {
        self.capacity == 0
    }

    /// Its [rows](Self::table_rows) must have been taken out of the table.
    pub fn vacate(&mut self) {
        (self.generation, self.identity) = (self.generation.wrapping_add(1), unique_number());
        (self.kind, self.capacity, self.slots) = (PoolKind::Rigid, 0, Slots::default());
        (self.reach, self.proportions, self.uses_pose_buffer, self.has_steering_buffers) = Default::default();
        (self.rig_rows, self.clips, self.clip_entries, self.clips_at) = Default::default();
    }

    /// All that it has in the table.
    pub fn table_rows(&self) -> impl Iterator<Item = Range<u32>> {
        let clips = self.clip_entries.iter().flat_map(|entry| &entry.rows);
        self.rig_rows.iter().chain(clips).chain([&self.clips_at]).cloned()
    }

    /// Where the next pool's slots start.
    pub fn end_slot(&self) -> u32 {
        self.first_slot + self.capacity
    }

    /// Where the next pool's ragdolls start in the state.
    pub fn end_row(&self) -> u32 {
        self.row_of(self.capacity)
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.rig)
    }

    /// The address of a slot's state.
    pub fn row_of(&self, slot: u32) -> u32 {
        self.first_row + slot * self.footprint().state
    }

    pub fn rig_info(&self, table: &Table) -> RigInfo {
        RigInfo::read(table.rows(self.rig_at..self.rig_at + RIG_ROWS))
    }
}
