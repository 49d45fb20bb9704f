//! What the reader of scene files accepts and refuses.

use std::path::Path;

use sinew::scene::{BUILT_IN, Scene, SceneOptions};
use sinew::{Backend, CpuWorld, Error, RagdollReading, Result};

use crate::support::{Folder, assert_says, trace_of};

const EVERYTHING: &str = include_str!("everything.toml");

fn perform(path: impl AsRef<Path>, options: &SceneOptions, most_steps: u64) -> Result<Vec<RagdollReading>> {
    let scene = Scene::open(path, options)?;
    let mut settings = scene.settings();
    settings.threads = 1;
    let mut world = CpuWorld::new(settings)?;
    let mut performance = scene.start(&mut world)?;
    for _ in 0..scene.steps().min(most_steps) {
        performance.before_step(&mut world)?;
        world.run(1)?;
    }
    let left: Vec<_> = world.ragdolls().collect();
    let readback = world.read_ragdolls(&left)?;
    world.run(0).map(|()| readback.take().unwrap())
}

#[test]
fn a_fault_names_its_file_line_and_cause() {
    let folder = Folder::new();
    folder.write("ragged.csv", "1,2,3\n1,2\n");
    folder.write("failed.csv", "1,2\n#VALUE!,2\n1,2\n");
    folder.write("commas.csv", "1,5;2,5\n1,5;2,5\n");
    let event = |keys: &str| format!("[[ragdoll]]\ncount = 2\n[[event]]\n{keys}");
    let twice = "action = \"despawn\"\nragdoll = 1\n[[event]]\naction = \"despawn\"\nragdoll = 1";
    let cases: &[(&str, u32, &[&str])] = &[
        ("secnds = 1", 1, &["`secnds`", "did you mean `seconds`"]),
        ("seconds = \"5\"", 1, &["`seconds`", "a number", "\"5\""]),
        ("seconds = -1", 1, &["`seconds`", "-1"]),
        ("seconds = 1\nseconds = 2", 2, &["duplicate"]),
        ("\n\nseconds = = 1", 3, &[]),
        ("version = 2\nnovelty = 1", 1, &["version 2"]),
        ("[world]\ngravty = [0, 0, 0]", 2, &["did you mean `gravity`"]),
        ("[world]\ngravity = [0, -9,81, 0]", 2, &["3 numbers", "a list of 4"]),
        ("[world]\ngravity = [0, nan, 0]", 2, &["`gravity`", "nan"]),
        ("[world]\nfloor = true", 2, &["false for none"]),
        ("[world]\nsubsteps = 2.5", 2, &["whole number"]),
        ("[world]\nrate = 0", 2, &["`rate`"]),
        ("[ragdoll]\nmass = 70", 1, &["[[ragdoll]]"]),
        ("[camera]\nposition = [0, 1, 0]", 1, &["apart"]),
        ("[[collider]]\nradius = 1", 1, &["needs `shape`"]),
        ("[[collider]]\nshape = \"spere\"", 2, &["did you mean `sphere`"]),
        ("[[collider]]\nshape = \"box\"", 1, &["needs `half_extents`"]),
        ("[[collider]]\nshape = \"box\"\nhalf_extents = [1, 0, 1]", 3, &["not above 0"]),
        ("[[collider]]\nshape = \"sphere\"\nradius = 1\nhalf_length = 1", 4, &["`half_length`", "a sphere"]),
        ("[[collider]]\nshape = \"sphere\"\nradius = 1\nrotation = [0, 0, 0, 0]", 4, &["no length"]),
        ("[[collider]]\nshape = \"hull\"", 1, &["either `points` or `file`"]),
        ("[[collider]]\nshape = \"hull\"\npoints = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]", 3, &["one plane"]),
        ("[[collider]]\nshape = \"hull\"\npoints = [[0, 0]]", 3, &["3 numbers"]),
        ("[[collider]]\nshape = \"mesh\"\nfile = \"absent.glb\"\nsolid = 1", 4, &["true or false"]),
        ("[[collider]]\nshape = \"mesh\"\nfile = \"absent.glb\"", 3, &["absent.glb"]),
        ("[[collider]]\nshape = \"heightfield\"\nfile = \"ragged.csv\"", 3, &["ragged.csv: line 2"]),
        ("[[collider]]\nshape = \"heightfield\"\nfile = \"commas.csv\"", 3, &["commas.csv: line 1", "`1,5`"]),
        ("[[collider]]\nshape = \"heightfield\"\nfile = \"failed.csv\"", 3, &["failed.csv: line 2", "#VALUE!"]),
        ("[[ragdoll]]\nmass = 0", 2, &["`mass`", "above 0"]),
        ("[[ragdoll]]\nassist = 2", 2, &["from 0 to 1"]),
        ("[[ragdoll]]\ncount = 1000000000", 2, &["250000"]),
        ("[[ragdoll]]\ncount = 200000\n[[ragdoll]]\ncount = 200000", 3, &["at most 250000"]),
        ("[[ragdoll]]\nrig = \"humanod\"", 2, &["humanoid"]),
        ("[[ragdoll]]\nrig = \"absent.glb\"", 2, &["absent.glb"]),
        ("[[ragdoll]]\nclip = \"wlak\"", 2, &["`wlak`", "walk"]),
        ("[[ragdoll]]\nstate = \"dead\"", 2, &["animated, active, limp"]),
        ("[[ragdoll]]\ntint = \"red\"", 2, &["#ff8040"]),
        ("[[event]]\naction = \"despawn\"", 1, &["no ragdoll"]),
        (&event("action = \"despawn\""), 3, &["needs `ragdoll`"]),
        (&event("action = \"despawn\"\nragdoll = 2"), 5, &["from 0 to 1"]),
        (&event("action = \"explde\""), 4, &["did you mean `explode`"]),
        (&event("action = \"explode\"\nragdoll = 0"), 5, &["`ragdoll`", "`explode`"]),
        (&event("action = \"activate\"\nragdoll = 0"), 3, &["needs `blend`"]),
        (&event("action = \"strength\"\nragdoll = 0\nvalue = 1\nlimb = \"arm\""), 7, &["`arm`", "upper_arm_l"]),
        (&event(twice), 6, &["line 3 despawns"]),
        ("alien = 1\nversion = 2.0", 2, &["version 2"]),
        ("world = []", 1, &["a table headed [world]"]),
        ("ragdoll = [[]]", 1, &["[[ragdoll]]", "a list of 0"]),
        ("seconds = 1979-05-27", 1, &["`seconds`", "a date"]),
        ("[world]\nsleep = 1", 2, &["`sleep` must be true or false, but is 1"]),
        ("[world]\ngravity = 9.81", 2, &["`gravity` must be a list of 3 numbers, but is 9.81"]),
        ("[world]\nviewpoints = [\n[0, 0, 0],\n[0,\n\"1\", 0]]", 5, &["`viewpoints`", "the text \"1\""]),
        ("[camera]\ntarget = [0, 1, 0]", 1, &["a camera needs `position`"]),
        ("[[collider]]\nshap = \"box\"", 2, &["did you mean `shape`"]),
        ("[[collider]]\nshape = \"sphere\"\nradius = 1\ncolour = 1", 4, &["did you mean `color`"]),
        ("[[ragdoll]]\nstate = { limp = {} }", 2, &["`state` must be text in quotes, but is a table"]),
        ("[[ragdoll]]\nphase = \"random\"", 2, &["`phase`", "or \"varied\""]),
        ("[[ragdoll]]\nmove = [0, 0, 1e5]", 2, &["`move`", "over 10000"]),
        (&event("action = \"despawn\"\nragdol = 0"), 5, &["did you mean `ragdoll`"]),
        (&event("action = \"despawn\"\nragdoll = -1"), 5, &["from 0 to 1, but is -1"]),
        ("[[ragdoll]]\npath = 1", 2, &["`path`", "a list of [seconds, x, y, z, yaw]"]),
        ("[[ragdoll]]\npath = []", 2, &["`path` needs at least one"]),
        ("[[ragdoll]]\npath = [0, 0, 0, 0, 0]", 2, &["`path`", "a list of 5 numbers, but is 0"]),
        ("[[ragdoll]]\npath = [\n[0, 0, 0, 0, 0],\n[1, 0, 0, 0]]", 4, &["5 numbers", "a list of 4"]),
        ("[[ragdoll]]\npath = [[0, 0, 0, 0, 0, 0]]", 2, &["5 numbers", "a list of 6"]),
        ("[[ragdoll]]\npath = [[0, 0, inf, 0, 0]]", 2, &["`path`", "inf"]),
        ("[[ragdoll]]\npath = [\n[-1, 0, 0, 0, 0]]", 3, &["`path`", "-1", "from 0 to 86400"]),
        ("[[ragdoll]]\npath = [\n[2, 0, 0, 0, 0],\n[1, 0, 0, 0, 0]]", 4, &["back in time, from 2 s to 1 s"]),
        ("[[ragdoll]]\npath = [[0, 0, 0, 0, 0]]\nmove = [0, 0, 1]", 1, &["`path` or `move`, not both"]),
        ("[[ragdoll]]\nparticles = true\npath = [[0, 0, 0, 0, 0]]", 1, &["always limp", "`path`"]),
        ("[[ragdoll]]\nfooting = \"ground\"", 2, &["unknown footing `ground`", "root_on_ground"]),
        ("[[ragdoll]]\ntoughness = 0", 2, &["`toughness`", "from 0.01 to 100"]),
        ("[[ragdoll]]\ntoughness = \"high\"", 2, &["`toughness`", "\"high\""]),
        ("[[ragdoll]]\nparticles = true\ntoughness = 2", 1, &["always limp", "`toughness`"]),
        (&event("action = \"kill\"\nragdoll = 0\nseconds = -1"), 6, &["`seconds`", "-1"]),
        (&event("action = \"kill\"\nragdoll = 0\nblend = 1"), 6, &["`blend`", "the action `kill`"]),
        ("[[ragdoll]]\nparticles = true\n[[event]]\naction = \"kill\"", 3, &["always limp", "`kill`"]),
    ];
    for (text, line, words) in cases {
        let error = Scene::open(folder.write("bad.toml", text), &SceneOptions::default()).expect_err(text).to_string();
        assert_says(&error, &[&format!("bad.toml: line {line}: ")]);
        assert_says(&error, words);
    }
}

#[test]
fn a_file_means_the_same_however_it_is_saved() {
    let folder = Folder::new();
    let run = |bytes: Vec<u8>| perform(folder.write("scene.toml", bytes), &SceneOptions::default(), 30).unwrap();
    let plain = run(EVERYTHING.into());
    assert_eq!(plain.len(), 2);
    let utf16 = format!("\u{feff}{EVERYTHING}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let floats =
        EVERYTHING.replace("count = 2", "count = 2.0").replace("mass = 65", "mass = 6.5e1").replace("2000", "2_000");
    for bytes in [format!("\u{feff}{}", EVERYTHING.replace('\n', "\r\n")).into_bytes(), utf16, floats.into_bytes()] {
        assert!(run(bytes) == plain);
    }
}

#[test]
fn a_path_steers_each_ragdoll_of_a_grid_and_holds_its_end() {
    let keys = "count = 2\nstate = \"animated\"\npath = [[0, 1, 0, 0, 0], [0.5, 1, 0, 2.0, 0]]";
    let trace = trace_of(&format!("seconds = 1\n[[ragdoll]]\n{keys}"));
    for (ragdoll, x) in [(0, -0.5), (1, 2.5)] {
        let start = trace.position(0, ragdoll, "pelvis");
        assert!((start.x - x).abs() < 0.01, "{start}");
        for (line, z, tolerance) in [(15, 1.0, 0.07), (45, 2.0, 1e-3), (60, 2.0, 1e-3)] {
            let moved = trace.position(line, ragdoll, "pelvis") - start;
            assert!((moved.z - z).abs() < tolerance && moved.x.abs() < 1e-3, "{moved} at line {line}");
        }
    }
}

#[test]
fn toughness_changes_what_a_hit_does() {
    let folder = Folder::new();
    let hit = "[[event]]\naction = \"hit\"\nlimb = \"chest\"\nimpulse = [0, 0, -200]";
    let run = |keys: &str| {
        perform(folder.write("scene.toml", format!("[[ragdoll]]\n{keys}\n{hit}")), &SceneOptions::default(), 60)
            .unwrap()
    };
    assert!(run("toughness = 1") == run(""));
    assert!(run("toughness = 0.01") != run("toughness = 100"));
}

#[test]
fn a_killed_ragdoll_goes_limp_at_once_or_in_its_seconds() {
    let kill = |keys: &str| trace_of(&format!("seconds = 1\n[[ragdoll]]\n[[event]]\naction = \"kill\"\n{keys}"));
    let (at_once, slowly) = (kill(""), kill("seconds = 0.5"));
    assert_eq!([at_once.state(2, 0), slowly.state(2, 0), slowly.state(60, 0)], ["limp", "active", "limp"]);
}

#[test]
fn the_manuals_scene_files_run() {
    let folder = Folder::new();
    let samples =
        include_str!("../../docs/scenes.md").split("```toml").skip(1).filter_map(|rest| rest.split("```").next());
    let ragdolls =
        samples.map(|text| perform(folder.write("scene.toml", text), &SceneOptions::default(), 90).unwrap().len());
    assert!(ragdolls.sum::<usize>() > 0);
}

#[test]
fn built_in_scenes_run_at_any_count() {
    for (name, count) in BUILT_IN.iter().flat_map(|name| [(name, 1), (name, 13)]) {
        let readings = perform(name, &SceneOptions::default().count(count), 150).unwrap();
        let is_character = |reading: &&sinew::RagdollReading| reading.bodies.len() > 1 && !reading.bodies[0].severed;
        assert_eq!(readings.iter().filter(is_character).count(), count as usize, "{name}");
        assert!(readings.iter().all(|reading| (-1.5..30.0).contains(&reading.summary.center.y)), "{name}");
    }
}

/// `SINEW_MUTATIONS=10` tries ten times as many.
#[test]
fn a_mutated_file_runs_or_is_refused_with_its_line() {
    const WORDS: [&str; 16] = [
        "0",
        "-1",
        "1e-30",
        "1e30",
        "9e11",
        "3999999",
        "nan",
        "-inf",
        "99999999999999999999",
        "true",
        "\"\"",
        "\"é\"",
        "[]",
        "[[1]]",
        "{}",
        "1979-05-27",
    ];
    let rounds = 400 * std::env::var("SINEW_MUTATIONS").map_or(1, |factor| factor.parse().unwrap());
    let (folder, mut state, mut refused) = (Folder::new(), 1_u64, 0);
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    for _ in 0..rounds {
        let mut lines: Vec<String> = EVERYTHING.lines().map(String::from).collect();
        let (line, other) = (below(lines.len()), below(lines.len()));
        match below(6) {
            0 => drop(lines.remove(line)),
            1 => lines.swap(line, other),
            2 => lines[line] = lines[line].chars().take(below(20)).chain([char::from(below(256) as u8)]).collect(),
            _ => {
                let mut parts: Vec<&str> = lines[line].split_inclusive(['=', '[', ',']).collect();
                let last = parts.len().saturating_sub(1);
                let word = format!("{}{}", WORDS[below(WORDS.len())], if last > 1 { "]" } else { "" });
                parts.iter_mut().skip(last).for_each(|part| *part = &word);
                lines[line] = parts.concat();
            }
        }
        let text = lines.join("\n");
        match perform(folder.write("mutant.toml", &text), &SceneOptions::default(), 5) {
            Ok(readings) => {
                let mut bodies = readings.iter().flat_map(|reading| &reading.bodies);
                assert!(bodies.all(|body| body.position.is_finite() && body.velocity.is_finite()), "{}", lines[line]);
            }
            Err(Error::File { place: Some(_), .. }) => refused += 1,
            Err(error) => panic!("no line in `{error}` for:\n{text}"),
        }
    }
    assert!(refused > rounds / 4 && refused < rounds * 9 / 10, "{refused} of {rounds} were refused");
}

#[test]
fn entries_that_differ_only_in_height_and_mass_share_a_pool() {
    let folder = Folder::new();
    let entry = |(x, keys): (u32, &str)| format!("[[ragdoll]]\nposition = [{x}, 0, 0]\n{keys}\n");
    let entries = [(0, ""), (3, "height = 1.2\nmass = 30"), (6, "mass = 110"), (9, "linear_damping = 1")];
    let scene = Scene::open(folder.write("sizes.toml", entries.map(entry).concat()), &SceneOptions::default()).unwrap();
    let mut world = CpuWorld::new(scene.settings()).unwrap();
    let performance = scene.start(&mut world).unwrap();
    let ids = performance.ragdolls();
    assert_eq!((world.rigs().count(), performance.characters().len()), (2, 2));
    assert!(ids.iter().zip([70.0, 30.0, 110.0, 70.0]).all(|(&id, mass)| (world.mass(id).unwrap() - mass).abs() < 1e-3));
    assert!((world.scale(ids[1]).unwrap() - 1.2 / 1.8).abs() < 0.02);
}
