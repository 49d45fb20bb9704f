//! The general fit, for quadrupeds, snakes, spiders and machines.

use super::{
    Subject, Surface,
    capsules::{self, Bounds, Goal},
    clusters::{self, Cluster},
    recognise::{Tree, snap, words},
};
use crate::rig::inertia;
use crate::{Body, Capsule, Joint, Rig, RigBuilder};
use glam::{Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

/// In kg/m³.
const DENSITY: f32 = 1000.0;
/// The error at which a body gets another capsule, as a share of the geometric mean of height and size.
const TOLERANCE: f32 = 0.02;
/// No body is lighter than this share of the whole, since a speck cannot hold a joint.
const LEAST_MASS: f32 = 0.002;
const SWING: f32 = 50f32.to_radians();
const TWIST: f32 = 25f32.to_radians();

/// Y is taken to be up, as glTF says. A bone named `head` at one end shows which way the creature faces.
pub(super) fn alignment(surface: &Surface, tree: &Tree) -> Quat {
    let is_head =
        |&bone: &usize| tree.deforms(bone) && words(tree.skeleton.name(bone)).iter().any(|word| word == "head");
    let Some(head) = (0..tree.len()).find(is_head) else { return Quat::IDENTITY };
    let bounds = Bounds::along(&surface.points_on(|_| true).collect::<Vec<_>>(), Vec3::AXES);
    let ahead = (tree.at(head) - bounds.center).with_y(0.0);
    match ahead.try_normalize().filter(|_| ahead.length() > 0.3 * bounds.half[0]) {
        Some(direction) => {
            let facing = snap(direction, FRAC_PI_4);
            Quat::from_rotation_y(-(facing.x.atan2(facing.z) / FRAC_PI_2).round() * FRAC_PI_2)
        }
        None => Quat::IDENTITY,
    }
}

pub(super) fn describe(subject: &Subject) -> RigBuilder {
    let Subject { tree, surface, .. } = subject;
    let clusters = clusters::choose(subject);
    let mut labels = vec![None; tree.len()];
    for (index, cluster) in clusters.iter().enumerate() {
        cluster.members.iter().for_each(|&bone| labels[bone] = Some(index));
    }
    let tolerance = TOLERANCE * (subject.height * subject.size).sqrt();
    let regions = surface.regions(&labels, clusters.len());
    let shape = |index: usize| {
        let Cluster { anchor, link, .. } = clusters[index];
        let mut points = regions[index].points.clone();
        points.extend(link.into_iter().flatten().chain(points.is_empty().then_some(anchor)));
        let points = &points;
        let least_radius = if link.is_some() { clusters::LINK_RADIUS * subject.size } else { 0.4 * tolerance };
        let mut shapes = capsules::fit(points, Goal { most: 2, tolerance, least_radius, covered: Vec3::ZERO });
        if let ([only], Some(_)) = (&mut shapes[..], clusters[index].parent)
            && anchor.distance(only.a).min(anchor.distance(only.b)) < 2.0 * only.radius
        {
            capsules::extend_to(only, anchor);
        }
        // What touches the floor must rest exactly on it.
        let sole = capsules::extent(points, Vec3::Y)[0];
        let drop = if sole < 0.25 * tolerance { Capsule::bounds(&shapes).0.y.max(0.0) * Vec3::Y } else { Vec3::ZERO };
        for capsule in &mut shapes {
            (capsule.a, capsule.b) = (capsule.a - drop, capsule.b - drop);
            capsules::keep_beyond(capsule, Vec3::Y, 0.0);
        }
        shapes
    };
    let shapes: Vec<Vec<Capsule>> = (0..clusters.len()).map(shape).collect();
    let volume: f32 = shapes.iter().map(|shapes| capsules::volume(shapes)).sum();

    let mut names: Vec<String> = Vec::new();
    for cluster in &clusters {
        let mut name = tree.skeleton.name(cluster.bone).to_owned();
        while name.is_empty() || names.contains(&name) {
            name = format!("{name}_{}", cluster.bone);
        }
        names.push(name);
    }

    let mut builder = Rig::builder();
    for (index, (cluster, shapes)) in clusters.iter().zip(shapes).enumerate() {
        let mass = DENSITY * capsules::volume(&shapes).max(LEAST_MASS * volume);
        let mut body = Body::builder(&names[index]).bone_index(cluster.bone).mass(mass);
        if let Some(parent) = cluster.parent {
            let axis = (inertia::center(&shapes) - cluster.anchor).normalize_or(Vec3::Y);
            let joint = Joint::cone_twist(cluster.anchor, axis).limited(SWING, TWIST);
            body = body.attach(&names[parent], joint);
        }
        body.capsules = shapes;
        builder = cluster.members.iter().fold(builder.body(body), |builder, &bone| builder.owner(bone, &names[index]));
    }
    subject.options.mass.into_iter().fold(builder, RigBuilder::mass)
}
