//! Chooses a creature's bodies: bones that rule skin, merged until each is worth simulating.

use super::{Subject, capsules::outline, recognise::words};
use glam::Vec3;

const DEFAULT_BODIES: usize = 24;
/// A body rules at least this share of the skin.
const LEAST_AREA: f32 = 0.005;
/// Joints nearer than this share of the size are one joint.
const LEAST_SPACING: f32 = 0.015;
/// Bones with these words move skin but are no limb.
const MINOR_WORDS: &[&str] = &[
    "twist", "roll", "ik", "ctrl", "control", "pole", "target", "helper", "leaf", "nub", "finger", "thumb", "index",
    "pinky", "eye", "eyelid", "brow", "lip", "tongue", "jaw", "mouth", "ear",
];

/// The bones of one body.
pub(super) struct Cluster {
    /// The bone that the body follows.
    pub bone: usize,
    pub members: Vec<usize>,
    pub parent: Option<usize>,
    /// Where it joins its parent.
    pub anchor: Vec3,
    area: f32,
    outline: Vec<Vec3>,
    minor: bool,
}

/// One tree of clusters, in no particular order.
pub(super) fn choose(subject: &Subject) -> Vec<Cluster> {
    let mut clusters = one_per_bone(subject);
    join_into_one_tree(&mut clusters, subject.size);
    let total: f32 = clusters.iter().map(|cluster| cluster.area).sum();
    let budget = subject.options.max_bodies.unwrap_or(DEFAULT_BODIES);
    loop {
        // The harmonic form merges small neighbours first, so a long chain is thinned evenly.
        let cost = |child: &Cluster, parent: &Cluster| match child.anchor.distance(parent.anchor) {
            _ if child.minor => 0.0,
            gap if gap < LEAST_SPACING * subject.size && parent.parent.is_some() => 0.0,
            _ => child.area * parent.area / (child.area + parent.area),
        };
        let costs =
            clusters.iter().enumerate().filter_map(|(n, child)| Some((cost(child, &clusters[child.parent?]), n)));
        match costs.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((cost, child)) if clusters.len() > budget || cost < LEAST_AREA * total => merge(&mut clusters, child),
            _ => break,
        }
    }
    root_in_the_middle(&mut clusters);
    clusters
}

fn one_per_bone(Subject { tree, surface, .. }: &Subject) -> Vec<Cluster> {
    let labels: Vec<Option<usize>> = (0..tree.len()).map(Some).collect();
    let mut clusters: Vec<Cluster> = Vec::new();
    let mut nearest: Vec<Option<usize>> = Vec::new();
    for (bone, region) in surface.regions(&labels, tree.len()).into_iter().enumerate() {
        let parent = tree.skeleton.parent(bone).and_then(|parent| nearest[parent]);
        if region.points.is_empty() {
            nearest.push(parent);
            continue;
        }
        nearest.push(Some(clusters.len()));
        let minor = words(tree.skeleton.name(bone)).iter().any(|word| MINOR_WORDS.contains(&word.as_str()));
        let (area, outline) = (region.area.max(1e-15), outline(&region.points));
        clusters.push(Cluster { bone, members: vec![bone], parent, anchor: tree.at(bone), area, outline, minor });
    }
    clusters
}

/// Each cluster's area together with all that hangs from it.
fn carried_areas(clusters: &[Cluster]) -> Vec<f32> {
    let mut carried = vec![0.0; clusters.len()];
    for (index, cluster) in clusters.iter().enumerate() {
        lineage(clusters, index).for_each(|above| carried[above] += cluster.area);
    }
    carried
}

fn lineage(clusters: &[Cluster], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), |&index| clusters[index].parent)
}

/// Hangs every other root from the largest, and moves what is far from its parent, like an IK foot, to what it touches.
fn join_into_one_tree(clusters: &mut [Cluster], size: f32) {
    let carried = carried_areas(clusters);
    let tops = (0..clusters.len()).filter(|&index| clusters[index].parent.is_none());
    let Some(root) = tops.max_by(|&a, &b| carried[a].total_cmp(&carried[b])) else { return };
    let boxes: Vec<(Vec3, Vec3)> = clusters
        .iter()
        .map(|cluster| cluster.outline.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &p| (low.min(p), high.max(p))))
        .collect();
    (0..clusters.len()).filter(|&index| index != root).for_each(|index| _ = clusters[index].parent.get_or_insert(root));
    for index in 0..clusters.len() {
        let (Some(parent), anchor) = (clusters[index].parent, clusters[index].anchor) else { continue };
        let gap = |other: usize| anchor.distance(anchor.clamp(boxes[other].0, boxes[other].1));
        if gap(parent) > 0.08 * size {
            let mut near: Vec<usize> = (0..clusters.len()).filter(|&other| gap(other) < gap(parent) / 3.0).collect();
            near.sort_by(|&a, &b| gap(a).total_cmp(&gap(b)));
            let free = near.into_iter().find(|&other| lineage(clusters, other).all(|above| above != index));
            clusters[index].parent = free.or(Some(parent));
        }
    }
}

fn merge(clusters: &mut Vec<Cluster>, child: usize) {
    let Some(parent) = clusters[child].parent else { return };
    let last = clusters.len() - 1;
    let gone = clusters.swap_remove(child);
    let renumber = |index: usize| if index == last { child } else { index };
    for cluster in clusters.iter_mut() {
        cluster.parent = cluster.parent.map(|above| renumber(if above == child { parent } else { above }));
    }
    let heir = &mut clusters[renumber(parent)];
    // A body follows the bone that moves nearly all of its skin.
    if gone.area > 4.0 * heir.area && !gone.minor {
        heir.bone = gone.bone;
    }
    heir.area += gone.area;
    heir.members.extend(gone.members);
}

/// A snake's skeleton starts at its head, but it is held and pulled best from its middle.
fn root_in_the_middle(clusters: &mut [Cluster]) {
    let mut lopsided = 0.8;
    while let Some(root) = clusters.iter().position(|cluster| cluster.parent.is_none()) {
        let carried = carried_areas(clusters);
        let heavy = |&child: &usize| clusters[child].parent == Some(root) && carried[child] > lopsided * carried[root];
        let Some(child) = (0..clusters.len()).find(heavy) else { return };
        (clusters[root].parent, clusters[root].anchor) = (Some(child), clusters[child].anchor);
        clusters[child].parent = None;
        lopsided = 0.55;
    }
}
