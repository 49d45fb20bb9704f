//! Drives `sinew view` as a user does, and reads its screen and its title.

#[path = "../common/mod.rs"]
mod common;
mod desktop;

use desktop::{Desktop, Screen};
use sinew::glam::Vec2;

const SCENE: &str = "
[camera]
position = [1.5, 1.6, 5.0]
target = [0, 0.9, 0]

[[ragdoll]]
";

/// In pixels, in that scene.
const HEAD_ABOVE_CHEST: f32 = 53.0;

/// The mannequin's shirt, which is the only orange thing.
fn is_shirt([red, green, blue]: [u8; 3]) -> bool {
    let [red, green, blue] = [red, green, blue].map(f32::from);
    red > 120.0 && (0.35..0.65).contains(&(green / red)) && blue < 0.4 * red
}

/// One paused mannequin, with the panel and the help put away.
fn one_mannequin(backend: &str) -> Option<(Desktop, Screen)> {
    let arguments = format!("one.toml --paused --size 480x360 --backend {backend}");
    let mut desktop = Desktop::open(&[("one.toml", SCENE)], &arguments)?;
    desktop.wait_for_title("paused at step 0");
    desktop.act("key p h");
    let is_clear = |screen: &Screen| [20, 460].iter().all(|&x| screen.at(x, 20)[2] > 150);
    desktop.wait_to_see("start", |screen| is_clear(screen) && screen.count(is_shirt) > 500);
    step_to(&mut desktop, 0, 2);
    let screen = desktop.screen();
    Some((desktop, screen))
}

fn step_to(desktop: &mut Desktop, from: u32, to: u32) {
    desktop.act(&format!("key --repeat {} n", to - from));
    desktop.wait_for_title(&format!("paused at step {to}"));
}

fn reset(desktop: &mut Desktop, start: &Screen) {
    desktop.act("key r");
    desktop.wait_for_title("paused at step 0");
    desktop.wait_to_see("reset", |screen| screen.centroid(is_shirt).distance(start.centroid(is_shirt)) < 2.0);
}

fn shoot_drag_and_bomb(backend: &str) {
    let Some((mut desktop, start)) = one_mannequin(backend) else { return };
    let chest = start.centroid(is_shirt);

    desktop.act("mousemove 400 60 click 1");
    step_to(&mut desktop, 2, 16);
    assert!(desktop.screen().centroid(is_shirt).distance(chest) < 1.0, "a shot at the sky moves nothing");
    desktop.point_at(chest - Vec2::Y * 12.0);
    desktop.act("click 1");
    step_to(&mut desktop, 16, 30);
    desktop.wait_to_see("shot", |screen| screen.differences(&start) > 1500);
    reset(&mut desktop, &start);

    let above = chest + Vec2::new(-130.0, -50.0);
    desktop.point_at(chest);
    desktop.act("mousedown 1");
    desktop.point_at(above);
    desktop.act("key space");
    desktop.wait_to_see("dragged", |screen| screen.centroid(is_shirt).distance(above) < 25.0);
    desktop.act("mouseup 1");
    desktop.wait_to_see("let go", |screen| screen.centroid(is_shirt).y > above.y + 35.0);
    desktop.act("key space");
    reset(&mut desktop, &start);

    desktop.act("mousemove 140 290 key b space");
    desktop.wait_to_see("bombed", |screen| screen.centroid(is_shirt).x > chest.x + 60.0);
    desktop.act("key t");
    desktop.wait_for_title("in slow motion");
    assert!(!desktop.quit().contains("error"));
}

#[test]
fn tools_work_on_the_cpu() {
    shoot_drag_and_bomb("cpu");
}

#[test]
fn tools_work_on_the_gpu() {
    shoot_drag_and_bomb("gpu");
}

#[test]
fn a_limb_comes_off_and_a_crate_drives_the_rest_back_on_the_other_back_end() {
    let Some((mut desktop, start)) = one_mannequin("cpu") else { return };
    let chest = start.centroid(is_shirt);
    let above_the_neck = |screen: &Screen| screen.at(chest.x as usize, (chest.y - HEAD_ABOVE_CHEST) as usize);
    desktop.point_at(chest - Vec2::Y * HEAD_ABOVE_CHEST);
    desktop.act("key v");
    step_to(&mut desktop, 2, 6);
    desktop.act("key x");
    desktop.wait_for_title("on the GPU, paused at step 6");
    desktop.act("key space");
    let is_sky = |[red, _, blue]: [u8; 3]| blue > red;
    assert!(!is_sky(above_the_neck(&start)));
    let headless = desktop.wait_to_see("beheaded", |screen| is_sky(above_the_neck(screen)));
    assert!(headless.centroid(is_shirt).distance(chest) < 20.0);
    desktop.point_at(chest);
    desktop.act("key c");
    let is_wood = |[red, green, blue]: [u8; 3]| red > blue.saturating_add(55) && green > red / 3 * 2;
    desktop.wait_to_see("driven back", |screen| {
        let has_landed = screen.count(is_wood) > 1000 && screen.centroid(is_wood).y > chest.y + 60.0;
        has_landed && screen.count(is_shirt) < headless.count(is_shirt) * 9 / 10
    });
    desktop.act("key g");
    assert!(!desktop.quit().contains("error"));
}

#[test]
fn the_back_end_switches_in_mid_fall() {
    let Some((mut desktop, start)) = one_mannequin("cpu") else { return };
    desktop.point_at(start.centroid(is_shirt));
    desktop.act("click --repeat 3 1");
    step_to(&mut desktop, 2, 14);
    let mut before = desktop.wait_to_see("before the switch", |screen| screen.differences(&start) > 1500);
    for (backend, step) in [("GPU", 14), ("CPU", 20)] {
        desktop.act("key x");
        desktop.wait_for_title(&format!("on the {backend}, paused at step {step}"));
        step_to(&mut desktop, step, step + 1);
        let after = desktop.screen();
        assert!(after.differences(&before) < after.differences(&start), "the fall goes on from where it was");
        step_to(&mut desktop, step + 1, step + 6);
        before = desktop.screen();
    }
    desktop.quit();
}

#[test]
fn the_camera_debug_drawing_and_window_respond() {
    let Some((mut desktop, start)) = one_mannequin("cpu") else { return };
    let (chest, area) = (start.centroid(is_shirt), start.count(is_shirt));
    let is_framed = |screen: &Screen| screen.differences(&start) < 300;
    for (name, commands) in [
        ("orbited", "mousemove 400 60 mousedown 3 mousemove 200 150 mouseup 3"),
        ("flown", "key f mousemove 400 60 mousedown 3 mousemove 380 60 mouseup 3 key f"),
    ] {
        desktop.act(commands);
        let stays_centred = |screen: &Screen| (screen.centroid(is_shirt).x - chest.x).abs() < 10.0;
        desktop.wait_to_see(name, |screen| {
            screen.differences(&start) > 5000 && stays_centred(screen) == (name == "orbited")
        });
        desktop.act("key z");
        desktop.wait_to_see("framed", is_framed);
    }
    desktop.act("mousemove 300 200 mousedown 2 mousemove 400 200 mouseup 2");
    desktop.wait_to_see("panned", |screen| (screen.centroid(is_shirt).x - chest.x - 100.0).abs() < 8.0);
    desktop.act("keydown d");
    desktop.wait_to_see("moved", |screen| screen.centroid(is_shirt).x < chest.x + 80.0);
    desktop.act("keyup d key z");
    desktop.wait_to_see("framed", is_framed);
    desktop.act("click --repeat 3 4");
    desktop.wait_to_see("zoomed", |screen| screen.count(is_shirt) > area * 3 / 2);
    desktop.act("key z 1");

    let bare = desktop.wait_to_see("no mesh", |screen| screen.count(is_shirt) == 0);
    let mut last = desktop.screen();
    for (key, name) in [(2, "capsules"), (3, "joints"), (4, "limits")] {
        desktop.act(&format!("key {key}"));
        last = desktop.wait_to_see(name, |screen| screen.differences(&last) > 100);
    }
    desktop.act("key 2 3 4");
    desktop.wait_to_see("no lines", |screen| screen.differences(&bare) == 0);
    desktop.act("key 5 6 space");
    let is_contact = |[red, green, blue]: [u8; 3]| red > 200 && green.max(blue) < 110;
    let is_capture_point = |[red, green, blue]: [u8; 3]| red.min(blue) > green.saturating_add(70);
    desktop.wait_to_see("contacts and balance", |screen| {
        screen.count(is_contact) > 5 && screen.count(is_capture_point) > 2
    });

    desktop.act("key 1 5 6 windowsize WINDOW 1 1 sleep 0.5 windowunmap --sync WINDOW sleep 0.5");
    desktop.act("windowsize WINDOW 900 400 windowmap --sync WINDOW windowfocus --sync WINDOW");
    desktop.wait_to_see("resized", |screen| (screen.centroid(is_shirt).x - 450.0).abs() < 10.0);
    assert!(!desktop.quit().contains("error"));
}

#[test]
fn the_panel_opens_files_and_survives_bad_ones() {
    let rig = sinew::Rig::quadruped(30.0, 1.0).unwrap().to_toml();
    let files = [("dog.toml", rig.as_str()), ("bad.bvh", "HIERARCHY")];
    let Some(mut desktop) = Desktop::open(&files, "shove --count 3 --paused --size 960x600 --backend cpu") else {
        return;
    };
    step_to(&mut desktop, 0, 5);
    desktop.wait_to_see("panel", |screen| screen.at(12, 100)[2] < 100);
    let open = |desktop: &mut Desktop, file: &str| {
        // The field has the keyboard once its border lights up.
        let idle = desktop.screen();
        desktop.act("key o");
        desktop.wait_to_see("typing", |screen| (30..60).any(|y| screen.at(120, y) != idle.at(120, y)));
        desktop.act(&format!("type {file}\r"));
    };

    open(&mut desktop, "bad.bvh");
    desktop.wait("a complaint", |desktop| desktop.errors().contains("bad.bvh").then_some(()));
    desktop.wait_to_see("complaint", |screen| screen.at(480, 588)[2] < 100);
    step_to(&mut desktop, 5, 7);

    // To the left end of the slider for the count.
    let idle = desktop.screen();
    desktop.act("mousemove 17 73 mousedown 1");
    desktop.wait_to_see("sliding", |screen| (135..150).any(|x| screen.at(x, 73) != idle.at(x, 73)));
    desktop.act("mouseup 1");
    desktop.wait_for_title("shove, 1 on the CPU, paused at step 0");
    desktop.act("key Prior");
    desktop.wait("the scene before", |desktop| desktop.title().contains("brawl").then_some(()));
    open(&mut desktop, "dog.toml");
    desktop.wait("the dogs", |desktop| desktop.title().contains("dog").then_some(()));
    desktop.quit();
}

#[test]
fn without_a_display_it_says_what_to_do() {
    if cfg!(not(target_os = "linux")) {
        return common::skip("this platform always has a display");
    }
    let mut sinew = std::process::Command::new(env!("CARGO_BIN_EXE_sinew"));
    let output = sinew.args(["view", "shove"]).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && errors.contains("sinew render") && !errors.contains(".rs:"), "{errors}");
}
