//! A mesh generated from a rig's own capsules, for characters that have no file.

mod figure;
mod loft;

use loft::{Lofts, Paint};

use crate::{Body, Character, Clip, Result, Rig, Skin};

impl Character {
    /// A character for any rig. A biped gets a smooth mannequin of about 2,500 triangles and the clips `idle`, `walk`,
    /// `run`, `get_up_face_up` and `get_up_face_down`. Anything else is drawn as its capsules and has no clips.
    ///
    /// The character's rig is `rig` with one skin joint per body.
    pub fn mannequin(rig: &Rig) -> Self {
        build(rig).expect("a rig that passed the builder is finite, and its bodies' bones can be inverted")
    }
}

fn build(rig: &Rig) -> Result<Character> {
    let mut lofts = Lofts::default();
    let covered = rig.biped().map(|biped| figure::add(&mut lofts, rig, biped)).unwrap_or_default();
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
