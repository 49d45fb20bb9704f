//! The builder, and rigs that are derived from humanoids.

use sinew::glam::{DVec3, Mat3, Quat, Vec3};
use sinew::{CpuWorld, ParticleBuilder, Rig, Settings, Spawn};

use crate::reference::deviation;
use crate::support::{AnyWorld, QUATERNIUS, corpus_character, first_after, humanoid};
use crate::{preset, stretch};

fn kite() -> ParticleBuilder {
    let corners = [[-0.1, 0.5, 0.0], [0.1, 0.5, 0.0], [0.0, 0.9, 0.0], [0.0, 0.1, 0.0]];
    let builder = corners.into_iter().fold(Rig::particle_builder(), |builder, corner| builder.vertex(corner, 0.1, 2.0));
    builder.triangle(0, 1, 2).triangle(1, 0, 3).triangle(0, 2, 3)
}

#[test]
fn limits_and_friction_pairs_come_out_as_described() {
    let middle = Quat::from_euler(sinew::glam::EulerRot::XYZ, 0.3, 1.0, -2.0);
    let columns = Vec3::AXES.map(|axis| middle * axis);
    let builder = kite().rotation_limit(0, 1, 0.5, middle * 3.0).rotation_limit_columns(0, 1, 0.5, columns);
    let rig = builder.stick(0, 1).distance_limit(2, 3, 0.3, 0.1).min_distance(0, 2, 0.2).height(2.0).build().unwrap();
    let particles = rig.particles().unwrap();
    assert!(particles.rotation_limits().iter().all(|limit| limit.middle.dot(middle).abs() > 0.99999));
    let ranges: Vec<_> = particles.distance_limits().iter().map(|limit| (limit.min, limit.max)).collect();
    assert_eq!(ranges, [(0.4, 0.4), (0.6, 0.6), (0.4, f32::INFINITY)]);
    assert_eq!((rig.mass(), rig.height(), rig.bodies()[0].capsules()[0].radius), (8.0, 2.0, 0.2));
    assert_eq!(particles.friction_pairs(), [[0, 1], [0, 2], [1, 2]]);
    assert_eq!(kite().rotation_friction(2, 1).build().unwrap().particles().unwrap().friction_pairs(), [[2, 1]]);
}

#[test]
fn a_bad_description_names_its_fault() {
    let mirror = Mat3::from_diagonal(Vec3::new(1.0, 1.0, -1.0));
    for (builder, expected) in [
        (Rig::particle_builder(), "no vertices"),
        (kite().vertex([f32::NAN; 3], 0.1, 1.0), "vertex 4: its position"),
        (kite().vertex([0.0; 3], 0.1, 0.0), "vertex 4: the weight"),
        (kite().triangle(0, 1, 1), "triangle 3: it is degenerate"),
        (kite().stick(0, 4), "names vertex 4, but there are 4"),
        (kite().stick(1, 1), "twice"),
        (kite().distance_limit(0, 1, -1.0, 1.0), "not a range"),
        (kite().rotation_limit(0, 3, 1.0, Quat::IDENTITY), "names triangle 3"),
        (kite().rotation_limit(0, 1, 1.0, Quat::NAN), "not a rotation"),
        (kite().rotation_limit_columns(0, 1, 1.0, mirror.to_cols_array_2d()), "not a rotation"),
        (kite().name(0, "a").name(1, "a"), "two particles"),
        (kite().skeleton(humanoid().skeleton().clone()), "no joint"),
        (kite().height(1e6), "height"),
        ((0..61).fold(kite(), |builder, _| builder.vertex([0.0; 3], 0.1, 1.0)), "at most 64"),
    ] {
        let message = builder.build().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(preset().to_builder().joint_friction(1.0).build().is_err());
    assert!(Rig::quadruped(30.0, 1.0).unwrap().to_particles().is_err());
}

#[test]
fn any_humanoid_becomes_particles_that_start_within_their_limits_and_settle() {
    let files = [QUATERNIUS, "KayKit_Knight.glb", "CesiumMan.glb", "Mesh2Motion_human_male.glb", "cryptovoxels.vrm"];
    let fitted = files.into_iter().filter_map(corpus_character).map(|character| character.rig().clone());
    for rigid in fitted.chain([humanoid()]) {
        let rig = rigid.to_particles().unwrap();
        assert_eq!((rig.mass(), rig.height(), rig.skin()), (rigid.mass(), rigid.height(), rigid.skin()));
        let (particles, rest) = (rig.particles().unwrap(), rig.bodies().iter().map(|body| body.center().as_dvec3()));
        let rest: Vec<DVec3> = rest.collect();
        for limit in particles.rotation_limits() {
            assert!(deviation(particles, limit, &rest).1 < f64::from(limit.angle) + 1e-3);
        }
        let mut world: AnyWorld = Box::new(CpuWorld::new(Settings::default()).unwrap());
        let pool = world.add_rig(&rig, 1).unwrap();
        world.spawn(pool, Spawn::at([0.0; 3]).velocity([0.3, 0.0, 1.0])).unwrap();
        let reading = first_after(&mut world, 480);
        assert!(reading.summary.asleep && stretch(&rig, &reading) < 0.05, "{}", stretch(&rig, &reading));
    }
}
