//! What a caller may choose about an import.

use super::linked::LinkedFiles;
use crate::FitOptions;

/// Choices for loading a glTF or FBX file. The defaults suit most files.
///
/// ```no_run
/// use sinew::{Character, FitOptions, ImportOptions};
///
/// let options = ImportOptions::default().meshes(["Body", "Head"]).fit(FitOptions::default().height(1.8));
/// let knight = Character::load_with("knight.glb", &options)?;
/// # Ok::<(), sinew::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct ImportOptions {
    pub(crate) fit: FitOptions,
    pub(crate) meshes: Option<Vec<String>>,
    pub(crate) allow_outside_files: bool,
    pub(crate) linked: LinkedFiles,
}

impl ImportOptions {
    /// Sets how the ragdoll is fitted. Meshes that lie outside its [root](FitOptions::root) are not loaded.
    pub fn fit(self, fit: FitOptions) -> Self {
        Self { fit, ..self }
    }

    /// Loads only the meshes with these names, or on nodes with these names, even if they are marked as invisible.
    pub fn meshes(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { meshes: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Lets the file name buffers and textures outside its own folder. Allow this only for files that you trust.
    pub fn allow_outside_files(self, allow: bool) -> Self {
        Self { allow_outside_files: allow, ..self }
    }
}
