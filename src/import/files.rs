//! Reads a file's bytes, for every importer. `page_files.rs` takes its place in a browser.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Reads at most `most` bytes of a regular file. Opening a pipe could block for ever.
pub(crate) fn read_file(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(most) as usize);
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn size(path: &Path) -> io::Result<u64> {
    Ok(path.metadata()?.len())
}

/// Where a file or folder is, once links are followed.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

#[cfg(feature = "scene")]
pub(crate) fn is_file(path: &Path) -> bool {
    path.is_file()
}
