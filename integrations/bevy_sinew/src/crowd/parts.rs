//! A character's mesh as Bevy's meshes and materials.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageSampler, ImageSamplerDescriptor};
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, SamplerDescriptor, TextureDimension, TextureFormat};
use sinew::{Error, MeshPart, Texture, Vertex};

use super::material::{JOINTS, WEIGHTS};

/// Blended surfaces are cut at this alpha. Sorting them would split the crowd's draw calls, and with alpha to coverage
/// Bevy's prepasses and shadow maps take them for solid.
const BLEND_CUTOFF: f32 = 0.5;

/// One mesh for each material. Parts that differ only in colour share one, with the colour in its vertices.
pub(super) fn convert(
    source: &sinew::Mesh,
    images: &mut Assets<Image>,
) -> sinew::Result<Vec<(Mesh, StandardMaterial)>> {
    let mut groups: Vec<Vec<&MeshPart>> = Vec::new();
    for part in source.parts().iter().filter(|part| !part.indices.is_empty()) {
        match groups.iter_mut().find(|group| (group[0].texture, group[0].material) == (part.texture, part.material)) {
            Some(group) => group.push(part),
            None => groups.push(vec![part]),
        }
    }
    let mut added = HashMap::new();
    let mut texture = |index: usize, format: TextureFormat| {
        added.entry((index, format)).or_insert_with(|| images.add(image(&source.textures()[index], format))).clone()
    };
    groups.iter().map(|group| Ok((mesh(source, group)?, material(group[0], &mut texture)))).collect()
}

fn mesh(source: &sinew::Mesh, parts: &[&MeshPart]) -> sinew::Result<Mesh> {
    let (mut vertices, mut colors, mut indices) = (Vec::<Vertex>::new(), Vec::<Vec4>::new(), Vec::new());
    for part in parts {
        let mut renumbered = HashMap::new();
        for &index in &source.indices()[part.indices.start as usize..part.indices.end as usize] {
            indices.push(*renumbered.entry(index).or_insert_with(|| {
                let factor = source.colors().get(index as usize).map_or(Vec4::ONE, |&color| color.into());
                colors.push(Vec4::from(part.color) * factor);
                vertices.push(source.vertices()[index as usize]);
                vertices.len() as u32 - 1
            }));
        }
    }
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_indices(Indices::U32(indices))
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, column(&vertices, |vertex| vertex.position))
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, column(&vertices, |vertex| vertex.normal))
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, column(&vertices, |vertex| vertex.uv))
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_attribute(JOINTS, VertexAttributeValues::Uint16x4(column(&vertices, |vertex| vertex.joints)))
        .with_inserted_attribute(WEIGHTS, column(&vertices, |vertex| vertex.weights));
    if parts[0].material.normal_texture.is_none() {
        return Ok(mesh);
    }
    mesh.with_generated_tangents().map_err(|error| Error::invalid("mesh with a normal map", error.to_string()))
}

fn column<T>(vertices: &[Vertex], field: impl Fn(&Vertex) -> T) -> Vec<T> {
    vertices.iter().map(field).collect()
}

fn material(part: &MeshPart, texture: &mut impl FnMut(usize, TextureFormat) -> Handle<Image>) -> StandardMaterial {
    let (color, data, source) = (TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm, &part.material);
    StandardMaterial {
        base_color_texture: part.texture.map(|index| texture(index, color)),
        metallic: source.metallic,
        perceptual_roughness: source.roughness,
        metallic_roughness_texture: source.metallic_roughness_texture.map(|index| texture(index, data)),
        emissive: LinearRgba::from_f32_array_no_alpha(source.emissive),
        emissive_texture: source.emissive_texture.map(|index| texture(index, color)),
        normal_map_texture: source.normal_texture.map(|index| texture(index, data)),
        alpha_mode: match source.alpha_mode {
            sinew::AlphaMode::Mask(cutoff) => AlphaMode::Mask(cutoff),
            sinew::AlphaMode::Blend => AlphaMode::Mask(BLEND_CUTOFF),
            _ => AlphaMode::Opaque,
        },
        // Sinew's meshes do not say which of their surfaces have two sides.
        double_sided: true,
        cull_mode: None,
        ..default()
    }
}

fn image(texture: &Texture, format: TextureFormat) -> Image {
    let size = Extent3d { width: texture.width, height: texture.height, depth_or_array_layers: 1 };
    let sinew::Sampler { wrap: [address_mode_u, address_mode_v], mag_filter, min_filter, .. } = texture.sampler;
    let sampler = SamplerDescriptor { address_mode_u, address_mode_v, mag_filter, min_filter, ..default() };
    Image {
        sampler: ImageSampler::Descriptor(ImageSamplerDescriptor::from(sampler)),
        ..Image::new(size, TextureDimension::D2, texture.rgba.clone(), format, RenderAssetUsages::RENDER_WORLD)
    }
}
