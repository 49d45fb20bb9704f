#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(bvh) = sinew::import::Bvh::from_bytes("fuzzed.bvh", bytes) {
        bvh.clip().sample(bvh.skeleton(), 0.5 * bvh.clip().duration());
        let _ = bvh.retarget(&sinew_fuzz::HUMANOID, Default::default());
    }
});
