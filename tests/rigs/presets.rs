//! The built-in rigs and the mannequin.

use sinew::glam::Vec3;
use sinew::{Character, Rig};

use crate::support::{assert_near, gap, humanoid};

fn presets() -> [Rig; 3] {
    [humanoid(), Rig::quadruped(30.0, 1.0).unwrap(), Rig::tentacle(60.0, 1.0).unwrap()]
}

#[test]
fn the_humanoid_has_human_proportions() {
    let rig = humanoid();
    let share =
        |names: &[&str]| names.iter().map(|name| rig.bodies()[rig.find_body(name).unwrap()].mass()).sum::<f32>() / 70.0;
    assert_eq!((rig.bodies().len(), rig.height()), (15, 1.8));
    assert_near(share(&["head"]), 0.08, 1e-5);
    assert_near(share(&["pelvis", "spine", "chest", "neck"]), 0.46, 1e-5);
    assert_near(share(&["upper_arm_l", "forearm_l", "thigh_l", "shin_l", "foot_l"]), 0.23, 1e-5);
    for body in &rig.bodies()[1..] {
        assert!(body.joint().unwrap().max_torque() <= if body.name().starts_with("foot") { 120.001 } else { 300.001 });
    }
}

#[test]
fn presets_stand_on_the_ground_over_their_feet() {
    for (rig, height) in presets().iter().zip([1.8, 0.87, 2.0]) {
        let ends =
            || rig.bodies().iter().flat_map(|body| body.capsules()).flat_map(|c| [(c.a, c.radius), (c.b, c.radius)]);
        assert_near(ends().map(|(end, radius)| end.y - radius).fold(f32::MAX, f32::min), 0.0, 1e-6);
        assert_near(ends().map(|(end, radius)| end.y + radius).fold(0.0, f32::max), height, 1e-4);
        let soles: Vec<Vec3> = ends().filter(|(end, radius)| end.y - radius < 1e-6).map(|(end, _)| end).collect();
        let middle = soles.iter().sum::<Vec3>() / soles.len() as f32;
        let center: Vec3 = rig.bodies().iter().map(|body| body.center() * body.mass() / rig.mass()).sum();
        let half_length = soles.iter().map(|sole| sole.z - middle.z).fold(0.0, f32::max);
        assert!((center - middle).with_y(0.0).length() < 0.25 * half_length, "{center} over {middle}");
    }
}

#[test]
fn only_joined_bodies_overlap_at_rest() {
    for rig in presets() {
        for (index, body) in rig.bodies().iter().enumerate() {
            for (_, other) in
                rig.bodies()[..index].iter().enumerate().filter(|(other, _)| body.parent() != Some(*other))
            {
                let gaps = body.capsules().iter().flat_map(|a| other.capsules().iter().map(move |b| gap(a, b)));
                assert!(gaps.fold(f32::MAX, f32::min) > 0.0, "{} touches {}", body.name(), other.name());
            }
        }
    }
}

#[test]
fn mannequins_fill_their_rigs_and_face_outward() {
    for rig in presets().into_iter().chain([Rig::humanoid(10.0, 0.5).unwrap()]) {
        let character = Character::mannequin(&rig);
        let mesh = character.mesh();
        let position = |index: u32| Vec3::from(mesh.vertices()[index as usize].position);
        let heights = || mesh.vertices().iter().map(|vertex| vertex.position[1]);
        assert_near(heights().fold(f32::MAX, f32::min), 0.0, 1e-3);
        assert_near(heights().fold(0.0, f32::max), rig.height(), 0.01);
        // Closed surfaces wound counter-clockwise enclose a positive volume: about that of the mass in water.
        let volume: f32 =
            mesh.indices().chunks(3).map(|t| position(t[0]).dot(position(t[1]).cross(position(t[2]))) / 6.0).sum();
        assert!((0.5..1.6).contains(&(volume * 1000.0 / rig.mass())), "{volume} m³ for {} kg", rig.mass());
        assert!(mesh.indices().len() / 3 < 3500);
    }
    let character = Character::mannequin(&humanoid());
    let names: Vec<&str> = character.clips().iter().map(|clip| clip.name()).collect();
    assert_eq!(names, ["idle", "walk", "run", "get_up_face_up", "get_up_face_down"]);
    assert!(character.with_rig(Rig::humanoid(90.0, 1.1).unwrap()).is_ok());
    assert!(character.with_rig(Rig::tentacle(60.0, 1.0).unwrap()).is_err());
}
