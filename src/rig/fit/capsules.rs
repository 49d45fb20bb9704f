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
const SINK_WEIGHT: f32 = 3.0;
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
    pub fn along(points: &[Vec3], mut axes: [Vec3; 3]) -> Self {
        let width = |axis: Vec3| {
            let [low, high] = extent(points, axis);
            high - low
        };
        axes.sort_by(|&a, &b| width(b).total_cmp(&width(a)));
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

/// The farthest point in each direction, which is all of a cloud that the fit needs. Empty for an empty cloud.
pub(super) fn outline(points: &[Vec3]) -> Vec<Vec3> {
    let farthest = |direction: &Vec3| {
        let reaches = points.iter().map(|&point| (point.dot(*direction), point));
        reaches.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, point)| point)
    };
    DIRECTIONS.iter().filter_map(farthest).collect()
}

/// The fewest capsules, up to `most`, that come within `tolerance` of a cloud that is not empty; else the best.
pub(super) fn fit(points: &[Vec3], most: usize, tolerance: f32) -> Vec<Capsule> {
    let outline = outline(points);
    let reach: Vec<f32> =
        outline.iter().zip(DIRECTIONS.iter()).map(|(point, direction)| point.dot(*direction)).collect();
    let bounds = Bounds::tight(&outline);
    let attempt = |across: &[[f32; 2]], thickness: f32| {
        // Thin sticks along the edges would match the reach too, but leave the body hollow.
        let least = (thickness * bounds.half[2]).max(0.4 * tolerance);
        descend(seeds(&bounds, across, least), &reach, least)
    };
    let mut best = attempt(&[[0.0, 0.0]], 0.8);
    let layouts: [(&[[f32; 2]], f32); 3] = [
        (&[[-1.0, 0.0], [1.0, 0.0]], 0.8),
        (&[[-1.0, 0.0], [0.0, 0.0], [1.0, 0.0]], 0.8),
        (&[[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]], 0.55),
    ];
    for (across, thickness) in layouts {
        if across.len() <= most && best.1 > tolerance {
            let next = attempt(across, thickness);
            if next.1 < best.1 * WORTHWHILE.powi((across.len() - best.0.len()) as i32) {
                best = next;
            }
        }
    }
    best.0
}

/// Capsules along the box's long axis, at places across it that run from -1 to 1.
fn seeds(bounds: &Bounds, across: &[[f32; 2]], radius: f32) -> Vec<Capsule> {
    let [long, wide, deep] = [0, 1, 2].map(|n| bounds.axes[n] * (bounds.half[n] - radius).max(0.05 * bounds.half[n]));
    let seed = |&[u, v]: &[f32; 2]| {
        let middle = bounds.center + u * wide + v * deep;
        Capsule { a: middle - long, b: middle + long, radius }
    };
    across.iter().map(seed).collect()
}

/// Returns the capsules and their worst error. Each direction pulls on the end sphere that reaches farthest along it.
fn descend(mut capsules: Vec<Capsule>, reach: &[f32], least_radius: f32) -> (Vec<Capsule>, f32) {
    let mut worst = 0.0f32;
    for _ in 0..ITERATIONS {
        // Per end: the weighted sums of error x direction, of error, and of 1.
        let mut pulls = [[(Vec3::ZERO, 0.0f32, 0.0f32); 2]; 4];
        worst = 0.0;
        for (&direction, &wanted) in DIRECTIONS.iter().zip(reach) {
            let mut farthest = (f32::NEG_INFINITY, 0, 0);
            for (index, capsule) in capsules.iter().enumerate() {
                for (end, center) in [capsule.a, capsule.b].into_iter().enumerate() {
                    let reach = center.dot(direction) + capsule.radius;
                    if reach > farthest.0 {
                        farthest = (reach, index, end);
                    }
                }
            }
            let error = wanted - farthest.0;
            let weight = if error > 0.0 { SINK_WEIGHT } else { 1.0 };
            let pull = &mut pulls[farthest.1][farthest.2];
            *pull = (pull.0 + weight * error * direction, pull.1 + weight * error, pull.2 + weight);
            worst = worst.max(error.abs());
        }
        for (capsule, [a, b]) in capsules.iter_mut().zip(pulls) {
            capsule.a += 0.6 * a.0 / a.2.max(1.0);
            capsule.b += 0.6 * b.0 / b.2.max(1.0);
            capsule.radius = (capsule.radius + 0.6 * (a.1 + b.1) / (a.2 + b.2).max(1.0)).max(least_radius);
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
    let Some(axis) = (capsule.b - capsule.a).try_normalize() else { return };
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
