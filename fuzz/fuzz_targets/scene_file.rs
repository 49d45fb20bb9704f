#![no_main]

use sinew::Backend;
use sinew::scene::Scene;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (_folder, path) = sinew_fuzz::as_file("scene.toml", bytes);
    // A large crowd is no fault, only slow.
    let Some(scene) = Scene::open(path, &Default::default()).ok().filter(|scene| scene.count() <= 16) else { return };
    let mut world = sinew_fuzz::world();
    let Ok(mut performance) = world.set_settings(scene.settings()).and_then(|()| scene.start(&mut world)) else {
        return;
    };
    for _ in 0..2 {
        let _ = performance.before_step(&mut world);
        world.run(1).unwrap();
    }
});
