//! Puts a scene's props into a world. Those that are alike share a rig.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::{Geometry, Obstacle, Scene, at_line, cast};
use crate::{Character, RagdollId, Result, RigId, Spawn, World};

/// A prop's shape and surface, and the power of ten of its mass, as bits.
type Likeness = [u32; 7];

fn likeness(obstacle: &Obstacle, mass: f32) -> Likeness {
    let collider = &obstacle.collider;
    let [x, y, z] = collider.half_extents.to_array();
    let radius = if let Geometry::Capsule { radius, .. } = *obstacle.geometry() { radius } else { 0.0 };
    let [friction, restitution] = [collider.friction, collider.restitution].map(|value| value.unwrap_or(-1.0));
    [x, y, z, radius, friction, restitution, mass.log10().floor()].map(f32::to_bits)
}

/// Returns the handle of each of the scene's colliders that is a prop. Their rigs are added to `characters`.
pub fn spawn_all(
    scene: &Scene,
    world: &mut World,
    characters: &mut Vec<(RigId, Character)>,
) -> Result<Vec<Option<RagdollId>>> {
    let mut counts: HashMap<Likeness, u32> = HashMap::new();
    for obstacle in &scene.obstacles {
        obstacle.mass.into_iter().for_each(|mass| *counts.entry(likeness(obstacle, mass)).or_default() += 1);
    }
    let mut rigs: HashMap<Likeness, RigId> = HashMap::new();
    let mut spawn = |obstacle: &Obstacle, mass: f32| {
        let kind = likeness(obstacle, mass);
        if let Entry::Vacant(entry) = rigs.entry(kind) {
            let character = cast::grey_mannequin(&obstacle.prop(mass)?.rig()?)?;
            characters.push((*entry.insert(world.add_rig(character.rig(), counts[&kind])?), character));
        }
        let (collider, [red, green, blue]) = (&obstacle.collider, obstacle.color);
        let start = Spawn::at(collider.position).rotated(collider.rotation).mass(mass);
        let id = world.spawn(rigs[&kind], start.velocity(collider.velocity).spin(collider.spin))?;
        world.ragdoll(id)?.set_tint([red, green, blue, u8::MAX]).set_layers(collider.layers);
        Ok(id)
    };
    let prop_of = |obstacle: &Obstacle| {
        let id = obstacle.mass.map(|mass| spawn(obstacle, mass)).transpose();
        id.map_err(|error| at_line(&scene.source, obstacle.line, error))
    };
    scene.obstacles.iter().map(prop_of).collect()
}
