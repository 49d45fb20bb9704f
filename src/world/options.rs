//! The small values that commands take.

use glam::{DVec3, Quat, Vec3};

use super::Playback;
use crate::sim::state::State;
use crate::sim::{check, layout};
use crate::{Position, Result, Rotation, Vector};

/// How a blend progresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Curve {
    /// At a constant rate.
    Linear,
    /// Slowly at both ends.
    #[default]
    Smooth,
    /// Slowly at first.
    EaseIn,
    /// Slowly at last.
    EaseOut,
}

/// The length and curve of a transition. A plain number of seconds converts into one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blend {
    seconds: f32,
    curve: Curve,
}

impl Blend {
    /// A blend of `seconds` along `curve`.
    pub const fn new(seconds: f32, curve: Curve) -> Self {
        Self { seconds, curve }
    }

    pub(super) fn arguments(self) -> Result<layout::BlendArgs> {
        let curve = match self.curve {
            Curve::Linear => layout::CURVE_LINEAR,
            Curve::Smooth => layout::CURVE_SMOOTH,
            Curve::EaseIn => layout::CURVE_EASE_IN,
            Curve::EaseOut => layout::CURVE_EASE_OUT,
        };
        Ok(layout::BlendArgs { seconds: check::not_negative("blend time", self.seconds)?, curve, ..Default::default() })
    }
}

impl From<f32> for Blend {
    fn from(seconds: f32) -> Self {
        Self::new(seconds, Curve::default())
    }
}

/// A body of a rig, by its name or by its index in [`Rig::bodies`](crate::Rig::bodies).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limb<'a> {
    /// Its name, such as `forearm_l`.
    Name(&'a str),
    /// Its index.
    Index(usize),
}

impl<'a> From<&'a str> for Limb<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl From<usize> for Limb<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl Limb<'_> {
    pub(crate) fn index_in(self, rig: &crate::Rig) -> Result<usize> {
        match self {
            Self::Name(name) => rig.find_body(name),
            Self::Index(index) if index < rig.bodies().len() => Ok(index),
            Self::Index(index) => {
                Err(crate::Error::invalid("limb", format!("{index} is not below {}", rig.bodies().len())))
            }
        }
    }
}

/// How a ragdoll starts. Whatever is not here can be [commanded](crate::Ragdoll) before its first step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spawn {
    pub(super) position: DVec3,
    pub(super) rotation: Quat,
    pub(super) state: State,
    pub(super) playback: Playback,
    pub(super) root_velocity: Vec3,
    pub(super) velocity: Vec3,
    pub(super) spin: Vec3,
    pub(super) assist: f32,
    pub(super) scale: f32,
    pub(super) mass: Option<f32>,
    pub(super) user_data: u64,
}

impl Spawn {
    /// Active, holding the rest pose, with the ground point under that pose at `position`.
    pub fn at(position: impl Into<Position>) -> Self {
        Self {
            position: position.into().0,
            rotation: Quat::IDENTITY,
            state: State::Active,
            playback: Playback::REST,
            root_velocity: Vec3::ZERO,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            assist: 1.0,
            scale: 1.0,
            mass: None,
            user_data: 0,
        }
    }

    /// Turns it about its position.
    pub fn rotated(self, rotation: impl Into<Rotation>) -> Self {
        Self { rotation: rotation.into().0, ..self }
    }

    /// Starts it in another state. A blend that it starts in takes 0.3 s.
    pub fn state(self, state: State) -> Self {
        Self { state, ..self }
    }

    /// Starts it in a clip's pose, moving as the clip does.
    pub fn playing(self, playback: impl Into<Playback>) -> Self {
        Self { playback: playback.into(), ..self }
    }

    /// Moves the animation's root, so that a clip that walks on the spot travels.
    pub fn root_velocity(self, velocity: impl Into<Vector>) -> Self {
        Self { root_velocity: velocity.into().0, ..self }
    }

    /// Throws a simulated ragdoll. This and [`spin`](Self::spin) replace the motion that it has from its clip and root.
    pub fn velocity(self, velocity: impl Into<Vector>) -> Self {
        Self { velocity: velocity.into().0, ..self }
    }

    /// Spins a simulated ragdoll about its centre of mass, in rad/s.
    pub fn spin(self, spin: impl Into<Vector>) -> Self {
        Self { spin: spin.into().0, ..self }
    }

    /// Sets the [assist](crate::Ragdoll::set_assist). A limp ragdoll has none.
    pub fn assist(self, assist: f32) -> Self {
        Self { assist, ..self }
    }
}
