//! Falling, resting and freezing.

use sinew::glam::{DVec3, Quat, Vec3};
use sinew::{CpuWorld, EventKind, GpuWorld, ParticleTuning, RagdollReading, Rig, Settings, Spawn, State};

use crate::support::*;
use crate::{apart, corpus_rigs, positions, preset, stretch};

/// One that stands, and others that are thrown tumbling from 1 m.
fn thrown(make: &dyn Fn(Settings) -> AnyWorld, settings: Settings, rig: &Rig, count: u32) -> AnyWorld {
    let (mut world, mut random) = (make(settings), Random(3));
    let pool = world.add_rig(rig, count).unwrap();
    world.spawn(pool, Spawn::at([0.0; 3])).unwrap();
    for _ in 1..count {
        world.spawn(pool, tumbling(rig, Vec3::Y, &mut random).velocity(random.direction() * 3.0)).unwrap();
    }
    world
}

#[test]
fn every_rig_falls_and_freezes_within_eight_seconds_in_shape() {
    on_both(|make| {
        for tuning in [ParticleTuning::EARTH, ParticleTuning::TESSERACT] {
            for rig in corpus_rigs().iter().chain([&preset()]) {
                let mut world = thrown(make, settings(|settings| settings.particles = tuning.clone()), rig, 64);
                let readings = run_and_read(&mut world, 480);
                let worst = |measure: &dyn Fn(&RagdollReading) -> f64| readings.iter().map(measure).fold(0.0, f64::max);
                let (seconds, stretch) = (worst(&|r| r.summary.simulated_time), worst(&|r| stretch(rig, r)));
                let (depth, height) = (worst(&|r| -lowest(rig, &r.bodies)), worst(&|r| r.summary.center.y));
                println!(
                    "{} particles: {seconds:.2} s, {:.1}%, centre {height:.2} m",
                    rig.bodies().len(),
                    stretch * 100.0
                );
                assert!(readings.iter().all(|reading| reading.summary.asleep && reading.summary.contacts > 0));
                assert!(stretch < 0.05 && depth < 1e-5 && height < 0.45);
            }
        }
    });
}

/// The angle by which a knee or an elbow is bent, negative for the wrong way.
fn flexion(rig: &Rig, places: &[DVec3], names: [&str; 4], side: &str) -> f64 {
    let [root, outer, inner, end] = names.map(|name| places[rig.find_body(&format!("{name}_{side}")).unwrap()]);
    let (middle, leftward) =
        (outer.midpoint(inner), (outer - inner).normalize() * if side == "l" { 1.0 } else { -1.0 });
    let [upper, lower] = [middle - root, end - middle].map(|limb| limb.reject_from(leftward));
    let backward = upper.cross(lower).dot(leftward).atan2(upper.dot(lower)).to_degrees();
    let flexion = if names[0] == "thigh" { backward } else { -backward };
    if flexion < -120.0 { flexion + 360.0 } else { flexion }
}

/// How far the nearest elbow or hand is from the line up the middle of the trunk.
fn clearance(rig: &Rig, places: &[DVec3]) -> f64 {
    let at = |name: &str| places[rig.find_body(name).unwrap()];
    let spine = [at("thigh_l").midpoint(at("thigh_r")), at("chest"), at("neck")];
    let distance = |point: DVec3, a: DVec3, b: DVec3| {
        point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
    };
    let limbs = ["hand_l", "hand_r", "elbow_l", "elbow_r", "forearm_l", "forearm_r"].map(at);
    limbs
        .iter()
        .flat_map(|&limb| spine.windows(2).map(move |part| distance(limb, part[0], part[1])))
        .fold(1.0, f64::min)
}

#[test]
fn knees_and_elbows_bend_one_way_and_arms_stay_out_of_the_trunk() {
    on_both(|make| {
        let rig = preset();
        let mut world = thrown(make, Settings::default(), &rig, 128);
        let (mut least, mut most, mut nearest) = (0.0f64, 0.0f64, 1.0f64);
        for _ in 0..180 {
            for places in run_and_read(&mut world, 1).iter().map(positions) {
                for names in [["thigh", "shin", "knee", "foot"], ["upper_arm", "forearm", "elbow", "hand"]] {
                    for angle in ["l", "r"].map(|side| flexion(&rig, &places, names, side)) {
                        (least, most) = (least.min(angle), most.max(angle));
                    }
                }
                nearest = nearest.min(clearance(&rig, &places));
            }
        }
        println!("flexion from {least:.1} to {most:.1} degrees; {nearest:.3} m from the spine");
        assert!(least > -8.0 && (90.0..170.0).contains(&most));
        assert!(nearest > 0.11, "that is the radius of the chest");
    });
}

#[test]
fn a_body_settles_alike_ten_kilometres_away() {
    on_both(|make| {
        let mut world = make(Settings::default());
        let pool = world.add_rig(&preset(), 2).unwrap();
        let far = DVec3::new(10_000.0, 0.0, -10_000.0);
        for offset in [DVec3::ZERO, far] {
            let spawn = Spawn::at(offset + DVec3::new(0.3, 1.0, 0.1)).velocity([9.0, 3.0, 0.0]).spin([1.0, 2.0, 3.0]);
            world.spawn(pool, spawn).unwrap();
        }
        let readings = run_and_read(&mut world, 480);
        let brought_back: Vec<DVec3> = positions(&readings[1]).iter().map(|position| position - far).collect();
        assert!(readings[0].summary.asleep && readings[0].summary.center.x > 5.0);
        assert!(apart(&positions(&readings[0]), &brought_back) < 1e-6);
    });
}

#[test]
fn a_body_settles_alike_at_any_frame_rate_and_a_stall_buys_no_burst() {
    let settled = |frame: f32| {
        let mut world = CpuWorld::new(Settings::default()).unwrap();
        let pool = world.add_rig(&preset(), 1).unwrap();
        let id = world.spawn(pool, Spawn::at([0.0, 1.0, 0.0]).spin([2.0, 0.0, 1.0])).unwrap();
        while world.steps() < 480 {
            assert!(world.advance(frame).unwrap() <= world.settings().max_steps_per_frame);
        }
        let readback = world.read_ragdolls(&[id]).unwrap();
        world.step();
        readback.take().unwrap().remove(0)
    };
    let usual = settled(1.0 / 60.0);
    assert!(usual.summary.asleep);
    for frame in [1.0 / 144.0, 1.0 / 23.0, 10.0] {
        assert_eq!(settled(frame), usual);
    }
}

#[test]
fn substeps_keep_to_their_bounds_and_cap() {
    let mut tuning = ParticleTuning::TESSERACT;
    assert_eq!([0.001, 0.01, 1.0 / 60.0, 0.02, 0.1].map(|step| tuning.substeps(step)), [1, 1, 2, 2, 10]);
    (tuning.min_substep, tuning.max_substeps) = (0.009, 4);
    assert_eq!([1.0 / 60.0, 0.1].map(|step| tuning.substeps(step)), [1, 4]);
    tuning.max_substep = 0.001;
    let error = CpuWorld::new(settings(|settings| settings.particles = tuning)).err().unwrap();
    assert!(error.to_string().contains("longest particle substep"), "{error}");
}

#[test]
fn a_frozen_body_is_not_stepped_until_a_blow_wakes_it() {
    on_both(|make| {
        let mut world = thrown(make, Settings::default(), &preset(), 2);
        let frozen = run_and_read(&mut world, 480);
        let kinds: Vec<EventKind> = world.events().map(|event| event.kind).collect();
        assert_eq!(kinds.iter().filter(|kind| **kind == EventKind::FellAsleep).count(), 2);
        assert!(kinds.iter().any(|kind| matches!(kind, EventKind::Impact { speed, .. } if *speed > 3.0)));
        assert_eq!((frozen[0].summary.state, world.statistics().awake), (State::Limp, 0));
        assert_eq!(run_and_read(&mut world, 30), frozen);

        world.ragdoll(frozen[0].summary.ragdoll).unwrap().shove([0.0, 300.0, 0.0]).unwrap();
        let after = run_and_read(&mut world, 15);
        assert!(after[0].summary.center.y > frozen[0].summary.center.y + 0.3);
        assert_eq!((after[0].summary.contacts, &after[1]), (0, &frozen[1]));
        assert_eq!(world.events().next().map(|event| event.kind), Some(EventKind::Woke));
    });
}

#[test]
fn any_size_falls_to_its_own_floor() {
    on_both(|make| {
        for scale in [0.25f32, 4.0] {
            let (rig, mut world) = (preset().scaled(scale).unwrap(), make(Settings::default()));
            let pool = world.add_rig(&rig, 1).unwrap();
            let id = world.spawn(pool, Spawn::at([0.0; 3]).rotated(Quat::from_rotation_x(0.3))).unwrap();
            world.ragdoll(id).unwrap().set_floor(Some(-3.0)).unwrap();
            let reading = first_after(&mut world, 480);
            assert!(reading.summary.asleep && stretch(&rig, &reading) < 0.05, "{scale}: {}", stretch(&rig, &reading));
            assert!((lowest(&rig, &reading.bodies) + 3.0).abs() < 1e-4);
        }
    });
}

#[test]
fn a_hundred_thousand_fit_the_default_limits() {
    let Some(gpu) = gpu() else { return };
    let mut world = GpuWorld::new(&gpu.device, &gpu.queue, Settings::default()).unwrap();
    let largest = world.largest_capacity(&preset());
    println!("the largest capacity is {largest}");
    assert!(largest >= 100_000);
    assert!(world.add_rig(&preset(), largest + 1).is_err());
}
