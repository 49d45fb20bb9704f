//! Particle rigs in scenes.

use sinew::scene::{Scene, SceneOptions};
use sinew::{CpuWorld, RagdollReading, Result};

use crate::support::{AnyWorld, run_and_read};

fn played(scene: &Scene) -> Vec<RagdollReading> {
    let mut world: AnyWorld = Box::new(CpuWorld::new(scene.settings()).unwrap());
    let mut performance = scene.start(&mut world).unwrap();
    for _ in 0..scene.steps() {
        performance.before_step(&mut world).unwrap();
        world.run(1).unwrap();
    }
    run_and_read(&mut world, 0)
}

fn open(text: &str) -> Result<Scene> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rod.cfg"), "rdvert 0 0 0\nrdvert 1 0 9\nrdlimitdist 0 1 9.055385").unwrap();
    std::fs::write(folder.path().join("scene.toml"), text).unwrap();
    Scene::open(folder.path().join("scene.toml"), &SceneOptions::default())
}

#[test]
fn the_battlefield_comes_to_rest() {
    let readings = played(&Scene::open("battlefield", &SceneOptions::default().count(200).seconds(10.0)).unwrap());
    assert!(readings.iter().all(|reading| reading.summary.asleep && reading.summary.center.y < 0.5));
}

#[test]
fn a_scene_file_takes_the_preset_a_cfg_file_and_a_converted_rig() {
    let text = "[[ragdoll]]\nrig = 'particle-humanoid'\nmass = 50\n[[ragdoll]]\nrig = 'rod.cfg'\nheight = 1\n\
                [[ragdoll]]\nparticles = true\nclip = 'walk'\n";
    let readings = played(&open(text).unwrap());
    assert_eq!(readings.iter().map(|reading| reading.bodies.len()).collect::<Vec<_>>(), [22, 2, 22]);
    let rod = &readings[1].bodies;
    assert!(
        (rod[0].position.distance(rod[1].position) - 0.9055).abs() < 1e-3 && (rod[1].position.y - 0.05).abs() < 1e-3
    );

    for refused in ["pinned = true", "joint_friction = 1", "[[event]]\naction = 'recover'\nblend = 1"] {
        let message = open(&format!("[[ragdoll]]\nrig = 'particle-humanoid'\n{refused}")).unwrap_err().to_string();
        assert!(message.contains("line") && message.contains("particle"), "{message}");
    }
}
