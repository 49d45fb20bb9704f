#![no_main]

use sinew::{Backend, NetworkPose, Spawn};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(pose) = NetworkPose::from_bytes(bytes) else { return };
    let mut world = sinew_fuzz::world();
    let rig = world.add_rig(&sinew_fuzz::HUMANOID, 1).unwrap();
    let id = world.spawn(rig, Spawn::at([0.0; 3])).unwrap();
    if world.ragdoll(id).unwrap().steer(&pose, 0.02).is_ok() {
        let readings = world.read_ragdolls(&[id]).unwrap();
        world.run(4).unwrap();
        assert!(readings.take().unwrap()[0].bodies.iter().all(|body| body.position.is_finite()));
    }
});
