//! The buffers and images of a glTF file in memory, for a host that reads files by its own means.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::{ImportOptions, MEMORY, document, json, uri};
use crate::Result;
use crate::import::fbx;

/// The files that a caller has given, by name.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct LinkedFiles(BTreeMap<String, Arc<Vec<u8>>>);

impl LinkedFiles {
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.0.get(name).map(|bytes| bytes.as_slice())
    }
}

impl fmt::Debug for LinkedFiles {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}

impl ImportOptions {
    /// The paths, from its own folder, of the buffers and images that a glTF file in memory names. Read each, and give
    /// it to [`linked_file`](Self::linked_file). Addresses on a network are left out, and so are paths outside the
    /// folder unless they are [allowed](Self::allow_outside_files). An FBX file has none.
    ///
    /// ```no_run
    /// # fn read(name: &str) -> Vec<u8> { Vec::new() }
    /// use sinew::{Character, ImportOptions};
    ///
    /// let (bytes, mut options) = (read("knight.gltf"), ImportOptions::default());
    /// for name in options.linked_files(&bytes)? {
    ///     options = options.linked_file(&name, read(&name));
    /// }
    /// let knight = Character::from_bytes(&bytes, &options)?;
    /// # Ok::<(), sinew::Error>(())
    /// ```
    ///
    /// # Errors
    /// The file is damaged, or is neither glTF nor FBX.
    pub fn linked_files(&self, bytes: &[u8]) -> Result<Vec<String>> {
        if fbx::is_fbx(bytes) {
            return Ok(Vec::new());
        }
        let parsed = document::chunks(bytes).and_then(|(text, _)| json::parse(text));
        let (root, _) = parsed.map_err(|fault| fault.in_file(Path::new(MEMORY)))?;
        let uris = root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
        let names = uris.flatten().filter_map(|uri| uri::file_name(uri).ok());
        let names: BTreeSet<String> = names.filter(|name| self.allow_outside_files || uri::is_inside(name)).collect();
        Ok(names.into_iter().collect())
    }

    /// Gives the bytes of one of a glTF's [linked files](Self::linked_files), which is then not looked for on disk.
    pub fn linked_file(mut self, name: impl Into<String>, bytes: Vec<u8>) -> Self {
        self.linked.0.insert(name.into(), bytes.into());
        self
    }
}
