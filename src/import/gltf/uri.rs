//! Reads what a URI names: inline data, or a file that the caller permits. There is no network code to reach.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use percent_encoding::percent_decode_str;
use std::path::{Component, Path, PathBuf};

use crate::import::files::{read_file, real_path};

/// The path that a URI names.
pub(super) fn file_name(uri: &str) -> Result<String, String> {
    // Exporters on Windows write backslashes. Those that do not encode mean a stray `%` as itself, and it is kept.
    let name = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    // One letter before the colon is a drive. Two slashes are a host, which Windows would connect to.
    let has_scheme = name.split('/').next().and_then(|first| first.find(':')).is_some_and(|colon| colon > 1);
    let unc = name.starts_with("//") || name.starts_with("/??/");
    if has_scheme || unc {
        return Err(format!("the URI {uri:?} is not a file path, and nothing is fetched from the network"));
    }
    Ok(name)
}

/// Whether a path, as it is written, stays in its folder.
pub(super) fn is_inside(name: &str) -> bool {
    let depth = Path::new(name).components().try_fold(0usize, |depth, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    depth.is_some()
}

/// Where a glTF's relative URIs lead.
pub(in crate::import) struct Folder {
    /// `None` for a file given as bytes.
    pub path: Option<PathBuf>,
    pub allow_outside: bool,
    linked: super::linked::LinkedFiles,
}

impl Folder {
    pub fn new(path: Option<PathBuf>, options: &super::ImportOptions) -> Self {
        Self { path, allow_outside: options.allow_outside_files, linked: options.linked.clone() }
    }

    /// Reads at most `most` bytes of a file, or all of a data URI.
    pub fn read(&self, uri: &str, most: u64) -> Result<Vec<u8>, String> {
        if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            let (kind, data) = uri.split_once(',').ok_or("its data URI has no comma")?;
            if !kind.ends_with(";base64") {
                return Ok(percent_decode_str(data).collect());
            }
            let decoded = STANDARD_NO_PAD.decode(data.trim_end_matches('='));
            return decoded.map_err(|error| format!("its data URI is not base64: {error}"));
        }
        if let Some(bytes) = self.linked.get(&file_name(uri)?) {
            return Ok(bytes[..most.min(bytes.len() as u64) as usize].to_vec());
        }
        let path = self.locate(uri)?;
        read_file(&path, most).map_err(|error| format!("cannot read {}: {error}", path.display()))
    }

    /// The file that a URI names, if it is permitted.
    pub fn locate(&self, uri: &str) -> Result<PathBuf, String> {
        let name = file_name(uri)?;
        let Some(folder) = &self.path else {
            return Err(format!("the URI {uri:?} needs a folder: load the file by its path, or pack it into a GLB"));
        };
        let path = folder.join(&name);
        if self.allow_outside {
            return Ok(path);
        }
        let outside =
            || format!("the URI {uri:?} leads outside the file's folder; move it inside, or use `allow_outside_files`");
        is_inside(&name).then_some(()).ok_or_else(outside)?;
        // Links can lead out too.
        let real = |path: &Path| real_path(path).map_err(|error| format!("cannot read {}: {error}", path.display()));
        let target = real(&path)?;
        if target.starts_with(real(folder)?) { Ok(target) } else { Err(outside()) }
    }
}
