//! Reading and writing rig files.

use sinew::{Character, FitOptions, ImportOptions, Rig};

use crate::support::{UAL, as_people_save, assert_near, assert_refused, corpus, humanoid, mutate};

const LAMP: &str = r#"version = 1
mass = 6

[[body]]
name = "base"
capsules = [{ a = [0, 0.1, 0], radius = 0.1 }]

[[body]]
name = "arm"
parent = "base"
capsules = [{ a = [0, 0.25, 0], b = [0, 0.6, 0], radius = 0.03 }]
[body.joint]
type = "hinge"
anchor = [0, 0.2, 0]
axis = [1, 0, 0]
range_degrees = [-180, 90]
kp = 40
"#;

fn load(contents: impl AsRef<[u8]>) -> sinew::Result<Character> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rig.toml");
    std::fs::write(&path, contents).unwrap();
    Character::load(path)
}

/// The files of two rigs hold every number that describes them, so they are compared number by number.
#[track_caller]
fn assert_same_file(first: &str, second: &str) {
    let words = |text: &str| text.split([' ', '\n', ',', '[', ']']).map(str::to_owned).collect::<Vec<_>>();
    assert_eq!(words(first).len(), words(second).len());
    for (a, b) in words(first).iter().zip(&words(second)) {
        match (a.parse::<f32>(), b.parse::<f32>()) {
            (Ok(a), Ok(b)) => assert_near(a, b, 2e-4 * a.abs() + 1e-6),
            _ => assert_eq!(a, b),
        }
    }
}

#[test]
fn a_creature_is_described_from_scratch() {
    let lamp = load(LAMP).unwrap();
    let joint = lamp.rig().bodies()[1].joint().unwrap();
    assert_eq!((lamp.rig().mass(), joint.kp()), (6.0, 40.0));
    assert!(joint.kd() > 0.0 && joint.max_torque() > 0.0 && !lamp.mesh().indices().is_empty());
    assert!(lamp.rig().to_toml().contains("range_degrees = [-180, 90]"));
    for bytes in as_people_save(LAMP) {
        assert_eq!(load(bytes).unwrap().rig(), lamp.rig());
    }
}

#[test]
fn written_presets_read_back() {
    for rig in [humanoid(), Rig::quadruped(30.0, 1.0).unwrap(), Rig::tentacle(0.1, 0.1).unwrap()] {
        let again = load(rig.to_toml()).unwrap();
        assert_same_file(&rig.to_toml(), &again.rig().to_toml());
        assert_eq!(again.clips().len(), Character::mannequin(&rig).clips().len());
    }
}

#[test]
fn a_preset_is_changed_only_where_the_file_says() {
    let text = r#"version = 1
        preset = "humanoid"
        [[body]]
        name = "neck"
        remove = true
        [[body]]
        name = "shin_l"
        joint.max_torque = 10
        [[body]]
        name = "tail"
        parent = "pelvis"
        mass = 2
        capsules = [{ a = [0, 0.95, -0.15], b = [0, 0.9, -0.6], radius = 0.03 }]
        joint = { type = "ball_socket", anchor = [0, 0.95, -0.1] }"#;
    let character = load(text).unwrap();
    let rig = character.rig();
    let body = |name: &str| &rig.bodies()[rig.find_body(name).unwrap()];
    assert_near(rig.mass(), 72.0, 1e-3);
    assert_eq!(rig.bodies()[body("head").parent().unwrap()].name(), "chest");
    assert_near(body("shin_l").joint().unwrap().kp(), 2000.0, 0.01);
    assert_eq!(body("shin_l").joint().unwrap().max_torque(), 10.0);
    assert!(rig.find_body("neck").is_err() && body("tail").parent() == Some(0) && character.clip("walk").is_ok());
}

#[test]
fn a_fit_is_written_edited_and_loaded_with_its_model() {
    let Some(corpus) = corpus() else { return };
    let options = ImportOptions::default().fit(FitOptions::default().height(1.5));
    for file in [UAL, "gltf/Fox.glb", "gltf/RobotExpressive.glb", "gltf/KayKit_Knight.glb"] {
        let model = std::path::absolute(corpus.join(file)).unwrap();
        let fitted = Character::load_with(&model, &options).unwrap();
        let text = fitted.rig().to_toml_for_model(&model, &options);
        let again = load(&text).unwrap();
        assert_same_file(&text, &again.rig().to_toml_for_model(&model, &options));
        assert!(again.mesh() == fitted.mesh() && again.clips() == fitted.clips());
        assert!(again.rig().skeleton().root().abs_diff_eq(fitted.rig().skeleton().root(), 1e-5));
        assert_eq!(load(text.replace("# height = 1.5", "height = 3")).unwrap().rig().height(), 3.0);
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("models")).unwrap();
    std::fs::copy(corpus.join("gltf/CesiumMan.glb"), folder.path().join("models/man.glb")).unwrap();
    let (path, start) =
        (folder.path().join("man.toml"), "version = 1\nmodel = 'models\\man.glb'\n[[body]]\nname = 'head'\n");
    std::fs::write(&path, format!("{start}mass = 20")).unwrap();
    let rig = Character::load(&path).unwrap().rig().clone();
    assert_eq!(rig.bodies()[rig.find_body("head").unwrap()].mass(), 20.0);
    std::fs::write(&path, format!("{start}bone = 'skull'")).unwrap();
    assert_refused(Character::load(&path), &["line 5", "unknown bone `skull`"]);
}

#[test]
fn mistakes_are_reported_with_their_line() {
    for (from, to, line, cause) in [
        ("version = 1\n", "", 1, "`version = 1`"),
        ("version = 1", "version = 2\nwings = 2", 1, "version 2"),
        ("mass = 6", "mas = 6", 2, "did you mean `mass`?"),
        ("mass = 6", "mass = 0", 2, "above zero"),
        ("mass = 6", "mass = '6'", 2, "invalid type"),
        ("mass = 6", "preset = 'human'", 2, "humanoid, quadruped"),
        ("mass = 6", "model = 'missing.glb'", 2, "missing.glb"),
        ("mass = 6", "model = 'rig.toml'", 2, "not another rig file"),
        ("radius = 0.1", "radius = nan", 5, "radius"),
        ("[0, 0.1, 0]", "[0, 0,1, 0]", 6, "expected 3 numbers, but found 4"),
        ("name = \"arm\"", "name = \"base\"", 9, "twice"),
        ("parent = \"base\"", "parent = \"bass\"", 10, "unknown parent body `bass`"),
        ("parent = \"base\"", "parent = \"arm\"", 9, "cycle"),
        ("\"hinge\"", "\"hing\"", 13, "did you mean `hinge`?"),
        ("axis = [1, 0, 0]", "", 9, "needs an `axis`"),
        ("range_degrees", "range", 16, "did you mean `range_degrees`?"),
        ("range_degrees", "twist_degrees", 9, "a hinge has `range_degrees`"),
        ("-180", "-181", 9, "180 degrees"),
        ("kp = 40", "kp = ", 17, ""),
    ] {
        assert_refused(load(LAMP.replacen(from, to, 1)), &[&format!("rig.toml: line {line}:"), cause]);
    }
    assert_refused(
        load("version = 1\npreset = 'humanoid'\n[[body]]\nname = 'hed'\nmass = 3"),
        &["line 4", "`hed`", "head"],
    );
    assert_refused(load(vec![b'#'; 2 << 20]), &["limit is 1 MiB"]);
    assert_refused(load(format!("version = 1\nmass = {}", "[".repeat(100_000))), &["line 2"]);
}

#[test]
fn mutated_files_are_refused_or_give_finite_rigs() {
    let full = humanoid().to_toml();
    let mut accepted = 0;
    for (seed, text) in (0..2000).zip([LAMP, &full].into_iter().cycle()) {
        match load(mutate(text, seed)) {
            Ok(character) => {
                assert!(character.rig().bodies().iter().all(|body| body.inertia().is_finite() && body.mass() > 0.0));
                accepted += 1;
            }
            Err(error) => assert!(error.to_string().contains("rig.toml: "), "seed {seed}: {error}"),
        }
    }
    assert!((50..1950).contains(&accepted), "{accepted} accepted");
}
