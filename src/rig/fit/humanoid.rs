//! Gives a recognised humanoid the preset's bodies, shaped to its own skin.

use super::{
    Subject,
    flesh::{TOLERANCE, divide_skin, pass_on_overreach, shape},
    foot,
    recognise::{Humanoid, Limb, Tree},
};
use crate::rig::anatomy::{Anatomy, REFERENCE_HEIGHT, REFERENCE_MASS, Role, Side};
use crate::rig::inertia;
use crate::{Body, Capsule, Joint, Result, Rig, RigBuilder};
use glam::Vec3;

/// Without neck and spine.
pub(super) const FEWEST_BODIES: usize = 13;
/// People between these heights weigh the reference mass by default.
const HUMAN_HEIGHTS: [f32; 2] = [1.4, 2.0];
/// The anatomical gains serve loads up to this multiple of the preset's.
const LOAD_ALLOWANCE: f32 = 1.25;

/// One body in the making.
pub(super) struct Part {
    pub role: Role,
    pub bone: usize,
    /// The bone at the far end.
    pub next: usize,
    pub parent: Option<usize>,
    mass: f32,
    capsules: Vec<Capsule>,
    joint: Option<Joint>,
}

pub(super) fn describe(subject: &Subject, person: &Humanoid, warnings: &mut Vec<String>) -> Result<RigBuilder> {
    let Subject { tree, height, .. } = subject;
    let usual_mass = REFERENCE_MASS * (height / height.clamp(HUMAN_HEIGHTS[0], HUMAN_HEIGHTS[1])).powi(3);
    let mass = subject.options.mass.unwrap_or(usual_mass);
    let anatomy = Anatomy::new(mass, *height);

    // A neck or spine that rules no skin would be an invisible, weak link.
    let whole = parts(tree, person, &anatomy);
    let (regions, _) = divide_skin(subject, person, &whole);
    let bare = |role: Role| whole.iter().zip(&regions).all(|(part, region)| part.role != role || region.area == 0.0);
    let mut spare = subject.options.max_bodies.map_or(2, |most| most - FEWEST_BODIES);
    let spine = person.spine.filter(|_| spare > 0 && !bare(Role::Spine));
    spare -= usize::from(spine.is_some());
    let neck = person.neck.filter(|_| spare > 0 && !bare(Role::Neck));
    let mut parts = parts(tree, &Humanoid { spine, neck, ..person.clone() }, &anatomy);

    let (mut regions, strays) = divide_skin(subject, person, &parts);
    pass_on_overreach(subject, &parts, &mut regions);
    for (index, part) in parts.iter_mut().enumerate() {
        part.capsules = shape(subject, part, &regions[index], &regions[regions.len() / 2 + index]);
    }
    let center = parts.iter().map(|part| inertia::center(&part.capsules) * (part.mass / mass)).sum();
    let mut feet = parts.iter_mut().filter(|part| matches!(part.role, Role::Foot(_))).map(|part| &mut part.capsules);
    if let (Some(left), Some(right)) = (feet.next(), feet.next()) {
        let growth = foot::support([left, right], center, *height);
        if growth > TOLERANCE * height {
            warnings.push(format!("the soles were lengthened by {growth:.3} m to lie under the centre of mass"));
        }
    }

    aim_hinges(subject, &mut parts);
    follow_loads(&mut parts, &Rig::humanoid(mass, height / REFERENCE_HEIGHT)?)?;
    let mut builder = Rig::builder().mass(mass);
    for part in &parts {
        let mut body = Body::builder(part.role.name()).bone_index(part.bone).mass(part.mass);
        body.capsules.clone_from(&part.capsules);
        body.parent = part.parent.map(|parent| parts[parent].role.name().into()).zip(part.joint);
        builder = builder.body(body);
    }
    Ok(strays.into_iter().fold(builder, |builder, (bone, part)| builder.owner(bone, parts[part].role.name())))
}

/// The bodies with their masses and anatomical joints, parents first.
fn parts(tree: &Tree, person: &Humanoid, anatomy: &Anatomy) -> Vec<Part> {
    let part = |role: Role, bone: usize, next: usize, parent: Option<usize>, joint: Option<Joint>| Part {
        role,
        bone,
        next,
        parent,
        mass: anatomy.mass(role),
        capsules: Vec::new(),
        joint,
    };
    let mut parts = vec![part(Role::Pelvis, person.pelvis, person.pelvis, None, None)];
    let (spine, chest, neck, head) = (person.spine, Some(person.chest), person.neck, Some(person.head));
    for (role, bone) in [(Role::Spine, spine), (Role::Chest, chest), (Role::Neck, neck), (Role::Head, head)] {
        let below = parts.len() - 1;
        let Some(bone) = bone else {
            parts[below].mass += anatomy.mass(role);
            continue;
        };
        parts[below].next = bone;
        parts.push(part(role, bone, tree.tip(bone), Some(below), Some(anatomy.trunk_joint(role, tree.at(bone)))));
    }
    let chest = parts.iter().position(|part| part.role == Role::Chest);
    for (index, side) in Side::BOTH.into_iter().enumerate() {
        let Limb { upper, lower, end } = person.arms[index];
        let [shoulder, elbow] = anatomy.arm(side, tree.at(upper), tree.at(lower), tree.at(end));
        parts.push(part(Role::UpperArm(side), upper, lower, chest, Some(shoulder)));
        parts.push(part(Role::Forearm(side), lower, end, Some(parts.len() - 1), Some(elbow)));
        let Limb { upper, lower, end } = person.legs[index];
        let [hip, knee, ankle] = anatomy.leg(side, tree.at(upper), tree.at(lower), tree.at(end));
        parts.push(part(Role::Thigh(side), upper, lower, Some(0), Some(hip)));
        parts.push(part(Role::Shin(side), lower, end, Some(parts.len() - 1), Some(knee)));
        parts.push(part(Role::Foot(side), end, tree.tip(end), Some(parts.len() - 1), Some(ankle)));
    }
    parts
}

fn aim_hinges(subject: &Subject, parts: &mut [Part]) {
    let bones: Vec<usize> = parts.iter().map(|part| part.bone).collect();
    let lower_limbs = parts.iter_mut().filter(|part| matches!(part.role, Role::Forearm(_) | Role::Shin(_)));
    let hinges =
        lower_limbs.filter_map(|part| Some((part.joint.as_mut()?, [bones[part.parent?], part.bone, part.next])));
    subject.motion.aim_hinges(hinges.collect());
}

/// Strengthens the joints that carry more than the preset's do, such as the neck under a huge head.
fn follow_loads(parts: &mut [Part], preset: &Rig) -> Result<()> {
    let masses: Vec<_> = parts.iter().map(|part| (part.parent, part.mass, inertia::center(&part.capsules))).collect();
    let usual: Vec<_> = preset.bodies().iter().map(|body| (body.parent(), body.mass(), body.center())).collect();
    for (index, part) in parts.iter_mut().enumerate() {
        let twin = preset.find_body(part.role.name())?;
        let (Some(joint), Some(twin_joint)) = (&mut part.joint, preset.bodies()[twin].joint()) else { continue };
        let is_leg = matches!(part.role, Role::Thigh(_) | Role::Shin(_) | Role::Foot(_));
        let ratio = |standing: bool| {
            load(&masses, index, joint.anchor, standing) / load(&usual, twin, twin_joint.anchor, standing)
        };
        // Friction that could hold a short limb level would keep it from going limp.
        let (strength, slack) = ((ratio(is_leg) / LOAD_ALLOWANCE).max(1.0), (ratio(false) * LOAD_ALLOWANCE).min(1.0));
        *joint = joint
            .with_gains(joint.kp() * strength, joint.kd() * strength)
            .with_max_torque(joint.max_torque() * strength)
            .with_friction(joint.friction() * slack);
    }
    Ok(())
}

/// Mass times lever about a joint: of the bodies that hang from it or, when it is `standing`, of all the others.
fn load(bodies: &[(Option<usize>, f32, Vec3)], joint: usize, anchor: Vec3, standing: bool) -> f32 {
    let hangs = |body: usize| std::iter::successors(Some(body), |&body| bodies[body].0).any(|above| above == joint);
    let carried = (0..bodies.len()).filter(|&body| hangs(body) != standing);
    carried.map(|body| bodies[body].1 * bodies[body].2.distance(anchor)).sum()
}
