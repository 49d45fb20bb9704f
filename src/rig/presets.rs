//! The built-in rigs.

use glam::Vec3;

use super::anatomy::{Anatomy, REFERENCE_HEIGHT, REFERENCE_MASS, Role, Side};
use super::{Body, Rig};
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
}
