//! What a character's own clips say about its joints.

use super::{recognise::words, rotation_of};
use crate::{Clip, Joint, Skeleton};
use glam::{Affine3A, Quat, Vec2, Vec3};
use std::f32::consts::PI;

const MAX_CLIPS: usize = 32;
const SAMPLES_PER_SECOND: f32 = 30.0;
const MAX_SAMPLES_PER_CLIP: usize = 120;
/// Room left between a clip's farthest pose and the limit.
const MARGIN: f32 = 4f32.to_radians();
const MAX_SWING: f32 = 160f32.to_radians();
const MAX_TWIST: f32 = 170f32.to_radians();
/// A bend smaller than this says little about a hinge's axis.
const TELLING_BEND: f32 = 15f32.to_radians();

/// Sampled poses, as each bone's rotation from rest in model space.
pub(super) struct Motion(Vec<Vec<Option<Quat>>>);

impl Motion {
    /// Samples the clips in which the character stands, walks or runs; all of them if no name says so.
    pub fn ordinary(skeleton: &Skeleton, clips: &[Clip]) -> Self {
        let mentions = |clip: &Clip, stems: &[&str]| {
            words(clip.name()).iter().any(|word| stems.iter().any(|stem| word.starts_with(stem)))
        };
        let on_foot = clips.iter().filter(|clip| !mentions(clip, &["sit", "lie", "swim", "death", "die", "dying"]));
        let named = on_foot.clone().filter(|clip| mentions(clip, &["idle", "walk", "run", "jog", "sprint"]));
        if named.clone().next().is_some() { Self::of(skeleton, named) } else { Self::of(skeleton, on_foot) }
    }

    pub fn of<'a>(skeleton: &Skeleton, clips: impl Iterator<Item = &'a Clip>) -> Self {
        let from_rest: Vec<Affine3A> = skeleton.model_pose(skeleton.rest()).iter().map(Affine3A::inverse).collect();
        let mut poses = Vec::new();
        for clip in clips.take(MAX_CLIPS) {
            let steps = ((clip.duration() * SAMPLES_PER_SECOND).round() as usize).clamp(1, MAX_SAMPLES_PER_CLIP);
            for step in 0..=steps {
                let pose = skeleton.model_pose(&clip.sample(skeleton, clip.duration() * (step as f32 / steps as f32)));
                poses.push(pose.iter().zip(&from_rest).map(|(bone, rest)| rotation_of(&(*bone * *rest))).collect());
            }
        }
        Self(poses)
    }

    /// The child's rotations from rest, as seen from the parent.
    fn relative(&self, parent: usize, child: usize) -> impl Iterator<Item = Quat> {
        self.0.iter().filter_map(move |pose| Some(pose[parent]?.conjugate() * pose[child]?))
    }

    /// Turns a knee or elbow to bend as the clips bend it. `upper` and `lower` are the limb's unit directions at rest.
    pub fn aim_hinge(&self, joint: &mut Joint, bones: [usize; 2], [upper, lower]: [Vec3; 2]) {
        let (mut axis, mut largest) = (Vec3::ZERO, 0.0f32);
        for rotation in self.relative(bones[0], bones[1]) {
            let moved = rotation * lower;
            let flexion = upper.angle_between(moved) - upper.angle_between(lower);
            axis += lower.cross(moved) * flexion;
            largest = largest.max(flexion.abs());
        }
        // Clips that bend it backwards are not believed.
        let shown = axis.try_normalize().filter(|axis| joint.axis.is_some_and(|usual| usual.dot(*axis) > -0.3));
        if largest > TELLING_BEND {
            joint.axis = shown.or(joint.axis);
        }
    }

    /// Widens a joint's limits to hold every pose. A hinge gains flexion only.
    pub fn widen(&self, joint: &mut Joint, parent: usize, child: usize) {
        let limits = joint.limits();
        let mut swings = Vec::new();
        for rotation in self.relative(parent, child) {
            let turn = limits.parent_frame.conjugate() * rotation * limits.child_frame;
            let twist = (2.0 * turn.x.atan2(turn.w) + PI).rem_euclid(2.0 * PI) - PI;
            joint.twist[1] = joint.twist[1].max((twist + MARGIN).min(MAX_TWIST));
            if !limits.hinge {
                joint.twist[0] = joint.twist[0].min((twist - MARGIN).max(-MAX_TWIST));
                let swing = turn * Quat::from_rotation_x(-twist);
                let swing = if swing.w < 0.0 { -swing } else { swing }.to_scaled_axis();
                let swing = Vec2::new(swing.y, swing.z);
                swings.push(Vec2::map(swing + MARGIN * swing.normalize_or_zero(), |angle| (angle / 4.0).tan().abs()));
            }
        }
        // Each half-axis of the ellipse grows to its own need, and then both grow until the corners fit.
        let before = Vec2::from(joint.swing.map(|angle| (angle / 4.0).tan()));
        let axes = swings.iter().fold(before, |axes, swing| axes.max(*swing));
        let growth = swings.iter().map(|swing| (*swing / axes).length()).fold(1.0, f32::max);
        for (limit, grown) in joint.swing.iter_mut().zip((axes * growth).to_array()) {
            *limit = limit.max((4.0 * grown.atan()).min(MAX_SWING));
        }
    }
}
