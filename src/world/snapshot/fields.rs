//! The stored form of a snapshot: a header, a list of named values, and a checksum.
//!
//! ```text
//! snapshot = "SINEWSAV"  version: u32  length of the whole: u64  fields  CRC-32 of all before it: u32
//! fields   = { length of the name: u8  name  length of the value: u64  value }
//! ```
//!
//! Numbers are little-endian. A value is plain numbers, text, or more fields. A name may repeat, which makes a list.
//! Readers skip the names that they do not know, so the version rises only when an old reader would misread.

use bytemuck::Pod;

use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"SINEWSAV";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 4;

pub fn refusal(why: impl Into<String>) -> Error {
    Error::invalid("snapshot", why)
}

#[derive(Default)]
pub struct Writer(Vec<u8>);

impl Writer {
    pub fn list<T: Pod>(&mut self, name: &str, values: &[T]) -> &mut Self {
        self.0.push(name.len() as u8);
        self.0.extend(name.as_bytes());
        self.0.extend((size_of_val(values) as u64).to_le_bytes());
        self.0.extend_from_slice(bytemuck::cast_slice(values));
        self
    }

    pub fn value<T: Pod>(&mut self, name: &str, value: T) -> &mut Self {
        self.list(name, &[value])
    }

    pub fn nest(&mut self, name: &str, inner: &Self) -> &mut Self {
        self.list(name, &inner.0)
    }

    pub fn sealed(self) -> Vec<u8> {
        let length = (HEADER_BYTES + self.0.len() + CHECKSUM_BYTES) as u64;
        let mut bytes = [MAGIC.as_slice(), &VERSION.to_le_bytes(), &length.to_le_bytes(), &self.0].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }
}

pub struct Fields<'a>(Vec<(&'a [u8], &'a [u8])>);

impl<'a> Fields<'a> {
    pub fn unsealed(bytes: &'a [u8]) -> Result<Self> {
        if !bytes.starts_with(&MAGIC[..bytes.len().min(MAGIC.len())]) {
            return Err(refusal("it does not start as one does"));
        }
        if bytes.len() < HEADER_BYTES + CHECKSUM_BYTES {
            return Err(refusal(format!("it is cut short, at {} bytes", bytes.len())));
        }
        let version: u32 = bytemuck::pod_read_unaligned(&bytes[8..12]);
        if !(1..=VERSION).contains(&version) {
            return Err(refusal(format!("it has version {version}, and this release reads up to version {VERSION}")));
        }
        let length: u64 = bytemuck::pod_read_unaligned(&bytes[12..HEADER_BYTES]);
        if length != bytes.len() as u64 {
            return Err(refusal(format!("it has {} bytes, and was saved with {length}", bytes.len())));
        }
        let (content, checksum) = bytes.split_at(bytes.len() - CHECKSUM_BYTES);
        if crc32fast::hash(content).to_le_bytes() != checksum {
            return Err(refusal("it is corrupt: its checksum does not match"));
        }
        Self::new(&content[HEADER_BYTES..])
    }

    fn new(mut bytes: &'a [u8]) -> Result<Self> {
        let mut next = || {
            let name_length = *bytes.split_off_first()?;
            let name = bytes.split_off(..usize::from(name_length))?;
            let length: u64 = bytemuck::pod_read_unaligned(bytes.split_off(..8)?);
            Some((name, bytes.split_off(..usize::try_from(length).ok()?)?, bytes.is_empty()))
        };
        let mut fields = Vec::new();
        loop {
            let (name, value, is_last) = next().ok_or_else(|| refusal("a field runs past its end"))?;
            fields.push((name, value));
            if is_last {
                return Ok(Self(fields));
            }
        }
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().filter(move |field| field.0 == name.as_bytes()).map(|field| field.1)
    }

    pub fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }

    /// Empty if it is missing.
    pub fn list<T: Pod>(&self, name: &str) -> Result<Vec<T>> {
        let bytes = self.all(name).next().unwrap_or_default();
        if !bytes.len().is_multiple_of(size_of::<T>()) {
            return Err(refusal(format!("`{name}` has {} bytes, no multiple of {}", bytes.len(), size_of::<T>())));
        }
        Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }

    pub fn optional<T: Pod>(&self, name: &str) -> Result<Option<T>> {
        match self.list(name)?[..] {
            [] => Ok(None),
            [value] => Ok(Some(value)),
            _ => Err(refusal(format!("`{name}` holds more than one value"))),
        }
    }

    pub fn value<T: Pod>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| refusal(format!("`{name}` is missing")))
    }

    pub fn text(&self, name: &str) -> Result<&'a str> {
        str::from_utf8(self.all(name).next().unwrap_or_default()).map_err(|_| refusal(format!("`{name}` is not text")))
    }

    pub fn nested(&self, name: &str) -> Result<Vec<Self>> {
        self.all(name).map(Self::new).collect()
    }

    pub fn only(&self, name: &str) -> Result<Self> {
        self.nested(name)?.pop().ok_or_else(|| refusal(format!("`{name}` is missing")))
    }
}
