//! Corners of the format that valid files use.

use crate::figures::{Figure, UNREAL};
use crate::writer::{F32, File, U8, U16};
use crate::{reference::Reference, support::*};
use serde_json::json;
use sinew::glam::{Quat, Vec3};
use sinew::import::{Model, load_clips, load_level};
use sinew::{Character, ImportOptions};

fn at_rest(model: &Model) -> Vec<Vec3> {
    skinned(&model.skeleton, &model.skin, &model.mesh, None)
}

/// The triangle, skinned to six joints that lie 1 to 6 m along Z and have no inverse bind matrices.
fn skinned_triangle(sets: &[([u8; 4], [f32; 4])]) -> File {
    let mut file = File::triangle();
    (1..=6).for_each(|z| _ = file.push("nodes", json!({"translation": [0, 0, z]})));
    file.push("skins", json!({"joints": [1, 2, 3, 4, 5, 6]}));
    file.json["nodes"][0]["skin"] = 0.into();
    for (set, (joints, weights)) in sets.iter().enumerate() {
        file.primitive()["attributes"][format!("JOINTS_{set}")] = file.accessor(U8, &[*joints; 3]).into();
        file.primitive()["attributes"][format!("WEIGHTS_{set}")] = file.accessor(F32, &[*weights; 3]).into();
    }
    file
}

#[test]
fn weights_may_be_bytes_shorts_or_floats() {
    let mut file = skinned_triangle(&[([0, 5, 0, 0], [0.2, 0.8, 0.0, 0.0])]);
    let bytes = file.accessor(U8, &[[51u8, 204, 0, 0]; 3]);
    let shorts = file.accessor(U16, &[[13107u16, 52428, 0, 0]; 3]);
    for weights in [2, bytes, shorts] {
        file.primitive()["attributes"]["WEIGHTS_0"] = weights.into();
        file.json["accessors"][weights]["normalized"] = (weights != 2).into();
        let model = file.model().unwrap();
        assert!((at_rest(&model)[0].z - 5.0).abs() < 1e-5 && model.warnings.is_empty());
    }
}

#[test]
fn a_second_joint_set_counts() {
    let model =
        skinned_triangle(&[([0; 4], [0.5, 0.0, 0.0, 0.0]), ([0, 4, 0, 0], [0.0, 0.5, 0.0, 0.0])]).model().unwrap();
    assert!(at_rest(&model)[0].z == 3.0 && model.warnings.is_empty());
    let sets = [([0, 1, 2, 3], [0.04, 0.24, 0.24, 0.24]), ([4, 0, 0, 0], [0.24, 0.0, 0.0, 0.0])];
    let model = skinned_triangle(&sets).model().unwrap();
    assert!((at_rest(&model)[0].z - 3.5).abs() < 1e-5);
    assert_says(model.warnings.join("\n"), &["3 vertices", "more than four"]);
}

#[test]
fn unsound_weights_do_not_spike_far_from_the_origin() {
    for (weights, warning) in [([0.49, 0.49, 0.0, 0.0], "do not sum to 1"), ([0.0; 4], "no weight")] {
        let mut file = skinned_triangle(&[([1, 1, 0, 0], weights)]);
        file.json["nodes"][2]["translation"] = json!([3000, 0, 0]);
        let model = file.model().unwrap();
        assert!(at_rest(&model)[2].distance(Vec3::new(3000.0, 1.0, 0.0)) < 2e-3);
        assert_says(model.warnings.join("\n"), &[warning]);
    }
}

#[test]
fn a_skinned_nodes_own_transform_is_ignored() {
    let mut file = skinned_triangle(&[([0; 4], [1.0, 0.0, 0.0, 0.0])]);
    file.json["nodes"][0]["translation"] = json!([7, 8, 9]);
    file.json["nodes"][0]["scale"] = json!([1, 2, 3]);
    assert_eq!(at_rest(&file.model().unwrap())[1], Vec3::new(1.0, 0.0, 1.0));
}

#[test]
fn three_hundred_joints_listed_children_first() {
    let mut figure = Figure::default();
    for bone in 0..300 {
        let end = Vec3::new(0.0, 0.1, 0.02 * bone as f32);
        figure.add("link", (bone < 299).then_some(bone + 1), end + 0.02 * Vec3::Z, end, 0.05);
    }
    let mut file = figure.file();
    file.turn("bend", 270, &[[0.5], [1.5]], &[Quat::IDENTITY.to_array(), Quat::from_rotation_y(1.0).to_array()]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chain.glb");
    std::fs::write(&path, file.glb()).unwrap();
    let character = Character::load(&path).unwrap();
    let root = character.rig().skeleton().root();
    for time in [0.2, 1.0] {
        let wanted: Vec<_> =
            Reference::load(&path).vertices(Some((0, time))).iter().map(|&p| root.transform_point3(p)).collect();
        assert!(farthest_apart(&posed(&character, Some((&character.clips()[0], time))), &wanted) < 1e-3);
    }
    let masses = character.rig().bodies().iter().map(|body| body.mass() / character.rig().mass());
    assert!(masses.len() >= 12 && masses.clone().all(|share| share < 0.15), "{:?}", masses.collect::<Vec<_>>());
}

#[test]
fn sparse_quantised_and_morphed_positions() {
    let mut file = File::triangle();
    let (indices, values) = (file.view(&[2]), file.view(bytemuck::cast_slice(&[0f32, 4.0, 0.0])));
    let sparse =
        json!({"count": 1, "indices": {"bufferView": indices, "componentType": U8}, "values": {"bufferView": values}});
    file.json["accessors"][0]["sparse"] = sparse.clone();
    assert_eq!(at_rest(&file.model().unwrap()), [Vec3::ZERO, Vec3::X, 4.0 * Vec3::Y]);

    let shift = file.push("accessors", json!({"componentType": F32, "count": 3, "type": "VEC3", "sparse": sparse}));
    file.primitive()["targets"] = json!([{"POSITION": shift}]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(at_rest(&file.model().unwrap())[2], 6.0 * Vec3::Y);

    let mut file = File::triangle();
    let shorts = file.accessor(5122, &[[0i16, 0, 0], [32767, 0, 0], [0, -32768, 0]]);
    file.json["accessors"][shorts]["normalized"] = true.into();
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    file.primitive()["attributes"]["POSITION"] = shorts.into();
    assert_eq!(at_rest(&file.model().unwrap()), [Vec3::ZERO, Vec3::X, Vec3::NEG_Y]);
}

#[test]
fn strips_fans_and_missing_normals_face_forwards() {
    for (mode, corners) in [(5, [[0u8], [1], [3], [2]]), (6, [[0], [1], [2], [3]])] {
        let mut file = File::triangle();
        let square = file.accessor(F32, &[[0f32, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
        *file.primitive() =
            json!({"attributes": {"POSITION": square}, "indices": file.accessor(U8, &corners), "mode": mode});
        let mesh = file.model().unwrap().mesh;
        assert!(mesh.indices().len() == 6 && mesh.vertices().iter().all(|vertex| vertex.normal == [0.0, 0.0, 1.0]));
    }
}

#[test]
fn colours_and_texture_transforms_are_read() {
    let mut file = File::triangle();
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_raw(2, 1, vec![1, 2, 3, 4, 5, 6])
        .unwrap()
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let view = file.view(png.get_ref());
    file.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
    file.push("textures", json!({"source": 0}));
    let transform = json!({"KHR_texture_transform": {"offset": [0.25, 0.0], "scale": [0.5, 1.0]}});
    let pbr = json!({"baseColorFactor": [0.5, 1, 1, 0.3], "baseColorTexture": {"index": 0, "texCoord": 1, "extensions": transform}});
    file.primitive()["material"] = file.push("materials", json!({"pbrMetallicRoughness": pbr})).into();
    file.primitive()["attributes"]["TEXCOORD_1"] = file.accessor(F32, &[[1f32, 1.0]; 3]).into();
    file.primitive()["attributes"]["COLOR_0"] = file.accessor(F32, &[[1f32, 0.25, 1.0]; 3]).into();
    let mesh = file.model().unwrap().mesh;
    assert_eq!((mesh.parts()[0].color, mesh.vertices()[0].uv), ([0.5, 0.25, 1.0, 1.0], [0.75, 1.0]));
    assert_eq!(mesh.textures()[0].rgba, [1, 2, 3, 255, 4, 5, 6, 255]);
}

#[test]
fn text_binary_and_byte_order_mark_agree() {
    let file = Figure::person(UNREAL, 0.5).file();
    let marked =
        [b"\xef\xbb\xbf", &String::from_utf8(file.gltf(None)).unwrap().replace('\n', "\r\n").into_bytes()[..]].concat();
    let from_text = Character::from_bytes(&marked, &ImportOptions::default()).unwrap();
    assert_eq!(from_text.rig(), file.character().unwrap().rig());
}

#[test]
fn scenery_is_no_part_of_a_character() {
    let mut file = Figure::person(UNREAL, 0.0).file();
    let alone = file.character().unwrap();
    let floor = file.accessor(F32, &[[0f32, -1.0, 0.0], [9.0, -1.0, 0.0], [0.0, -1.0, 9.0]]);
    let mesh = file.push("meshes", json!({"primitives": [{"attributes": {"POSITION": floor}}]}));
    file.json["scenes"][0]["nodes"] = json!([21, 22, file.push("nodes", json!({"mesh": mesh}))]);
    let staged = file.character().unwrap();
    assert_eq!(staged.mesh(), alone.mesh());
    assert_says(staged.warnings().join("\n"), &["scenery"]);
}

#[test]
fn a_level_is_every_shown_instance_in_world_space() {
    let mut file = File::triangle();
    file.push("nodes", json!({"mesh": 0, "scale": [-2, 1, 1]}));
    file.push("nodes", json!({"children": [1], "translation": [0, 5, 0]}));
    file.push("nodes", json!({"mesh": 0, "name": "in no scene"}));
    file.push("scenes", json!({"nodes": [0, 2]}));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.glb");
    std::fs::write(&path, file.glb()).unwrap();
    let level = load_level(&path, &ImportOptions::default()).unwrap();
    assert_eq!(level.positions[3..], [[0.0, 5.0, 0.0], [-2.0, 5.0, 0.0], [0.0, 6.0, 0.0]].map(Vec3::from));
    assert_eq!(level.indices, [[0, 1, 2], [3, 5, 4]]);
}

#[test]
fn clips_load_from_a_file_with_no_mesh() {
    let mut file = File::new();
    file.push("nodes", json!({"name": "hips"}));
    file.turn("pose", 0, &[[0.0]], &[[0.0, 1.0, 0.0, 0.0]]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("clips.glb");
    std::fs::write(&path, file.glb()).unwrap();
    let (skeleton, clips) = load_clips(&path, &ImportOptions::default()).unwrap();
    assert_eq!(clips[0].sample(&skeleton, 3.0)[0].rotation.to_array(), [0.0, 1.0, 0.0, 0.0]);
    assert_says(Character::load(&path).unwrap_err(), &["clips.glb", "no triangles"]);
}
