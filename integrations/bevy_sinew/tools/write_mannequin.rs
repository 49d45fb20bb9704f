//! Writes Sinew's mannequin and its generated clips to `assets/mannequin.glb`, which the examples load.

use std::error::Error;

use serde_json::{Value, json};
use sinew::glam::Mat4;
use sinew::{Character, Clip, Rig, Skeleton, Transform};

const CLIPS: [&str; 3] = ["idle", "walk", "run"];
const KEYS_PER_SECOND: f32 = 30.0;
const FOREARM_PER_UPPER_ARM: f32 = 0.85;
// glTF's numbers for the types of components.
const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;

#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Data {
    /// Adds an accessor, and returns its index.
    fn add<T: bytemuck::Pod, const N: usize>(&mut self, component: u32, items: impl Iterator<Item = [T; N]>) -> usize {
        let items: Vec<[T; N]> = items.collect();
        let bytes: &[u8] = bytemuck::cast_slice(items.as_flattened());
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let index = self.views.len();
        self.views.push(json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()}));
        self.accessors
            .push(json!({"bufferView": index, "componentType": component, "count": items.len(), "type": kind}));
        self.bytes.extend(bytes);
        index
    }

    /// Positions and times must come with their range.
    fn add_with_range<const N: usize>(&mut self, items: impl Iterator<Item = [f32; N]> + Clone) -> usize {
        let index = self.add(F32, items.clone());
        for (name, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            self.accessors[index][name] =
                (0..N).map(|axis| items.clone().map(|item| item[axis]).reduce(pick)).collect();
        }
        index
    }

    fn animation(&mut self, clip: &Clip, skeleton: &Skeleton) -> Value {
        let last = (clip.duration() * KEYS_PER_SECOND).ceil() as usize;
        let times = (0..=last).map(|key| clip.duration() * key as f32 / last as f32);
        let poses: Vec<Vec<Transform>> = times.clone().map(|time| clip.sample(skeleton, time)).collect();
        let input = self.add_with_range(times.map(|time| [time]));
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        for bone in 0..skeleton.len() {
            let keys = || poses.iter().map(|pose| pose[bone]);
            let mut outputs = vec![("rotation", self.add(F32, keys().map(|key| key.rotation.to_array())))];
            if keys().any(|key| key.translation != skeleton.rest()[bone].translation) {
                outputs.push(("translation", self.add(F32, keys().map(|key| key.translation.to_array()))));
            }
            for (path, output) in outputs {
                channels.push(json!({"sampler": samplers.len(), "target": {"node": bone, "path": path}}));
                samplers.push(json!({"input": input, "output": output}));
            }
        }
        json!({"name": clip.name(), "samplers": samplers, "channels": channels})
    }
}

fn nodes(skeleton: &Skeleton) -> Vec<Value> {
    let node = |(bone, rest): (usize, &Transform)| {
        let (translation, rotation) = (rest.translation.to_array(), rest.rotation.to_array());
        let mut node = json!({"name": skeleton.name(bone), "translation": translation, "rotation": rotation});
        let children: Vec<usize> = (0..skeleton.len()).filter(|&child| skeleton.parent(child) == Some(bone)).collect();
        if !children.is_empty() {
            node["children"] = children.into();
        }
        node
    };
    let mut nodes: Vec<Value> = skeleton.rest().iter().enumerate().map(node).collect();
    nodes.push(json!({"name": "mannequin", "mesh": 0, "skin": 0}));
    // Its hands are part of its forearms, but a fit looks for their bones.
    for side in ["l", "r"] {
        let forearm = skeleton.find(&format!("forearm_{side}")).expect("a humanoid has forearms");
        let wrist = skeleton.rest()[forearm].translation * FOREARM_PER_UPPER_ARM;
        nodes[forearm]["children"] = json!([nodes.len()]);
        nodes.push(json!({"name": format!("hand_{side}"), "translation": wrist.to_array()}));
    }
    nodes
}

fn main() -> Result<(), Box<dyn Error>> {
    let character = Character::mannequin(&Rig::humanoid(70.0, 1.0)?);
    let (skeleton, joints, mesh) = (character.rig().skeleton(), character.rig().skin().joints(), character.mesh());
    let (mut data, vertices) = (Data::default(), mesh.vertices().iter());
    let attributes = json!({
        "POSITION": data.add_with_range(vertices.clone().map(|vertex| vertex.position)),
        "NORMAL": data.add(F32, vertices.clone().map(|vertex| vertex.normal)),
        "JOINTS_0": data.add(U16, vertices.clone().map(|vertex| vertex.joints)),
        "WEIGHTS_0": data.add(F32, vertices.map(|vertex| vertex.weights)),
    });
    let (mut primitives, mut materials) = (Vec::new(), Vec::new());
    for part in mesh.parts() {
        let indices = data.add(U32, part.indices.clone().map(|at| [mesh.indices()[at as usize]]));
        primitives.push(json!({"attributes": attributes, "indices": indices, "material": materials.len()}));
        let finish =
            json!({"baseColorFactor": part.color, "metallicFactor": 0, "roughnessFactor": part.material.roughness});
        materials.push(json!({"pbrMetallicRoughness": finish}));
    }
    let inverse_binds = data.add(F32, joints.iter().map(|joint| Mat4::from(joint.inverse_bind).to_cols_array()));
    let bones: Vec<usize> = joints.iter().map(|joint| joint.bone).collect();
    let animations = CLIPS.iter().map(|name| Ok(data.animation(character.clip(name)?, skeleton)));
    let document = json!({
        "asset": {"version": "2.0", "generator": "Sinew"},
        "scene": 0,
        "scenes": [{"nodes": [0, skeleton.len()]}],
        "nodes": nodes(skeleton),
        "meshes": [{"primitives": primitives}],
        "materials": materials,
        "skins": [{"joints": bones, "inverseBindMatrices": inverse_binds}],
        "animations": animations.collect::<sinew::Result<Vec<Value>>>()?,
        "accessors": data.accessors,
        "bufferViews": data.views,
        "buffers": [{"byteLength": data.bytes.len()}],
    });
    // The writer works out the length.
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let glb = gltf::Glb { header, json: serde_json::to_vec(&document)?.into(), bin: Some(data.bytes.into()) };
    Ok(std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/mannequin.glb"), glb.to_vec()?)?)
}
