//! The generated clips.

use sinew::glam::Vec3;
use sinew::{Capsule, Character, Clip, Rig};

use crate::support::{Posed, assert_near, assert_refused, gap, humanoid};

/// The preset at three sizes and, with the corpus, humanoids bound in a T-pose.
fn bipeds() -> Vec<Rig> {
    let presets = [(70.0, 1.0), (9.0, 0.5), (500.0, 2.0)].map(|(mass, scale)| Rig::humanoid(mass, scale).unwrap());
    presets.into_iter().chain(fitted()).collect()
}

#[cfg(feature = "import")]
fn fitted() -> Vec<Rig> {
    let files = [crate::support::UAL, "gltf/Mesh2Motion_human_male.glb", "gltf/cryptovoxels.vrm"];
    let load = |corpus: std::path::PathBuf| files.map(|file| Character::load(corpus.join(file)).unwrap().rig().clone());
    crate::support::corpus().into_iter().flat_map(load).collect()
}

#[cfg(not(feature = "import"))]
fn fitted() -> Vec<Rig> {
    Vec::new()
}

#[test]
fn every_clip_keeps_joints_closed_hinges_legal_and_bodies_above_the_floor() {
    for rig in bipeds() {
        for clip in Character::mannequin(&rig).clips() {
            for posed in Posed::all(&rig, clip) {
                assert!(posed.joint_gap() < 1e-3 * rig.height(), "{}: gap {}", clip.name(), posed.joint_gap());
                assert!(posed.lowest("") > -2e-3 * rig.height(), "{}: lowest {}", clip.name(), posed.lowest(""));
                assert!(posed.least_flexion() > -12.0, "{}: flexion {}", clip.name(), posed.least_flexion());
            }
            let [first, last] = [0.0, clip.duration()].map(|time| clip.sample(rig.skeleton(), time));
            let closes = first.iter().zip(&last).all(|(a, b)| a.to_affine().abs_diff_eq(b.to_affine(), 1e-4));
            assert_eq!(clip.looping(), closes, "{}", clip.name());
        }
    }
}

#[test]
fn a_flat_stance_foot_stands_still_at_the_clips_ground_velocity() {
    let rig = humanoid();
    assert!(Clip::walk(&rig).unwrap().ground_velocity(&rig).abs_diff_eq(Vec3::Z * 1.2, 0.005));
    assert!(Clip::run(&rig).unwrap().ground_velocity(&rig).abs_diff_eq(Vec3::Z * 3.0, 0.02));
    assert!(Clip::idle(&rig).unwrap().ground_velocity(&rig).length() < 1e-3);
    for rig in bipeds() {
        let walk = Clip::walk(&rig).unwrap();
        let foot = |phase: f32| {
            let time = phase * walk.duration();
            let posed = Posed::new(&rig, &walk, time);
            assert!(posed.motion("foot_l").transform_vector3(Vec3::Y).y > 0.9999);
            posed.center("foot_l") + walk.ground_velocity(&rig) * time
        };
        assert!([0.15, 0.2, 0.29].iter().all(|phase| foot(*phase).distance(foot(0.11)) < 1e-3 * rig.height()));
        assert!(Posed::all(&rig, &walk).iter().all(|posed| posed.lowest("foot") < 2e-3 * rig.height()));
    }
}

#[test]
fn getting_up_goes_from_lying_to_standing_near_by_and_without_haste() {
    for rig in bipeds() {
        for (clip, facing) in
            [(Clip::get_up_face_up(&rig).unwrap(), 1.0), (Clip::get_up_face_down(&rig).unwrap(), -1.0)]
        {
            let (first, last) = (Posed::new(&rig, &clip, 0.0), Posed::new(&rig, &clip, clip.duration()));
            assert_near(first.motion("chest").transform_vector3(Vec3::Z).y, facing, 0.05);
            assert!(
                first.center("pelvis").y < 0.1 * rig.height(),
                "{}: {} of {}",
                clip.name(),
                first.center("pelvis"),
                rig.height()
            );
            assert!(
                (last.center("pelvis") - first.center("pelvis")).with_y(0.0).length()
                    < 0.3 * (rig.height() / 1.8).max(1.0)
            );
            for body in rig.bodies().iter().filter(|body| !body.name().contains("arm")) {
                assert!(last.center(body.name()).distance(body.center()) < 0.01 * rig.height(), "{}", body.name());
            }
            for pair in Posed::all(&rig, &clip).windows(2) {
                for name in rig.bodies().iter().map(|body| body.name()) {
                    assert!(pair[0].center(name).distance(pair[1].center(name)) * 60.0 < 2.5, "{name}");
                }
            }
        }
    }
}

#[test]
fn other_creatures_are_told_what_the_clips_need() {
    assert_refused(Clip::walk(&Rig::quadruped(30.0, 1.0).unwrap()), &["biped", "pelvis"]);
}

#[test]
fn the_presets_limbs_pass_each_other_while_it_stands_walks_and_runs() {
    let rig = humanoid();
    let pairs = [
        ("forearm_l", "thigh_l"),
        ("forearm_l", "pelvis"),
        ("forearm_l", "spine"),
        ("thigh_l", "thigh_r"),
        ("shin_l", "shin_r"),
        ("foot_l", "foot_r"),
        ("foot_l", "shin_r"),
    ];
    for clip in [Clip::idle, Clip::walk, Clip::run].map(|generate| generate(&rig).unwrap()) {
        for step in 0..32 {
            let posed = Posed::new(&rig, &clip, clip.duration() * step as f32 / 32.0);
            let capsules = |name: &str| {
                let motion = posed.motion(name);
                let moved = move |c: &Capsule| Capsule {
                    a: motion.transform_point3(c.a),
                    b: motion.transform_point3(c.b),
                    ..*c
                };
                rig.bodies()[rig.find_body(name).unwrap()].capsules().iter().map(moved)
            };
            for (first, second) in pairs {
                let clear = capsules(first).all(|a| capsules(second).all(|b| gap(&a, &b) > 0.0));
                assert!(clear, "{}: {first} touches {second}", clip.name());
            }
        }
    }
}
