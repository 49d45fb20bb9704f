//! The states, the moves between them, and who owns the root.

use sinew::glam::{DVec3, Quat, Vec3};
use sinew::{Backend, Blend, Clip, CpuWorld, Curve, Error, EventKind, Playback, Ray, Settings, Spawn, State};

use crate::cast::*;
use crate::support::*;

#[test]
fn it_passes_through_every_state_and_says_so() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let guard = cast.spawn(animated(Vec3::ZERO).playing(cast.idle));
        assert_eq!(cast.after(2, guard).summary.activations, 0);
        cast.command(guard).activate(0.2).unwrap();
        assert_eq!(cast.after(11, guard).summary.state, State::BlendingIn);
        assert_eq!(cast.after(2, guard).summary.state, State::Active);
        cast.command(guard).deactivate(Blend::new(0.1, Curve::EaseOut)).unwrap();
        assert_eq!(cast.after(5, guard).summary.state, State::BlendingOut);
        let summary = cast.after(2, guard).summary;
        assert_eq!((summary.state, summary.activations), (State::Animated, 1));
        assert!((summary.simulated_time - 13.0 / 60.0).abs() < 1e-6);
        let expected = [State::BlendingIn, State::Active, State::BlendingOut, State::Animated];
        assert_eq!(states(&cast.events_of(guard)), expected);
    });
}

#[test]
fn it_spawns_in_any_state() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let all = [State::Animated, State::BlendingIn, State::Active, State::Limp, State::BlendingOut];
        for (index, state) in all.into_iter().enumerate() {
            cast.spawn(Spawn::at(Vec3::X * 3.0 * index as f32).state(state));
        }
        let readings = run_and_read(&mut cast.world, 2);
        assert_eq!(readings.iter().map(|reading| reading.summary.state).collect::<Vec<_>>(), all);
        assert!(readings.iter().all(|reading| reading.summary.center.y > 0.9 && fastest_limb(reading) < 1.0));
    });
}

#[test]
fn a_runner_keeps_its_pose_and_momentum_across_activation() {
    on_both(|new| {
        let duration = Clip::run(&humanoid()).unwrap().duration();
        // In mid swing, and on the step in which the clip loops.
        for time in [0.37 * duration, duration - 3.5 * DT] {
            let mut cast = Cast::new(new(space()));
            let runner = animated(Vec3::ZERO).playing(Playback::new(cast.run).time(time)).root_velocity(Vec3::Z * 6.0);
            let runner = cast.spawn(runner);
            let before = cast.after(3, runner);
            cast.command(runner).activate(0.0).unwrap();
            assert_eq!(cast.after(0, runner).bodies, before.bodies);
            let after = cast.after(1, runner);
            let (was, is) = (momentum(&cast.rig, &before.bodies), momentum(&cast.rig, &after.bodies));
            assert!((was.z - 420.0).abs() < 42.0 && was.distance(is) < 0.05 * was.length(), "{was} {is}");
            for (a, b) in before.bodies.iter().zip(&after.bodies) {
                let travel = 0.5 * (a.velocity + b.velocity) * DT;
                let jump = (b.position - a.position).as_vec3().distance(travel);
                assert!(jump < 0.01, "a jump of {jump} m");
                assert!(a.velocity.distance(b.velocity) < 1.5, "from {} to {}", a.velocity, b.velocity);
            }
            let [swing_before, swing] = [(&before, was), (&after, is)].map(|(reading, whole)| {
                reading.bodies.iter().map(|body| body.velocity.distance(whole / 70.0)).fold(0.0, f32::max)
            });
            assert!(
                swing_before > 1.0 && swing > 0.7 * swing_before,
                "limbs swung at {swing_before} m/s, then {swing}"
            );
        }
    });
}

#[test]
fn an_explicit_velocity_and_impulse_replace_the_motion() {
    on_both(|new| {
        let mut cast = Cast::new(new(space()));
        let runner = cast.spawn(animated(Vec3::ZERO).playing(cast.run).root_velocity(Vec3::Z * 6.0));
        cast.command(runner).set_simulated(false);
        let chest = cast.after(2, runner).bodies[cast.body("chest")].position;
        cast.command(runner).activate_with(0.0, Vec3::X * 2.0, Vec3::Y * 1.0, chest).unwrap();
        let after = cast.after(0, runner);
        assert_eq!(after.summary.state, State::Active);
        assert!(momentum(&cast.rig, &after.bodies).distance(Vec3::new(140.0, 1.0, 0.0)) < 0.01);
    });
}

#[test]
fn no_interruption_makes_the_bodies_jump() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let guard = cast.spawn(animated(Vec3::ZERO).playing(cast.idle));
        cast.command(guard).set_strength(0.1).unwrap().activate(0.3).unwrap().shove(Vec3::X * 70.0).unwrap();
        let mut film = cast.film(14, guard);
        for (index, steps) in [9, 5, 3, 1, 40].into_iter().enumerate() {
            let mut guard_commands = cast.command(guard);
            if index % 2 == 0 { guard_commands.deactivate(0.6) } else { guard_commands.activate(0.3) }.unwrap();
            film.extend(cast.film(steps, guard));
        }
        assert!(largest_stride(&film) < 0.05, "{}", largest_stride(&film));
        let last = film.pop().unwrap().summary;
        assert_eq!((last.state, last.activations), (State::Animated, 3));
    });
}

/// The picture mixes the bodies with the animation, so it has jumps of its own to avoid.
#[test]
fn no_interruption_makes_the_picture_jump() {
    let (mut world, rig) = (CpuWorld::new(Settings::default()).unwrap(), humanoid());
    let id = world.add_rig(&rig, 1).unwrap();
    let guard = world.spawn(id, animated(Vec3::ZERO)).unwrap();
    let mut last: Option<Vec<Vec3>> = None;
    for step in 0..420 {
        let mut commands = world.ragdoll(guard).unwrap();
        match step {
            2 => commands.activate(0.6).unwrap().shove(Vec3::X * 100.0).map(drop),
            20 | 40 | 330 => commands.deactivate(1.0).map(drop),
            30 | 50 => commands.activate(Blend::new(0.5, Curve::Linear)).map(drop),
            90 => commands.shove(Vec3::Z * 60.0).map(drop),
            130 => commands.recover(0.5).map(drop),
            _ => Ok(()),
        }
        .unwrap();
        world.run(1).unwrap();
        let (instance, palette) = world.palette(guard).unwrap();
        let rest = rig.skeleton().model_pose(rig.skeleton().rest());
        let place = |(matrix, joint): (&sinew::glam::Affine3A, &sinew::SkinJoint)| {
            Vec3::from(instance.origin) + matrix.transform_point3(rest[joint.bone].translation.into())
        };
        let points: Vec<Vec3> = palette.iter().zip(rig.skin().joints()).map(place).collect();
        for (now, before) in points.iter().zip(last.iter().flatten()) {
            assert!(now.distance(*before) < 0.08, "a jump of {} m in step {step}", now.distance(*before));
        }
        last = Some(points);
    }
}

#[test]
fn curves_shape_a_blend() {
    on_both(|new| {
        let mut cast = Cast::new(new(space()));
        let curves = [(Curve::Linear, 0.25), (Curve::Smooth, 0.156), (Curve::EaseIn, 0.0625), (Curve::EaseOut, 0.4375)];
        for (curve, share) in curves {
            let guard = cast.spawn(animated(Vec3::ZERO));
            let start = cast.after(1, guard).summary.center;
            let mut commands = cast.command(guard);
            commands.activate(0.0).unwrap().move_root(Vec3::X * 4.0, Quat::IDENTITY).unwrap();
            commands.deactivate(Blend::new(20.0 * DT, curve)).unwrap();
            cast.world.run(1).unwrap();
            let travel = cast.after(4, guard).summary.center.x - start.x;
            assert!((travel / 4.0 - share).abs() < 0.005, "{curve:?} has gone {travel} of 4 m");
            cast.world.despawn(guard).unwrap();
        }
    });
}

#[test]
fn the_root_that_the_host_gave_is_never_moved() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let (home, facing) = (DVec3::new(100.0, 0.0, -7.0), Quat::from_rotation_y(1.0));
        let guard = cast.spawn(animated(home).rotated(facing));
        let standing = cast.after(1, guard);
        for resets in [true, false] {
            cast.command(guard).knock_out(0.5).unwrap().shove(Vec3::new(450.0, 150.0, 0.0)).unwrap();
            let lying = cast.after(110, guard).summary;
            assert!(lying.fallen && level_distance(lying.center, home) > 3.0);
            cast.command(guard).recover(0.3).unwrap();
            assert!(level_distance(cast.after(230, guard).summary.root_position, lying.center) < 0.6);
            if resets {
                cast.command(guard).reset();
            } else {
                cast.command(guard).deactivate(0.5).unwrap();
            }
            let back = cast.after(31, guard);
            assert!(furthest_move(&standing, &back) < 1e-4 && back.summary.root_position.distance(home) < 1e-4);
        }
    });
}

#[test]
fn the_host_moves_and_teleports_the_root() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let guard = cast.spawn(animated(Vec3::ZERO));
        cast.command(guard).move_root(Vec3::X * 0.2, Quat::IDENTITY).unwrap();
        let moved = cast.after(2, guard).summary;
        assert!(moved.root_position.distance(DVec3::X * 0.2) < 1e-5 && moved.velocity.distance(Vec3::X * 6.0) < 1e-3);

        let far = DVec3::new(1e5 + 0.123, 0.0, 5.0);
        cast.command(guard).activate(0.0).unwrap().teleport(far, Quat::IDENTITY).unwrap();
        let there = cast.after(1, guard).summary;
        assert_eq!(there.state, State::Active);
        assert!(level_distance(there.center, far) < 0.05 && there.velocity.length() < 0.3);
    });
}

#[test]
fn switched_off_it_has_no_bodies() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let guard = cast.spawn(limp(Vec3::ZERO));
        cast.world.run(20).unwrap();
        for on in [false, true] {
            cast.command(guard).set_simulated(on).shove(Vec3::X * 3.0).unwrap();
            let hits = cast.world.cast_rays(&[Ray::new([0.0, 1.3, 5.0], Vec3::NEG_Z, 10.0)]).unwrap();
            let summary = cast.after(1, guard).summary;
            assert_eq!((hits.take().unwrap()[0].is_some(), summary.state != State::Animated), (on, on));
        }
    });
}

#[test]
fn activating_a_fallen_ragdoll_leaves_it_lying() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let guard = cast.spawn(Spawn::at(Vec3::ZERO));
        cast.command(guard).knock_out(1.0).unwrap().shove(Vec3::Z * 100.0).unwrap();
        cast.run_until_asleep();
        let before = cast.after(0, guard);
        cast.command(guard).activate(0.2).unwrap();
        let after = cast.after(30, guard);
        assert!(after.summary.fallen && after.summary.activations == 1 && furthest_move(&before, &after) < 0.01);
    });
}

#[test]
fn clips_cross_fade() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let held = Playback::new(cast.run).speed(0.0);
        let (fading, cut) = (cast.spawn(animated(Vec3::ZERO)), cast.spawn(animated(Vec3::ZERO).playing(held)));
        cast.command(fading).play(held.fade(0.5)).unwrap();
        let film = cast.film(31, fading);
        let whole_way = furthest_move(&film[0], &cast.after(0, cut));
        assert!(whole_way > 0.3 && largest_stride(&film) < 0.08 * whole_way);
        assert!(furthest_move(&film[31], &cast.after(0, cut)) < 1e-5);
    });
}

#[test]
fn bad_commands_are_refused_with_their_cause() {
    let mut cast = Cast::new(Box::new(CpuWorld::new(Settings::default()).unwrap()));
    let guard = cast.spawn(animated(Vec3::ZERO));
    let message = cast.command(guard).hit_limb("wing", Vec3::X).err().unwrap().to_string();
    assert!(message.contains("wing") && cast.rig.bodies().iter().all(|body| message.contains(body.name())));
    assert!(cast.command(guard).activate(f32::NAN).is_err());
    assert!(cast.command(guard).activate_with(0.0, Vec3::X, Vec3::NAN, Vec3::ZERO).is_err());
    assert!(cast.command(guard).set_joint_strength(15, 0.5).is_err());
    assert!(cast.command(guard).follow_pose_buffer().err().unwrap().to_string().contains("set_pose"));
    assert_eq!(cast.after(2, guard).summary.state, State::Animated);
    assert!(!cast.events_of(guard).contains(&EventKind::Fault));

    cast.world.despawn(guard).unwrap();
    assert_eq!(cast.spawn(animated(Vec3::ZERO)).slot(), guard.slot());
    assert!(matches!(cast.world.ragdoll(guard), Err(Error::Stale { .. })));
}
