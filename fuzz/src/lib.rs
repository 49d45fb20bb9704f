//! What the fuzz targets share. Any input may be refused; none may panic or hang.

use std::path::PathBuf;
use std::sync::LazyLock;

use sinew::{Backend, Character, CpuWorld, Rig, Settings, Spawn};

pub static HUMANOID: LazyLock<Rig> = LazyLock::new(|| Rig::humanoid(70.0, 1.0).unwrap());

pub fn world() -> CpuWorld {
    let mut settings = Settings::default();
    settings.threads = 1;
    CpuWorld::new(settings).unwrap()
}

/// Writes the input to a folder that holds nothing else, for the readers that take a path.
pub fn as_file(name: &str, bytes: &[u8]) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    (folder, path)
}

/// A character that was accepted must also simulate, and stay finite.
pub fn simulate(character: &Character) {
    let mut world = world();
    let Ok(rig) = world.add_rig(character.rig(), 1) else { return };
    let clip = character.clips().first().and_then(|clip| world.add_clip(rig, clip).ok());
    let spawn = Spawn::at([0.0; 3]);
    let id = world.spawn(rig, clip.map_or(spawn, |clip| spawn.playing(clip))).unwrap();
    let readings = world.read_ragdolls(&[id]).unwrap();
    world.run(2).unwrap();
    assert!(readings.take().unwrap()[0].bodies.iter().all(|body| body.position.is_finite()));
}
