//! Turns `shaders/` into everything that both back ends need, so that each stage is written once:
//!
//! - `simulation.wgsl`: the shaders joined, with record accessors and entry points, for the GPU;
//! - `layout.rs`: the shaders' constants and records as Rust items, for the host;
//! - `kernels.rs`: the same stages as SIMD Rust with one ragdoll per lane, for the CPU.

mod host;
mod records;
mod simd;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

/// The file that reaches buffers. The CPU implements its functions by hand, in `src/cpu/lanes.rs`.
const MEMORY_FILE: &str = "shaders/memory.wgsl";
/// Constants and records; these files must parse without the others.
const LAYOUT_FOLDER: &str = "shaders/layout";
const CODE_FOLDERS: [&str; 2] = ["shaders/common", "shaders/stages"];
/// A function `stage_x(item: u32, index: i32)` becomes the kernel `x`.
const STAGE_PREFIX: &str = "stage_";
/// Kernels named so bind the outputs in place of the tally and scratch.
const PICTURE_PREFIX: &str = "show_";

fn main() {
    for path in ["build", MEMORY_FILE, LAYOUT_FOLDER].iter().chain(&CODE_FOLDERS) {
        println!("cargo::rerun-if-changed={path}");
    }
    let layout = read_folder(Path::new(LAYOUT_FOLDER));
    let records = records::Records::read(&layout, &parse(&layout).0);
    let memory = read(Path::new(MEMORY_FILE));
    let code: String = CODE_FOLDERS.iter().map(|folder| read_folder(Path::new(folder))).collect();
    let stages: Vec<&str> = function_names(&code).filter_map(|name| name.strip_prefix(STAGE_PREFIX)).collect();

    let source = [layout.as_str(), &records.wgsl(), &memory, &code, &entry_points(&stages)].concat();
    let (module, info) = parse(&source);

    write("simulation.wgsl", &source);
    write("layout.rs", &host::layout(&module, &records, &stages));
    if env::var_os("CARGO_FEATURE_CPU").is_some() {
        let by_hand: Vec<&str> = function_names(&memory).collect();
        write("kernels.rs", &simd::translate(&module, &info, &by_hand, &stages));
    }
    choose_simd_levels();
}

/// `SINEW_SIMD=avx2` compiles the kernels for that x86 level alone, which takes a third of the time.
fn choose_simd_levels() {
    const LEVELS: [&str; 3] = ["avx512", "avx2", "sse2"];
    println!("cargo::rerun-if-env-changed=SINEW_SIMD");
    println!("cargo::rustc-check-cfg=cfg(simd, values({}))", LEVELS.map(|level| format!("{level:?}")).join(", "));
    let only = env::var("SINEW_SIMD").unwrap_or_default();
    assert!(only.is_empty() || LEVELS.contains(&only.as_str()), "SINEW_SIMD must be one of {LEVELS:?}");
    for level in LEVELS.iter().filter(|level| only.is_empty() || only == **level) {
        println!("cargo::rustc-cfg=simd={level:?}");
    }
}

fn function_names(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| line.strip_prefix("fn ")?.split('(').next())
}

fn entry_points(stages: &[&str]) -> String {
    let mut text = String::new();
    for stage in stages {
        let claim = if stage.starts_with(PICTURE_PREFIX) { "claim_lane" } else { "claim_listed_lane" };
        let _ = write!(
            text,
            "\n@compute @workgroup_size(WORKGROUP_LANES)\n\
             fn run_{stage}(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {{\n    \
                 let item = {claim}(id.x);\n    \
                 if item != NOTHING {{ {STAGE_PREFIX}{stage}(item, i32(group.y)); }}\n\
             }}\n"
        );
    }
    text
}

fn parse(source: &str) -> (naga::Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(source).unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
        .validate(&module)
        .unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)));
    (module, info)
}

/// Every file under `folder`, in the order of their names.
fn read_folder(folder: &Path) -> String {
    let entries = fs::read_dir(folder).unwrap_or_else(|e| panic!("{}: {e}", folder.display()));
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.iter().map(|path| if path.is_dir() { read_folder(path) } else { read(path) }).collect()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|e| panic!("{}: {e}", path.display())) + "\n"
}

fn write(name: &str, text: &str) {
    let path = Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join(name);
    fs::write(&path, text).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
}
