//! Limbs by shape: two pairs of matching chains, at the two ends of an upright trunk.

use super::{Evidence, Humanoid, Limb, Limbs, Tree};

/// The pairs of chains tried against each other, longest first. Hair and skirts make many short ones.
const MAX_PAIRS: usize = 12;
/// The children of one bone that are compared, longest first.
const MAX_SIBLINGS: usize = 12;

/// Two limbs that leave one bone and match in length.
struct Pair {
    fork: usize,
    limbs: [Limb; 2],
    length: f32,
}

pub(super) fn humanoid(tree: &Tree) -> Option<Humanoid> {
    let pairs = pairs(tree);
    let figures = pairs.iter().flat_map(|legs| pairs.iter().map(move |arms| (legs, arms)));
    let (.., humanoid) = figures
        .filter_map(|(legs, arms)| Some((legs.length + arms.length, figure(tree, legs, arms)?)))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    // A third pair as long as the arms makes an insect.
    let limbs = || humanoid.arms.iter().chain(&humanoid.legs);
    let arm = tree.distance(humanoid.arms[0].upper, humanoid.arms[0].lower);
    let spare = |limb: &&Limb| {
        tree.distance(limb.upper, limb.lower) > 0.8 * arm && limbs().all(|own| !tree.descends(limb.lower, own.upper))
    };
    let has_more = pairs.iter().any(|pair| pair.limbs.iter().filter(spare).count() == 2);
    (!has_more).then_some(humanoid)
}

fn figure(tree: &Tree, legs: &Pair, arms: &Pair) -> Option<Humanoid> {
    let depth = |bone: usize| tree.ancestors(bone).count();
    let on_a_leg = legs.limbs.iter().any(|leg| tree.descends(arms.fork, leg.upper));
    if on_a_leg || depth(arms.fork) <= depth(legs.fork) || arms.length < 0.35 * legs.length {
        return None;
    }
    let across = |pair: &Pair| tree.at(pair.limbs[0].upper) - tree.at(pair.limbs[1].upper);
    let mut limbs = Limbs { arms: arms.limbs, legs: legs.limbs.map(|leg| with_loose_foot(tree, leg)), head: None };
    if across(arms).dot(across(legs)) < 0.0 {
        limbs.arms.reverse();
    }
    Humanoid::complete(tree, limbs, Evidence::Shape).filter(|humanoid| humanoid.upright)
}

fn pairs(tree: &Tree) -> Vec<Pair> {
    let alike = |a: f32, b: f32| (a - b).abs() <= 0.2 * a.max(b);
    let lengths = |limb: &Limb| [tree.distance(limb.upper, limb.lower), tree.distance(limb.lower, limb.end)];
    let mut pairs = Vec::new();
    for fork in (0..tree.len()).filter(|&bone| tree.children(bone).len() > 1) {
        let mut starts: Vec<usize> = tree.children(fork).iter().copied().filter(|&bone| tree.deforms(bone)).collect();
        starts.sort_by(|&a, &b| tree.chain_length(b).total_cmp(&tree.chain_length(a)));
        let limbs: Vec<Limb> = starts.iter().take(MAX_SIBLINGS).filter_map(|&start| limb(tree, start)).collect();
        for (place, a) in limbs.iter().enumerate() {
            for b in &limbs[..place] {
                let ([a0, a1], [b0, b1]) = (lengths(a), lengths(b));
                let level = alike(tree.distance(fork, a.upper), tree.distance(fork, b.upper));
                if level && alike(a0, b0) && alike(a1, b1) {
                    pairs.push(Pair { fork, limbs: [*a, *b], length: a0 + a1 });
                }
            }
        }
    }
    pairs.sort_by(|a, b| b.length.total_cmp(&a.length));
    pairs.truncate(MAX_PAIRS);
    pairs
}

/// The two longest bones in a row of the chain from `start`.
fn limb(tree: &Tree, start: usize) -> Option<Limb> {
    let mut chain: Vec<usize> = tree.chain(start).collect();
    chain.dedup_by(|next, kept| tree.distance(*next, *kept) <= 0.01 * tree.chain_length(start));
    let halves = |run: &[usize]| {
        let middle = tree.at(run[0]).midpoint(tree.at(run[2]));
        tree.at(run[1]).distance(middle) < 0.02 * tree.distance(run[0], run[2])
    };
    let plain = chain.windows(3).map(|run| Limb { upper: run[0], lower: run[1], end: run[2] });
    // Twist bones in the chain cut both bones exactly in half.
    let twisted = chain.windows(5).filter(|run| halves(&run[..3]) && halves(&run[2..]));
    let size = |limb: &Limb| tree.distance(limb.upper, limb.lower) * tree.distance(limb.lower, limb.end);
    plain
        .chain(twisted.map(|run| Limb { upper: run[0], lower: run[2], end: run[4] }))
        .max_by(|a, b| size(a).total_cmp(&size(b)))
}

/// Where a leg ends in a bare tip, the foot may be a bone at the same place that hangs from the root.
fn with_loose_foot(tree: &Tree, leg: Limb) -> Limb {
    if !tree.children(leg.end).is_empty() {
        return leg;
    }
    let near = |bone: usize| tree.distance(bone, leg.end) < 0.1 * tree.distance(leg.lower, leg.end);
    let loose = (0..tree.len()).find(|&bone| tree.deforms(bone) && near(bone) && !tree.descends(bone, leg.upper));
    Limb { end: loose.unwrap_or(leg.end), ..leg }
}

/// The head, on the chain from `yoke` that is no limb and reaches highest.
pub(super) fn head(tree: &Tree, yoke: usize, arms: &[Limb; 2], legs: &[Limb; 2]) -> Option<usize> {
    let middle = |pair: &[Limb; 2]| tree.at(pair[0].upper).midpoint(tree.at(pair[1].upper));
    let trunk = middle(arms) - middle(legs);
    let rise = |bone: usize| (tree.at(bone) - middle(arms)).dot(trunk) / trunk.length_squared();
    let highest = |bones: &mut dyn Iterator<Item = usize>| bones.max_by(|&a, &b| rise(a).total_cmp(&rise(b)));
    let free = |&start: &usize| tree.deforms(start) && arms.iter().all(|arm| !tree.descends(arm.upper, start));
    let mut head = highest(&mut tree.children(yoke).iter().copied().filter(free))?;
    // Go up the neck. A fork is a face; past a long step, or a neck's length, there are only markers of the crown.
    for climbed in 0.. {
        let mut above = tree.children(head).iter().copied().filter(|&bone| tree.deforms(bone));
        let (Some(next), None) = (above.next(), above.next()) else { break };
        let step = rise(next) - rise(head);
        let crosses_skull = rise(head) > 0.12 && step > 0.22 && tree.children(next).is_empty();
        if step < 0.0 || crosses_skull || (climbed > 0 && rise(head) > 0.18) {
            break;
        }
        head = next;
    }
    Some(head)
}
