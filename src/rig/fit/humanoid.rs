//! Gives a recognised humanoid the preset's bodies, shaped to its own skin.

use super::{
    Subject, capsules, foot,
    motion::Motion,
    recognise::{Humanoid, Limb, Tree},
    surface::Region,
};
use crate::rig::anatomy::{Anatomy, REFERENCE_HEIGHT, REFERENCE_MASS, Role, Side};
use crate::rig::inertia;
use crate::{Body, Capsule, Joint, Result, Rig, RigBuilder};
use glam::Vec3;

/// Without neck and spine.
pub(super) const FEWEST_BODIES: usize = 13;
/// People between these heights weigh the reference mass by default.
const HUMAN_HEIGHTS: [f32; 2] = [1.4, 2.0];
/// Lengths as shares of the height: the error at which a body gets another capsule, the gap between the legs, and the
/// gap between the floor and anything but a sole.
const TOLERANCE: f32 = 0.014;
const LEG_GAP: f32 = 0.002;
const CLEARANCE: f32 = 0.015;
/// The anatomical gains serve loads up to this multiple of the preset's.
const LOAD_ALLOWANCE: f32 = 1.25;

struct Part {
    role: Role,
    bone: usize,
    /// The bone at the far end.
    next: usize,
    parent: Option<usize>,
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

    let (regions, strays) = divide_skin(subject, person, &parts);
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

    learn_limits(subject, &mut parts);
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

/// Each part's skin, followed by the skin of each part's hand; and the parts for bones that hang from no body.
fn divide_skin(subject: &Subject, person: &Humanoid, parts: &[Part]) -> (Vec<Region>, Vec<(usize, usize)>) {
    let Subject { tree, surface, .. } = subject;
    let weighted = surface.weighted_bones();
    let trunk = tree.distance(person.legs[0].upper, person.arms[0].upper);
    let nearest = |bone: usize| {
        let middle = tree.at(bone).midpoint(tree.at(tree.chain(bone).nth(1).unwrap_or(bone)));
        let gap = |part: &Part| distance_to_segment(middle, tree.at(part.bone), tree.at(part.next));
        (0..parts.len()).min_by(|&a, &b| gap(&parts[a]).total_cmp(&gap(&parts[b])))
    };
    let (mut owners, mut labels, mut strays) = (Vec::<Option<usize>>::new(), Vec::new(), Vec::new());
    for bone in 0..tree.len() {
        let own = parts.iter().position(|part| part.bone == bone);
        let mut owner = own.or_else(|| owners[tree.skeleton.parent(bone)?]);
        if owner.is_none() && weighted[bone] && !tree.descends(person.pelvis, bone) {
            owner = nearest(bone);
            strays.extend(owner.map(|part| (bone, part)));
        }
        owners.push(owner);
        let index = owner.unwrap_or(0);
        let part = &parts[index];
        // Tails, capes and long hair swing on bones of their own, far from the part that carries them.
        let far = distance_to_segment(tree.at(bone), tree.at(part.bone), tree.at(part.next)) > 0.5 * trunk;
        let dangles = owner.is_some() && far && !parts.iter().any(|part| tree.descends(part.bone, bone));
        labels.push(match part.role {
            Role::Forearm(_) if tree.descends(bone, part.next) => Some(parts.len() + index),
            Role::Forearm(_) | Role::Foot(_) => Some(index),
            _ => (!dangles).then_some(index),
        });
    }
    (surface.regions(&labels, 2 * parts.len()), strays)
}

fn distance_to_segment(point: Vec3, a: Vec3, b: Vec3) -> f32 {
    let along = (point - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE);
    point.distance(a.lerp(b, along.clamp(0.0, 1.0)))
}

fn shape(subject: &Subject, part: &Part, skin: &Region, hand: &Region) -> Vec<Capsule> {
    let Subject { tree, height, .. } = subject;
    let (start, end, tolerance) = (tree.at(part.bone), tree.at(part.next), TOLERANCE * height);
    let fit = |most: usize| match skin.area > 0.0 {
        true => capsules::fit(&skin.points, most, tolerance),
        false => vec![Capsule { a: start, b: end, radius: 0.025 * height }],
    };
    let mut shapes = match part.role {
        Role::Foot(side) => {
            let usual =
                [Vec3::new(-0.03, 0.0, -0.03), Vec3::new(0.03, 0.04, 0.1)].map(|at| start.with_y(0.0) + at * *height);
            let mut foot = foot::fit(if skin.area > 0.0 { &skin.points } else { &usual }, *height, tolerance);
            let inmost = foot.iter().map(|capsule| inner_edge(capsule, side)).fold(f32::INFINITY, f32::min);
            let shift = Vec3::X * side.sign() * (LEG_GAP * height - inmost).max(0.0);
            foot.iter_mut().for_each(|capsule| (capsule.a, capsule.b) = (capsule.a + shift, capsule.b + shift));
            return foot;
        }
        Role::Pelvis | Role::Chest | Role::Head => fit(Body::MAX_CAPSULES),
        Role::Spine => fit(2),
        _ => fit(1),
    };
    let limb = &mut shapes[0];
    let runs_along = (limb.b - limb.a).normalize_or_zero().dot((end - start).normalize_or_zero()).abs() > 0.8;
    match part.role {
        Role::UpperArm(_) | Role::Thigh(_) if runs_along => capsules::extend_to(limb, start.lerp(end, 0.95)),
        Role::Forearm(_) | Role::Shin(_) if runs_along => capsules::extend_to(limb, start.lerp(end, 0.05)),
        _ => {}
    }
    if let Role::Thigh(side) | Role::Shin(side) = part.role {
        // Half of any overlap comes off the radius, so that the leg's outer edge stays where it is.
        let overlap = (LEG_GAP * height - inner_edge(limb, side)).max(0.0);
        limb.radius -= (overlap / 2.0).min(0.3 * limb.radius);
        capsules::keep_beyond(limb, Vec3::X * side.sign(), LEG_GAP * height);
    }
    if hand.area > 0.0 {
        shapes.extend(capsules::fit(&hand.points, 2, 1.5 * tolerance));
    }
    shapes.iter_mut().for_each(|capsule| capsules::keep_beyond(capsule, Vec3::Y, CLEARANCE * height));
    shapes
}

/// How far a capsule stays on its own side of the middle.
fn inner_edge(capsule: &Capsule, side: Side) -> f32 {
    (capsule.a.x * side.sign()).min(capsule.b.x * side.sign()) - capsule.radius
}

fn learn_limits(subject: &Subject, parts: &mut [Part]) {
    let tree = &subject.tree;
    let motion = Motion::ordinary(tree.skeleton, subject.clips);
    for index in 0..parts.len() {
        let Some(parent) = parts[index].parent.map(|parent| parts[parent].bone) else { continue };
        let Part { role, bone, next, joint: Some(joint), .. } = &mut parts[index] else { continue };
        if matches!(role, Role::Forearm(_) | Role::Shin(_)) {
            let limb = [tree.at(*bone) - tree.at(parent), tree.at(*next) - tree.at(*bone)];
            motion.aim_hinge(joint, [parent, *bone], limb.map(Vec3::normalize));
        }
        motion.widen(joint, parent, *bone);
    }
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
