//! Skeletons, clips and meshes supplied from memory.

use sinew::glam::{Quat, Vec3};
use sinew::{Bone, Character, Clip, Interpolation, Mesh, MeshPart, Skeleton, Texture, Track, Transform, Vertex};

use crate::support::{assert_near, assert_refused, humanoid};

fn two_bones() -> Skeleton {
    let raised = Transform::new(Vec3::Y, Quat::IDENTITY);
    Skeleton::new([Bone::new("base", None, raised), Bone::new("tip", Some(0), raised)]).unwrap()
}

#[test]
fn tracks_interpolate_as_in_gltf() {
    let skeleton = two_bones();
    let x_at = |interpolation, values: &[f32], time| {
        let track = Track::translation(0, interpolation, [1.0, 3.0], values.iter().map(|x| Vec3::X * *x));
        Clip::new("slide", &skeleton, [track]).unwrap().sample(&skeleton, time)[0].translation.x
    };
    assert_eq!(x_at(Interpolation::Step, &[1.0, 27.0], 2.9), 1.0);
    assert_eq!([0.0, 2.0, 9.0].map(|time| x_at(Interpolation::Linear, &[1.0, 27.0], time)), [1.0, 14.0, 27.0]);
    // A spline with the values and slopes of t^3 is t^3.
    assert_near(x_at(Interpolation::CubicSpline, &[0.0, 1.0, 3.0, 27.0, 27.0, 0.0], 1.5), 3.375, 1e-5);
}

#[test]
fn rotations_take_the_shorter_arc_and_carry_children() {
    let skeleton = two_bones();
    let keys = [Quat::IDENTITY, -Quat::from_rotation_z(2.0)];
    let clip = Clip::new("turn", &skeleton, [Track::rotation(0, Interpolation::Linear, [0.0, 1.0], keys)]).unwrap();
    let tip = skeleton.model_pose(&clip.sample(&skeleton, 0.25))[1].transform_point3(Vec3::ZERO);
    assert!(tip.abs_diff_eq(Vec3::Y + Quat::from_rotation_z(0.5) * Vec3::Y, 1e-5));
}

#[test]
fn bad_skeletons_and_clips_are_refused() {
    assert_refused(Skeleton::new([Bone::new("loop", Some(0), Transform::IDENTITY)]), &["loop", "parent"]);
    assert_refused(Skeleton::new([Bone::new("lost", None, Transform::new(Vec3::NAN, Quat::IDENTITY))]), &["finite"]);
    let skeleton = two_bones();
    let clip = |bone, times: &[f32], values: &[Vec3]| {
        Clip::new("bad", &skeleton, [Track::translation(bone, Interpolation::Linear, times, values.to_vec())])
    };
    assert_refused(clip(2, &[0.0], &[Vec3::X]), &["bone 2"]);
    assert_refused(clip(1, &[1.0, 0.0], &[Vec3::X; 2]), &["tip", "comes before"]);
    assert_refused(clip(1, &[0.0, 1.0], &[Vec3::X]), &["need 2 values"]);
    assert_refused(clip(1, &[0.0], &[Vec3::NAN]), &["not finite"]);
    assert_refused(clip(1, &[0.0], &[Vec3::X]).unwrap().check_fits(humanoid().skeleton()), &["another skeleton"]);
}

#[test]
fn meshes_are_checked_and_their_weights_normalised() {
    let vertex = Vertex { joints: [1, 99, 0, 0], weights: [0.49, 0.49, 0.0, 0.0], ..Vertex::default() };
    let mesh = Mesh::new(vec![vertex], vec![0; 3], Vec::new(), Vec::new()).unwrap();
    assert_eq!(mesh.vertices()[0].weights, [0.5, 0.5, 0.0, 0.0]);
    assert_refused(Character::new(humanoid(), mesh, Vec::new()), &["vertex 0", "joint 99"]);
    assert_refused(Mesh::new(vec![Vertex::default()], vec![], vec![], vec![]), &["weights"]);
    assert_refused(Mesh::new(vec![vertex], vec![0, 0, 1], vec![], vec![]), &["index 1"]);
    assert_refused(Mesh::new(vec![vertex], vec![0; 3], vec![MeshPart::new(0..6, [1.0; 4], None)], vec![]), &["part 0"]);
    assert_refused(Mesh::new(vec![vertex], vec![], vec![], vec![Texture::new(2, 2, vec![0; 4])]), &["texture 0"]);
}
