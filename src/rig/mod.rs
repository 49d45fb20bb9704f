//! Descriptions of ragdolls, the builder that checks them, and the immutable [`Rig`] that it makes.

pub(crate) mod anatomy;
mod biped;
mod body;
mod bones;
mod builder;
mod character;
pub(crate) mod fit;
mod gains;
mod inertia;
pub(crate) mod joint;
mod mannequin;
mod motion;
pub(crate) mod particles;
mod presets;
mod prop;
mod socket;

use std::sync::Arc;

use glam::Vec3;

pub(crate) use biped::Biped;
pub use body::{Body, BodyBuilder, Capsule};
pub use builder::RigBuilder;
pub use character::Character;
pub use joint::Joint;
#[cfg(feature = "import")]
pub(crate) use joint::JointKind;
pub(crate) use joint::JointLimits;
pub use motion::RootMotion;
#[cfg(feature = "import")]
pub(crate) use motion::Source;
pub use prop::Prop;
pub use socket::Socket;

use self::particles::Particles;
use self::prop::PropKind;
use crate::{Error, Result, Skeleton, Skin};

#[derive(Clone, Debug, PartialEq)]
struct RigData {
    bodies: Vec<Body>,
    skeleton: Skeleton,
    /// The skeleton was made from the bodies, not supplied.
    generated_skeleton: bool,
    skin: Skin,
    skin_reach: Vec<(Vec3, f32)>,
    owners: Vec<usize>,
    biped: Option<Biped>,
    particles: Option<Particles>,
    prop: Option<PropKind>,
    mass: f32,
    height: f32,
    friction: Option<f32>,
    restitution: Option<f32>,
    linear_damping: f32,
    angular_damping: f32,
}

/// A tree of capsule bodies and driven joints, tied to a skeleton. Immutable, and cheap to clone.
/// A [particle rig](Self::particles) has points in place of that tree.
///
/// Everything is given in model space at the skeleton's rest pose: Y is up, the character faces +Z, and its left is +X.
#[derive(Clone, Debug, PartialEq)]
pub struct Rig(Arc<RigData>);

impl Rig {
    /// The most bodies that a rig may have.
    pub const MAX_BODIES: usize = 64;

    /// Starts an empty description.
    pub fn builder() -> RigBuilder {
        RigBuilder::default()
    }

    /// A description of this rig, to change and build again. Meshes and clips made for this rig fit the result.
    /// Of a particle rig, only the size, the mass and the friction can be changed.
    pub fn to_builder(&self) -> RigBuilder {
        RigBuilder::describing(self)
    }

    /// This rig at `factor` times the size and the same density, so `factor` cubed times the mass.
    ///
    /// # Errors
    /// The factor is not a positive number.
    pub fn scaled(&self, factor: f32) -> Result<Self> {
        self.to_builder().scale(factor).mass(self.mass() * factor.powi(3)).build()
    }

    /// The bodies in depth-first order, the root first.
    pub fn bodies(&self) -> &[Body] {
        &self.0.bodies
    }

    /// The index of the body with this name.
    ///
    /// # Errors
    /// There is none. The error lists the valid names.
    pub fn find_body(&self, name: &str) -> Result<usize> {
        let names = self.bodies().iter().map(Body::name);
        names.clone().position(|body| body == name).ok_or_else(|| Error::unknown_name("body", name, names))
    }

    /// The bones that clips move and bodies follow.
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.skeleton
    }

    /// The entries of the skinning palette.
    pub fn skin(&self) -> &Skin {
        &self.0.skin
    }

    /// The total mass, in kg.
    pub fn mass(&self) -> f32 {
        self.0.mass
    }

    /// The height at rest, in metres.
    pub fn height(&self) -> f32 {
        self.0.height
    }

    /// The coefficient of friction, or `None` to use the world's.
    pub fn friction(&self) -> Option<f32> {
        self.0.friction
    }

    /// The coefficient of restitution, or `None` to use the world's.
    pub fn restitution(&self) -> Option<f32> {
        self.0.restitution
    }

    /// The share of linear velocity lost per second.
    pub fn linear_damping(&self) -> f32 {
        self.0.linear_damping
    }

    /// The share of angular velocity lost per second.
    pub fn angular_damping(&self) -> f32 {
        self.0.angular_damping
    }

    pub(crate) fn biped(&self) -> Option<&Biped> {
        self.0.biped.as_ref()
    }

    /// Per skin joint, a sphere in bind space around every vertex that it weights; a negative radius if none.
    /// Until a [`Character`] supplies a mesh, the spheres hold the capsules.
    pub(crate) fn skin_reach(&self) -> &[(Vec3, f32)] {
        &self.0.skin_reach
    }

    /// A body's joint anchor, or the root's centre.
    pub(crate) fn pivot(&self, body: usize) -> Vec3 {
        let body = &self.bodies()[body];
        body.joint.map_or(body.center, |joint| joint.anchor)
    }

    /// The centre and radius of the capsule end that is furthest from a body's joint.
    pub(crate) fn far_end(&self, body: usize) -> (Vec3, f32) {
        let pivot = self.pivot(body);
        let ends = self.bodies()[body].capsules.iter().flat_map(|c| [(c.a, c.radius), (c.b, c.radius)]);
        ends.max_by(|a, b| a.0.distance(pivot).total_cmp(&b.0.distance(pivot))).unwrap_or((pivot, 0.0))
    }

    /// The bodies from just above `base` up to its descendant `top`.
    pub(crate) fn chain(&self, base: usize, top: usize) -> Vec<usize> {
        let ancestors = std::iter::successors(Some(top), |body| self.bodies()[*body].parent);
        let mut chain: Vec<usize> = ancestors.take_while(|body| *body > base).collect();
        chain.reverse();
        chain
    }

    /// A bit for a body, and for each that hangs from it.
    pub(crate) fn subtree_bits(&self, top: usize) -> u64 {
        let is_below = |bits: u64, body: &Body| body.parent.is_some_and(|parent| bits >> parent & 1 != 0);
        (0..).zip(self.bodies()).fold(1 << top, |bits, (index, body)| bits | u64::from(is_below(bits, body)) << index)
    }

    /// The body that carries a bone.
    pub(crate) fn owner(&self, bone: usize) -> usize {
        self.0.owners[bone]
    }
}
