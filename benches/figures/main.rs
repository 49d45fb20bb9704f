//! The figures of `docs/performance.md` that are not `sinew bench`'s or the comparison with Rapier.
//!
//! ```text
//! cargo bench --bench figures                     # all of them, on the CPU back end
//! cargo bench --bench figures -- sleep gpu        # one, on the GPU back end
//! ```
//!
//! `teams` chooses that mapping on the GPU. `scale=0.1` shrinks every crowd and mesh, for a quick look. `svg=FILE`
//! says where the envelope's plot goes.

#[path = "../common/mod.rs"]
mod common;
mod crowds;
mod envelope;
#[allow(dead_code, reason = "shared with the import tests")]
#[path = "../../tests/import/fbx_writer.rs"]
mod fbx_writer;
#[allow(dead_code, reason = "shared with the import tests")]
#[path = "../../tests/import/figures.rs"]
mod figures;
mod import;
mod levels;
#[allow(dead_code, reason = "shared with the drawing tests")]
#[path = "../../tests/render/posing.rs"]
mod posing;
mod props;
mod saves;
mod steering;
mod triangles;
#[allow(dead_code, reason = "shared with the import tests")]
#[path = "../../tests/import/writer.rs"]
mod writer;

use std::time::Duration;

use sinew::profile::Timing;
use sinew::{Backend, CpuWorld, Error, GpuMapping, Result, Settings};

use self::common::{Arguments, Gpu, median, timed};

type Figure = (&'static str, fn(&Lab) -> Result<()>);

const FIGURES: &[Figure] = &[
    ("density", density),
    ("sleep", sleep),
    ("size", size),
    ("giant", crowds::giant),
    ("pools", crowds::pools),
    ("point", crowds::point),
    ("kinds", crowds::kinds),
    ("props", props::props),
    ("dispatches", crowds::dispatches),
    ("queries", levels::queries),
    ("colliders", levels::colliders),
    ("threads", threads),
    ("commands", commands),
    ("orders", steering::orders),
    ("mixes", steering::mixes),
    ("balance", balance),
    ("memory", memory),
    ("scales", saves::scales),
    ("checkpoint", saves::checkpoint),
    ("reloads", saves::reloads),
    ("import", import::run),
    ("triangles", triangles::run),
    ("envelope", envelope::run),
];
const TIMED_STEPS: u32 = 31;
const TURNS: u32 = 15;

struct Lab {
    arguments: Arguments,
    gpu: Option<Gpu>,
    scale: f64,
}

fn main() -> Result<()> {
    let names: Vec<&str> = FIGURES.iter().map(|&(name, _)| name).collect();
    let arguments = Arguments::read(&[&names, &["gpu", "teams", "scale=", "svg="]]);
    let gpu =
        arguments.has("gpu").then(|| Gpu::open().ok_or(Error::Device("there is no adapter".into()))).transpose()?;
    println!("On {}.", gpu.as_ref().map_or("one thread of the CPU back end", |gpu| &gpu.label));
    let lab = Lab { scale: arguments.value("scale=").unwrap_or(1.0), arguments, gpu };
    let chosen = lab.arguments.choose(&names);
    FIGURES.iter().filter(|(name, _)| chosen.contains(name)).try_for_each(|(_, figure)| figure(&lab))
}

impl Lab {
    fn scaled(&self, count: u32) -> u32 {
        ((f64::from(count) * self.scale) as u32).max(2)
    }

    fn world(&self, mut settings: Settings) -> Result<Box<dyn Backend>> {
        if self.arguments.has("teams") {
            settings.gpu_mapping = GpuMapping::Team;
        }
        Ok(match &self.gpu {
            Some(gpu) => Box::new(gpu.world(settings)?),
            None => Box::new(CpuWorld::new(settings)?),
        })
    }

    fn after(
        &self,
        name: &str,
        count: u32,
        steps: u32,
        change: impl FnOnce(&mut Settings),
    ) -> Result<Box<dyn Backend>> {
        let (scene, mut settings) = common::scene(name, count)?;
        change(&mut settings);
        let mut world = self.world(settings)?;
        let mut performance = scene.start(&mut world)?;
        common::perform(&mut *world, &mut performance, steps).map(|()| world)
    }

    /// The cost of each ragdoll at one count against that at another.
    fn growth(&self, name: &str, [few, many]: [u32; 2], settling: u32) -> Result<String> {
        let [few, many] = [few, many].map(|count| self.scaled(count));
        let of = |count: u32| self.after(name, count, settling, |_| {});
        let [small, large] = median_steps([&mut *of(few)?, &mut *of(many)?])?;
        let (ratio, each) = (large / small, large / small * f64::from(few) / f64::from(many));
        Ok(format!(
            "{name}: {few} take {small:.3} ms and {many} take {large:.3} ms: {ratio:.2}x, or {each:.2}x per ragdoll"
        ))
    }
}

/// Each world's median step in ms. They take turns, so that a slow spell of the machine falls on both.
fn median_steps(mut worlds: [&mut dyn Backend; 2]) -> Result<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..TURNS {
        for (world, times) in worlds.iter_mut().zip(&mut times) {
            // The first step of a turn only refills the cache.
            world.run(1)?;
            times.extend([timed(|| world.run(1))?, timed(|| world.run(1))?]);
        }
    }
    Ok(times.map(|times| common::middle(times) * 1e3))
}

fn density(lab: &Lab) -> Result<()> {
    lab.growth("pile", [256, 2560], 180).map(|line| println!("density   {line}"))
}

fn size(lab: &Lab) -> Result<()> {
    lab.growth("drop", [1000, 16_000], 60).map(|line| println!("size      {line}"))
}

fn sleep(lab: &Lab) -> Result<()> {
    let count = lab.scaled(2000);
    let mut sleepers = lab.after("drop", count, 900, |settings| settings.sleep = true)?;
    let [awake, asleep] = median_steps([&mut *lab.after("drop", count, 120, |_| {})?, &mut *sleepers])?;
    let (share, left) = (100.0 * asleep / awake, sleepers.statistics().awake);
    println!(
        "sleep     {count} awake take {awake:.3} ms, and asleep {asleep:.3} ms with {left} still awake: {share:.1}%"
    );
    Ok(())
}

fn threads(lab: &Lab) -> Result<()> {
    for (name, count, settling) in [("drop", 2000, 60), ("pile", 256, 180)].into_iter().filter(|_| lab.gpu.is_none()) {
        let count = lab.scaled(count);
        let on = |threads: usize| lab.after(name, count, settling, |settings| settings.threads = threads);
        let [one, two] = median_steps([&mut *on(1)?, &mut *on(2)?])?;
        println!("threads   {name} of {count}: one takes {one:.3} ms and two take {two:.3} ms: {:.2}x", one / two);
    }
    Ok(())
}

/// The host's part of a frame: making the commands, and recording the step with them.
fn commands(lab: &Lab) -> Result<()> {
    fn host<B: Backend>(mut world: B, count: u32, commands: usize, take: fn(&mut B) -> Vec<Timing>) -> Result<f64> {
        let ragdolls = common::standing(&mut world, count)?;
        world.run(2)?;
        median(TIMED_STEPS, || {
            take(&mut world);
            let mut targets = ragdolls.iter().cycle().take(commands);
            let making =
                timed(|| targets.try_for_each(|&id| world.ragdoll(id)?.impulse("chest", [0.0, 0.0, 0.1]).map(drop)))?;
            world.run(1)?;
            Ok(making + take(&mut world).iter().map(Timing::host).sum::<Duration>())
        })
    }
    for (count, commands) in [(1000, 1000), (1000, 0), (10_000, 0)] {
        let count = lab.scaled(count);
        let seconds = if let Some(gpu) = &lab.gpu {
            let mut world = gpu.world(common::sleepless())?;
            world.set_profiling(true);
            host(world, count, commands, |world| world.take_profile().timings)?
        } else {
            let mut world = CpuWorld::new(common::sleepless())?;
            world.set_profiling(true);
            host(world, count, commands, |world| world.take_profile().timings)?
        };
        println!("commands  {commands} a frame among {count} ragdolls cost the host {:.3} ms", seconds * 1e3);
    }
    Ok(())
}

fn balance(lab: &Lab) -> Result<()> {
    let count = lab.scaled(1000);
    let with = |on: bool| {
        let mut world = lab.world(common::sleepless())?;
        for id in common::standing(&mut world, count)? {
            world.ragdoll(id)?.set_balance(on);
        }
        world.run(30).map(|()| world)
    };
    let [off, on] = median_steps([&mut *with(false)?, &mut *with(true)?])?;
    println!(
        "balance   {count} standing take {off:.3} ms without and {on:.3} ms with: {:+.1}%",
        100.0 * (on / off - 1.0)
    );
    Ok(())
}

fn memory(lab: &Lab) -> Result<()> {
    for name in ["drop", "pile"] {
        let (scene, mut settings) = common::scene(name, lab.scaled(4096))?;
        if lab.arguments.has("teams") {
            settings.gpu_mapping = GpuMapping::Team;
        }
        let run = |world: &mut dyn Backend| scene.start(world).and_then(|_| world.run(120));
        let bytes = if let Some(gpu) = &lab.gpu {
            let mut world = gpu.world(settings)?;
            run(&mut world).map(|()| world.memory_bytes())?
        } else {
            let mut world = CpuWorld::new(settings)?;
            run(&mut world).map(|()| world.memory_bytes())?
        };
        let count = scene.count();
        println!("memory    {name} of {count}: {:.1} KB per humanoid", bytes as f64 / 1e3 / f64::from(count));
    }
    Ok(())
}
