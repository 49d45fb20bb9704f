//! The validating builder.

use std::f32::consts::PI;

use sinew::glam::Vec3;
use sinew::{Body, BodyBuilder, Joint, Rig};

use crate::support::{assert_near, assert_refused, humanoid};

fn ball(name: &str) -> BodyBuilder {
    Body::builder(name).capsule(Vec3::Y, Vec3::Y, 0.1)
}

fn child(name: &str, parent: &str) -> BodyBuilder {
    ball(name).attach(parent, Joint::ball_socket(Vec3::ZERO))
}

fn build(bodies: impl IntoIterator<Item = BodyBuilder>) -> sinew::Result<Rig> {
    bodies.into_iter().fold(Rig::builder(), |rig, body| rig.body(body)).build()
}

#[test]
fn bodies_in_any_order_come_out_depth_first() {
    let rig = build([child("hand", "arm"), child("arm", "trunk"), child("leg", "trunk"), ball("trunk")]).unwrap();
    let bodies: Vec<_> = rig.bodies().iter().map(|body| (body.name(), body.parent())).collect();
    assert_eq!(bodies, [("trunk", None), ("arm", Some(0)), ("hand", Some(1)), ("leg", Some(0))]);
    assert_eq!((rig.skeleton().len(), rig.skin().joints().len()), (4, 4));
    assert_refused(rig.find_body("foot"), &["foot", "trunk, arm, hand, leg"]);
}

#[test]
fn faults_are_named() {
    assert_refused(build([]), &["0 bodies"]);
    assert_refused(build([ball("a"), child("a", "a")]), &["`a`", "two bodies"]);
    assert_refused(build([ball("a"), ball("b")]), &["one root"]);
    assert_refused(build([ball("a"), child("b", "c"), child("c", "b")]), &["cycle"]);
    assert_refused(build([child("a", "a")]), &["cycle"]);
    assert_refused(build([ball("a"), child("b", "z")]), &["unknown parent body `z`"]);
    assert_refused(build([ball("a").mass(0.0)]), &["`a`", "mass is 0"]);
    assert_refused(build([Body::builder("a")]), &["0 capsules"]);
    assert_refused(build([ball("a").capsule(Vec3::NAN, Vec3::Y, 0.1)]), &["not finite"]);
    assert_refused(build([ball("a").capsule(Vec3::Y, Vec3::Y, 1e30)]), &["too large"]);
    assert_refused(build([ball("a").bone("hip")]), &["no skeleton"]);
    let joined = |joint: Joint| build([ball("a"), ball("b").attach("a", joint)]);
    assert_refused(joined(Joint::hinge(Vec3::Y, Vec3::ZERO, 0.0, 1.0)), &["joint of body `b`", "axis"]);
    assert_refused(joined(Joint::hinge(Vec3::Y, Vec3::X, 1.0, 0.0)), &["range"]);
    assert_refused(joined(Joint::cone_twist(Vec3::Y, Vec3::X).with_swing(0.0, 1.0)), &["swing"]);
    assert_refused(joined(Joint::ball_socket(Vec3::Y).with_gains(f32::NAN, 1.0)), &["kp"]);
    assert_refused(Rig::humanoid(0.0, 1.0), &["mass"]);
    assert_refused(Rig::humanoid(70.0, f32::NAN), &["scale"]);
    assert_refused(humanoid().to_builder().restitution(1.5).build(), &["restitution"]);
    let chain = |count: usize| (1..count).map(|i| child(&i.to_string(), &(i - 1).to_string())).chain([ball("0")]);
    assert_eq!(build(chain(64)).unwrap().bodies().len(), 64);
    assert_refused(build(chain(65)), &["65 bodies"]);
}

#[test]
fn mass_follows_volume_and_shares_what_is_left() {
    assert_near(build([ball("a")]).unwrap().mass(), 4.0 / 3.0 * PI, 1e-4);
    let large = Body::builder("c").capsule(Vec3::Y, Vec3::Y, 0.2).attach("a", Joint::ball_socket(Vec3::Y));
    let rig = Rig::builder().body(ball("a").mass(2.0)).body(child("b", "a")).body(large);
    let built = rig.clone().mass(20.0).build().unwrap();
    built.bodies().iter().zip([2.0, 2.0, 16.0]).for_each(|(body, mass)| assert_near(body.mass(), mass, 1e-4));
    assert_refused(rig.mass(1.0).build(), &["leaving none"]);
}

#[test]
fn inertia_matches_a_sum_over_the_volume() {
    let (a, b, radius) = (Vec3::new(-0.2, -0.1, 0.1), Vec3::new(0.2, 0.1, -0.1), 0.15);
    let rig = build([Body::builder("rod").capsule(a, b, radius).mass(5.0)]).unwrap();
    let grid =
        (0..80 * 80 * 80).map(|i| (Vec3::new((i % 80) as f32, (i / 80 % 80) as f32, (i / 6400) as f32) - 39.5) / 100.0);
    let within =
        |p: &Vec3| p.distance(a.lerp(b, ((p - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0))) < radius;
    let points: Vec<Vec3> = grid.filter(within).collect();
    for axis in [Vec3::X, Vec3::Y, (b - a).normalize()] {
        let summed =
            points.iter().map(|p| p.reject_from(axis).length_squared()).sum::<f32>() * 5.0 / points.len() as f32;
        assert_near(axis.dot(rig.bodies()[0].inertia() * axis), summed, 0.01 * summed);
    }
}

#[test]
fn a_thin_rod_gets_the_inertia_floor_along_its_own_axis_only() {
    let along = Vec3::ONE.normalize();
    let rig = build([Body::builder("rod").capsule(Vec3::ZERO, Vec3::splat(1.798), 0.001).mass(70.0)]).unwrap();
    let about = |axis: Vec3| axis.dot(rig.bodies()[0].inertia() * axis);
    assert_near(about(along), 0.01, 1e-4);
    assert_near(about(along.any_orthonormal_vector()), 70.0 * 3.0 * 1.798 * 1.798 / 12.0, 0.1);
}

#[test]
fn scaling_at_equal_density_follows_the_powers_of_size() {
    let (rig, giant) = (humanoid(), humanoid().scaled(2.0).unwrap());
    assert_eq!((giant.mass(), giant.height()), (560.0, 3.6));
    for (small, large) in rig.bodies().iter().zip(giant.bodies()).skip(1) {
        let (from, to) = (small.joint().unwrap(), large.joint().unwrap());
        assert_near(to.kp() / from.kp(), 16.0, 1e-3);
        assert_near(to.kd() / from.kd(), 2f32.powf(4.5), 1e-3);
        assert_near(to.max_torque() / from.max_torque(), 16.0, 1e-3);
        assert_near(to.friction(), 32.0, 1e-3);
        assert_near(large.inertia().x_axis.x / small.inertia().x_axis.x, 32.0, 1e-2);
        let bone = giant.skeleton().model_pose(giant.skeleton().rest())[large.bone()];
        assert!(bone.transform_point3(Vec3::ZERO).abs_diff_eq(to.anchor(), 1e-5));
    }
}

#[test]
fn derived_gains_hold_limbs_level_and_legs_upright() {
    let rig = humanoid();
    let bare = rig.bodies().iter().map(|body| {
        let described = Body::builder(body.name()).mass(body.mass());
        let described = body.capsules().iter().fold(described, |described, c| described.capsule(c.a, c.b, c.radius));
        match body.parent().zip(body.joint()) {
            Some((parent, joint)) => described.attach(rig.bodies()[parent].name(), Joint::ball_socket(joint.anchor())),
            None => described,
        }
    });
    let derived = build(bare).unwrap();
    for name in ["spine", "upper_arm_l", "forearm_l", "thigh_l", "shin_l", "foot_l"] {
        let kp = |rig: &Rig| rig.bodies()[rig.find_body(name).unwrap()].joint().unwrap().kp();
        assert!((0.4..2.5).contains(&(kp(&derived) / kp(&rig))), "{name}: {} against {}", kp(&derived), kp(&rig));
    }
}

#[test]
fn settings_reach_the_rig_and_thick_soles_stay_on_the_ground() {
    let builder = humanoid().to_builder().height(0.9).limb_thickness(1.5).friction(0.3).restitution(0.2);
    let rig = builder.linear_damping(0.0).angular_damping(0.5).joint_friction(0.7).build().unwrap();
    assert_eq!((rig.height(), rig.mass(), rig.friction(), rig.restitution()), (0.9, 70.0, Some(0.3), Some(0.2)));
    assert_eq!((rig.linear_damping(), rig.angular_damping()), (0.0, 0.5));
    let foot = &rig.bodies()[rig.find_body("foot_l").unwrap()];
    assert_eq!(foot.joint().unwrap().friction(), 0.7);
    assert_near(foot.capsules()[0].radius, 0.025 * 0.75, 1e-6);
    assert_near(foot.capsules()[0].a.y, foot.capsules()[0].radius, 1e-6);
}
