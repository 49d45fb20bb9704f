//! Keeps track of half-written files, so that Ctrl-C and SIGTERM remove them before they end the command.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Drafts {
    paths: Vec<PathBuf>,
    is_watched: bool,
}

/// Held while a draft is made or moved, so that a signal finds none half-way.
fn lock() -> MutexGuard<'static, Drafts> {
    static DRAFTS: Mutex<Drafts> = Mutex::new(Drafts { paths: Vec::new(), is_watched: false });
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn create(draft: &Path) -> io::Result<File> {
    let mut drafts = lock();
    if !drafts.is_watched {
        watch()?;
        drafts.is_watched = true;
    }
    File::create_new(draft).inspect(|_| drafts.paths.push(draft.into()))
}

pub fn publish(draft: &Path, target: &Path) -> io::Result<()> {
    let mut drafts = lock();
    fs::rename(draft, target).inspect(|()| drafts.paths.retain(|path| path != draft))
}

pub fn discard(draft: &Path) {
    let mut drafts = lock();
    let _ = fs::remove_file(draft);
    drafts.paths.retain(|path| path != draft);
}

#[cfg(target_arch = "wasm32")]
fn watch() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(target_arch = "wasm32"))]
fn watch() -> io::Result<()> {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::time::Duration;

    use signal_hook::consts::{SIGINT, SIGTERM};

    /// A handler may only set a flag, and Windows has no way to wait for one, so a thread looks this often.
    const POLL: Duration = Duration::from_millis(20);

    let caught = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
    }
    let clean_up = move || {
        while caught.load(Ordering::SeqCst) == 0 {
            std::thread::sleep(POLL);
        }
        let drafts = lock();
        for path in &drafts.paths {
            let _ = fs::remove_file(path);
        }
        // A shell stops its script only if the command died of the signal.
        let _ = signal_hook::low_level::emulate_default_handler(caught.load(Ordering::SeqCst) as i32);
    };
    std::thread::Builder::new().name("signals".into()).spawn(clean_up).map(drop)
}
