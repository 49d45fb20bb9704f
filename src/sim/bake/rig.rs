//! A rig as the records of `shaders/layout/table.wgsl`.

use glam::{Mat4, Quat, Vec2, Vec3};

use crate::rig::anatomy::{REFERENCE_HEIGHT, signed_angle};
use crate::rig::joint::JointKind;
use crate::sim::layout::{self, *};
use crate::{Body, Capsule, Joint, Rig};

/// How far past its limit the guard lets a joint go.
const GUARD_ANGLE: f32 = 4f32.to_radians();
const BRACED_ELBOW: f32 = 25f32.to_radians();
const FOLDED_ELBOW: f32 = 120f32.to_radians();
/// Gravity is the same for a small prop, so its tolerances stop shrinking at this share of a person's.
const LEAST_PROP_SCALE: f32 = 0.25;
/// An index that the shaders read as negative.
const NONE: u32 = u32::MAX;

pub fn rows(rig: &Rig) -> Vec<Row> {
    let mut rows = vec![Row::default(); RIG_ROWS as usize];
    info(rig).write(&mut rows);
    write_biped(rig, &mut rows);
    let rest = rig.skeleton().model_pose(rig.skeleton().rest());
    let mut by_depth: Vec<usize> = (0..rig.bodies().len()).collect();
    by_depth.sort_by_cached_key(|&body| depth(rig.bodies(), body));
    for (index, body) in rig.bodies().iter().enumerate() {
        let mut group = [Row::default(); RIG_BODY_ROWS as usize];
        write_body(rig, index, &mut group);
        Turn { in_level_order: by_depth[index] as u32, in_any_order: index as u32, ..Default::default() }
            .write(&mut group);
        let bone = rest[body.bone()];
        let inverse_rest = super::clip::decomposed(&bone).rotation.conjugate().into();
        let anchor = bone.inverse().transform_point3(rig.pivot(index));
        BodyBone { inverse_rest, anchor, bone: body.bone() as u32 }.write(&mut group);
        rows.extend(group);
    }
    for (joint, &(center, radius)) in rig.skin().joints().iter().zip(rig.skin_reach()) {
        let [bind_x, bind_y, bind_z, _] = Mat4::from(joint.inverse_bind).transpose().to_cols_array_2d();
        let (body, bone) = (rig.owner(joint.bone) as u32, joint.bone as u32);
        rows.extend(RigJoint { body, bone, bind_x, bind_y, bind_z, center, radius, ..Default::default() }.rows());
    }
    rows
}

pub fn info(rig: &Rig) -> RigInfo {
    let (low, high) = Capsule::bounds(rig.bodies().iter().flat_map(Body::capsules));
    let center = rig.bodies().iter().map(|body| body.center() * body.mass()).sum::<Vec3>() / rig.mass();
    // A person with outstretched arms is no larger for that.
    let size = if rig.biped().is_some() { rig.height() } else { (high - low).max_element() };
    RigInfo {
        mass: rig.mass(),
        scale: (size / REFERENCE_HEIGHT).max(if rig.is_prop() { LEAST_PROP_SCALE } else { 0.0 }),
        linear_damping: rig.linear_damping(),
        angular_damping: rig.angular_damping(),
        rest_height: center.y - low.y,
        head: rig.find_body("head").map_or(NOTHING, |head| head as u32),
        face_up_clip: NOTHING,
        face_down_clip: NOTHING,
        root_height: rig.bodies()[0].center().y,
        volume: rig.box_extents().map_or_else(
            || rig.bodies().iter().flat_map(Body::capsules).map(Capsule::volume).sum(),
            |half| 8.0 * half.element_product(),
        ),
        ..Default::default()
    }
}

/// Of each body.
pub fn contact_slots(rig: &Rig) -> u32 {
    if rig.is_prop() { PROP_CONTACT_SLOTS } else { CONTACT_SLOTS }
}

/// No pose is longer than twice this along any axis.
pub fn half_span(rig: &Rig) -> f32 {
    let bodies = rig.bodies();
    // The two longest paths from each body's joint out through its subtree, leaves first.
    let mut longest = vec![0.0f32; bodies.len()];
    let mut span = 0.0f32;
    for (index, body) in bodies.iter().enumerate().rev() {
        let own = radius_about(body, rig.pivot(index));
        span = span.max(longest[index] + own).max(2.0 * radius_about(body, body.center()));
        if let Some(parent) = body.parent() {
            let path = longest[index].max(own) + rig.pivot(index).distance(rig.pivot(parent));
            span = span.max(longest[parent] + path);
            longest[parent] = longest[parent].max(path);
        }
    }
    0.5 * span
}

fn radius_about(body: &Body, point: Vec3) -> f32 {
    body.capsules().iter().map(|c| c.a.distance(point).max(c.b.distance(point)) + c.radius).fold(0.0, f32::max)
}

fn children(bodies: &[Body], parent: usize) -> impl Iterator<Item = usize> {
    (parent + 1..bodies.len()).filter(move |&body| bodies[body].parent() == Some(parent))
}

fn depth(bodies: &[Body], body: usize) -> u32 {
    std::iter::successors(bodies[body].parent(), |&above| bodies[above].parent()).count() as u32
}

/// How many rounds a pass over the tree takes when each body has an invocation.
pub fn levels(rig: &Rig) -> u32 {
    (0..rig.bodies().len()).map(|body| depth(rig.bodies(), body) + 1).max().unwrap_or(0)
}

fn write_body(rig: &Rig, index: usize, group: &mut [Row]) {
    let (bodies, body) = (rig.bodies(), &rig.bodies()[index]);
    let (joint, limits) = body.joint().map(joint_limits).unwrap_or_default();
    let capsule_count = body.capsules().len() as u32;
    let first_child = children(bodies, index).next().unwrap_or(0) as u32;
    Tree { parent: body.parent().map_or(NONE, |parent| parent as u32), first_child, joint, capsule_count }.write(group);
    let siblings: Vec<usize> = body.parent().into_iter().flat_map(|parent| children(bodies, parent)).collect();
    Fork {
        next_sibling: siblings.iter().find(|&&sibling| sibling > index).map_or(0, |&next| next as u32),
        depth: depth(bodies, index),
        splitting: 1.0 + SIBLING_SPLITTING * siblings.len().saturating_sub(1) as f32,
        ..Default::default()
    }
    .write(group);
    limits.write(group);

    let inertia = body.inertia();
    Mass {
        diagonal: Vec3::new(inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z),
        mass: body.mass(),
        products: Vec3::new(inertia.y_axis.x, inertia.z_axis.x, inertia.z_axis.y),
        radius: radius_about(body, body.center()),
    }
    .write(group);
    hull(body).write(group);
    let (pivot, parent) = (rig.pivot(index), body.parent().unwrap_or(index));
    let (own, in_parent) = (pivot - body.center(), pivot - bodies[parent].center());
    Anchor { own, in_parent, from_parent_anchor: pivot - rig.pivot(parent), ..Default::default() }.write(group);
    if let Some(joint) = body.joint() {
        let (kp, kd) = (joint.kp(), joint.kd());
        // Beyond this the square of an impulse would overflow.
        Gains { kp, kd, max_torque: joint.max_torque().min(1e15), friction: joint.friction() }.write(group);
    }

    let (friction, restitution) = (rig.friction().unwrap_or(-1.0), rig.restitution().unwrap_or(-1.0));
    let capsule_count = if rig.box_extents().is_some() { 0 } else { capsule_count };
    Surface { capsule_count, friction, restitution, contact_slots: contact_slots(rig) }.write(group);
    let touchable =
        (0..bodies.len()).filter(|&other| may_touch(bodies, index, other)).fold(0u64, |bits, k| bits | 1 << k);
    CollisionMask { low: touchable as u32, high: (touchable >> 32) as u32, ..Default::default() }.write(group);
    for (k, capsule) in body.capsules().iter().enumerate() {
        let (a, b) = (capsule.a - body.center(), capsule.b - body.center());
        Shape { a, radius: capsule.radius, b, ..Default::default() }.write(&mut group[k * SHAPE_SIZE as usize..]);
    }
}

/// Along the body's longest capsule.
fn hull(body: &Body) -> Hull {
    let spans = body.capsules().iter().map(|capsule| capsule.b - capsule.a);
    let axis = spans.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default().normalize_or_zero();
    let ends = || body.capsules().iter().flat_map(|c| [c.a, c.b].map(|end| (end - body.center(), c.radius)));
    Hull {
        half_axis: axis * ends().map(|(end, _)| end.dot(axis).abs()).fold(0.0, f32::max),
        radius: ends().map(|(end, radius)| end.distance(axis * end.dot(axis)) + radius).fold(0.0, f32::max),
    }
}

/// Bodies that are joined, or that overlap at rest, pass through each other.
fn may_touch(bodies: &[Body], first: usize, second: usize) -> bool {
    let (a, b) = (&bodies[first.min(second)], &bodies[first.max(second)]);
    let overlap = || a.capsules().iter().any(|a| b.capsules().iter().any(|b| capsule_gap(a, b) < 0.0));
    first != second && b.parent() != Some(first.min(second)) && !overlap()
}

/// The distance is convex along the first capsule, so a ternary search finds its least.
pub fn capsule_gap(first: &Capsule, second: &Capsule) -> f32 {
    let distance = |share: f32| {
        let (offset, axis) = (first.a.lerp(first.b, share) - second.a, second.b - second.a);
        offset.distance(axis * (offset.dot(axis) / axis.length_squared().max(1e-20)).clamp(0.0, 1.0))
    };
    let (low, _) = (0..30).fold((0.0, 1.0), |(low, high): (f32, f32), _| {
        let third = (high - low) / 3.0;
        if distance(low + third) < distance(high - third) { (low, high - third) } else { (low + third, high) }
    });
    distance(low) - first.radius - second.radius
}

fn joint_limits(joint: &Joint) -> (u32, layout::Limits) {
    let limits = joint.limits();
    // A range of a whole turn or more never binds.
    let quarter_tangent =
        |angle: f32| if angle < std::f32::consts::PI - 1e-4 { (angle.max(1e-3) / 4.0).tan() } else { 50.0 };
    let (middle, half) = (0.5 * (limits.twist[0] + limits.twist[1]), 0.5 * (limits.twist[1] - limits.twist[0]));
    let swing = Vec2::from(limits.swing.map(quarter_tangent));
    let swing_guard =
        (Vec2::from(limits.swing.map(|angle| quarter_tangent(angle + GUARD_ANGLE))) / swing).min_element();
    let record = layout::Limits {
        parent_frame: limits.parent_frame.into(),
        child_frame: (limits.child_frame * Quat::from_rotation_x(-middle)).into(),
        swing,
        twist: quarter_tangent(half),
        twist_guard: quarter_tangent(half + GUARD_ANGLE),
        swing_guard,
        ..Default::default()
    };
    let is_free = swing.min_element().min(record.twist) > 1.0;
    let kind = match limits.kind {
        JointKind::Hinge => SolverJoint::Hinge,
        JointKind::BallSocket | JointKind::ConeTwist if is_free => SolverJoint::Free,
        JointKind::BallSocket | JointKind::ConeTwist => SolverJoint::Cone,
    };
    (kind as u32, record)
}

fn write_biped(rig: &Rig, rows: &mut [Row]) {
    let Some(biped) = rig.biped() else {
        return BipedBodies { chest: NONE, head: NONE, ..Default::default() }.write(rows);
    };
    BipedBodies { chest: biped.chest as u32, head: biped.head as u32, ..Default::default() }.write(rows);
    for side in 0..2 {
        let [thigh, shin, foot] = biped.legs[side];
        let (ankle, lower) = (rig.pivot(foot), rig.pivot(foot) - rig.pivot(shin));
        let upper = rig.pivot(shin) - rig.pivot(thigh);
        let (knee_axis, straight) = straightened(rig, shin, upper, lower);
        // |upper + R lower|^2, where R turns only the part of `lower` that is across the axis.
        let across = |v: Vec3| v.reject_from_normalized(knee_axis).length();
        let mean = upper.length_squared() + lower.length_squared() + 2.0 * upper.dot(knee_axis) * lower.dot(knee_axis);
        // The foot touches the ground under its capsules' axes.
        let capsules = rig.bodies()[foot].capsules();
        let touching: Vec<Capsule> = capsules.iter().map(|capsule| Capsule { radius: 0.0, ..*capsule }).collect();
        let (low, high) = Capsule::bounds(&touching);
        let (middle, half) = (0.5 * (low + high), 0.5 * (high - low));
        RigLeg {
            thigh: thigh as u32,
            shin: shin as u32,
            foot: foot as u32,
            mean,
            straight: straight.into(),
            knee_axis,
            spread: (2.0 * across(upper) * across(lower)).max(1e-9),
            sole: middle.with_y(Capsule::bounds(capsules).0.y) - ankle,
            half_sole: (SOLE_SHARE * Vec2::new(half.x, half.z)).max(Vec2::splat(1e-4)),
            ankle,
        }
        .write(&mut rows[side * RIG_LEG_SIZE as usize..]);

        let arm =
            biped.arms[side].map_or(RigArm { upper: NONE, forearm: NONE, ..Default::default() }, |[upper, forearm]| {
                let lower = rig.bodies()[forearm].center() - rig.pivot(forearm);
                let (axis, straight) = straightened(rig, forearm, rig.pivot(forearm) - rig.pivot(upper), lower);
                let [braced, folded] =
                    [BRACED_ELBOW, FOLDED_ELBOW].map(|angle| (Quat::from_axis_angle(axis, angle) * straight).into());
                RigArm { upper: upper as u32, forearm: forearm as u32, braced, folded, ..Default::default() }
            });
        arm.write(&mut rows[side * RIG_ARM_SIZE as usize..]);
    }
}

/// A knee's or elbow's axis of flexion, and its rotation where `lower` lines up with `upper`.
fn straightened(rig: &Rig, body: usize, upper: Vec3, lower: Vec3) -> (Vec3, Quat) {
    let limits = rig.bodies()[body].joint().map(Joint::limits).filter(|limits| limits.is_hinge());
    let Some(limits) = limits else { return (Vec3::ZERO, Quat::IDENTITY) };
    // It flexes toward the wider side of its range.
    let axis = limits.parent_frame * Vec3::X * (limits.twist[0] + limits.twist[1]).signum();
    (axis, Quat::from_axis_angle(axis, signed_angle(lower.reject_from_normalized(axis), upper, axis)))
}
