//! Debug drawing of contacts and balance, for the ragdolls nearest to what the camera looks at.

use sinew::glam::DVec3;
use sinew::render::{Line, Viewpoint};
use sinew::{Overlaps, Probe, RagdollId, RagdollReading, Readback, Result, World};

use super::tools::ring;

/// A reading with contacts is some kilobytes, so only this many are fetched.
pub const MOST_INSPECTED: usize = 64;
const METRES_PER_NEWTON: f64 = 1e-3;
/// Above the floor, which would hide them.
const LIFT: DVec3 = DVec3::new(0.0, 0.01, 0.0);

pub const CONTACT: [u8; 3] = [255, 40, 40];
pub const SUPPORT: [u8; 3] = [0, 200, 60];
pub const PRESSURE: [u8; 3] = [30, 110, 255];
pub const CAPTURE: [u8; 3] = [255, 0, 255];
pub const CENTER: [u8; 3] = [255, 220, 0];

#[derive(Default)]
pub struct Overlay {
    search: Option<Readback<Overlaps>>,
    nearest: Vec<RagdollId>,
    inspections: Vec<Readback<Vec<RagdollReading>>>,
    readings: Vec<RagdollReading>,
}

impl Overlay {
    /// Call it before the frame's steps. Only a frame that takes a step has contacts, so `inspect` is asked of
    /// every frame, and [`after_steps`](Self::after_steps) forgets those that took none.
    pub fn before_steps(&mut self, world: &mut World, viewpoint: Viewpoint) -> Result<()> {
        if let Some(Overlaps { mut found, .. }) = self.search.as_ref().and_then(Readback::take) {
            found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            self.nearest = found.iter().take(MOST_INSPECTED).map(|overlap| overlap.ragdoll).collect();
            self.search = None;
        }
        if self.search.is_none() {
            let radius = viewpoint.eye().distance(viewpoint.target()).clamp(3.0, 50.0) as f32;
            self.search = Some(world.overlap_spheres(&[Probe::new(viewpoint.target(), radius)])?);
        }
        self.nearest.retain(|&ragdoll| world.contains(ragdoll));
        self.inspections.push(world.inspect(&self.nearest)?);
        Ok(())
    }

    pub fn after_steps(&mut self, steps: u32) {
        if steps == 0 && !self.readings.is_empty() {
            self.inspections.pop();
        }
        self.inspections.retain(|inspection| inspection.take().map(|readings| self.readings = readings).is_none());
    }

    pub fn show_contacts(&self, lines: &mut Vec<Line>) {
        for contact in self.readings.iter().flat_map(|reading| &reading.contacts) {
            let arrow = (contact.force.as_dvec3() * METRES_PER_NEWTON).clamp_length_max(1.5);
            lines.push(Line::new(contact.point, contact.point + arrow, CONTACT));
            lines.extend(ring(contact.point + LIFT, 0.03, CONTACT));
        }
    }

    pub fn show_balance(&self, lines: &mut Vec<Line>) {
        for reading in &self.readings {
            let Some(balance) = &reading.balance else { continue };
            let corners = || balance.support_polygon.iter().map(|corner| corner + LIFT);
            lines.extend(corners().zip(corners().cycle().skip(1)).map(|(from, to)| Line::new(from, to, SUPPORT)));
            lines.extend(balance.center_of_pressure.into_iter().flat_map(|point| ring(point + LIFT, 0.03, PRESSURE)));
            lines.extend(ring(balance.capture_point + LIFT, 0.05, CAPTURE));
            let center = reading.summary.center;
            lines.push(Line::new(center, center.with_y(balance.capture_point.y), CENTER));
        }
    }
}
