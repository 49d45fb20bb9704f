//! Bevy's standard material, with vertex shaders that skin from the palette.

use bevy::asset::uuid_handle;
use bevy::mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef, VertexFormat};
use bevy::pbr::{
    ExtendedMaterial, MATERIAL_BIND_GROUP_INDEX, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline,
};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, Buffer, RenderPipelineDescriptor, SpecializedMeshPipelineError};
use bevy::shader::ShaderRef;
use sinew::Outputs;

const OUTPUTS_SHADER: Handle<Shader> = uuid_handle!("5f0c8a0e-3b0b-4c55-9d0c-6f1f4b7a51e1");
const VERTEX_SHADER: Handle<Shader> = uuid_handle!("5f0c8a0e-3b0b-4c55-9d0c-6f1f4b7a51e2");
/// The standard material keeps the bindings below this.
const FIRST_BINDING: u32 = 100;

// A mesh with Bevy's own attributes for these would have to be a `SkinnedMesh`.
pub(super) const JOINTS: MeshVertexAttribute =
    MeshVertexAttribute::new("Sinew_Joints", 0x5349_4e45_5700, VertexFormat::Uint16x4);
pub(super) const WEIGHTS: MeshVertexAttribute =
    MeshVertexAttribute::new("Sinew_Weights", 0x5349_4e45_5701, VertexFormat::Float32x4);

/// The material of a [`CrowdPart`](crate::CrowdPart). Its `base` is an ordinary `StandardMaterial`, which all the
/// ragdolls of a character share, and which you may change.
pub type CrowdMaterial = ExtendedMaterial<StandardMaterial, PaletteSkinning>;

/// The part of a [`CrowdMaterial`] that binds a pool's [`Outputs`].
#[derive(Asset, AsBindGroup, TypePath, Clone, Debug)]
pub struct PaletteSkinning {
    #[storage(100, read_only, buffer, visibility(vertex))]
    palette: Buffer,
    #[storage(101, read_only, buffer, visibility(vertex))]
    previous_palette: Buffer,
    #[storage(102, read_only, buffer, visibility(vertex))]
    instances: Buffer,
    #[storage(103, read_only, buffer, visibility(vertex))]
    bodies: Buffer,
}

impl PaletteSkinning {
    pub(super) fn new(outputs: &Outputs) -> Self {
        Self {
            palette: outputs.palette.clone().into(),
            previous_palette: outputs.previous_palette.clone().into(),
            instances: outputs.instances.clone().into(),
            bodies: outputs.bodies.clone().into(),
        }
    }
}

impl MaterialExtension for PaletteSkinning {
    fn vertex_shader() -> ShaderRef {
        VERTEX_SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        VERTEX_SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        VERTEX_SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // These are the locations of `Influences` in the shader.
        let influences = layout.0.get_layout(&[JOINTS.at_shader_location(8), WEIGHTS.at_shader_location(9)])?;
        descriptor.vertex.buffers[0].attributes.extend(influences.attributes);
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(MaterialPlugin::<CrowdMaterial>::default());
    let outputs = Outputs::wgsl(MATERIAL_BIND_GROUP_INDEX as u32, FIRST_BINDING);
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    for (handle, shader) in [
        (OUTPUTS_SHADER, Shader::from_wesl(outputs, "embedded://bevy_sinew/outputs.wesl")),
        (VERTEX_SHADER, Shader::from_wesl(include_str!("vertex.wesl"), "embedded://bevy_sinew/vertex.wesl")),
    ] {
        shaders.insert(&handle, shader).expect("a handle that is a UUID is never out of date");
    }
}
