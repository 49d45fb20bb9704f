//! A file's skeleton, mesh and clips as the file has them, with no ragdoll.

use super::{
    Fault, ImportOptions, Parsed,
    bones::Bones,
    clips,
    document::{Document, item},
    skinning, with_bytes, with_file,
};
use crate::{Clip, Error, Mesh, Result, Skeleton, Skin};
use std::path::Path;

/// What a glTF file holds, in its own units, axes and default pose. It need not be a character.
///
/// [`Character::fit`](crate::Character::fit) takes these parts, changed or not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// The skin joints and the nodes above and below them; every node if there is no skin.
    pub skeleton: Skeleton,
    /// The skins' joints in the file's order, then one entry for each bone that carries rigid meshes.
    pub skin: Skin,
    /// The default scene's triangles, with one part for each primitive.
    pub mesh: Mesh,
    /// The animations, in the file's order.
    pub clips: Vec<Clip>,
    /// What was odd about the file, and how it was handled.
    pub warnings: Vec<String>,
}

impl Model {
    /// Reads a `.gltf`, `.glb` or `.vrm` file. The options' [fit](ImportOptions::fit) is not used.
    ///
    /// # Errors
    /// The file is unreadable, damaged or over a limit, needs an unsupported extension, or has no triangles.
    pub fn load(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        with_file(path.as_ref(), options, |document| Self::read(document, options))
    }

    /// Reads a file from memory. Its buffers must be embedded.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn from_bytes(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        with_bytes(bytes, |document| Self::read(document, options))
    }

    fn read(document: &Document, options: &ImportOptions) -> Parsed<Self> {
        let bones = Bones::read(document)?;
        let nodes = mesh_nodes(document, &bones.nodes, options)?;
        let skinning::Skinned { skin, mesh, warnings, .. } = skinning::read(document, &bones, &nodes)?;
        let clips = clips::read(document, &bones, &bones.skeleton)?;
        Ok(Self { skeleton: bones.skeleton, skin, mesh, clips, warnings })
    }
}

/// Reads only the skeleton and clips of a glTF file, which needs no mesh. They are as in a [`Model`].
///
/// # Errors
/// The file is unreadable, damaged or over a limit, or needs an unsupported extension.
pub fn load_clips(path: impl AsRef<Path>, options: &ImportOptions) -> Result<(Skeleton, Vec<Clip>)> {
    with_file(path.as_ref(), options, |document| {
        let bones = Bones::read(document)?;
        let clips = clips::read(document, &bones, &bones.skeleton)?;
        Ok((bones.skeleton, clips))
    })
}

/// The shown nodes that have a mesh and that the caller chose, in the file's order.
pub(super) fn mesh_nodes(
    document: &Document,
    nodes: &super::nodes::Nodes,
    options: &ImportOptions,
) -> Parsed<Vec<usize>> {
    let mut found: Vec<(usize, [Option<&String>; 2])> = Vec::new();
    for (index, node) in document.root.nodes.iter().enumerate().filter(|&(index, _)| nodes.shown[index]) {
        if let Some(mesh) = node.mesh {
            found.push((
                index,
                [node.name.as_ref(), item(&document.root.meshes, mesh.value(), "meshes")?.name.as_ref()],
            ));
        }
    }
    if let Some(chosen) = &options.meshes {
        if let Some(unknown) = chosen.iter().find(|&name| found.iter().all(|(_, names)| !names.contains(&Some(name)))) {
            let valid = found.iter().filter_map(|(_, [node, mesh])| node.or(*mesh));
            return Err(Fault::from(Error::unknown_name("mesh", unknown, valid)));
        }
        found.retain(|(_, names)| names.iter().flatten().any(|name| chosen.contains(name)));
    }
    Ok(found.into_iter().map(|(node, _)| node).collect())
}
