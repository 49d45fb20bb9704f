//! Sinew's rig in Rapier, at Rapier's default solver settings.
//!
//! Where it differs, the difference spares Rapier work or error:
//!
//! - Its joints have no dry friction, which would cost a motor on each axis.
//! - Its limits are per axis, not elliptical, and it is judged by whichever shape it is nearer to.
//! - Pairs are filtered by collision groups, with no callback. So without self-contact one pair of ragdolls in 31 does
//!   not collide, and with it two limbs that overlap at rest do not collide between ragdolls either.

use std::f32::consts::{PI, TAU};
use std::time::{Duration, Instant};

use rapier3d::math::{Matrix, Pose as Isometry, Rotation, Vector};
use rapier3d::prelude::*;
use sinew::glam::{Mat3, Quat, Vec3};
use sinew::{Body, Rig};

use crate::quality::{Pose, Quality};
use crate::{Contest, Outcome};

const AXES: [JointAxis; 3] = [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ];

/// A joint's frames, whose X is the axis of twist, and the range about each free axis.
struct Limits {
    parent_frame: Quat,
    child_frame: Quat,
    ranges: Vec<[f32; 2]>,
}

pub(crate) fn run(contest: &Contest, is_multibody: bool) -> Outcome {
    let (rig, mut world) = (&contest.rig, PhysicsWorld::new());
    let ground = match &contest.level {
        Some(level) => {
            let positions = level.positions.iter().map(|&position| Vector::from(position)).collect();
            ColliderBuilder::trimesh(positions, level.triangles.clone()).expect("the level is a sound mesh")
        }
        None => ColliderBuilder::new(SharedShape::halfspace(Vector::Y)),
    };
    world.insert_collider(ground.friction(contest.settings.friction), None);

    let limits = limits(rig);
    let mut ragdolls = Vec::new();
    for (number, (position, rotation, spin)) in contest.scene.placements().enumerate() {
        let bodies = add_bodies(&mut world, contest, number, (position.as_vec3(), rotation, spin));
        let mut last_link = None;
        for (index, body) in rig.bodies().iter().enumerate() {
            let (Some(parent), Some(limits)) = (body.parent(), &limits[index]) else { continue };
            let joint = joint(body, &rig.bodies()[parent], limits, contest.is_driven);
            if is_multibody {
                last_link = world.insert_multibody_joint(bodies[parent], bodies[index], joint);
            } else {
                world.insert_impulse_joint(bodies[parent], bodies[index], joint);
            }
        }
        last_link.into_iter().for_each(|link| pose_multibody(&mut world, link, &bodies, &limits));
        ragdolls.push(bodies);
    }

    let (mut time, mut quality) = (Duration::ZERO, Quality::new(contest));
    for _ in 0..contest.steps {
        let started = Instant::now();
        world.step();
        time += started.elapsed();
        let pose = |&handle: &RigidBodyHandle| {
            let body = &world.bodies[handle];
            let (position, rotation) = (body.translation().to_array(), body.rotation().to_array());
            Pose { position: position.into(), rotation: Quat::from_array(rotation), speed: body.linvel().length() }
        };
        let overshoot = |body: usize, rotation| limits[body].as_ref().map_or(0.0, |limits| limits.overshoot(rotation));
        quality.see(rig, ragdolls.iter().map(|bodies| bodies.iter().map(pose).collect()), overshoot);
    }
    Outcome { time, quality: Some(quality) }
}

fn add_bodies(
    world: &mut PhysicsWorld,
    Contest { rig, settings, .. }: &Contest,
    number: usize,
    (position, rotation, spin): (Vec3, Quat, Vec3),
) -> Vec<RigidBodyHandle> {
    let center: Vec3 = rig.bodies().iter().map(|body| body.center() * (body.mass() / rig.mass())).sum();
    let add = |(index, body): (usize, &Body)| {
        let inertia = Matrix::from_cols_array(&body.inertia().to_cols_array());
        let handle = world.insert_body(
            RigidBodyBuilder::dynamic()
                .pose(isometry(position + rotation * body.center(), rotation))
                .linvel(vector(spin.cross(rotation * (body.center() - center))))
                .angvel(vector(spin))
                .additional_mass_properties(MassProperties::with_inertia_matrix(Vector::ZERO, body.mass(), inertia))
                .linear_damping(rig.linear_damping())
                .angular_damping(rig.angular_damping())
                .can_sleep(false),
        );
        let (own, ignored) = if settings.self_contact {
            let is_ignored = |other: &usize| {
                let are_joined = body.parent() == Some(*other) || rig.bodies()[*other].parent() == Some(index);
                *other != index && !are_joined && overlap(body, &rig.bodies()[*other])
            };
            (1 << index, (0..rig.bodies().len()).filter(is_ignored).map(|other| 1 << other).sum())
        } else {
            (1 << (number % 31), 1_u32 << (number % 31))
        };
        let [own, filter] = [own, !ignored].map(Group::from_bits_retain);
        for capsule in body.capsules() {
            let [a, b] = [capsule.a, capsule.b].map(|end| vector(end - body.center()));
            let collider = ColliderBuilder::capsule_from_endpoints(a, b, capsule.radius).density(0.0);
            let groups = InteractionGroups::new(own, filter, InteractionTestMode::And);
            world.insert_collider(collider.friction(settings.friction).collision_groups(groups), Some(handle));
        }
        handle
    };
    rig.bodies().iter().enumerate().map(add).collect()
}

fn joint(body: &Body, parent: &Body, limits: &Limits, is_driven: bool) -> GenericJoint {
    let own = body.joint().expect("only the root has no joint");
    let locked = if limits.ranges.len() == 1 {
        JointAxesMask::LOCKED_REVOLUTE_AXES
    } else {
        JointAxesMask::LOCKED_SPHERICAL_AXES
    };
    let mut joint = GenericJointBuilder::new(locked)
        .local_frame1(isometry(own.anchor() - parent.center(), limits.parent_frame))
        .local_frame2(isometry(own.anchor() - body.center(), limits.child_frame))
        .contacts_enabled(false);
    for ((axis, &range), rest) in AXES.into_iter().zip(&limits.ranges).zip(limits.at_rest()) {
        joint = joint.limits(axis, range);
        if is_driven {
            joint = joint.motor_model(axis, MotorModel::ForceBased).motor_max_force(axis, own.max_torque());
            joint = joint.motor_position(axis, rest, own.kp(), own.kd());
        }
    }
    joint.build()
}

/// A multibody starts with every joint in the middle of its cone and at rest, whatever its bodies were given.
fn pose_multibody(
    world: &mut PhysicsWorld,
    link: MultibodyJointHandle,
    bodies: &[RigidBodyHandle],
    limits: &[Option<Limits>],
) {
    let root = &world.bodies[bodies[0]];
    let velocity = [root.linvel().to_array(), root.angvel().to_array()].concat();
    let (multibody, _) = world.multibody_joints.get_mut(link).expect("the link was just added");
    multibody.forward_kinematics(&world.bodies, true);
    let mut displacements = Vec::new();
    for link in multibody.links() {
        let body = bodies.iter().position(|&body| body == link.rigid_body_handle());
        match body.and_then(|body| limits[body].as_ref()) {
            Some(limits) => displacements.extend(&limits.at_rest()[..limits.ranges.len()]),
            None => displacements.extend([0.0; 6]),
        }
    }
    multibody.apply_displacements(&displacements);
    multibody.forward_kinematics(&world.bodies, false);
    multibody.generalized_velocity_mut().iter_mut().zip(velocity).for_each(|(slot, value)| *slot = value);
}

/// Each body's, read from the rig file's text, which is the public form of a joint's limits.
fn limits(rig: &Rig) -> Vec<Option<Limits>> {
    let file: toml::Table = rig.to_toml().parse().expect("a rig file is TOML");
    let of_body = |body: &toml::Value| {
        let joint = body.get("joint")?;
        let numbers = |key: &str| -> Option<Vec<f32>> { joint.get(key)?.clone().try_into().ok() };
        let direction = |key: &str| numbers(key).map(|numbers| Vec3::from_slice(&numbers).normalize());
        let angles = |key: &str| numbers(key).map(|degrees| [degrees[0].to_radians(), degrees[1].to_radians()]);
        let x = direction("axis").unwrap_or(Vec3::Y);
        let y = direction("swing_axis").unwrap_or(if x.x.abs() < 0.9 { Vec3::X } else { Vec3::Y });
        let y = y.reject_from_normalized(x).normalize();
        let child_frame = Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)));
        let to_center = direction("cone_center").map_or(Quat::IDENTITY, |center| Quat::from_rotation_arc(x, center));
        let mut ranges = vec![angles("range_degrees").or(angles("twist_degrees"))?];
        ranges.extend(angles("swing_degrees").into_iter().flatten().map(|swing| [-swing, swing]));
        Some(Limits { parent_frame: to_center * child_frame, child_frame, ranges })
    };
    file["body"].as_array().into_iter().flatten().map(of_body).collect()
}

impl Limits {
    fn at_rest(&self) -> [f32; 3] {
        (self.parent_frame.conjugate() * self.child_frame).to_scaled_axis().into()
    }

    fn overshoot(&self, rotation: Quat) -> f32 {
        let relative = self.parent_frame.conjugate() * rotation * self.child_frame;
        let past = |(part, &[low, high]): (f32, &[f32; 2])| {
            let from_middle = (2.0 * part.atan2(relative.w) - 0.5 * (low + high) + PI).rem_euclid(TAU) - PI;
            from_middle.abs() - 0.5 * (high - low)
        };
        relative.xyz().to_array().into_iter().zip(&self.ranges).map(past).fold(0.0, f32::max)
    }
}

/// Whether two bodies overlap at rest, judged at points along one's capsules.
fn overlap(first: &Body, second: &Body) -> bool {
    let mut pairs = first.capsules().iter().flat_map(|a| second.capsules().iter().map(move |b| (a, b)));
    pairs.any(|(a, b)| {
        (0..=32).map(|k| a.a.lerp(a.b, k as f32 / 32.0)).any(|point| {
            let share = ((point - b.a).dot(b.b - b.a) / b.a.distance_squared(b.b).max(1e-12)).clamp(0.0, 1.0);
            point.distance(b.a.lerp(b.b, share)) < a.radius + b.radius
        })
    })
}

fn vector(vector: Vec3) -> Vector {
    vector.to_array().into()
}

fn isometry(position: Vec3, rotation: Quat) -> Isometry {
    Isometry::from_parts(vector(position), Rotation::from_array(rotation.to_array()))
}
