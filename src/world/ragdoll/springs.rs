//! Springs from a ragdoll's limbs to the world, to colliders, and to other ragdolls and props.

use glam::{DVec3, Quat, Vec2, Vec3};

use super::Ragdoll;
use crate::sim::check;
use crate::sim::layout::*;
use crate::sim::ties::{HoldSpec, Target};
use crate::{ColliderId, Error, Limb, Position, RagdollId, Result, Rotation, Vector, World};

/// A force-limited spring from a point on a limb to a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    target: DVec3,
    frame: Frame,
    point: Vec3,
    /// Each pair is for turning, and then for moving.
    stiffness: Vec2,
    damping: Vec2,
    max_force: Vec2,
    rotation: Option<Quat>,
    break_force: Option<f32>,
    one_step: bool,
}

/// What a spring's target is given in.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Frame {
    World,
    Collider(ColliderId),
    Limb(RagdollId, usize),
}

impl Spring {
    /// Pulls the limb's centre of mass toward `target` until released, with `stiffness` in N/m, `damping` in N·s/m
    /// and at most `max_force` in N.
    pub fn new(target: impl Into<Position>, stiffness: f32, damping: f32, max_force: f32) -> Self {
        let [stiffness, damping, max_force] = [stiffness, damping, max_force].map(|value| Vec2::new(0.0, value));
        let (target, frame, point) = (target.into().0, Frame::World, Vec3::ZERO);
        Self { target, frame, point, stiffness, damping, max_force, rotation: None, break_force: None, one_step: false }
    }

    /// Pulls at this point of the limb instead, given from its centre of mass in its own axes.
    pub fn at(self, point: impl Into<Vector>) -> Self {
        Self { point: point.into().0, ..self }
    }

    /// Lets go by itself after one step.
    pub fn for_one_step(self) -> Self {
        Self { one_step: true, ..self }
    }

    /// The target is a point of a collider, given from its position in its own axes, and moves with it.
    pub fn on_collider(self, collider: ColliderId) -> Self {
        Self { frame: Frame::Collider(collider), ..self }
    }

    /// The target is a point of another ragdoll's limb, given from its centre of mass in its own axes. That ragdoll
    /// feels the pull too, unless it is animated. The two limbs pass through each other.
    pub fn on_limb(self, ragdoll: RagdollId, limb: usize) -> Self {
        Self { frame: Frame::Limb(ragdoll, limb), ..self }
    }

    /// The same for a point of a prop.
    pub fn on_prop(self, prop: RagdollId) -> Self {
        self.on_limb(prop, 0)
    }

    /// Also keeps the limb turned against the target as it is when the spring takes hold, with `stiffness` in N·m/rad,
    /// `damping` in N·m·s/rad and at most `max_torque` in N·m.
    pub fn holding_rotation(self, stiffness: f32, damping: f32, max_torque: f32) -> Self {
        Self {
            stiffness: self.stiffness.with_x(stiffness),
            damping: self.damping.with_x(damping),
            max_force: self.max_force.with_x(max_torque),
            ..self
        }
    }

    /// Has a spring that [holds rotation](Self::holding_rotation) aim for this one instead. It is the limb's rotation
    /// from its rest pose, in the axes of the target.
    pub fn rotated(self, rotation: impl Into<Rotation>) -> Self {
        Self { rotation: Some(rotation.into().0), ..self }
    }

    /// Has it break, with an [event](crate::EventKind::SpringBroke), in a step in which it pulls with more than `force`
    /// N on average. That must be less than its maximum force.
    pub fn breaking_at(self, force: f32) -> Self {
        Self { break_force: Some(force), ..self }
    }

    fn checked(&self, world: &World, owner: RagdollId, body: usize) -> Result<HoldSpec> {
        let both = |names: [&str; 2], values: Vec2| {
            Ok::<_, Error>(Vec2::new(
                check::not_negative(names[0], values.x)?,
                check::not_negative(names[1], values.y)?,
            ))
        };
        let max_force = both(["maximum torque", "maximum force"], self.max_force)?;
        let break_force = self.break_force.map(|force| check::positive("breaking force", force)).transpose()?;
        if let Some(force) = break_force.filter(|&force| force >= max_force.y) {
            let why = format!("{force} is never reached, since the spring pulls with at most {}", max_force.y);
            return Err(Error::invalid("breaking force", why));
        }
        if self.rotation.is_some() && max_force.x == 0.0 {
            return Err(Error::invalid("rotation of a spring", "the spring has no torque; see `holding_rotation`"));
        }
        let place = check::position("target of a spring", self.target)?;
        if self.frame != Frame::World {
            check::velocity("target of a spring", place.as_vec3())?;
        }
        let option = |bit: u32, on: bool| if on { bit } else { 0 };
        Ok(HoldSpec {
            body: body as u32,
            point: check::velocity("point on a limb", self.point)?,
            target: self.frame.checked(world, owner)?,
            joint: NOTHING,
            place,
            rotation: check::rotation("rotation of a spring", self.rotation.unwrap_or_default())?,
            options: option(HOLD_FOR_ONE_STEP, self.one_step)
                | option(HOLD_FINDS_ROTATION, self.rotation.is_none() && max_force.x > 0.0),
            stiffness: both(["angular stiffness", "stiffness"], self.stiffness)?,
            damping: both(["angular damping", "damping"], self.damping)?,
            max_force,
            break_force: break_force.unwrap_or(f32::MAX),
        })
    }
}

impl Frame {
    fn checked(self, world: &World, owner: RagdollId) -> Result<Target> {
        match self {
            Self::World => Ok(Target::World),
            Self::Collider(id) => world.sim.colliders.get(id).map(|_| Target::Collider(id)),
            Self::Limb(id, limb) => {
                let (pool, id) = (world.sim.check_ragdoll(id)?, world.sim.resolve(id)?);
                if id == owner || !pool.kind.is_rigid() {
                    return Err(Error::invalid(
                        "target of a spring",
                        "it must be another ragdoll, and one with joints",
                    ));
                }
                Ok(Target::Limb(id, Limb::Index(limb).index_in(&pool.rig)? as u32))
            }
        }
    }
}

#[allow(clippy::missing_errors_doc, reason = "the type says it once")]
impl Ragdoll<'_> {
    /// How many springs a ragdoll or a prop may have. Any number of others' springs may end on it.
    pub const MAX_SPRINGS: usize = SPRINGS as usize;

    /// [Holds](Self::hold) a limb with spring 0.
    pub fn grab<'a>(&mut self, limb: impl Into<Limb<'a>>, spring: Spring) -> Result<&mut Self> {
        self.hold(0, limb, spring)
    }

    /// Attaches the spring with this `number` to a limb, in place of any that has the number, and activates the
    /// ragdoll. Call it again to move the target. A particle ragdoll has only spring 0, to a point in the world.
    pub fn hold<'a>(&mut self, number: usize, limb: impl Into<Limb<'a>>, spring: Spring) -> Result<&mut Self> {
        let hold = spring.checked(self.world, self.id, self.body(limb)?)?;
        let number = spring_number(number)?;
        let is_plain = number == 0 && hold.target == Target::World && hold.max_force.x == 0.0;
        if !self.pool().kind.is_rigid() && is_plain && spring.break_force.is_none() {
            let (whole, part) = check::split(hold.place);
            let [stiffness, damping, max_force] = [hold.stiffness.y, hold.damping.y, hold.max_force.y];
            let grab = GrabArgs { body: hold.body, one_step: spring.one_step.into(), ..GrabArgs::default() };
            self.send(Command::Grab(GrabArgs { whole, part, stiffness, damping, max_force, ..grab }));
            return Ok(self);
        }
        self.pool().kind.admit(&Command::Hold(TieArgs::default()))?;
        self.world.sim.set_hold(self.id, number, hold)?;
        Ok(self)
    }

    /// Lets go of the spring with this `number`, if it has that.
    pub fn let_go(&mut self, number: usize) -> Result<&mut Self> {
        let number = spring_number(number)?;
        if number == 0 && !self.pool().kind.is_rigid() {
            return Ok(self.release());
        }
        self.world.sim.end_holds(self.id, [number].into_iter(), false);
        Ok(self)
    }

    /// Lets go of all its springs.
    pub fn release(&mut self) -> &mut Self {
        self.world.sim.end_holds(self.id, 0..SPRINGS, false);
        self.set_flags(GRABBED, false)
    }
}

fn spring_number(number: usize) -> Result<u32> {
    if number < Ragdoll::MAX_SPRINGS {
        return Ok(number as u32);
    }
    Err(Error::invalid("spring", format!("there is no spring {number}: a ragdoll has {SPRINGS}, numbered from 0")))
}
