//! Fits capsules to a cloud of skin points.
//!
//! A body that lies on the floor floats or sinks by the difference between its capsules' reach and its skin's reach in
//! the downward direction. So the fit minimises that difference over all directions: with h(d) = max p·d over the skin
//! and g(d) = max (c·d + r) over the capsules' end spheres, it descends on the sum of (h − g)².

use crate::Capsule;
use glam::{Mat3, Vec3};
use std::sync::LazyLock;

const ITERATIONS: usize = 120;
/// Skin in the floor looks worse than skin above it, and corners are few, so sinking counts this much more.
const SINK_WEIGHT: f32 = 2.5;
/// In its place, for skin that a neighbouring body covers.
const RIM_WEIGHT: f32 = 0.2;
/// Reaches that differ by less than this share of the radius are nearly the same.
const NEARLY: f32 = 0.25;
/// Each further capsule costs the solver time, and must cut the worst error to this share.
const WORTHWHILE: f32 = 0.85;

/// Toward the surface points of a 5 x 5 x 5 grid: mirror symmetric, with the axes among them.
static DIRECTIONS: LazyLock<Vec<Vec3>> = LazyLock::new(|| {
    let grid = (0..125).map(|cell| Vec3::new((cell % 5) as f32, (cell / 5 % 5) as f32, (cell / 25) as f32) - 2.0);
    grid.filter(|point| point.abs().max_element() == 2.0).map(Vec3::normalize).collect()
});

/// A box around points, its longest axis first.
pub(super) struct Bounds {
    pub center: Vec3,
    pub axes: [Vec3; 3],
    pub half: [f32; 3],
}

impl Bounds {
    pub fn along(points: &[Vec3], axes: [Vec3; 3]) -> Self {
        let width = |axis: Vec3| {
            let [low, high] = extent(points, axis);
            high - low
        };
        // The bias settles ties, which rounding would settle differently for each unit of length.
        let mut ranked = [0, 1, 2].map(|n| (width(axes[n]) * (1.0 - 1e-3 * n as f32), axes[n]));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let axes = ranked.map(|(_, axis)| axis);
        let center = axes.iter().map(|&axis| axis * extent(points, axis).iter().sum::<f32>() / 2.0).sum();
        Self { center, axes, half: axes.map(|axis| width(axis) / 2.0) }
    }

    /// Along the model's axes, unless the points' principal axes are clearly tighter.
    fn tight(points: &[Vec3]) -> Self {
        let [square, principal] = [Vec3::AXES, principal_axes(points)].map(|axes| Self::along(points, axes));
        let area = |bounds: &Self| (0..3).map(|axis| bounds.half[axis] * bounds.half[(axis + 1) % 3]).sum::<f32>();
        if area(&principal) < 0.9 * area(&square) { principal } else { square }
    }
}

/// The least and greatest of the points' coordinates along `axis`.
pub(super) fn extent(points: &[Vec3], axis: Vec3) -> [f32; 2] {
    let along = points.iter().map(|point| point.dot(axis));
    along.fold([f32::INFINITY, f32::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)])
}

/// Where the descent starts: each capsule's ends in the cloud's box, from -1 to 1 along its axes, and the least radius
/// as a share of the box's least half-width. Thin sticks along the edges would match the reach too, but be hollow.
struct Layout(&'static [[[f32; 3]; 2]], f32);

const fn lengthwise(wide: f32, deep: f32) -> [[f32; 3]; 2] {
    [[-1.0, wide, deep], [1.0, wide, deep]]
}

const ROD: Layout = Layout(&[lengthwise(0.0, 0.0)], 0.8);
/// A slab, a taper, a wide slab and a box.
const COMPOUNDS: [Layout; 4] = [
    Layout(&[lengthwise(-1.0, 0.0), lengthwise(1.0, 0.0)], 0.8),
    Layout(&[[[-1.0, 0.0, 0.0], [0.0; 3]], [[0.0; 3], [1.0, 0.0, 0.0]]], 0.5),
    Layout(&[lengthwise(-1.0, 0.0), lengthwise(0.0, 0.0), lengthwise(1.0, 0.0)], 0.8),
    Layout(&[lengthwise(-1.0, -1.0), lengthwise(-1.0, 1.0), lengthwise(1.0, -1.0), lengthwise(1.0, 1.0)], 0.6),
];

/// What is asked of one body's capsules.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub most: usize,
    /// A second capsule is tried only if the error is above this, and more only if it is above twice this.
    pub tolerance: f32,
    pub least_radius: f32,
    /// The unit axis of a body whose two ends are covered by neighbours, so that its rims hardly count; else zero.
    pub covered: Vec3,
}

/// Capsules around a cloud that is not empty.
pub(super) fn fit(points: &[Vec3], Goal { most, tolerance, least_radius, covered }: Goal) -> Vec<Capsule> {
    let reach: Vec<f32> = DIRECTIONS.iter().map(|&toward| extent(points, toward)[1]).collect();
    let bounds = Bounds::tight(points);
    let attempt = |Layout(ends, thickness): &Layout| {
        let radius = (thickness * bounds.half[2]).max(least_radius);
        let span = |n: usize| bounds.axes[n] * (bounds.half[n] - radius).max(0.05 * bounds.half[n]);
        let place = |at: [f32; 3]| bounds.center + (0..3).map(|n| at[n] * span(n)).sum::<Vec3>();
        descend(
            ends.iter().map(|&[a, b]| Capsule { a: place(a), b: place(b), radius }).collect(),
            &reach,
            covered,
            radius,
        )
    };
    let (mut best, mut error) = attempt(&ROD);
    for layout in COMPOUNDS.iter().filter(|layout| layout.0.len() <= most) {
        if error > tolerance * (layout.0.len() - 1).min(2) as f32 {
            let (next, next_error) = attempt(layout);
            if next_error < error * WORTHWHILE.powi((next.len() - best.len()).max(1) as i32) {
                (best, error) = (next, next_error);
            }
        }
    }
    best
}

/// Returns the capsules and their worst error.
///
/// Each direction pulls on the end sphere that reaches farthest along it, and less on any that reach nearly as far.
/// Without that sharing a symmetric body would get lopsided capsules, and rounding would choose the side.
fn descend(mut capsules: Vec<Capsule>, reach: &[f32], covered: Vec3, least_radius: f32) -> (Vec<Capsule>, f32) {
    // Capsules that lie side by side share a radius, or one would swell at the other's cost.
    let side_by_side = capsules.windows(2).all(|pair| pair[0].b != pair[1].a);
    let mut worst = 0.0f32;
    for _ in 0..ITERATIONS {
        // Per end: the weighted sums of error x direction, of error, and of 1.
        let mut pulls = [[(Vec3::ZERO, 0.0f32, 0.0f32); 2]; 4];
        worst = 0.0;
        for (&direction, &wanted) in DIRECTIONS.iter().zip(reach) {
            let mut reaches = [[f32::MIN; 2]; 4];
            for (reaches, capsule) in reaches.iter_mut().zip(&capsules) {
                *reaches = [capsule.a, capsule.b].map(|end| end.dot(direction) + capsule.radius);
            }
            let reaches = &reaches.as_flattened()[..2 * capsules.len()];
            let farthest = reaches.iter().copied().fold(f32::MIN, f32::max);
            let error = wanted - farthest;
            let on_rim = (0.3..0.97).contains(&direction.dot(covered).abs());
            let sinking = if on_rim { RIM_WEIGHT } else { SINK_WEIGHT };
            let weight = if error > 0.0 { sinking } else { 1.0 };
            for (pull, reach) in pulls.as_flattened_mut().iter_mut().zip(reaches) {
                let share = (1.0 - (farthest - reach) / (NEARLY * least_radius)).max(0.0);
                *pull = (
                    pull.0 + share * weight * error * direction,
                    pull.1 + share * weight * error,
                    pull.2 + share * sinking.max(1.0),
                );
            }
            worst = worst.max(error.abs() * weight.min(1.0));
        }
        let mean_error = |pulls: &[(Vec3, f32, f32)]| {
            pulls.iter().map(|pull| pull.1).sum::<f32>() / pulls.iter().map(|pull| pull.2).sum::<f32>().max(1.0)
        };
        for (capsule, ends @ [a, b]) in capsules.iter_mut().zip(&pulls) {
            capsule.a += 0.6 * a.0 / a.2.max(1.0);
            capsule.b += 0.6 * b.0 / b.2.max(1.0);
            let growth = mean_error(if side_by_side { pulls.as_flattened() } else { ends });
            capsule.radius = (capsule.radius + 0.6 * growth).max(least_radius);
        }
    }
    (capsules, worst)
}

/// The covariance's eigenvectors, by power iteration.
fn principal_axes(points: &[Vec3]) -> [Vec3; 3] {
    let mean = points.iter().sum::<Vec3>() / points.len() as f32;
    let scale = points.iter().map(|point| point.distance(mean)).fold(f32::MIN_POSITIVE, f32::max);
    let offsets = points.iter().map(|&point| (point - mean) / scale);
    let covariance: Mat3 = offsets.map(|p| Mat3::from_cols(p * p.x, p * p.y, p * p.z)).sum();
    let strongest = |start: Vec3, square_to: Vec3| {
        (0..48).fold(start, |axis, _| (covariance * axis).reject_from_normalized(square_to).normalize_or(axis))
    };
    let first = strongest(Vec3::new(0.48, 0.6, 0.64), Vec3::ZERO);
    let second = strongest(first.any_orthonormal_vector(), first);
    // Rounding decides the second axis of a cloud that lies along a line.
    let second = second.reject_from_normalized(first).try_normalize().unwrap_or(first.any_orthonormal_vector());
    [first, second, first.cross(second)]
}

/// Lengthens a capsule along its axis to come level with `joint`, so that no notch opens when the joint bends.
pub(super) fn extend_to(capsule: &mut Capsule, joint: Vec3) {
    let (axis, length) = (capsule.b - capsule.a).normalize_and_length();
    // What is nearly a sphere has no axis to speak of.
    if length < 0.25 * capsule.radius {
        return;
    }
    capsule.a += axis * (joint - capsule.a).dot(axis).min(0.0);
    capsule.b += axis * (joint - capsule.b).dot(axis).max(0.0);
}

/// Moves a capsule's ends until it lies wholly where `point · normal >= level`.
pub(super) fn keep_beyond(capsule: &mut Capsule, normal: Vec3, level: f32) {
    for end in [&mut capsule.a, &mut capsule.b] {
        *end += normal * (level + capsule.radius - end.dot(normal)).max(0.0);
    }
}

/// The volume of capsules fitted to one cloud, of which several overlap by about a quarter.
pub(super) fn volume(capsules: &[Capsule]) -> f32 {
    let one = |c: &Capsule| std::f32::consts::PI * c.radius * c.radius * (c.a.distance(c.b) + 4.0 / 3.0 * c.radius);
    capsules.iter().map(one).sum::<f32>() * if capsules.len() > 1 { 0.75 } else { 1.0 }
}
