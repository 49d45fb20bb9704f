//! `sinew check`: the GPU's results against the CPU's.

use sinew::scene::{Scene, SceneOptions};
use sinew::{Error, RagdollReading, Result, Settings, wgpu};

use crate::output;
use crate::session::{Gpu, Mapping, Session};

/// More than one SIMD block, and not a whole number of them.
const COUNT: u32 = 40;

struct Trial {
    what: &'static str,
    scene: &'static str,
    seconds: f64,
    has_floor: bool,
    /// How far two runs are apart, in metres, and how far they may be.
    difference: fn(&[RagdollReading], &[RagdollReading]) -> f64,
    tolerance: f64,
}

const TRIALS: [Trial; 3] = [
    Trial {
        what: "driven motion, furthest body",
        scene: "demo",
        seconds: 0.5,
        has_floor: true,
        difference: furthest_body,
        tolerance: 0.002,
    },
    Trial {
        what: "limp free flight, furthest body",
        scene: "drop",
        seconds: 0.5,
        has_floor: false,
        difference: furthest_body,
        tolerance: 0.002,
    },
    // Collisions magnify rounding until no two bodies match, so only the heaps are compared.
    Trial {
        what: "a pile, mean height",
        scene: "pile",
        seconds: 2.0,
        has_floor: true,
        difference: |a, b| (mean_height(a) - mean_height(b)).abs(),
        tolerance: 0.03,
    },
];

pub fn run() -> Result<()> {
    list_adapters()?;
    pollster::block_on(compare(&Gpu::headless()?))
}

pub async fn compare(gpu: &Gpu) -> Result<()> {
    output::print(format_args!("\nChecking {} against the CPU, with {COUNT} ragdolls", gpu.label()))?;
    let mut failures = Vec::new();
    let mut report = |passed: bool, what: String| {
        let line = format!("  {}  {what}", if passed { "ok    " } else { "FAILED" });
        failures.extend((!passed).then_some(what));
        output::print(line)
    };
    for trial in TRIALS {
        let scene = Scene::open(trial.scene, &SceneOptions::default().count(COUNT).seconds(trial.seconds))?;
        let outcome = async |mapping: Option<Mapping>, threads: usize| {
            let mut settings: Settings = scene.settings();
            (settings.floor, settings.threads) = (settings.floor.filter(|_| trial.has_floor), threads);
            settings.gpu_mapping = mapping.unwrap_or_default().into();
            let mut session = Session::start(&scene, settings, mapping.map(|_| gpu))?;
            for _ in 0..scene.steps() {
                session.step_async().await?;
                gpu.yield_to_page().await?;
            }
            session.readings_async().await
        };
        let on_cpu = outcome(None, 1).await?;
        for mapping in Mapping::BOTH {
            let (on_gpu, by) = (outcome(Some(mapping), 1).await?, format!("{} mapping", mapping.name()));
            let difference = (trial.difference)(&on_cpu, &on_gpu);
            let (what, apart, allowed) = (trial.what, difference * 1e3, trial.tolerance * 1e3);
            let agrees = on_cpu.len() == on_gpu.len() && difference <= trial.tolerance;
            report(
                agrees,
                format!("{what} after {} s, {by}: {apart:.3} mm apart, of {allowed} allowed", trial.seconds),
            )?;
            let repeats = outcome(Some(mapping), 1).await? == on_gpu;
            report(repeats, format!("`{}` repeats exactly on the GPU, {by}", trial.scene))?;
        }
        let (threads, on) = if cfg!(target_arch = "wasm32") { (1, "1 thread") } else { (3, "1 and 3 threads") };
        let repeats = outcome(None, threads).await? == on_cpu;
        report(repeats, format!("`{}` repeats exactly on the CPU, on {on}", trial.scene))?;
    }
    if failures.is_empty() {
        return output::print("All checks passed.");
    }
    Err(Error::Device(format!("{} failed the check: {}", gpu.name(), failures.join("; "))))
}

fn list_adapters() -> Result<()> {
    let adapters = pollster::block_on(Gpu::instance().enumerate_adapters(wgpu::Backends::all()));
    output::print(if adapters.is_empty() { "Adapters: none" } else { "Adapters" })?;
    adapters.iter().try_for_each(|adapter| {
        let wgpu::AdapterInfo { name, backend, driver, driver_info, device_type, .. } = adapter.get_info();
        let kind = match device_type {
            wgpu::DeviceType::DiscreteGpu => "discrete GPU",
            wgpu::DeviceType::IntegratedGpu => "integrated GPU",
            wgpu::DeviceType::VirtualGpu => "virtual GPU",
            wgpu::DeviceType::Cpu => "software adapter",
            wgpu::DeviceType::Other => "of unknown kind",
        };
        let timestamps = if adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY) { "has" } else { "has no" };
        let binding = adapter.limits().max_storage_buffer_binding_size >> 20;
        output::print(format_args!(
            "  {name}: {kind}, {backend}, {driver} {driver_info}; binds {binding} MiB, {timestamps} timestamps"
        ))
    })
}

/// A body that is not finite is infinitely far.
fn furthest_body(a: &[RagdollReading], b: &[RagdollReading]) -> f64 {
    let pairs = a.iter().zip(b).flat_map(|(a, b)| a.bodies.iter().zip(&b.bodies));
    pairs.map(|(a, b)| a.position.distance(b.position).min(f64::INFINITY)).fold(0.0, f64::max)
}

fn mean_height(readings: &[RagdollReading]) -> f64 {
    readings.iter().map(|reading| reading.summary.center.y).sum::<f64>() / readings.len() as f64
}
