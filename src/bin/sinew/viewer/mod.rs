//! `sinew view`. `docs/viewer.md` describes it.

mod app;
mod camera;
mod canvas;
mod controls;
mod crates;
mod graph;
mod gui;
mod input;
mod loading;
mod overlay;
mod panel;
mod play;
mod requests;
mod tools;
#[cfg(target_arch = "wasm32")]
mod web;

use std::sync::Arc;

use sinew::Result;
use sinew::render::Stage;
use sinew::scene::Scene;
use web_time::Instant;
use winit::dpi::LogicalSize;
use winit::event_loop::EventLoop;
use winit::window::Window;

use self::app::{App, no_window};
use self::camera::Camera;
use self::canvas::Canvas;
use self::controls::Controls;
use self::gui::Gui;
use self::input::Input;
use self::loading::Loading;
use self::panel::Panel;
use self::play::Play;
use crate::arguments::{self, Options, SceneArguments};
use crate::output;
use crate::session::{BackendKind, Gpu};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneArguments,
    /// Of the window [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = arguments::size)]
    size: Option<[u32; 2]>,
    /// Wait before the first step
    #[arg(long)]
    paused: bool,
}

impl Arguments {
    fn size(&self) -> [u32; 2] {
        self.size.unwrap_or(crate::render::PICTURE_SIZE)
    }
}

/// Shows a scene until the window is closed.
pub fn run(arguments: Arguments) -> Result<()> {
    let scene = arguments.scene.open()?;
    show(EventLoop::new().map_err(no_window)?, arguments, scene)
}

/// Shows the demo, unless there is no display or no adapter.
pub fn demo(options: &Options) -> Option<Result<()>> {
    let events = EventLoop::new().ok().filter(|_| Gpu::headless().is_ok())?;
    let scene = SceneArguments { scene: crate::demo::SCENE.into(), options: options.clone() };
    let arguments = Arguments { scene, size: None, paused: false };
    Some(arguments.scene.open().and_then(|scene| show(events, arguments, scene)))
}

fn show(events: EventLoop<()>, arguments: Arguments, scene: Scene) -> Result<()> {
    let [width, height] = arguments.size();
    let window = Window::default_attributes().with_title("Sinew").with_inner_size(LogicalSize::new(width, height));
    let mut app = App::new(window, arguments, scene);
    events.run_app(&mut app).map_err(no_window)?;
    app.outcome
}

struct Viewer {
    /// The scene that is playing, and its options.
    arguments: SceneArguments,
    play: Play,
    camera: Camera,
    controls: Controls,
    input: Input,
    /// Single steps that were asked for and are not yet taken.
    steps_owed: u32,
    last_frame: Instant,
    is_hidden: bool,
    title: String,
    loading: Loading,
    stage: Stage,
    gui: Gui,
    canvas: Canvas,
    gpu: Gpu,
}

impl Viewer {
    async fn new(window: Arc<Window>, arguments: Arguments, scene: Scene) -> Result<Self> {
        let instance = Gpu::instance();
        let surface = canvas::create_surface(&instance, &window)?;
        let gpu = Gpu::open(&instance, Some(&surface)).await?;
        let canvas = Canvas::new(window, instance, surface, &gpu.adapter, &gpu.device)?;

        let options = &arguments.scene.options;
        let settings = options.settings(&scene);
        let controls = Controls { paused: arguments.paused, ..Controls::new(&settings, scene.count()) };
        let loading = Loading::start(gpu.world(settings.clone())?.compiler());
        let mut play = Play::start(&gpu, scene, settings, options.backend.unwrap_or(BackendKind::Gpu))?;
        output::print(format_args!("simulating on {}, drawing on {}", play.session.label, gpu.label()))?;
        Ok(Self {
            arguments: arguments.scene.clone(),
            camera: requests::frame(&mut play, arguments.size()).await?,
            play,
            controls,
            input: Input::default(),
            steps_owed: 0,
            last_frame: Instant::now(),
            is_hidden: false,
            title: String::new(),
            loading,
            stage: Stage::new(&gpu.device, &gpu.queue, canvas.format())?,
            gui: Gui::new(&canvas.window, &gpu.device, &gpu.queue, canvas.format()),
            canvas,
            gpu,
        })
    }

    fn frame(&mut self) -> Result<()> {
        let frame_seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        let image = self.canvas.next_image()?;
        self.is_hidden = image.is_none();
        let Some(image) = image else { return Ok(()) };

        let seconds = self.simulated_seconds(frame_seconds);
        self.camera.travel(self.input.heading(), frame_seconds.min(0.1), self.controls.flies);
        self.camera.follow(seconds.into());
        let (viewpoint, pull) = (self.camera.viewpoint(), self.pull());
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.play.advance(&mut encoder, seconds, &self.controls, viewpoint, pull)?;

        let view = image.texture.create_view(&Default::default());
        self.play.draw(&mut self.stage, &mut encoder, &view, viewpoint, &self.controls)?;
        let (clip, drawn) = (self.arguments.options.clip.as_deref(), self.stage.counts());
        let mut panel = Panel { controls: &mut self.controls, play: &self.play, clip, drawn, frame_seconds };
        let uploads = self.gui.draw(&self.canvas.window, &mut encoder, &view, |context| panel.show(context));
        self.gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.canvas.window.pre_present_notify();
        self.gpu.queue.present(image);
        self.retitle();
        Ok(())
    }

    /// A frame too long for the world to catch up with is slowed here, so that bombs and the camera keep pace.
    fn simulated_seconds(&mut self, frame_seconds: f32) -> f32 {
        let settings = self.play.session.world.settings();
        if self.awaited_kernels().is_some() {
            0.0
        } else if self.steps_owed > 0 {
            self.steps_owed -= 1;
            1.0 / settings.rate
        } else if self.controls.paused {
            0.0
        } else {
            (frame_seconds * self.controls.speed).min(settings.max_steps_per_frame as f32 / settings.rate)
        }
    }

    /// The progress of the kernels, while the simulation has to wait for them.
    fn awaited_kernels(&self) -> Option<(usize, usize)> {
        self.loading.progress().filter(|_| self.play.session.world.kind() == BackendKind::Gpu)
    }

    fn retitle(&mut self) {
        let (scene, world) = (&self.play.scene, &self.play.session.world);
        let backend = world.kind().name().to_uppercase();
        let pace = match self.controls.paused {
            true => format!(", paused at step {}", world.steps()),
            false if self.controls.speed < 1.0 => ", in slow motion".into(),
            false => String::new(),
        };
        let title = match self.awaited_kernels() {
            Some((done, total)) => format!("Sinew: compiling kernels, {done} of {total}"),
            None => format!("Sinew: {}, {} on the {backend}{pace}", scene.name(), scene.count()),
        };
        if title != self.title {
            self.canvas.window.set_title(&title);
            #[cfg(target_arch = "wasm32")]
            crate::page::show_title(&title);
            self.title = title;
        }
    }
}
