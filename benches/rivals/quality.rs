//! How well an engine kept its constraints, judged from poses alone.

use std::fmt;

use sinew::Rig;
use sinew::glam::{Quat, Vec3};

use crate::Contest;

/// Of a body's centre of mass.
#[derive(Clone, Copy)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
    pub speed: f32,
}

pub struct Quality {
    gap: f32,
    /// Only a flat floor is judged.
    floor: Option<f32>,
    overshoot: f32,
    /// Of each ragdoll's fastest limb, at the last step.
    speeds: Vec<f32>,
    has_diverged: bool,
}

impl Quality {
    pub(crate) fn new(contest: &Contest) -> Self {
        let floor = contest.level.is_none().then_some(0.0);
        Self { gap: 0.0, floor, overshoot: 0.0, speeds: Vec::new(), has_diverged: false }
    }

    /// Takes in one step. An engine whose limits have another shape gives `own_overshoot`, and the lesser counts.
    pub fn see(
        &mut self,
        rig: &Rig,
        ragdolls: impl Iterator<Item = Vec<Pose>>,
        own_overshoot: impl Fn(usize, Quat) -> f32,
    ) {
        self.speeds.clear();
        for poses in ragdolls {
            self.has_diverged |= !poses.iter().all(|pose| pose.position.is_finite() && pose.rotation.is_finite());
            self.speeds.push(poses.iter().map(|pose| pose.speed).fold(0.0, f32::max));
            let point = |body: usize, at_rest: Vec3| {
                poses[body].position + poses[body].rotation * (at_rest - rig.bodies()[body].center())
            };
            for (index, body) in rig.bodies().iter().enumerate() {
                let depths = body.capsules().iter().map(|c| c.radius - point(index, c.a).y.min(point(index, c.b).y));
                self.floor = self.floor.map(|worst| depths.fold(worst, f32::max));
                let (Some(parent), Some(joint)) = (body.parent(), body.joint()) else { continue };
                self.gap = self.gap.max(point(index, joint.anchor()).distance(point(parent, joint.anchor())));
                let rotation = poses[parent].rotation.conjugate() * poses[index].rotation;
                self.overshoot = self.overshoot.max(joint.overshoot(rotation).min(own_overshoot(index, rotation)));
            }
        }
        self.speeds.sort_by(f32::total_cmp);
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let floor = self.floor.map_or("-".into(), |depth| format!("{:.1}", depth * 1e3));
        let (gap, overshoot, speed) = (self.gap * 1e3, self.overshoot.to_degrees(), self.speeds[self.speeds.len() / 2]);
        write!(
            out,
            "{gap:9.1}{floor:>10}{overshoot:13.1}{speed:11.3}{}",
            if self.has_diverged { "  diverged" } else { "" }
        )
    }
}
