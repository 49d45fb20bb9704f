#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(character) = sinew::Character::from_bytes(bytes, &Default::default()) {
        sinew_fuzz::simulate(&character);
    }
});
