//! Heroes: Bevy's skinned scenes, whose animation Sinew follows and whose joints it poses.

mod hierarchy;
mod joints;
mod pose;

use bevy::prelude::*;

pub(crate) use self::joints::Joints;
use crate::{Simulated, SinewSystems, ragdoll};

/// Has a [`Ragdoll`](crate::Ragdoll) move the Bevy scene below its entity, in place of being drawn in a crowd. Load the
/// scene and the character from the same file.
///
/// Whatever pose the scene's joints have after Bevy's animation is the ragdoll's target. The joints are then given the
/// simulated pose, which is usually two frames old. While the hero [is down](HeroStatus::is_down), or has not been
/// moved for a quarter of a second, the plugin keeps its `Transform` at its root.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Hero;

/// What a [`Hero`] is doing in the pose that its joints show. The plugin adds it with the first such pose.
#[derive(Component, Clone, Debug)]
#[component(clone_behavior = Ignore)]
#[non_exhaustive]
pub struct HeroStatus {
    /// Whether it has fallen, is limp or is getting up. Moving its `Transform` then has no effect.
    pub is_down: bool,
    /// Its state, its root, its centre of mass and the like.
    pub summary: sinew::Summary,
}

pub(crate) fn plugin(app: &mut App) {
    let bind = joints::bind.after(ragdoll::drop_outdated_pools).before(ragdoll::spawn);
    app.add_systems(First, pose::restore.in_set(SinewSystems::Receive))
        .add_systems(SpawnScene, bind.in_set(SinewSystems::Spawn))
        .add_systems(PostUpdate, pose::exchange.in_set(SinewSystems::Pose))
        .add_observer(|discard: On<Discard<Simulated>>, mut commands: Commands| {
            commands.entity(discard.entity).try_remove::<HeroStatus>();
        });
}
