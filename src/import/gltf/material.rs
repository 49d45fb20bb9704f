//! Base colours and their textures.

use super::{
    Fault, Parsed,
    document::{Document, item},
    limits,
    primitive::{Instance, Surface},
};
use crate::Texture;
use glam::{Affine2, Vec2, Vec4};
use gltf::json::{accessor::Type, material::AlphaMode, mesh::Semantic, texture::Info, validation::Checked::Valid};
use image::{ImageDecoder, ImageReader};
use std::{borrow::Cow, collections::HashMap, io::Cursor};

/// How a primitive is coloured.
pub(super) struct Paint {
    pub color: [f32; 4],
    pub texture: Option<usize>,
    pub uvs: Vec<[f32; 2]>,
}

/// The textures decoded so far.
#[derive(Default)]
pub(super) struct Textures {
    pub decoded: Vec<Texture>,
    pub warnings: Vec<String>,
    by_image: HashMap<usize, Option<usize>>,
    texels: u64,
}

impl Textures {
    pub fn paint(&mut self, document: &Document, instance: &Instance, surface: &Surface) -> Parsed<Paint> {
        let material =
            instance.primitive.material.map(|index| item(&document.root.materials, index.value(), "materials"));
        let material = material.transpose()?;
        let pbr = material.map(|material| &material.pbr_metallic_roughness);
        let mut color = pbr.map_or(Vec4::ONE, |pbr| pbr.base_color_factor.0.into());
        color = (color * mean_vertex_color(document, instance, surface)?).clamp(Vec4::ZERO, Vec4::ONE);
        if material.is_none_or(|material| material.alpha_mode == Valid(AlphaMode::Opaque)) {
            color.w = 1.0;
        }

        let info = pbr.and_then(|pbr| pbr.base_color_texture.as_ref());
        let (set, transform) = info.map_or((0, Affine2::IDENTITY), uv_mapping);
        let Some(index) = instance.attribute(Semantic::TexCoords(set)) else {
            return Ok(Paint { color: color.into(), texture: None, uvs: vec![[0.0; 2]; surface.positions.len()] });
        };
        let mut uvs = instance.pick(surface, index, document.floats::<2>(index)?)?;
        uvs.iter_mut().for_each(|uv| *uv = transform.transform_point2((*uv).into()).into());
        let texture = info.map(|info| self.texture(document, info)).transpose()?.flatten();
        Ok(Paint { color: color.into(), texture, uvs })
    }

    /// A picture that cannot be had is a warning, since the character is of use without it.
    fn texture(&mut self, document: &Document, info: &Info) -> Parsed<Option<usize>> {
        let source = item(&document.root.textures, info.index.value(), "textures")?.source.value();
        if source == u32::MAX as usize {
            self.warnings.push(format!("textures[{}] has no PNG or JPEG image and is left out", info.index));
            return Ok(None);
        }
        if let Some(&known) = self.by_image.get(&source) {
            return Ok(known);
        }
        let image = item(&document.root.images, source, "images")?;
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => Ok(Cow::Borrowed(document.view(view)?.0)),
            (None, Some(uri)) => document.folder.read(uri, limits::FILE_BYTES).map(Cow::Owned),
            (None, None) => return Err(Fault::new(format!("images[{source}]"), "has neither a URI nor a buffer view")),
        };
        let slot = match bytes.and_then(|bytes| self.decode(&bytes)) {
            Ok(texture) => {
                self.decoded.push(texture);
                Some(self.decoded.len() - 1)
            }
            Err(cause) => {
                self.warnings.push(format!("images[{source}] is left out: {cause}"));
                None
            }
        };
        self.by_image.insert(source, slot);
        Ok(slot)
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<Texture, String> {
        let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
        let decoder = reader.into_decoder().map_err(|error| error.to_string())?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > limits::TEXTURE_SIDE {
            return Err(format!("it is {width} x {height}, and the limit is {} a side", limits::TEXTURE_SIDE));
        }
        self.texels += u64::from(width) * u64::from(height);
        if self.texels > limits::TEXELS {
            return Err(format!("it takes the file past the limit of {} texels", limits::TEXELS));
        }
        let picture = image::DynamicImage::from_decoder(decoder).map_err(|error| error.to_string())?;
        Ok(Texture::new(width, height, picture.into_rgba8().into_raw()))
    }
}

/// Which coordinates a texture uses, and the transform of `KHR_texture_transform`.
fn uv_mapping(info: &Info) -> (u32, Affine2) {
    match info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref()) {
        Some(map) => (
            map.tex_coord.unwrap_or(info.tex_coord),
            Affine2::from_scale_angle_translation(map.scale.0.into(), -map.rotation.0, Vec2::from(map.offset.0)),
        ),
        None => (info.tex_coord, Affine2::IDENTITY),
    }
}

/// A mesh has one colour per part, so vertex colours count by their mean.
fn mean_vertex_color(document: &Document, instance: &Instance, surface: &Surface) -> Parsed<Vec4> {
    let Some(index) = instance.attribute(Semantic::Colors(0)) else { return Ok(Vec4::ONE) };
    let colors: Vec<Vec4> = match document.accessor(index)?.type_ {
        Valid(Type::Vec3) => document.fractions(index)?.into_iter().map(|[r, g, b]| Vec4::new(r, g, b, 1.0)).collect(),
        _ => document.fractions::<4>(index)?.into_iter().map(Vec4::from).collect(),
    };
    let colors = instance.pick(surface, index, colors)?;
    Ok(colors.iter().sum::<Vec4>() / colors.len().max(1) as f32)
}
