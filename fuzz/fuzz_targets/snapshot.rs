#![no_main]

use std::sync::LazyLock;

use sinew::{Backend, Collider, CpuWorld, Grip, Prop, Rig, RigId, Spawn, Spring, State};

static RIG: LazyLock<Rig> = LazyLock::new(|| Rig::tentacle(10.0, 1.0).unwrap());

static CRATE: LazyLock<Rig> = LazyLock::new(|| Prop::cuboid([0.1; 3], 1.0).rig().unwrap());

fn prepared() -> (CpuWorld, [RigId; 2]) {
    let mut world = sinew_fuzz::world();
    let rigs = [world.add_rig(&RIG, 5).unwrap(), world.add_rig(&CRATE, 1).unwrap()];
    (world, rigs)
}

static SNAPSHOT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let (mut world, [rig, crates]) = prepared();
    let ground = world.add_collider(Collider::heightfield(&[0.0; 4], 2, [3.0; 2]).unwrap()).unwrap();
    let [first, second, _] = [(0.0, State::Limp), (0.3, State::Active), (3.0, State::BlendingOut)]
        .map(|(x, state)| world.spawn(rig, Spawn::at([x, 0.0, 0.0]).state(state)).unwrap());
    let prop = world.spawn(crates, Spawn::at([0.0; 3])).unwrap();
    world.attach_prop(prop, second, Grip::limb(1)).unwrap();
    let spring = Spring::new([0.0; 3], 100.0, 10.0, 50.0).holding_rotation(10.0, 1.0, 5.0);
    let mut ragdoll = world.ragdoll(first).unwrap();
    ragdoll.hold(0, 0, spring.on_collider(ground)).unwrap().hold(1, 1, spring.on_limb(second, 2)).unwrap();
    ragdoll.set_break_impulse(2, 1e3).unwrap().sever(4).unwrap();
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
