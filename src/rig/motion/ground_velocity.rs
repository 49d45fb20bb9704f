//! Measures how fast a clip that walks on the spot means to travel.

use glam::{Affine3A, Vec3};

use crate::{Clip, Rig};

const SAMPLES: usize = 120;

impl Clip {
    /// The velocity, in model space, at which the animation's root must move for the stance foot to stand still.
    ///
    /// It is about zero for a clip that stands or carries its own root motion, and zero if the rig is not a biped or
    /// the clip does not fit it.
    pub fn ground_velocity(&self, rig: &Rig) -> Vec3 {
        let (rig, skeleton) = (rig.rigid_form(), rig.skeleton());
        let Some(biped) = rig.biped().filter(|_| self.duration() > 0.0 && self.check_fits(skeleton).is_ok()) else {
            return Vec3::ZERO;
        };
        let rest = skeleton.model_pose(skeleton.rest());
        let feet = biped.legs.map(|[.., foot]| &rig.bodies()[foot]);
        let step = self.duration() / SAMPLES as f32;
        let frames = (0..=SAMPLES).map(|frame| {
            let pose = skeleton.model_pose(&self.sample(skeleton, frame as f32 * step));
            feet.map(|foot| pose[foot.bone()] * rest[foot.bone()].inverse())
        });
        let frames: Vec<[Affine3A; 2]> = frames.collect();

        // The lowest point of either foot, and the velocity of the piece of sole that is there.
        let contacts = frames.windows(2).filter_map(|pair| {
            let ends = (0..2).flat_map(|side| {
                feet[side].capsules().iter().flat_map(move |c| [(side, c.a, c.radius), (side, c.b, c.radius)])
            });
            let bottoms =
                ends.map(|(side, end, radius)| (side, pair[0][side].transform_point3(end) - Vec3::Y * radius));
            let (side, bottom) = bottoms.min_by(|a, b| a.1.y.total_cmp(&b.1.y))?;
            let moved = (pair[1][side] * pair[0][side].inverse()).transform_point3(bottom);
            Some((bottom.y, (moved - bottom) / step)).filter(|(_, velocity)| velocity.is_finite())
        });
        let mut contacts: Vec<(f32, Vec3)> = contacts.collect();
        // Even a sprint is on the ground for a quarter of the time, so that quantile's height marks the ground.
        contacts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(ground, _)) = contacts.get(contacts.len() / 4) else { return Vec3::ZERO };
        contacts.retain(|(height, _)| *height <= ground + 0.005 * rig.height());
        let median = |axis: usize| {
            let mut values: Vec<f32> = contacts.iter().map(|(_, velocity)| velocity[axis]).collect();
            values.sort_by(f32::total_cmp);
            values[values.len() / 2]
        };
        Vec3::new(-median(0), 0.0, -median(2))
    }
}
