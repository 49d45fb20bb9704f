//! Chooses where to look from.

use sinew::Result;
use sinew::glam::{DVec3, Vec3};
use sinew::render::Viewpoint;
use sinew::scene::{Camera, Scene};

use crate::session::Session;

/// From the front, a little to one side, and above.
const DIRECTION: Vec3 = Vec3::new(-0.28, -0.46, -1.0);
/// At each end of each axis, one ragdoll in this many may be out of the picture, so that a stray does not shrink all.
const STRAYS: usize = 100;

/// The scene's own camera, or else one that shows the ragdolls wherever they were seen.
pub struct Framing {
    camera: Option<Camera>,
    /// How far a ragdoll reaches from its centre of mass.
    reach: f64,
    bounds: Option<[DVec3; 2]>,
}

impl Framing {
    pub fn new(scene: &Scene, session: &Session) -> Self {
        let reach_of = |rig: &sinew::Rig| {
            let center: Vec3 = rig.bodies().iter().map(|body| body.center() * (body.mass() / rig.mass())).sum();
            let capsules = rig.bodies().iter().flat_map(|body| body.capsules());
            capsules.map(|c| c.a.distance(center).max(c.b.distance(center)) + c.radius).fold(0.0, f32::max)
        };
        let world = &session.world;
        let reaches =
            world.ragdolls().filter_map(|id| Some(reach_of(world.rig(id.rig()).ok()?) * world.scale(id).ok()?));
        Self { camera: scene.camera(), reach: reaches.fold(0.0, f32::max).into(), bounds: None }
    }

    /// Widens the view to hold the ragdolls as they are now.
    pub async fn include(&mut self, session: &mut Session) -> Result<()> {
        let summaries = session.summaries_async().await?;
        if summaries.is_empty() {
            return Ok(());
        }
        let ranges = [0, 1, 2].map(|axis| {
            let mut values: Vec<f64> = summaries.iter().map(|summary| summary.center[axis]).collect();
            values.sort_by(f64::total_cmp);
            let strays = values.len() / STRAYS;
            [values[strays] - self.reach, values[values.len() - 1 - strays] + self.reach]
        });
        let [mut low, high] = [0, 1].map(|end| DVec3::from(ranges.map(|range| range[end])));
        if let Some(floor) = session.world.settings().floor.map(f64::from).filter(|&floor| floor < high.y) {
            low.y = low.y.max(floor);
        }
        self.bounds = Some(self.bounds.map_or([low, high], |[least, most]| [least.min(low), most.max(high)]));
        Ok(())
    }

    pub fn viewpoint(&self, seconds: f64, size: [u32; 2]) -> Viewpoint {
        if let Some(camera) = self.camera {
            let travel = camera.velocity * seconds;
            return Viewpoint::new(camera.position + travel, camera.target + travel)
                .field_of_view(camera.field_of_view);
        }
        let [low, high] = self.bounds.unwrap_or([DVec3::new(-3.0, 0.0, -3.0), DVec3::new(3.0, 2.0, 3.0)]);
        Viewpoint::framing(low, high, DIRECTION, size)
    }
}
