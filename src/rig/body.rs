//! One rigid body: its description, and what the builder makes of it.

use std::f32::consts::PI;

use glam::{Mat3, Vec3};

use super::Joint;
use crate::Vector;

/// All points within `radius` of the segment from `a` to `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// The centre of one end.
    pub a: Vec3,
    /// The centre of the other end. It equals `a` for a sphere.
    pub b: Vec3,
    /// The radius, in metres.
    pub radius: f32,
}

impl Capsule {
    pub(crate) fn volume(&self) -> f32 {
        PI * self.radius * self.radius * (self.a.distance(self.b) + self.radius * 4.0 / 3.0)
    }

    /// The lowest and highest corner of the box around some capsules.
    pub(crate) fn bounds<'a>(capsules: impl IntoIterator<Item = &'a Self>) -> (Vec3, Vec3) {
        capsules.into_iter().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(low, high), Self { a, b, radius }| {
            (low.min(a.min(*b) - *radius), high.max(a.max(*b) + *radius))
        })
    }
}

/// A rigid body of a [`Rig`](crate::Rig), in model space at rest.
///
/// At rest its frame has the model's axes and its origin at [`center`](Self::center).
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    pub(super) name: String,
    pub(super) parent: Option<usize>,
    pub(super) bone: usize,
    pub(super) mass: f32,
    pub(super) center: Vec3,
    pub(super) inertia: Mat3,
    pub(super) capsules: Vec<Capsule>,
    pub(super) joint: Option<Joint>,
}

impl Body {
    /// The most capsules that a body may have.
    pub const MAX_CAPSULES: usize = 4;

    /// Starts the description of a body, for [`RigBuilder::body`](crate::RigBuilder::body).
    pub fn builder(name: impl Into<String>) -> BodyBuilder {
        BodyBuilder { name: name.into(), parent: None, bone: None, mass: None, capsules: Vec::new() }
    }

    /// The name, unique within the rig.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The parent's index, which is lower than this body's; `None` for the root.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// The bone that this body follows and moves.
    pub fn bone(&self) -> usize {
        self.bone
    }

    /// The mass, in kg.
    pub fn mass(&self) -> f32 {
        self.mass
    }

    /// The centre of mass.
    pub fn center(&self) -> Vec3 {
        self.center
    }

    /// The inertia tensor about the centre of mass, as simulated: small principal values are raised to a floor.
    pub fn inertia(&self) -> Mat3 {
        self.inertia
    }

    /// The collision shapes, one to four.
    pub fn capsules(&self) -> &[Capsule] {
        &self.capsules
    }

    /// The joint to the parent; `None` for the root.
    pub fn joint(&self) -> Option<&Joint> {
        self.joint.as_ref()
    }
}

#[derive(Clone, Debug)]
pub(crate) enum BoneRef {
    Name(String),
    Index(usize),
}

/// The description of one body, in model space at rest. [`RigBuilder::build`](crate::RigBuilder::build) checks it.
#[derive(Clone, Debug)]
#[must_use]
pub struct BodyBuilder {
    pub(crate) name: String,
    pub(crate) parent: Option<(String, Joint)>,
    pub(crate) bone: Option<BoneRef>,
    pub(crate) mass: Option<f32>,
    pub(crate) capsules: Vec<Capsule>,
}

impl BodyBuilder {
    /// Adds a capsule between the centres of its two ends.
    pub fn capsule(mut self, a: impl Into<Vector>, b: impl Into<Vector>, radius: f32) -> Self {
        self.capsules.push(Capsule { a: a.into().0, b: b.into().0, radius });
        self
    }

    /// Hangs this body from the one named `parent`. Every body but the root needs this.
    pub fn attach(self, parent: impl Into<String>, joint: Joint) -> Self {
        Self { parent: Some((parent.into(), joint)), ..self }
    }

    /// Sets the mass, in kg. By default it follows from the capsules' volume.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Names the bone to follow. By default it is the bone with the body's name.
    pub fn bone(self, name: impl Into<String>) -> Self {
        Self { bone: Some(BoneRef::Name(name.into())), ..self }
    }

    /// Gives the bone to follow by its index, for skeletons whose names repeat.
    pub fn bone_index(self, bone: usize) -> Self {
        Self { bone: Some(BoneRef::Index(bone)), ..self }
    }
}
