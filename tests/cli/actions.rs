//! Each action of the scene file.

use sinew::glam::DVec3;

use crate::support::{Folder, SPACE, Trace, numbers, trace_of};

fn event(at: f64, action: &str, arguments: &str) -> String {
    format!("\n[[event]]\nat = {at}\nragdoll = 0\naction = \"{action}\"\n{arguments}\n")
}

fn in_space(state: &str, events: &str) -> Trace {
    trace_of(&format!("seconds = 0.5\n{SPACE}state = \"{state}\"{events}"))
}

#[test]
fn an_impulse_applies_just_before_its_step() {
    // 0.11 s is step 6.6, so step 7, which the eighth line is the first to show.
    let trace = in_space("limp", &event(0.11, "impulse", "limb = \"chest\"\nimpulse = [0, 0, 40]"));
    assert!(trace.momentum(7, 0).length() < 1e-3);
    assert!(trace.momentum(8, 0).distance(DVec3::Z * 40.0) < 0.4);

    let first = in_space("limp", &event(0.0, "impulse", "limb = \"chest\"\nimpulse = [0, 0, 40]"));
    assert!(first.momentum(0, 0).length() < 1e-3 && first.momentum(1, 0).z > 39.0);
}

#[test]
fn an_animated_ragdoll_ignores_an_impulse_and_wakes_at_a_hit() {
    let trace = in_space("animated", &event(0.1, "impulse", "limb = \"chest\"\nimpulse = [0, 0, 40]"));
    assert!(trace.state(30, 0) == "animated" && trace.momentum(30, 0).length() < 1e-3);
    for place in ["limb = \"head\"", "point = [0, 1.3, 0]", ""] {
        let trace = in_space("animated", &event(0.1, "hit", &format!("impulse = [30, 0, 0]\n{place}")));
        assert!(trace.state(30, 0) != "animated" && trace.has_event("state_changed", 0));
        assert!(trace.momentum(10, 0).distance(DVec3::X * 30.0) < 0.3, "{place}");
        let [head, foot] = ["head", "foot_l"].map(|limb| trace.position(10, 0, limb).x - trace.position(0, 0, limb).x);
        assert_eq!((head - foot).abs() < 1e-3, place.is_empty(), "only a shove moves all alike: {head}, {foot}");
    }
}

#[test]
fn an_explosion_falls_off_linearly() {
    let blast = "\n[[event]]\nat = 0.1\naction = \"explode\"\nposition = [-2, 1, 0]\nradius = 4\nimpulse = 100";
    let trace = in_space("limp", &format!("\n[[ragdoll]]\nposition = [3, 0, 0]{blast}"));
    assert!((trace.momentum(10, 0).x - 50.0).abs() < 1.0 && trace.momentum(10, 1).length() < 0.1);
}

#[test]
fn activate_and_recover_blend() {
    let events = event(0.1, "activate", "blend = 0.2") + &event(0.5, "recover", "blend = 0.3");
    let trace = trace_of(&format!("seconds = 1\n[[ragdoll]]\nstate = \"animated\"{events}"));
    let states = [6, 10, 25, 35, 60].map(|line| trace.state(line, 0));
    assert_eq!(states, ["animated", "blending_in", "active", "blending_out", "animated"]);
}

#[test]
fn a_fallen_ragdoll_stays_down_until_it_recovers() {
    let fall = event(0.1, "hit", "impulse = [0, 0, 500]") + &event(4.0, "recover", "blend = 0.3");
    let trace = trace_of(&format!("seconds = 8\n[[ragdoll]]{fall}"));
    assert!(trace.position(240, 0, "head").y < 0.6);
    assert!(
        trace.position(480, 0, "head").y > 1.5 && trace.state(480, 0) == "animated" && trace.has_event("got_up", 0)
    );
}

#[test]
fn strength_weakens_one_joint_or_all() {
    let head_after = |arguments: &str| {
        let scene = format!("seconds = 2\n[[ragdoll]]\nassist = 0{}", event(0.1, "strength", arguments));
        trace_of(&scene).position(120, 0, "head").y
    };
    assert!(head_after("value = 0") < 1.0);
    assert!(head_after("value = 0\nlimb = \"forearm_l\"") > 1.5);
}

#[test]
fn a_drag_lifts_until_it_ends_and_a_later_one_outlasts_it() {
    let drag = |at: f64, until: f64| {
        let spring = "limb = \"forearm_l\"\ntarget = [0, 4, 0]\nstiffness = 5000\ndamping = 600\nmax_force = 1500";
        event(at, "drag", &format!("{spring}\nuntil = {until}"))
    };
    let trace = trace_of(&format!("seconds = 4.5\n[[ragdoll]]\nstate = \"limp\"{}{}", drag(0.0, 1.0), drag(0.5, 3.0)));
    assert!((trace.position(180, 0, "forearm_l").y - 3.86).abs() < 0.15);
    assert!(trace.position(270, 0, "pelvis").y < 0.6);
}

#[test]
fn a_despawned_ragdoll_is_null_and_the_others_keep_their_places() {
    let trace = in_space("limp", &format!("\n[[ragdoll]]\nposition = [5, 0, 0]{}", event(0.1, "despawn", "")));
    assert!(!trace.lines[6]["ragdolls"][0].is_null() && trace.lines[7]["ragdolls"][0].is_null());
    assert!((trace.position(30, 1, "pelvis").x - 5.0).abs() < 0.05);
}

#[test]
fn a_knock_out_passes_and_play_changes_the_clip() {
    let trace = in_space("active", &event(0.1, "knock_out", "seconds = 0.2"));
    assert!(trace.state(10, 0) == "limp" && trace.has_event("knocked_out", 0) && trace.has_event("came_to", 0));

    let trace = in_space("animated", &event(0.0, "play", "clip = \"run\"\nblend = 0\nmove = [0, 0, 3]"));
    assert!((trace.position(30, 0, "pelvis").z - 1.5).abs() < 0.15);
    assert!((trace.position(30, 0, "foot_l") - trace.position(30, 0, "foot_r")).z.abs() > 0.05);
}

#[test]
fn two_springs_hold_at_once_and_each_ends_by_itself() {
    let drag = |spring: u32, limb: &str, x: f64, until: f64| {
        let keys = format!("limb = \"{limb}\"\ntarget = [{x}, 2.8, 0]\nspring = {spring}\nuntil = {until}");
        event(0.0, "drag", &format!("{keys}\nstiffness = 20000\ndamping = 2000\nmax_force = 3000"))
    };
    let drags = drag(0, "forearm_l", 0.4, 2.0) + &drag(3, "forearm_r", -0.4, 9.0);
    let trace = trace_of(&format!("seconds = 4\n[[ragdoll]]\nstate = \"limp\"{drags}"));
    let misses = |line: usize| {
        [("forearm_l", 0.4), ("forearm_r", -0.4)]
            .map(|(limb, x)| trace.position(line, 0, limb).distance(DVec3::new(x, 2.8, 0.0)))
    };
    assert!(misses(120).iter().all(|&miss| miss < 0.06), "{:?}", misses(120));
    assert!(misses(240)[0] > 0.5 && misses(240)[1] < 0.06, "{:?}", misses(240));
}

#[test]
fn a_severed_arm_stays_among_its_ragdolls_bodies() {
    let events = event(0.1, "hit", "impulse = [0, 0, 140]") + &event(0.2, "sever", "limb = \"upper_arm_l\"");
    let trace = in_space("limp", &events);
    assert!(trace.has_event("severed", 0) && trace.momentum(30, 0).distance(DVec3::Z * 140.0) < 1.4);
    assert!(trace.lines[30].get("colliders").is_none());

    let trace = trace_of(&format!("seconds = 2\n[[ragdoll]]{}", event(0.2, "sever", "limb = \"upper_arm_l\"")));
    assert!(trace.position(120, 0, "forearm_l").y < 0.2 && trace.position(120, 0, "forearm_r").y > 0.8);
}

#[test]
fn a_collider_with_a_mass_is_a_prop_that_can_be_held() {
    let ball = |keys: &str| format!("\n[[collider]]\nshape = \"sphere\"\nradius = 0.1\n{keys}");
    let colliders = ball("position = [5, 1, 0]")
        + &ball("position = [0, 1.3, -1]\nmass = 2\nvelocity = [0, 0, 8]\nuntil = 0.9")
        + &ball("position = [9, 1, 0]\nmass = 0.5");
    let events = event(0.1, "attach", "collider = 2\nlimb = \"head\"\nposition = [0, 0.3, 0]")
        + &event(0.5, "drop", "collider = 2");
    let trace = trace_of(&format!("seconds = 1.5{colliders}\n[[ragdoll]]{events}"));
    let prop = |line: usize, index: usize| numbers(&trace.lines[line]["colliders"][index]);
    assert!(trace.lines[0]["colliders"][0].is_null() && trace.lines[60]["colliders"][1].is_null());
    assert_eq!(prop(0, 1)[7..], [0.0, 0.0, 8.0, 0.0, 0.0, 0.0]);
    assert!(prop(15, 1)[9] < 2.0, "{:?}", prop(15, 1));
    assert!((DVec3::from_slice(&prop(25, 2)).distance(trace.position(25, 0, "head")) - 0.3).abs() < 1e-3);
    let mut events = trace.lines.iter().flat_map(|line| line["events"].as_array().unwrap());
    assert!(events.any(|event| event["target"] == serde_json::json!({"kind": "collider", "collider": 1})));
    let mut of_props = trace.lines.iter().flat_map(|line| line["collider_events"].as_array().unwrap());
    assert!(of_props.any(|event| event["collider"] == 1 && event["kind"] == "impact"));
}

#[test]
fn a_prop_a_spring_or_a_cut_that_cannot_be_is_refused_at_its_line() {
    let ball = |mass: &str| format!("[[collider]]\nshape = \"sphere\"\nradius = 0.1\nmass = {mass}\n");
    let person = |action: &str, keys: &str| format!("[[ragdoll]]{}", event(0.0, action, keys));
    let drag = "spring = 4\nlimb = \"head\"\ntarget = [0, 0, 0]\nstiffness = 1\ndamping = 1\nmax_force = 1\nuntil = 1";
    let hull = "[[collider]]\nshape = \"hull\"\npoints = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]\nmass = 1";
    let mut cases: Vec<(String, [&str; 2])> =
        ["0", "-1", "nan", "inf"].map(|mass| (ball(mass), ["line 4", "`mass`"])).into();
    cases.extend([
        (hull.into(), ["line 4", "a box, a sphere or a capsule"]),
        (person("drag", drag), ["line 6", "from 0 to 3"]),
        (person("sever", "limb = \"tail\""), ["line 6", "unknown body `tail`"]),
        (person("sever", "limb = \"pelvis\""), ["line 6", "the root"]),
        (person("attach", "collider = 0\nlimb = \"head\""), ["line 6", "has a `mass`"]),
    ]);
    let folder = Folder::new();
    for (scene, words) in cases {
        folder.write("scene.toml", scene);
        folder.fails("run scene.toml --backend cpu", 1, &words);
    }
}
