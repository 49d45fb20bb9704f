//! Ties a rig's bodies to the bones of its skeleton.

use glam::{Quat, Vec3};

use super::body::BoneRef;
use super::builder::body_fault;
use super::{Body, BodyBuilder, Capsule};
use crate::anim::is_invertible;
use crate::{Bone, Error, Result, Skeleton, Skin, Transform};

pub(super) fn assign_bones(described: &[&BodyBuilder], bodies: &mut [Body], skeleton: &Skeleton) -> Result<()> {
    let rest = skeleton.model_pose(skeleton.rest());
    let find = |name: &str| {
        let names = (0..skeleton.len()).map(|bone| skeleton.name(bone));
        skeleton.find(name).ok_or_else(|| Error::unknown_name("bone", name, names))
    };
    for (index, body) in described.iter().enumerate() {
        let bone = match &body.bone {
            Some(BoneRef::Index(bone)) => *bone,
            Some(BoneRef::Name(name)) => find(name)?,
            None => find(&body.name)?,
        };
        let fault = |why: String| Err(body_fault(&body.name, why));
        if bone >= skeleton.len() {
            return fault(format!("it follows bone {bone}, but there are {}", skeleton.len()));
        }
        if let Some(other) = bodies[..index].iter().find(|other| other.bone == bone) {
            return fault(format!("body `{}` already follows bone `{}`", other.name, skeleton.name(bone)));
        }
        if !is_invertible(&rest[bone]) {
            return fault(format!("its bone `{}` has a scale of zero at rest", skeleton.name(bone)));
        }
        bodies[index].bone = bone;
    }
    Ok(())
}

pub(super) fn generate_skeleton(described: &[&BodyBuilder], bodies: &[Body]) -> Result<Skeleton> {
    if let Some(body) = described.iter().find(|body| body.bone.is_some()) {
        return Err(body_fault(&body.name, "it names a bone, but the rig has no skeleton"));
    }
    let origin = |body: &Body| body.joint.map_or(body.center, |joint| joint.anchor);
    Skeleton::new(bodies.iter().map(|body| {
        let offset = origin(body) - body.parent.map_or(Vec3::ZERO, |parent| origin(&bodies[parent]));
        Bone::new(&body.name, body.parent, Transform::new(offset, Quat::IDENTITY))
    }))
}

/// For each skin joint on a body's bone, a sphere in bind space around that body's capsules.
pub(super) fn capsule_reach(bodies: &[Body], skeleton: &Skeleton, skin: &Skin) -> Vec<(Vec3, f32)> {
    let rest = skeleton.model_pose(skeleton.rest());
    let spheres = skin.joints().iter().map(|joint| {
        let to_model = rest[joint.bone] * joint.inverse_bind;
        let body = bodies.iter().find(|body| body.bone == joint.bone).filter(|_| is_invertible(&to_model))?;
        let reach =
            |capsule: &Capsule| body.center.distance(capsule.a).max(body.center.distance(capsule.b)) + capsule.radius;
        let radius = body.capsules.iter().map(reach).fold(0.0, f32::max);
        Some((to_model.inverse().transform_point3(body.center), radius / to_model.matrix3.determinant().abs().cbrt()))
    });
    spheres.map(|sphere| sphere.unwrap_or((Vec3::ZERO, -1.0))).collect()
}
