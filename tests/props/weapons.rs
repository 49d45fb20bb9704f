//! The weapons that a fitted character comes with.

use sinew::glam::{Affine3A, Vec3};
use sinew::{Bones, Character, FitOptions, ImportOptions, RagdollId, Settings, State};

use crate::support::*;

/// How far each corpse's skin is in the floor, once they have fallen.
fn depths(world: &mut AnyWorld, knight: &Character) -> Vec<f32> {
    let (rig, mut random) = (knight.rig(), Random(7));
    let pool = world.add_rig(rig, 8).unwrap();
    let mut spawn = |k: u32| tumbling(rig, grid_place(k, 8, 8.0) + Vec3::Y, &mut random).state(State::Limp);
    let ids: Vec<RagdollId> = (0..8).map(|k| world.spawn(pool, spawn(k)).unwrap()).collect();
    let bones = world.read_bones(&ids, Bones::default()).unwrap();
    run_and_read(world, 300);
    let depth = |bones: sinew::BoneReading<'_>| {
        let root = Affine3A::from_rotation_translation(bones.root_rotation, bones.root_position.as_vec3());
        let pose = rig.skeleton().model_pose(&bones.local_pose().collect::<Vec<_>>());
        let palette: Vec<_> =
            rig.skin().joints().iter().map(|joint| root * pose[joint.bone] * joint.inverse_bind).collect();
        let height = |vertex: &sinew::Vertex| -> f32 {
            let heights =
                vertex.joints.map(|joint| palette[usize::from(joint)].transform_point3(vertex.position.into()).y);
            heights.into_iter().zip(vertex.weights).map(|(height, weight)| height * weight).sum()
        };
        -knight.mesh().vertices().iter().map(height).fold(0.0, f32::min)
    };
    bones.take().unwrap().iter().map(depth).collect()
}

#[test]
fn a_knights_sword_and_shield_stay_out_of_the_floor_once_they_are_solid() {
    let Some(path) = common::corpus("gltf/KayKit_Knight.glb") else { return };
    let parts = ["Body", "Head", "ArmLeft", "ArmRight", "LegLeft", "LegRight"].map(|part| format!("Knight_{part}"));
    let meshes: Vec<String> = parts.into_iter().chain(["1H_Sword".into(), "Round_Shield".into()]).collect();
    let [drawn, solid] = [false, true].map(|solid| {
        let fit = FitOptions::default().height(1.8).solid_weapons(solid);
        Character::load_with(&path, &ImportOptions::default().meshes(&meshes).fit(fit)).unwrap()
    });
    assert_eq!(solid.rig().bodies().len(), drawn.rig().bodies().len() + 2);
    assert!((solid.rig().mass() - drawn.rig().mass()).abs() < 1e-3 && solid.rig().find_body("weapon_r").is_ok());
    assert!(solid.warnings().iter().all(|warning| !warning.contains("do not collide")), "{:?}", solid.warnings());
    on_both(|new| {
        let [before, after] = [&drawn, &solid]
            .map(|knight| depths(&mut new(Settings::default()), knight).into_iter().fold(0.0, f32::max));
        println!("{before} m deep when they are only drawn, and {after} m when they are solid");
        assert!(before > 0.25 && after < 0.08);

        let mut world = new(Settings::default());
        let pool = world.add_rig(solid.rig(), 1).unwrap();
        let clip = world.add_clip(pool, solid.clip("1H_Melee_Attack_Chop").unwrap()).unwrap();
        world.spawn(pool, sinew::Spawn::at([0.0; 3]).playing(clip)).unwrap();
        let last = first_after(&mut world, 180).summary;
        assert!(!last.fallen && last.left_behind.length() < 0.05, "{last:?}");
    });
}
