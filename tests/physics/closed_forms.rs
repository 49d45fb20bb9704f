//! Motions whose answers are known.

use std::f32::consts::TAU;

use sinew::glam::{DVec3, Quat, Vec3};
use sinew::{Body, Collider, Joint, Rig, Spawn};

use crate::support::*;

/// A rod of 2 kg that hangs 0.6 m from a hinge about Z, below a heavy base.
pub fn pendulum(joint: impl FnOnce(Joint) -> Joint) -> Rig {
    let hinge = joint(Joint::hinge([0.0, 1.0, 0.0], Vec3::Z, -3.1, 3.1).with_friction(0.0));
    let base = Body::builder("base").capsule([0.0, 1.1, 0.0], [0.0, 1.2, 0.0], 0.05).mass(10.0);
    let rod = Body::builder("rod").capsule([0.0, 0.95, 0.0], [0.0, 0.4, 0.0], 0.04).mass(2.0).attach("base", hinge);
    undamped(&Rig::builder().body(base).body(rod).build().unwrap())
}

/// The rod's moment of inertia about the hinge, and the distance to its centre of mass.
fn rod(rig: &Rig) -> (f32, f32) {
    let (body, arm) = (&rig.bodies()[1], 1.0 - rig.bodies()[1].center().y);
    (body.inertia().z_axis.z + body.mass() * arm * arm, arm)
}

pub fn pinned(world: &mut AnyWorld, rig: &Rig, spawn: Spawn) -> sinew::RagdollId {
    let id = world.add_rig(rig, 1).unwrap();
    let ragdoll = world.spawn(id, spawn).unwrap();
    world.ragdoll(ragdoll).unwrap().set_pinned(true);
    ragdoll
}

fn rod_angle(world: &mut AnyWorld) -> f32 {
    first_after(world, 1).bodies[1].rotation.to_scaled_axis().z
}

#[test]
fn the_centre_of_mass_flies_on_a_parabola() {
    on_both(|make| {
        let (rig, mut world) = (undamped(&humanoid()), make(settings(|s| s.floor = None)));
        let id = world.add_rig(&rig, 1).unwrap();
        world.spawn(id, limp([0.0; 3]).velocity([3.0, 5.0, -1.0]).spin([2.0, 1.0, 2.0])).unwrap();
        let start = center_of_mass(&rig, &first_after(&mut world, 0).bodies);
        let end = center_of_mass(&rig, &first_after(&mut world, 120).bodies);
        // Semi-implicit Euler falls g t (t + h) / 2.
        let h = 1.0 / f64::from(60 * world.settings().substeps);
        let expected = start + DVec3::new(3.0, 5.0, -1.0) * 2.0 - DVec3::Y * 9.81 * (2.0 + h);
        assert!(end.distance(expected) < 1e-3, "{end} against {expected}");
    });
}

#[test]
fn an_impulse_gives_its_momentum() {
    on_both(|make| {
        for (limb, state) in
            [("forearm_l", sinew::State::Limp), ("head", sinew::State::Active), ("foot_r", sinew::State::Active)]
        {
            let (rig, mut world) = (undamped(&humanoid()), make(space()));
            let id = world.add_rig(&rig, 1).unwrap();
            let ragdoll = world.spawn(id, Spawn::at([0.0; 3]).state(state).assist(0.0)).unwrap();
            let impulse = Vec3::new(30.0, 10.0, -20.0);
            world.ragdoll(ragdoll).unwrap().impulse(limb, impulse).unwrap();
            let after = momentum(&rig, &first_after(&mut world, 30).bodies);
            assert!(after.distance(impulse) < 0.001 * impulse.length(), "{limb}: {after}");
        }
    });
}

#[test]
fn a_tumble_keeps_its_angular_momentum() {
    on_both(|make| {
        let (rig, mut world, mut random) = (undamped(&humanoid()), make(space()), Random(3));
        let id = world.add_rig(&rig, 8).unwrap();
        for index in 0..8 {
            world.spawn(id, limp(grid_place(index, 8, 5.0)).spin(3.0 * random.direction())).unwrap();
        }
        let (before, after) = (run_and_read(&mut world, 0), run_and_read(&mut world, 60));
        for (before, after) in before.iter().zip(&after) {
            let (before, after) = (angular_momentum(&rig, &before.bodies), angular_momentum(&rig, &after.bodies));
            assert!(before.distance(after) < 0.01 * before.length(), "{before} became {after}");
        }
    });
}

#[test]
fn a_compound_pendulum_has_its_period() {
    on_both(|make| {
        let (rig, mut world) = (pendulum(|joint| joint), make(settings(|s| (s.floor, s.sleep) = (None, false))));
        let ragdoll = pinned(&mut world, &rig, limp([0.0; 3]));
        world.ragdoll(ragdoll).unwrap().impulse("rod", [0.3, 0.0, 0.0]).unwrap();
        let angles: Vec<f32> = (0..200).map(|_| rod_angle(&mut world)).collect();
        let falls_through_zero = |k: &usize| angles[*k] > 0.0 && angles[k + 1] <= 0.0;
        let times: Vec<f32> = (0..199)
            .filter(falls_through_zero)
            .map(|k| (k as f32 + angles[k] / (angles[k] - angles[k + 1])) / 60.0)
            .collect();
        let (inertia, arm) = rod(&rig);
        let expected = TAU * (inertia / (2.0 * 9.81 * arm)).sqrt();
        assert!((times[1] - times[0] - expected).abs() < 0.005 * expected, "{times:?} against {expected}");
    });
}

#[test]
fn a_drive_follows_the_step_response_of_its_gains() {
    on_both(|make| {
        let (kp, kd, step) = (20.0, 2.0, 0.3);
        let (rig, mut world) = (pendulum(|joint| joint.with_gains(kp, kd).with_max_torque(1e3)), make(space()));
        let ragdoll = pinned(&mut world, &rig, Spawn::at([0.0; 3]));
        world.run(1).unwrap();
        let clip = holding(&mut world, ragdoll, "rod", Quat::from_rotation_z(step));
        world.ragdoll(ragdoll).unwrap().play(clip).unwrap();
        let inertia = rod(&rig).0;
        let decay = kd / (2.0 * inertia);
        let frequency = (kp / inertia - decay * decay).sqrt();
        for k in 1..=90 {
            let t = k as f32 / 60.0;
            let expected =
                step * (1.0 - (-decay * t).exp() * ((frequency * t).cos() + decay / frequency * (frequency * t).sin()));
            let angle = rod_angle(&mut world);
            assert!((angle - expected).abs() < 0.04 * step, "at {t} s: {angle} against {expected}");
        }
    });
}

fn log() -> Rig {
    undamped(
        &Rig::builder()
            .body(Body::builder("log").capsule([-0.4, 0.1, 0.0], [0.4, 0.1, 0.0], 0.1).mass(20.0))
            .build()
            .unwrap(),
    )
}

#[test]
fn friction_stops_a_slide_where_it_should() {
    on_both(|make| {
        for (friction, on_box) in [(0.8f32, false), (0.3, false), (0.2, true)] {
            let mut world = make(settings(|s| {
                (s.friction, s.floor) = (if on_box { 0.8 } else { friction }, (!on_box).then_some(0.0))
            }));
            if on_box {
                // With the log's 0.8, the geometric mean is `friction`.
                let ground = Collider::cuboid([20.0, 1.0, 20.0]).unwrap().at([0.0, -1.0, 0.0]);
                world.add_collider(ground.friction(friction * friction / 0.8)).unwrap();
            }
            let id = world.add_rig(&log(), 1).unwrap();
            world.spawn(id, limp([0.0; 3]).velocity([4.0, 0.0, 0.0])).unwrap();
            let slid = first_after(&mut world, 140).bodies[0].position.x as f32;
            let expected = 16.0 / (2.0 * friction * 9.81);
            assert!((slid - expected).abs() < 0.025 * expected, "friction {friction}: {slid} against {expected}");
        }
    });
}

#[test]
fn a_bounce_returns_the_restitution_of_its_speed() {
    on_both(|make| {
        let mut world = make(settings(|s| s.restitution = 0.6));
        let id = world.add_rig(&log(), 1).unwrap();
        world.spawn(id, limp([0.0, 1.0, 0.0])).unwrap();
        world.run(30).unwrap();
        let top = (0..30).map(|_| first_after(&mut world, 1).bodies[0].position.y - 0.1).fold(0.0, f64::max);
        assert!((top - 0.36).abs() < 0.04, "it rose to {top}");
    });
}
