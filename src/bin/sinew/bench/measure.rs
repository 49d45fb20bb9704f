//! Times one scene at one count on one back end.

use std::collections::BTreeMap;
use std::time::Duration;

use sinew::profile::{Clock, Profile, Stage, Timing};
use sinew::render::Shot;
use sinew::scene::Scene;
use sinew::{Result, render, wgpu};
use web_time::Instant;

use super::report::{Row, Spread};
use crate::arguments::Options;
use crate::render::{Framing, PICTURE_SIZE, stage};
use crate::session::{BackendKind, Gpu, Mapping, Scenery, Session, Simulation};

pub const LEAST_STEPS: u64 = 3;

pub struct Bench<'a> {
    options: &'a Options,
    /// For timing drawing.
    drawing_time_left: Option<Duration>,
    canvas: Option<Canvas<'a>>,
}

/// Where drawing is timed.
struct Canvas<'a> {
    gpu: &'a Gpu,
    stage: render::Stage,
    view: wgpu::TextureView,
    /// The first picture compiles shaders.
    has_drawn: bool,
}

impl<'a> Bench<'a> {
    pub fn new(gpu: Option<&'a Gpu>, options: &'a Options, drawing_time_left: Option<Duration>) -> Result<Self> {
        Ok(Self { options, drawing_time_left, canvas: gpu.map(Canvas::new).transpose()? })
    }

    /// The row, and how long its steps took, which is taken from `time_left`. Nothing, if that ran out first.
    pub async fn measure(
        &mut self,
        scene: &Scene,
        kind: BackendKind,
        mapping: Mapping,
        time_left: &mut Option<Duration>,
    ) -> Result<Option<(Row, Duration)>> {
        let gpu = self.canvas.as_ref().map(|canvas| canvas.gpu).filter(|_| kind == BackendKind::Gpu);
        let options = Options { gpu_mapping: mapping, ..self.options.clone() };
        let mut session = Session::start(scene, options.settings(scene), gpu)?;
        // The first step spawns, and compiles shaders.
        session.step_async().await?;
        let (began, warm_up) = (Instant::now(), (scene.steps() * 2 / 5).max(1));
        let (mut waits, mut dispatches) = (Vec::new(), Vec::new());
        for step in 1..scene.steps() {
            if time_left.is_some_and(|left| began.elapsed() > left) {
                *time_left = Some(Duration::ZERO);
                return Ok(None);
            }
            // Profiling has a cost of its own, so every other step goes without.
            let is_profiled = step >= warm_up && step % 2 == 0;
            session.world.set_profiling(is_profiled);
            let wait = timed(session.step_async()).await?;
            waits.extend((step >= warm_up && !is_profiled).then_some(wait));
            if let Simulation::Gpu(world) = &session.world {
                dispatches.push(world.dispatches());
            }
            drop(session.world.events());
            if let Some(canvas) = self.canvas.as_ref().filter(|_| kind == BackendKind::Cpu) {
                canvas.gpu.yield_to_page().await?;
            }
        }
        let spent = began.elapsed();
        *time_left = time_left.map(|left| left.saturating_sub(spent));
        session.world.set_profiling(false);
        let mut row = steps_row(scene, &mut session, waits);
        dispatches.sort_unstable();
        row.dispatches = dispatches.get(dispatches.len().saturating_sub(1) / 2).copied();
        row.mapping = gpu.map(|_| mapping.name());
        row.readback_ms = repeated(false, async || timed(session.readings_async()).await).await?;
        if let Some(canvas) = self.canvas.as_mut().filter(|_| self.drawing_time_left != Some(Duration::ZERO)) {
            let drawing = timed(canvas.time(scene, &mut session, &mut row)).await?;
            self.drawing_time_left = self.drawing_time_left.map(|left| left.saturating_sub(drawing));
        }
        Ok(Some((row, spent)))
    }
}

fn steps_row(scene: &Scene, session: &mut Session, waits: Vec<Duration>) -> Row {
    let Profile { timings, dropped, .. } = session.world.take_profile();
    let stamped: Vec<Duration> = timings.iter().filter(|t| t.clock() == Clock::Timestamps).map(Timing::total).collect();
    let (wall, stamped) = (Spread::of(waits).unwrap_or_default(), Spread::of(stamped));
    let step = stamped.unwrap_or(wall);
    let stage_median = |&stage: &Stage| {
        Some((stage.name(), Spread::of(timings.iter().filter_map(|timing| timing.stage(stage)).collect())?.median))
    };
    let (threads, memory_bytes) = match &session.world {
        Simulation::Gpu(world) => (None, world.memory_bytes()),
        Simulation::Cpu(world) => (Some(world.threads()), world.memory_bytes()),
    };
    let host = Spread::of(timings.iter().map(Timing::host).collect()).map(|spread| spread.median);
    Row {
        scene: scene.name(),
        count: scene.count(),
        backend: session.world.kind().name(),
        threads,
        awake: session.world.statistics().awake,
        clock: if stamped.is_some() { "timestamps" } else { "wall" },
        dropped_timestamps: dropped,
        step_ms: step,
        wall_ms: wall,
        us_per_ragdoll: 1e3 * step.median / f64::from(scene.count().max(1)),
        stages_ms: Stage::ALL.iter().filter_map(stage_median).collect::<BTreeMap<_, _>>(),
        upload_ms: host.filter(|_| threads.is_none()),
        memory_bytes,
        ..Row::default()
    }
}

impl<'a> Canvas<'a> {
    fn new(gpu: &'a Gpu) -> Result<Self> {
        let [width, height] = PICTURE_SIZE;
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("sinew bench"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        Ok(Self { gpu, stage: stage(gpu)?, view: texture.create_view(&Default::default()), has_drawn: false })
    }

    /// Adds the drawing to a row, and the CPU back end's upload. A crowd too large for the device has neither.
    async fn time(&mut self, scene: &Scene, session: &mut Session, row: &mut Row) -> Result<()> {
        let Ok(mut scenery) = Scenery::new(self.gpu, session) else { return Ok(()) };
        let upload = repeated(false, async || {
            // This makes the picture stale, so that it is posed again.
            session.world.run_async(0).await?;
            timed(async {
                scenery.update(&mut session.world)?;
                self.gpu.finish(None).await
            })
            .await
        })
        .await?;
        row.upload_ms = row.upload_ms.or(upload);

        let mut framing = Framing::new(scene, session);
        framing.include(session).await?;
        let (meshes, props) = (scenery.meshes(), scenery.props(&session.world));
        let shot = Shot::new(framing.viewpoint(session.time(), PICTURE_SIZE), &meshes).props(&props);
        let shot = shot.floor(scene.settings().floor.map(f64::from));
        let is_warm = std::mem::replace(&mut self.has_drawn, true);
        row.draw_ms = repeated(is_warm, async || {
            timed(async {
                let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
                self.stage.draw(&mut encoder, &self.view, &shot)?;
                self.gpu.finish(Some(encoder.finish())).await
            })
            .await
        })
        .await?;
        Ok(())
    }
}

async fn timed<T>(work: impl Future<Output = Result<T>>) -> Result<Duration> {
    let started = Instant::now();
    work.await.map(drop).map(|()| started.elapsed())
}

/// The median in ms of up to nine tries, or of fewer if they are slow. Unless it is warm, one more goes first.
async fn repeated(is_warm: bool, mut attempt: impl AsyncFnMut() -> Result<Duration>) -> Result<Option<f64>> {
    if !is_warm {
        attempt().await?;
    }
    let mut times = Vec::new();
    while times.len() < 9 && times.iter().sum::<Duration>() < Duration::from_millis(100) {
        times.push(attempt().await?);
    }
    Ok(Spread::of(times).map(|spread| spread.median))
}
