//! A Bevy app that a test runs frame by frame, with Bevy's default plugins and its pipelined rendering.

use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use bevy::app::{Plugins, PluginsState, TerminalCtrlCHandlerPlugin};
use bevy::asset::UnapprovedPathMode;
use bevy::camera::RenderTarget;
use bevy::ecs::message::MessageCursor;
use bevy::ecs::query::QueryFilter;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::settings::WgpuSettings;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_sinew::prelude::*;
use bevy_sinew::sinew::{self, RagdollReading};

use crate::frame::{Frame, SIZE};
use crate::log::heard;

pub const FRAME_SECONDS: f32 = 1.0 / 60.0;
/// A software adapter takes minutes to compile the kernels for the first time.
const PATIENCE: Duration = Duration::from_secs(1200);
/// After a change, Bevy takes this many frames to make its pipelines and draw with them.
const SETTLING_FRAMES: usize = 3;

#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    app: App,
    target: Handle<Image>,
    pub events: Vec<RagdollEvent>,
    event_cursor: MessageCursor<RagdollEvent>,
    /// A test that expects any takes them.
    pub refusals: Vec<(Entity, String)>,
    /// The log is global, so one game runs at a time.
    _turn: MutexGuard<'static, ()>,
}

impl Game {
    /// Starts with time standing still and cameras off, and waits for the kernels.
    pub fn new<M>(scene: impl Plugins<M>) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        heard().errors.clear();
        let software = WgpuSettings { force_fallback_adapter: true, ..default() };
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { render_creation: software.into(), synchronous_pipeline_compilation: true, ..default() })
            .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() })
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, SinewPlugin::default())).add_plugins(scene);
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(FRAME_SECONDS)));
        while app.plugins_state() == PluginsState::Adding {
            std::thread::yield_now();
        }
        app.finish();
        app.cleanup();
        println!("adapter: {}", app.world().resource::<RenderAdapterInfo>().name);

        let image = Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None);
        let target = app.world_mut().resource_mut::<Assets<Image>>().add(image);
        let for_cameras = target.clone();
        app.add_observer(move |add: On<Add<Camera3d>>, mut commands: Commands| {
            let camera = Camera { is_active: false, ..default() };
            commands.entity(add.entity).insert((camera, RenderTarget::from(for_cameras.clone())));
        });
        let mut game =
            Self { app, target, events: Vec::new(), event_cursor: default(), refusals: Vec::new(), _turn: turn };
        game.time().pause();
        game.wait_for("the kernels", |game| game.sinew().is_ready());
        game
    }

    fn time(&mut self) -> Mut<'_, Time<Virtual>> {
        self.world_mut().resource_mut()
    }

    pub fn sinew(&mut self) -> Mut<'_, Sinew> {
        self.world_mut().resource_mut()
    }

    pub fn assets(&self) -> AssetServer {
        self.world().resource::<AssetServer>().clone()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn all<F: QueryFilter>(&mut self) -> Vec<Entity> {
        self.world_mut().query_filtered::<Entity, F>().iter(self.app.world()).collect()
    }

    pub fn camera(&mut self) -> Entity {
        self.all::<With<Camera3d>>()[0]
    }

    /// Changes every component of a type.
    pub fn edit<C: Component<Mutability = bevy::ecs::component::Mutable>>(&mut self, edit: impl Fn(&mut C)) {
        self.world_mut().query::<&mut C>().iter_mut(self.app.world_mut()).for_each(|mut each| edit(&mut each));
    }

    /// One frame. Like a swap chain, it keeps the device from falling behind.
    fn update(&mut self) {
        self.app.update();
        self.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).unwrap();
        let world = self.app.world_mut();
        self.events.extend(self.event_cursor.read(world.resource::<Messages<RagdollEvent>>()));
        let refused = world.resource_mut::<Messages<Refused>>().into_inner().drain();
        self.refusals.extend(refused.map(|refused| (refused.entity, refused.error.to_string())));
        let mut errors = std::mem::take(&mut heard().errors);
        errors.retain(|error| !error.starts_with("Sinew refused"));
        assert!(errors.is_empty(), "{}", errors.join("\n"));
    }

    /// Lets a change take effect, while no time passes.
    pub fn settle(&mut self) {
        (0..SETTLING_FRAMES).for_each(|_| self.update());
    }

    /// Runs frames in which no time passes.
    pub fn wait_for(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        self.update();
        while !is_done(self) {
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
            std::thread::sleep(Duration::from_millis(20));
            self.update();
        }
    }

    /// Waits until every ragdoll has started or was refused, and there is at least one.
    pub fn wait_for_ragdolls(&mut self) {
        self.wait_for("the ragdolls", |game| {
            let waiting = game.all::<(With<Ragdoll>, Without<Simulated>)>().len();
            waiting <= game.refusals.len() && !game.all::<With<Ragdoll>>().is_empty()
        });
    }

    pub fn run(&mut self, seconds: f32) {
        self.run_until(seconds, |_| false);
    }

    /// Returns whether it happened in time.
    pub fn run_until(&mut self, seconds: f32, mut has_happened: impl FnMut(&mut Self) -> bool) -> bool {
        self.time().unpause();
        let has_happened = (0..(seconds / FRAME_SECONDS).round() as u32).any(|_| {
            self.update();
            has_happened(self)
        });
        self.time().pause();
        has_happened
    }

    pub fn has_reported(&self, entity: Entity, kind: EventKind) -> bool {
        self.events.iter().any(|event| (event.entity, event.kind) == (entity, kind))
    }

    /// The ragdolls' bodies as they are simulated, in any order.
    pub fn read(&mut self, entities: &[Entity]) -> Vec<RagdollReading> {
        let ids: Vec<sinew::RagdollId> = entities.iter().map(|&entity| self.get::<Simulated>(entity).id()).collect();
        let answer = self.sinew().read_ragdolls(&ids).unwrap();
        self.wait_for("a readback", |_| answer.status() == sinew::ReadbackStatus::Ready);
        answer.take().unwrap()
    }

    pub fn center(&mut self, entity: Entity) -> Vec3 {
        point(self.read(&[entity])[0].summary.center)
    }

    /// Where a point is on the picture's plane, in pixels.
    pub fn project(&mut self, point: Vec3) -> Option<Vec2> {
        let camera = self.camera();
        self.get::<Camera>(camera).world_to_viewport(self.get(camera), point).ok()
    }

    /// The pixel that shows a point, if it is in view.
    pub fn pixel(&mut self, point: Vec3) -> Option<UVec2> {
        let pixel = self.project(point)?;
        (pixel.cmpge(Vec2::ZERO) & pixel.cmplt(SIZE.as_vec2())).all().then(|| pixel.as_uvec2())
    }

    /// Draws the present moment.
    pub fn capture(&mut self) -> Frame {
        self.capture_after(0.0)
    }

    /// Draws the last frame of those in which this much time passes.
    pub fn capture_after(&mut self, seconds: f32) -> Frame {
        self.edit(|camera: &mut Camera| camera.is_active = true);
        self.settle();
        let (sender, image) = mpsc::channel();
        let screenshot = Screenshot::image(self.target.clone());
        self.run((seconds - FRAME_SECONDS).max(0.0));
        self.world_mut()
            .spawn(screenshot)
            .observe(move |shot: On<ScreenshotCaptured>| _ = sender.send(shot.image.clone()));
        if seconds > 0.0 {
            self.run(FRAME_SECONDS)
        } else {
            self.update()
        }
        self.edit(|camera: &mut Camera| camera.is_active = false);
        let mut frame = None;
        self.wait_for("a screenshot", |_| {
            frame = image.try_recv().ok();
            frame.is_some()
        });
        Frame(frame.unwrap())
    }

    /// The draw calls of one frame, in all its passes.
    pub fn draws(&mut self) -> u32 {
        self.capture();
        // The render world is a frame behind.
        self.update();
        heard().draws = 0;
        self.edit(|camera: &mut Camera| camera.is_active = true);
        self.settle();
        self.edit(|camera: &mut Camera| camera.is_active = false);
        (0..2).for_each(|_| self.update());
        heard().draws / SETTLING_FRAMES as u32
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.refusals.is_empty(), "{:?}", self.refusals);
    }
}

pub fn point(point: sinew::glam::DVec3) -> Vec3 {
    point.as_vec3().to_array().into()
}

/// The centre of every body, a step ago. Frames that last a whole step show that moment.
pub fn bodies(readings: &[RagdollReading]) -> Vec<Vec3> {
    readings
        .iter()
        .flat_map(|reading| &reading.bodies)
        .map(|body| point(body.position - (body.velocity * FRAME_SECONDS).as_dvec3()))
        .collect()
}

/// A file of the corpus of characters that `SINEW_CORPUS` names.
pub fn corpus(name: &str) -> String {
    format!("{}/{name}", std::env::var("SINEW_CORPUS").expect("SINEW_CORPUS names the corpus"))
}

/// A floor, a sun that casts shadows, and a camera.
pub fn stage(eye: Vec3) -> impl Plugin {
    move |app: &mut App| {
        app.add_systems(Startup, move |mut commands: Commands, assets: Res<AssetServer>| {
            let grey = MeshMaterial3d(assets.add(StandardMaterial::from_color(Color::srgb(0.5, 0.5, 0.5))));
            commands.spawn((Mesh3d(assets.add(Plane3d::new(Vec3::Y, Vec2::splat(40.0)).into())), grey));
            let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
            commands.spawn((sun, Transform::from_xyz(-3.0, 5.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
            commands.spawn((Camera3d::default(), Transform::from_translation(eye).looking_at(Vec3::Y, Vec3::Y)));
        });
    }
}
