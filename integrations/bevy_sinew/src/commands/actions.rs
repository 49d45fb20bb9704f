//! Commands that happen once, and are then removed from their entity.

use std::borrow::Cow;

use bevy::prelude::*;
use sinew::RagdollId;

use super::RagdollCommand;
use crate::Sinew;

/// A blow, in N·s. The joints near it weaken for a moment, and it activates an animated character.
#[derive(Component, Clone, Debug)]
#[component(immutable, storage = "SparseSet")]
pub struct Hit {
    target: Target,
    impulse: Vec3,
}

#[derive(Clone, Debug)]
enum Target {
    Point(Vec3),
    Limb(Cow<'static, str>),
}

impl Hit {
    /// A blow to the limb that is nearest to a point in the world.
    pub fn at(point: Vec3, impulse: Vec3) -> Self {
        Self { target: Target::Point(point), impulse }
    }

    /// A blow to a limb by its name, such as `head` or `forearm_l`.
    pub fn limb(name: impl Into<Cow<'static, str>>, impulse: Vec3) -> Self {
        Self { target: Target::Limb(name.into()), impulse }
    }
}

impl RagdollCommand for Hit {
    const STAYS: bool = false;

    fn give(&self, sinew: &mut Sinew, id: RagdollId) -> sinew::Result<()> {
        match &self.target {
            Target::Point(point) => sinew.ragdoll(id)?.hit(point.to_array(), self.impulse.to_array()).map(drop),
            Target::Limb(name) => sinew.ragdoll(id)?.hit_limb(name.as_ref(), self.impulse.to_array()).map(drop),
        }
    }
}

/// Defines an action with one value, from its call on Sinew's `Ragdoll`.
macro_rules! action {
    ($(#[$doc:meta])* $name:ident($value:ident: $type:ty) => $method:ident($($argument:expr),*)) => {
        $(#[$doc])*
        #[derive(Component, Clone, Copy, Debug)]
        #[component(immutable, storage = "SparseSet")]
        pub struct $name(pub $type);

        impl RagdollCommand for $name {
            const STAYS: bool = false;

            fn give(&self, sinew: &mut Sinew, id: RagdollId) -> sinew::Result<()> {
                let $value = self.0;
                sinew.ragdoll(id)?.$method($($argument),*).map(drop)
            }
        }
    };
}

action! {
    /// A blow to the whole body alike, in N·s.
    Shove(impulse: Vec3) => shove(impulse.to_array())
}

action! {
    /// Hands an animated character to physics, with a blend of this many seconds.
    Activate(seconds: f32) => activate(seconds)
}

action! {
    /// Blends back to the animation over this many seconds where the body is, getting up first if it is lying.
    Recover(seconds: f32) => recover(seconds)
}

action! {
    /// Drops all its muscles for this many seconds.
    KnockOut(seconds: f32) => knock_out(seconds)
}

action! {
    /// Makes it a corpse, whose strength fades over this many seconds.
    Kill(seconds: f32) => kill(seconds)
}

action! {
    /// Puts it at a place in the world at once, in its animation's pose.
    Teleport(place: Isometry3d) => teleport(place.translation.to_array(), place.rotation.to_array())
}
