//! A file's skeleton, mesh and clips as the file has them, with no ragdoll.

use super::{
    Fault, ImportOptions, Parsed,
    bones::Bones,
    clips,
    document::{Document, item},
    skinning, with_bytes, with_file,
};
use crate::error::tidy_warnings;
use crate::{Clip, Error, Mesh, Result, Skeleton, Skin};
use std::path::Path;

/// What a glTF or FBX file holds, in its default pose. It need not be a character. A glTF file keeps its own unit and
/// axes, and an FBX file is converted to metres with Y up.
///
/// [`Character::fit`](crate::Character::fit) takes these parts, changed or not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// The skin joints and the nodes above and below them; every node if there is no skin.
    pub skeleton: Skeleton,
    /// The skins' joints in the file's order, then one entry for each bone that carries rigid meshes. If skins that
    /// repeat each other were merged, only the entries that some vertex uses are left.
    pub skin: Skin,
    /// The default scene's triangles, with one part for each primitive.
    pub mesh: Mesh,
    /// The animations, in the file's order.
    pub clips: Vec<Clip>,
    /// What was odd about the file, and how it was handled.
    pub warnings: Vec<String>,
}

impl Model {
    /// Reads a `.gltf`, `.glb`, `.vrm` or `.fbx` file. The options' [fit](ImportOptions::fit) is not used.
    ///
    /// # Errors
    /// The file is unreadable, damaged or over a limit, needs an unsupported extension, or has no triangles.
    pub fn load(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        with_file(path.as_ref(), options, |document| Self::read(document, options))
    }

    /// Reads a file from memory. Its buffers must be embedded, or [given](ImportOptions::linked_file).
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn from_bytes(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        with_bytes(bytes, options, |document| Self::read(document, options))
    }

    fn read(document: &Document, options: &ImportOptions) -> Parsed<Self> {
        let bones = Bones::read(document)?;
        let (nodes, hidden) = mesh_nodes(document, &bones.nodes, options)?;
        let skinning::Skinned { skin, mesh, warnings, .. } = skinning::read(document, &bones, &nodes)?;
        let clips = clips::read(document, &bones, &bones.skeleton)?;
        Ok(Self {
            skeleton: bones.skeleton,
            skin,
            mesh,
            clips,
            warnings: tidy_warnings(warnings.into_iter().chain(hidden)),
        })
    }
}

/// Reads only the skeleton and clips of a glTF, VRMA or FBX file, which needs no mesh. They are as in a [`Model`].
///
/// # Errors
/// The file is unreadable, damaged or over a limit, or needs an unsupported extension.
pub fn load_clips(path: impl AsRef<Path>, options: &ImportOptions) -> Result<(Skeleton, Vec<Clip>)> {
    with_file(path.as_ref(), options, read_clips)
}

/// [`load_clips`] for a file in memory. Its buffers must be embedded.
///
/// # Errors
/// As for [`load_clips`].
pub fn clips_from_bytes(bytes: &[u8]) -> Result<(Skeleton, Vec<Clip>)> {
    with_bytes(bytes, &ImportOptions::default(), read_clips)
}

fn read_clips(document: &Document) -> Parsed<(Skeleton, Vec<Clip>)> {
    let bones = Bones::read(document)?;
    let clips = clips::read(document, &bones, &bones.skeleton)?;
    Ok((bones.skeleton, clips))
}

/// The shown nodes that have a mesh and that the caller chose, in the file's order, and a warning if invisible ones
/// are left out.
pub(super) fn mesh_nodes(
    document: &Document,
    nodes: &super::nodes::Nodes,
    options: &ImportOptions,
) -> Parsed<(Vec<usize>, Option<String>)> {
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
    let (hidden, visible): (Vec<usize>, _) =
        found.into_iter().map(|(node, _)| node).partition(|&node| nodes.hidden[node] && options.meshes.is_none());
    Ok((visible, (!hidden.is_empty()).then(|| format!("{} meshes are marked as invisible and left out", hidden.len()))))
}
