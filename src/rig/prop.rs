//! Props: boxes, spheres and capsules with mass, as rigs of one body.

use glam::{Mat3, Vec3};

use super::{Body, Capsule, Rig, RigBuilder};
use crate::sim::check;
use crate::{Error, Result, Vector};

/// A box's edges are rounded by this share of its least half extent, and by no more than `MOST_ROUNDING` metres.
const ROUNDING_SHARE: f32 = 0.2;
const MOST_ROUNDING: f32 = 0.01;
/// In metres. Less would be lost in the solver's tolerances, and more would not fit a grid cell.
const HALF_EXTENTS: std::ops::RangeInclusive<f32> = 1e-3..=100.0;
const MASSES: std::ops::RangeInclusive<f32> = 1e-3..=1e6;

/// The description of a kind of prop. Its [rig](Self::rig) has one body, centred on the origin, and each prop is a
/// ragdoll of that rig. Nothing is checked before then.
///
/// ```
/// let rig = sinew::Prop::cuboid([0.25, 0.25, 0.25], 12.0).friction(0.6).rig()?;
/// assert!(rig.is_prop());
/// # Ok::<(), sinew::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Prop {
    form: Form,
    mass: f32,
    inertia: Option<Vec3>,
    friction: Option<f32>,
    restitution: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Cuboid(Vec3),
    /// The radius, and half the length of the straight part.
    Capsule(f32, f32),
}

/// What a rig keeps of being a prop. It holds at any size and mass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PropKind {
    /// Whether its capsules are four parallel edges of a box.
    pub is_box: bool,
    /// The principal moments of inertia, over the mass and the square of the height.
    gyration: Option<Vec3>,
}

impl Prop {
    /// A box of `mass` kg.
    pub fn cuboid(half_extents: impl Into<Vector>, mass: f32) -> Self {
        Self { form: Form::Cuboid(half_extents.into().0), mass, inertia: None, friction: None, restitution: None }
    }

    /// A sphere of `mass` kg.
    pub fn sphere(radius: f32, mass: f32) -> Self {
        Self::capsule(radius, 0.0, mass)
    }

    /// A capsule of `mass` kg along Y, whose straight part is twice `half_length` long.
    pub fn capsule(radius: f32, half_length: f32, mass: f32) -> Self {
        Self { form: Form::Capsule(radius, half_length), ..Self::cuboid(Vec3::ZERO, mass) }
    }

    /// Sets its moments of inertia about its own X, Y and Z, in kg·m². By default it is solid and of one density.
    pub fn inertia(self, moments: impl Into<Vector>) -> Self {
        Self { inertia: Some(moments.into().0), ..self }
    }

    /// Sets its friction, in place of the world's.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction: Some(friction), ..self }
    }

    /// Sets its restitution, in place of the world's.
    pub fn restitution(self, restitution: f32) -> Self {
        Self { restitution: Some(restitution), ..self }
    }

    /// Checks the description, and makes the rig to [add](crate::World::add_rig) and to spawn props of.
    /// [`Character::mannequin`](crate::Character::mannequin) gives it a mesh.
    ///
    /// # Errors
    /// The mass is not between a gram and a thousand tonnes, a size is not between a millimetre and 100 m, or another
    /// number cannot be used.
    pub fn rig(self) -> Result<Rig> {
        let mass = check::within("mass of a prop", self.mass, MASSES)?;
        let (name, capsules, solid) = match self.form {
            Form::Cuboid(half) => {
                for extent in half.to_array() {
                    check::within("half extent of a prop", extent, HALF_EXTENTS)?;
                }
                let squares = half * half;
                ("box", edges(half).into(), Some((squares.element_sum() - squares) * (mass / 3.0)))
            }
            Form::Capsule(radius, half_length) => {
                check::within("radius of a prop", radius, HALF_EXTENTS)?;
                let end = Vec3::Y * check::within("half length of a prop", half_length, 0.0..=*HALF_EXTENTS.end())?;
                (if half_length == 0.0 { "sphere" } else { "capsule" }, vec![Capsule { a: -end, b: end, radius }], None)
            }
        };
        for moment in self.inertia.iter().flat_map(Vec3::to_array) {
            check::positive("inertia of a prop", moment)?;
        }
        let height = 2.0 * Capsule::bounds(&capsules).1.y;
        let gyration = self.inertia.or(solid).map(|moments| moments / (mass * height * height));
        let body = capsules.iter().fold(Body::builder(name), |body, c| body.capsule(c.a, c.b, c.radius));
        let mut builder = Rig::builder().body(body).mass(mass).linear_damping(0.0);
        builder = self.friction.into_iter().fold(builder, RigBuilder::friction);
        builder = self.restitution.into_iter().fold(builder, RigBuilder::restitution);
        builder.prop = Some(PropKind { is_box: solid.is_some(), gyration });
        builder.build()
    }
}

/// The four edges along the longest axis, in order around it.
fn edges(half: Vec3) -> [Capsule; 4] {
    let radius = (ROUNDING_SHARE * half.min_element()).min(MOST_ROUNDING);
    let [along, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(half.max_position() + turn) % 3] * (half - radius));
    [u + v, u - v, -u - v, v - u].map(|middle| Capsule { a: middle - along, b: middle + along, radius })
}

impl PropKind {
    /// Gives the one body of a rig that is `height` tall the prop's own inertia.
    pub(super) fn apply(self, bodies: &mut [Body], height: f32) -> Result<()> {
        let [body] = bodies else { return Err(Error::invalid("prop", "it cannot have more bodies")) };
        body.center = Vec3::ZERO;
        if let Some(gyration) = self.gyration {
            body.inertia = Mat3::from_diagonal(gyration * (body.mass * height * height));
        }
        if !body.inertia.determinant().is_normal() {
            return Err(Error::invalid("inertia of a prop", "it is too large or too small to simulate"));
        }
        Ok(())
    }
}

impl Rig {
    /// Whether it was made from a [`Prop`].
    pub fn is_prop(&self) -> bool {
        self.0.prop.is_some()
    }

    /// The half extents of a prop that is a box.
    pub(crate) fn box_extents(&self) -> Option<Vec3> {
        self.0.prop.filter(|prop| prop.is_box).map(|_| Capsule::bounds(self.bodies()[0].capsules()).1)
    }
}
