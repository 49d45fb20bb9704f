//! An evaluation of glTF straight from its specification, in f64, through the `gltf` crate's readers.
//! It shares no code with the importer.

use base64::Engine;
use gltf::animation::{Interpolation, util::ReadOutputs};
use sinew::glam::{DMat4, DQuat, DVec3, DVec4, Mat4, Vec3, Vec4};
use std::{collections::BTreeSet, path::Path};

pub struct Reference {
    file: gltf::Gltf,
    buffers: Vec<Vec<u8>>,
}

impl Reference {
    pub fn load(path: &Path) -> Self {
        let file = gltf::Gltf::from_slice_without_validation(&std::fs::read(path).unwrap()).unwrap();
        let read = |buffer: gltf::Buffer| match buffer.source() {
            gltf::buffer::Source::Bin => file.blob.clone().unwrap(),
            gltf::buffer::Source::Uri(uri) => match uri.split_once(";base64,") {
                Some((_, data)) => base64::engine::general_purpose::STANDARD.decode(data).unwrap(),
                None => std::fs::read(path.with_file_name(uri)).unwrap(),
            },
        };
        Self { buffers: file.buffers().map(read).collect(), file }
    }

    /// Every drawn vertex in world space, node by node, at a moment of an animation or in the default pose.
    pub fn vertices(&self, moment: Option<(usize, f32)>) -> Vec<Vec3> {
        let world = self.world(moment);
        let data = |buffer: gltf::Buffer| Some(&self.buffers[buffer.index()][..]);
        let mut vertices = Vec::new();
        for node in self.file.nodes() {
            let palette: Option<Vec<DMat4>> = node.skin().map(|skin| {
                let mut binds = skin.reader(data).read_inverse_bind_matrices().into_iter().flatten();
                let mut bind = || binds.next().map_or(DMat4::IDENTITY, |m| Mat4::from_cols_array_2d(&m).as_dmat4());
                skin.joints().map(|joint| world[joint.index()] * bind()).collect()
            });
            for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
                let reader = primitive.reader(data);
                let positions: Vec<DVec3> = reader.read_positions().unwrap().map(|p| Vec3::from(p).into()).collect();
                let mut sums = vec![DVec4::ZERO; positions.len()];
                let sets = (0..).map_while(|set| reader.read_joints(set).zip(reader.read_weights(set)));
                for (palette, (joints, weights)) in palette.iter().cycle().zip(sets) {
                    for (vertex, (joints, weights)) in joints.into_u16().zip(weights.into_f32()).enumerate() {
                        for (joint, weight) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0) {
                            sums[vertex] += palette[joint as usize] * positions[vertex].extend(1.0) * f64::from(weight);
                        }
                    }
                }
                let used: BTreeSet<u32> = match reader.read_indices() {
                    Some(indices) => indices.into_u32().collect(),
                    None => (0..positions.len() as u32).collect(),
                };
                vertices.extend(used.into_iter().map(|vertex| vertex as usize).map(|vertex| match palette {
                    Some(_) => (sums[vertex].truncate() / sums[vertex].w).as_vec3(),
                    None => world[node.index()].transform_point3(positions[vertex]).as_vec3(),
                }));
            }
        }
        vertices
    }

    fn world(&self, moment: Option<(usize, f32)>) -> Vec<DMat4> {
        let wide = |v: [f32; 3]| Vec3::from(v).extend(0.0).as_dvec4();
        let decomposed = self.file.nodes().map(|node| node.transform().decomposed());
        let mut locals: Vec<_> = decomposed.map(|(t, r, s)| [wide(t), Vec4::from(r).as_dvec4(), wide(s)]).collect();
        if let Some((animation, time)) = moment {
            for channel in self.file.animations().nth(animation).unwrap().channels() {
                let reader = channel.reader(|buffer| Some(&self.buffers[buffer.index()][..]));
                let times: Vec<f64> = reader.read_inputs().unwrap().map(f64::from).collect();
                let (slot, keys): (usize, Vec<DVec4>) = match reader.read_outputs().unwrap() {
                    ReadOutputs::Translations(keys) => (0, keys.map(wide).collect()),
                    ReadOutputs::Rotations(keys) => (1, keys.into_f32().map(|q| Vec4::from(q).as_dvec4()).collect()),
                    ReadOutputs::Scales(keys) => (2, keys.map(wide).collect()),
                    ReadOutputs::MorphTargetWeights(_) => continue,
                };
                let value = sample(&times, &keys, channel.sampler().interpolation(), slot == 1, time.into());
                locals[channel.target().node().index()][slot] = value;
            }
        }
        let mut world = vec![DMat4::IDENTITY; locals.len()];
        let is_root = |node: &gltf::Node| self.file.nodes().all(|n| n.children().all(|c| c.index() != node.index()));
        let mut pending: Vec<_> = self.file.nodes().filter(is_root).map(|node| (node, DMat4::IDENTITY)).collect();
        while let Some((node, above)) = pending.pop() {
            let [t, r, s] = locals[node.index()];
            let rotation = DQuat::from_vec4(r.normalize());
            world[node.index()] = above * DMat4::from_scale_rotation_translation(s.truncate(), rotation, t.truncate());
            pending.extend(node.children().map(|child| (child, world[node.index()])));
        }
        world
    }
}

fn sample(times: &[f64], keys: &[DVec4], how: Interpolation, rotation: bool, time: f64) -> DVec4 {
    let value = |key: usize| if how == Interpolation::CubicSpline { keys[3 * key + 1] } else { keys[key] };
    let Some(k) = times.iter().rposition(|&key| key <= time) else { return value(0) };
    if k + 1 == times.len() || how == Interpolation::Step {
        return value(k);
    }
    let span = times[k + 1] - times[k];
    let (t, a, b) = ((time - times[k]) / span, value(k), value(k + 1));
    match how {
        Interpolation::CubicSpline => {
            let (t2, t3) = (t * t, t * t * t);
            (2.0 * t3 - 3.0 * t2 + 1.0) * a
                + span * (t3 - 2.0 * t2 + t) * keys[3 * k + 2]
                + (-2.0 * t3 + 3.0 * t2) * b
                + span * (t3 - t2) * keys[3 * k + 3]
        }
        _ if rotation => {
            let (a, b) = (a.normalize(), b.normalize());
            let angle = a.dot(b).abs().min(1.0).acos().max(1e-9);
            ((angle * (1.0 - t)).sin() * a + a.dot(b).signum() * (angle * t).sin() * b) / angle.sin()
        }
        _ => a.lerp(b, t),
    }
}
