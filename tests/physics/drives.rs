//! Drives, their caps, and limits under load.

use sinew::glam::{Quat, Vec3};
use sinew::{Body, Joint, Rig, Spawn, Spring};

use crate::closed_forms::{pendulum, pinned};
use crate::support::*;

/// A light limb on a ball joint, below a heavy body.
fn limb(joint: impl FnOnce(Joint) -> Joint) -> Rig {
    let trunk = Body::builder("trunk").capsule([0.0, 1.1, 0.0], [0.0, 1.5, 0.0], 0.15).mass(30.0);
    let ball = joint(Joint::ball_socket([0.0, 0.9, 0.0]).with_friction(0.0));
    let limb = Body::builder("limb").capsule([0.0, 0.85, 0.0], [0.0, 0.6, 0.0], 0.03).mass(0.5).attach("trunk", ball);
    undamped(&Rig::builder().body(trunk).body(limb).build().unwrap())
}

#[test]
fn targets_far_past_a_right_angle_are_reached_from_either_sign() {
    on_both(|make| {
        let rig = limb(|joint| joint.with_gains(100.0, 5.0).with_max_torque(50.0));
        for target in
            [95f32, 170.0].map(|angle| Quat::from_axis_angle(Vec3::new(1.0, 0.5, 0.3).normalize(), angle.to_radians()))
        {
            let reached = [target, -target].map(|target| {
                let mut world = make(space());
                let ragdoll = pinned(&mut world, &rig, Spawn::at([0.0; 3]));
                world.run(0).unwrap();
                let clip = holding(&mut world, ragdoll, "limb", target);
                world.ragdoll(ragdoll).unwrap().play(clip).unwrap();
                joint_rotation(&rig, &first_after(&mut world, 60).bodies, 1)
            });
            assert!(reached[0].angle_between(target).to_degrees() < 1.0, "{reached:?} against {target}");
            assert!(reached[0].abs_diff_eq(reached[1], 1e-4));
        }
    });
}

#[test]
fn any_gain_is_stable_at_any_rate_and_keeps_to_its_cap() {
    on_both(|make| {
        for (kp, rate) in [300.0, 1e4, 1e6].into_iter().flat_map(|kp| [(kp, 30.0), (kp, 60.0), (kp, 240.0)]) {
            let rig = limb(|joint| joint.with_gains(kp, 2.0).with_max_torque(20.0));
            let mut world = make(settings(|s| (s.gravity, s.floor, s.rate) = ([0.0; 3], None, rate)));
            let id = world.add_rig(&rig, 1).unwrap();
            let ragdoll = world.spawn(id, Spawn::at([0.0; 3]).assist(0.0)).unwrap();
            world.run(0).unwrap();
            let target = Quat::from_rotation_x(1.0);
            let clip = holding(&mut world, ragdoll, "limb", target);
            world.ragdoll(ragdoll).unwrap().play(clip).unwrap();
            for _ in 0..10 {
                let bodies = first_after(&mut world, 1).bodies;
                assert!(bodies[1].torque.length() <= 20.001, "kp {kp} at {rate} Hz: {}", bodies[1].torque);
            }
            let bodies = first_after(&mut world, rate as u32).bodies;
            assert!(
                joint_rotation(&rig, &bodies, 1).angle_between(target) < 0.01 && bodies[1].spin.length() < 0.05,
                "kp {kp} at {rate} Hz: {bodies:?}"
            );
            assert!(momentum(&rig, &bodies).length() < 1e-3 && angular_momentum(&rig, &bodies).length() < 1e-3);
        }
    });
}

/// Judged from the motion alone: about a fixed hinge, only the drive changes the rod's angular momentum.
#[test]
fn a_blow_is_resisted_with_no_more_than_the_cap() {
    on_both(|make| {
        let (rig, mut world) = (pendulum(|joint| joint.with_gains(5e3, 300.0).with_max_torque(10.0)), make(space()));
        let ragdoll = pinned(&mut world, &rig, Spawn::at([0.0; 3]));
        let (body, arm) = (&rig.bodies()[1], 1.0 - rig.bodies()[1].center().y);
        world.ragdoll(ragdoll).unwrap().impulse("rod", [8.0, 0.0, 0.0]).unwrap();
        let (mut last, mut torques) = (8.0 * arm, Vec::new());
        for _ in 0..10 {
            let now = first_after(&mut world, 1).bodies[1].spin.z * (body.inertia().z_axis.z + body.mass() * arm * arm);
            torques.push((last - now) * 60.0);
            last = now;
        }
        // Projecting the turning rod's velocity loses a little, which counts here as torque.
        assert!(
            torques.iter().all(|&torque| torque < 10.0 * 1.02) && torques[2..].iter().all(|&torque| torque > 8.0),
            "{torques:?}"
        );
    });
}

#[test]
fn a_humanoid_keeps_to_its_caps_through_blows_and_landings() {
    on_both(|make| {
        let (rig, mut world, mut random) =
            (humanoid(), make(settings(|s| s.reactions.knockout_speed = None)), Random(5));
        let id = world.add_rig(&rig, 16).unwrap();
        for index in 0..16 {
            let ragdoll =
                world.spawn(id, tumbling(&rig, grid_place(index, 16, 6.0) + Vec3::Y, &mut random).assist(0.0)).unwrap();
            world
                .ragdoll(ragdoll)
                .unwrap()
                .set_balance(false)
                .impulse(index as usize % 15, 60.0 * random.direction())
                .unwrap();
        }
        let mut worst = Worst::default();
        for _ in 0..90 {
            for reading in run_and_read(&mut world, 1) {
                worst.see(&rig, &reading);
                for (body, reading) in rig.bodies().iter().zip(&reading.bodies).skip(1) {
                    assert!(reading.torque.length() <= body.joint().unwrap().max_torque() * 1.0001, "{}", body.name());
                }
            }
        }
        assert!(worst.gap_mm < 1.0 && worst.floor_mm < 20.0 && worst.overshoot_degrees < 8.0, "{worst:?}");
    });
}

#[test]
fn the_rest_pose_is_at_rest_and_a_broken_limit_mends_in_place() {
    on_both(|make| {
        let (rig, mut world) = (humanoid(), make(space()));
        let id = world.add_rig(&rig, 2).unwrap();
        let turned = world.spawn(id, limp([0.0; 3]).rotated(Random(1).rotation())).unwrap();
        let clip = holding(&mut world, turned, "forearm_l", Quat::from_rotation_x(50f32.to_radians()));
        world.spawn(id, limp([5.0, 0.0, 0.0]).playing(clip)).unwrap();
        let (before, after) = (run_and_read(&mut world, 0), run_and_read(&mut world, 30));
        assert!(fastest_limb(&after[0]) < 1e-4);
        let [at_first, at_last] = [&before[1], &after[1]].map(|reading| {
            let mut worst = Worst::default();
            worst.see(&rig, reading);
            worst.overshoot_degrees
        });
        assert!(at_first > 39.0 && at_last < 0.5, "{at_first} became {at_last}");
        assert!(center_of_mass(&rig, &before[1].bodies).distance(center_of_mass(&rig, &after[1].bodies)) < 1e-3);
    });
}

#[test]
fn a_limit_holds_under_a_steady_load() {
    on_both(|make| {
        let rig = limb(|joint| joint.limited(0.6, 0.3));
        let mut world = make(space());
        let ragdoll = pinned(&mut world, &rig, limp([0.0; 3]));
        // 140 N toward a far point, on an arm of 0.175 m that the limit holds 56 degrees from the pull: 20 N·m.
        world.ragdoll(ragdoll).unwrap().grab("limb", Spring::new([1e3, 0.0, 0.0], 1e3, 0.0, 140.0)).unwrap();
        world.run(30).unwrap();
        for _ in 0..11 {
            let swing = joint_rotation(&rig, &first_after(&mut world, 30).bodies, 1).to_scaled_axis();
            assert!((swing.z - 0.6).abs().to_degrees() < 1.0, "{swing}");
        }
    });
}
