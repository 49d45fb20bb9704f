//! Props that ragdolls hold.

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::{Limb, World};
use crate::sim::layout::{HOLD_OUTLASTS_DEATH, NOTHING};
use crate::sim::ties::{ATTACHMENT, HoldSpec, Target};
use crate::sim::{bake, check};
use crate::{Error, RagdollId, Result, Rig, Rotation, Vector};

/// The damper between a holder and its prop, in N·s/m for each kg of the prop. It is all but rigid. It needs no spring,
/// since the prop is put back in its seat after each step.
const GRIP_DAMPING: f32 = 3e4;
/// The most that a grip accelerates its prop, in m/s². It bounds how hard an animated arm drives a weapon into things.
const GRIP_ACCELERATION: f32 = 1000.0;

/// Where a ragdoll [holds](World::attach_prop) a prop.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Grip<'a> {
    on: Carrier<'a>,
    position: Vec3,
    rotation: Quat,
    outlasts_death: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Carrier<'a> {
    Limb(Limb<'a>),
    Bone(&'a str),
}

impl<'a> Grip<'a> {
    /// At a limb's centre of mass, in its own axes.
    pub fn limb(limb: impl Into<Limb<'a>>) -> Self {
        Self { on: Carrier::Limb(limb.into()), position: Vec3::ZERO, rotation: Quat::IDENTITY, outlasts_death: false }
    }

    /// At the [socket](Rig::socket) of the bone with this name, so that it also follows a wrist that has no body.
    pub fn bone(name: &'a str) -> Self {
        Self { on: Carrier::Bone(name), ..Self::limb(0) }
    }

    /// Puts the prop's centre here in that frame, in metres at the rig's own size.
    pub fn at(self, position: impl Into<Vector>) -> Self {
        Self { position: position.into().0, ..self }
    }

    /// Turns the prop in that frame.
    pub fn rotated(self, rotation: impl Into<Rotation>) -> Self {
        Self { rotation: rotation.into().0, ..self }
    }

    /// The prop stays when its holder is [killed](crate::Ragdoll::kill), as a strapped shield or an arrow does.
    pub fn kept_at_death(self) -> Self {
        Self { outlasts_death: true, ..self }
    }

    /// The body, the entry of the palette or `NOTHING`, and the prop's frame on whichever of those carries it.
    fn place_on(&self, rig: &Rig) -> Result<(usize, u32, Affine3A)> {
        let rotation = check::rotation("rotation of a grip", self.rotation)?;
        let own = Affine3A::from_rotation_translation(rotation, check::velocity("position of a grip", self.position)?);
        match self.on {
            Carrier::Limb(limb) => Ok((limb.index_in(rig)?, NOTHING, own)),
            Carrier::Bone(name) => {
                let mount = rig.mount(name)?;
                Ok((mount.body, mount.joint.map_or(NOTHING, |joint| joint as u32), mount.place * own))
            }
        }
    }
}

impl World {
    /// Has a ragdoll hold a prop, in place of whoever held it. The prop is drawn at the grip, collides with all but its
    /// holder and that one's other props, and reports its [impacts](crate::EventKind::Impact). A simulated holder feels
    /// its weight and its blows. It is [dropped](crate::EventKind::Dropped) when the holder dies or loses the limb.
    ///
    /// # Errors
    /// A handle is stale, the first is no prop, the holder is a prop or has no joints, the limb or the bone is unknown,
    /// or a number cannot be used.
    pub fn attach_prop(&mut self, prop: RagdollId, holder: RagdollId, grip: Grip<'_>) -> Result<()> {
        let (prop, pool) = (self.resolve_prop(prop)?, self.sim.check_ragdoll(holder)?);
        if pool.rig.is_prop() || !pool.kind.is_rigid() {
            return Err(Error::invalid("holder", "it must be a ragdoll with joints; a spring can join two props"));
        }
        let (body, joint, place) = grip.place_on(&pool.rig)?;
        let (_, rotation, place) = place.to_scale_rotation_translation();
        let radius = bake::rig::half_span(self.rig(prop.rig)?) * self.scale(prop)?;
        let inertia = Vec2::new(radius * radius, 1.0) * self.mass(prop)?;
        let hold = HoldSpec {
            body: 0,
            point: Vec3::ZERO,
            target: Target::Holder(self.sim.resolve(holder)?, body as u32),
            joint,
            place: place.as_dvec3(),
            rotation,
            options: if grip.outlasts_death { HOLD_OUTLASTS_DEATH } else { 0 },
            stiffness: Vec2::ZERO,
            damping: (inertia * GRIP_DAMPING).min(Vec2::splat(check::HUGE)),
            max_force: Vec2::new(radius, 1.0) * inertia.y * GRIP_ACCELERATION,
            break_force: f32::MAX,
        };
        self.sim.set_hold(prop, ATTACHMENT, hold)
    }

    /// Has a prop's holder let go of it, if it has one. It flies on as it moved.
    ///
    /// # Errors
    /// The handle is stale, or is not of a prop.
    pub fn drop_prop(&mut self, prop: RagdollId) -> Result<()> {
        self.sim.end_holds(self.resolve_prop(prop)?, [ATTACHMENT].into_iter(), false);
        Ok(())
    }

    pub(super) fn resolve_prop(&self, id: RagdollId) -> Result<RagdollId> {
        if !self.sim.check_ragdoll(id)?.rig.is_prop() {
            return Err(Error::invalid("prop", "the handle is of a ragdoll whose rig was not made from a `Prop`"));
        }
        self.sim.resolve(id)
    }
}
