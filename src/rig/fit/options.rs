//! What a caller may choose about a fit.

use crate::{Error, Result, Rig, Skeleton};

/// Choices for [`Character::fit`](crate::Character::fit). The defaults suit most characters.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct FitOptions {
    pub(crate) root: Option<String>,
    pub(crate) max_bodies: Option<usize>,
    pub(crate) mass: Option<f32>,
    pub(crate) height: Option<f32>,
    pub(crate) limb_thickness: Option<f32>,
    pub(crate) never_infers: bool,
    pub(crate) has_solid_weapons: bool,
}

impl FitOptions {
    /// Fits only this bone and those below it.
    pub fn root(self, bone: impl Into<String>) -> Self {
        Self { root: Some(bone.into()), ..self }
    }

    /// Sets the most bodies to use, from 1 to 64. The default is 24.
    ///
    /// A humanoid uses at most 15. It gives up its neck and then its spine, and below 13 is fitted like any creature.
    pub fn max_bodies(self, count: usize) -> Self {
        Self { max_bodies: Some(count), ..self }
    }

    /// Sets the total mass, in kg.
    ///
    /// By default a humanoid of 1.4 to 2 m has 70 kg, and others scale with the cube of their height from the nearer of
    /// those. Other creatures have the density of water.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Scales the character to this rest height, in metres. By default it keeps its size.
    pub fn height(self, height: f32) -> Self {
        Self { height: Some(height), ..self }
    }

    /// Multiplies every fitted capsule's radius.
    pub fn limb_thickness(self, factor: f32) -> Self {
        Self { limb_thickness: Some(factor), ..self }
    }

    /// Sets whether a biped without hand or foot bones, or with a flat hierarchy, is made a humanoid. By default it is.
    ///
    /// Otherwise it is fitted like any creature, as in version 0.1.
    pub fn infer_humanoid(self, infer: bool) -> Self {
        Self { never_infers: !infer, ..self }
    }

    /// Sets whether the weapons and shields that a humanoid carries collide. By default they are only drawn.
    ///
    /// What is in a hand then gets a body of its own, `weapon_l` or `weapon_r`, which turns at the wrist.
    pub fn solid_weapons(self, solid: bool) -> Self {
        Self { has_solid_weapons: solid, ..self }
    }

    pub(super) fn allows_humanoid(&self) -> bool {
        self.max_bodies.is_none_or(|most| most >= super::humanoid::FEWEST_BODIES)
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (what, value) in [("mass", self.mass), ("height", self.height), ("limb thickness", self.limb_thickness)] {
            if let Some(value) = value.filter(|value| !(value.is_normal() && *value > 0.0)) {
                return Err(Error::invalid(what, format!("it is {value}, but must be finite and above zero")));
            }
        }
        match self.max_bodies {
            Some(count) if !(1..=Rig::MAX_BODIES).contains(&count) => {
                Err(Error::invalid("body budget", format!("it is {count}, but must be 1 to {}", Rig::MAX_BODIES)))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn root_bone(&self, skeleton: &Skeleton) -> Result<Option<usize>> {
        let names = (0..skeleton.len()).map(|bone| skeleton.name(bone));
        let find = |name: &String| skeleton.find(name).ok_or_else(|| Error::unknown_name("bone", name, names));
        self.root.as_ref().map(find).transpose()
    }
}
