//! Reads text files as editors and exporters save them.

use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::files::{read_file, size};
use crate::{Error, Result};

/// The detector takes its hint as a top-level domain. Without a Western one, it reads Latin-1 `Tête` as `Tęte`.
const WESTERN: &[u8] = b"fr";

/// The text of a file of at most `limit` bytes; see [`decode`].
pub(crate) fn read(path: &Path, limit: u64) -> Result<String> {
    let fault = |cause: std::io::Error| Error::file(path, None, cause);
    check_size(path, size(path).map_err(fault)?, limit)?;
    decode(path, &read_file(path, limit + 1).map_err(fault)?, limit)
}

/// Decodes UTF-8, UTF-16 with its mark, or a code page such as Latin-1. Every kind of line end becomes `\n`.
pub(crate) fn decode(path: &Path, bytes: &[u8], limit: u64) -> Result<String> {
    check_size(path, bytes.len() as u64, limit)?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // It takes seconds over the numbers of a motion file, which tell it nothing.
    for word in bytes.split_inclusive(u8::is_ascii_whitespace).filter(|word| !word.is_ascii()) {
        detector.feed(word, false);
    }
    detector.feed(&[], true);
    let (text, encoding, is_damaged) = detector.guess(Some(WESTERN), Utf8Detection::Allow).decode(bytes);
    if is_damaged {
        return Err(Error::file(path, None, format!("it begins as {}, but is damaged", encoding.name())));
    }
    if let Some(at) = text.find('\0') {
        let line = format!("line {}", 1 + text[..at].matches('\n').count());
        let cause = "it has a zero byte, so it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8";
        return Err(Error::file(path, Some(line), cause));
    }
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
