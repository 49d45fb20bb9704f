//! `sinew run`.

mod trace;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use sinew::{RagdollId, Result, Summary};

use self::trace::Trace;
use crate::arguments::SceneArguments;
use crate::output::{self, OutputFile};
use crate::session::{BackendKind, Gpu, Session};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneArguments,
    /// Write every body's motion to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Trace every Nth step
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    trace_every: u64,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let SceneArguments { scene: source, options } = &arguments.scene;
    arguments.trace.iter().try_for_each(|path| output::check_apart("--trace", path, source))?;
    let scene = arguments.scene.open()?;
    let file = arguments.trace.as_deref().map(OutputFile::create).transpose()?;
    let gpu = BackendKind::adapter(options.backend)?;
    let mut settings = options.settings(&scene);
    // The summary and the trace are to miss no event.
    settings.event_capacity = settings.event_capacity.max(scene.slots());
    let mut session = Session::start(&scene, settings, gpu.as_ref())?;
    session.world.run(0)?;
    let mut trace = file.map(|file| Trace::begin(file, &mut session, gpu.as_ref().map(Gpu::name))).transpose()?;

    let (mut counts, mut times) = (BTreeMap::new(), Vec::new());
    let progress = output::progress(scene.steps(), "simulating");
    for step in 1..=scene.steps() {
        let started = Instant::now();
        session.step()?;
        times.push(started.elapsed());
        for event in session.world.events() {
            *counts.entry(trace::event_name(event.kind)).or_insert(0) += 1;
            trace.iter_mut().for_each(|trace| trace.hold(event, &session.world));
        }
        if let Some(trace) = trace.as_mut().filter(|_| step % arguments.trace_every == 0) {
            trace.write_line(&mut session)?;
        }
        progress.inc(1);
    }
    drop(progress);

    let spawned: HashSet<RagdollId> = session.performance.ragdolls().iter().copied().collect();
    let (summaries, loose): (Vec<_>, Vec<_>) =
        session.summaries()?.into_iter().partition(|own| spawned.contains(&own.ragdoll));
    trace.map_or(Ok(()), Trace::commit)?;
    let statistics = session.world.statistics();
    let mut lines = vec![
        format!("scene     {}", scene.name()),
        format!("backend   {}", session.label),
        format!("steps     {} at {} Hz, {:.2} s", scene.steps(), scene.settings().rate, session.time()),
        format!("ragdolls  {}", census(&summaries)),
        format!("events    {}", listed(counts)),
        format!("dropped   {} contacts, {} events", statistics.dropped_contacts, statistics.dropped_events),
        format!(
            "guards    acted on the scenery in {} and on limits in {} of {} ragdoll steps; {} faults",
            statistics.scenery_guard.actions(),
            statistics.limit_guard.actions(),
            statistics.ragdoll_steps,
            statistics.faults
        ),
    ];
    let asleep = loose.iter().filter(|summary| summary.asleep).count();
    lines.extend(
        (!loose.is_empty()).then(|| format!("loose     {} props and severed pieces; {asleep} asleep", loose.len())),
    );
    lines.extend(timing(&mut times, scene.count()));
    lines.extend(arguments.trace.as_ref().map(|path| format!("trace     {}", path.display())));
    output::print(lines.join("\n"))
}

fn listed(counts: BTreeMap<&str, usize>) -> String {
    let parts: Vec<String> = counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
    if parts.is_empty() { "none".into() } else { parts.join(", ") }
}

fn census(summaries: &[Summary]) -> String {
    let mut states = BTreeMap::new();
    summaries.iter().for_each(|summary| *states.entry(trace::state_name(summary.state)).or_insert(0) += 1);
    let count = |test: fn(&Summary) -> bool| summaries.iter().filter(|summary| test(summary)).count();
    let (fallen, asleep) = (count(|summary| summary.fallen), count(|summary| summary.asleep));
    format!("{}: {}; {fallen} fallen, {asleep} asleep", summaries.len(), listed(states))
}

/// The median leaves out the first step's compiling of shaders.
fn timing(times: &mut [Duration], count: u32) -> Option<String> {
    times.sort_unstable();
    let median = times.get(times.len().checked_sub(1)? / 2)?.as_secs_f64();
    let (each, total) = (median * 1e6 / f64::from(count.max(1)), times.iter().sum::<Duration>().as_secs_f64());
    Some(format!("time      {:.3} ms for the median step, {each:.2} µs per ragdoll; {total:.2} s in all", median * 1e3))
}
