//! A scene's colliders, with what is needed to draw them.

use std::sync::Arc;

use glam::Vec3;

use crate::{Collider, Result};

/// The shape of an [`Obstacle`], in its own frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry {
    /// A box.
    Cuboid {
        /// Half its sides.
        half_extents: Vec3,
    },
    /// A capsule along Y, or a sphere.
    Capsule {
        /// In metres.
        radius: f32,
        /// Half its straight part; 0 for a sphere.
        half_length: f32,
    },
    /// A mesh or a heightfield.
    Triangles {
        /// The vertices.
        positions: Arc<[[f32; 3]]>,
        /// Each triangle's indices into them.
        indices: Arc<[[u32; 3]]>,
    },
}

impl Geometry {
    /// The triangles of [`Collider::heightfield`], for heights that fill two or more rows of two or more columns.
    pub(super) fn heightfield(heights: &[f32], columns: usize, spacing: f32) -> Self {
        let centred = |index: usize, count: usize| (index as f32 - 0.5 * (count - 1) as f32) * spacing;
        let rows = heights.len() / columns;
        let point = |k: usize| [centred(k % columns, columns), heights[k], centred(k / columns, rows)];
        let cells = (0..heights.len() - columns).filter(|k| k % columns != columns - 1).map(|k| k as u32);
        let below = columns as u32;
        Self::Triangles {
            positions: (0..heights.len()).map(point).collect(),
            indices: cells.flat_map(|k| [[k, k + below, k + 1], [k + 1, k + below, k + below + 1]]).collect(),
        }
    }
}

/// A collider of a scene. [`World::collider_pose`](crate::World::collider_pose) tells where it is.
#[derive(Clone, Debug)]
pub struct Obstacle {
    geometry: Geometry,
    pub(super) collider: Collider,
    pub(super) color: [u8; 3],
    /// When it is removed.
    pub(super) until: Option<f64>,
    pub(super) line: Option<usize>,
}

impl Obstacle {
    pub(super) fn new(geometry: Geometry) -> Result<Self> {
        let collider = match &geometry {
            Geometry::Cuboid { half_extents } => Collider::cuboid(*half_extents),
            Geometry::Capsule { radius, half_length: 0.0 } => Collider::sphere(*radius),
            Geometry::Capsule { radius, half_length } => Collider::capsule(*radius, *half_length),
            Geometry::Triangles { positions, indices } => Collider::mesh(positions, indices),
        };
        Ok(Self { geometry, collider: collider?, color: [168, 164, 156], until: None, line: None })
    }

    pub(super) fn placed(self, color: [u8; 3], place: impl FnOnce(Collider) -> Collider) -> Self {
        Self { collider: place(self.collider), color, ..self }
    }

    /// Its shape.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// Its colour, in sRGB.
    pub fn color(&self) -> [u8; 3] {
        self.color
    }
}
