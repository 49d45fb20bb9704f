//! Default gains, from the load that each joint carries.

use glam::Vec3;

use super::anatomy::{JOINT_FRICTION, REFERENCE_HEIGHT, REFERENCE_MASS};
use super::{Body, Capsule};

const GRAVITY: f32 = 9.81;
/// kd / kp at the reference height, in seconds.
const DAMPING_TIME: f32 = 0.065;

/// Fills in every gain that was not given. `size` is the rig's largest extent.
///
/// A joint must hold its own subtree out level. If that subtree reaches the ground it is a leg, and must also keep the
/// rest of the rig from toppling. The factors give about the humanoid's anatomical gains when applied to it.
pub(super) fn derive(bodies: &mut [Body], size: f32) {
    let ground = Capsule::bounds(bodies.iter().flat_map(Body::capsules)).0.y;
    let mass: f32 = bodies.iter().map(Body::mass).sum();
    for index in 1..bodies.len() {
        let Some(mut joint) = bodies[index].joint else { continue };
        // In depth-first order a subtree ends at the first body whose parent comes before it.
        let end = (index + 1..bodies.len()).find(|body| bodies[*body].parent < Some(index)).unwrap_or(bodies.len());
        let subtree = &bodies[index..end];
        let lever = |body: &Body| body.center.distance(joint.anchor).max(body.capsules[0].radius);
        let holding: f32 = subtree.iter().map(|body| GRAVITY * body.mass * lever(body)).sum();

        let is_leg = Capsule::bounds(subtree.iter().flat_map(Body::capsules)).0.y < ground + 0.03 * size;
        let others = || bodies[..index].iter().chain(&bodies[end..]);
        let carried: f32 = others().map(Body::mass).sum();
        let carried_center: Vec3 = others().map(|body| body.center * (body.mass / carried)).sum();
        let reach = carried_center.distance(joint.anchor).max(joint.anchor.y - ground);
        let standing = if is_leg { GRAVITY * carried * reach } else { 0.0 };

        let strength = (5.0 * holding).max(0.5 * standing);
        let kp = *joint.kp.get_or_insert((30.0 * holding).max(4.0 * standing));
        joint.kd.get_or_insert(kp * DAMPING_TIME * (size / REFERENCE_HEIGHT).sqrt());
        joint.max_torque.get_or_insert(strength);
        // Friction that could hold a light limb level would keep it from ever going limp.
        let friction = JOINT_FRICTION * (mass / REFERENCE_MASS) * (size / REFERENCE_HEIGHT);
        joint.friction.get_or_insert(friction.min(0.1 * strength));
        bodies[index].joint = Some(joint);
    }
}
