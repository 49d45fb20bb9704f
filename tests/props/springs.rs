//! Several springs at once, to the world, to colliders, and between ragdolls and props.

use sinew::glam::{DVec3, Quat, Vec3};
use sinew::{Collider, ColliderId, CpuWorld, EventKind, Grip, Prop, RagdollId, Settings, Spawn, Spring, State};

use crate::stage::*;
use crate::support::*;

fn strong(target: impl Into<sinew::Position>) -> Spring {
    Spring::new(target, 2e4, 2e3, 3000.0)
}

fn broken_springs(events: &[EventKind]) -> Vec<usize> {
    let number = |kind: &EventKind| if let EventKind::SpringBroke { spring, .. } = kind { Some(*spring) } else { None };
    events.iter().filter_map(number).collect()
}

#[test]
fn hung_by_both_forearms_each_is_at_its_target_until_one_lets_go() {
    on_both(|new| {
        let (mut world, rig) = (new(Settings::default()), humanoid());
        let id = add(&mut world, &rig, limp([0.0, 0.8, 0.0]));
        let hooks = [("forearm_l", DVec3::new(0.4, 2.8, 0.0)), ("forearm_r", DVec3::new(-0.4, 2.8, 0.0))];
        for (number, (limb, hook)) in hooks.into_iter().enumerate() {
            world.ragdoll(id).unwrap().hold(number, limb, strong(hook)).unwrap();
        }
        let misses = |world: &mut AnyWorld| {
            let [last] = after(world, 180, [id]);
            hooks.map(|(limb, hook)| last.bodies[rig.find_body(limb).unwrap()].position.distance(hook))
        };
        let both = misses(&mut world);
        println!("{both:?}");
        assert!(both.iter().all(|&miss| miss < 0.06), "{both:?}");
        world.ragdoll(id).unwrap().let_go(0).unwrap();
        let [left, right] = misses(&mut world);
        assert!(left > 0.5 && right < 0.06, "{left} and {right}");
    });
}

/// A corpse that turns in front of a wall, with a spear through its chest.
struct Speared {
    wall: ColliderId,
    corpse: RagdollId,
    spear: RagdollId,
    chest: usize,
    place: Vec3,
}

impl Speared {
    const WALL: Vec3 = Vec3::new(0.0, 3.0, -0.22);
    /// From the middle of the spear to the chest.
    const TIP: Vec3 = Vec3::new(0.0, -0.37, 0.0);

    fn new(world: &mut AnyWorld) -> Self {
        let rig = humanoid();
        let wall = world.add_collider(Collider::cuboid([3.0, 3.0, 0.1]).unwrap().at(Self::WALL)).unwrap();
        let corpse = add(world, &rig, limp([0.0, 1.0, 0.0]).spin([0.0, 0.0, 1.0]));
        let chest = rig.find_body("chest").unwrap();
        let place = rig.bodies()[chest].center() + Vec3::Y;
        let spear = add(world, &sword(), Spawn::at(place + Vec3::Z * 0.37).rotated(Quat::from_rotation_x(1.57)));
        Self { wall, corpse, spear, chest, place }
    }

    fn pin(target: Vec3) -> Spring {
        Spring::new(target, 1e5, 5e3, 1e4).holding_rotation(5e3, 300.0, 1500.0)
    }

    fn in_wall(&self) -> Spring {
        Self::pin(self.place - Self::WALL).on_collider(self.wall)
    }
}

#[test]
fn a_corpse_that_a_spear_pins_to_a_wall_stops_turning_and_sleeps() {
    on_both(|new| {
        let mut world = new(Settings::default());
        let speared @ Speared { wall, corpse, spear, chest, place } = Speared::new(&mut world);
        world.ragdoll(corpse).unwrap().grab(chest, speared.in_wall()).unwrap();
        let through = Grip::limb(chest).at(Vec3::Z * 0.37).rotated(Quat::from_rotation_x(1.57));
        world.attach_prop(spear, corpse, through.kept_at_death()).unwrap();
        let [last] = after(&mut world, 600, [corpse]);
        let (miss, turn) = (last.bodies[chest].position.distance(place.into()), last.bodies[chest].rotation);
        println!("{miss} m and {} rad out", turn.angle_between(Quat::IDENTITY));
        assert!(last.summary.asleep && miss < 0.03 && turn.angle_between(Quat::IDENTITY) < 0.1);

        world.remove_collider(wall).unwrap();
        let [last] = after(&mut world, 120, [corpse]);
        assert!(last.summary.center.y < 0.6);
        assert_eq!(broken_springs(&world.events().map(|event| event.kind).collect::<Vec<_>>()), [0]);
    });
}

#[test]
fn a_corpse_that_hangs_from_a_light_rod_swings_ever_less() {
    on_both(|new| {
        let mut world = new(Settings::default());
        let speared @ Speared { corpse, spear, chest, place, .. } = Speared::new(&mut world);
        world.ragdoll(spear).unwrap().grab(0, speared.in_wall().at(Speared::TIP)).unwrap();
        world.ragdoll(corpse).unwrap().grab(chest, Speared::pin(Speared::TIP).on_prop(spear)).unwrap();
        world.run(120).unwrap();
        let mut fastest_before = 0.6;
        for _ in 0..4 {
            let mut fastest = 0.0f32;
            for _ in 0..60 {
                let [corpse, spear] = after(&mut world, 5, [corpse, spear]);
                assert_eq!(corpse.summary.asleep, spear.summary.asleep);
                assert!(corpse.bodies[chest].position.distance(place.into()) < 0.06);
                fastest = corpse.bodies.iter().map(|body| body.spin.length()).fold(fastest, f32::max);
            }
            assert!(fastest < fastest_before, "{fastest} rad/s after {fastest_before}");
            fastest_before = fastest;
        }
    });
}

#[test]
fn a_spring_breaks_at_its_force_and_says_so() {
    on_both(|new| {
        for (force, breaks) in [(90.0, true), (130.0, false)] {
            let mut world = new(Settings::default());
            let id = add(&mut world, &crate_of(10.0), Spawn::at([0.0, 2.0, 0.0]));
            let spring = Spring::new([0.0, 2.0, 0.0], 2e3, 600.0, 1e3).breaking_at(force);
            world.ragdoll(id).unwrap().hold(3, 0, spring).unwrap();
            let [last] = after(&mut world, 150, [id]);
            let wanted = if breaks { f64::from(HALF) } else { 2.0 - 98.1 / 2e3 };
            assert!((place_of(&last).y - wanted).abs() < 0.008, "{force} N: {}", place_of(&last));
            assert_eq!(broken_springs(&events_of(&mut world, id)), if breaks { vec![3] } else { vec![] });
        }
    });
}

#[test]
fn a_spring_between_two_keeps_their_momentum_near_or_far_from_each_other() {
    on_both(|new| {
        for crowd_contact in [true, false] {
            let (rig, weight) = (undamped(&humanoid()), crate_of(30.0));
            let mut world =
                new(settings(|own| (own.gravity, own.floor, own.crowd_contact) = ([0.0; 3], None, crowd_contact)));
            let person = add(&mut world, &rig, limp([0.0; 3]));
            let prop = add(&mut world, &weight, Spawn::at([6.0, 1.0, 0.0]).velocity([0.0, 0.0, 1.0]));
            let spring = Spring::new([-HALF, 0.0, 0.0], 2e3, 500.0, 300.0).on_prop(prop);
            world.ragdoll(person).unwrap().grab("forearm_l", spring).unwrap();
            let [person, prop] = after(&mut world, 300, [person, prop]);
            let total = momentum(&rig, &person.bodies) + momentum(&weight, &prop.bodies);
            let forearm = person.bodies[rig.find_body("forearm_l").unwrap()].position;
            assert!(total.abs_diff_eq(Vec3::Z * 30.0, 0.1), "{total}");
            assert!(forearm.distance(prop.bodies[0].point([-HALF, 0.0, 0.0])) < 0.1);
        }
    });
}

#[test]
fn one_character_drags_another() {
    on_both(|new| {
        for state in [State::Animated, State::Active] {
            let (mut world, rig) = (new(Settings::default()), humanoid());
            let lying = limp([0.3, 0.15, -2.0]).rotated(Quat::from_rotation_x(1.57));
            let corpse = add(&mut world, &rig, lying);
            world.run(90).unwrap();
            let walker = add_person(&mut world, "walk", state, Vec3::ZERO);
            world.ragdoll(walker).unwrap().set_toughness(20.0).unwrap();
            let hand =
                Spring::new([0.0, -0.15, 0.0], 5e3, 500.0, 700.0).on_limb(walker, rig.find_body("forearm_l").unwrap());
            world.ragdoll(corpse).unwrap().grab("forearm_l", hand).unwrap();
            let [walker, corpse] = after(&mut world, 240, [walker, corpse]);
            println!("{state:?}: {} and {}", walker.summary.center, corpse.summary.center);
            assert!(!walker.summary.fallen && corpse.summary.center.z > 1.0);
            assert!(walker.summary.center.distance(corpse.summary.center) < 2.0);
        }
    });
}

#[test]
fn what_hangs_from_a_collider_rides_with_it_and_weighs_on_it() {
    on_both(|new| {
        let mut world = new(Settings::default());
        let hook = world.add_collider(Collider::sphere(0.05).unwrap().at([0.0, 3.0, 0.0])).unwrap();
        let id = add(&mut world, &Prop::sphere(0.1, 10.0).rig().unwrap(), Spawn::at([0.5, 3.0, 0.0]));
        world.ragdoll(id).unwrap().grab(0, strong([0.5, 0.0, 0.0]).on_collider(hook)).unwrap();
        assert!(after(&mut world, 90, [id])[0].summary.asleep);
        world.set_collider_velocity(hook, [0.0, 0.0, 1.0], [0.0; 3]).unwrap();
        world.run(60).unwrap();
        let impulses = world.read_collider_impulses().unwrap();
        let [last] = after(&mut world, 60, [id]);
        assert!(place_of(&last).distance(DVec3::new(0.5, 3.0, 2.0)) < 0.01, "{}", place_of(&last));
        let felt = impulses.take().unwrap()[0];
        assert!(felt.linear.abs_diff_eq(Vec3::NEG_Y * 98.1, 1.0) && (felt.angular.z + 49.05).abs() < 1.0, "{felt:?}");
    });
}

#[test]
fn a_spring_turns_a_prop_to_the_rotation_that_it_is_given() {
    on_both(|new| {
        let mut world = new(Settings::default());
        let (id, wanted) = (add(&mut world, &sword(), Spawn::at([0.0, 2.0, 0.0])), Quat::from_rotation_z(1.5));
        let spring = strong([0.0, 1.6, 0.0]).at([0.0, -0.4, 0.0]).holding_rotation(600.0, 30.0, 100.0).rotated(wanted);
        world.ragdoll(id).unwrap().grab(0, spring).unwrap();
        let [last] = after(&mut world, 60, [id]);
        // Its weight turns it further, by its torque over the stiffness.
        let sag = last.bodies[0].rotation.angle_between(wanted);
        assert!((sag - 1.5 * 9.81 * 0.4 / 600.0).abs() < 0.003, "{sag}");
    });
}

#[test]
fn a_spring_that_cannot_be_is_refused_and_changes_nothing() {
    let mut world: AnyWorld = Box::new(CpuWorld::new(Settings::default()).unwrap());
    let id = add(&mut world, &humanoid(), Spawn::at([0.0; 3]).state(State::Animated));
    let other = add(&mut world, &crate_of(1.0), Spawn::at([3.0, HALF, 0.0]));
    let cloud = add(&mut world, &humanoid().to_particles().unwrap(), limp([6.0, 0.0, 0.0]));
    let (spring, mut ragdoll) = (strong([0.0; 3]), world.ragdoll(id).unwrap());
    assert_refused(ragdoll.hold(4, "head", spring), "there is no spring 4");
    assert_refused(ragdoll.let_go(4), "there is no spring 4");
    assert_refused(ragdoll.hold(1, "tail", spring), "unknown body `tail`");
    assert_refused(ragdoll.hold(1, "head", spring.on_limb(other, 1)), "1 is not below 1");
    assert_refused(ragdoll.hold(1, "head", spring.on_limb(id, 1)), "another ragdoll");
    assert_refused(ragdoll.hold(1, "head", spring.on_limb(cloud, 1)), "with joints");
    assert_refused(ragdoll.hold(1, "head", spring.breaking_at(4000.0)), "never reached");
    assert_refused(ragdoll.hold(1, "head", spring.holding_rotation(f32::NAN, 1.0, 1.0)), "angular stiffness");
    assert_refused(ragdoll.hold(1, "head", spring.rotated(Quat::IDENTITY)), "no torque");
    assert_refused(world.ragdoll(cloud).unwrap().hold(1, 0, spring), "particle ragdoll");
    assert_eq!(after(&mut world, 2, [id])[0].summary.state, State::Animated);
}
