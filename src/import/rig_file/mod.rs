//! The rig file: TOML that describes a creature from scratch, or changes a preset or the fit of a model.

mod bodies;
mod schema;
mod write;

use std::ops::Range;
use std::path::Path;

use toml::Spanned;

use super::by_extension::{has_extension, resized};
use super::source::Source;
use super::{ImportOptions, text};
use crate::{Character, Error, Result, Rig, RigBuilder};
use schema::File;

/// The largest file that is read, in bytes. One with 64 bodies has about 50,000.
const MAX_BYTES: u64 = 1 << 20;

pub(super) fn load(path: &Path, options: &ImportOptions) -> Result<Character> {
    let text = text::read(path, MAX_BYTES)?;
    let source = Source::new(path, &text);
    let file = schema::parse(&source)?;
    if file.model.is_none() || options.fit.never_infers {
        return build(&source, &file, options);
    }
    // A file that was written for a creature keeps it, even where a humanoid can be inferred in the model. That fit has
    // other bodies, and stands the model elsewhere.
    let lists_no_biped = file.inherit == Some(false) && file.body.iter().all(|body| body.name.get_ref() != "shin_l");
    let attempt = |infer: bool| build(&source, &file, &options.clone().fit(options.fit.clone().infer_humanoid(infer)));
    attempt(!lists_no_biped).or_else(|error| attempt(lists_no_biped).or(Err(error)))
}

fn build(source: &Source, file: &File, options: &ImportOptions) -> Result<Character> {
    let model = file.model.as_ref().map(|model| load_model(source, file, model, options)).transpose()?;
    let base = match (&model, &file.preset, &file.fit) {
        (Some(_), Some(preset), _) => {
            return Err(source.fault(Some(preset.span()), "give a model or a preset, not both"));
        }
        (Some(model), None, _) => model.rig().to_builder(),
        (None, _, Some(fit)) => return Err(source.fault(Some(fit.span()), "`[fit]` needs a `model` to fit")),
        (None, Some(name), None) => {
            preset(name.get_ref()).map_err(|error| source.fault(Some(name.span()), error))?.to_builder()
        }
        (None, None, None) => Rig::builder(),
    };
    let mut builder = bodies::apply(source, file, base)?;
    for (_, value, set) in settings(file) {
        if let Some(value) = value {
            builder = set(builder, *value.get_ref());
        }
    }
    let rig = builder.build().map_err(|error| source.fault(place_of(&error, file), error))?;
    let rig = resized(&rig, options)?;
    model.map_or_else(|| Ok(Character::mannequin(&rig)), |model| model.with_rig(rig.clone()))
}

fn preset(name: &str) -> Result<Rig> {
    match name {
        "humanoid" => Rig::humanoid(70.0, 1.0),
        "quadruped" => Rig::quadruped(30.0, 1.0),
        "tentacle" => Rig::tentacle(60.0, 1.0),
        _ => Err(Error::unknown_name("preset", name, ["humanoid", "quadruped", "tentacle"])),
    }
}

fn load_model(source: &Source, file: &File, model: &Spanned<String>, caller: &ImportOptions) -> Result<Character> {
    let path = source.path.with_file_name("").join(model.get_ref().replace('\\', "/"));
    if has_extension(&path, "toml") {
        return Err(source.fault(Some(model.span()), "the model must be a character file, not another rig file"));
    }
    // The file's lengths belong to the model as the file fits it, so the caller's size is applied afterwards.
    let mut options = caller.clone();
    (options.fit.mass, options.fit.height, options.fit.limb_thickness) = (None, None, None);
    if let Some(table) = &file.fit {
        let fit = table.get_ref();
        options.fit.height = fit.height;
        options.fit.root = fit.root.clone().or(options.fit.root);
        options.fit.max_bodies = fit.max_bodies.or(options.fit.max_bodies);
        options.fit.has_solid_weapons = fit.solid_weapons.unwrap_or(options.fit.has_solid_weapons);
        options.meshes = fit.meshes.clone().or(options.meshes);
        options.fit.check().map_err(|error| source.fault(Some(table.span()), error))?;
    }
    Character::load_with(path, &options).map_err(|error| source.fault(Some(model.span()), error))
}

/// What the builder calls a setting in its errors, the file's value, and the setter.
type Setting<'a> = (&'static str, &'a Option<Spanned<f32>>, fn(RigBuilder, f32) -> RigBuilder);

fn settings(file: &File) -> [Setting<'_>; 8] {
    [
        ("mass", &file.mass, RigBuilder::mass),
        ("height", &file.height, RigBuilder::height),
        ("limb thickness", &file.limb_thickness, RigBuilder::limb_thickness),
        ("friction", &file.friction, RigBuilder::friction),
        ("restitution", &file.restitution, RigBuilder::restitution),
        ("linear damping", &file.linear_damping, RigBuilder::linear_damping),
        ("angular damping", &file.angular_damping, RigBuilder::angular_damping),
        ("joint friction", &file.joint_friction, RigBuilder::joint_friction),
    ]
}

/// The part of the file that one of the builder's errors is about.
fn place_of(error: &Error, file: &File) -> Option<Range<usize>> {
    let named = |text: &str| file.body.iter().rev().find(|body| text.contains(&format!("`{}`", body.name.get_ref())));
    match error {
        Error::Invalid { what, why } => match settings(file).into_iter().find(|setting| setting.0 == what) {
            Some((_, value, _)) => value.as_ref().map(Spanned::span),
            None => named(what).or_else(|| named(why)).map(|body| body.name.span()),
        },
        Error::UnknownName { kind: "bone", name, .. } => file.body.iter().find_map(|body| match &body.bone {
            Some(bone) => matches!(bone.get_ref(), schema::Bone::Name(bone) if bone == name).then(|| bone.span()),
            None => (body.name.get_ref() == name).then(|| body.name.span()),
        }),
        Error::UnknownName { name, .. } => file
            .body
            .iter()
            .filter_map(|body| body.parent.as_ref())
            .find(|parent| parent.get_ref() == name)
            .map(Spanned::span),
        _ => None,
    }
}
