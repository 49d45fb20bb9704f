//! `sinew bench`.

mod measure;
mod plot;
mod report;
mod table;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use sinew::scene::Scene;
use sinew::{Error, Result};

use self::measure::Bench;
pub use self::report::Report;
use crate::arguments::{self, Options};
use crate::output::{self, OutputFile};
use crate::render::has_extension;
use crate::session::{BackendKind, Gpu};

const SCENES: [&str; 4] = ["driven", "pile", "demo", "battlefield"];
const COUNTS: [u32; 6] = [64, 256, 1024, 4096, 16_384, 65_536];
const SECONDS: f64 = 2.5;
const BUDGET: f64 = 100.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// Built-in scenes, scene files or character files
    #[arg(value_name = "SCENE", default_values = SCENES)]
    scenes: Vec<PathBuf>,
    /// Print JSON in place of the tables
    #[arg(long)]
    json: bool,
    /// Plot the time of a step against the count
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Time this back end alone
    #[arg(long)]
    backend: Option<BackendKind>,
    /// The CPU back end's threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = arguments::threads())]
    threads: Option<u32>,
    /// The counts to time, separated by commas [default: 64 to 65,536, as far as the budget goes]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = arguments::count())]
    count: Vec<u32>,
    /// How much of each scene to simulate; the first 40% is warm-up
    #[arg(long, value_name = "S", default_value_t = SECONDS, value_parser = arguments::seconds)]
    seconds: f64,
    /// One of the character's clips, a BVH or glTF file, or FILE#NAME
    #[arg(long, value_name = "NAME_OR_FILE")]
    clip: Option<String>,
    /// Let ragdolls at rest fall asleep
    #[arg(long)]
    sleep: bool,
    /// Leave out what would not be done within this many seconds [default: 100, or no limit with --count]
    #[arg(long, value_name = "S", value_parser = arguments::seconds)]
    budget: Option<f64>,
}

/// What to time.
pub struct Sweep {
    pub scenes: Vec<PathBuf>,
    /// With none, the usual ones are tried for as long as they fit the device.
    pub counts: Vec<u32>,
    pub options: Options,
    pub budget: Option<Duration>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if let Some(path) = arguments.plot.as_ref().filter(|path| !has_extension(path, "svg")) {
        return Err(Error::invalid("--plot", format!("{} must end in .svg", path.display())));
    }
    let &Arguments { backend, threads, seconds, sleep, budget, .. } = arguments;
    let clip = arguments.clip.clone();
    let sweep = Sweep {
        scenes: arguments.scenes.clone(),
        counts: arguments.count.clone(),
        options: Options { backend, threads, count: None, seconds: Some(seconds), clip, no_sleep: !sleep },
        budget: budget.or(arguments.count.is_empty().then_some(BUDGET)).map(Duration::from_secs_f64),
    };
    let plan = sweep.plan()?;
    let plot = arguments.plot.as_deref().map(OutputFile::create).transpose()?;
    // The CPU back end needs the adapter too, to time its upload and drawing.
    let gpu = BackendKind::adapter(backend.filter(|&backend| backend == BackendKind::Gpu))?;
    let report = sweep.run(plan, gpu.as_ref())?;
    if let Some(mut file) = plot {
        file.append(plot::svg(&report).as_bytes())?;
        file.commit()?;
    }
    if arguments.json {
        let json = serde_json::to_string_pretty(&report).map_err(|error| Error::invalid("report", error.to_string()));
        return output::print(json?);
    }
    output::print(report)
}

/// One scene at one count; a scene file has its own.
pub struct Job {
    scene: usize,
    count: Option<u32>,
}

impl Sweep {
    /// Opens every scene once, so that a bad one is refused before anything is timed. Small counts come first.
    pub fn plan(&self) -> Result<Vec<Job>> {
        let mut jobs = Vec::new();
        for index in 0..self.scenes.len() {
            let scene = self.open(&Job { scene: index, count: self.counts.iter().copied().min() })?;
            output::warn(scene.warnings());
            if scene.steps() < measure::LEAST_STEPS {
                let why = format!("{} steps are too few to time; {} are needed", scene.steps(), measure::LEAST_STEPS);
                return Err(Error::invalid("--seconds", why));
            }
            let counts = if self.counts.is_empty() { &COUNTS } else { self.counts.as_slice() };
            jobs.extend(
                counts.iter().map(|&count| Job { scene: index, count: (!scene.is_scene_file()).then_some(count) }),
            );
        }
        jobs.sort_by_key(|job| (job.count, job.scene));
        jobs.dedup_by_key(|job| (job.count, job.scene));
        Ok(jobs)
    }

    fn open(&self, job: &Job) -> Result<Scene> {
        Scene::open(&self.scenes[job.scene], &self.options.for_scene().count(job.count))
    }

    pub fn run(&self, plan: Vec<Job>, gpu: Option<&Gpu>) -> Result<Report> {
        let is_wanted = |kind: &BackendKind| self.options.backend.is_none_or(|wanted| wanted == *kind);
        let kinds = [Some(BackendKind::Cpu), gpu.map(|_| BackendKind::Gpu)];
        let kinds: Vec<BackendKind> = kinds.into_iter().flatten().filter(is_wanted).collect();
        let deadline = self.budget.map(|budget| Instant::now() + budget);
        let progress = output::progress((plan.len() * kinds.len()) as u64, "compiling shaders");
        progress.enable_steady_tick(Duration::from_millis(250));
        let mut bench = Bench::new(gpu, &self.options, deadline)?;
        let mut report = Report::new(gpu, &self.options);
        // For each scene and back end, the seconds that a ragdoll last cost; none once it has stopped.
        let mut costs = vec![[Some(0.0); 2]; self.scenes.len()];
        for (job, &kind) in progress.wrap_iter(plan.iter().flat_map(|job| kinds.iter().map(move |kind| (job, kind)))) {
            let cost = &mut costs[job.scene][kind as usize];
            let Some(each) = cost.take() else { continue };
            let name = self.scenes[job.scene].file_stem().unwrap_or_default().to_string_lossy();
            let what =
                format!("{name}{} on the {}", job.count.map_or(String::new(), |n| format!(" x {n}")), kind.name());
            // Half of what is left is kept for the other scenes.
            let need = Duration::from_secs_f64(2.0 * each * f64::from(job.count.unwrap_or(0)));
            progress.set_message(what.clone());
            let outcome = match deadline.is_some_and(|deadline| Instant::now() + need > deadline) {
                true => Ok(None),
                false => bench.measure(&self.open(job)?, kind),
            };
            match outcome {
                Ok(Some((row, spent))) => {
                    *cost = Some(spent.as_secs_f64() / f64::from(row.count.max(1)));
                    report.rows.push((job.scene, row));
                }
                Ok(None) => report.left_out.push(format!("{what}, and beyond: over the time budget")),
                Err(error @ Error::Full { .. }) if self.counts.is_empty() || self.options.backend.is_none() => {
                    report.left_out.push(format!("{what}, and beyond: {error}"));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(report.concluded())
    }
}
