//! Mass properties of bodies made of capsules.

use glam::{Mat3, Vec3};

use super::Capsule;

/// The centre of mass of capsules of equal density. Overlaps count twice.
pub(super) fn center(capsules: &[Capsule]) -> Vec3 {
    let volume: f32 = capsules.iter().map(Capsule::volume).sum();
    capsules.iter().map(|capsule| capsule.a.midpoint(capsule.b) * (capsule.volume() / volume)).sum()
}

/// The inertia tensor about [`center`], with no principal value below `floor`.
pub(super) fn tensor(capsules: &[Capsule], mass: f32, floor: f32) -> Mat3 {
    let (middle, volume) = (center(capsules), capsules.iter().map(Capsule::volume).sum::<f32>());
    let mut tensor = Mat3::ZERO;
    for capsule in capsules {
        let (r, length) = (capsule.radius, capsule.a.distance(capsule.b));
        // Per unit mass: a cylinder, and two hemispheres whose centroids lie 3r/8 beyond its ends.
        let cylinder = length / (length + r * 4.0 / 3.0);
        let caps = 1.0 - cylinder;
        let along = r * r * (cylinder / 2.0 + caps * 0.4);
        let across = cylinder * (r * r / 4.0 + length * length / 12.0)
            + caps * (r * r * 0.4 + length * length / 4.0 + length * r * 3.0 / 8.0);
        let axis = (capsule.b - capsule.a).normalize_or(Vec3::Y);
        let offset = capsule.a.midpoint(capsule.b) - middle;
        let own = Mat3::IDENTITY * (across + offset.length_squared()) + outer(axis) * (along - across) - outer(offset);
        tensor += own * (mass * (capsule.volume() / volume));
    }
    let axes = principal_axes(tensor);
    for axis in [axes.x_axis, axes.y_axis, axes.z_axis] {
        tensor += outer(axis) * (floor - axis.dot(tensor * axis)).max(0.0);
    }
    tensor
}

fn outer(v: Vec3) -> Mat3 {
    Mat3::from_cols(v * v.x, v * v.y, v * v.z)
}

/// The eigenvectors of a symmetric matrix, as columns, by cyclic Jacobi rotations.
fn principal_axes(matrix: Mat3) -> Mat3 {
    let mut axes = [Vec3::X, Vec3::Y, Vec3::Z];
    for (i, j) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(18) {
        let (p, q) = (axes[i], axes[j]);
        let coupling = p.dot(matrix * q);
        if coupling != 0.0 {
            let (sin, cos) = ((2.0 * coupling / (p.dot(matrix * p) - q.dot(matrix * q))).atan() / 2.0).sin_cos();
            (axes[i], axes[j]) = (p * cos + q * sin, q * cos - p * sin);
        }
    }
    Mat3::from_cols(axes[0], axes[1], axes[2])
}
