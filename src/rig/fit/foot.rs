//! A foot that can be stood on: two parallel capsules, flat on the sole.

use super::capsules::{self, Goal, extent};
use crate::Capsule;
use glam::{Quat, Vec3};

/// Sizes as shares of the character's height.
const LEAST_RADIUS: f32 = 0.008;
const LEAST_HALF_TRACK: f32 = 0.008;
/// How far inside the support the centre of mass must lie.
const BALANCE_MARGIN: f32 = 0.03;

/// The capsules of a foot with this skin; the first two are the sole, and a tall boot has a third.
pub(super) fn fit(points: &[Vec3], height: f32, tolerance: f32) -> Vec<Capsule> {
    let [sole, top] = extent(points, Vec3::Y);
    let print: Vec<Vec3> = points.iter().copied().filter(|point| point.y <= sole + 0.6 * (top - sole)).collect();
    // The foot points the way in which its print's box is smallest. Straight ahead wins a near tie.
    let frame = |turn: f32| [Vec3::X, Vec3::Z].map(|axis| Quat::from_rotation_y(turn) * axis);
    let cost = |turn: f32| {
        let sides = frame(turn).map(|axis| extent(&print, axis)).map(|[low, high]| high - low);
        sides[0] * sides[1] * (1.0 + 0.5 * turn.abs())
    };
    let turns = (-8..=8).map(|step| (5.0 * step as f32).to_radians());
    let [across, along] = frame(turns.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0.0));

    let ([right, left], [heel, toe]) = (extent(&print, across), extent(&print, along));
    let radius = ((left - right).min(toe - heel) / 4.5).min((top - sole) / 2.0).max(LEAST_RADIUS * height);
    let half_track = ((left - right) / 2.0 - radius).max(LEAST_HALF_TRACK * height);
    let half_length = ((toe - heel) / 2.0 - radius).max(radius);
    // Two soles that differ by a hair both belong on the floor.
    let level = if sole < 0.01 * height { 0.0 } else { sole };
    let middle = across * left.midpoint(right) + along * heel.midpoint(toe) + Vec3::Y * (level + radius);
    let rail = |side: f32| {
        let middle = middle + across * side * half_track;
        Capsule { a: middle - along * half_length, b: middle + along * half_length, radius }
    };
    let mut foot = vec![rail(-1.0), rail(1.0)];
    if top - level > 2.0 * radius + 3.0 * tolerance {
        let mut boot = capsules::fit(points, Goal { most: 1, tolerance, least_radius: radius, covered: Vec3::ZERO })[0];
        boot.radius = boot.radius.min((top - level - radius) / 2.0);
        capsules::keep_beyond(&mut boot, Vec3::Y, level + radius);
        foot.push(boot);
    }
    foot
}

/// Ends the sole half way along toes that bend at `ball`. The sole is rigid, so at full length it would dig into the
/// floor whenever a clip lifts the heel; at none, the toes of a fallen character would.
pub(super) fn trim_toes(foot: &mut [Capsule], ball: Vec3) {
    for rail in &mut foot[..2] {
        let along = (ball - rail.a).dot(rail.b - rail.a) / rail.a.distance_squared(rail.b);
        if (0.5..1.0).contains(&along) {
            rail.b = rail.a.lerp(rail.b, along.midpoint(1.0));
        }
    }
}

/// Lengthens both soles, if need be, until the ground between them holds a centre of mass at `center`.
/// Returns by how much.
pub(super) fn support(feet: [&mut Vec<Capsule>; 2], center: Vec3, height: f32) -> f32 {
    let rails = || feet.iter().flat_map(|foot| &foot[..2]);
    let heel = rails().map(|rail| rail.a.z).sum::<f32>() / 4.0;
    let toe = rails().map(|rail| rail.b.z).sum::<f32>() / 4.0;
    let behind = (heel - (center.z - BALANCE_MARGIN * height)).max(0.0);
    let ahead = (center.z + BALANCE_MARGIN * height - toe).max(0.0);
    for rail in feet.into_iter().flat_map(|foot| &mut foot[..2]) {
        let step = (rail.b - rail.a) / (rail.b.z - rail.a.z);
        rail.a -= step * behind;
        rail.b += step * ahead;
    }
    behind.max(ahead)
}
