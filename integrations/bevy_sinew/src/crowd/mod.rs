//! Crowds: Bevy's meshes and materials, skinned from Sinew's palette.
//!
//! Each ragdoll has a child for each of its character's materials, tagged with its slot. Those children share their
//! meshes and materials, so Bevy draws them as instances.

mod material;
mod parts;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::ecs::system::SystemParam;
use bevy::mesh::MeshTag;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use sinew::{RigId, wgpu};

pub use self::material::{CrowdMaterial, PaletteSkinning};
use crate::messages::refuse;
use crate::{Character, Hero, Ragdoll, Simulated, Sinew, SinewSystems, ragdoll};

/// Marks a child that draws part of a [`Ragdoll`] in a crowd. Add components such as `RenderLayers` to it.
#[derive(Component, Debug)]
#[component(clone_behavior = Ignore)]
#[non_exhaustive]
pub struct CrowdPart;

/// How each character that has a crowd is drawn.
#[derive(Resource, Default)]
struct Models(HashMap<RigId, Model>);

struct Model {
    parts: Vec<(Handle<Mesh>, Handle<CrowdMaterial>)>,
    /// The one that the materials have bound. A pool that grows gets another.
    palette: wgpu::Buffer,
}

#[derive(SystemParam)]
struct ModelAssets<'w> {
    characters: Res<'w, Assets<Character>>,
    meshes: ResMut<'w, Assets<Mesh>>,
    images: ResMut<'w, Assets<Image>>,
    materials: ResMut<'w, Assets<CrowdMaterial>>,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(material::plugin)
        .init_resource::<Models>()
        .add_systems(SpawnScene, (bind_outputs, add_parts).chain().after(ragdoll::spawn).in_set(SinewSystems::Spawn))
        .add_observer(remove_parts);
}

/// Keeps the materials on their pools' buffers, and forgets the models whose pools have gone.
fn bind_outputs(mut models: ResMut<Models>, mut materials: ResMut<Assets<CrowdMaterial>>, mut sinew: ResMut<Sinew>) {
    models.0.retain(|&rig, model| {
        let Ok(outputs) = sinew.outputs(rig) else { return false };
        if outputs.palette != model.palette {
            for (_, material) in &model.parts {
                if let Some(mut material) = materials.get_mut(material) {
                    material.extension = PaletteSkinning::new(&outputs);
                }
            }
            model.palette = outputs.palette;
        }
        true
    });
}

type NewInCrowd = (Changed<Simulated>, Without<Hero>);

fn add_parts(
    new: Query<(Entity, &Ragdoll, &Simulated), NewInCrowd>,
    mut models: ResMut<Models>,
    mut assets: ModelAssets,
    mut sinew: ResMut<Sinew>,
    mut commands: Commands,
) {
    for (entity, ragdoll, simulated) in &new {
        let id = simulated.id();
        if !models.0.contains_key(&id.rig()) {
            match sinew.outputs(id.rig()).and_then(|outputs| assets.model(ragdoll.character(), &outputs)) {
                Ok(model) => _ = models.0.insert(id.rig(), model),
                Err(error) => commands.queue(refuse(entity, error)),
            }
        }
        for (mesh, material) in models.0.get(&id.rig()).into_iter().flat_map(|model| &model.parts) {
            let look = (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()), MeshTag::new(id.slot()));
            // Only the GPU knows where the ragdoll is.
            commands.spawn((CrowdPart, look, NoFrustumCulling, ChildOf(entity)));
        }
    }
}

impl ModelAssets<'_> {
    fn model(&mut self, character: &Handle<Character>, outputs: &sinew::Outputs) -> sinew::Result<Model> {
        let character = self.characters.get(character).ok_or(sinew::Error::Stale { kind: "character" })?;
        let skinning = PaletteSkinning::new(outputs);
        let parts = parts::convert(character.mesh(), &mut self.images)?.into_iter().map(|(mesh, base)| {
            (self.meshes.add(mesh), self.materials.add(CrowdMaterial { base, extension: skinning.clone() }))
        });
        Ok(Model { parts: parts.collect(), palette: outputs.palette.clone() })
    }
}

fn remove_parts(
    discard: On<Discard<Simulated>>,
    children: Query<&Children>,
    parts: Query<Entity, With<CrowdPart>>,
    mut commands: Commands,
) {
    for child in children.relationship_sources::<Children>(discard.entity).filter(|&child| parts.contains(child)) {
        commands.entity(child).try_despawn();
    }
}
