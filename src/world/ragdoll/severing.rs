//! Joints that break, and the pieces that come off.

use super::Ragdoll;
use crate::sim::check;
use crate::sim::ties::CutSpec;
use crate::{Error, Limb, RagdollId, Result, World};

impl Ragdoll<'_> {
    /// Breaks the joint above a limb, and returns the piece that the part beyond it becomes. That is a limp ragdoll of
    /// the same rig, in a slot of its own, which has only those bodies. A [reset](Self::reset) makes the ragdoll whole.
    ///
    /// The cut comes after the ragdoll's other commands of this frame, and before those of the piece. A piece may be
    /// cut again through either handle. A joint that is broken already stays so, and gives the same handle.
    ///
    /// # Errors
    /// The limb is unknown or is the root, the ragdoll is made of particles, or its pool has no free slot.
    pub fn sever<'a>(&mut self, limb: impl Into<Limb<'a>>) -> Result<RagdollId> {
        self.change_cut(limb.into(), |cut| CutSpec { is_ordered: true, ..cut })
    }

    /// Has the joint above a limb [break](Self::sever) when more than `impulse` N·s pass through it in one step, until
    /// the ragdoll is despawned. The slot for the piece is taken now, and an [event](crate::EventKind::Severed) tells
    /// when it comes off. An animated ragdoll's joints bear nothing.
    ///
    /// # Errors
    /// As for [`sever`](Self::sever), or the impulse is not above 0.
    pub fn set_break_impulse<'a>(&mut self, limb: impl Into<Limb<'a>>, impulse: f32) -> Result<&mut Self> {
        let impulse = Some(check::positive("breaking impulse", impulse)?);
        self.change_cut(limb.into(), |cut| CutSpec { impulse, ..cut })?;
        Ok(self)
    }

    fn change_cut(&mut self, limb: Limb<'_>, change: impl FnOnce(CutSpec) -> CutSpec) -> Result<RagdollId> {
        let (body, rig) = (self.body(limb)?, &self.pool().rig);
        if !self.pool().kind.is_rigid() {
            return Err(Error::invalid("command", "a particle ragdoll has no joints to break"));
        }
        if body == 0 {
            return Err(Error::invalid(
                "limb",
                format!("`{}` is the root, and has no joint above it", rig.bodies()[0].name()),
            ));
        }
        let sim = &mut self.world.sim;
        let source = sim.ties.source_of(self.id).unwrap_or(self.id);
        let cut = change(sim.cut_at(source, body as u32)?);
        sim.ties.set_cut(source, body as u32, cut);
        sim.rouse(source);
        Ok(cut.piece)
    }

    pub(super) fn is_piece(&self) -> bool {
        self.world.sim.ties.source_of(self.id).is_some()
    }
}

impl World {
    /// The pieces of a ragdoll, each with the index of the limb at its cut. Those of joints that may
    /// [break](Ragdoll::set_break_impulse) are listed too, but do nothing and have no readings until then.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn pieces(&self, id: RagdollId) -> Result<impl Iterator<Item = (usize, RagdollId)>> {
        Ok(self.sim.ties.cuts_of(self.sim.resolve(id)?).map(|(body, cut)| (body as usize, cut.piece)))
    }

    /// The ragdoll that a piece came off, or `None` if the handle is not of a piece.
    pub fn severed_from(&self, piece: RagdollId) -> Option<RagdollId> {
        self.sim.ties.source_of(self.sim.resolve(piece).ok()?)
    }
}
