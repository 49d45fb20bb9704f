//! Finds the entity of each bone in a hero's scene.

use bevy::ecs::system::SystemParam;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use sinew::{Error, Rig};

use super::Hero;
use super::pose::Poses;
use crate::messages::refuse;
use crate::ragdoll::{Unusable, Waiting};
use crate::{Character, Ragdoll};

/// For each bone of a hero's skeleton, its entity. A bone that Sinew added in fitting has none.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
#[require(Poses)]
pub(crate) struct Joints(pub(super) Vec<Option<Entity>>);

#[derive(SystemParam)]
pub(super) struct Scenes<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    names: Query<'w, 's, &'static Name>,
    skins: Query<'w, 's, (), With<SkinnedMesh>>,
}

type Unbound = (With<Hero>, Without<Joints>, Waiting);

pub(super) fn bind(
    heroes: Query<(Entity, &Ragdoll), Unbound>,
    characters: Res<Assets<Character>>,
    scenes: Scenes,
    mut commands: Commands,
) {
    for (hero, ragdoll) in &heroes {
        let Some(character) = characters.get(ragdoll.character()) else { continue };
        match scenes.joints(hero, character.rig()) {
            Ok(joints) => _ = commands.entity(hero).insert((joints, Poses::default())),
            // Without any skin, its scene has yet to load.
            Err(_) if !scenes.children.iter_descendants(hero).any(|below| scenes.skins.contains(below)) => {}
            Err(error) => {
                commands.entity(hero).insert(Unusable);
                commands.queue(refuse(hero, error));
            }
        }
    }
}

impl Scenes<'_, '_> {
    fn joints(&self, hero: Entity, rig: &Rig) -> sinew::Result<Joints> {
        let skeleton = rig.skeleton();
        let mut joints: Vec<Option<Entity>> = Vec::with_capacity(skeleton.len());
        for bone in 0..skeleton.len() {
            let candidates: Vec<Entity> = match skeleton.parent(bone).map(|parent| joints[parent]) {
                None => self.children.iter_descendants(hero).collect(),
                Some(Some(parent)) => self.children.relationship_sources::<Children>(parent).collect(),
                Some(None) => Vec::new(),
            };
            let free = || candidates.iter().copied().filter(|&entity| !joints.contains(&Some(entity)));
            let named = |name: String| {
                // A scene's own entity may have the name of the top node, which lies deeper.
                let mut found = free().filter(|&entity| self.names.get(entity).is_ok_and(|own| own.as_str() == name));
                if skeleton.parent(bone).is_none() {
                    found.min_by_key(|&entity| self.is_wrapper(entity))
                } else {
                    found.next()
                }
            };
            joints.push(names_in_bevy(skeleton.name(bone)).find_map(named));
        }
        match rig.skin().joints().iter().find(|joint| joints[joint.bone].is_none()) {
            Some(missing) => {
                let why = format!("it lacks the bone `{}`; load both from one file", skeleton.name(missing.bone));
                Err(Error::invalid("scene of a hero", why))
            }
            None => Ok(Joints(joints)),
        }
    }

    /// Whether an entity has a child of its own name.
    fn is_wrapper(&self, entity: Entity) -> bool {
        let name = self.names.get(entity).ok();
        self.children.relationship_sources::<Children>(entity).any(|child| self.names.get(child).ok() == name)
    }
}

/// What Bevy may call a bone. Sinew adds its node's index to a name that repeats, and each invents its own for a node
/// without one.
fn names_in_bevy(bone: &str) -> impl Iterator<Item = String> {
    let numbered = bone.rsplit_once('_').filter(|(_, index)| index.parse::<usize>().is_ok());
    let other = numbered.map(|(name, index)| if name == "node" { format!("GltfNode{index}") } else { name.into() });
    std::iter::once(bone.into()).chain(other)
}
