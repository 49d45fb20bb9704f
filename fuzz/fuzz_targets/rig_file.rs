#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (_folder, path) = sinew_fuzz::as_file("rig.toml", bytes);
    if let Ok(character) = sinew::Character::load(path) {
        sinew_fuzz::simulate(&character);
    }
});
