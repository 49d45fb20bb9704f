//! A heightfield's file: a grey PNG, or rows of numbers as text.

use std::path::Path;

use crate::import::text;
use crate::scene::paths::has_extension;
use crate::{Error, Result};

const LONGEST_SIDE: usize = 2049;
/// Twice what the largest picture takes without compression, at 8 bytes a pixel.
const MOST_PICTURE_BYTES: u64 = 16 * (LONGEST_SIDE as u64).pow(2);
const MOST_TEXT_BYTES: u64 = 64 << 20;

/// The heights row by row, and how many columns there are.
pub fn read(path: &Path) -> Result<(Vec<f32>, usize)> {
    let (heights, columns) = if has_extension(path, &["png"]) { picture(path)? } else { rows(path)? };
    let rows = heights.len() / columns.max(1);
    if [columns, rows].iter().any(|side| !(2..=LONGEST_SIDE).contains(side)) {
        let cause = format!("it has {rows} rows of {columns} heights, and each side must be 2 to {LONGEST_SIDE}");
        return Err(Error::file(path, None, cause));
    }
    Ok((heights, columns))
}

/// Black is 0 and white is 1.
fn picture(path: &Path) -> Result<(Vec<f32>, usize)> {
    let fault = |cause: &dyn std::fmt::Display| Error::file(path, None, cause);
    let bytes = crate::import::files::read_file(path, MOST_PICTURE_BYTES).map_err(|error| fault(&error))?;
    let format = image::ImageFormat::from_path(path).map_err(|error| fault(&error))?;
    let mut reader = image::ImageReader::with_format(std::io::Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE as u32), Some(LONGEST_SIDE as u32));
    reader.limits(limits);
    let grey = reader.decode().map_err(|error| match error {
        image::ImageError::Limits(_) => fault(&format!("a side is over {LONGEST_SIDE} pixels")),
        other => fault(&other),
    });
    let grey = grey?.into_luma16();
    Ok((grey.iter().map(|&level| f32::from(level) / f32::from(u16::MAX)).collect(), grey.width() as usize))
}

fn rows(path: &Path) -> Result<(Vec<f32>, usize)> {
    let text = text::read(path, MOST_TEXT_BYTES)?;
    let (mut heights, mut columns) = (Vec::new(), 0);
    for (number, line) in (1..).zip(text.lines()) {
        let fault = |cause: String| Error::file(path, Some(format!("line {number}")), cause);
        // Not every `#` begins a comment: a spreadsheet writes `#VALUE!` for a cell that failed.
        let line = line.split("# ").next().unwrap_or_default().trim();
        // One separator to a line, so that a decimal comma is refused and not taken for two numbers.
        let cells: Vec<&str> = match [';', '\t', ','].into_iter().find(|&separator| line.contains(separator)) {
            Some(separator) => line.trim_end_matches(separator).split(separator).map(str::trim).collect(),
            None => line.split_whitespace().collect(),
        };
        if cells.iter().all(|cell| cell.is_empty()) {
            continue;
        }
        if columns != 0 && cells.len() != columns {
            return Err(fault(format!("this row has {} heights, and those above have {columns}", cells.len())));
        }
        columns = cells.len();
        for cell in cells {
            let height = cell.trim_matches('"').parse().ok().filter(|height: &f32| height.is_finite());
            let shown = || cell.chars().take(40).collect::<String>();
            heights.push(height.ok_or_else(|| fault(format!("`{}` is not a finite number such as 1.5", shown())))?);
        }
    }
    Ok((heights, columns))
}
