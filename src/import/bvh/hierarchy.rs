//! The HIERARCHY section: joints, their offsets and their channels.

use glam::{Quat, Vec3};

use super::scanner::Scanner;
use crate::{Bone, Result, Skeleton, Transform};

/// The deepest nesting that is read. A human with fingers has about 15 levels.
const MAX_DEPTH: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quantity {
    Position,
    Rotation,
    Scale,
}

pub(super) struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub offset: Vec3,
    /// Each channel's quantity and axis, in the file's order.
    pub channels: Vec<(Quantity, usize)>,
}

impl Joint {
    pub fn bone(&self) -> Bone {
        Bone::new(&self.name, self.parent, Transform::new(self.offset, Quat::IDENTITY))
    }
}

/// Reads up to and including the word MOTION.
pub(super) fn read(scanner: &mut Scanner) -> Result<Vec<Joint>> {
    scanner.expect("HIERARCHY")?;
    let mut joints: Vec<Joint> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    loop {
        let word = scanner.word();
        let is = |keyword: &str| word.is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        let parent = open.last().copied();
        let name = match parent {
            None if is("ROOT") => scanner.name().to_owned(),
            None if is("MOTION") && !joints.is_empty() => return Ok(joints),
            None if joints.is_empty() => return Err(scanner.unexpected("`ROOT`", word)),
            None => return Err(scanner.unexpected("`MOTION`", word)),
            Some(_) if is("JOINT") => scanner.name().to_owned(),
            Some(parent) if is("End") || is("EndSite") => {
                scanner.name();
                format!("{}_end", joints[parent].name)
            }
            Some(_) if is("}") => {
                open.pop();
                continue;
            }
            Some(_) => return Err(scanner.unexpected("`JOINT`, `End Site` or `}`", word)),
        };
        if joints.len() == Skeleton::MAX_BONES {
            return Err(scanner.fault(format!("there are more than {} joints and end sites", Skeleton::MAX_BONES)));
        }
        if open.len() == MAX_DEPTH {
            return Err(scanner.fault(format!("joints are nested more than {MAX_DEPTH} deep")));
        }
        if name.len() > 1024 {
            return Err(scanner.fault("a joint's name is longer than 1024 bytes"));
        }
        scanner.expect("{")?;
        let early_channels = channels(scanner)?;
        scanner.expect("OFFSET")?;
        let offset = Vec3::new(scanner.number()?, scanner.number()?, scanner.number()?);
        let channels = if early_channels.is_empty() { channels(scanner)? } else { early_channels };
        open.push(joints.len());
        joints.push(Joint { name, parent, offset, channels });
    }
}

/// The CHANNELS line, if one comes next.
fn channels(scanner: &mut Scanner) -> Result<Vec<(Quantity, usize)>> {
    let mut channels = Vec::new();
    if !scanner.accept("CHANNELS") {
        return Ok(channels);
    }
    let count = scanner.count("the number of channels")?;
    if count > 9 {
        return Err(scanner.fault(format!("a joint has {count} channels, but can have at most 9")));
    }
    for _ in 0..count {
        let word = scanner.word();
        let (quantity, axis) =
            word.and_then(channel).ok_or_else(|| scanner.unexpected("a channel such as `Xrotation`", word))?;
        // A rotation may return to an earlier axis, as in Z-X-Z.
        if quantity != Quantity::Rotation && channels.contains(&(quantity, axis)) {
            return Err(scanner.unexpected("each position or scale channel only once", word));
        }
        channels.push((quantity, axis));
    }
    Ok(channels)
}

fn channel(word: &str) -> Option<(Quantity, usize)> {
    let word = word.to_ascii_lowercase();
    let (axis, quantity) = word.split_at_checked(1)?;
    let quantity = match quantity {
        "position" => Quantity::Position,
        "rotation" => Quantity::Rotation,
        "scale" => Quantity::Scale,
        _ => return None,
    };
    Some((quantity, "xyz".find(axis)?))
}
