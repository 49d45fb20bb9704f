//! Reads text files as editors and exporters save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, Result};

/// The text of a file of at most `limit` bytes; see [`decode`].
pub(crate) fn read(path: &Path, limit: u64) -> Result<String> {
    let fault = |cause: std::io::Error| Error::file(path, None, cause);
    let metadata = std::fs::metadata(path).map_err(fault)?;
    if !metadata.is_file() {
        return Err(Error::file(path, None, "it is not a regular file"));
    }
    check_size(path, metadata.len(), limit)?;
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(fault)?;
    decode(path, &bytes, limit)
}

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, or else Latin-1. Every kind of line end becomes `\n`.
pub(crate) fn decode(path: &Path, bytes: &[u8], limit: u64) -> Result<String> {
    check_size(path, bytes.len() as u64, limit)?;
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let text: Option<String> = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect();
        text.filter(|_| odd.is_empty()).ok_or_else(|| Error::file(path, None, "it begins as UTF-16, but is damaged"))
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=127, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, 1..=127, ..] => utf16(u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), str::to_owned),
    };
    // DOS tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches('\u{1A}');
    Ok(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

fn check_size(path: &Path, size: u64, limit: u64) -> Result<()> {
    if size > limit {
        return Err(Error::file(path, None, format!("it has {size} bytes, but the limit is {} MiB", limit >> 20)));
    }
    Ok(())
}
