//! The one place where a description is checked and becomes a [`Rig`].

use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec3};

use super::anatomy::{REFERENCE_HEIGHT, REFERENCE_MASS};
use super::body::BoneRef;
use super::bones::{assign_bones, capsule_reach, generate_skeleton};
use super::{Biped, Body, BodyBuilder, Capsule, PropKind, Rig, RigData, gains, inertia};
use crate::{Error, Result, Skeleton, Skin};

/// The density of bodies whose mass is not given, in kg/m³.
const DENSITY: f32 = 1000.0;
/// The least principal inertia at the reference mass and height, in kg·m².
const INERTIA_FLOOR: f32 = 0.01;

/// The description of a [`Rig`]. Nothing is checked until [`build`](Self::build).
///
/// ```
/// use sinew::{Body, Joint, Rig};
///
/// let elbow = Joint::hinge([0.0, 0.5, 0.0], [1.0, 0.0, 0.0], 0.0, 2.5);
/// let rig = Rig::builder()
///     .body(Body::builder("base").capsule([0.0, 0.1, 0.0], [0.0, 0.4, 0.0], 0.1))
///     .body(Body::builder("arm").capsule([0.0, 0.55, 0.0], [0.0, 0.95, 0.0], 0.05).attach("base", elbow))
///     .mass(12.0)
///     .build()?;
/// assert_eq!(rig.find_body("arm")?, 1);
/// # Ok::<(), sinew::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RigBuilder {
    pub(crate) bodies: Vec<BodyBuilder>,
    skeleton: Option<Skeleton>,
    generated_skeleton: bool,
    skin: Option<Skin>,
    skin_reach: Option<Vec<(Vec3, f32)>>,
    pub(crate) owners: Vec<(usize, String)>,
    described_height: Option<f32>,
    size: Option<Size>,
    mass: Option<f32>,
    limb_thickness: Option<f32>,
    friction: Option<f32>,
    restitution: Option<f32>,
    linear_damping: Option<f32>,
    angular_damping: Option<f32>,
    joint_friction: Option<f32>,
    /// The particle rig that is described, in place of bodies.
    particles: Option<Rig>,
    pub(super) prop: Option<PropKind>,
}

#[derive(Clone, Copy, Debug)]
enum Size {
    Scale(f32),
    Height(f32),
}

impl RigBuilder {
    /// Adds a body. Bodies may come in any order.
    pub fn body(mut self, body: BodyBuilder) -> Self {
        self.forget_generated_skeleton();
        self.bodies.push(body);
        self
    }

    /// Ties the bodies to this skeleton. Without one, each body gets a bone of the same name at its joint.
    pub fn skeleton(self, skeleton: Skeleton) -> Self {
        Self { skeleton: Some(skeleton), generated_skeleton: false, ..self }
    }

    /// Sets the skinning palette's entries. The default is one per body, for a mesh in model space at rest.
    pub fn skin(self, skin: Skin) -> Self {
        Self { skin: Some(skin), skin_reach: None, ..self }
    }

    /// Sets the total mass, in kg, keeping the bodies' shares. If every body has a mass of its own, the joints' gains
    /// change in proportion.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Multiplies every length, about the origin, and the gains to match. Given masses stay as they are.
    /// It replaces an earlier [`height`](Self::height).
    pub fn scale(self, factor: f32) -> Self {
        Self { size: Some(Size::Scale(factor)), ..self }
    }

    /// [Scales](Self::scale) the rig to this rest height, in metres.
    pub fn height(self, height: f32) -> Self {
        Self { size: Some(Size::Height(height)), ..self }
    }

    /// Multiplies every capsule's radius. Soles stay on the ground.
    pub fn limb_thickness(self, factor: f32) -> Self {
        Self { limb_thickness: Some(factor), ..self }
    }

    /// Sets the coefficient of friction. The default is the world's.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction: Some(friction), ..self }
    }

    /// Sets the coefficient of restitution, from 0 to 1. The default is the world's.
    pub fn restitution(self, restitution: f32) -> Self {
        Self { restitution: Some(restitution), ..self }
    }

    /// Sets the share of linear velocity lost per second. The default is 0.02.
    pub fn linear_damping(self, damping: f32) -> Self {
        Self { linear_damping: Some(damping), ..self }
    }

    /// Sets the share of angular velocity lost per second. The default is 0.15.
    pub fn angular_damping(self, damping: f32) -> Self {
        Self { angular_damping: Some(damping), ..self }
    }

    /// Sets every joint's dry friction, in N·m. The default is 2 at 70 kg and 1.8 m, and scales with the rig.
    pub fn joint_friction(self, torque: f32) -> Self {
        Self { joint_friction: Some(torque), ..self }
    }

    /// Lets the named body carry a bone and its descendants, in place of the body of the bone's nearest ancestor.
    pub(crate) fn owner(mut self, bone: usize, body: impl Into<String>) -> Self {
        self.owners.push((bone, body.into()));
        self
    }

    /// Says how tall the rig is as described, where its mesh tells that better than its capsules.
    pub(crate) fn described_height(self, height: f32) -> Self {
        Self { described_height: Some(height), ..self }
    }

    /// A generated skeleton has one bone per body, so another is needed when bodies come or go.
    fn forget_generated_skeleton(&mut self) {
        if std::mem::take(&mut self.generated_skeleton) {
            (self.skeleton, self.skin, self.skin_reach) = (None, None, None);
            self.described_height = None;
            self.owners.clear();
            self.bodies.iter_mut().for_each(|body| body.bone = None);
        }
    }

    #[cfg(feature = "import")]
    pub(crate) fn clear_bodies(&mut self) {
        self.forget_generated_skeleton();
        self.bodies.clear();
    }

    /// Removes a body. Its parent takes its mass and its children.
    #[cfg(feature = "import")]
    pub(crate) fn remove_body(&mut self, index: usize) -> Result<()> {
        let Some((heir, _)) = self.bodies[index].parent.clone() else {
            return Err(body_fault(&self.bodies[index].name, "the root cannot be removed"));
        };
        self.forget_generated_skeleton();
        let removed = self.bodies.remove(index);
        for body in &mut self.bodies {
            if body.name == heir {
                body.mass = body.mass.map(|mass| mass + removed.mass.unwrap_or_default());
            }
            if let Some((parent, _)) = body.parent.as_mut().filter(|(parent, _)| *parent == removed.name) {
                parent.clone_from(&heir);
            }
        }
        Ok(())
    }

    pub(super) fn describing(rig: &Rig) -> Self {
        if rig.particles().is_some() {
            return Self { particles: Some(rig.clone()), friction: rig.friction(), ..Self::default() };
        }
        let data = &*rig.0;
        let name = |body: usize| data.bodies[body].name.clone();
        let bodies = data.bodies.iter().map(|body| BodyBuilder {
            name: body.name.clone(),
            parent: body.parent.map(name).zip(body.joint),
            bone: Some(BoneRef::Index(body.bone)),
            mass: Some(body.mass),
            capsules: body.capsules.clone(),
        });
        let overridden = (0..data.skeleton.len()).filter(|&bone| {
            let inherited = data.skeleton.parent(bone).map_or(0, |parent| data.owners[parent]);
            data.owners[bone] != inherited && data.bodies[data.owners[bone]].bone != bone
        });
        Self {
            bodies: bodies.collect(),
            skeleton: Some(data.skeleton.clone()),
            generated_skeleton: data.generated_skeleton,
            skin: Some(data.skin.clone()),
            skin_reach: Some(data.skin_reach.clone()),
            owners: overridden.map(|bone| (bone, name(data.owners[bone]))).collect(),
            described_height: Some(data.height),
            friction: data.friction,
            restitution: data.restitution,
            linear_damping: Some(data.linear_damping),
            angular_damping: Some(data.angular_damping),
            prop: data.prop,
            ..Self::default()
        }
    }

    /// Checks the description and makes the rig.
    ///
    /// # Errors
    /// The bodies are not one tree of at most 64, a name repeats or is unknown, or a number is not finite or out of
    /// range. The error names the body at fault.
    pub fn build(self) -> Result<Rig> {
        self.check_settings()?;
        if let Some(rig) = &self.particles {
            return self.build_particles(rig);
        }
        let order = self.depth_first_order()?;
        let described: Vec<&BodyBuilder> = order.iter().map(|index| &self.bodies[*index]).collect();
        described.iter().try_for_each(|body| check_body(body))?;

        let (low, high) = Capsule::bounds(described.iter().flat_map(|body| &body.capsules));
        let described_height = self.described_height.unwrap_or(high.y - low.y);
        let (scale, height) = match self.size {
            Some(Size::Scale(factor)) => (factor, described_height * factor),
            Some(Size::Height(height)) => (height / described_height, height),
            None => (1.0, described_height),
        };
        let mut bodies = self.shape_bodies(&described, scale, (low, high));
        let mass = self.weigh_bodies(&described, &mut bodies, scale)?;
        self.prop.map_or(Ok(()), |prop| prop.apply(&mut bodies, height))?;

        let skeleton = match &self.skeleton {
            Some(skeleton) => {
                let skeleton = skeleton.with_root(Affine3A::from_scale(Vec3::splat(scale)) * skeleton.root())?;
                assign_bones(&described, &mut bodies, &skeleton)?;
                skeleton
            }
            None => generate_skeleton(&described, &bodies)?,
        };
        let skin = self.checked_skin(&bodies, &skeleton)?;
        Ok(Rig(Arc::new(RigData {
            skin_reach: self.skin_reach.clone().unwrap_or_else(|| capsule_reach(&bodies, &skeleton, &skin)),
            owners: self.bone_owners(&bodies, &skeleton)?,
            biped: Biped::recognise(&bodies),
            particles: None,
            prop: self.prop,
            generated_skeleton: self.generated_skeleton || self.skeleton.is_none(),
            bodies,
            skeleton,
            skin,
            mass,
            height,
            friction: self.friction,
            restitution: self.restitution,
            linear_damping: self.linear_damping.unwrap_or(0.02),
            angular_damping: self.angular_damping.unwrap_or(0.15),
        })))
    }

    fn build_particles(&self, rig: &Rig) -> Result<Rig> {
        let changes = [
            ("bodies, skeleton or skin", !self.bodies.is_empty() || self.skeleton.is_some() || self.skin.is_some()),
            ("limb thickness", self.limb_thickness.is_some()),
            ("restitution", self.restitution.is_some_and(|restitution| restitution > 0.0)),
            ("damping", self.linear_damping.or(self.angular_damping).is_some()),
            ("joint friction", self.joint_friction.is_some()),
        ];
        if let Some((what, _)) = changes.into_iter().find(|(_, is_changed)| *is_changed) {
            return Err(Error::invalid(what, "a particle rig can be given only a size, a mass and a friction"));
        }
        let scale = self.size.map_or(1.0, |size| match size {
            Size::Scale(factor) => factor,
            Size::Height(height) => height / rig.height(),
        });
        rig.clone().with_friction(self.friction).resized_particles(scale, self.mass.unwrap_or(rig.mass()), false)
    }

    fn check_settings(&self) -> Result<()> {
        let size = match self.size {
            Some(Size::Scale(factor)) => ("scale", Some(factor)),
            Some(Size::Height(height)) => ("height", Some(height)),
            None => ("scale", None),
        };
        for (what, value) in [size, ("mass", self.mass), ("limb thickness", self.limb_thickness)] {
            if let Some(value) = value.filter(|value| !is_positive(*value)) {
                return Err(Error::invalid(what, format!("it is {value}, but must be finite and above zero")));
            }
        }
        for (what, value) in [
            ("friction", self.friction),
            ("restitution", self.restitution),
            ("linear damping", self.linear_damping),
            ("angular damping", self.angular_damping),
            ("joint friction", self.joint_friction),
        ] {
            if let Some(value) = value.filter(|value| !(value.is_finite() && *value >= 0.0)) {
                return Err(Error::invalid(what, format!("it is {value}, but must be finite and not negative")));
            }
        }
        if self.prop.is_some() && self.limb_thickness.is_some() {
            return Err(Error::invalid("limb thickness", "a prop has no limbs"));
        }
        match self.restitution {
            Some(value) if value > 1.0 => Err(Error::invalid("restitution", format!("it is {value}, but at most 1"))),
            _ => Ok(()),
        }
    }

    /// Indices into `self.bodies`, parents first and siblings in the order given.
    fn depth_first_order(&self) -> Result<Vec<usize>> {
        let count = self.bodies.len();
        if count == 0 || count > Rig::MAX_BODIES {
            return Err(Error::invalid("rig", format!("it has {count} bodies, but needs 1 to {}", Rig::MAX_BODIES)));
        }
        let names: Vec<&str> = self.bodies.iter().map(|body| body.name.as_str()).collect();
        let mut parents: Vec<Option<usize>> = Vec::new();
        for (index, body) in self.bodies.iter().enumerate() {
            if body.name.is_empty() {
                return Err(Error::invalid(format!("body {index}"), "its name is empty"));
            }
            if names[..index].contains(&names[index]) {
                return Err(body_fault(&body.name, "two bodies have this name"));
            }
            let find = |(parent, _): &(String, _)| {
                let found = names.iter().position(|name| name == parent);
                found.ok_or_else(|| Error::unknown_name("parent body", parent, &names))
            };
            parents.push(body.parent.as_ref().map(find).transpose()?);
        }
        let mut pending: Vec<usize> = (0..count).filter(|body| parents[*body].is_none()).collect();
        if let [first, second, ..] = pending[..] {
            let why = format!("`{}` and `{}` both lack a parent, but a rig has one root", names[first], names[second]);
            return Err(Error::invalid("rig", why));
        }
        let mut order = Vec::new();
        while let Some(body) = pending.pop() {
            order.push(body);
            pending.extend((0..count).rev().filter(|child| parents[*child] == Some(body)));
        }
        if let Some(unreached) = (0..count).find(|body| !order.contains(body)) {
            let in_cycle = (0..count).fold(unreached, |body, _| parents[body].unwrap_or(body));
            return Err(body_fault(names[in_cycle], "it is its own ancestor: the parents form a cycle"));
        }
        Ok(order)
    }

    /// Bodies with their final capsules, and no mass or joint yet.
    fn shape_bodies(&self, described: &[&BodyBuilder], scale: f32, (low, high): (Vec3, Vec3)) -> Vec<Body> {
        let sole_height = low.y + 0.002 * (high.y - low.y);
        let shape = |capsule: &Capsule| {
            let radius = capsule.radius * self.limb_thickness.unwrap_or(1.0);
            let place = |end: Vec3| match self.limb_thickness {
                None => end,
                Some(_) if end.y - capsule.radius < sole_height => end.with_y(end.y + radius - capsule.radius),
                Some(_) => end.with_y(end.y.max(low.y + radius)),
            };
            Capsule { a: place(capsule.a) * scale, b: place(capsule.b) * scale, radius: radius * scale }
        };
        let index_of = |(name, _): &(String, _)| described.iter().position(|body| body.name == *name);
        let bodies = described.iter().enumerate().map(|(index, body)| {
            let capsules: Vec<Capsule> = body.capsules.iter().map(shape).collect();
            Body {
                name: body.name.clone(),
                parent: body.parent.as_ref().and_then(index_of),
                bone: index,
                mass: 0.0,
                center: inertia::center(&capsules),
                inertia: Mat3::ZERO,
                capsules,
                joint: None,
            }
        });
        bodies.collect()
    }

    /// Gives the bodies their masses, inertias and joints, and returns the total mass.
    fn weigh_bodies(&self, described: &[&BodyBuilder], bodies: &mut [Body], scale: f32) -> Result<f32> {
        let volume = |body: &Body| body.capsules.iter().map(Capsule::volume).sum::<f32>();
        let given: f32 = described.iter().filter_map(|body| body.mass).sum();
        let unweighed: f32 =
            described.iter().zip(&*bodies).filter(|(body, _)| body.mass.is_none()).map(|(_, body)| volume(body)).sum();
        // Bodies without a mass share what the others leave of the total.
        let (density, factor) = match self.mass {
            None => (DENSITY, 1.0),
            Some(total) if described.iter().all(|body| body.mass.is_some()) => (DENSITY, total / given),
            Some(total) if total > given => ((total - given) / unweighed, 1.0),
            Some(total) => {
                let why =
                    format!("it is {total} kg, but {given} kg is given to some bodies, leaving none for the rest");
                return Err(Error::invalid("mass", why));
            }
        };
        let mass = self.mass.unwrap_or(given + unweighed * density);
        let (low, high) = Capsule::bounds(bodies.iter().flat_map(Body::capsules));
        let size = (high - low).max_element();
        let floor = INERTIA_FLOOR * (mass / REFERENCE_MASS) * (size / REFERENCE_HEIGHT).powi(2);
        for (body, described) in bodies.iter_mut().zip(described) {
            body.mass = described.mass.map_or(volume(body) * density, |mass| mass * factor);
            body.inertia = inertia::tensor(&body.capsules, body.mass, floor);
            if !is_positive(body.mass) || !body.center.is_finite() || !is_positive(body.inertia.determinant()) {
                return Err(body_fault(&body.name, "its size or mass is too large or too small to simulate"));
            }
            body.joint = described.parent.as_ref().map(|(_, joint)| {
                let mut joint = joint.scaled(scale, factor);
                joint.axis.get_or_insert((body.center - joint.anchor).normalize_or(Vec3::Y));
                joint.friction = self.joint_friction.or(joint.friction);
                joint
            });
        }
        gains::derive(bodies, size);
        // Scaling and derived values can overflow, or turn an axis onto the swing axis.
        for body in &*bodies {
            body.joint.iter().try_for_each(|joint| joint.validate()).map_err(|why| joint_fault(&body.name, why))?;
        }
        Ok(mass)
    }

    fn checked_skin(&self, bodies: &[Body], skeleton: &Skeleton) -> Result<Skin> {
        let Some(skin) = &self.skin else { return Skin::at_rest(skeleton, bodies.iter().map(Body::bone)) };
        match skin.joints().iter().position(|joint| joint.bone >= skeleton.len()) {
            Some(joint) => {
                let why = format!("it follows bone {}, but there are {}", skin.joints()[joint].bone, skeleton.len());
                Err(Error::invalid(format!("skin joint {joint}"), why))
            }
            None => Ok(skin.clone()),
        }
    }

    fn bone_owners(&self, bodies: &[Body], skeleton: &Skeleton) -> Result<Vec<usize>> {
        let mut owners: Vec<usize> = Vec::with_capacity(skeleton.len());
        for bone in 0..skeleton.len() {
            let chosen = self.owners.iter().rev().find(|(owned, _)| *owned == bone).map(|(_, name)| {
                let found = bodies.iter().position(|body| body.name == *name);
                found.ok_or_else(|| Error::unknown_name("body", name, bodies.iter().map(Body::name)))
            });
            let own = bodies.iter().position(|body| body.bone == bone);
            let inherited = skeleton.parent(bone).map_or(0, |parent| owners[parent]);
            owners.push(own.or(chosen.transpose()?).unwrap_or(inherited));
        }
        Ok(owners)
    }
}

fn is_positive(value: f32) -> bool {
    value.is_finite() && value > 0.0
}

pub(super) fn body_fault(name: &str, why: impl Into<String>) -> Error {
    Error::invalid(format!("body `{name}`"), why)
}

fn joint_fault(name: &str, why: String) -> Error {
    Error::invalid(format!("joint of body `{name}`"), why)
}

fn check_body(body: &BodyBuilder) -> Result<()> {
    let fault = |why: String| Err(body_fault(&body.name, why));
    if body.capsules.is_empty() || body.capsules.len() > Body::MAX_CAPSULES {
        return fault(format!("it has {} capsules, but needs 1 to {}", body.capsules.len(), Body::MAX_CAPSULES));
    }
    for Capsule { a, b, radius } in &body.capsules {
        if !a.is_finite() || !b.is_finite() {
            return fault("the end of a capsule is not finite".into());
        }
        if !is_positive(*radius) {
            return fault(format!("a capsule's radius is {radius}, but must be finite and above zero"));
        }
    }
    if let Some(mass) = body.mass.filter(|mass| !is_positive(*mass)) {
        return fault(format!("its mass is {mass}, but must be finite and above zero"));
    }
    body.parent.iter().try_for_each(|(_, joint)| joint.validate()).map_err(|why| joint_fault(&body.name, why))
}
