//! The files of a browser's page, which has no disk. The host puts them in memory, and the importers read them by path.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

fn files() -> MutexGuard<'static, BTreeMap<PathBuf, Vec<u8>>> {
    static FILES: Mutex<BTreeMap<PathBuf, Vec<u8>>> = Mutex::new(BTreeMap::new());
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// In a browser, gives every function that takes a path a file to find there, in place of any that had this path.
///
/// This is how files that name each other are loaded, such as a `.gltf` with its buffers or a scene with its
/// characters. A file that stands alone can go to a `from_bytes` function instead.
pub fn add_file(path: impl AsRef<Path>, bytes: Vec<u8>) {
    files().insert(absolute(path.as_ref()), bytes);
}

/// Takes back a file that was [added](add_file), and returns its bytes if it was there.
pub fn remove_file(path: impl AsRef<Path>) -> Option<Vec<u8>> {
    files().remove(&absolute(path.as_ref()))
}

/// Relative paths start from the root.
fn absolute(path: &Path) -> PathBuf {
    let mut found = PathBuf::from("/");
    for part in path.components() {
        match part {
            Component::Normal(name) => found.push(name),
            Component::ParentDir => _ = found.pop(),
            Component::CurDir | Component::RootDir | Component::Prefix(_) => {}
        }
    }
    found
}

fn with_file<T>(path: &Path, read: impl FnOnce(&[u8]) -> T) -> io::Result<T> {
    let missing = || io::Error::new(io::ErrorKind::NotFound, "the page was given no such file");
    files().get(&absolute(path)).map(|bytes| read(bytes)).ok_or_else(missing)
}

/// Reads at most `most` bytes.
pub(crate) fn read_file(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    with_file(path, |bytes| bytes[..most.min(bytes.len() as u64) as usize].to_vec())
}

pub(crate) fn size(path: &Path) -> io::Result<u64> {
    with_file(path, |bytes| bytes.len() as u64)
}

/// There are no links to follow.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    Ok(absolute(path))
}

#[cfg(feature = "scene")]
pub(crate) fn is_file(path: &Path) -> bool {
    size(path).is_ok()
}
