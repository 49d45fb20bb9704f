//! The fit, on made-up characters that each have one quirk.

use crate::figures::{Convention, Figure, UNREAL};
use crate::support::*;
use serde_json::json;
use sinew::glam::{Mat4, Quat, Vec3};
use sinew::{Character, FitOptions, ImportOptions, Mesh, Rig};
use std::f32::consts::{FRAC_PI_2, PI};

fn person() -> Figure {
    Figure::person(UNREAL, 0.0)
}

fn rig(figure: &Figure) -> Rig {
    figure.file().character().unwrap().rig().clone()
}

#[test]
fn naming_conventions_are_recognised() {
    const LEFT: [&str; 2] = ["Left", "Right"];
    let conventions: [Convention; 7] = [
        UNREAL,
        (
            ["mixamorig:Hips", "mixamorig:Spine", "mixamorig:Spine2", "mixamorig:Neck", "mixamorig:Head"],
            ["{}Shoulder", "{}Arm", "{}ForeArm", "{}Hand", "{}UpLeg", "{}Leg", "{}Foot", "{}ToeBase"],
            ["mixamorig:Left", "mixamorig:Right"],
        ),
        (
            ["DEF-spine", "DEF-spine.001", "DEF-spine.003", "DEF-spine.004", "DEF-spine.006"],
            ["shoulder.{}", "upper_arm.{}", "forearm.{}", "hand.{}", "thigh.{}", "shin.{}", "foot.{}", "toe.{}"],
            ["L", "R"],
        ),
        (
            ["Bip01 Pelvis", "Bip01 Spine", "Bip01 Spine1", "Bip01 Neck", "Bip01 Head"],
            ["{} Clavicle", "{} UpperArm", "{} Forearm", "{} Hand", "{} Thigh", "{} Calf", "{} Foot", "{} Toe0"],
            ["Bip01 L", "Bip01 R"],
        ),
        (
            ["root", "lowerback", "thorax", "lowerneck", "head"],
            ["{}clavicle", "{}humerus", "{}radius", "{}wrist", "{}femur", "{}tibia", "{}foot", "{}toes"],
            ["l", "r"],
        ),
        (
            ["Hips", "Chest", "Chest2", "Neck", "Head"],
            ["{}Collar", "{}Shoulder", "{}Elbow", "{}Wrist", "{}Hip", "{}Knee", "{}Ankle", "{}Toe"],
            LEFT,
        ),
        (
            ["hip", "abdomen", "chest", "neck", "head"],
            ["{}Collar", "{}Shldr", "{}ForeArm", "{}Hand", "{}Thigh", "{}Shin", "{}Foot", "{}Toe"],
            ["l", "r"],
        ),
    ];
    for (convention, droop) in conventions.into_iter().flat_map(|convention| [(convention, 0.0), (convention, 0.9)]) {
        let (trunk, limbs, sides) = convention;
        let character = Figure::person(convention, droop).file().character().unwrap();
        let rig = character.rig();
        assert_eq!(character.warnings(), [""; 0], "{trunk:?}");
        assert_eq!(["pelvis", "spine", "chest", "neck", "head"].map(|name| bone_of(rig, name)), trunk);
        for (name, limb) in [("upper_arm_r", 1), ("forearm_r", 2), ("thigh_r", 4), ("shin_r", 5), ("foot_r", 6)] {
            assert_eq!(bone_of(rig, name), limbs[limb].replace("{}", sides[1]));
        }
        assert_eq!(rig.mass(), 70.0);
    }
}

#[test]
fn unusual_hierarchies_give_the_same_ragdoll() {
    let expected = rig(&person());
    let max = [("thigh_l", Some("spine_01")), ("thigh_r", Some("spine_01"))];
    let max = [&max[..], &[("clavicle_l", Some("neck_01")), ("clavicle_r", Some("neck_01"))]].concat();
    let loose_feet = vec![("foot_l", None), ("foot_r", None)];
    let flat = ["thigh_l", "thigh_r", "upperarm_l", "upperarm_r"].map(|name| (name, None)).to_vec();
    for moves in [max, loose_feet, flat] {
        let mut figure = person();
        for (bone, parent) in &moves {
            let bone = figure.find(bone);
            figure.0[bone].parent = parent.map(|parent| figure.find(parent));
        }
        let rig = rig(&figure);
        for wanted in expected.bodies() {
            assert_eq!(bone_of(&rig, wanted.name()), bone_of(&expected, wanted.name()), "{moves:?}");
            assert_eq!(body(&rig, wanted.name()).parent(), wanted.parent(), "{moves:?}");
        }
    }
}

#[test]
fn twist_finger_ik_and_zero_length_bones_get_no_body() {
    let mut figure = person();
    for side in ["l", "r"] {
        let [upper, lower, hand, foot] =
            ["upperarm", "lowerarm", "hand", "foot"].map(|n| figure.find(&format!("{n}_{side}")));
        let (shoulder, elbow, tip) = (figure.0[upper].start, figure.0[lower].start, figure.0[hand].end);
        let twist = figure.add(&format!("upperarm_twist_{side}"), Some(upper), shoulder.midpoint(elbow), elbow, 0.045);
        figure.0[lower].parent = Some(figure.add(&format!("offset_{side}"), Some(twist), elbow, elbow, 0.0));
        for finger in [-0.02, 0.0, 0.02].map(|z| tip + Vec3::Z * z) {
            figure.add("finger", Some(hand), finger, finger + (tip - elbow) * 0.15, 0.008);
        }
        let ankle = figure.0[foot].start;
        figure.add(&format!("ik_foot_{side}"), None, ankle, ankle, 0.0);
    }
    let options = ImportOptions::default().fit(FitOptions::default().mass(55.0));
    let character = Character::from_bytes(&figure.file().glb(), &options).unwrap();
    let bones = |rig: &Rig| rig.bodies().iter().map(|body| bone_of(rig, body.name()).to_owned()).collect::<Vec<_>>();
    assert_eq!(bones(character.rig()), bones(&rig(&person())));
    assert!((character.rig().bodies().iter().map(|body| body.mass()).sum::<f32>() - 55.0).abs() < 1e-3);
}

#[test]
fn centimetres_under_a_turned_node_give_the_same_character() {
    let metres = person().file().character().unwrap();
    let turn = Quat::from_rotation_x(FRAC_PI_2);
    for scale in [100.0, 0.01] {
        let figure = person().transformed(Mat4::from_scale_rotation_translation(Vec3::splat(scale), turn, Vec3::ZERO));
        let mut file = figure.file();
        file.json["nodes"][figure.0.len()]["scale"] = json!([1.0 / scale; 3].to_vec());
        file.json["nodes"][figure.0.len()]["rotation"] = json!(turn.conjugate().to_array());
        let scaled = file.character().unwrap();
        assert!(rig_difference(scaled.rig(), metres.rig()) < 1e-3, "{}", rig_difference(scaled.rig(), metres.rig()));
        assert!((scaled.rig().height() - metres.rig().height()).abs() < 1e-4);
    }
}

#[test]
fn any_up_facing_and_offset_are_put_right() {
    let upright = person().file().character().unwrap();
    for turn in [Quat::from_rotation_y(PI), Quat::from_rotation_x(FRAC_PI_2), Quat::from_rotation_y(0.7)] {
        let mut file = person().file();
        file.json["nodes"][21]["rotation"] = json!(turn.to_array());
        file.json["nodes"][21]["translation"] = json!([3.0, -0.9, 12.0]);
        let turned = file.character().unwrap();
        assert!(farthest_apart(&posed(&turned, None), &posed(&upright, None)) < 1e-4, "{turn}");
        assert!(rig_difference(turned.rig(), upright.rig()) < 1e-3, "{turn}");
    }
}

#[test]
fn sides_that_are_misnamed_go_by_the_toes() {
    let rig = rig(&Figure::person((UNREAL.0, UNREAL.1, ["r", "l"]), 0.0));
    assert_eq!(bone_of(&rig, "thigh_l"), "thigh_r");
    assert!(rig_difference(&rig, &self::rig(&person())) < 1e-4);
}

#[test]
fn a_vrm_map_is_believed_over_names() {
    let mut file = Figure::person((["a"; 5], ["b"; 8], [""; 2]), 0.0).file();
    let mut map = json!({"head": {"node": 3}});
    for (side, first) in [("left", 5), ("right", 13)] {
        for (role, n) in [("UpperArm", 1), ("LowerArm", 2), ("Hand", 3), ("UpperLeg", 4), ("LowerLeg", 5), ("Foot", 6)]
        {
            map[format!("{side}{role}")] = json!({"node": first + n});
        }
    }
    file.json["extensions"] = json!({"VRMC_vrm": {"humanoid": {"humanBones": map}}});
    let character = file.character().unwrap();
    assert_eq!((bone_of(character.rig(), "head"), character.warnings().len()), ("a_3", 0));
}

#[test]
fn non_uniform_scale_is_a_clear_error() {
    let mut file = person().file();
    file.json["nodes"][21]["scale"] = json!([1.0, 1.3, 1.0]);
    assert_says(file.character().unwrap_err(), &["`pelvis`", "non-uniform scale", "1.300"]);
}

#[test]
fn a_posed_default_gives_way_to_the_bind_pose_but_clips_keep_it() {
    let mut file = person().file();
    file.json["nodes"][person().find("thigh_l")]["rotation"] = json!(Quat::from_rotation_x(-0.9).to_array());
    file.turn("nod", 4, &[[0.0]], &[Quat::from_rotation_x(0.3).to_array()]);
    let (character, model) = (file.character().unwrap(), file.model().unwrap());
    assert_says(character.warnings().join("\n"), &["bind pose"]);
    assert!(rig_difference(character.rig(), &rig(&person())) < 1e-3);
    let skeleton = model.skeleton.with_root(character.rig().skeleton().root()).unwrap();
    let wanted = skinned(&skeleton, &model.skin, &model.mesh, Some((&model.clips[0], 0.0)));
    assert!(farthest_apart(&posed(&character, Some((&character.clips()[0], 0.0))), &wanted) < 1e-5);
}

#[test]
fn a_rest_pose_on_its_back_does_not_tip_upright_clips() {
    let mut file = person().file();
    file.json["nodes"][21]["rotation"] = json!(Quat::from_rotation_x(-FRAC_PI_2).to_array());
    file.turn("idle", 21, &[[0.0]], &[Quat::IDENTITY.to_array()]);
    let character = file.character().unwrap();
    let upright = posed(&person().file().character().unwrap(), None);
    assert!(farthest_apart(&posed(&character, None), &upright) < 1e-4);
    assert!(farthest_apart(&posed(&character, Some((&character.clips()[0], 0.0))), &upright) < 0.02);
}

#[test]
fn a_sword_and_a_tail_do_not_inflate_the_fit() {
    let mut figure = person();
    let grip = figure.0[figure.find("hand_r")].end;
    figure.add("attachment", Some(figure.find("hand_r")), grip, grip + Vec3::Z, 0.03);
    figure.add("tail", Some(0), Vec3::new(0.0, 0.9, -0.4), Vec3::new(0.0, 0.7, -0.9), 0.05);
    assert!(rig_difference(&rig(&figure), &rig(&person())) < 1e-4);
}

#[test]
fn a_spider_gets_a_body_for_each_segment() {
    let figure = Figure::crawler(4);
    let options = ImportOptions::default().fit(FitOptions::default().max_bodies(64));
    let character = Character::from_bytes(&figure.file().glb(), &options).unwrap();
    let rig = character.rig();
    assert_eq!(rig.bodies().len(), figure.0.len());
    for part in figure.0.iter().filter(|part| part.name.starts_with("leg")) {
        assert_eq!(rig.bodies()[body(rig, &part.name).parent().unwrap()].name(), figure.0[part.parent.unwrap()].name);
    }
    assert_eq!(rig.bodies().iter().filter(|&body| reach([body], Vec3::NEG_Y).abs() < 1e-4).count(), 8);
    assert!(body(rig, "trunk1").mass() > 5.0 * body(rig, "leg1.0+1").mass());
}

#[test]
fn a_creatures_loose_foot_is_joined_to_its_leg() {
    let mut figure = Figure::crawler(2);
    let foot = figure.find("leg1.2-1");
    figure.0[foot].parent = None;
    let rig = rig(&figure);
    assert_eq!(rig.bodies()[body(&rig, "leg1.2-1").parent().unwrap()].name(), "leg1.1-1");
}

#[test]
fn a_character_of_rigid_parts_needs_no_skin() {
    let mut file = person().file();
    file.json.as_object_mut().unwrap().remove("skins");
    file.json["nodes"][22] = json!({});
    for (node, part) in person().0.iter().enumerate() {
        let mut tube = Figure::default();
        tube.add("", None, Vec3::ZERO, part.end - part.start, part.radius);
        let tube = tube.file().model().unwrap().mesh;
        let corners: Vec<_> = tube.indices().iter().map(|&index| tube.vertices()[index as usize].position).collect();
        let positions = file.accessor(crate::writer::F32, &corners);
        let mesh = file.push("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}));
        file.json["nodes"][node]["mesh"] = mesh.into();
    }
    assert!(rig_difference(file.character().unwrap().rig(), &rig(&person())) < 0.01);
}

#[test]
fn the_caller_chooses_root_meshes_and_thickness() {
    let glb = person().file().glb();
    let load = |fit: FitOptions| Character::from_bytes(&glb, &ImportOptions::default().fit(fit));
    let arm = load(FitOptions::default().root("upperarm_l")).unwrap();
    let mut names: Vec<_> = arm.rig().bodies().iter().map(|body| body.name()).collect();
    names.sort_unstable();
    assert_eq!(names, ["hand_l", "lowerarm_l", "upperarm_l"]);

    let thick = load(FitOptions::default().limb_thickness(1.5)).unwrap();
    let radius = |rig: &Rig| body(rig, "shin_l").capsules()[0].radius;
    assert!((radius(thick.rig()) / radius(&rig(&person())) - 1.5).abs() < 1e-5);

    assert_says(load(FitOptions::default().root("tail")).unwrap_err(), &["unknown bone `tail`", "pelvis"]);
    assert_says(load(FitOptions::default().height(f32::NAN)).unwrap_err(), &["height", "NaN"]);
    assert_says(load(FitOptions::default().max_bodies(65)).unwrap_err(), &["65", "1 to 64"]);
    let hat = Character::from_bytes(&glb, &ImportOptions::default().meshes(["hat"]));
    assert_says(hat.unwrap_err(), &["unknown mesh `hat`", "skin"]);
}

#[test]
fn parts_from_memory_are_fitted_and_checked() {
    let (model, other) = (person().file().model().unwrap(), Figure::crawler(4).file().model().unwrap());
    let options = FitOptions::default();
    assert!(
        rig_difference(&Rig::fit(&model.skeleton, &model.skin, &model.mesh, &[], &options).unwrap(), &rig(&person()))
            == 0.0
    );
    assert_says(Rig::fit(&model.skeleton, &other.skin, &model.mesh, &[], &options).unwrap_err(), &["follows bone"]);
    assert_says(Rig::fit(&model.skeleton, &model.skin, &other.mesh, &[], &options).unwrap_err(), &["uses skin joint"]);
    assert_says(Rig::fit(&model.skeleton, &model.skin, &Mesh::default(), &[], &options).unwrap_err(), &["no surface"]);
}
