//! A scene's timed events.

use glam::{DVec3, Vec3};

use crate::{Grip, Spring};

#[derive(Clone, Copy, Debug)]
pub struct Cue {
    pub seconds: f64,
    pub deed: Deed,
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub enum Deed {
    Explode {
        position: DVec3,
        radius: f32,
        impulse: f32,
    },
    /// To the ragdoll with this index in spawn order.
    To(usize, Action),
}

/// Limbs and clips are indices into those of the ragdoll's role, and props into the scene's colliders.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    Impulse { limb: usize, impulse: Vec3 },
    HitLimb { limb: usize, impulse: Vec3 },
    HitPoint { point: DVec3, impulse: Vec3 },
    Shove { impulse: Vec3 },
    Activate { blend: f32 },
    Recover { blend: f32 },
    Strength { limb: Option<usize>, value: f32 },
    Drag { number: usize, limb: usize, spring: Spring, until: f64 },
    Sever { limb: usize },
    Attach { prop: usize, grip: Grip<'static> },
    Drop { prop: usize },
    KnockOut { seconds: f32 },
    Kill { seconds: f32 },
    Play { clip: usize, blend: f32, root_velocity: Option<Vec3> },
    Despawn,
}

impl Cue {
    pub fn to(ragdoll: usize, seconds: f32, action: Action) -> Self {
        Self { seconds: seconds.into(), deed: Deed::To(ragdoll, action), line: None }
    }
}
