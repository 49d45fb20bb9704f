//! Ragdolls as entities: how they enter the simulation, move and leave it.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use sinew::{Error, RagdollId, RigId, Spawn, State};

use crate::commands::give_waiting;
use crate::convert::is_same_scale;
use crate::hero::Joints;
use crate::messages::refuse;
use crate::{Character, Hero, Playing, RootVelocity, Sinew, SinewSystems, frame};

/// Makes an entity a ragdoll, once its character has loaded. It is drawn as part of a crowd, unless it is a [`Hero`].
///
/// The entity's transform is the *root*: the place on the ground at which the character's animation plays, facing +Z.
/// Move it to steer the character. Its scale, when the ragdoll starts, is the ragdoll's size. Inserting this again
/// starts the ragdoll anew.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform, Visibility)]
#[must_use]
pub struct Ragdoll {
    character: Handle<Character>,
    state: State,
    velocity: Vec3,
    spin: Vec3,
    mass: Option<f32>,
}

impl Ragdoll {
    /// An active ragdoll, which has muscles and keeps its balance.
    pub fn new(character: Handle<Character>) -> Self {
        Self { character, state: State::Active, velocity: Vec3::ZERO, spin: Vec3::ZERO, mass: None }
    }

    /// Starts it in another state.
    pub fn state(self, state: State) -> Self {
        Self { state, ..self }
    }

    /// Throws it, in m/s.
    pub fn velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    /// Spins it about its centre of mass, in rad/s.
    pub fn spin(self, spin: Vec3) -> Self {
        Self { spin, ..self }
    }

    /// Gives it a mass in kilograms, in place of the one that follows from its size.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Its character.
    pub fn character(&self) -> &Handle<Character> {
        &self.character
    }

    fn spawn_at(&self, place: GlobalTransform) -> sinew::Result<Spawn> {
        let (scale, rotation, position) = place.to_scale_rotation_translation();
        if !is_same_scale(scale, scale.x) {
            return Err(Error::invalid("scale of a ragdoll", format!("{scale} is not the same along every axis")));
        }
        let spawn = Spawn::at(position.to_array()).rotated(rotation.to_array()).state(self.state);
        let spawn = spawn.velocity(self.velocity.to_array()).spin(self.spin.to_array());
        // A rotation leaves rounding errors in the scale, and particle ragdolls refuse any but 1.
        let spawn = if is_same_scale(scale, 1.0) { spawn } else { spawn.scale(scale.x) };
        Ok(self.mass.into_iter().fold(spawn, Spawn::mass))
    }
}

/// The plugin adds this to a [`Ragdoll`] that is in the simulation.
#[derive(Component, Debug)]
#[component(immutable, clone_behavior = Ignore)]
pub struct Simulated(RagdollId);

impl Simulated {
    /// Its handle, for the methods of [`Sinew`].
    pub fn id(&self) -> RagdollId {
        self.0
    }
}

/// Where the game last put the root.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Root(pub GlobalTransform);

impl Root {
    /// Takes the entity's place, and tells whether that has moved. Bevy and the plugin multiply a chain of transforms
    /// in different orders, so the two may differ by rounding.
    pub fn follow(&mut self, place: GlobalTransform) -> bool {
        const ROUNDING: f32 = 4.0 * f32::EPSILON;
        let (old, new) = (self.0.affine(), place.affine());
        let is_still = old.matrix3.abs_diff_eq(new.matrix3, ROUNDING)
            && old.translation.abs_diff_eq(new.translation, ROUNDING * old.translation.length());
        if !is_still {
            self.0 = place;
        }
        !is_still
    }
}

/// Marks a ragdoll that was refused, so that it is reported once.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Unusable;

pub(crate) type Waiting = (Without<Simulated>, Without<Unusable>);

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(SpawnScene, (drop_outdated_pools, spawn).chain().in_set(SinewSystems::Spawn))
        .add_systems(Last, move_roots.before(frame::advance).in_set(SinewSystems::Advance))
        .add_observer(|discard: On<Discard<(Ragdoll, Hero)>>, mut commands: Commands| {
            commands.entity(discard.entity).try_remove::<(Simulated, Root, Unusable, Joints)>();
        })
        .add_observer(|add: On<Add<Hero>>, mut commands: Commands| {
            commands.entity(add.entity).try_remove::<(Simulated, Root, Unusable)>();
        })
        .add_observer(|discard: On<Discard<Simulated>>, ragdolls: Query<&Simulated>, mut sinew: ResMut<Sinew>| {
            ragdolls.get(discard.entity).into_iter().for_each(|simulated| sinew.remove_ragdoll(simulated.id()));
        });
}

/// The ragdolls of a character that has changed start anew.
pub(crate) fn drop_outdated_pools(
    mut events: MessageReader<AssetEvent<Character>>,
    mut sinew: ResMut<Sinew>,
    mut commands: Commands,
) {
    for event in events.read() {
        if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = *event {
            for entity in sinew.remove_pool(id) {
                commands.entity(entity).try_remove::<(Simulated, Root, Joints)>();
            }
        }
    }
}

type Starting<'a> = (Entity, &'a Ragdoll, Option<&'a Playing>, Option<&'a RootVelocity>);
type HasJointsIfHero = Or<(Without<Hero>, With<Joints>)>;

pub(crate) fn spawn(
    waiting: Query<Starting, (Waiting, HasJointsIfHero)>,
    characters: Res<Assets<Character>>,
    transforms: TransformHelper,
    mut sinew: ResMut<Sinew>,
    mut commands: Commands,
) {
    let mut counts = HashMap::<AssetId<Character>, u32>::new();
    waiting.iter().for_each(|(_, ragdoll, ..)| *counts.entry(ragdoll.character.id()).or_default() += 1);
    for (entity, ragdoll, playing, root_velocity) in &waiting {
        let asset = ragdoll.character.id();
        let Some(character) = characters.get(asset) else { continue };
        let mut start = || -> sinew::Result<(Simulated, Root)> {
            let place = global_transform(&transforms, entity)?;
            let spawn = ragdoll.spawn_at(place)?;
            // The first of a character makes room for them all.
            let rig = sinew.reserve(asset, character, counts.remove(&asset).unwrap_or(0))?;
            let spawn = in_motion(spawn, &mut sinew, rig, playing, root_velocity);
            Ok((Simulated(sinew.add_ragdoll(entity, rig, spawn)?), Root(place)))
        };
        match start() {
            Ok(started) => {
                commands.entity(entity).insert(started);
                commands.queue(give_waiting(entity));
            }
            Err(error) => {
                commands.entity(entity).insert(Unusable);
                commands.queue(refuse(entity, error));
            }
        }
    }
}

/// Has it start in its clip's pose and at its root's speed. A clip that is missing is reported with its command.
fn in_motion(
    spawn: Spawn,
    sinew: &mut Sinew,
    rig: RigId,
    playing: Option<&Playing>,
    root_velocity: Option<&RootVelocity>,
) -> Spawn {
    let playback = playing.and_then(|playing| playing.playback(sinew, rig).ok());
    let spawn = playback.into_iter().fold(spawn, Spawn::playing);
    root_velocity.map_or(spawn, |velocity| spawn.root_velocity(velocity.0.to_array()))
}

/// Where an entity is now, before transforms have been propagated.
pub(crate) fn global_transform(transforms: &TransformHelper, entity: Entity) -> sinew::Result<GlobalTransform> {
    transforms.compute_global_transform(entity).map_err(|error| Error::invalid("transform", error.to_string()))
}

pub(crate) fn move_root(sinew: &mut Sinew, id: RagdollId, place: &GlobalTransform) -> sinew::Result<()> {
    let (_, rotation, position) = place.to_scale_rotation_translation();
    sinew.ragdoll(id)?.move_root(position.to_array(), rotation.to_array()).map(drop)
}

type MovedInCrowd = (Changed<GlobalTransform>, Without<Hero>);

fn move_roots(
    mut ragdolls: Query<(Entity, &Simulated, &GlobalTransform, &mut Root), MovedInCrowd>,
    mut sinew: ResMut<Sinew>,
    mut commands: Commands,
) {
    for (entity, simulated, &place, mut root) in &mut ragdolls {
        if root.follow(place)
            && let Err(error) = move_root(&mut sinew, simulated.id(), &place)
        {
            commands.queue(refuse(entity, error));
        }
    }
}
