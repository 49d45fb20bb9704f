//! Each stage of a step, on both back ends, for a settled pile and a crowd that stands.
//!
//! ```text
//! cargo bench --features stages --bench stages -- cpu/pile/sweep
//! ```

mod common;

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use sinew::profile::{Profile, Stage};
use sinew::{Backend, CpuWorld, GpuWorld, Result};

const COUNT: u32 = 256;
/// The pile has landed by then.
const SETTLING_STEPS: u32 = 180;
const STAGES: [Stage; 7] =
    [Stage::Control, Stage::Animate, Stage::Collide, Stage::Balance, Stage::Integrate, Stage::Project, Stage::Sweep];

fn settled<B: Backend>(mut world: B, scene: &str) -> Result<B> {
    match scene {
        "pile" => common::scene("pile", COUNT)?.0.start(&mut world).map(drop)?,
        _ => common::standing(&mut world, COUNT).map(drop)?,
    }
    world.run(SETTLING_STEPS).map(|()| world)
}

fn bench_backend<B: Backend>(
    criterion: &mut Criterion,
    backend: &str,
    new: impl Fn() -> Result<B>,
    set_profiling: fn(&mut B, bool),
    take_profile: fn(&mut B) -> Profile,
) {
    for scene in ["pile", "standing"] {
        // A world that the filter leaves out is never made.
        let mut world = LazyCell::new(|| new().and_then(|world| settled(world, scene)).expect("the scene starts"));
        let mut group = criterion.benchmark_group(format!("{backend}/{scene}"));
        group.throughput(Throughput::Elements(COUNT.into())).sample_size(20).measurement_time(Duration::from_secs(3));
        group.bench_function("step", |bencher| {
            set_profiling(&mut world, false);
            bencher.iter(|| world.run(1).map(|()| world.events().count()).expect("the step runs"));
        });
        for stage in STAGES {
            group.bench_function(stage.name(), |bencher| {
                set_profiling(&mut world, true);
                let mut time_one = |_| {
                    world.run(1).map(|()| world.events().count()).expect("the step runs");
                    let timings = take_profile(&mut world).timings;
                    timings.iter().find_map(|timing| timing.stage(stage)).expect("the device has usable timestamps")
                };
                bencher.iter_custom(|steps| (0..steps).map(&mut time_one).sum());
            });
        }
    }
}

fn stages(criterion: &mut Criterion) {
    let new = || CpuWorld::new(common::sleepless());
    bench_backend(criterion, "cpu", new, CpuWorld::set_profiling, CpuWorld::take_profile);
    if let Some(gpu) = common::Gpu::open() {
        println!("gpu: {}", gpu.label);
        let new = || gpu.world(common::sleepless());
        bench_backend(criterion, "gpu", new, GpuWorld::set_profiling, GpuWorld::take_profile);
    }
}

criterion_group!(benches, stages);
criterion_main!(benches);
