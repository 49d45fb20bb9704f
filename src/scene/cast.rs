//! The kinds of character in a scene, and the ragdolls that are spawned from them.

use std::path::Path;

use glam::{DVec3, Quat, Vec3};

use super::Scene;
use super::paths::{beside, is_model_or_motion};
use crate::{Character, Clip, Error, Footing, Layers, Mesh, Result, Rig, RootMotion, State};

const PRESETS: [&str; 4] = ["humanoid", "particle-humanoid", "quadruped", "tentacle"];
/// A clip that travels at less than this many heights per second is taken to stand.
const LEAST_PACE: f32 = 0.05;

/// One kind of character, which gets a pool of its own.
#[derive(Clone, Debug)]
pub struct Role {
    pub character: Character,
    /// The clips that the scene plays, each under the name or path by which it was asked for.
    pub clips: Vec<(String, Clip)>,
    /// Face up and face down, as indices into `clips`.
    pub get_up: Option<[usize; 2]>,
    /// Whether the character's own clips were generated, and would have been timed for any other size too.
    pub is_preset: bool,
    pub line: Option<usize>,
}

/// One ragdoll.
#[derive(Clone, Copy, Debug)]
pub struct Actor {
    pub role: usize,
    /// Its size over its role's, and its mass in kg, where they differ from those.
    pub proportions: Option<(f32, f32)>,
    pub position: DVec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub state: State,
    /// An index into its role's clips.
    pub clip: Option<usize>,
    /// The share of the clip that is already played.
    pub phase: f32,
    pub speed: f32,
    pub root_velocity: Vec3,
    /// An index into the scene's routes, and its own offset from that route.
    pub route: Option<(usize, DVec3)>,
    pub assist: f32,
    pub toughness: Option<f32>,
    pub strength: Option<f32>,
    pub footing: Footing,
    pub balance: bool,
    pub auto_recover: bool,
    pub pinned: bool,
    pub tint: Option<[u8; 3]>,
    pub layers: Layers,
    pub line: Option<usize>,
}

impl Actor {
    pub fn new(role: usize, position: DVec3) -> Self {
        Self {
            role,
            proportions: None,
            position,
            rotation: Quat::IDENTITY,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            state: State::Active,
            clip: None,
            phase: 0.0,
            speed: 1.0,
            root_velocity: Vec3::ZERO,
            route: None,
            assist: 1.0,
            toughness: None,
            strength: None,
            footing: Footing::AsClip,
            balance: true,
            auto_recover: false,
            pinned: false,
            tint: None,
            layers: Layers::default(),
            line: None,
        }
    }

    pub fn scale(&self) -> f32 {
        self.proportions.map_or(1.0, |(scale, _)| scale)
    }

    /// Has it play a clip, and travel as that clip walks.
    pub fn performing(self, act: Act) -> Self {
        let phase = if act.loops { self.phase } else { 0.0 };
        Self { clip: Some(act.clip), phase, root_velocity: self.rotation * act.pace * self.speed, ..self }
    }
}

/// A clip of a role, and the velocity in model space at which it walks.
#[derive(Clone, Copy)]
pub struct Act {
    pub clip: usize,
    pub pace: Vec3,
    pub loops: bool,
}

impl Role {
    pub fn new(character: Character) -> Self {
        Self { character, clips: Vec::new(), get_up: None, is_preset: false, line: None }
    }

    /// How fast a clip plays on a ragdoll of `scale` times the role's size.
    pub fn tempo(&self, clip: usize, scale: f32) -> f32 {
        let is_generated = self.is_preset && self.character.clip(&self.clips[clip].0).is_ok();
        if is_generated { scale.sqrt().recip() } else { 1.0 }
    }

    /// The index of a clip, given by its name, or as a file in `folder` with an optional `#NAME`.
    pub fn clip(&mut self, wanted: &str, folder: &Path) -> Result<usize> {
        if let Some(index) = self.clips.iter().position(|(known, _)| known == wanted) {
            return Ok(index);
        }
        let is_file = |file: &str| is_model_or_motion(Path::new(file));
        let parts = wanted.match_indices('#').map(|(at, _)| (&wanted[..at], Some(&wanted[at + 1..])));
        let file = parts.chain([(wanted, None)]).find(|(file, _)| is_file(file));
        let clip = match (self.character.clip(wanted), file) {
            (Err(_), Some((file, name))) => {
                Clip::load(beside(folder, file), name, self.character.rig(), RootMotion::Keep)?
            }
            (own, _) => own?.clone(),
        };
        self.clips.push((wanted.into(), clip));
        Ok(self.clips.len() - 1)
    }

    pub fn act(&mut self, wanted: &str) -> Result<Act> {
        let index = self.clip(wanted, Path::new(""))?;
        let (clip, rig) = (&self.clips[index].1, self.character.rig());
        let pace = clip.ground_velocity(rig);
        // A clip that ends would leave its feet sliding.
        let travels = clip.looping() && pace.length() > LEAST_PACE * rig.height();
        Ok(Act { clip: index, pace: if travels { pace } else { Vec3::ZERO }, loops: clip.looping() })
    }
}

impl Scene {
    pub(super) fn add_role(&mut self, role: Role) -> usize {
        self.roles.push(role);
        self.roles.len() - 1
    }

    /// Has every ragdoll that is not limp play `clip`, if there is one.
    pub(super) fn recast(&mut self, clip: Option<&str>) -> Result<()> {
        let Some(clip) = clip else { return Ok(()) };
        let acts: Vec<Act> = self.roles.iter_mut().map(|role| role.act(clip)).collect::<Result<_>>()?;
        if self.actors.iter().all(|actor| actor.state == State::Limp) {
            self.warnings.push(format!("nobody plays `{clip}`, since every ragdoll is limp"));
        }
        for actor in self.actors.iter_mut().filter(|actor| actor.state != State::Limp) {
            let (act, scale) = (acts[actor.role], actor.scale());
            let pace = act.pace * scale * self.roles[actor.role].tempo(act.clip, scale);
            *actor = actor.performing(Act { pace, ..act });
        }
        Ok(())
    }
}

/// It is painted in greys, on which a tint shows pure.
pub fn grey_mannequin(rig: &Rig) -> Result<Character> {
    let mannequin = Character::mannequin(rig);
    let (mesh, mut parts) = (mannequin.mesh(), mannequin.mesh().parts().to_vec());
    for part in &mut parts {
        let grey = part.color[..3].iter().copied().fold(0.0, f32::max);
        part.color[..3].fill(grey);
    }
    let mesh = Mesh::new(mesh.vertices().into(), mesh.indices().into(), parts, Vec::new())?;
    Character::new(mannequin.rig().clone(), mesh, mannequin.clips().into())
}

/// The rig of a preset at its own size, or `None` for a name that is to be read as a file.
pub fn preset(name: &str) -> Option<Result<Rig>> {
    match name {
        "humanoid" => Some(Rig::humanoid(70.0, 1.0)),
        "particle-humanoid" => Some(Rig::particle_humanoid(70.0, 1.0)),
        "quadruped" => Some(Rig::quadruped(30.0, 1.0)),
        "tentacle" => Some(Rig::tentacle(60.0, 1.0)),
        _ if Path::new(name).extension().is_none() => Some(Err(Error::unknown_name("rig", name, PRESETS))),
        _ => None,
    }
}

/// The offset of one of `count` places on a square grid that is centred on the origin, X varying fastest.
pub fn grid_place(index: u32, count: u32, spacing: f64) -> DVec3 {
    let columns = grid_columns(count);
    let centred = |index: u32, count: u32| (f64::from(index) - 0.5 * f64::from(count - 1)) * spacing;
    DVec3::new(centred(index % columns, columns), 0.0, centred(index / columns, count.div_ceil(columns)))
}

pub fn grid_columns(count: u32) -> u32 {
    f64::from(count).sqrt().ceil() as u32
}
