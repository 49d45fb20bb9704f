//! From a file to a fitted character.

use super::{
    ImportOptions, Parsed, bones::Bones, clips, document::Document, model::mesh_nodes, rest, skinning, with_bytes,
    with_file,
};
use crate::import::{meshless, opening};
use crate::rig::fit::{self, recognise::Limbs};
use crate::{Character, Result};
use std::path::Path;

impl Character {
    /// Reads a `.gltf`, `.glb`, `.vrm` or `.fbx` file and [fits](Self::fit) a ragdoll to it. Also reads a `.toml` rig
    /// file, a [`ragdoll.cfg`](crate::ParticleBuilder::load_cfg), and a `.bvh` or `.vrma` file as the mannequin with
    /// that motion for its first clip. The mannequin also stands in for a humanoid whose file has no mesh.
    ///
    /// # Errors
    /// The file is unreadable, damaged or over a limit, needs an unsupported extension, or cannot be fitted. The error
    /// names the file, the place and the cause.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &ImportOptions::default())
    }

    /// [`load`](Self::load), with choices.
    ///
    /// # Errors
    /// As for [`load`](Self::load); or an option is out of range, or names a bone or mesh that the file lacks.
    pub fn load_with(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        options.fit.check()?;
        let other = crate::import::by_extension::character(path.as_ref(), options);
        other.unwrap_or_else(|| with_file(path.as_ref(), options, |document| read(document, options)))
    }

    /// [`load_with`](Self::load_with) for a glTF or FBX file in memory. Its buffers must be embedded, or
    /// [given](ImportOptions::linked_file).
    ///
    /// # Errors
    /// As for [`load_with`](Self::load_with).
    pub fn from_bytes(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        options.fit.check()?;
        with_bytes(bytes, options, |document| read(document, options))
    }
}

fn read(document: &Document, options: &ImportOptions) -> Parsed<Character> {
    let bones = Bones::read(document)?;
    if document.root.meshes.is_empty() && options.meshes.is_none() {
        let clips = clips::read(document, &bones, &bones.skeleton)?;
        if let Some(character) = meshless::character(&bones.skeleton, clips, options) {
            return Ok(character?.with_warnings(document.warnings.clone()));
        }
    }
    let (mut nodes, hidden) = mesh_nodes(document, &bones.nodes, options)?;
    let mut warnings = Vec::from_iter(hidden);
    if let Some(root) = options.fit.root_bone(&bones.skeleton)? {
        let within = below(&bones, root);
        nodes.retain(|&node| match document.root.nodes[node].skin.and_then(|skin| document.root.get(skin)) {
            Some(skin) => skin.joints.iter().any(|joint| within[joint.value()]),
            None => within[node],
        });
    }
    let scenery = nodes.iter().filter(|&&node| bones.scenery[node]).count();
    if options.meshes.is_none() && (1..nodes.len()).contains(&scenery) {
        nodes.retain(|&node| !bones.scenery[node]);
        warnings.push(format!("{scenery} meshes that nothing moves are taken for scenery and left out"));
    }

    let skinned = skinning::read(document, &bones, &nodes)?;
    let map = Limbs::from_roles(&bones.skeleton);
    let mut skeleton = bones.skeleton.clone();
    let mut clips = clips::read(document, &bones, &skeleton)?;
    if let Some((reposed, why)) = rest::choose(&skeleton, &skinned, &clips, map) {
        skeleton = reposed;
        clips = clips::read(document, &bones, &skeleton)?;
        warnings.push(why.into());
    }
    let mut character = fit::fit(&skeleton, &skinned.skin, &skinned.mesh, &clips, &options.fit, map)?;
    let changes = opening::settle(character.rig(), &mut clips);
    if !changes.is_empty() {
        let settled = Character::new(character.rig().clone(), character.mesh().clone(), clips)?;
        character = settled.with_warnings(character.warnings().to_vec());
    }
    warnings.extend(changes);
    Ok(character.with_warnings(skinned.warnings.into_iter().chain(warnings)))
}

/// Whether each node is the bone `root` or lies below it.
fn below(bones: &Bones, root: usize) -> Vec<bool> {
    let mut within = vec![false; bones.of_node.len()];
    for &node in &bones.nodes.order {
        within[node] =
            bones.of_node[node] == Some(root) || bones.nodes.parent[node].is_some_and(|parent| within[parent]);
    }
    within
}
