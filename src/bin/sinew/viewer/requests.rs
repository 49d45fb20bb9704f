//! Carries out what the user asks for. A request that fails leaves the run as it was.

use std::path::{Path, PathBuf};

use sinew::import::Model;
use sinew::scene::{BUILT_IN, Scene};
use sinew::{ImportOptions, Result, Settings};

use super::Viewer;
use super::camera::Camera;
use super::controls::Request;
use super::play::Play;
use crate::arguments::{Options, SceneArguments};
use crate::output;
use crate::render::{Framing, has_extension};
use crate::session::BackendKind;

impl Viewer {
    pub(super) fn has_requests(&mut self) -> bool {
        #[cfg(target_arch = "wasm32")]
        self.controls.requests.extend(super::web::take_requests());
        !self.controls.requests.is_empty()
    }

    pub(super) async fn carry_out_requests(&mut self) {
        for request in std::mem::take(&mut self.controls.requests) {
            self.controls.complaint = self.carry_out(request).await.err().map(|error| error.to_string());
            self.controls.complaint.iter().for_each(|complaint| output::note(format_args!("error: {complaint}")));
        }
    }

    async fn carry_out(&mut self, request: Request) -> Result<()> {
        let (SceneArguments { scene, options }, backend) = (self.arguments.clone(), self.play.session.world.kind());
        match request {
            Request::Step => (self.controls.paused, self.steps_owed) = (true, self.steps_owed + 1),
            Request::Reset => self.restart(self.play.scene.clone(), self.play.session.world.settings().clone())?,
            Request::Frame => self.camera = frame(&mut self.play, self.canvas.size()).await?,
            Request::GetUp => self.play.get_up()?,
            Request::Muscles => self.play.set_muscles(&self.controls)?,
            Request::Backend(wanted) if wanted == backend => {}
            Request::Backend(_) | Request::OtherBackend => {
                let other = if backend == BackendKind::Gpu { BackendKind::Cpu } else { BackendKind::Gpu };
                self.play.switch_to(&self.gpu, other).await?;
            }
            Request::Count(count) => {
                self.controls.count = self.play.scene.count();
                self.open(scene, Options { count: Some(count), ..options }).await?;
            }
            Request::Clip(clip) => self.open_clip(clip).await?,
            Request::Open(path) => self.open_anything(&path).await?,
            Request::Leaf(places) => {
                let present = BUILT_IN.iter().position(|name| Path::new(name) == scene);
                let next = present.map_or(0, |index| (index as isize + places).rem_euclid(BUILT_IN.len() as isize));
                self.open_anything(Path::new(BUILT_IN[next as usize])).await?;
            }
            #[cfg(target_arch = "wasm32")]
            Request::Command(words) => super::web::run_command(&words, &self.gpu).await,
        }
        Ok(())
    }

    /// A file of motion alone is played by the present cast. Anything else is a new scene.
    async fn open_anything(&mut self, path: &Path) -> Result<()> {
        let clip = path.to_string_lossy().into_owned();
        if has_extension(path, "bvh") || has_extension(path, "vrma") {
            return self.open_clip(clip).await;
        }
        let fresh = Options { count: None, clip: None, ..self.arguments.options.clone() };
        let may_hold_clips = ["glb", "gltf", "fbx"].iter().any(|extension| has_extension(path, extension));
        let has_no_mesh = may_hold_clips && Model::load(path, &ImportOptions::default()).is_err();
        if has_no_mesh && self.open_clip(clip).await.is_ok() {
            return Ok(());
        }
        self.open(path.into(), fresh).await
    }

    async fn open_clip(&mut self, clip: String) -> Result<()> {
        let SceneArguments { scene, options } = self.arguments.clone();
        self.open(scene, Options { clip: Some(clip), ..options }).await
    }

    async fn open(&mut self, scene: PathBuf, options: Options) -> Result<()> {
        let arguments = SceneArguments { scene, options };
        let scene = arguments.open()?;
        let (settings, count) = (arguments.options.settings(&scene), scene.count());
        let is_new = arguments.scene != self.arguments.scene;
        if is_new {
            self.play = Play::start(&self.gpu, scene, settings.clone(), self.play.session.world.kind())?;
            (self.controls.strength, self.controls.assist) = (None, None);
            (self.controls.substeps, self.controls.sweeps) = (settings.substeps, settings.sweeps);
        } else {
            self.restart(scene, settings)?;
        }
        if is_new || count != self.controls.count {
            self.camera = frame(&mut self.play, self.canvas.size()).await?;
        }
        (self.arguments, self.controls.count) = (arguments, count);
        Ok(())
    }

    fn restart(&mut self, scene: Scene, settings: Settings) -> Result<()> {
        let elapsed = self.play.session.time();
        self.play = Play::start(&self.gpu, scene, settings, self.play.session.world.kind())?;
        self.camera.follow(-elapsed);
        self.play.set_muscles(&self.controls)
    }
}

/// The scene's own camera, or one that shows the crowd as it is now.
pub async fn frame(play: &mut Play, size: [u32; 2]) -> Result<Camera> {
    let mut framing = Framing::new(&play.scene, &play.session);
    framing.include(&mut play.session).await?;
    Ok(Camera::new(framing.viewpoint(play.session.time(), size), play.scene.camera()))
}
