//! One run of a scene, from its start until it is reset.

use sinew::profile::Stage as StepStage;
use sinew::render::{Model, Shot, Stage, Viewpoint};
use sinew::scene::Scene;
use sinew::{RagdollId, Result, Settings, wgpu};

use super::controls::{Controls, Layer};
use super::crates::Crates;
use super::graph::Graph;
use super::overlay::Overlay;
use super::tools::{Sight, Tools};
use crate::session::{BackendKind, Gpu, Scenery, Session, Simulation};

const GET_UP_SECONDS: f32 = 0.4;

pub struct Play {
    pub scene: Scene,
    pub session: Session,
    pub tools: Tools,
    pub graph: Graph,
    scenery: Scenery,
    /// The capsules, joints and limits of each crowd.
    sketches: Vec<[Model; 3]>,
    overlay: Overlay,
}

impl Play {
    pub fn start(gpu: &Gpu, scene: Scene, settings: Settings, backend: BackendKind) -> Result<Self> {
        let mut session = Session::start(&scene, settings, (backend == BackendKind::Gpu).then_some(gpu))?;
        session.world.set_profiling(true);
        let (crates, wood) = Crates::new(&mut session.world)?;
        let characters = [session.performance.characters(), &[wood]].concat();
        let sketch = |(_, character): &(_, sinew::Character)| {
            let (device, rig) = (&gpu.device, character.rig());
            Ok([Model::capsules(device, rig)?, Model::joints(device, rig)?, Model::limits(device, rig)?])
        };
        Ok(Self {
            sketches: characters.iter().map(sketch).collect::<Result<_>>()?,
            scenery: Scenery::of_characters(gpu, &mut session, &characters)?,
            tools: Tools::new(&gpu.device, crates)?,
            graph: Graph::default(),
            overlay: Overlay::default(),
            scene,
            session,
        })
    }

    /// Carries the run over to the other back end as it stands. Handles survive a snapshot, so the scene goes on.
    pub async fn switch_to(&mut self, gpu: &Gpu, backend: BackendKind) -> Result<()> {
        self.let_go();
        let snapshot = self.session.world.save_snapshot()?;
        let snapshot = self.session.wait_for(&snapshot).await?;
        let mut next = Self::start(gpu, self.scene.clone(), self.session.world.settings().clone(), backend)?;
        for rig in self.session.world.rigs() {
            next.session.world.grow_pool(rig, self.session.world.capacity(rig)?)?;
        }
        next.session.world.restore_snapshot(&snapshot)?;
        next.session.performance = self.session.performance.clone();
        std::mem::swap(&mut next.tools, &mut self.tools);
        *self = next;
        Ok(())
    }

    pub fn let_go(&mut self) {
        self.tools.let_go(&mut self.session.world);
    }

    pub fn set_muscles(&mut self, controls: &Controls) -> Result<()> {
        self.command_all(|ragdoll| {
            controls.strength.map(|strength| ragdoll.set_strength(strength)).transpose()?;
            controls.assist.map(|assist| ragdoll.set_assist(assist)).transpose().map(drop)
        })
    }

    pub fn get_up(&mut self) -> Result<()> {
        self.command_all(|ragdoll| ragdoll.recover(GET_UP_SECONDS).map(drop))
    }

    fn command_all(&mut self, command: impl Fn(&mut sinew::Ragdoll<'_>) -> Result<()>) -> Result<()> {
        let world = &self.session.world;
        let has_muscles = |id: &RagdollId| {
            let has_joints = world.rig(id.rig()).is_ok_and(|rig| rig.particles().is_none() && !rig.is_prop());
            has_joints && world.severed_from(*id).is_none()
        };
        let ragdolls: Vec<RagdollId> = world.ragdolls().filter(has_muscles).collect();
        ragdolls.into_iter().try_for_each(|id| command(&mut self.session.world.ragdoll(id)?))
    }

    /// Simulates `seconds` more, in the encoder if the back end is the GPU.
    pub fn advance(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        seconds: f32,
        controls: &Controls,
        viewpoint: Viewpoint,
        pull: Option<Sight>,
    ) -> Result<()> {
        let Session { world, performance, .. } = &mut self.session;
        let mut settings = world.settings().clone();
        (settings.substeps, settings.sweeps) = (controls.substeps, controls.sweeps);
        world.set_settings(settings)?;
        world.set_viewpoints(controls.saves_on_distance.then(|| viewpoint.eye()))?;
        performance.before_step(world)?;
        self.tools.update(world, pull, controls.power, seconds)?;
        let inspects = controls.shows(Layer::Contacts) || controls.shows(Layer::Balance);
        if inspects {
            self.overlay.before_steps(world, viewpoint)?;
        } else {
            self.overlay = Overlay::default();
        }
        let steps = match world {
            Simulation::Gpu(world) => world.advance(encoder, seconds)?,
            Simulation::Cpu(world) => world.advance(seconds)?,
        };
        self.overlay.after_steps(steps);
        self.scenery.update(world)?;
        world.events().for_each(drop);

        for timing in world.take_profile().timings.iter().filter(|timing| timing.steps() > 0) {
            let stages = StepStage::ALL.iter().filter_map(|&stage| Some((stage.name(), timing.stage(stage)?)));
            // A frame of very many passes is timed as a whole.
            let whole = timing.stage(StepStage::Sweep).is_none().then_some(("unsplit", timing.total()));
            let per_step = |time: std::time::Duration| time.as_secs_f32() * 1e3 / timing.steps() as f32;
            self.graph.push(stages.chain(whole).map(|(name, time)| (name, per_step(time))));
        }
        Ok(())
    }

    pub fn draw(
        &self,
        stage: &mut Stage,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::TextureView,
        viewpoint: Viewpoint,
        controls: &Controls,
    ) -> Result<()> {
        let mut crowds = Vec::new();
        for (crowd, [capsules, joints, limits]) in self.scenery.crowds.iter().zip(&self.sketches) {
            let layers = [
                (Layer::Mesh, &crowd.model),
                (Layer::Capsules, capsules),
                (Layer::Joints, joints),
                (Layer::Limits, limits),
            ];
            let shown = layers.into_iter().filter(|&(layer, _)| controls.shows(layer));
            crowds.extend(shown.map(|(_, model)| (model, &crowd.outputs)));
        }
        let (mut props, mut lines) = (self.scenery.props(&self.session.world), Vec::new());
        self.tools.show(&mut props, &mut lines);
        if controls.shows(Layer::Contacts) {
            self.overlay.show_contacts(&mut lines);
        }
        if controls.shows(Layer::Balance) {
            self.overlay.show_balance(&mut lines);
        }
        let floor = self.session.world.settings().floor.map(f64::from);
        stage.draw(encoder, view, &Shot::new(viewpoint, &crowds).floor(floor).props(&props).lines(&lines))
    }
}
