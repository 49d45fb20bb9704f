//! What the benchmarks share.
#![allow(dead_code, reason = "each benchmark uses a part")]

use std::str::FromStr;
use std::time::{Duration, Instant};

use sinew::glam::Vec3;
use sinew::scene::{Performance, Scene, SceneOptions};
use sinew::{Backend, Character, GpuWorld, RagdollId, Result, Rig, Settings, Spawn, World, wgpu};

/// Words that choose what to run, and `name=value` pairs.
pub struct Arguments(Vec<String>);

impl Arguments {
    /// Exits if an argument is not among `valid`, where `name=` stands for a pair.
    pub fn read(valid: &[&[&str]]) -> Self {
        let given: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
        let valid = valid.concat();
        if let Some(word) = given.iter().find(|word| !valid.contains(&word.split_inclusive('=').next().unwrap_or(""))) {
            refuse(&format!("unknown argument `{word}`; the valid ones are {}", valid.join(", ")));
        }
        if cfg!(debug_assertions) {
            println!("This is a debug build, so its times mean little.");
        }
        Self(given)
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|given| given == word)
    }

    /// Those of `words` that were given, or all of them if none was.
    pub fn choose<'a>(&self, words: &[&'a str]) -> Vec<&'a str> {
        let chosen: Vec<&str> = words.iter().copied().filter(|word| self.has(word)).collect();
        if chosen.is_empty() { words.to_vec() } else { chosen }
    }

    pub fn value<T: FromStr>(&self, prefix: &str) -> Option<T> {
        let text = self.0.iter().find_map(|word| word.strip_prefix(prefix))?;
        Some(text.parse().unwrap_or_else(|_| refuse(&format!("`{text}` is no value for {prefix}"))))
    }
}

fn refuse(message: &str) -> ! {
    eprintln!("{message}");
    std::process::exit(2)
}

pub struct Gpu {
    /// It says so if the adapter is software.
    pub label: String,
    first: GpuWorld,
}

impl Gpu {
    pub fn open() -> Option<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&options)).ok()?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let ((device, queue), info) =
            (pollster::block_on(adapter.request_device(&descriptor)).ok()?, adapter.get_info());
        let label = info.name + if info.device_type == wgpu::DeviceType::Cpu { ", a software adapter" } else { "" };
        Some(Self { label, first: GpuWorld::new(&device, &queue, Settings::default()).ok()? })
    }

    pub fn world(&self, settings: Settings) -> Result<GpuWorld> {
        self.first.sibling(settings)
    }
}

/// A built-in scene, and its settings for one thread and no sleep.
pub fn scene(name: &str, count: u32) -> Result<(Scene, Settings)> {
    let scene = Scene::open(name, &SceneOptions::default().count(count))?;
    let mut settings = scene.settings();
    (settings.sleep, settings.threads) = (false, 1);
    Ok((scene, settings))
}

pub fn sleepless() -> Settings {
    let mut settings = Settings::default();
    (settings.sleep, settings.threads) = (false, 1);
    settings
}

/// Spawns humanoids who idle on a grid 4 m apart.
pub fn standing(world: &mut World, count: u32) -> Result<Vec<RagdollId>> {
    let character = Character::mannequin(&Rig::humanoid(70.0, 1.0)?);
    let rig = world.add_rig(character.rig(), count)?;
    let (idle, side) = (world.add_clip(rig, character.clip("idle")?)?, count.isqrt() + 1);
    let place = |index: u32| Vec3::new((index % side) as f32, 0.0, (index / side) as f32) * 4.0;
    (0..count).map(|index| world.spawn(rig, Spawn::at(place(index)).playing(idle))).collect()
}

pub fn perform(world: &mut dyn Backend, performance: &mut Performance, steps: u32) -> Result<()> {
    (0..steps).try_for_each(|_| performance.before_step(world).and_then(|()| world.run(1)))
}

pub fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let started = Instant::now();
    work().map(|()| started.elapsed())
}

/// In seconds.
pub fn median(tries: u32, mut attempt: impl FnMut() -> Result<Duration>) -> Result<f64> {
    (0..tries.max(1)).map(|_| attempt()).collect::<Result<_>>().map(middle)
}

/// In seconds.
pub fn middle(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64()
}
