//! What the host keeps of springs, attachments and cuts. The device knows which of them are in force.

mod lists;

use std::collections::BTreeMap;

use glam::{DVec3, Quat, Vec2, Vec3};

pub(crate) use self::lists::{Lanes, TieLists};
use super::Simulation;
use super::handles::{ColliderId, RagdollId};
use super::layout::{Command, FlagArgs, PlaceArgs, SPRINGS, TieArgs};
use crate::{Error, Result};

/// The number of a prop's attachment, which comes after those of its springs.
pub const ATTACHMENT: u32 = SPRINGS;

/// What is at the far end of a hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    World,
    Collider(ColliderId),
    /// With the index of a body.
    Limb(RagdollId, u32),
    /// The same, where that ragdoll holds the owner as a prop.
    Holder(RagdollId, u32),
}

impl Target {
    pub fn limb(self) -> Option<(RagdollId, u32)> {
        match self {
            Self::World | Self::Collider(_) => None,
            Self::Limb(ragdoll, body) | Self::Holder(ragdoll, body) => Some((ragdoll, body)),
        }
    }
}

/// As `Hold` in the shaders. Each pair is for turning, and then for moving.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HoldSpec {
    pub body: u32,
    pub point: Vec3,
    pub target: Target,
    pub joint: u32,
    pub place: DVec3,
    pub rotation: Quat,
    pub options: u32,
    pub stiffness: Vec2,
    pub damping: Vec2,
    pub max_force: Vec2,
    pub break_force: f32,
}

/// A joint that has broken or may break.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CutSpec {
    /// Its slot is taken, but empty on the device until the joint breaks.
    pub piece: RagdollId,
    /// Whether the host has severed it.
    pub is_ordered: bool,
    /// At which it breaks by itself.
    pub impulse: Option<f32>,
}

/// Handles are kept as [`Simulation::resolve`] gives them.
#[derive(Clone, Default)]
pub(crate) struct TieSet {
    /// By owner and number.
    pub holds: BTreeMap<(RagdollId, u32), HoldSpec>,
    /// By ragdoll and body.
    cuts: BTreeMap<(RagdollId, u32), CutSpec>,
    /// The key of each piece's cut.
    sources: BTreeMap<RagdollId, (RagdollId, u32)>,
}

impl TieSet {
    pub fn cuts(&self) -> &BTreeMap<(RagdollId, u32), CutSpec> {
        &self.cuts
    }

    pub fn cuts_of(&self, id: RagdollId) -> impl Iterator<Item = (u32, CutSpec)> {
        self.cuts.range((id, 0)..=(id, u32::MAX)).map(|(&(_, body), &cut)| (body, cut))
    }

    /// The ragdoll that a piece came off.
    pub fn source_of(&self, piece: RagdollId) -> Option<RagdollId> {
        self.sources.get(&piece).map(|&(source, _)| source)
    }

    pub fn set_cut(&mut self, source: RagdollId, body: u32, cut: CutSpec) {
        self.cuts.insert((source, body), cut);
        self.sources.insert(cut.piece, (source, body));
    }
}

impl Simulation {
    /// Has a ragdoll wake, and the sleepers around it.
    pub fn rouse(&mut self, id: RagdollId) {
        self.outbox.commands.push((id, Command::Flags(FlagArgs::default())));
    }

    /// Sets a hold in place of any with its number, and puts it in force.
    pub fn set_hold(&mut self, owner: RagdollId, number: u32, hold: HoldSpec) -> Result<()> {
        let holds = self.ties.holds.len() + usize::from(!self.ties.holds.contains_key(&(owner, number)));
        self.tie_lists.make_room(holds, self.ties.cuts.len(), &mut self.table, self.binding_rows)?;
        let old = self.ties.holds.insert((owner, number), hold);
        let continues =
            old.is_some_and(|old| (old.body, old.target, old.options) == (hold.body, hold.target, hold.options));
        if let Some((other, _)) = old.and_then(|old| old.target.limb()).filter(|_| !continues) {
            self.rouse(other);
        }
        let arguments = TieArgs { bits: 1 << number, continues: continues.into(), ..TieArgs::default() };
        self.outbox.commands.push((owner, Command::Hold(arguments)));
        Ok(())
    }

    /// Ends those of a ragdoll's holds that have these numbers. What hung from them wakes.
    pub fn end_holds(&mut self, owner: RagdollId, numbers: impl Iterator<Item = u32>, is_reported: bool) {
        for number in numbers {
            let Some(hold) = self.ties.holds.remove(&(owner, number)) else { continue };
            let arguments = TieArgs { bits: 1 << number, is_reported: is_reported.into(), ..TieArgs::default() };
            if self.check_ragdoll(owner).is_ok() {
                self.outbox.commands.push((owner, Command::LetGo(arguments)));
            }
            if let Some((other, _)) = hold.target.limb().filter(|&(other, _)| self.check_ragdoll(other).is_ok()) {
                self.rouse(other);
            }
        }
    }

    /// The cut at a body, for which a slot is set aside if that has not been done.
    pub fn cut_at(&mut self, source: RagdollId, body: u32) -> Result<CutSpec> {
        if let Some(&cut) = self.ties.cuts.get(&(source, body)) {
            return Ok(cut);
        }
        let pool = &self.pools[source.rig.0 as usize];
        if pool.slots.taken() == pool.capacity {
            let what = "a severed piece, which takes a slot of its rig's pool".into();
            return Err(Error::Full { what, capacity: pool.capacity.into() });
        }
        self.tie_lists.make_room(
            self.ties.holds.len(),
            self.ties.cuts.len() + 1,
            &mut self.table,
            self.binding_rows,
        )?;
        Ok(self.set_aside(source, body, None))
    }

    fn set_aside(&mut self, source: RagdollId, body: u32, impulse: Option<f32>) -> CutSpec {
        let pool = &mut self.pools[source.rig.0 as usize];
        let (slot, generation) = pool.slots.take();
        pool.slots.user_data_mut()[slot as usize] = pool.slots.user_data()[source.slot as usize];
        pool.set_proportions(slot, pool.proportions_of(source.slot));
        pool.is_cut = true;
        let cut = CutSpec { piece: pool.handle(slot, generation), is_ordered: false, impulse };
        self.ties.set_cut(source, body, cut);
        cut
    }

    /// Removes a ragdoll, with its pieces. The holds that involve them end with the next batch.
    pub fn despawn(&mut self, id: RagdollId) {
        let pieces: Vec<RagdollId> = self.ties.cuts_of(id).map(|(_, cut)| cut.piece).collect();
        for gone in pieces.into_iter().chain([id]) {
            self.outbox.commands.push((gone, Command::Despawn(PlaceArgs::default())));
            self.pools[gone.rig.0 as usize].slots.release(gone.slot);
            if let Some(key) = self.ties.sources.remove(&gone) {
                self.ties.cuts.remove(&key);
            }
        }
    }

    /// Removes a ragdoll's pieces. Its joints go on breaking at the impulses that they were given.
    pub fn mend(&mut self, id: RagdollId) {
        for (body, cut) in self.ties.cuts_of(id).collect::<Vec<_>>() {
            self.despawn(cut.piece);
            if cut.impulse.is_some() {
                self.set_aside(id, body, cut.impulse);
            }
        }
    }

    /// Forgets the ties of whatever has been removed.
    pub(super) fn drop_stale_ties(&mut self) {
        let is_whole = |owner: RagdollId, hold: &HoldSpec| {
            let has_target = match hold.target {
                Target::World => true,
                Target::Collider(collider) => self.colliders.get(collider).is_ok(),
                Target::Limb(other, _) | Target::Holder(other, _) => self.check_ragdoll(other).is_ok(),
            };
            has_target && self.check_ragdoll(owner).is_ok()
        };
        let holds = self.ties.holds.iter().filter(|&(&(owner, _), hold)| !is_whole(owner, hold));
        for (owner, number) in holds.map(|(&key, _)| key).collect::<Vec<_>>() {
            self.end_holds(owner, [number].into_iter(), true);
        }
        let mut ties = std::mem::take(&mut self.ties);
        ties.cuts.retain(|&(source, _), _| self.pool(source.rig).is_ok());
        ties.sources.retain(|piece, _| self.pool(piece.rig).is_ok());
        self.ties = ties;
    }
}
