//! Where a bone is in the outputs.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4};

use super::Rig;
use crate::anim::is_invertible;
use crate::sim::bake::clip::decomposed;
use crate::{Error, Result};

/// Tells where one bone of a rig is in its [`Outputs`](crate::Outputs), for hanging things from it. It is `SinewSocket`
/// in WGSL, so copy it into a buffer for `sinew_socket`, or give it to [`BoneReading::socket`](crate::BoneReading::socket).
///
/// The frame that either returns has the bone's position and axes, and is in metres whatever scale the bone has at rest.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Socket {
    /// The rows of the bone's frame in that of the joint's vertices, or failing that of the body.
    place: [[f32; 4]; 3],
    joint: u32,
    body: u32,
    padding: [u32; 2],
}

/// What moves a bone: an entry of the palette if there is one, and the body that carries both.
pub(crate) struct Mount {
    pub joint: Option<usize>,
    pub body: usize,
    /// The bone's frame in that of the joint's bone, or of the body. Neither has a scale.
    pub place: Affine3A,
}

fn unscaled(matrix: &Affine3A) -> Affine3A {
    let transform = decomposed(matrix);
    Affine3A::from_rotation_translation(transform.rotation, transform.translation)
}

impl Socket {
    pub(crate) fn place(&self) -> Affine3A {
        Affine3A::from_cols_array(&std::array::from_fn(|k| self.place[k % 3][k / 3]))
    }

    /// Its entry of the palette if that is below the count of those, and its body.
    pub(crate) fn carriers(&self) -> (usize, usize) {
        (self.joint as usize, self.body as usize)
    }
}

impl Rig {
    /// The socket of the bone with this name. A bone that moves no skin and no body keeps its rest pose on its parent.
    ///
    /// # Errors
    /// There is no such bone, or nothing of a particle rig moves it.
    pub fn socket(&self, bone: &str) -> Result<Socket> {
        let (mount, skeleton) = (self.mount(bone)?, self.skeleton());
        let mut place = mount.place;
        if let Some(joint) = mount.joint.map(|joint| self.skin().joints()[joint]) {
            let rest = skeleton.model_pose(skeleton.rest())[joint.bone];
            place = (rest * joint.inverse_bind).inverse() * unscaled(&rest) * place;
        }
        let [x, y, z, _] = Mat4::from(place).transpose().to_cols_array_2d();
        let joint = mount.joint.map_or(u32::MAX, |joint| joint as u32);
        Ok(Socket { place: [x, y, z], joint, body: mount.body as u32, padding: [0; 2] })
    }

    pub(crate) fn mount(&self, name: &str) -> Result<Mount> {
        let (skeleton, joints) = (self.skeleton(), self.skin().joints());
        let unknown = || Error::unknown_name("bone", name, (0..skeleton.len()).map(|bone| skeleton.name(bone)));
        let bone = skeleton.find(name).ok_or_else(unknown)?;
        let (rest, is_rigid) = (skeleton.model_pose(skeleton.rest()), self.particles().is_none());
        let body = if is_rigid { self.owner(bone) } else { 0 };
        let entry_of = |above: usize| {
            joints.iter().position(|joint| joint.bone == above && is_invertible(&(rest[above] * joint.inverse_bind)))
        };
        let upward = std::iter::successors(Some(bone), |&below| skeleton.parent(below));
        let joint = upward.take_while(|&above| !is_rigid || self.owner(above) == body).find_map(entry_of);
        let carrier = match joint {
            Some(joint) => unscaled(&rest[joints[joint].bone]),
            None if is_rigid => Affine3A::from_translation(self.bodies()[body].center()),
            None => return Err(Error::invalid(format!("bone `{name}`"), "no particle moves it")),
        };
        Ok(Mount { joint, body, place: carrier.inverse() * unscaled(&rest[bone]) })
    }
}
