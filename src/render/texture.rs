//! sRGB conversion, and base-colour textures with mipmaps.

use glam::Vec3;
use wgpu::util::DeviceExt;

use super::bindings;

pub(super) fn linear(color: [u8; 3]) -> Vec3 {
    color.map(decode).into()
}

fn decode(byte: u8) -> f32 {
    let value = f32::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn encode(value: f32) -> u8 {
    let curved = if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    (curved * 255.0).round() as u8
}

/// The next mipmap, averaged in linear light. An odd side's last texel joins its neighbours' box.
fn halve([width, height]: [u32; 2], rgba: &[u8]) -> ([u32; 2], Vec<u8>) {
    let decoded: [f32; 256] = std::array::from_fn(|byte| decode(byte as u8));
    let size = [width, height].map(|side| (side / 2).max(1));
    let span = |at: u32, half: u32, side: u32| 2 * at as usize..if at + 1 == half { side } else { 2 * at + 2 } as usize;
    let mut halved = Vec::with_capacity(rgba.len() / 4);
    for y in 0..size[1] {
        for x in 0..size[0] {
            let (columns, rows) = (span(x, size[0], width), span(y, size[1], height));
            let count = (columns.len() * rows.len()) as f32;
            let sum: Vec3 = rows
                .flat_map(|row| columns.clone().map(move |column| 4 * (row * width as usize + column)))
                .map(|texel| Vec3::from([0, 1, 2].map(|channel| decoded[usize::from(rgba[texel + channel])])))
                .sum();
            halved.extend((sum / count).to_array().map(encode));
            halved.push(u8::MAX);
        }
    }
    (size, halved)
}

pub(super) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let texture = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let stage = wgpu::ShaderStages::FRAGMENT;
    bindings::group_layout(device, "sinew material", &[(0, stage, texture), (1, stage, sampler)])
}

/// Uploads an image and its mipmaps, from the largest that the device can hold.
pub(super) fn material(device: &wgpu::Device, queue: &wgpu::Queue, size: [u32; 2], rgba: &[u8]) -> wgpu::BindGroup {
    let largest = device.limits().max_texture_dimension_2d;
    let mipmaps: Vec<_> = std::iter::successors(Some((size, rgba.to_vec())), |(size, rgba)| {
        (*size != [1, 1]).then(|| halve(*size, rgba))
    })
    .filter(|(size, _)| size[0].max(size[1]) <= largest)
    .collect();
    let (format, usage) = (wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureUsages::TEXTURE_BINDING);
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: mipmaps.len() as u32,
        ..bindings::texture_descriptor("sinew base colour", mipmaps[0].0, format, usage)
    };
    let data: Vec<u8> = mipmaps.into_iter().flat_map(|(_, rgba)| rgba).collect();
    let view =
        device.create_texture_with_data(queue, &descriptor, Default::default(), &data).create_view(&Default::default());
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("sinew base colour"),
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    });
    let entries = [(0, wgpu::BindingResource::TextureView(&view)), (1, wgpu::BindingResource::Sampler(&sampler))];
    bindings::group(device, "sinew material", &layout(device), &entries)
}
