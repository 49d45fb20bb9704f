//! The built-in rigs.

use glam::Vec3;

use super::anatomy::{Anatomy, REFERENCE_HEIGHT, REFERENCE_MASS, Role, Side};
use super::{Body, Joint, Rig};
use crate::Result;

impl Rig {
    /// A person of `total_mass` kg and 1.8 m times `scale`, upright with the arms down and the soles on y = 0.
    ///
    /// The 15 bodies are `pelvis`, `spine`, `chest`, `neck`, `head`, and `upper_arm`, `forearm`, `thigh`, `shin` and
    /// `foot` with the suffixes `_l` and `_r`. Use [`to_builder`](Self::to_builder) to change anything else.
    ///
    /// # Errors
    /// The mass or the scale is not a positive number.
    pub fn humanoid(total_mass: f32, scale: f32) -> Result<Self> {
        let anatomy = Anatomy::new(REFERENCE_MASS, REFERENCE_HEIGHT);
        let part = |role: Role| Body::builder(role.name()).mass(anatomy.mass(role));
        let trunk = |role: Role, parent: Role, height: f32| {
            part(role).attach(parent.name(), anatomy.trunk_joint(role, Vec3::Y * height))
        };
        let mut rig =
            Self::builder()
                .body(part(Role::Pelvis).capsule([-0.06, 0.97, 0.0], [0.06, 0.97, 0.0], 0.105))
                .body(trunk(Role::Spine, Role::Pelvis, 1.05).capsule([-0.045, 1.14, 0.0], [0.045, 1.14, 0.0], 0.1))
                .body(
                    trunk(Role::Chest, Role::Spine, 1.22)
                        .capsule([-0.05, 1.32, 0.005], [0.05, 1.32, 0.005], 0.11)
                        .capsule([-0.085, 1.41, 0.0], [0.085, 1.41, 0.0], 0.075),
                )
                .body(trunk(Role::Neck, Role::Chest, 1.49).capsule([0.0, 1.51, 0.0], [0.0, 1.56, 0.0], 0.05))
                .body(trunk(Role::Head, Role::Neck, 1.58).capsule([0.0, 1.665, 0.012], [0.0, 1.705, 0.012], 0.095));
        for side in Side::BOTH {
            let at = |x: f32, y: f32, z: f32| Vec3::new(x * side.sign(), y, z);
            let (upper_arm, forearm) = (Role::UpperArm(side), Role::Forearm(side));
            let (shoulder, elbow, hand) = (at(0.205, 1.43, 0.0), at(0.245, 1.13, 0.0), at(0.284, 0.76, 0.05));
            let [shoulder_joint, elbow_joint] = anatomy.arm(side, shoulder, elbow, hand);
            // The ankles stand behind the hips, which puts the centre of mass over the middle of the feet.
            let (thigh, shin) = (Role::Thigh(side), Role::Shin(side));
            let (hip, knee, ankle) = (at(0.095, 0.93, 0.0), at(0.095, 0.5, -0.022), at(0.095, 0.08, -0.06));
            let [hip_joint, knee_joint, ankle_joint] = anatomy.leg(side, hip, knee, ankle);
            rig = rig
                .body(
                    part(upper_arm)
                        .capsule(shoulder.lerp(elbow, 0.12), shoulder.lerp(elbow, 0.9), 0.045)
                        .attach(Role::Chest.name(), shoulder_joint),
                )
                .body(part(forearm).capsule(elbow.lerp(hand, 0.06), hand, 0.038).attach(upper_arm.name(), elbow_joint))
                .body(
                    part(thigh)
                        .capsule(hip.lerp(knee, 0.12), hip.lerp(knee, 0.86), 0.072)
                        .attach(Role::Pelvis.name(), hip_joint),
                )
                .body(
                    part(shin)
                        .capsule(knee.lerp(ankle, 0.06), knee.lerp(ankle, 0.88), 0.052)
                        .attach(thigh.name(), knee_joint),
                )
                .body(
                    part(Role::Foot(side))
                        .capsule(at(0.065, 0.025, -0.11), at(0.065, 0.025, 0.11), 0.025)
                        .capsule(at(0.125, 0.025, -0.11), at(0.125, 0.025, 0.11), 0.025)
                        .attach(shin.name(), ankle_joint),
                );
        }
        // Built at the reference size first, so that humanoids of every size share their clips and meshes.
        let reference = rig.described_height(REFERENCE_HEIGHT).build()?;
        reference.to_builder().scale(scale).mass(total_mass).build()
    }

    /// A dog of `total_mass` kg, 0.87 m tall times `scale`, standing on y = 0 and facing +Z. 30 kg suits a scale of 1.
    ///
    /// The 18 bodies are `hips`, `chest`, `neck`, `head`, `tail`, `tail_tip`, and `upper`, `lower` and `paw` with the
    /// prefixes `front_` and `hind_` and the suffixes `_l` and `_r`.
    ///
    /// # Errors
    /// The mass or the scale is not a positive number.
    pub fn quadruped(total_mass: f32, scale: f32) -> Result<Self> {
        let at = |y: f32, z: f32| Vec3::new(0.0, y, z);
        let part = |name: &str, parent: &str, anchor: Vec3, [a, b]: [Vec3; 2], radius: f32, swing: f32| {
            Body::builder(name)
                .capsule(a, b, radius)
                .attach(parent, Joint::cone_twist(anchor, b - a).limited(swing, 0.5))
        };
        let mut rig = Self::builder()
            .body(Body::builder("hips").capsule(at(0.56, -0.28), at(0.56, -0.1), 0.1))
            .body(part("chest", "hips", at(0.56, -0.02), [at(0.54, 0.08), at(0.54, 0.22)], 0.125, 0.6))
            .body(part("neck", "chest", at(0.6, 0.29), [at(0.63, 0.31), at(0.73, 0.38)], 0.06, 0.9))
            .body(part("head", "neck", at(0.76, 0.4), [at(0.795, 0.42), at(0.795, 0.45)], 0.075, 0.9).capsule(
                at(0.775, 0.51),
                at(0.765, 0.59),
                0.038,
            ))
            .body(part("tail", "hips", at(0.6, -0.37), [at(0.61, -0.39), at(0.66, -0.5)], 0.025, 1.1))
            .body(part("tail_tip", "tail", at(0.67, -0.52), [at(0.68, -0.53), at(0.77, -0.6)], 0.02, 0.9));
        // Elbows point back and stifles forward, so the two pairs fold toward each other.
        for (pair, parent, z, fold) in [("front", "chest", 0.24, -1.0), ("hind", "hips", -0.28, 1.0)] {
            for (suffix, x) in [("l", 0.095), ("r", -0.095)] {
                let [upper, lower, paw] = ["upper", "lower", "paw"].map(|part| format!("{pair}_{part}_{suffix}"));
                let [top, middle, ankle] =
                    [(0.52, 0.0), (0.29, 0.045), (0.06, 0.0)].map(|(y, dz)| Vec3::new(x, y, z + dz * fold));
                let socket = Joint::cone_twist(top, middle - top).with_swing(1.3, 0.6).with_twist(-0.4, 0.4);
                rig = rig
                    .body(
                        Body::builder(&upper)
                            .capsule(top.lerp(middle, 0.15), top.lerp(middle, 0.9), 0.045)
                            .attach(parent, socket),
                    )
                    .body(
                        Body::builder(&lower)
                            .capsule(middle.lerp(ankle, 0.1), ankle, 0.03)
                            .attach(upper, Joint::hinge(middle, Vec3::X * fold, -0.35, 2.1)),
                    )
                    .body(Body::builder(paw).capsule([x, 0.028, z - 0.015], [x, 0.028, z + 0.05], 0.028).attach(
                        lower,
                        Joint::cone_twist(ankle, Vec3::NEG_Y).with_swing(0.9, 0.5).with_twist(-0.4, 0.4),
                    ));
            }
        }
        rig.build()?.to_builder().scale(scale).mass(total_mass).build()
    }

    /// A tapering tentacle of `total_mass` kg, 2 m tall times `scale`, on a base that stands on y = 0. 60 kg suits a
    /// scale of 1.
    ///
    /// The 13 bodies are `base` and `segment_1` to `segment_12`.
    ///
    /// # Errors
    /// The mass or the scale is not a positive number.
    pub fn tentacle(total_mass: f32, scale: f32) -> Result<Self> {
        let base = Body::builder("base").capsule([-0.3, 0.09, 0.0], [0.3, 0.09, 0.0], 0.09).capsule(
            [0.0, 0.09, -0.3],
            [0.0, 0.09, 0.3],
            0.09,
        );
        let mut rig = Self::builder().body(base);
        let mut parent = String::from("base");
        for segment in 1..=12 {
            let (name, bottom) = (format!("segment_{segment}"), 0.03 + 0.15 * segment as f32);
            let radius = 0.02 + 0.0055 * (12 - segment) as f32;
            // Short enough that a segment never touches the next but one while the tentacle is straight.
            let body = Body::builder(&name).capsule(Vec3::Y * (bottom + 0.025), Vec3::Y * (bottom + 0.15), radius);
            rig = rig.body(body.attach(parent, Joint::cone_twist(Vec3::Y * bottom, Vec3::Y).limited(0.6, 0.3)));
            parent = name;
        }
        rig.build()?.to_builder().scale(scale).mass(total_mass).build()
    }
}
