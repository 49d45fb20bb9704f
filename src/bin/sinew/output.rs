//! Everything that the command writes: to the terminal or the page, and to files that are replaced whole or not at all.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sinew::{Error, Result};

use crate::drafts;

/// Writes a line to standard output. A reader that has gone, as `head` does, is no failure.
pub fn print(text: impl Display) -> Result<()> {
    #[cfg(target_arch = "wasm32")]
    crate::page::print(&text.to_string());
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::file("standard output", None, error)),
        _ => Ok(()),
    }
}

/// Writes a line to standard error, where a failure has nowhere to be reported.
pub fn note(text: impl Display) {
    #[cfg(target_arch = "wasm32")]
    crate::page::note(&text.to_string());
    let _ = writeln!(io::stderr(), "{text}");
}

/// Ends the command, for an error that has no caller to return to.
pub fn fail(error: &Error) {
    #[cfg(target_arch = "wasm32")]
    crate::page::fail(&error.to_string());
    #[cfg(not(target_arch = "wasm32"))]
    {
        note(format_args!("error: {error}"));
        std::process::exit(1);
    }
}

/// Shows each warning once, however often its file is opened.
pub fn warn(warnings: &[String]) {
    static SHOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut shown = SHOWN.lock().unwrap_or_else(PoisonError::into_inner);
    for warning in warnings.iter().filter(|warning| shown.insert(warning.to_string())) {
        note(format_args!("warning: {warning}"));
    }
}

/// A bar on standard error, if that is a terminal.
pub fn progress(length: u64, message: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:28} {wide_bar} {percent:>3}% {eta:>4}");
    let bar = ProgressBar::new(length).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.with_message(message).with_finish(ProgressFinish::AndClear)
}

/// Says what a bar is at now, and keeps it moving while that takes long.
pub fn announce(progress: &ProgressBar, what: &str) {
    progress.set_message(what.to_owned());
    #[cfg(not(target_arch = "wasm32"))]
    progress.enable_steady_tick(std::time::Duration::from_millis(250));
    #[cfg(target_arch = "wasm32")]
    crate::page::show_progress(what, progress.position() as usize, progress.length().unwrap_or(0) as usize);
}

/// A file that is written beside its place, and moved there by [`commit`](Self::commit). Dropped or
/// interrupted, it leaves no trace.
pub struct OutputFile {
    path: PathBuf,
    /// Where it is being written, and where it goes. A pipe or a device is written directly.
    draft: Option<[PathBuf; 2]>,
    writer: BufWriter<File>,
}

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self> {
        let fault = |error: io::Error| Error::file(path, None, format!("it cannot be written: {error}"));
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            let file = File::options().write(true).open(path).map_err(fault)?;
            return Ok(Self { path: path.into(), draft: None, writer: BufWriter::new(file) });
        }
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            return Err(fault(ErrorKind::PermissionDenied.into()));
        }
        // A link stays a link, and the file that it names is replaced.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let stamp = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
        let draft = target.with_file_name(format!(".sinew-{}-{stamp}.part", std::process::id()));
        let writer = BufWriter::new(drafts::create(&draft).map_err(fault)?);
        let file = Self { path: path.into(), draft: Some([draft, target]), writer };
        existing.map_or(Ok(()), |old| file.writer.get_ref().set_permissions(old.permissions())).map_err(fault)?;
        Ok(file)
    }

    pub fn fault(&self, cause: impl Display) -> Error {
        Error::file(&self.path, None, format!("it cannot be written: {cause}"))
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(|error| self.fault(error))
    }

    pub fn commit(mut self) -> Result<()> {
        self.flush().map_err(|error| self.fault(error))?;
        if let Some([draft, target]) = &self.draft {
            self.writer
                .get_ref()
                .sync_all()
                .and_then(|()| drafts::publish(draft, target))
                .map_err(|error| self.fault(error))?;
        }
        self.draft = None;
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Drop for OutputFile {
    fn drop(&mut self) {
        if let Some([draft, _]) = &self.draft {
            drafts::discard(draft);
        }
    }
}

/// Refuses an output that would replace the command's own input.
pub fn check_apart(option: &str, output: &Path, input: &Path) -> Result<()> {
    match (fs::canonicalize(output), fs::canonicalize(input)) {
        (Ok(output), Ok(input)) if output == input => {
            Err(Error::invalid(option, format!("{} is the input, and would be lost", output.display())))
        }
        _ => Ok(()),
    }
}
