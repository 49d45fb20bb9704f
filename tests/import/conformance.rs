//! The Khronos models that each test one feature of the format.

use crate::{reference::Reference, support::*};
use sinew::import::{Model, load_clips};
use sinew::{Character, ImportOptions};
use std::path::PathBuf;

fn files() -> Vec<PathBuf> {
    let Some(root) = corpus("conformance") else { return Vec::new() };
    let list = |folder: PathBuf| folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let files: Vec<_> =
        list(root).flat_map(list).filter(|path| path.extension().is_some_and(|e| e == "gltf")).collect();
    assert!(files.len() >= 28, "only {} conformance models were found", files.len());
    files
}

#[test]
fn every_model_moves_as_the_specification_says() {
    for path in files() {
        let Model { skeleton, skin, mesh, clips, .. } = Model::load(&path, &ImportOptions::default()).unwrap();
        let reference = Reference::load(&path);
        let rest = skinned(&skeleton, &skin, &mesh, None);
        assert!(farthest_apart(&rest, &reference.vertices(None)) < 1e-5, "{path:?} at rest");
        for (index, clip) in clips.iter().enumerate() {
            let mut travel = 0.0f32;
            for time in (-1..=24).map(|step| clip.duration() * step as f32 / 23.0) {
                let ours = skinned(&skeleton, &skin, &mesh, Some((clip, time)));
                let error = farthest_apart(&ours, &reference.vertices(Some((index, time))));
                assert!(error < 2e-4, "{path:?}, {} at {time} s is off by {error}", clip.name());
                travel = travel.max(farthest_apart(&ours, &rest));
            }
            assert!(travel > 0.01, "{path:?}, {} moves nothing", clip.name());
        }
        assert_eq!(load_clips(&path, &ImportOptions::default()).unwrap(), (skeleton, clips));
    }
}

#[test]
fn skin_models_hold_what_their_descriptions_say() {
    let vertices_and_clips =
        [(6, 0), (6, 1), (6, 0), (6, 0), (9, 1), (12, 0), (6, 0), (12, 1), (10, 0), (15, 1), (13, 0), (12, 0)];
    for (number, expected) in vertices_and_clips.into_iter().enumerate() {
        let Some(path) = corpus(&format!("conformance/Animation_Skin/Animation_Skin_{number:02}.gltf")) else { return };
        let model = Model::load(&path, &ImportOptions::default()).unwrap();
        assert_eq!((model.mesh.vertices().len(), model.clips.len()), expected, "{path:?}");
    }
}

#[test]
fn every_model_can_be_a_ragdoll() {
    for path in files() {
        let character = Character::load(&path).unwrap();
        assert!(character.rig().mass() > 0.0, "{path:?}");
        let lowest = posed(&character, None).iter().map(|point| point.y).fold(f32::MAX, f32::min);
        assert!(lowest.abs() < 1e-4, "{path:?} stands at {lowest}");
    }
}

#[test]
fn an_external_texture_is_decoded() {
    let Some(path) = corpus("conformance/Animation_Node/Animation_Node_00.gltf") else { return };
    let mesh = Model::load(path, &ImportOptions::default()).unwrap().mesh;
    let texture = &mesh.textures()[mesh.parts()[0].texture.unwrap()];
    assert!(texture.rgba.chunks(4).any(|texel| texel != &texture.rgba[..4]));
    assert!(mesh.vertices().iter().any(|vertex| vertex.uv != mesh.vertices()[0].uv));
}
