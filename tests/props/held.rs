//! Props in the hand.

use sinew::glam::{Quat, Vec3};
use sinew::{
    Bones, Character, Clip, CpuWorld, EventKind, Grip, HitTarget, Interpolation, Playback, Prop, RagdollId, Settings,
    Spawn, Spring, State, Track,
};

use crate::stage::*;
use crate::support::*;

const IN_HAND: Vec3 = Vec3::new(0.0, -0.55, 0.0);

fn arm(world: &mut AnyWorld, holder: RagdollId) -> RagdollId {
    let prop = add(world, &sword(), Spawn::at([50.0, 9.0, 0.0]));
    world.attach_prop(prop, holder, Grip::limb("forearm_r").at(IN_HAND)).unwrap();
    prop
}

#[test]
fn a_sword_stays_in_the_hand_of_a_runner_and_flies_on_when_dropped() {
    on_both(|new| {
        for state in [State::Animated, State::Active] {
            let mut world = new(Settings::default());
            let holder = add_person(&mut world, "run", state, Vec3::ZERO);
            let (prop, forearm) = (arm(&mut world, holder), humanoid().find_body("forearm_r").unwrap());
            for _ in 0..30 {
                let [holder, prop] = after(&mut world, 4, [holder, prop]);
                assert!(place_of(&prop).distance(holder.bodies[forearm].point(IN_HAND)) < 1e-4);
                assert!(
                    holder.summary.state == state && holder.summary.left_behind.length() < 0.05,
                    "{:?}",
                    holder.summary
                );
            }
            let [held] = after(&mut world, 0, [prop]);
            world.drop_prop(prop).unwrap();
            let [dropped] = after(&mut world, 2, [prop]);
            let gained = dropped.summary.velocity - held.summary.velocity;
            assert!(
                held.summary.velocity.length() > 1.0 && gained.abs_diff_eq(Vec3::NEG_Y * 9.81 * 2.0 * DT, 0.1),
                "{gained}"
            );
            assert!(place_of(&after(&mut world, 180, [prop])[0]).y < 0.1);
        }
    });
}

#[test]
fn an_animated_attacker_reports_its_hit_on_an_animated_victim() {
    on_both(|new| {
        for wake_speed in [Settings::default().reactions.wake_speed, None] {
            let (mut world, rig) = (new(settings(|settings| settings.reactions.wake_speed = wake_speed)), humanoid());
            let pool = world.add_rig(&rig, 2).unwrap();
            let shoulder = rig.bodies()[rig.find_body("upper_arm_r").unwrap()].bone();
            let raised = [3.0, 3.0, 1.9, 0.8].map(|angle| Quat::from_rotation_x(-angle));
            let swing = Track::rotation(shoulder, Interpolation::Linear, [0.0, 0.2, 0.3, 0.4], raised);
            let swing = world.add_clip(pool, &Clip::new("swing", rig.skeleton(), [swing]).unwrap()).unwrap();
            let spawn = |place: [f32; 3]| Spawn::at(place).state(State::Animated);
            let attacker = world.spawn(pool, spawn([0.0; 3]).playing(Playback::new(swing).once())).unwrap();
            let victim = world.spawn(pool, spawn([-0.1, 0.0, 1.1])).unwrap();
            let prop = arm(&mut world, attacker);
            let [attacker, struck] = after(&mut world, 30, [attacker, victim]);
            let speed_on_victim = |kind: &EventKind| match *kind {
                EventKind::Impact { target: HitTarget::Ragdoll { ragdoll, .. }, speed, .. } if ragdoll == victim => {
                    speed
                }
                _ => 0.0,
            };
            let speed = events_of(&mut world, prop).iter().map(speed_on_victim).fold(0.0, f32::max);
            assert!(speed > 5.0 && attacker.summary.state == State::Animated, "{speed} m/s");
            assert_eq!(struck.summary.activations, u32::from(wake_speed.is_some()));
        }
    });
}

#[test]
fn death_drops_a_sword_and_keeps_a_strapped_shield_above_the_floor() {
    on_both(|new| {
        let (mut world, rig) = (new(Settings::default()), humanoid());
        let board = world.add_rig(&Prop::cuboid([0.02, 0.35, 0.25], 4.0).rig().unwrap(), 8).unwrap();
        let (blades, pool) = (world.add_rig(&sword(), 8).unwrap(), world.add_rig(&rig, 8).unwrap());
        let mut random = Random(5);
        for lane in 0..8 {
            let holder = world.spawn(pool, Spawn::at(grid_place(lane, 8, 6.0))).unwrap();
            let [shield, blade] = [board, blades].map(|rig| world.spawn(rig, Spawn::at([0.0; 3])).unwrap());
            world.attach_prop(shield, holder, Grip::limb("forearm_l").at([0.08, 0.0, 0.0]).kept_at_death()).unwrap();
            world
                .attach_prop(
                    blade,
                    holder,
                    Grip::limb("forearm_r").at([0.0, -0.2, 0.4]).rotated(Quat::from_rotation_x(1.57)),
                )
                .unwrap();
            world.ragdoll(holder).unwrap().kill(0.2).unwrap().shove(random.direction().with_y(0.0) * 100.0).unwrap();
        }
        let last = run_and_read(&mut world, 480);
        let dropped: Vec<_> = world.events().filter(|event| event.kind == EventKind::Dropped).collect();
        assert!(dropped.len() == 8 && dropped.iter().all(|event| event.ragdoll.rig() == blades));
        let board = world.rig(board).unwrap();
        let deepest = last[..8].iter().map(|shield| lowest(board, &shield.bodies)).fold(0.0, f64::min);
        let asleep = share_of(&last, |reading| reading.summary.asleep);
        println!("{deepest} m deep, {asleep} asleep");
        assert!(deepest > -0.02 && asleep == 1.0);
        let forearm = rig.find_body("forearm_l").unwrap();
        assert!(
            last[..8]
                .iter()
                .zip(&last[16..])
                .all(|(shield, holder)| place_of(shield).distance(holder.bodies[forearm].position) < 0.09)
        );
    });
}

#[test]
fn a_two_handed_grip_keeps_the_second_hand_on_the_weapon() {
    on_both(|new| {
        let (mut world, rig) = (new(Settings::default()), humanoid());
        let holder = add_person(&mut world, "idle", State::Active, Vec3::ZERO);
        let prop = add(&mut world, &sword(), Spawn::at([0.0; 3]));
        let across = Grip::limb("forearm_r").at([0.3, -0.15, 0.15]).rotated(Quat::from_rotation_z(1.57));
        world.attach_prop(prop, holder, across).unwrap();
        let wrist = Vec3::NEG_Y * 0.15;
        world
            .ragdoll(holder)
            .unwrap()
            .grab("forearm_l", Spring::new([0.0; 3], 2e4, 500.0, 400.0).at(wrist).on_prop(prop))
            .unwrap();
        let [holder, prop] = after(&mut world, 120, [holder, prop]);
        let miss = holder.bodies[rig.find_body("forearm_l").unwrap()].point(wrist).distance(place_of(&prop));
        assert!(miss < 0.05 && !holder.summary.fallen, "{miss} m");
    });
}

#[test]
fn a_prop_on_a_bone_is_drawn_at_that_bones_socket() {
    let Some(character) = corpus_character(QUATERNIUS) else { return };
    let (bone, offset) = ("DEF-hand.R", Vec3::new(0.0, 0.1, 0.3));
    let (socket, prop_rig) = (character.rig().socket(bone).unwrap(), Character::mannequin(&sword()));
    on_both(|new| {
        for state in [State::Animated, State::Active] {
            let mut world = new(Settings::default());
            let pool = world.add_rig(character.rig(), 1).unwrap();
            let clip = world.add_clip(pool, character.clip("Sword_Attack").unwrap()).unwrap();
            let holder = world.spawn(pool, Spawn::at([900.0, 0.0, 0.0]).scale(1.5).state(state).playing(clip)).unwrap();
            let prop = add(&mut world, prop_rig.rig(), Spawn::at([0.0; 3]));
            world.attach_prop(prop, holder, Grip::bone(bone).at(offset)).unwrap();
            for _ in 0..12 {
                let bones = world.read_bones(&[holder, prop], Bones::default()).unwrap();
                let [simulated] = after(&mut world, 5, [prop]);
                let bones = bones.take().unwrap();
                let [hand, shown] = [(0, socket), (1, prop_rig.rig().socket("capsule").unwrap())]
                    .map(|(index, socket)| bones.iter().nth(index).unwrap().socket(&socket).unwrap());
                assert!(
                    shown.0.distance(hand.0 + (hand.1 * offset * 1.5).as_dvec3()) < 1e-3
                        && shown.1.angle_between(hand.1) < 2e-3
                );
                // The picture has the clip's own joints, and the bodies have the rig's.
                assert!(shown.0.distance(place_of(&simulated)) < 0.15, "{} m", shown.0.distance(place_of(&simulated)));
            }
        }
    });
}

#[test]
fn a_grip_that_cannot_be_is_refused() {
    let mut world: AnyWorld = Box::new(CpuWorld::new(Settings::default()).unwrap());
    let person = add(&mut world, &humanoid(), Spawn::at([0.0; 3]));
    let prop = add(&mut world, &sword(), Spawn::at([2.0; 3]));
    assert_refused(world.attach_prop(person, person, Grip::limb(0)), "`Prop`");
    assert_refused(world.attach_prop(prop, prop, Grip::limb(0)), "holder");
    assert_refused(world.attach_prop(prop, person, Grip::limb("tail")), "unknown body `tail`");
    assert_refused(world.attach_prop(prop, person, Grip::bone("tail")), "unknown bone `tail`");
    assert_refused(world.attach_prop(prop, person, Grip::limb(0).at([f32::NAN; 3])), "position of a grip");
    assert_refused(humanoid().socket("tail"), "unknown bone `tail`");
    world.attach_prop(prop, person, Grip::limb(0)).unwrap();
    world.run(1).unwrap();
    world.despawn(person).unwrap();
    world.run(1).unwrap();
    assert!(events_of(&mut world, prop).contains(&EventKind::Dropped));
}
