//! A mesh generated from a rig's own capsules, for characters that have no file.

mod figure;
mod loft;

use loft::{Lofts, Paint};

use crate::{Body, Capsule, Character, Clip, Particles, Result, Rig, Skin};

const ROUND_PROP_SIDES: u32 = 20;

impl Character {
    /// A character for any rig. A biped gets a smooth mannequin of about 2,500 triangles and the clips `idle`, `walk`,
    /// `run`, `get_up_face_up` and `get_up_face_down`. A [prop](crate::Prop) is drawn as its shape. Anything else is
    /// drawn as its capsules and has no clips.
    /// A particle rig looks like the humanoid that it was derived from, or else is drawn as spheres and sticks.
    ///
    /// The character's rig is `rig` with one skin joint per body.
    pub fn mannequin(rig: &Rig) -> Self {
        build(rig).expect("a rig that passed the builder is finite, and its bodies' bones can be inverted")
    }
}

fn spheres_and_sticks(rig: &Rig, particles: &Particles) -> Result<Character> {
    let spheres: Vec<Capsule> = rig.bodies().iter().map(|body| body.capsules()[0]).collect();
    let sticks = particles.distance_limits().iter().filter(|limit| limit.is_stick()).map(|limit| {
        let [first, second] = limit.vertices.map(|vertex| spheres[vertex]);
        (Capsule { a: first.a, b: second.a, radius: 0.3 * first.radius.min(second.radius) }, Paint::Skin, 6)
    });
    let mut lofts = Lofts::default();
    let shapes = spheres.iter().map(|&sphere| (sphere, Paint::Shirt, 12)).chain(sticks);
    shapes.enumerate().for_each(|(bone, (capsule, paint, sides))| lofts.add_capsule(&capsule, bone, paint, sides));
    Character::new(rig.clone().with_stick_bones()?, lofts.finish()?, Vec::new())
}

fn build(rig: &Rig) -> Result<Character> {
    if let Some(particles) = rig.particles() {
        let derived = |source: &Rig| {
            let character = build(source)?;
            character.with_rig(character.rig().to_particles()?.with_friction(rig.friction()))
        };
        return particles.source.as_ref().map_or_else(|| spheres_and_sticks(rig, particles), derived);
    }
    let mut lofts = Lofts::default();
    let mut covered = rig.biped().map(|biped| figure::add(&mut lofts, rig, biped)).unwrap_or_default();
    if rig.is_prop() {
        match rig.box_extents() {
            Some(half) => lofts.add_box(half),
            None => lofts.add_capsule(&rig.bodies()[0].capsules()[0], 0, Paint::Shoes, ROUND_PROP_SIDES),
        }
        covered.push(0);
    }
    let sides = if rig.bodies().len() > 24 { 8 } else { 12 };
    for (index, body) in rig.bodies().iter().enumerate().filter(|(index, _)| !covered.contains(index)) {
        let depth = std::iter::successors(body.parent(), |body| rig.bodies()[*body].parent()).count();
        let paint = if depth.is_multiple_of(2) { Paint::Shirt } else { Paint::Skin };
        body.capsules().iter().for_each(|capsule| lofts.add_capsule(capsule, index, paint, sides));
    }
    let generators = [Clip::idle, Clip::walk, Clip::run, Clip::get_up_face_up, Clip::get_up_face_down];
    let clips = generators.iter().filter_map(|generate| generate(rig).ok()).collect();
    let mut rig = rig.clone();
    let skin = Skin::at_rest(rig.skeleton(), rig.bodies().iter().map(Body::bone))?;
    std::sync::Arc::make_mut(&mut rig.0).skin = skin;
    Character::new(rig, lofts.finish()?, clips)
}
