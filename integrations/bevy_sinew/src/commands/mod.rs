//! Commands as components.

mod actions;
mod standing;

use bevy::prelude::*;
use sinew::RagdollId;

pub use self::actions::{Activate, Hit, Kill, KnockOut, Recover, Shove, Teleport};
pub use self::standing::{AutoRecover, CollisionLayers, Grab, Playing, RootVelocity, Strength, Tint};
use crate::messages::refuse;
use crate::{Simulated, Sinew};

/// A component that commands its entity's ragdoll each time that it is inserted, or else as soon as that is
/// [`Simulated`]. Implement it for a component of your own, and [add](AddRagdollCommand) that to the app.
pub trait RagdollCommand: Component + Clone {
    /// Whether the component stays on the entity. If not, it is removed once it has been given.
    const STAYS: bool;

    /// Gives the command.
    ///
    /// # Errors
    /// Sinew refuses it. That becomes a [`Refused`](crate::Refused) message.
    fn give(&self, sinew: &mut Sinew, id: RagdollId) -> sinew::Result<()>;

    /// Undoes a command that stays, when its component is removed.
    ///
    /// # Errors
    /// As for [`give`](Self::give).
    fn withdraw(_sinew: &mut Sinew, _id: RagdollId) -> sinew::Result<()> {
        Ok(())
    }
}

/// Adds [`RagdollCommand`]s to an app.
pub trait AddRagdollCommand {
    /// Has the plugin carry out components of this type.
    fn add_ragdoll_command<C: RagdollCommand>(&mut self) -> &mut Self;
}

impl AddRagdollCommand for App {
    fn add_ragdoll_command<C: RagdollCommand>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<Kinds>().0.push(give::<C>);
        if C::STAYS {
            self.add_observer(|remove: On<Remove<C>>, mut commands: Commands| {
                let entity = remove.entity;
                commands.queue(move |world: &mut World| command(world, entity, C::withdraw));
            });
        }
        self.add_observer(|insert: On<Insert<C>>, mut commands: Commands| {
            let entity = insert.entity;
            commands.queue(move |world: &mut World| give::<C>(world, entity));
        })
    }
}

/// How to give each kind of command, in the order in which waiting ones are given.
#[derive(Resource, Default)]
struct Kinds(Vec<fn(&mut World, Entity)>);

pub(crate) fn plugin(app: &mut App) {
    app.add_ragdoll_command::<Playing>()
        .add_ragdoll_command::<RootVelocity>()
        .add_ragdoll_command::<Strength>()
        .add_ragdoll_command::<AutoRecover>()
        .add_ragdoll_command::<CollisionLayers>()
        .add_ragdoll_command::<Tint>()
        .add_ragdoll_command::<Teleport>()
        .add_ragdoll_command::<Activate>()
        .add_ragdoll_command::<Recover>()
        .add_ragdoll_command::<Grab>()
        .add_ragdoll_command::<Hit>()
        .add_ragdoll_command::<Shove>()
        .add_ragdoll_command::<KnockOut>()
        .add_ragdoll_command::<Kill>();
}

/// A Bevy command that gives a new ragdoll the commands that its entity already has.
pub(crate) fn give_waiting(entity: Entity) -> impl FnOnce(&mut World) {
    move |world| world.resource::<Kinds>().0.clone().into_iter().for_each(|give| give(world, entity))
}

fn give<C: RagdollCommand>(world: &mut World, entity: Entity) {
    let (Some(given), Some(_)) = (world.get::<C>(entity).cloned(), world.get::<Simulated>(entity)) else { return };
    command(world, entity, |sinew, id| given.give(sinew, id));
    if !C::STAYS {
        world.entity_mut(entity).remove::<C>();
    }
}

fn command(world: &mut World, entity: Entity, call: impl FnOnce(&mut Sinew, RagdollId) -> sinew::Result<()>) {
    if let Some(id) = world.get::<Simulated>(entity).map(Simulated::id)
        && let Err(error) = call(&mut world.resource_mut::<Sinew>(), id)
    {
        refuse(entity, error)(world);
    }
}
