//! A particle rig as a [`Rig`]: each particle is a body with one sphere and no parent.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec3};

use super::Particles;
use super::pose::bind_sticks;
use crate::rig::builder::body_fault;
use crate::rig::{Body, Capsule, Rig, RigData};
use crate::{Error, Result, Skeleton, Skin};

/// The heights, in metres, between which `f32` has room for the fourth powers of a triangle's edges.
const HEIGHTS: std::ops::RangeInclusive<f32> = 0.01..=1000.0;

pub(super) struct Point {
    pub name: String,
    pub position: Vec3,
    pub radius: f32,
    pub mass: f32,
}

impl Rig {
    /// What holds the particles together, if this is a particle rig. Its [bodies](Self::bodies) are then the particles.
    pub fn particles(&self) -> Option<&Particles> {
        self.0.particles.as_ref()
    }

    /// The rigid rig that it was derived from, or else itself.
    pub(crate) fn rigid_form(&self) -> &Self {
        self.particles().and_then(|particles| particles.source.as_ref()).unwrap_or(self)
    }

    pub(super) fn of_points(
        points: Vec<Point>,
        particles: Particles,
        skeleton: Skeleton,
        skin: Option<Skin>,
        height: f32,
    ) -> Result<Self> {
        let mut bodies: Vec<Body> = Vec::new();
        for Point { name, position, radius, mass } in points {
            if bodies.iter().any(|body| body.name == name) {
                return Err(body_fault(&name, "two particles have this name"));
            }
            let capsules = vec![Capsule { a: position, b: position, radius }];
            let inertia = Mat3::ZERO;
            bodies.push(Body { name, parent: None, bone: 0, mass, center: position, inertia, capsules, joint: None });
        }
        let mut data = RigData {
            prop: None,
            mass: bodies.iter().map(Body::mass).sum(),
            bodies,
            skin: skin.map_or_else(|| Skin::at_rest(&skeleton, 0..skeleton.len()), Ok)?,
            skeleton,
            generated_skeleton: false,
            skin_reach: Vec::new(),
            owners: Vec::new(),
            biped: None,
            particles: Some(particles),
            height,
            friction: None,
            restitution: None,
            linear_damping: 0.0,
            angular_damping: 0.0,
        };
        data.follow_mounts();
        Ok(Self(Arc::new(data)))
    }

    /// With `rebinds`, the skin is made anew for a mesh of the new size. Without, the meshes that fitted still do.
    pub(crate) fn resized_particles(mut self, scale: f32, mass: f32, rebinds: bool) -> Result<Self> {
        let data = Arc::make_mut(&mut self.0);
        data.height *= scale;
        if !HEIGHTS.contains(&data.height) {
            let why = format!("it is {} m, but must be {} to {} m", data.height, HEIGHTS.start(), HEIGHTS.end());
            return Err(Error::invalid("height of a particle rig", why));
        }
        for body in &mut data.bodies {
            body.center *= scale;
            body.capsules[0] = Capsule { a: body.center, b: body.center, radius: body.capsules[0].radius * scale };
            body.mass *= mass / data.mass;
            if !(1e-9..1e9).contains(&body.mass) || body.center.length() > 10.0 * HEIGHTS.end() {
                return Err(body_fault(&body.name, "its place or mass is too large or too small to simulate"));
            }
        }
        data.mass = mass;
        data.skeleton = data.skeleton.with_root(Affine3A::from_scale(Vec3::splat(scale)) * data.skeleton.root())?;
        if rebinds {
            data.skin = Skin::at_rest(&data.skeleton, 0..data.skeleton.len())?;
        }
        if let Some(particles) = &mut data.particles {
            particles.scale(scale);
            let resized = |source: &Self| source.to_builder().scale(scale).mass(mass).build();
            particles.source = particles.source.as_ref().map(resized).transpose()?;
        }
        Ok(self)
    }

    pub(crate) fn with_friction(mut self, friction: Option<f32>) -> Self {
        Arc::make_mut(&mut self.0).friction = friction;
        self
    }

    pub(crate) fn derived_from(mut self, source: &Self, change: impl FnOnce(&mut Particles)) -> Self {
        let data = Arc::make_mut(&mut self.0);
        (data.height, data.friction) = (source.height(), source.friction());
        data.skin_reach = source.skin_reach().to_vec();
        if let Some(particles) = &mut data.particles {
            particles.source = Some(source.clone());
            change(particles);
        }
        self
    }

    /// The same particles with a bone for each of them, and then one for each stick.
    pub(in crate::rig) fn with_stick_bones(mut self) -> Result<Self> {
        let data = Arc::make_mut(&mut self.0);
        if let Some(particles) = &mut data.particles {
            data.skeleton = bind_sticks(particles, &data.bodies.iter().map(Body::center).collect::<Vec<_>>())?;
            data.skin = Skin::at_rest(&data.skeleton, 0..data.skeleton.len())?;
            data.follow_mounts();
        }
        Ok(self)
    }
}

impl RigData {
    fn follow_mounts(&mut self) {
        let mounts = self.particles.as_ref().map_or(&[][..], |particles| &particles.mounts);
        self.owners = mounts.iter().map(|mount| mount.anchors[0]).collect();
        for (index, body) in self.bodies.iter_mut().enumerate() {
            let moved = mounts.iter().find(|mount| mount.anchors.contains(&index) || mount.corners.contains(&index));
            body.bone = moved.map_or(0, |mount| mount.bone);
        }
        self.skin_reach = vec![(Vec3::ZERO, -1.0); self.skin.joints().len()];
    }
}
