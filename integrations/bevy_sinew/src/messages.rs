//! What the plugin tells the game.

use bevy::prelude::*;
use sinew::EventKind;

use crate::{Sinew, SinewSystems};

/// Something that happened to a [`Ragdoll`](crate::Ragdoll), usually two frames ago. One that has been despawned since
/// reports nothing.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RagdollEvent {
    /// Whom it happened to.
    pub entity: Entity,
    /// The step in which it happened.
    pub step: u64,
    /// What happened. [`Sinew::ragdoll_entity`] and [`Sinew::collider_entity`] tell whose the handles in it are.
    pub kind: EventKind,
}

/// A ragdoll, a collider or a command that could not be used, and so changed nothing. It is also logged as an error.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct Refused {
    /// The entity that has it.
    pub entity: Entity,
    /// The cause.
    pub error: sinew::Error,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<RagdollEvent>()
        .add_message::<Refused>()
        .add_systems(First, write_events.in_set(SinewSystems::Receive));
}

/// A command that reports a refusal.
pub(crate) fn refuse(entity: Entity, error: sinew::Error) -> impl FnOnce(&mut World) {
    move |world| {
        error!("Sinew refused {entity}: {error}");
        world.write_message(Refused { entity, error });
    }
}

fn write_events(mut sinew: ResMut<Sinew>, mut writer: MessageWriter<RagdollEvent>) {
    writer.write_batch(sinew.events().filter_map(|sinew::Event { ragdoll, step, kind, .. }| {
        sinew.ragdoll_entity(ragdoll).map(|entity| RagdollEvent { entity, step, kind })
    }));
}
