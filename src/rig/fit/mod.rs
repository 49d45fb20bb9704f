//! Fits a ragdoll to any skinned character.

mod capsules;
mod clusters;
mod creature;
mod flesh;
mod follower;
mod foot;
mod humanoid;
mod identify;
mod motion;
mod options;
mod props;
pub(crate) mod recognise;
mod report;
#[cfg(feature = "import")]
mod stand_in;
mod surface;
#[cfg(all(test, feature = "import"))]
mod tests;
mod weapons;

pub(crate) use follower::Follower;
pub use options::FitOptions;
#[cfg(feature = "import")]
pub(crate) use stand_in::mannequin_on;
pub(crate) use surface::Surface;

use crate::{Character, Clip, Error, Mesh, Result, Rig, Skeleton, Skin};
use capsules::extent;
use glam::{Affine3A, Quat, Vec3};
use identify::identify;
use motion::Motion;
use recognise::{Evidence, Humanoid, Limbs, Tree};
use std::ops::RangeInclusive;

/// Sizes, in metres, outside which the file's unit is in doubt.
const PLAUSIBLE_PERSON: RangeInclusive<f32> = 0.4..=5.0;
const PLAUSIBLE_CREATURE: RangeInclusive<f32> = 0.05..=30.0;
/// How far a body's bone may be from uniform scale without a warning, and at all.
const UNNOTICED_STRETCH: f32 = 0.02;
const MOST_STRETCH: f32 = 0.2;

/// A character that stands on y = 0 and faces +Z, ready for bodies.
struct Subject<'a> {
    tree: Tree<'a>,
    surface: Surface<'a>,
    motion: Motion<'a>,
    options: &'a FitOptions,
    height: f32,
    /// The largest extent.
    size: f32,
}

impl Rig {
    /// The rig of [`Character::fit`], without its warnings.
    ///
    /// # Errors
    /// As for [`Character::fit`].
    pub fn fit(skeleton: &Skeleton, skin: &Skin, mesh: &Mesh, clips: &[Clip], options: &FitOptions) -> Result<Self> {
        Ok(Character::fit(skeleton, skin, mesh, clips, options)?.rig().clone())
    }
}

impl Character {
    /// Fits a ragdoll to a skinned mesh at its skeleton's rest pose.
    ///
    /// A humanoid gets the bodies, names and anatomy of [`Rig::humanoid`]; anything else gets bodies where its skin is.
    /// The skeleton's [`root`](Skeleton::root) is changed to stand the character on y = 0, facing +Z. The clips,
    /// if any, show which way knees and elbows bend and how far joints must turn. A humanoid that has none gets the
    /// generated `idle`, `walk` and `run`.
    ///
    /// A humanoid that lacks hand or foot bones gets them, after the skeleton's own. Clips for that skeleton still fit.
    ///
    /// # Errors
    /// The skeleton, skin, mesh and clips do not belong together, the mesh has no surface, an option is out of range,
    /// or a bone that needs a body inherits a scale that is over 20% from uniform.
    pub fn fit(skeleton: &Skeleton, skin: &Skin, mesh: &Mesh, clips: &[Clip], options: &FitOptions) -> Result<Self> {
        fit(skeleton, skin, mesh, clips, options, None)
    }
}

/// [`Character::fit`], with the limbs that the character's file declares.
pub(crate) fn fit(
    skeleton: &Skeleton,
    skin: &Skin,
    mesh: &Mesh,
    clips: &[Clip],
    options: &FitOptions,
    map: Option<Limbs>,
) -> Result<Character> {
    options.check()?;
    clips.iter().try_for_each(|clip| clip.check_fits(skeleton))?;
    let pose = skeleton.model_pose(skeleton.rest());
    let mut surface = Surface::new(skin, mesh, &pose)?;
    let tree = Tree::new(skeleton, &pose);
    if let Some(root) = options.root_bone(skeleton)? {
        let within: Vec<bool> = (0..tree.len()).map(|bone| tree.descends(bone, root)).collect();
        surface.retain_bones(&within);
    }
    let tree = tree.weighted(surface.weighted_bones());
    let (person, extended, warning) = identify(&tree, &surface, options, map);
    let mut warnings = Vec::from_iter(warning);
    let skeleton = extended.as_ref().unwrap_or(skeleton);
    let tree = tree.extended(skeleton);
    surface.bone_count = skeleton.len();
    let (carried, warning) = props::leave_out(&mut surface, &tree, person.as_ref(), options.has_solid_weapons);
    warnings.extend(warning);

    let (placement, height, size) = stand(&surface, &tree, person.as_ref(), options.height)?;
    let skeleton = skeleton.with_root(placement * skeleton.root())?;
    let pose = skeleton.model_pose(skeleton.rest());
    surface.transform(placement);
    let tree = Tree::new(&skeleton, &pose).weighted(surface.weighted_bones());
    let motion = if person.is_some() { Motion::ordinary(&skeleton, clips) } else { Motion::all(&skeleton, clips) };
    let subject = Subject { tree, surface, motion, options, height, size };

    let (plausible, measure) = if person.is_some() { (PLAUSIBLE_PERSON, height) } else { (PLAUSIBLE_CREATURE, size) };
    if options.height.is_none() && !plausible.contains(&measure) {
        warnings.push(format!("the character is {height:.3} m tall, so its file may not be in metres; give a height"));
    }
    let builder = match person.filter(|_| options.allows_humanoid()) {
        Some(person) => {
            if person.evidence == Evidence::Shape {
                warnings.push("the bones' names are not a known convention; the humanoid was found by shape".into());
            }
            humanoid::describe(&subject, &person, &mut warnings)?
        }
        None => creature::describe(&subject),
    };
    let mut builder = builder.skeleton(skeleton.clone()).skin(skin.clone()).described_height(height);
    if let Some(thickness) = options.limb_thickness {
        builder = builder.limb_thickness(thickness);
    }
    let rig = weapons::add(builder.build()?, &subject, &carried, &mut warnings)?;
    warnings.extend(check_uniform(&rig, &pose)?);
    let (rig, mut clips) = (subject.motion.widen(&rig)?, clips.to_vec());
    if clips.iter().all(Clip::is_empty) {
        // These fail for a rig that is no biped.
        for generated in [Clip::idle, Clip::walk, Clip::run].iter().filter_map(|generate| generate(&rig).ok()) {
            clips.retain(|clip| clip.name() != generated.name());
            clips.push(generated);
        }
    }
    Ok(Character::new(rig, mesh.clone(), clips)?.with_warnings(warnings))
}

/// The transform that stands the character on the origin, facing +Z, and its height and size after that.
fn stand(
    surface: &Surface,
    tree: &Tree,
    person: Option<&Humanoid>,
    wanted: Option<f32>,
) -> Result<(Affine3A, f32, f32)> {
    let turn = person.map_or_else(|| creature::alignment(surface, tree), Humanoid::alignment);
    let turned = |on: &dyn Fn(usize) -> bool| surface.points_on(on).map(|point| turn * point).collect::<Vec<_>>();
    let points = turned(&|_| true);
    let [x, mut y, z] = Vec3::AXES.map(|axis| extent(&points, axis));
    let mut origin = Vec3::new(x[0].midpoint(x[1]), 0.0, z[0].midpoint(z[1]));
    if let Some(Humanoid { legs, .. }) = person {
        origin = turn * tree.at(legs[0].upper).midpoint(tree.at(legs[1].upper));
        // A hem or a tail may hang below the soles.
        let on_leg = |bone| legs.iter().any(|leg| tree.descends(bone, leg.lower) || tree.descends(bone, leg.end));
        let sole = extent(&turned(&on_leg), Vec3::Y)[0];
        if sole < y[0] + 0.15 * (y[1] - y[0]) {
            y[0] = sole;
        }
    }
    let size = [x, y, z].iter().map(|[low, high]| high - low).fold(0.0, f32::max);
    if !(1e-6..1e9).contains(&size) {
        return Err(Error::invalid("mesh", "it has no surface of a usable size to fit a ragdoll to"));
    }
    let height = (y[1] - y[0]).max(1e-3 * size);
    let scale = wanted.map_or(1.0, |wanted| wanted / height);
    let placement = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, -scale * origin.with_y(y[0]));
    Ok((placement, wanted.unwrap_or(height), size * scale))
}

/// A rigid body cannot follow a bone whose shape changes as it turns. Its own scale turns with it, and does no harm.
/// Returns a warning if a stretch is slight.
fn check_uniform(rig: &Rig, pose: &[Affine3A]) -> Result<Option<String>> {
    let skeleton = rig.skeleton();
    let inherited = |bone: usize| {
        let matrix = skeleton.parent(bone).map_or(skeleton.root(), |parent| pose[parent]).matrix3;
        let scale = Vec3::new(matrix.x_axis.length(), matrix.y_axis.length(), matrix.z_axis.length());
        let shear = (1.0 - matrix.determinant().abs() / scale.element_product()).max(0.0).sqrt();
        (bone, scale, shear.max(scale.max_element() / scale.min_element() - 1.0))
    };
    let mut stretches = rig.bodies().iter().map(|body| inherited(body.bone()));
    if let Some((bone, scale, _)) = stretches.clone().find(|(.., stretch)| *stretch > MOST_STRETCH) {
        let why = format!("it inherits the non-uniform scale {scale:.3}; apply the scale before exporting");
        return Err(Error::invalid(format!("bone `{}`", skeleton.name(bone)), why));
    }
    Ok(stretches.find(|(.., stretch)| *stretch > UNNOTICED_STRETCH).map(|(bone, scale, _)| {
        let name = skeleton.name(bone);
        format!("bone `{name}` inherits the slightly non-uniform scale {scale:.3}, so its skin may slip as it turns")
    }))
}

/// The rotation in a matrix that may also scale; `None` if it scales to nothing.
pub(crate) fn rotation_of(matrix: &Affine3A) -> Option<Quat> {
    let (x, y) = (Vec3::from(matrix.x_axis).try_normalize()?, Vec3::from(matrix.y_axis));
    let y = y.reject_from_normalized(x).try_normalize()?;
    Some(Quat::from_mat3(&glam::Mat3::from_cols(x, y, x.cross(y))).normalize())
}
