//! Reading `ragdoll.cfg`.

use sinew::glam::{DVec3, Vec3};
use sinew::{ParticleBuilder, Result, Rig};

use crate::corpus_files;
use crate::reference::deviation;

const PLAIN: &str = "rdvert 0 0 0\nrdvert 4 1 0\nrdvert 0 2 18\nrdvert 4 0 9 2\nrdeye 2\nrdtri 0 1 2\nrdtri 1 2 3\n\
                     rdjoint 8 0 1\nrdlimitdist 0 1 4.125\nrdlimitrot 0 1 30 0.5 0.5 0.5 -0.5\nrdlimitrot 0 1 20 0 0 0 0\n";

fn read(text: &str) -> Result<Rig> {
    ParticleBuilder::from_cfg(text.as_bytes())?.build()
}

#[test]
fn the_bones_model_has_its_published_figures() {
    let Some(file) = corpus_files().into_iter().find(|file| file.ends_with("tesseract_bones/ragdoll.cfg")) else {
        return;
    };
    let rig = ParticleBuilder::load_cfg(file).unwrap().build().unwrap();
    let particles = rig.particles().unwrap();
    let (distances, rotations) = (particles.distance_limits(), particles.rotation_limits());
    let counts =
        [rig.bodies().len(), particles.triangles().len(), particles.joint_count(), distances.len(), rotations.len()];
    assert_eq!((counts, particles.friction_pairs().len(), particles.eye()), ([24, 14, 23, 37, 13], 15, Some(20)));

    let rest: Vec<DVec3> = rig.bodies().iter().map(|body| body.center().as_dvec3()).collect();
    // The fifth stick is one unit of the file long.
    let unit = f64::from(distances[4].min);
    let error =
        |limit: &sinew::DistanceLimit| rest[limit.vertices[0]].distance(rest[limit.vertices[1]]) - f64::from(limit.min);
    let worst = distances.iter().map(|limit| error(limit).abs() / unit).fold(0.0, f64::max);
    assert!(worst < 6e-6, "{worst}");
    let angles: Vec<_> =
        rotations.iter().map(|limit| format!("{:.1}", deviation(particles, limit, &rest).1.to_degrees())).collect();
    assert_eq!(angles.join(" "), "9.9 1.7 5.0 44.7 1.7 1.7 45.1 45.1 52.2 52.2 43.1 43.1 43.1");
}

#[test]
fn positions_are_turned_y_up_scaled_and_stood_on_the_ground() {
    let rig = ParticleBuilder::from_cfg(PLAIN.as_bytes()).unwrap().height(2.0).build().unwrap();
    let sphere = |particle: usize| rig.bodies()[particle].capsules()[0];
    assert!(
        sphere(1).a.abs_diff_eq(Vec3::new(0.4, 0.1, 0.1), 1e-6)
            && sphere(2).a.abs_diff_eq(Vec3::new(0.0, 1.9, 0.2), 1e-6)
    );
    assert_eq!((sphere(0).radius, sphere(3).radius, rig.mass()), (0.1, 0.2, 70.0));
    assert_eq!(rig.particles().unwrap().rotation_limits().len(), 2);

    let [small, large] =
        ["rdvert 0 0 0; rdvert 1 2 8", "rdvert 0 0 0; rdvert 128 256 1024"].map(|text| read(text).unwrap());
    assert_eq!(small.bodies(), large.bodies());
}

#[test]
fn other_spellings_give_the_same_rig() {
    for text in [
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', ";"),
        PLAIN.replace(' ', " \t"),
        format!("\u{feff}// a [title]; with \"signs\" = $x\n\n{}", PLAIN.replace('\n', "// remark\n")),
        PLAIN.replace("4.125", "\"4.125").replace("rdtri 0 1 2", "\"rdtri\" \"0\" \"^1\"\"2\""),
        PLAIN.replace("rdjoint 8 0 1", "rdjoint 010 0x0 +1 -1 -1").replace("rdeye 2", "rdeye 0; rdeye 2.000000"),
        PLAIN.replace("rdvert 0 0 0", "rdvert").replace("20 0 0 0 0", "2e1").replace("0 2 18", "0 2 0x12 -1"),
        format!("rdlimitdist 0 1 4.125\n{}", PLAIN.replace("rdlimitdist 0 1 4.125\n", "")),
    ] {
        assert_eq!(read(&text).unwrap(), read(PLAIN).unwrap(), "{text}");
    }
    let short = ParticleBuilder::from_cfg(b"\nrdvert 1 2").unwrap();
    assert_eq!(short.warnings(), ["line 2: `rdvert` has 2 of 3 numbers; the rest are 0"]);
}

#[test]
fn a_fault_names_its_line() {
    for (line, expected) in [
        ("size = 3", "scripting"),
        ("rdvert $x 0 0", "scripting"),
        ("rdvert (+ 1 2) 0 0", "scripting"),
        ("if 1 [ rdvert 0 0 0 ]", "scripting"),
        ("# remark", "starts with `//`"),
        ("exec other.cfg", "not a ragdoll command"),
        ("rdvert 1,5 0 0", "with a point"),
        ("rdvert nan 0 0", "not a finite number"),
        ("rdvert 1 2 3 4 5", "at most 4"),
        ("rdtri 0 1 2.5", "not a whole number"),
        ("rdtri 0 1 -2", "negative"),
        ("rdtri 0 1 4", "names vertex 4"),
        ("rdvert 8 2 0; rdtri 0 1 4", "degenerate"),
        ("rdlimitdist 0 9 1", "names vertex 9"),
        ("rdlimitrot 0 2 30 0 0 0 1", "names triangle 2"),
        ("rdjoint 0 5 0", "names triangle 5"),
        ("rdeye 4", "names vertex 4"),
    ] {
        let message = read(&format!("{PLAIN}{line}\nrdanimjoints 1")).unwrap_err().to_string();
        assert!(message.starts_with("<memory>: line 12: ") && message.contains(expected), "{message}");
    }
    assert!(read("// nothing").unwrap_err().to_string().contains("no vertices"));
}
