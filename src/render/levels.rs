//! Levels of detail. Each has a bound on its distance from the full mesh, in proportion to the character's size.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use meshopt::{SimplifyOptions, VertexDataAdapter};

#[cfg(target_arch = "wasm32")]
use super::meshopt_port as meshopt;
use crate::{Error, Result};

pub(super) const LEVELS: usize = 7;
pub(super) const ERROR_RATIO: f32 = 2.2;
/// For a human, 2 mm at level 1 and 10 cm at the last.
const FIRST_ERROR: f32 = 1.0 / 900.0;

/// Metres that a model of this size may stray at a level.
pub(super) fn error(size: f32, level: usize) -> f32 {
    if level == 0 { 0.0 } else { size * FIRST_ERROR * ERROR_RATIO.powi(level as i32 - 1) }
}

/// What simplification preserves besides the shape.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Appearance {
    pub normal: Vec3,
    pub color: Vec3,
    pub alpha: f32,
    pub uv: Vec2,
}

const APPEARANCE_WEIGHTS: [f32; 9] = [0.4, 0.4, 0.4, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0];

/// The triangles of every level, finest first. Positions are in metres, in the rest pose.
pub(super) fn simplify(
    positions: &[Vec3],
    appearance: &[Appearance],
    indices: &[u32],
    size: f32,
) -> Result<Vec<Vec<u32>>> {
    let vertices = VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0)
        .map_err(|cause| Error::invalid("mesh", cause.to_string()))?;
    let extent = meshopt::simplify_scale(&vertices).max(f32::MIN_POSITIVE);
    let unlocked = vec![false; positions.len()];
    // Even triangles keep the rings of vertices that a straight limb needs once it bends.
    let options = SimplifyOptions::Permissive | SimplifyOptions::Prune | SimplifyOptions::RegularizeLight;

    let mut levels = vec![meshopt::optimize_vertex_cache(indices, positions.len())];
    for level in 1..LEVELS {
        let relative_error = (error(size, level) / extent).min(1.0);
        let collapsed = meshopt::simplify_with_attributes_and_locks(
            indices,
            &vertices,
            bytemuck::cast_slice(appearance),
            &APPEARANCE_WEIGHTS,
            size_of::<Appearance>(),
            &unlocked,
            0,
            relative_error,
            options,
            None,
        );
        // Clustering ignores topology and looks worse, so it serves only where seams have held the collapses back.
        // It takes the width of a cell, and a vertex moves about half of that.
        let clustered = meshopt::simplify_sloppy(indices, &vertices, 0, (2.0 * relative_error).min(1.0), None);
        let is_blocked = !clustered.is_empty() && 3 * clustered.len() < collapsed.len();
        // Pruning drops pieces smaller than the error, which is wrong for a surface made of nothing else.
        let is_eaten = 2.0 * area(positions, &collapsed) < area(positions, &clustered);
        let chosen = if is_blocked || is_eaten { clustered } else { collapsed };
        // Nothing vanishes with distance, and nothing grows.
        let finer = &levels[level - 1];
        let keeps_finer = chosen.is_empty() || chosen.len() >= finer.len();
        levels.push(if keeps_finer { finer.clone() } else { meshopt::optimize_vertex_cache(&chosen, positions.len()) });
    }
    Ok(levels)
}

fn area(positions: &[Vec3], indices: &[u32]) -> f32 {
    let corners = indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| positions[index as usize]));
    corners.map(|[a, b, c]| 0.5 * (b - a).cross(c - a).length()).sum()
}
