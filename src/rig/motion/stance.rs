//! The measurements of a biped that every generated clip starts from, and its way of standing.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::limb::Limb;
use super::pose::{Pose, bake};
use crate::rig::Biped;
use crate::rig::anatomy::Side;
use crate::{Capsule, Clip, Error, Result, Rig};

/// The height of the preset's hips. Generated clips are written in its metres and scaled to the rig at hand.
const REFERENCE_HIP_HEIGHT: f32 = 0.93;
/// How far a hanging elbow is bent, in radians.
pub(super) const RELAXED_ELBOW: f32 = 0.135;

pub(super) struct Leg {
    pub limb: Limb,
    pub foot: usize,
    /// The centres of the foot's rearmost and foremost capsule ends.
    pub heel: Vec3,
    pub toe: Vec3,
    pub side: f32,
}

pub(super) struct Arm {
    pub limb: Limb,
    /// The radius of the capsule at the hand.
    pub radius: f32,
    /// The angle from vertical at which the arm hangs clear of the body and the floor.
    spread: f32,
    pub side: f32,
}

pub(super) struct Figure<'a> {
    pub rig: &'a Rig,
    pub biped: Biped,
    pub legs: [Leg; 2],
    pub arms: Vec<Arm>,
    /// The height of the soles.
    pub floor: f32,
    /// The point between the hips.
    pub hips: Vec3,
    /// The height of the hips relative to the preset's.
    pub scale: f32,
}

impl<'a> Figure<'a> {
    pub fn new(rig: &'a Rig) -> Result<Self> {
        let biped = *rig.biped().ok_or_else(|| {
            let why =
                "this clip needs a biped: a root `pelvis` with `thigh`, hinged `shin` and `foot`, each `_l` and `_r`";
            Error::invalid("rig", why)
        })?;
        let legs = [0, 1].map(|side| {
            let [thigh, shin, foot] = biped.legs[side];
            let ankle = rig.pivot(foot);
            let ends = || rig.bodies()[foot].capsules().iter().flat_map(|capsule| [capsule.a, capsule.b]);
            Leg {
                limb: Limb::new(rig, [thigh, shin], ankle, Vec3::X),
                foot,
                heel: ends().min_by(|a, b| a.z.total_cmp(&b.z)).unwrap_or(ankle),
                toe: ends().max_by(|a, b| a.z.total_cmp(&b.z)).unwrap_or(ankle),
                side: Side::BOTH[side].sign(),
            }
        });
        let floor = Capsule::bounds(legs.iter().flat_map(|leg| rig.bodies()[leg.foot].capsules())).0.y;
        let arms = biped
            .arms
            .iter()
            .zip(Side::BOTH)
            .filter_map(|(arm, side)| Some(Arm::new(rig, &biped, (*arm)?, side, floor)));

        let hips = legs[0].limb.root.midpoint(legs[1].limb.root);
        let scale = (hips.y - floor) / REFERENCE_HIP_HEIGHT;
        if scale < 0.01 * rig.height() {
            return Err(Error::invalid("rig", "this clip needs a biped that stands upright at rest, with Y up"));
        }
        Ok(Self { rig, biped, arms: arms.collect(), legs, floor, hips, scale })
    }

    /// The rest pose with the pelvis turned, and the point between the hips moved by `shift`.
    pub fn pelvis(&self, shift: Vec3, rotation: Quat) -> Pose<'a> {
        let mut pose = Pose::rest(self.rig);
        pose.turn(self.biped.pelvis, rotation);
        pose.offset = self.hips + shift - pose.point(self.biped.pelvis, self.hips);
        pose
    }

    /// The bodies that the clips pose. Others, such as a tail, only ride along.
    pub fn jointed_bodies(&self) -> impl Iterator<Item = usize> {
        let arms = self.biped.arms.into_iter().flatten().flatten();
        let trunk = self.rig.chain(self.biped.pelvis, self.biped.head).into_iter().chain([self.biped.pelvis]);
        trunk.chain(arms).chain(self.biped.legs.into_iter().flatten())
    }

    /// Bends the back and the neck by these rotation vectors.
    pub fn bend_trunk(&self, pose: &mut Pose, back: Vec3, neck: Vec3) {
        pose.bend_chain(self.biped.pelvis, self.biped.chest, back);
        pose.bend_chain(self.biped.chest, self.biped.head, neck);
    }
}

impl Leg {
    /// Puts the ankle at a point, with the knee facing forward and the foot pitched toes-down by `pitch`.
    pub fn place(&self, pose: &mut Pose, ankle: Vec3, pitch: f32) {
        self.limb.reach(pose, ankle, self.limb.hinge);
        pose.turn(self.foot, Quat::from_rotation_x(pitch));
    }

    /// How far the ankle moves when the foot rolls, without slipping, onto its toe (`pitch` > 0) or its heel.
    pub fn roll(&self, pitch: f32, floor: f32) -> Vec3 {
        let pivot = if pitch > 0.0 { self.toe } else { self.heel };
        let arm = self.limb.end - pivot;
        Quat::from_rotation_x(pitch) * arm - arm + Vec3::Z * (pivot.y - floor) * pitch
    }

    /// How far the foot reaches below the ankle at this pitch.
    pub fn depth(&self, rig: &Rig, pitch: f32) -> f32 {
        let drop = |end: Vec3| (Quat::from_rotation_x(pitch) * (self.limb.end - end)).y;
        let capsules = rig.bodies()[self.foot].capsules().iter();
        capsules.map(|capsule| drop(capsule.a).max(drop(capsule.b)) + capsule.radius).fold(f32::MIN, f32::max)
    }
}

impl Arm {
    fn new(rig: &Rig, biped: &Biped, bodies: [usize; 2], side: Side, floor: f32) -> Self {
        let (hand, radius) = rig.far_end(bodies[1]);
        let limb = Limb::new(rig, bodies, hand, Vec3::NEG_X);
        let side = side.sign();
        let beside =
            rig.chain(biped.pelvis, biped.chest).into_iter().chain([biped.pelvis, biped.legs[0][0], biped.legs[1][0]]);
        let ends =
            beside.flat_map(|body| rig.bodies()[body].capsules()).flat_map(|c| [(c.a, c.radius), (c.b, c.radius)]);
        let needed = ends.filter(|(end, _)| limb.root.y - end.y > 0.3 * limb.length()).map(|(end, other_radius)| {
            ((end.x - limb.root.x) * side + other_radius + 1.5 * radius).atan2(limb.root.y - end.y)
        });
        let above_floor = ((0.88 * (limb.root.y - floor) - radius) / limb.length()).clamp(0.0, 1.0).acos();
        Self { limb, radius, spread: needed.fold(above_floor.max(0.133), f32::max).min(0.9), side }
    }

    /// Lets the arm hang from the chest, swung forward by `swing` and out by `extra_spread`, with the elbow flexed.
    pub fn hang(&self, pose: &mut Pose, swing: f32, extra_spread: f32, flexion: f32) {
        let rotation = pose.parent_rotation(self.limb.upper)
            * Quat::from_rotation_x(-swing)
            * Quat::from_rotation_z((self.spread + extra_spread) * self.side);
        self.limb.aim(pose, rotation * Vec3::NEG_Y, rotation * Vec3::NEG_X, flexion);
    }
}

impl Clip {
    /// `idle`: a biped stands, breathes and shifts its weight a little, with its feet where they rest. It loops.
    ///
    /// # Errors
    /// The rig is not a biped with the standard body names; see [`Rig::humanoid`].
    pub fn idle(rig: &Rig) -> Result<Self> {
        const KEYS: usize = 80;
        let figure = Figure::new(rig)?;
        let poses = (0..=KEYS).map(|key| {
            let phase = TAU * (key % KEYS) as f32 / KEYS as f32;
            let (sway, breath) = (phase.sin(), 0.5 - 0.5 * phase.cos());
            // The hips stay a little low throughout, since a straight knee must turn fast to follow a small motion.
            let shift = Vec3::new(0.012 * sway, -0.003 - 0.002 * breath, 0.0) * figure.scale;
            let mut pose = figure.pelvis(shift, Quat::from_rotation_y(0.015 * sway));
            let back = Vec3::new(-0.025 * breath, 0.02 * sway, 0.02 * sway);
            figure.bend_trunk(&mut pose, back, Vec3::new(0.03 * breath, 0.12 * sway, -0.02 * sway));
            figure.legs.iter().for_each(|leg| leg.place(&mut pose, leg.limb.end, 0.0));
            for arm in &figure.arms {
                arm.hang(
                    &mut pose,
                    0.02 * sway * arm.side - 0.03 * breath,
                    0.02 * breath,
                    RELAXED_ELBOW + 0.08 * breath,
                );
            }
            pose
        });
        bake(rig, "idle", 4.0 * figure.scale.sqrt(), &poses.collect::<Vec<_>>())
    }
}
