//! `sinew fit`, and the choices of a fit, which `sinew inspect` shares.

use std::path::{Component, Path, PathBuf};

use sinew::{Character, Error, FitOptions, ImportOptions, Result};

use crate::output::{self, OutputFile};
use crate::render::has_extension;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx character
    model: PathBuf,
    /// The rig file to write
    #[arg(long, value_name = "RIG.toml")]
    out: PathBuf,
    #[command(flatten)]
    choices: Choices,
}

#[derive(clap::Args)]
pub struct Choices {
    /// Scale the character to this rest height
    #[arg(long, value_name = "METRES", value_parser = positive)]
    height: Option<f32>,
    /// Its total mass
    #[arg(long, value_name = "KG", value_parser = positive)]
    mass: Option<f32>,
    /// The most bodies to use [default: 24]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    max_bodies: Option<u8>,
    /// Multiply every capsule's radius
    #[arg(long, value_name = "FACTOR", value_parser = positive)]
    limb_thickness: Option<f32>,
    /// Have the weapons and shields that it carries collide
    #[arg(long)]
    solid_weapons: bool,
    /// Fit only this bone and those below it
    #[arg(long, value_name = "BONE")]
    root: Option<String>,
    /// Load only this mesh; may be repeated
    #[arg(long, value_name = "NAME")]
    mesh: Vec<String>,
    /// Let the file name buffers and textures outside its own folder
    #[arg(long)]
    allow_outside_files: bool,
}

impl Choices {
    pub fn options(&self) -> ImportOptions {
        let mut fit = self.height.into_iter().fold(FitOptions::default(), FitOptions::height);
        fit = self.mass.into_iter().fold(fit, FitOptions::mass);
        fit = self.max_bodies.map(usize::from).into_iter().fold(fit, FitOptions::max_bodies);
        fit = self.limb_thickness.into_iter().fold(fit, FitOptions::limb_thickness);
        fit = self.root.iter().fold(fit, FitOptions::root).solid_weapons(self.solid_weapons);
        let options = ImportOptions::default().fit(fit).allow_outside_files(self.allow_outside_files);
        if self.mesh.is_empty() { options } else { options.meshes(&self.mesh) }
    }
}

fn positive(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number: &f32| number.is_finite() && *number > 0.0).ok_or("give a number above 0")
}

pub fn run(Arguments { model, out, choices }: &Arguments) -> Result<()> {
    if !has_extension(out, "toml") {
        return Err(Error::invalid("--out", format!("{} must end in .toml", out.display())));
    }
    output::check_apart("--out", out, model)?;
    let options = choices.options();
    let character = Character::load_with(model, &options)?;
    if character.rig().particles().is_some() {
        return Err(Error::file(model, None, "a rig file cannot hold particles; use this file as it is"));
    }
    let (rig, mut file) = (character.rig(), OutputFile::create(out)?);
    let text = match ["glb", "gltf", "vrm", "fbx"].iter().any(|extension| has_extension(model, extension)) {
        true => rig.to_toml_for_model(seen_from(out, model)?, &options),
        false => rig.to_toml(),
    };
    file.append(text.as_bytes())?;
    file.commit()?;
    output::warn(character.warnings());
    let (bodies, height, mass) = (rig.bodies().len(), rig.height(), rig.mass());
    output::print(format_args!("wrote {}: {bodies} bodies, {height:.2} m, {mass:.1} kg", out.display()))
}

/// The path from the rig file's folder to the model, so that the two can be moved together.
fn seen_from(rig_file: &Path, model: &Path) -> Result<PathBuf> {
    // The model itself may be a link, whose buffers lie beside the link.
    let folder = |file: &Path| {
        Path::new(".").join(file).with_file_name(".").canonicalize().map_err(|error| Error::file(file, None, error))
    };
    let (from, to) = (folder(rig_file)?, folder(model)?.join(model.file_name().unwrap_or_default()));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared <= 1 {
        return Ok(to);
    }
    Ok(from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared)).collect())
}
