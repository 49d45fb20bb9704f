//! Commands that hold while their entity has them. Insert one again to change it.

use std::borrow::Cow;

use bevy::prelude::*;
use sinew::{Layers, Playback, RagdollId, RigId, Spring};

use super::RagdollCommand;
use crate::Sinew;

const DEFAULT_FADE_SECONDS: f32 = 0.2;

/// Plays one of the character's clips on the GPU. A [`Hero`](crate::Hero) follows Bevy's animation instead.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[must_use]
pub struct Playing {
    clip: Cow<'static, str>,
    time: f32,
    speed: f32,
    fade: f32,
}

impl Playing {
    /// Plays the clip with this name from its start, after a cross-fade of 0.2 s.
    pub fn new(clip: impl Into<Cow<'static, str>>) -> Self {
        Self { clip: clip.into(), time: 0.0, speed: 1.0, fade: DEFAULT_FADE_SECONDS }
    }

    /// Starts this many seconds into the clip.
    pub fn time(self, time: f32) -> Self {
        Self { time, ..self }
    }

    /// Plays this many times as fast.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Cross-fades over this many seconds.
    pub fn fade(self, fade: f32) -> Self {
        Self { fade, ..self }
    }

    pub(crate) fn playback(&self, sinew: &mut Sinew, rig: RigId) -> sinew::Result<Playback> {
        Ok(Playback::new(sinew.clip(rig, &self.clip)?).time(self.time).speed(self.speed).fade(self.fade))
    }
}

impl RagdollCommand for Playing {
    const STAYS: bool = true;

    fn give(&self, sinew: &mut Sinew, id: RagdollId) -> sinew::Result<()> {
        let playback = self.playback(sinew, id.rig())?;
        sinew.ragdoll(id)?.play(playback).map(drop)
    }

    fn withdraw(sinew: &mut Sinew, id: RagdollId) -> sinew::Result<()> {
        sinew.ragdoll(id)?.play(Playback::REST.fade(DEFAULT_FADE_SECONDS)).map(drop)
    }
}

/// Pulls a limb with a spring. Insert it again to move the target, and remove it to let go.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
pub struct Grab {
    limb: Cow<'static, str>,
    spring: Spring,
}

impl Grab {
    /// Attaches the spring to a limb by its name.
    pub fn new(limb: impl Into<Cow<'static, str>>, spring: Spring) -> Self {
        Self { limb: limb.into(), spring }
    }
}

impl RagdollCommand for Grab {
    const STAYS: bool = true;

    fn give(&self, sinew: &mut Sinew, id: RagdollId) -> sinew::Result<()> {
        sinew.ragdoll(id)?.grab(self.limb.as_ref(), self.spring).map(drop)
    }

    fn withdraw(sinew: &mut Sinew, id: RagdollId) -> sinew::Result<()> {
        sinew.ragdoll(id).map(|mut ragdoll| _ = ragdoll.release())
    }
}

/// Has it get up by itself after a fall, and go back to its animation after a light blow.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(immutable)]
pub struct AutoRecover;

impl RagdollCommand for AutoRecover {
    const STAYS: bool = true;

    fn give(&self, sinew: &mut Sinew, id: RagdollId) -> sinew::Result<()> {
        sinew.ragdoll(id).map(|mut ragdoll| _ = ragdoll.set_auto_recover(true))
    }

    fn withdraw(sinew: &mut Sinew, id: RagdollId) -> sinew::Result<()> {
        sinew.ragdoll(id).map(|mut ragdoll| _ = ragdoll.set_auto_recover(false))
    }
}

/// Defines a setting with one value, from the value that it has without the component and from how to set it.
macro_rules! setting {
    ($(#[$doc:meta])* $name:ident($type:ty) = $default:expr, |$ragdoll:ident, $value:ident| $set:expr) => {
        $(#[$doc])*
        #[derive(Component, Clone, Copy, Debug)]
        #[component(immutable)]
        pub struct $name(pub $type);

        impl RagdollCommand for $name {
            const STAYS: bool = true;

            fn give(&self, sinew: &mut Sinew, id: RagdollId) -> sinew::Result<()> {
                let (mut $ragdoll, $value) = (sinew.ragdoll(id)?, self.0);
                $set;
                Ok(())
            }

            fn withdraw(sinew: &mut Sinew, id: RagdollId) -> sinew::Result<()> {
                Self($default).give(sinew, id)
            }
        }
    };
}

setting! {
    /// Keeps the root moving in m/s, so that a clip that walks on the spot travels without any work on the CPU.
    RootVelocity(Vec3) = Vec3::ZERO, |ragdoll, velocity| ragdoll.set_root_velocity(velocity.to_array())?
}

setting! {
    /// How hard every joint follows the animation: 0 is limp, and 1 is the rig's own strength.
    Strength(f32) = 1.0, |ragdoll, strength| ragdoll.set_strength(strength)?
}

setting! {
    /// Chooses the ragdolls and colliders that it collides with, and the queries that find it.
    CollisionLayers(Layers) = Layers::default(), |ragdoll, layers| ragdoll.set_layers(layers)
}

setting! {
    /// Multiplies the colour of a ragdoll in a crowd. It costs no draw call.
    Tint(Color) = Color::WHITE, |ragdoll, color| ragdoll.set_tint(color.to_srgba().to_u8_array())
}
