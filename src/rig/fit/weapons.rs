//! Shapes for the weapons and shields that a character carries.

use glam::Vec3;

use super::Subject;
use super::capsules::{self, Goal};
use super::props::Weapons;
use crate::{Body, Joint, Result, Rig};

/// Of the character's mass, for each hand's load. A steel sword is about this much of a person's.
const MASS_SHARE: f32 = 0.02;
/// These two are shares of the character's height.
const TOLERANCE: f32 = 0.01;
const LEAST_RADIUS: f32 = 0.012;
/// How far a wrist swings and twists, in radians, before the clips widen that.
const WRIST_SWING: f32 = 0.9;
const WRIST_TWIST: f32 = 1.2;

/// Each weapon gets a body, which turns about its bone. Where that bone has a body already, that one gets the capsules,
/// as far as it has room for them. The total mass stays as it is.
pub(super) fn add(rig: Rig, subject: &Subject, weapons: &Weapons, warnings: &mut Vec<String>) -> Result<Rig> {
    if weapons.is_empty() {
        return Ok(rig);
    }
    let mut builder = rig.to_builder().mass(rig.mass());
    for (&bone, vertices) in weapons {
        let (owner, name) = (&rig.bodies()[rig.owner(bone)], rig.skeleton().name(bone));
        let is_part_of_body = owner.bone() == bone;
        let most = Body::MAX_CAPSULES - if is_part_of_body { owner.capsules().len() } else { 0 };
        let budget = subject.options.max_bodies.unwrap_or(Rig::MAX_BODIES);
        if most == 0 || !is_part_of_body && builder.bodies.len() >= budget {
            warnings.push(format!("the rig has no room for the props on `{name}`, so they do not collide"));
            continue;
        }
        let points: Vec<Vec3> = vertices.iter().map(|&vertex| subject.surface.points[vertex]).collect();
        let [tolerance, least_radius] = [TOLERANCE, LEAST_RADIUS].map(|share| share * subject.height);
        let shapes = capsules::fit(&points, Goal { most, tolerance, least_radius, covered: Vec3::ZERO });
        if is_part_of_body {
            builder.bodies[rig.owner(bone)].capsules.extend(shapes);
            continue;
        }
        let anchor = subject.tree.at(bone);
        let joint = Joint::cone_twist(anchor, (anchor - owner.center()).normalize_or(Vec3::Y));
        let mut body = Body::builder(free_name(&builder.bodies, owner.name())).bone_index(bone);
        body.capsules = shapes;
        let body = body.mass(MASS_SHARE * rig.mass()).attach(owner.name(), joint.limited(WRIST_SWING, WRIST_TWIST));
        builder = builder.body(body);
    }
    builder.build()
}

/// `weapon_l` on a left limb, `weapon_r` on a right one and `weapon` elsewhere, with a number if that is taken.
fn free_name(bodies: &[crate::BodyBuilder], owner: &str) -> String {
    let first = format!("weapon{}", ["_l", "_r"].into_iter().find(|side| owner.ends_with(side)).unwrap_or_default());
    let numbered = (2..=Rig::MAX_BODIES).map(|number| format!("{first}_{number}"));
    let mut names = std::iter::once(first.clone()).chain(numbered);
    names.find(|name| bodies.iter().all(|body| body.name != *name)).unwrap_or(first.clone())
}
