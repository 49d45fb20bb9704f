//! Keeps weapons, shields and capes out of the fit of a character's own bodies. They are still drawn.

use super::{
    capsules::Bounds,
    recognise::{Humanoid, Tree, words},
    surface::{Surface, Triangle},
};
use glam::Vec3;
use std::collections::{BTreeMap, BTreeSet};

const PROP_WORDS: &[&str] = &["weapon", "prop", "sword", "shield", "gun", "item", "socket", "handslot", "holster"];
/// A hand reaches at most this many forearm lengths from its wrist.
const HAND_REACH: f32 = 1.5;
/// A worn piece lies within the box around its wearer's skin, grown by this share of its longest half.
const WORN_MARGIN: f32 = 0.25;

/// A connected piece of skin, or a whole part, that follows one bone alone.
struct Piece {
    bone: usize,
    triangles: Vec<usize>,
    area: f32,
    whole_part: bool,
}

/// The vertices of weapons and shields, by the bone that is to get their shape: the hand, if they are in one.
pub(super) type Weapons = BTreeMap<usize, Vec<usize>>;

/// Drops props from the surface, and says on which bones. With `keeps_weapons`, those are returned instead.
pub(super) fn leave_out(
    surface: &mut Surface,
    tree: &Tree,
    person: Option<&Humanoid>,
    keeps_weapons: bool,
) -> (Weapons, Option<String>) {
    let pieces = rigid_pieces(surface);
    let mut dropped = vec![false; surface.triangles.len()];
    let mut carriers = BTreeSet::new();
    let mut by_bone: BTreeMap<usize, Vec<&Piece>> = BTreeMap::new();
    let mut weapons = Weapons::new();
    let mut drop = |piece: &Piece, collides: bool| {
        piece.triangles.iter().for_each(|&triangle| dropped[triangle] = true);
        carriers.extend((!collides).then_some(piece.bone));
    };
    for piece in &pieces {
        let named = words(tree.skeleton.name(piece.bone)).iter().any(|word| PROP_WORDS.contains(&word.as_str()));
        if let Some(person) = person.filter(|person| named || is_held(surface, tree, person, piece)) {
            drop(piece, keeps_weapons);
            if keeps_weapons {
                let hand = person.arms.iter().map(|arm| arm.end).find(|&hand| tree.descends(piece.bone, hand));
                let corners = piece.triangles.iter().flat_map(|&triangle| surface.triangles[triangle].corners);
                weapons.entry(hand.unwrap_or(piece.bone)).or_default().extend(corners);
            }
        } else if piece.whole_part {
            by_bone.entry(piece.bone).or_default().push(piece);
        }
    }

    let mut soft: Vec<Vec<usize>> = vec![Vec::new(); tree.len()];
    let mut is_part = vec![false; surface.triangles.len()];
    let parts = pieces.iter().filter(|piece| piece.whole_part);
    parts.flat_map(|piece| &piece.triangles).for_each(|&triangle| is_part[triangle] = true);
    for (index, triangle) in surface.triangles.iter().enumerate().filter(|&(index, _)| !is_part[index]) {
        soft[surface.bones[triangle.corners[0]]].push(index);
    }
    for (bone, worn) in by_bone {
        // Only a bone with skin of its own can wear anything: on a robot, the rigid parts are the body.
        let own: f32 = soft[bone].iter().map(|&triangle| surface.area(&surface.triangles[triangle])).sum();
        if worn.iter().all(|piece| own > 0.3 * piece.area) {
            let wearer = Bounds::along(&points(surface, &soft[bone]).collect::<Vec<_>>(), Vec3::AXES);
            worn.into_iter().filter(|piece| sticks_out(surface, piece, &wearer)).for_each(|piece| drop(piece, false));
        }
    }

    if dropped.iter().all(|&dropped| dropped) {
        return (Weapons::new(), None);
    }
    let mut dropped = dropped.into_iter();
    surface.triangles.retain(|_| dropped.next() == Some(false));
    let names: Vec<String> = carriers.iter().map(|&bone| format!("`{}`", tree.skeleton.name(bone))).collect();
    (weapons, (!names.is_empty()).then(|| format!("props on {} are drawn but do not collide", names.join(", "))))
}

fn points(surface: &Surface, triangles: &[usize]) -> impl Iterator<Item = Vec3> {
    triangles.iter().flat_map(|&triangle| surface.triangles[triangle].corners).map(|vertex| surface.points[vertex])
}

fn is_held(surface: &Surface, tree: &Tree, person: &Humanoid, piece: &Piece) -> bool {
    person.arms.iter().filter(|arm| tree.descends(piece.bone, arm.end)).any(|arm| {
        let (wrist, forearm) = (tree.at(arm.end), tree.distance(arm.lower, arm.end));
        points(surface, &piece.triangles).any(|point| point.distance(wrist) > HAND_REACH * forearm)
    })
}

/// Whether a third of the piece lies clear of its wearer.
fn sticks_out(surface: &Surface, piece: &Piece, wearer: &Bounds) -> bool {
    let is_clear = |triangle: &&Triangle| {
        let offset = triangle.corners.iter().map(|&vertex| surface.points[vertex]).sum::<Vec3>() / 3.0 - wearer.center;
        (0..3).any(|n| offset.dot(wearer.axes[n]).abs() > wearer.half[n] + WORN_MARGIN * wearer.half[0])
    };
    let triangles = piece.triangles.iter().map(|&triangle| &surface.triangles[triangle]);
    triangles.filter(is_clear).map(|triangle| surface.area(triangle)).sum::<f32>() > piece.area / 3.0
}

fn rigid_pieces(surface: &Surface) -> Vec<Piece> {
    let mut parts: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, triangle) in surface.triangles.iter().enumerate() {
        parts.entry(triangle.part).or_default().push(index);
    }
    let (mut pieces, mut first_users) = (Vec::new(), vec![None; surface.points.len()]);
    for triangles in parts.values() {
        match piece(surface, triangles, true) {
            Some(piece) => pieces.push(piece),
            None => pieces.extend(
                islands(surface, triangles, &mut first_users).iter().filter_map(|island| piece(surface, island, false)),
            ),
        }
    }
    pieces
}

fn piece(surface: &Surface, triangles: &[usize], whole_part: bool) -> Option<Piece> {
    let mut vertices = triangles.iter().flat_map(|&triangle| surface.triangles[triangle].corners);
    let bone = surface.bones[surface.triangles[*triangles.first()?].corners[0]];
    vertices.all(|vertex| surface.influences(vertex).all(|(other, weight)| other == bone || weight < 0.01)).then(|| {
        let area = triangles.iter().map(|&triangle| surface.area(&surface.triangles[triangle])).sum();
        Piece { bone, triangles: triangles.to_vec(), area, whole_part }
    })
}

/// Groups triangles that touch. Vertices at one place count as one, since seams split them.
///
/// `first_users` is scratch space with a `None` for each vertex, and is left so.
fn islands(surface: &Surface, triangles: &[usize], first_users: &mut [Option<u32>]) -> Vec<Vec<usize>> {
    fn leader(leaders: &mut [usize], mut member: usize) -> usize {
        while leaders[member] != member {
            leaders[member] = leaders[leaders[member]];
            member = leaders[member];
        }
        member
    }
    let mut leaders: Vec<usize> = (0..triangles.len()).collect();
    let mut join = |a: usize, b: usize| {
        let (a, b) = (leader(&mut leaders, a), leader(&mut leaders, b));
        leaders[a.max(b)] = a.min(b);
    };
    let corners = triangles.iter().flat_map(|&triangle| surface.triangles[triangle].corners);
    let mut places: Vec<([u32; 3], u32, u32)> = Vec::new();
    for (corner, vertex) in corners.enumerate() {
        let member = corner / 3;
        match first_users[vertex] {
            Some(other) => join(member, other as usize),
            None => {
                first_users[vertex] = Some(member as u32);
                places.push((surface.points[vertex].to_array().map(f32::to_bits), member as u32, vertex as u32));
            }
        }
    }
    places.iter().for_each(|&(.., vertex)| first_users[vertex as usize] = None);
    // Sorting goes through memory in order, where a hash table of a large mesh would miss the cache at every vertex.
    places.sort_unstable_by_key(|place| place.0);
    places
        .windows(2)
        .filter(|pair| pair[0].0 == pair[1].0)
        .for_each(|pair| join(pair[0].1 as usize, pair[1].1 as usize));
    let mut islands: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (member, &triangle) in triangles.iter().enumerate() {
        islands.entry(leader(&mut leaders, member)).or_default().push(triangle);
    }
    islands.into_values().collect()
}
