//! Walking and running on the spot.
//!
//! Lengths and times are the preset's. A rig with `s` times the leg length takes steps `s` times as long in `sqrt(s)`
//! times the time, which keeps the Froude number and so the look of the gait.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, Vec4};

use super::pose::{Pose, bake};
use super::stance::{Figure, Leg};
use crate::{Capsule, Clip, Result, Rig};

const KEYS: usize = 64;

/// Phases are shares of the cycle, counted from a foot's landing. Angles are in radians.
struct Gait {
    name: &'static str,
    speed: f32,
    period: f32,
    /// The phases at which the foot comes flat, lifts its heel, and leaves the ground.
    flat: f32,
    heel_off: f32,
    toe_off: f32,
    /// How far ahead of the hip the ankle lands.
    reach: f32,
    landing_pitch: f32,
    leaving_pitch: f32,
    foot_lift: f32,
    /// How far the hips are above their mean height in mid stance.
    bob: f32,
    sway: f32,
    lean: f32,
    arm_swing: f32,
    elbow: f32,
}

const WALK: Gait = Gait {
    name: "walk",
    speed: 1.2,
    period: 1.02,
    flat: 0.1,
    heel_off: 0.3,
    toe_off: 0.6,
    reach: 0.29,
    landing_pitch: -0.26,
    leaving_pitch: 0.85,
    foot_lift: 0.03,
    bob: 0.017,
    sway: 0.02,
    lean: 0.04,
    arm_swing: 0.3,
    elbow: 0.35,
};

const RUN: Gait = Gait {
    name: "run",
    speed: 3.0,
    period: 0.72,
    flat: 0.05,
    heel_off: 0.17,
    toe_off: 0.34,
    reach: 0.22,
    landing_pitch: -0.1,
    leaving_pitch: 0.8,
    foot_lift: 0.16,
    bob: -0.03,
    sway: 0.008,
    lean: 0.14,
    arm_swing: 0.55,
    elbow: 1.45,
};

impl Gait {
    /// The ankle's position, and the foot's pitch in `w`, while the foot is on the ground.
    fn stance(&self, figure: &Figure, leg: &Leg, phase: f32) -> Vec4 {
        let landing = (1.0 - phase / self.flat).max(0.0);
        let leaving = ((phase - self.heel_off) / (self.toe_off - self.heel_off)).max(0.0);
        let pitch = self.landing_pitch * landing * landing + self.leaving_pitch * leaving * leaving;
        // The feet pass as close together as their width allows, though not inside the line of the knees.
        let (low, high) = Capsule::bounds(figure.rig.bodies()[leg.foot].capsules());
        let inner_width = if leg.side > 0.0 { leg.limb.end.x - low.x } else { high.x - leg.limb.end.x };
        let track = (0.9 * (leg.limb.root.x - figure.hips.x).abs()).max(1.2 * inner_width);
        let ahead = (self.reach - self.speed * self.period * phase) * figure.scale;
        let flat = Vec3::new(figure.hips.x + track * leg.side, leg.limb.end.y, figure.hips.z + ahead);
        (flat + leg.roll(pitch, figure.floor)).extend(pitch)
    }

    /// The same through the whole cycle. The swing is a cubic that leaves and lands at the stance's velocities.
    fn foot(&self, figure: &Figure, leg: &Leg, cycle: f32) -> Vec4 {
        let phase = (cycle + if leg.side > 0.0 { 0.0 } else { 0.5 }).fract();
        let stance = |phase: f32| self.stance(figure, leg, phase);
        if phase <= self.toe_off {
            return stance(phase);
        }
        let span = 1.0 - self.toe_off;
        let t = (phase - self.toe_off) / span;
        let slope = |phase: f32| (stance(phase + 0.002) - stance(phase - 0.002)) / 0.004 * span;
        // The landing's slope acts only near the end: a plain cubic would throw the foot beyond the leg's reach.
        let mut foot = stance(self.toe_off).lerp(stance(0.0), t * t * (3.0 - 2.0 * t))
            + slope(self.toe_off) * t * (1.0 - t).powi(4)
            - slope(0.0) * (1.0 - t) * t.powi(10);
        let arc = (PI * t).sin().powi(2);
        foot.y += self.foot_lift * figure.scale * arc * (1.6 - 1.2 * t);
        foot.y = foot.y.max(figure.floor + leg.depth(figure.rig, foot.w) + 0.025 * figure.scale * arc);
        foot
    }

    /// The pelvis at a point in the cycle, `drop` below its rest height on average.
    fn pelvis<'a>(&self, figure: &Figure<'a>, cycle: f32, drop: f32) -> Pose<'a> {
        let over_left = TAU * (cycle - self.toe_off / 2.0);
        let shift = Vec3::new(self.sway * over_left.cos(), self.bob * (2.0 * over_left).cos(), 0.0) * figure.scale;
        let rotation = Quat::from_rotation_y(-0.08 * (TAU * cycle).cos()) * Quat::from_rotation_x(self.lean);
        figure.pelvis(shift - Vec3::Y * drop, rotation)
    }

    /// The least drop of the hips at which both feet are always within reach of a slightly bent leg.
    fn drop(&self, figure: &Figure) -> f32 {
        let mut drop = 0.0f32;
        for cycle in (0..KEYS).map(|key| key as f32 / KEYS as f32) {
            let pose = self.pelvis(figure, cycle, 0.0);
            for leg in &figure.legs {
                let span = pose.point(figure.biped.pelvis, leg.limb.root) - self.foot(figure, leg, cycle).truncate();
                let height = (0.995 * leg.limb.length()).powi(2) - span.with_y(0.0).length_squared();
                drop = drop.max(span.y - height.max(0.0).sqrt());
            }
        }
        drop
    }

    fn clip(&self, rig: &Rig) -> Result<Clip> {
        let figure = Figure::new(rig)?;
        let drop = self.drop(&figure);
        let poses = (0..=KEYS).map(|key| {
            let cycle = (key % KEYS) as f32 / KEYS as f32;
            let mut pose = self.pelvis(&figure, cycle, drop);
            // The chest turns against the hips, and the head keeps looking ahead.
            let left_leads = (TAU * cycle).cos();
            let neck = Vec3::new(-0.7 * self.lean, -0.08 * left_leads, 0.0);
            figure.bend_trunk(&mut pose, Vec3::Y * 0.16 * left_leads, neck);
            for leg in &figure.legs {
                let foot = self.foot(&figure, leg, cycle);
                leg.place(&mut pose, foot.truncate(), foot.w);
            }
            for arm in &figure.arms {
                let forward = -left_leads * arm.side;
                arm.hang(&mut pose, self.arm_swing * (forward - 0.25), 0.03, self.elbow + 0.17 * forward);
            }
            pose
        });
        bake(rig, self.name, self.period * figure.scale.sqrt(), &poses.collect::<Vec<_>>())
    }
}

impl Clip {
    /// `walk`: a biped walks on the spot, starting as its left heel lands. It loops.
    ///
    /// The preset covers 1.2 m/s; [`ground_velocity`](Self::ground_velocity) gives the figure for any rig.
    ///
    /// # Errors
    /// The rig is not a biped with the standard body names; see [`Rig::humanoid`].
    pub fn walk(rig: &Rig) -> Result<Self> {
        WALK.clip(rig)
    }

    /// `run`: like [`walk`](Self::walk), at 3 m/s for the preset.
    ///
    /// # Errors
    /// The rig is not a biped with the standard body names.
    pub fn run(rig: &Rig) -> Result<Self> {
        RUN.clip(rig)
    }
}
