//! Human masses, joint ranges and strengths, shared by the preset and by fitted humanoids.
//!
//! Ranges are measured from the anatomical pose (upright, facing +Z, limbs hanging straight) and then restated from the
//! rest pose at hand, so a T-pose, an A-pose and a crouch all get the same anatomy. They are wider than clinical tables
//! because clips must stay inside them.

use glam::{Quat, Vec3};

use super::Joint;

/// The mass at which gains are quoted, in kg.
pub(crate) const REFERENCE_MASS: f32 = 70.0;
/// The height at which gains are quoted, in metres.
pub(crate) const REFERENCE_HEIGHT: f32 = 1.8;
/// Dry friction in every joint at the reference size, in N·m.
pub(crate) const JOINT_FRICTION: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The sign of X on this side.
    pub(crate) fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }
}

/// A part of the human body. The forearm includes the hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Pelvis,
    Spine,
    Chest,
    Neck,
    Head,
    UpperArm(Side),
    Forearm(Side),
    Thigh(Side),
    Shin(Side),
    Foot(Side),
}

impl Role {
    /// The standard name of the body.
    pub(crate) fn name(self) -> &'static str {
        let sided = |side: Side, left: &'static str, right: &'static str| if side == Side::Left { left } else { right };
        match self {
            Self::Pelvis => "pelvis",
            Self::Spine => "spine",
            Self::Chest => "chest",
            Self::Neck => "neck",
            Self::Head => "head",
            Self::UpperArm(side) => sided(side, "upper_arm_l", "upper_arm_r"),
            Self::Forearm(side) => sided(side, "forearm_l", "forearm_r"),
            Self::Thigh(side) => sided(side, "thigh_l", "thigh_r"),
            Self::Shin(side) => sided(side, "shin_l", "shin_r"),
            Self::Foot(side) => sided(side, "foot_l", "foot_r"),
        }
    }

    /// The share of the total mass: 8% head, 46% trunk and neck, and the rest in the limbs' usual proportions.
    pub(crate) fn mass_share(self) -> f32 {
        match self {
            Self::Pelvis => 0.13,
            Self::Spine => 0.125,
            Self::Chest => 0.19,
            Self::Neck => 0.015,
            Self::Head => 0.08,
            Self::UpperArm(_) => 0.025,
            Self::Forearm(_) => 0.021,
            Self::Thigh(_) => 0.131,
            Self::Shin(_) => 0.04,
            Self::Foot(_) => 0.013,
        }
    }

    /// kp, kd and the torque cap of the joint above this part, at the reference size.
    fn gains(self) -> [f32; 3] {
        match self {
            Self::Pelvis | Self::Spine | Self::Chest => [2500.0, 140.0, 300.0],
            Self::Neck => [300.0, 20.0, 50.0],
            Self::Head => [200.0, 12.0, 40.0],
            Self::UpperArm(_) => [300.0, 25.0, 100.0],
            Self::Forearm(_) => [200.0, 14.0, 70.0],
            Self::Thigh(_) => [2000.0, 140.0, 300.0],
            Self::Shin(_) => [2000.0, 120.0, 250.0],
            Self::Foot(_) => [1200.0, 80.0, 120.0],
        }
    }
}

/// Makes the masses and joints of a person of some mass and height. Points are in model space at rest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anatomy {
    mass: f32,
    height: f32,
}

impl Anatomy {
    pub(crate) fn new(mass: f32, height: f32) -> Self {
        Self { mass, height }
    }

    /// The mass of one part, in kg.
    pub(crate) fn mass(&self, role: Role) -> f32 {
        self.mass * role.mass_share()
    }

    /// The joint below the spine, chest, neck or head, for a trunk that is upright at rest.
    pub(crate) fn trunk_joint(&self, role: Role, anchor: Vec3) -> Joint {
        let ball = |swing: f32, twist: f32| {
            Joint { axis: Some(Vec3::Y), ..Joint::ball_socket(anchor) }.limited(swing.to_radians(), twist.to_radians())
        };
        let joint = match role {
            Role::Head => Joint::cone_twist(anchor, Vec3::Y)
                .with_swing(45f32.to_radians(), 35f32.to_radians())
                .with_twist(-55f32.to_radians(), 55f32.to_radians()),
            Role::Neck => ball(40.0, 35.0),
            Role::Chest => ball(38.0, 35.0),
            _ => ball(42.0, 30.0),
        };
        self.driven(role, joint)
    }

    /// The shoulder and the elbow. Any point further along the forearm serves as `wrist`.
    pub(crate) fn arm(&self, side: Side, shoulder: Vec3, elbow: Vec3, wrist: Vec3) -> [Joint; 2] {
        let limb = Limb::new([shoulder, elbow, wrist], Vec3::NEG_X, 80.0);
        let center = Vec3::new(0.85 * side.sign(), -0.2, 0.48);
        [
            self.driven(Role::UpperArm(side), limb.cone(center, [118.0, 118.0], 115.0)),
            self.driven(Role::Forearm(side), limb.hinge(2.0, 155.0)),
        ]
    }

    /// The hip, the knee and the ankle, for a foot that is flat on the ground at rest.
    pub(crate) fn leg(&self, side: Side, hip: Vec3, knee: Vec3, ankle: Vec3) -> [Joint; 3] {
        let limb = Limb::new([hip, knee, ankle], Vec3::X, 40.0);
        let hip_center = Vec3::new(0.22 * side.sign(), -0.64, 0.74);
        // The toes point down by up to 58 degrees from a right angle to the shin, and up by 46.
        let ankle_center = Quat::from_rotation_x(6f32.to_radians()) * limb.lower.lerp(Vec3::NEG_Y, 0.3);
        let ankle_joint = Joint::cone_twist(ankle, Vec3::NEG_Y)
            .with_cone_center(Vec3::NEG_Y.rotate_towards(ankle_center.with_x(0.0).normalize_or(Vec3::NEG_Y), 0.5))
            .with_swing(52f32.to_radians(), 35f32.to_radians())
            .with_twist(-35f32.to_radians(), 35f32.to_radians());
        [
            self.driven(Role::Thigh(side), limb.cone(hip_center, [90.0, 62.0], 60.0)),
            self.driven(Role::Shin(side), limb.hinge(1.0, 155.0)),
            self.driven(Role::Foot(side), ankle_joint),
        ]
    }

    fn driven(&self, role: Role, joint: Joint) -> Joint {
        let [kp, kd, max_torque] = role.gains();
        let driven = joint.with_gains(kp, kd).with_max_torque(max_torque).with_friction(JOINT_FRICTION);
        Joint { anchor: joint.anchor, ..driven.scaled(self.height / REFERENCE_HEIGHT, self.mass / REFERENCE_MASS) }
    }
}

/// An arm or leg at rest.
struct Limb {
    root: Vec3,
    middle: Vec3,
    upper: Vec3,
    lower: Vec3,
    /// The axis of flexion in the anatomical pose, and at rest.
    anatomical_hinge: Vec3,
    hinge: Vec3,
}

impl Limb {
    /// A limb that is clearly bent shows its own hinge axis, which is believed within `trust` degrees of the usual one.
    fn new([root, middle, end]: [Vec3; 3], anatomical_hinge: Vec3, trust: f32) -> Self {
        let upper = (middle - root).normalize_or(Vec3::NEG_Y);
        let lower = (end - middle).normalize_or(upper);
        let usual = Quat::from_rotation_arc(Vec3::NEG_Y, upper) * anatomical_hinge;
        let bend = upper.cross(lower);
        let shown = bend.length() > 20f32.to_radians().sin() && bend.angle_between(usual) < trust.to_radians();
        Self { root, middle, upper, lower, anatomical_hinge, hinge: if shown { bend.normalize() } else { usual } }
    }

    /// The elbow or knee, with its range in degrees from straight.
    fn hinge(&self, over_extension: f32, flexion: f32) -> Joint {
        let at_rest = signed_angle(self.upper, self.lower, self.hinge);
        let min = -over_extension.to_radians() - at_rest;
        let max = flexion.to_radians() - at_rest;
        Joint::hinge(self.middle, self.hinge, min.clamp(-3.0, 0.0), max.clamp(0.0, 3.0))
    }

    /// The shoulder or hip, with its cone about `center`, in degrees. Twist is zero where the limb arrives by
    /// swinging from the anatomical pose to the cone's centre and on from there.
    fn cone(&self, center: Vec3, swing: [f32; 2], twist: f32) -> Joint {
        let center = center.normalize();
        let carried = Quat::from_rotation_arc(center, self.upper) * Quat::from_rotation_arc(Vec3::NEG_Y, center);
        let untwisted_hinge = carried * self.anatomical_hinge;
        let at_rest = signed_angle(untwisted_hinge, self.hinge, self.upper);
        let (min, max) = (-twist.to_radians() - at_rest, twist.to_radians() - at_rest);
        let mut joint = Joint::cone_twist(self.root, self.upper)
            .with_cone_center(center)
            .with_swing_axis(untwisted_hinge)
            .with_swing(swing[0].to_radians(), swing[1].to_radians())
            .with_twist(min.clamp(-3.0, -0.1), max.clamp(0.1, 3.0));
        // A rest pose outside the cone would be wrenched at spawn, so the cone grows to hold it.
        let limits = joint.limits();
        let used = limits.swing_used(limits.swing_and_twist(Quat::IDENTITY).0);
        if used > 0.95 {
            joint.swing = joint.swing.map(|swing| (4.0 * ((swing / 4.0).tan() * used / 0.95).atan()).min(3.1));
        }
        joint
    }
}

/// The angle from `from` to `to` about the unit vector `axis`, to which `from` is perpendicular.
pub(crate) fn signed_angle(from: Vec3, to: Vec3, axis: Vec3) -> f32 {
    from.cross(to).dot(axis).atan2(from.dot(to))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a left shoulder that was bound with the arm turned by `bind` allows the arm to be turned by `pose`.
    fn shoulder_allows(bind: Quat, pose: Quat) -> bool {
        let [elbow, wrist] = [0.3, 0.6].map(|length| bind * Vec3::NEG_Y * length);
        let limits = Anatomy::new(70.0, 1.8).arm(Side::Left, Vec3::ZERO, elbow, wrist)[0].limits();
        let (swing, twist) = limits.swing_and_twist(pose * bind.conjugate());
        limits.swing_used(swing) <= 1.0 && (limits.twist[0]..=limits.twist[1]).contains(&twist)
    }

    #[test]
    fn a_shoulder_has_the_same_range_in_any_bind_pose() {
        let (forward, outward) = (|angle: f32| Quat::from_rotation_x(-angle), Quat::from_rotation_z);
        for bind in [0.0, 0.8, 1.57].map(outward) {
            for pose in [Quat::IDENTITY, forward(1.57), forward(-0.8), outward(2.0), Quat::from_rotation_y(-1.2)] {
                assert!(shoulder_allows(bind, pose), "{pose} from {bind}");
            }
            for pose in [forward(-1.8), outward(-1.2), Quat::from_rotation_y(2.6)] {
                assert!(!shoulder_allows(bind, pose), "{pose} from {bind}");
            }
        }
    }

    #[test]
    fn a_knee_that_is_bent_at_rest_may_straighten_but_no_further() {
        let ankle = Vec3::NEG_Y + Quat::from_rotation_x(0.5) * Vec3::NEG_Y;
        let limits = Anatomy::new(70.0, 1.8).leg(Side::Right, Vec3::ZERO, Vec3::NEG_Y, ankle)[1].limits();
        assert!((limits.child_frame * Vec3::X).abs_diff_eq(Vec3::X, 1e-5));
        assert!((limits.twist[0] + 0.5 + 1f32.to_radians()).abs() < 1e-5);
    }
}
