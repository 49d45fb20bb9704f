//! Chooses a creature's bodies: bones that rule skin, merged until each is worth simulating.

use super::{Subject, recognise::words};
use glam::Vec3;

const DEFAULT_BODIES: usize = 24;
/// A body rules at least this share of the skin.
const LEAST_AREA: f32 = 0.005;
/// Joints nearer than this share of the size are the readier to merge.
const LEAST_SPACING: f32 = 0.015;
/// A bone this long is a link in a limb even if it rules no skin, and is taken to be this thick: shares of the size.
const LINK_LENGTH: f32 = 0.06;
pub(super) const LINK_RADIUS: f32 = 0.02;
/// Bones with these words move skin but are no limb.
const MINOR_WORDS: &[&str] = &[
    "twist", "roll", "ik", "ctrl", "control", "pole", "target", "helper", "leaf", "nub", "tip", "end", "finger",
    "thumb", "index", "pinky", "eye", "eyelid", "brow", "lip", "tongue", "jaw", "mouth", "ear",
];

/// The bones of one body.
pub(super) struct Cluster {
    /// The bone that the body follows.
    pub bone: usize,
    pub members: Vec<usize>,
    pub parent: Option<usize>,
    /// Where it joins its parent.
    pub anchor: Vec3,
    /// The ends of a long bone that rules next to no skin, as a thigh buried in a haunch does.
    pub link: Option<[Vec3; 2]>,
    area: f32,
    /// The corners of the box around its own bone's skin.
    corners: [Vec3; 2],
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
        let cost = |child: &Cluster, parent: &Cluster| {
            let spacing =
                parent.parent.map_or(1.0, |_| child.anchor.distance(parent.anchor) / (LEAST_SPACING * subject.size));
            if child.minor { 0.0 } else { spacing.min(1.0) * child.area * parent.area / (child.area + parent.area) }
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

fn one_per_bone(Subject { tree, surface, size, .. }: &Subject) -> Vec<Cluster> {
    let labels: Vec<Option<usize>> = (0..tree.len()).map(Some).collect();
    let mut clusters: Vec<Cluster> = Vec::new();
    let mut nearest: Vec<Option<usize>> = Vec::new();
    for (bone, mut region) in surface.regions(&labels, tree.len()).into_iter().enumerate() {
        let parent = tree.skeleton.parent(bone).and_then(|parent| nearest[parent]);
        let next = tree.chain(bone).nth(1).filter(|&next| parent.is_some() && tree.deforms(next));
        let length = next.map_or(0.0, |next| tree.distance(bone, next));
        let link_area = std::f32::consts::TAU * LINK_RADIUS * size * length;
        let is_link = length > LINK_LENGTH * size && region.area < 0.25 * link_area;
        let link = next.filter(|_| is_link).map(|next| [tree.at(bone), tree.at(next)]);
        region.points.extend(link.into_iter().flatten());
        if region.points.is_empty() {
            nearest.push(parent);
            continue;
        }
        nearest.push(Some(clusters.len()));
        let minor = words(tree.skeleton.name(bone)).iter().any(|word| MINOR_WORDS.contains(&word.as_str()));
        let area = if is_link { link_area } else { region.area.max(1e-15) };
        let corners = region.points.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], &at| [low.min(at), high.max(at)]);
        clusters.push(Cluster { bone, members: vec![bone], parent, anchor: tree.at(bone), link, area, corners, minor });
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
    (0..clusters.len()).filter(|&index| index != root).for_each(|index| _ = clusters[index].parent.get_or_insert(root));
    for index in 0..clusters.len() {
        let (Some(parent), anchor) = (clusters[index].parent, clusters[index].anchor) else { continue };
        let gap = |other: usize| anchor.distance(anchor.clamp(clusters[other].corners[0], clusters[other].corners[1]));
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
