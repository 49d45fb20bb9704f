//! Joints that break.

use sinew::glam::{Quat, Vec3};
use sinew::{Collider, CpuWorld, EventKind, Grip, RagdollId, RagdollReading, Ray, Rig, Settings, Spawn, Spring, State};

use crate::stage::*;
use crate::support::*;

fn severed_limbs(events: &[EventKind]) -> Vec<(usize, RagdollId)> {
    let cut =
        |kind: &EventKind| if let EventKind::Severed { limb, piece, .. } = kind { Some((*limb, *piece)) } else { None };
    events.iter().filter_map(cut).collect()
}

fn lowest_present(rig: &Rig, reading: &RagdollReading) -> f64 {
    let present = capsules(rig, &reading.bodies).into_iter().filter(|capsule| !reading.bodies[capsule.body].severed);
    present.map(|capsule| capsule.a.y.min(capsule.b.y) - capsule.radius).fold(f64::MAX, f64::min)
}

#[test]
fn a_cut_at_any_joint_keeps_the_momentum_of_each_part() {
    on_both(|new| {
        let (mut world, rig) = (new(space()), undamped(&humanoid()));
        let joints = rig.bodies().len() - 1;
        let pool = world.add_rig(&rig, 2 * joints as u32).unwrap();
        let spawn = |k: usize| limp(Vec3::X * 30.0 * k as f32).velocity([0.0, 0.0, 2.0]).spin([1.0, 2.0, 4.0]);
        let ids: Vec<RagdollId> = (0..joints).map(|k| world.spawn(pool, spawn(k)).unwrap()).collect();
        let before = run_and_read(&mut world, 20);
        let pieces: Vec<RagdollId> =
            (0..joints).map(|k| world.ragdoll(ids[k]).unwrap().sever(k + 1).unwrap()).collect();
        let at_once = world.read_ragdolls(&pieces).unwrap();
        world.run(0).unwrap();
        let later = world.read_ragdolls(&pieces).unwrap();
        let rest = run_and_read(&mut world, 60);
        for (k, (at_once, piece)) in at_once.take().unwrap().iter().zip(later.take().unwrap()).enumerate() {
            assert!(
                at_once
                    .bodies
                    .iter()
                    .zip(&before[k].bodies)
                    .all(|(now, was)| (now.position, now.velocity) == (was.position, was.velocity))
            );
            assert!(piece.bodies.iter().zip(&rest[k].bodies).all(|(own, other)| own.severed != other.severed));
            let total = own_momentum(&rig, &piece) + own_momentum(&rig, &rest[k]);
            assert!((total - momentum(&rig, &before[k].bodies)).length() < 0.01 * 140.0, "{k}: {total}");
            assert!(
                piece.summary.center.distance(rest[k].summary.center)
                    > at_once.summary.center.distance(before[k].summary.center)
            );
        }
        let events: Vec<_> = world.events().map(|event| event.kind).collect();
        assert_eq!(severed_limbs(&events), (1..).zip(pieces).collect::<Vec<_>>());
    });
}

#[test]
fn every_piece_falls_on_a_mesh_and_sleeps_there() {
    on_both(|new| {
        let (mut world, rig) = (new(settings(|settings| settings.floor = None)), humanoid());
        world.add_collider(Collider::heightfield(&[0.0; 400], 20, [3.0; 2]).unwrap()).unwrap();
        let joints = rig.bodies().len() as u32 - 1;
        let pool = world.add_rig(&rig, 2 * joints).unwrap();
        let mut random = Random(6);
        let mut ids = Vec::new();
        for k in 0..joints {
            let id = world
                .spawn(pool, tumbling(&rig, grid_place(k, joints, 6.0) + Vec3::Y, &mut random).state(State::Limp))
                .unwrap();
            ids.extend([id, world.ragdoll(id).unwrap().sever(k as usize + 1).unwrap()]);
        }
        let last = world.read_ragdolls(&ids).unwrap();
        run_and_read(&mut world, 420);
        for (index, reading) in last.take().unwrap().iter().enumerate() {
            let lowest = lowest_present(&rig, reading);
            assert!(reading.summary.asleep && lowest.abs() < 0.015, "{index}: {lowest} m, {:?}", reading.summary);
        }
    });
}

#[test]
fn a_one_armed_character_walks_on_and_a_one_legged_one_falls_until_it_is_reset() {
    on_both(|new| {
        for state in [State::Animated, State::Active] {
            for (limb, falls) in [("upper_arm_l", false), ("shin_r", true), ("thigh_l", true)] {
                let mut world = new(Settings::default());
                let id = add_person(&mut world, "walk", state, Vec3::ZERO);
                world.ragdoll(id).unwrap().set_auto_recover(true);
                world.run(30).unwrap();
                let piece = world.ragdoll(id).unwrap().sever(limb).unwrap();
                let [rest, part] = after(&mut world, 300, [id, piece]);
                assert_eq!((rest.summary.fallen, rest.summary.center.y < 0.4), (falls, falls), "{state:?}, {limb}");
                assert!(falls || (rest.summary.state == state && rest.summary.left_behind.length() < 0.05));
                assert!(
                    part.summary.asleep && part.summary.center.y < 0.3 && part.summary.center.z < 2.5,
                    "{:?}",
                    part.summary
                );

                world.ragdoll(id).unwrap().reset().activate(0.0).unwrap();
                let [whole] = after(&mut world, 90, [id]);
                assert!(
                    !world.contains(piece)
                        && whole.bodies.iter().all(|body| !body.severed)
                        && whole.summary.center.y > 0.8
                );
            }
        }
    });
}

#[test]
fn a_one_armed_character_gets_up() {
    on_both(|new| {
        let mut world = new(Settings::default());
        let id = add_person(&mut world, "idle", State::Active, Vec3::ZERO);
        let mut ragdoll = world.ragdoll(id).unwrap();
        ragdoll.set_auto_recover(true).shove([0.0, 0.0, -400.0]).unwrap().sever("upper_arm_r").unwrap();
        let [last] = after(&mut world, 600, [id]);
        assert!(events_of(&mut world, id).contains(&EventKind::GotUp) && last.summary.center.y > 0.8);
    });
}

#[test]
fn a_joint_breaks_above_its_impulse_and_not_below() {
    on_both(|new| {
        let rig = humanoid();
        let forearm = rig.find_body("forearm_l").unwrap();
        // Hung by the forearm, the elbow bears the weight of all the rest.
        let load = (rig.mass() - rig.bodies()[forearm].mass()) * 9.81 * DT;
        for (share, breaks) in [(0.9, true), (1.1, false)] {
            let mut world = new(sleepless());
            let id = add(&mut world, &rig.to_builder().linear_damping(2.0).build().unwrap(), limp([0.0, 1.0, 0.0]));
            world.ragdoll(id).unwrap().grab(forearm, Spring::new([0.2, 3.0, 0.0], 5e3, 2e3, 900.0)).unwrap();
            world.run(300).unwrap();
            world.ragdoll(id).unwrap().set_break_impulse(forearm, share * load).unwrap();
            let (_, piece) = world.pieces(id).unwrap().next().unwrap();
            let [last] = after(&mut world, 60, [id]);
            assert_eq!((last.bodies[forearm].severed, last.summary.center.y < 1.0), (breaks, breaks));
            let events = events_of(&mut world, id);
            assert_eq!(severed_limbs(&events), if breaks { vec![(forearm, piece)] } else { vec![] });
            assert_eq!(events.iter().any(|kind| matches!(kind, EventKind::SpringBroke { .. })), breaks);
        }
    });
}

#[test]
fn a_hard_blow_takes_off_an_arm_with_its_sword_again_after_a_reset() {
    on_both(|new| {
        let mut world = new(Settings::default());
        let id = add_person(&mut world, "walk", State::Active, Vec3::ZERO);
        let prop = add(&mut world, &sword(), Spawn::at([0.0; 3]));
        world.ragdoll(id).unwrap().set_break_impulse("upper_arm_r", 20.0).unwrap();
        for _ in 0..2 {
            world.attach_prop(prop, id, Grip::limb("forearm_r").at([0.0, -0.5, 0.0])).unwrap();
            world.run(60).unwrap();
            assert_eq!(severed_limbs(&events_of(&mut world, id)), []);
            world.ragdoll(id).unwrap().impulse("upper_arm_r", [0.0, -80.0, 0.0]).unwrap();
            world.run(5).unwrap();
            let events: Vec<_> = world.events().map(|event| event.kind).collect();
            assert!(severed_limbs(&events).len() == 1 && events.contains(&EventKind::Dropped), "{events:?}");
            world.ragdoll(id).unwrap().reset().activate(0.0).unwrap();
        }
    });
}

#[test]
fn a_piece_can_be_thrown_shot_at_and_cut_again() {
    on_both(|new| {
        let (mut world, rig) = (new(space()), humanoid());
        let id = add(&mut world, &rig, Spawn::at([0.0; 3]).state(State::Animated).scale(2.0));
        let [upper, forearm] = ["upper_arm_l", "forearm_l"].map(|name| rig.find_body(name).unwrap());
        let arm = world.ragdoll(id).unwrap().sever(upper).unwrap();
        world.ragdoll(arm).unwrap().set_velocity([100.0, 0.0, 0.0], [0.0; 3]).unwrap();
        world.run(60).unwrap();
        let hand = world.ragdoll(arm).unwrap().set_velocity([0.0; 3], [0.0; 3]).unwrap().sever(forearm).unwrap();
        assert_eq!((world.severed_from(hand), world.ragdolls().count()), (Some(id), 1));
        let [rest, arm_now, hand_now] = after(&mut world, 0, [id, arm, hand]);
        let count = |reading: &RagdollReading| reading.bodies.iter().filter(|body| !body.severed).count();
        assert_eq!([&rest, &arm_now, &hand_now].map(count), [rig.bodies().len() - 2, 1, 1]);
        assert!((hand_now.summary.center.x - 100.0).abs() < 2.0);

        let toward =
            |reading: &RagdollReading| Ray::new(reading.bodies[forearm].position.with_z(5.0), Vec3::NEG_Z, 10.0);
        let hits = world.cast_rays(&[toward(&rest), toward(&hand_now)]).unwrap();
        world.run(0).unwrap();
        let hits: Vec<_> = hits.take().unwrap().iter().map(|hit| hit.map(|hit| (hit.ragdoll, hit.limb))).collect();
        assert_eq!(hits, [None, Some((hand, forearm))]);
        world.despawn(id).unwrap();
        assert!(!world.contains(arm) && !world.contains(hand));
        let again = world.spawn(id.rig(), limp([0.0; 3]).rotated(Quat::IDENTITY)).unwrap();
        assert_eq!(count(&after(&mut world, 1, [again])[0]), rig.bodies().len());
    });
}

#[test]
fn a_cut_that_cannot_be_is_refused() {
    let mut world: AnyWorld = Box::new(CpuWorld::new(Settings::default()).unwrap());
    let pool = world.add_rig(&humanoid(), 2).unwrap();
    let id = world.spawn(pool, Spawn::at([0.0; 3])).unwrap();
    let cloud = add(&mut world, &humanoid().to_particles().unwrap(), limp([6.0, 0.0, 0.0]));
    assert_refused(world.ragdoll(cloud).unwrap().sever(1), "particle ragdoll");
    let mut ragdoll = world.ragdoll(id).unwrap();
    assert_refused(ragdoll.sever("tail"), "unknown body `tail`");
    assert_refused(ragdoll.sever("pelvis"), "is the root");
    assert_refused(ragdoll.set_break_impulse("head", 0.0), "breaking impulse");
    let head = ragdoll.sever("head").unwrap();
    assert_eq!(ragdoll.sever("head").unwrap(), head);
    assert_refused(ragdoll.sever("shin_l"), "takes a slot");
    assert_refused(world.ragdoll(head).unwrap().recover(0.2), "severed piece");
}
