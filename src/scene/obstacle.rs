//! A scene's colliders, with what is needed to draw them.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::sim::collider::{heightfield, hull};
use crate::{Collider, Error, Prop, Result};

/// A prop's colour unless it is given one.
const WOOD: [u8; 3] = [255, 205, 140];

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
    /// A mesh, a heightfield or a convex hull.
    Triangles {
        /// The vertices.
        positions: Arc<[[f32; 3]]>,
        /// Each triangle's indices into them.
        indices: Arc<[[u32; 3]]>,
    },
}

/// A collider of a scene. [`World::collider_pose`](crate::World::collider_pose) tells where it is.
#[derive(Clone, Debug)]
pub struct Obstacle {
    geometry: Geometry,
    pub(super) collider: Collider,
    pub(super) color: [u8; 3],
    /// In kg, if it is a prop.
    pub(super) mass: Option<f32>,
    /// When it is removed.
    pub(super) until: Option<f64>,
    pub(super) shuttle: Option<Shuttle>,
    pub(super) line: Option<usize>,
}

/// Takes a collider from its place and back for ever, with a pause at each end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shuttle {
    pub travel: DVec3,
    pub travel_seconds: f64,
    pub pause_seconds: f64,
}

impl Shuttle {
    /// How far it is from its place. It starts and stops smoothly.
    pub fn offset(&self, seconds: f64) -> DVec3 {
        let leg = self.pause_seconds + self.travel_seconds;
        let share = ((seconds % leg - self.pause_seconds) / self.travel_seconds).max(0.0);
        let eased = share * share * (3.0 - 2.0 * share);
        self.travel * if seconds % (2.0 * leg) < leg { eased } else { 1.0 - eased }
    }
}

impl Obstacle {
    pub(super) fn new(geometry: Geometry) -> Result<Self> {
        let collider = match &geometry {
            Geometry::Cuboid { half_extents } => Collider::cuboid(*half_extents),
            Geometry::Capsule { radius, half_length: 0.0 } => Collider::sphere(*radius),
            Geometry::Capsule { radius, half_length } => Collider::capsule(*radius, *half_length),
            Geometry::Triangles { positions, indices } => Collider::mesh(positions, indices),
        };
        Ok(Self {
            geometry,
            collider: collider?,
            color: [168, 164, 156],
            mass: None,
            until: None,
            shuttle: None,
            line: None,
        })
    }

    pub(super) fn mesh(positions: &[Vec3], indices: Vec<[u32; 3]>) -> Result<Self> {
        let positions = positions.iter().map(Vec3::to_array).collect();
        Self::new(Geometry::Triangles { positions, indices: indices.into() })
    }

    /// See [`Collider::heightfield`].
    pub(super) fn heightfield(heights: &[f32], columns: usize, spacing: f32) -> Result<Self> {
        let (positions, indices) = heightfield::triangles(heights, columns, [spacing; 2])?;
        Self::mesh(&positions, indices).map(Self::solid)
    }

    /// See [`Collider::convex_hull`].
    pub(super) fn convex_hull(points: &[Vec3]) -> Result<Self> {
        Self::mesh(points, hull::triangles(points)?).map(Self::solid)
    }

    /// Makes it a prop.
    pub(super) fn weighing(self, mass: f32) -> Result<Self> {
        self.prop(mass)?.rig()?;
        Ok(Self { mass: Some(mass), color: WOOD, ..self })
    }

    pub(super) fn prop(&self, mass: f32) -> Result<Prop> {
        let prop = match self.geometry {
            Geometry::Cuboid { half_extents } => Prop::cuboid(half_extents, mass),
            Geometry::Capsule { radius, half_length } => Prop::capsule(radius, half_length, mass),
            Geometry::Triangles { .. } => {
                return Err(Error::invalid("prop", "it must be a box, a sphere or a capsule"));
            }
        };
        let prop = self.collider.friction.into_iter().fold(prop, Prop::friction);
        Ok(self.collider.restitution.into_iter().fold(prop, Prop::restitution))
    }

    pub(super) fn solid(self) -> Self {
        Self { collider: self.collider.solid(), ..self }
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
