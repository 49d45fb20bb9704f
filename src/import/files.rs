//! Reads a file's bytes, for every importer.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Reads at most `most` bytes of a regular file. Opening a pipe could block for ever.
pub(super) fn read_file(path: &Path, most: u64) -> std::io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(std::io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(most) as usize);
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
