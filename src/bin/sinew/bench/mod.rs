//! `sinew bench`.

mod measure;
mod plot;
mod report;
mod table;

use std::path::PathBuf;
use std::time::Duration;

use sinew::scene::Scene;
use sinew::{Error, Result};

use self::measure::Bench;
pub use self::report::Report;
use crate::arguments::{self, Options};
use crate::output::{self, OutputFile};
use crate::render::has_extension;
use crate::session::{BackendKind, Gpu, Mapping};

const SCENES: [&str; 5] = ["driven", "pile", "demo", "battlefield", "kinds"];
const COUNTS: [u32; 6] = [64, 256, 1024, 4096, 16_384, 65_536];
const SECONDS: f64 = 2.5;
const BUDGET: f64 = 100.0;
/// Drawing is not paid from the budget. It may take this share of it on top.
const DRAWING_SHARE: f64 = 0.2;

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
    /// Time this mapping of the GPU's solver alone; `auto` times both
    #[arg(long, value_enum, default_value_t)]
    gpu_mapping: Mapping,
    /// The CPU back end's threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = arguments::threads())]
    threads: Option<u32>,
    /// The counts to time, separated by commas [default: 64 to 65,536, as far as the budget goes]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = arguments::count())]
    count: Vec<u32>,
    /// How much of each scene to simulate; the first 40% is warm-up
    #[arg(long, value_name = "S", default_value_t = SECONDS, value_parser = arguments::seconds)]
    seconds: f64,
    /// One of the character's clips, a BVH, glTF, VRMA or FBX file, or FILE#NAME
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
    let sweep = arguments.sweep();
    let plan = sweep.plan()?;
    let plot = arguments.plot.as_deref().map(OutputFile::create).transpose()?;
    // The CPU back end needs the adapter too, to time its upload and drawing.
    let gpu = BackendKind::adapter(arguments.backend.filter(|&backend| backend == BackendKind::Gpu))?;
    let report = pollster::block_on(sweep.run(plan, gpu.as_ref()))?;
    if let Some(mut file) = plot {
        file.append(plot::svg(&report).as_bytes())?;
        file.commit()?;
    }
    if arguments.json { output::print(report.to_json()?) } else { output::print(report) }
}

/// Prints the tables, and returns the JSON.
#[cfg(all(target_arch = "wasm32", feature = "viewer"))]
pub async fn run_on_page(arguments: &Arguments, gpu: &Gpu) -> Result<String> {
    if arguments.plot.is_some() {
        return Err(Error::invalid("--plot", "a page cannot write files"));
    }
    let sweep = arguments.sweep();
    let report = sweep.run(sweep.plan()?, Some(gpu)).await?;
    output::print(&report)?;
    report.to_json()
}

impl Arguments {
    fn sweep(&self) -> Sweep {
        let &Self { backend, gpu_mapping, threads, seconds, sleep, budget, .. } = self;
        let (clip, seconds) = (self.clip.clone(), Some(seconds));
        Sweep {
            scenes: self.scenes.clone(),
            counts: self.count.clone(),
            options: Options { backend, gpu_mapping, threads, count: None, seconds, clip, no_sleep: !sleep },
            budget: budget.or(self.count.is_empty().then_some(BUDGET)).map(Duration::from_secs_f64),
        }
    }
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

    /// The CPU, and then each mapping of the GPU, as far as they are wanted.
    fn contenders(&self, gpu: Option<&Gpu>) -> Vec<Contender> {
        let mappings = match self.options.gpu_mapping {
            Mapping::Auto => Mapping::BOTH.to_vec(),
            chosen => vec![chosen],
        };
        let on_gpu = mappings.into_iter().filter(|_| gpu.is_some()).map(|mapping| (BackendKind::Gpu, mapping));
        let wanted: Vec<_> = std::iter::once((BackendKind::Cpu, Mapping::Auto))
            .chain(on_gpu)
            .filter(|&(kind, _)| self.options.backend.is_none_or(|wanted| wanted == kind))
            .collect();
        // Each has its own share of the budget, so that a slow one does not crowd out the others.
        let time_left = self.budget.map(|budget| budget / wanted.len().max(1) as u32);
        let costs = vec![Some(0.0); self.scenes.len()];
        wanted.into_iter().map(|(kind, mapping)| Contender { kind, mapping, time_left, costs: costs.clone() }).collect()
    }

    pub async fn run(&self, plan: Vec<Job>, gpu: Option<&Gpu>) -> Result<Report> {
        let mut contenders = self.contenders(gpu);
        let progress = output::progress((plan.len() * contenders.len()) as u64, "compiling shaders");
        output::announce(&progress, &progress.message());
        let mut bench = Bench::new(gpu, &self.options, self.budget.map(|budget| budget.mul_f64(DRAWING_SHARE)))?;
        let mut report = Report::new(gpu, &self.options);
        for job in &plan {
            for contender in &mut contenders {
                let name = self.scenes[job.scene].file_stem().unwrap_or_default().to_string_lossy();
                let count = job.count.map_or(String::new(), |count| format!(" x {count}"));
                let teams = if contender.mapping == Mapping::Team { " with teams" } else { "" };
                let what = format!("{name}{count} on the {}{teams}", contender.kind.name());
                output::announce(&progress, &what);
                self.run_job(job, contender, &what, &mut bench, &mut report).await?;
                progress.inc(1);
            }
        }
        Ok(report.concluded())
    }

    async fn run_job(
        &self,
        job: &Job,
        contender: &mut Contender,
        what: &str,
        bench: &mut Bench<'_>,
        report: &mut Report,
    ) -> Result<()> {
        let Some(each) = contender.costs[job.scene].take() else { return Ok(()) };
        // Half of what is left is kept for the other scenes.
        let need = Duration::from_secs_f64(2.0 * each * f64::from(job.count.unwrap_or(0)));
        let outcome = match contender.time_left.is_some_and(|left| need >= left) {
            true => Ok(None),
            false => bench.measure(&self.open(job)?, contender.kind, contender.mapping, &mut contender.time_left).await,
        };
        match outcome {
            Ok(Some((row, spent))) => {
                contender.costs[job.scene] = Some(spent.as_secs_f64() / f64::from(row.count.max(1)));
                let is_other = self.options.gpu_mapping == Mapping::Auto && contender.mapping == Mapping::BOTH[1];
                if is_other { &mut report.other_mapping } else { &mut report.rows }.push((job.scene, row));
            }
            Ok(None) => report.left_out.push(format!("{what}, and beyond: over the time budget")),
            Err(error @ Error::Full { .. }) if self.counts.is_empty() || self.options.backend.is_none() => {
                report.left_out.push(format!("{what}, and beyond: {error}"));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// A back end, and for the GPU a mapping.
struct Contender {
    kind: BackendKind,
    mapping: Mapping,
    time_left: Option<Duration>,
    /// For each scene, the seconds that a ragdoll last cost; none once it has stopped.
    costs: Vec<Option<f64>>,
}
