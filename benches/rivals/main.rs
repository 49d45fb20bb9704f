//! Rapier against Sinew: the same rig, the same starts and one thread each, with quality beside the times.
//!
//! ```text
//! cargo bench --features rivals --bench rivals                          # every row; this takes a long time
//! cargo bench --features rivals --bench rivals -- drop self impulse     # one row, and Sinew's to compare it with
//! ```
//!
//! | Argument | Chooses |
//! |---|---|
//! | `drop`, `driven`, `pile`, `level-2k`, `level-200k` | The scene. A level is the drop onto a mesh of so many triangles. |
//! | `self`, `no-self` | Self-contact on or off. |
//! | `impulse`, `multibody`, `gpu` | Rapier's two kinds of joint, and Sinew's WGSL. Sinew's CPU back end always runs. |
//! | `count=N`, `steps=N` | In place of 1,000 ragdolls (256 in the pile; 100 for the slow multibody rows) and 300 steps. |
//!
//! Sinew picks its SIMD level at run time, and its figures come from a plain build. Rapier picks it when it is built,
//! so take Rapier's from a run with native flags:
//!
//! ```text
//! RUSTFLAGS="-C target-cpu=native" cargo bench --features rivals --bench rivals --target-dir target/native
//! ```
//!
//! Where the engines cannot do the same, Rapier gets the lighter work: see `rapier.rs`.

#[path = "../common/mod.rs"]
mod common;
mod level;
mod quality;
mod rapier;

use std::time::Duration;

use sinew::scene::Scene;
use sinew::{Backend, Collider, CpuWorld, Result, Rig, Settings};

use self::common::{Arguments, Gpu, timed};
use self::level::Level;
use self::quality::{Pose, Quality};

const SCENES: [&str; 5] = ["drop", "driven", "pile", "level-2k", "level-200k"];
const CONTACTS: [&str; 2] = ["no-self", "self"];
const ENGINES: [&str; 3] = ["impulse", "multibody", "gpu"];

/// What every engine is given.
struct Contest {
    scene: Scene,
    settings: Settings,
    rig: Rig,
    level: Option<Level>,
    is_driven: bool,
    steps: u32,
}

struct Outcome {
    time: Duration,
    quality: Option<Quality>,
}

fn main() -> Result<()> {
    let arguments = Arguments::read(&[&SCENES, &CONTACTS, &ENGINES, &["count=", "steps="]]);
    let (engines, steps) = (arguments.choose(&ENGINES), arguments.value("steps=").unwrap_or(300_u32).max(1));
    let gpu = engines.contains(&"gpu").then(Gpu::open).flatten();
    let flags = if cfg!(target_feature = "avx2") { "with" } else { "without" };
    println!("Built {flags} AVX2 throughout. Adapter: {}.", gpu.as_ref().map_or("none", |gpu| &gpu.label));
    println!("Quality is the worst over every ragdoll and step; speed is the median at the end. Sleep is off.");
    println!("The WGSL row gives the CPU time of all threads, and its wall time.\n");
    println!(
        "{:11}{:9}{:18}{:>6}{:>17}{:>9}{:>9}{:>10}{:>13}{:>11}",
        "scene",
        "contact",
        "engine",
        "count",
        "µs/ragdoll-step",
        "x Sinew",
        "gap mm",
        "floor mm",
        "past limit °",
        "speed m/s"
    );
    for name in arguments.choose(&SCENES) {
        for contact in arguments.choose(&CONTACTS) {
            let contest =
                |usual: u32| Contest::new(name, contact == "self", arguments.value("count=").unwrap_or(usual), steps);
            let (full, few) =
                if name == "pile" { (contest(256)?, contest(256)?) } else { (contest(1000)?, contest(100)?) };
            let own = full.on_cpu()?;
            let print = |engine: &str, contest: &Contest, Outcome { time, quality }: &Outcome| {
                let (count, each) = (contest.scene.count(), contest.micros(*time));
                let (ratio, quality) =
                    (each / full.micros(own.time), quality.as_ref().map_or(String::new(), Quality::to_string));
                println!("{name:11}{contact:9}{engine:18}{count:6}{each:17.2}{ratio:9.2}{quality}");
            };
            print("sinew cpu", &full, &own);
            for &engine in &engines {
                match (engine, &gpu) {
                    ("impulse", _) => print("rapier impulse", &full, &rapier::run(&full, false)),
                    ("multibody", _) => print("rapier multibody", &few, &rapier::run(&few, true)),
                    (_, Some(gpu)) => {
                        let (wall, busy) = full.on_gpu(gpu)?;
                        busy.into_iter()
                            .for_each(|time| print("sinew wgsl, cpu", &full, &Outcome { time, quality: None }));
                        print("sinew wgsl, wall", &full, &Outcome { time: wall, quality: None });
                    }
                    (_, None) => {}
                }
            }
        }
    }
    Ok(())
}

impl Contest {
    fn new(name: &str, self_contact: bool, count: u32, steps: u32) -> Result<Self> {
        let level = match name {
            "level-2k" => Some(Level::under(count, 2000)),
            "level-200k" => Some(Level::under(count, 200_000)),
            _ => None,
        };
        let (scene, mut settings) = common::scene(if level.is_some() { "drop" } else { name }, count)?;
        (settings.self_contact, settings.floor) = (self_contact, settings.floor.filter(|_| level.is_none()));
        Ok(Self { scene, settings, rig: Rig::humanoid(70.0, 1.0)?, level, is_driven: name == "driven", steps })
    }

    fn micros(&self, time: Duration) -> f64 {
        time.as_secs_f64() * 1e6 / f64::from(self.scene.count()) / f64::from(self.steps)
    }

    fn start(&self, world: &mut dyn Backend) -> Result<Vec<sinew::RagdollId>> {
        if let Some(level) = &self.level {
            world.add_collider(Collider::mesh(&level.positions, &level.triangles)?)?;
        }
        let ragdolls = self.scene.start(world)?.ragdolls().to_vec();
        world.run(0).map(|()| ragdolls)
    }

    fn on_cpu(&self) -> Result<Outcome> {
        let mut world = CpuWorld::new(self.settings.clone())?;
        let (ragdolls, mut time, mut quality) = (self.start(&mut world)?, Duration::ZERO, Quality::new(self));
        for _ in 0..self.steps {
            time += timed(|| world.run(1))?;
            let readback = world.read_ragdolls(&ragdolls)?;
            world.run(0)?;
            let poses = |reading: sinew::RagdollReading| {
                let pose = |body: &sinew::BodyReading| Pose {
                    position: body.position.as_vec3(),
                    rotation: body.rotation,
                    speed: body.velocity.length(),
                };
                reading.bodies.iter().map(pose).collect()
            };
            quality.see(&self.rig, readback.take().into_iter().flatten().map(poses), |_, _| f32::INFINITY);
            drop(world.events());
        }
        Ok(Outcome { time, quality: Some(quality) })
    }

    /// The wall time, and the process's CPU time where the system tells it.
    fn on_gpu(&self, gpu: &Gpu) -> Result<(Duration, Option<Duration>)> {
        // A first world compiles the kernels.
        let mut world = gpu.world(self.settings.clone())?;
        self.start(&mut world).and_then(|_| world.run(1))?;
        world = gpu.world(self.settings.clone())?;
        self.start(&mut world)?;
        let before = cpu_time();
        let wall = timed(|| world.run(self.steps))?;
        Ok((wall, cpu_time().zip(before).map(|(after, before)| after - before)))
    }
}

/// User and system time of all threads, which Linux gives in hundredths of a second.
fn cpu_time() -> Option<Duration> {
    let status = std::fs::read_to_string("/proc/self/stat").ok()?;
    let ticks = status.rsplit_once(')')?.1.split_whitespace().skip(11).take(2).map(|ticks| ticks.parse::<u64>().ok());
    ticks.sum::<Option<u64>>().map(|ticks| Duration::from_millis(10 * ticks))
}
