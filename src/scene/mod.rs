//! Scenes: the built-in ones, scene files, and character files shown as a crowd. `docs/scenes.md` describes them.
//!
//! ```
//! use sinew::scene::{Scene, SceneOptions};
//! use sinew::{Backend, CpuWorld};
//!
//! let scene = Scene::open("stairs", &SceneOptions::default().count(4).seconds(0.5))?;
//! let mut world = CpuWorld::new(scene.settings())?;
//! let mut performance = scene.start(&mut world)?;
//! for _ in 0..scene.steps() {
//!     performance.before_step(&mut world)?;
//!     world.run(1)?;
//! }
//! # Ok::<(), sinew::Error>(())
//! ```

mod built_in;
mod cast;
mod crowd;
mod cue;
mod file;
mod obstacle;
mod paths;
mod performance;
mod props;
mod random;
mod route;

use std::path::{Path, PathBuf};

use glam::DVec3;

pub use self::built_in::BUILT_IN;
use self::cast::{Actor, Role};
use self::cue::{Action, Cue, Deed};
pub use self::obstacle::{Geometry, Obstacle};
use self::paths::{has_extension, is_model_or_motion};
pub use self::performance::{Fixture, Performance};
use self::route::Route;
use crate::{Error, Result, Settings};

/// The most ragdolls in a scene.
pub const MOST_RAGDOLLS: u32 = 250_000;
/// The longest run: a day.
pub const MOST_SECONDS: f64 = 86_400.0;

/// What to change in a scene as it is opened.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SceneOptions {
    count: Option<u32>,
    seconds: Option<f64>,
    clip: Option<String>,
}

impl SceneOptions {
    /// Sizes a built-in scene or a character's crowd. A scene file refuses it.
    pub fn count(self, count: impl Into<Option<u32>>) -> Self {
        Self { count: count.into(), ..self }
    }

    /// Sets the length of the run.
    pub fn seconds(self, seconds: impl Into<Option<f64>>) -> Self {
        Self { seconds: seconds.into(), ..self }
    }

    /// Has every ragdoll that is not limp play this clip: one of its own, a file of clips, or `FILE#NAME`.
    pub fn clip(self, clip: impl Into<String>) -> Self {
        Self { clip: Some(clip.into()), ..self }
    }
}

/// Where a scene wants to be seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The eye, at time 0.
    pub position: DVec3,
    /// What it looks at then.
    pub target: DVec3,
    /// Both move at this velocity.
    pub velocity: DVec3,
    /// Vertical, in radians.
    pub field_of_view: f32,
}

impl Camera {
    fn new(position: DVec3, target: DVec3) -> Self {
        Self { position, target, velocity: DVec3::ZERO, field_of_view: 0.6 }
    }
}

/// Ragdolls, colliders and timed events, ready to be [started](Self::start) in any number of worlds.
#[derive(Clone, Debug)]
pub struct Scene {
    /// A built-in name, or the file.
    source: PathBuf,
    is_scene_file: bool,
    seconds: f64,
    settings: Settings,
    camera: Option<Camera>,
    viewpoints: Vec<DVec3>,
    roles: Vec<Role>,
    actors: Vec<Actor>,
    obstacles: Vec<Obstacle>,
    routes: Vec<Route>,
    cues: Vec<Cue>,
    warnings: Vec<String>,
}

impl Scene {
    /// Opens one of the [built-in scenes](BUILT_IN), a scene file, or a character file as an active crowd.
    ///
    /// # Errors
    /// A file is unreadable or wrong; the error gives its line. An option that is out of range, or a count for a scene
    /// file, is an [`Error::Invalid`] whose `what` is `count` or `seconds`.
    pub fn open(name_or_path: impl AsRef<Path>, options: &SceneOptions) -> Result<Self> {
        let path = name_or_path.as_ref();
        if let Some(count) = options.count.filter(|count| !(1..=MOST_RAGDOLLS).contains(count)) {
            return Err(Error::invalid("count", format!("{count} is not between 1 and {MOST_RAGDOLLS}")));
        }
        if let Some(seconds) = options.seconds.filter(|seconds| !(0.0..=MOST_SECONDS).contains(seconds)) {
            return Err(Error::invalid("seconds", format!("{seconds} is not between 0 and {MOST_SECONDS}")));
        }
        let mut scene = Self::empty(path);
        let clip = options.clip.as_deref();
        if let Some(name) = path.to_str().filter(|name| BUILT_IN.contains(name)) {
            built_in::fill(&mut scene, name, options.count)?;
            scene.recast(clip)?;
        } else if path.extension().is_none() && path.components().count() == 1 && !path.exists() {
            return Err(Error::unknown_name("scene", &path.to_string_lossy(), BUILT_IN));
        } else if is_character_file(path) {
            crowd::fill(&mut scene, path, options.count, clip)?;
        } else if options.count.is_some() && crate::import::files::is_file(path) {
            let why = format!("{} is a scene file, which sets its own counts", path.display());
            return Err(Error::invalid("count", why));
        } else {
            file::fill(&mut scene, path)?;
            scene.recast(clip)?;
        }
        scene.seconds = options.seconds.unwrap_or(scene.seconds);
        scene.warnings = crate::error::tidy_warnings(scene.warnings);
        Ok(scene)
    }

    fn empty(source: &Path) -> Self {
        Self {
            source: source.into(),
            is_scene_file: false,
            seconds: 5.0,
            settings: Settings::default(),
            camera: None,
            viewpoints: Vec::new(),
            roles: Vec::new(),
            actors: Vec::new(),
            obstacles: Vec::new(),
            routes: Vec::new(),
            cues: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The level alone, for a host that brings its own characters: the settings, the camera and the colliders, without
    /// the rigs, the ragdolls and the events.
    #[must_use]
    pub fn level(self) -> Self {
        Self { roles: Vec::new(), actors: Vec::new(), routes: Vec::new(), cues: Vec::new(), ..self }
    }

    /// The built-in name, or the file's name without its folder and extension.
    pub fn name(&self) -> String {
        self.source.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Whether it came from a scene file, and so takes no [count](SceneOptions::count).
    pub fn is_scene_file(&self) -> bool {
        self.is_scene_file
    }

    /// The settings to make its world with.
    pub fn settings(&self) -> Settings {
        self.settings.clone()
    }

    /// The length of the run.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The steps that the run takes.
    pub fn steps(&self) -> u64 {
        step_at(self.seconds, self.settings.rate)
    }

    /// How many ragdolls it spawns.
    pub fn count(&self) -> u32 {
        self.actors.len() as u32
    }

    /// How many slots it takes in all: one for each ragdoll, prop and severed piece.
    pub fn slots(&self) -> u32 {
        let props = self.obstacles.iter().filter(|obstacle| obstacle.mass.is_some()).count();
        self.count() + (props + self.severed_actors().count()) as u32
    }

    /// An actor for each cut.
    fn severed_actors(&self) -> impl Iterator<Item = &Actor> {
        self.cues.iter().filter_map(|cue| match cue.deed {
            Deed::To(actor, Action::Sever { .. }) => Some(&self.actors[actor]),
            _ => None,
        })
    }

    /// Each ragdoll's start, in spawn order, for a host that sets the same scene up elsewhere: the position, rotation
    /// and spin of its [`Spawn`](crate::Spawn).
    pub fn placements(&self) -> impl Iterator<Item = (DVec3, glam::Quat, glam::Vec3)> {
        self.actors.iter().map(|actor| (actor.position, actor.rotation, actor.spin))
    }

    /// Its own camera, if it has one.
    pub fn camera(&self) -> Option<Camera> {
        self.camera
    }

    /// What was odd about its files, and how that was handled.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Adds its rigs, clips, colliders and ragdolls to a world. Its events are timed from the world's present step.
    ///
    /// # Errors
    /// The world has no room for them. It then holds those that were added before.
    pub fn start(&self, world: &mut crate::World) -> Result<Performance> {
        Performance::start(self, world)
    }
}

/// Whether a file holds a character rather than a scene.
fn is_character_file(path: &Path) -> bool {
    is_model_or_motion(path)
        || has_extension(path, &["cfg"])
        || (has_extension(path, &["toml"]) && file::is_rig_file(path))
}

/// The step just before which something at `seconds` happens.
fn step_at(seconds: f64, rate: f32) -> u64 {
    (seconds * f64::from(rate)).round() as u64
}

/// Places an error at a line of a scene file, if it has one.
fn at_line(source: &Path, line: Option<usize>, error: Error) -> Error {
    match line {
        Some(line) => Error::file(source, Some(format!("line {line}")), error),
        None => error,
    }
}
