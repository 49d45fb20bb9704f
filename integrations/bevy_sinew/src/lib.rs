#![doc = include_str!("../README.md")]

mod character;
mod collider;
mod commands;
mod convert;
mod crowd;
mod frame;
mod hero;
mod messages;
mod ragdoll;
mod simulation;

use bevy::app::{AnimationSystems, SceneSpawnerSystems};
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
pub use sinew;

pub use self::character::{Character, CharacterLoader, CharacterSettings};
pub use self::collider::Collider;
pub use self::commands::{
    Activate, AddRagdollCommand, AutoRecover, CollisionLayers, Grab, Hit, Kill, KnockOut, Playing, RagdollCommand,
    Recover, RootVelocity, Shove, Strength, Teleport, Tint,
};
pub use self::crowd::{CrowdMaterial, CrowdPart, PaletteSkinning};
pub use self::frame::Viewpoint;
pub use self::hero::{Hero, HeroStatus};
pub use self::messages::{RagdollEvent, Refused};
pub use self::ragdoll::{Ragdoll, Simulated};
pub use self::simulation::Sinew;

/// What most programs need. None of it clashes with Bevy's own prelude.
pub mod prelude {
    pub use sinew::{EventKind, State as RagdollState};

    pub use crate::{
        Activate, AutoRecover, Character, Collider, CollisionLayers, Grab, Hero, HeroStatus, Hit, Kill, KnockOut,
        Playing, Ragdoll, RagdollEvent, Recover, Refused, RootVelocity, Shove, Simulated, Sinew, SinewPlugin, Strength,
        Teleport, Tint, Viewpoint,
    };
}

/// Simulates and draws [`Ragdoll`]s. Add it after Bevy's `DefaultPlugins`.
#[derive(Debug, Default)]
pub struct SinewPlugin {
    settings: sinew::Settings,
}

impl SinewPlugin {
    /// Starts the world with these settings. The default ones have a floor at a height of 0.
    pub fn new(settings: sinew::Settings) -> Self {
        Self { settings }
    }
}

/// The plugin's work in a frame, in order. None of it runs until [`Sinew::is_ready`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SinewSystems {
    /// In `First`: writes [`RagdollEvent`]s, and puts the joints of heroes back as they were animated.
    Receive,
    /// In `SpawnScene`: gives each new [`Ragdoll`] its place in the simulation.
    Spawn,
    /// In `PostUpdate`, between animation and the propagation of transforms: poses the joints of heroes.
    Pose,
    /// In `Last`: moves roots and colliders, and records the frame's steps.
    Advance,
}

impl Plugin for SinewPlugin {
    fn build(&self, app: &mut App) {
        let is_ready = |sinew: Option<Res<Sinew>>| sinew.is_some_and(|sinew| sinew.is_ready());
        let pose = SinewSystems::Pose.after(AnimationSystems).before(TransformSystems::Propagate);
        let spawn = SinewSystems::Spawn.after(SceneSpawnerSystems::WorldInstanceSpawn);
        app.configure_sets(
            First,
            SinewSystems::Receive.after(bevy::ecs::message::MessageUpdateSystems).run_if(is_ready),
        )
        .configure_sets(SpawnScene, spawn.run_if(is_ready))
        .configure_sets(PostUpdate, pose.run_if(is_ready))
        .configure_sets(Last, SinewSystems::Advance.run_if(is_ready))
        .init_asset::<Character>()
        .register_asset_loader(CharacterLoader)
        .add_plugins((messages::plugin, commands::plugin, ragdoll::plugin, collider::plugin, frame::plugin))
        .add_plugins((crowd::plugin, hero::plugin));
    }

    fn finish(&self, app: &mut App) {
        let world = app.world_mut();
        let sinew = match (world.get_resource::<RenderDevice>(), world.get_resource::<RenderQueue>()) {
            (Some(device), Some(queue)) => Sinew::new(device, queue, self.settings.clone()),
            _ => Err(sinew::Error::Device("Bevy has no device; add `SinewPlugin` after `DefaultPlugins`".into())),
        };
        match sinew {
            Ok(sinew) => world.insert_resource(sinew),
            Err(error) => {
                error!("Sinew cannot start: {error}");
                world.write_message(AppExit::error());
            }
        }
    }
}
