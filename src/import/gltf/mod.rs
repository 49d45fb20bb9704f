//! glTF 2.0: `.gltf`, `.glb`, `.vrm` and `.vrma`. An FBX file is converted to a glTF document, and then read here too.

mod accessor;
mod bones;
mod character;
mod clips;
pub(super) mod document;
#[cfg(feature = "draco")]
mod draco;
mod extensions;
mod instancing;
mod json;
mod level;
pub(super) mod limits;
mod linked;
mod material;
mod meshopt;
mod model;
mod nodes;
mod options;
mod palette;
mod primitive;
mod rest;
mod skinning;
mod texture;
pub(super) mod uri;
mod vrm;
mod weights;

pub(super) use clips::loops;
pub use level::{TriangleMesh, level_from_bytes, load_level};
pub use model::{Model, clips_from_bytes, load_clips};
pub use options::ImportOptions;

use super::{MEMORY, fbx, files};
use crate::{Error, Result};
use document::Document;
use std::path::Path;
use uri::Folder;

/// What is wrong with a file, and where. The file's name is added on the way out.
pub(super) struct Fault {
    place: Option<String>,
    cause: String,
}

pub(super) type Parsed<T> = std::result::Result<T, Fault>;

impl Fault {
    pub fn new(place: impl Into<String>, cause: impl ToString) -> Self {
        Self { place: Some(place.into()), cause: cause.to_string() }
    }

    pub fn over_limit(place: impl Into<String>, unit: &str, found: u64, limit: u64) -> Self {
        Self::new(place, format!("{found} {unit} are more than the limit of {limit}"))
    }

    fn in_file(self, path: &Path) -> Error {
        Error::file(path, self.place, self.cause)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { place: None, cause: error.to_string() }
    }
}

/// Parses the file at `path` and hands it to `read`.
fn with_file<T>(path: &Path, options: &ImportOptions, read: impl FnOnce(&Document) -> Parsed<T>) -> Result<T> {
    let unreadable = |error: std::io::Error| Error::file(path, None, error);
    let size = files::size(path).map_err(unreadable)?;
    if size > limits::FILE_BYTES {
        return Err(Fault::over_limit("file", "bytes", size, limits::FILE_BYTES).in_file(path));
    }
    let bytes = files::read_file(path, size).map_err(unreadable)?;
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = Folder::new(Some(parent.into()), options);
    parse(&bytes, path, folder).and_then(|document| read(&document)).map_err(|fault| fault.in_file(path))
}

/// Parses a file that is already in memory, and so has no folder, and hands it to `read`.
fn with_bytes<T>(bytes: &[u8], options: &ImportOptions, read: impl FnOnce(&Document) -> Parsed<T>) -> Result<T> {
    let path = Path::new(MEMORY);
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(Fault::over_limit("file", "bytes", bytes.len() as u64, limits::FILE_BYTES).in_file(path));
    }
    let document = parse(bytes, path, Folder::new(None, options));
    document.and_then(|document| read(&document)).map_err(|fault| fault.in_file(path))
}

fn parse<'a>(bytes: &'a [u8], path: &Path, folder: Folder) -> Parsed<Document<'a>> {
    if fbx::is_fbx(bytes) { fbx::convert(bytes, path, folder) } else { Document::parse(bytes, folder) }
}
