//! Commands that push and pull a ragdoll.

use glam::Vec3;

use super::Ragdoll;
use crate::sim::check;
use crate::sim::layout::*;
use crate::{Limb, Position, Result, Vector};

#[allow(clippy::missing_errors_doc, reason = "the type says it once")]
impl Ragdoll<'_> {
    /// An impulse in N·s at a limb's centre of mass, which no other limb shares. An animated ragdoll ignores it.
    pub fn impulse<'a>(&mut self, limb: impl Into<Limb<'a>>, impulse: impl Into<Vector>) -> Result<&mut Self> {
        self.impulse_at(limb, impulse, Vec3::ZERO)
    }

    /// The same at a point of the limb, given from its centre of mass in its own axes.
    pub fn impulse_at<'a>(
        &mut self,
        limb: impl Into<Limb<'a>>,
        impulse: impl Into<Vector>,
        point: impl Into<Vector>,
    ) -> Result<&mut Self> {
        let lever = check::velocity("point on a limb", point)?;
        self.try_send(Ok(Command::Impulse(BlowArgs { lever, ..BlowArgs::on(self.body(limb)? as u32, impulse)? })))
    }

    /// A blow at a point in the world. The nearest limb takes the hit share and the whole body the rest, the joints
    /// there weaken for a moment, and a blow of at least the wake impulse activates an animated character.
    pub fn hit(&mut self, point: impl Into<Position>, impulse: impl Into<Vector>) -> Result<&mut Self> {
        self.try_send(BlowArgs::at(point, impulse).map(Command::Hit))
    }

    /// A [hit](Self::hit) at a limb's centre of mass.
    pub fn hit_limb<'a>(&mut self, limb: impl Into<Limb<'a>>, impulse: impl Into<Vector>) -> Result<&mut Self> {
        self.try_send(BlowArgs::on(self.body(limb)? as u32, impulse).map(Command::Hit))
    }

    /// The same at a point of the limb, given from its centre of mass in its own axes. With the
    /// [point of a ray's hit](crate::RayHit::local_point), it lands where the ray did, however the limb has moved since.
    pub fn hit_limb_at<'a>(
        &mut self,
        limb: impl Into<Limb<'a>>,
        impulse: impl Into<Vector>,
        point: impl Into<Vector>,
    ) -> Result<&mut Self> {
        let lever = check::velocity("point on a limb", point)?;
        self.try_send(Ok(Command::Hit(BlowArgs { lever, ..BlowArgs::on(self.body(limb)? as u32, impulse)? })))
    }

    /// A blow to the whole body alike. It activates as a [hit](Self::hit) does, and weakens nothing.
    pub fn shove(&mut self, impulse: impl Into<Vector>) -> Result<&mut Self> {
        self.try_send(BlowArgs::on(EVERY_BODY, impulse).map(Command::Hit))
    }
}
