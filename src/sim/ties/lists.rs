//! The ties as rows of the table. They are listed anew for each batch, since they are full of addresses.

use std::ops::Range;

use glam::Vec2;

use super::{ATTACHMENT, HoldSpec, Target};
use crate::sim::handles::RagdollId;
use crate::sim::layout::*;
use crate::sim::pool::springs_row;
use crate::sim::table::Table;
use crate::sim::{Simulation, check};
use crate::{Error, Result};

const MOST_HOLDS: usize = 1 << 15;
/// A hold's record, its two ends, and a lane for each of those in two kernels.
const ROWS_PER_HOLD: u32 = HOLD_ROWS + 2 * END_ENTRY_ROWS + 4 * TIE_RUN_ROWS;
/// A cut's record, two lanes for its ragdoll and one for its piece.
const ROWS_PER_CUT: u32 = CUT_ROWS + 3 * TIE_RUN_ROWS;
/// Keeps a spring without stiffness or damping finite, in N·s/m.
const LEAST_RESISTANCE: f32 = 1e-9;

/// The lanes of one kernel: for each pool that has any, its index and its rows of `TieRun`.
pub(crate) type Lanes = Vec<(usize, Range<u32>)>;

#[derive(Clone, Default)]
pub(crate) struct TieLists {
    /// The rows that are kept for them. They only grow, so a checkpoint's ties always fit.
    room: Range<u32>,
    pub end_count: u32,
    /// The ragdolls that have an end of a hold, those that hold props, and those props.
    pub tied: Lanes,
    pub holders: Lanes,
    pub seated: Lanes,
    /// The ragdolls that have cuts, and the same with their pieces.
    pub sources: Lanes,
    pub severable: Lanes,
    /// The pools in which a joint may break by itself.
    pub weighed: Vec<usize>,
    /// The slots of the two ragdolls of each hold that has two.
    pub pairs: Vec<[u32; 2]>,
}

impl TieLists {
    pub fn make_room(&mut self, holds: usize, cuts: usize, table: &mut Table, binding_rows: u32) -> Result<()> {
        // Their ends may take a quarter of the atomics buffer.
        let most = MOST_HOLDS.min((binding_rows / 4 / (2 * END_ROWS)) as usize);
        if holds > most {
            return Err(Error::Full { what: "another spring or attached prop".into(), capacity: most as u64 });
        }
        let needed = holds * ROWS_PER_HOLD as usize + cuts * ROWS_PER_CUT as usize;
        if needed > self.room.len() {
            let rows = table.add("the springs and cuts", &vec![Row::default(); 2 * needed])?;
            table.remove(std::mem::replace(&mut self.room, rows));
        }
        Ok(())
    }

    pub fn clear(&mut self, table: &mut Table) {
        table.remove(std::mem::take(self).room);
    }
}

/// Rows on their way into the table.
struct Writer<'a> {
    sim: &'a Simulation,
    rows: Vec<Row>,
}

/// An end of a hold at a ragdoll.
#[derive(Clone, Copy)]
struct End {
    ragdoll: RagdollId,
    hold: usize,
    is_owner: bool,
}

impl Writer<'_> {
    fn next_row(&self) -> u32 {
        self.sim.tie_lists.room.start + self.rows.len() as u32
    }

    fn address(&self, id: RagdollId) -> u32 {
        self.sim.pools[id.rig.0 as usize].row_of(id.slot)
    }

    fn slot(&self, id: RagdollId) -> u32 {
        self.sim.pools[id.rig.0 as usize].first_slot + id.slot
    }

    /// The runs of one pool must follow each other.
    fn lanes(&mut self, runs: impl IntoIterator<Item = (RagdollId, TieRun)>) -> Lanes {
        let mut lanes = Lanes::new();
        for (id, run) in runs {
            let (pool, at) = (id.rig.0 as usize, self.next_row());
            self.rows.extend(TieRun { ragdoll: self.address(id), ..run }.rows());
            match lanes.last_mut() {
                Some((last, rows)) if *last == pool => rows.end = at + 1,
                _ => lanes.push((pool, at..at + 1)),
            }
        }
        lanes
    }

    fn add_hold(&mut self, owner: RagdollId, number: u32, hold: &HoldSpec) {
        let springs = self.address(owner) + springs_row(&self.sim.pools[owner.rig.0 as usize].rig);
        let (kind, other, other_body) = match hold.target {
            Target::World => (HOLD_WORLD, 0, 0),
            Target::Collider(collider) => (HOLD_COLLIDER, collider.slot, 0),
            Target::Limb(other, body) => (HOLD_LIMB, self.address(other), body),
            Target::Holder(other, body) => (HOLD_HOLDER, self.address(other), body),
        };
        let in_frame = (glam::Vec3::ZERO, hold.place.as_vec3());
        let (whole, part) = if kind == HOLD_WORLD { check::split(hold.place) } else { in_frame };
        let mut group = [Row::default(); HOLD_ROWS as usize];
        Hold {
            owner: self.address(owner),
            body: hold.body,
            bit: 1 << number,
            cached: springs + number * CACHED_HOLD_SIZE,
            kind,
            other,
            other_body,
            options: hold.options,
            point: hold.point,
            break_force: hold.break_force,
            whole,
            joint: hold.joint,
            part,
            prop: springs + SPRINGS_ROWS,
            rotation: hold.rotation.into(),
        }
        .write(&mut group);
        let h = self.sim.settings.substep_seconds();
        let resistance = (hold.damping + h * hold.stiffness).max(Vec2::splat(LEAST_RESISTANCE));
        let (softness, share) = ((h * resistance).recip(), h * hold.stiffness / resistance);
        Compliance { softness, share, max_impulse: hold.max_force * h, ..Compliance::default() }.write(&mut group);
        self.rows.extend(group);
    }

    fn list_holds(&mut self, lists: &mut TieLists) {
        let (holds, first_hold) = (&self.sim.ties.holds, self.next_row());
        let (mut ends, mut holders, mut seated) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (&(owner, number), hold)) in holds.iter().enumerate() {
            self.add_hold(owner, number, hold);
            ends.push(End { ragdoll: owner, hold: index, is_owner: true });
            let Some((other, _)) = hold.target.limb() else { continue };
            ends.push(End { ragdoll: other, hold: index, is_owner: false });
            lists.pairs.push([self.slot(owner), self.slot(other)]);
            if number == ATTACHMENT {
                holders.push(other);
                seated.push((owner, TieRun::default()));
            }
        }
        ends.sort_by_key(|end| end.ragdoll);
        holders.sort_unstable();

        // A target that is no ragdoll has its end after all the others.
        let mut numbers = vec![[NOTHING; 2]; holds.len()];
        (0..).zip(&ends).for_each(|(number, end)| numbers[end.hold][usize::from(end.is_owner)] = number);
        let unnumbered = numbers.as_flattened_mut().iter_mut().filter(|number| **number == NOTHING);
        (ends.len() as u32..).zip(unnumbered).for_each(|(number, place)| *place = number);
        lists.end_count = 2 * holds.len() as u32;

        let (mut runs, mut first_end) = (Vec::new(), 0);
        for own in ends.chunk_by(|a, b| a.ragdoll == b.ragdoll) {
            let count = own.len() as u32;
            runs.push((own[0].ragdoll, TieRun { ragdoll: 0, first: self.next_row(), count, first_end }));
            first_end += count;
            for end in own {
                let (hold, other) =
                    (first_hold + end.hold as u32 * HOLD_ROWS, numbers[end.hold][usize::from(!end.is_owner)]);
                self.rows.extend(EndEntry { hold, is_owner: end.is_owner.into(), other, ..EndEntry::default() }.rows());
            }
        }
        lists.holders = self.lanes(runs.iter().copied().filter(|(id, _)| holders.binary_search(id).is_ok()));
        lists.seated = self.lanes(seated);
        lists.tied = self.lanes(runs);
    }

    fn list_cuts(&mut self, lists: &mut TieLists) {
        let cuts: Vec<_> = self.sim.ties.cuts().iter().map(|(&(source, body), &cut)| (source, body, cut)).collect();
        let (mut runs, mut severable) = (Vec::new(), Vec::new());
        for own in cuts.chunk_by(|a, b| a.0 == b.0) {
            let (source, count) = (own[0].0, own.len() as u32);
            runs.push((source, TieRun { first: self.next_row(), count, ..TieRun::default() }));
            severable.push((source, TieRun::default()));
            // Outer joints come first, since a piece that has just come off has no loads on record.
            for &(_, body, cut) in own.iter().rev() {
                let rig = &self.sim.pools[source.rig.0 as usize].rig;
                let bits = rig.subtree_bits(body as usize);
                let impulse = cut.impulse.filter(|_| !cut.is_ordered);
                let record = Cut {
                    body,
                    parent: rig.bodies()[body as usize].parent().unwrap_or(0) as u32,
                    low: bits as u32,
                    high: (bits >> u32::BITS) as u32,
                    piece: self.address(cut.piece),
                    slot: self.slot(cut.piece),
                    generation: cut.piece.generation,
                    impulse: impulse.unwrap_or(0.0),
                };
                self.rows.extend(record.rows());
                severable.push((cut.piece, TieRun::default()));
                lists.weighed.extend(impulse.map(|_| source.rig.0 as usize));
            }
        }
        lists.weighed.dedup();
        lists.sources = self.lanes(runs);
        lists.severable = self.lanes(severable);
    }
}

impl Simulation {
    /// Brings the lists up to date. That may add commands, for the holds whose targets have gone.
    pub(in crate::sim) fn list_ties(&mut self) {
        self.drop_stale_ties();
        let mut lists = TieLists { room: self.tie_lists.room.clone(), ..TieLists::default() };
        let mut writer = Writer { sim: self, rows: Vec::new() };
        writer.list_holds(&mut lists);
        writer.list_cuts(&mut lists);
        let (rows, start) = (writer.rows, lists.room.start);
        if self.table.rows(start..start + rows.len() as u32) != rows {
            self.table.write(start, &rows);
        }
        self.tie_lists = lists;
    }
}

const _: () = assert!(CACHED_GRIP_AT == 0 && CACHED_GRIP_SIZE == CACHED_HOLD_SIZE, "it is read as a fifth spring's");
const _: () = assert!(TIE_ATTACHED == 1 << ATTACHMENT && END_ENTRY_ROWS == 1 && TIE_RUN_ROWS == 1);
