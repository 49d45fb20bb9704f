#![no_main]

use std::sync::LazyLock;

use sinew::{Backend, Collider, CpuWorld, Rig, Spawn, State};

static RIG: LazyLock<Rig> = LazyLock::new(|| Rig::tentacle(10.0, 1.0).unwrap());

fn prepared() -> (CpuWorld, sinew::RigId) {
    let mut world = sinew_fuzz::world();
    let rig = world.add_rig(&RIG, 3).unwrap();
    (world, rig)
}

static SNAPSHOT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let (mut world, rig) = prepared();
    world.add_collider(Collider::heightfield(&[0.0; 4], 2, [3.0; 2]).unwrap()).unwrap();
    for (x, state) in [(0.0, State::Limp), (0.3, State::Active), (3.0, State::BlendingOut)] {
        world.spawn(rig, Spawn::at([x, 0.0, 0.0]).state(state)).unwrap();
    }
    let snapshot = world.save_snapshot().unwrap();
    world.run(10).unwrap();
    snapshot.take().unwrap()
});

// The input is tried as it is, and then as edits to a real snapshot whose checksum is mended: a place and four bytes each.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut world, _) = prepared();
    let _ = world.restore_snapshot(bytes);

    let mut edited = SNAPSHOT[..SNAPSHOT.len() - 4].to_vec();
    for edit in bytes.chunks_exact(6) {
        let at = usize::from(u16::from_le_bytes([edit[0], edit[1]])) % (edited.len() - 3);
        edited[at..at + 4].copy_from_slice(&edit[2..]);
    }
    edited.extend(crc32fast::hash(&edited).to_le_bytes());
    if world.restore_snapshot(&edited).is_ok() {
        let ragdolls: Vec<_> = world.ragdolls().collect();
        let _readings = world.inspect(&ragdolls).unwrap();
        world.run(3).unwrap();
        for id in ragdolls {
            let _ = world.palette(id);
        }
    }
});
