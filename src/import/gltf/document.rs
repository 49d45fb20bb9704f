//! A parsed glTF file with its buffers.
//!
//! Only the schema types of the `gltf` crate are used. Its validator and readers panic on some damaged files, so every
//! index and range is checked here, where it is followed.

use super::{
    Fault, Parsed, extensions, json, limits,
    meshopt::{self, PackedView},
    uri::Folder,
};
use gltf::json::{Index, Root, buffer::View};
use std::{borrow::Cow, cell::Cell, collections::HashMap};

pub(in crate::import) struct Document<'a> {
    pub root: Root,
    pub folder: Folder,
    /// What was odd about the file as a whole.
    pub warnings: Vec<String>,
    /// Whether every skin was bound in the same pose and space, which glTF does not promise.
    pub has_one_bind_pose: bool,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The views that are compressed, by index. Each is expanded when it is first read.
    packed: HashMap<usize, PackedView>,
    numbers_left: Cell<u64>,
}

impl<'a> Document<'a> {
    pub fn new(root: Root, buffers: Vec<Cow<'a, [u8]>>, folder: Folder) -> Self {
        let (packed, numbers_left) = (HashMap::new(), Cell::new(limits::NUMBERS));
        Self { root, folder, warnings: Vec::new(), has_one_bind_pose: false, buffers, packed, numbers_left }
    }

    pub fn parse(bytes: &'a [u8], folder: Folder) -> Parsed<Self> {
        let (text, mut binary) = chunks(bytes)?;
        let (root, mut warnings) = json::parse(text)?;
        warnings.extend(extensions::unread(&root));
        let mut total = 0u64;
        for buffer in &root.buffers {
            total = total.saturating_add(buffer.byte_length.0);
        }
        if total > limits::FILE_BYTES {
            return Err(Fault::over_limit("buffers", "bytes", total, limits::FILE_BYTES));
        }
        let packed = meshopt::packed_views(&root)?;
        let mut buffers = Vec::new();
        for (index, buffer) in root.buffers.iter().enumerate() {
            if meshopt::is_placeholder(buffer) {
                buffers.push(Cow::default());
                continue;
            }
            let fault = |cause: String| Fault::new(format!("buffers[{index}]"), cause);
            let wanted = buffer.byte_length.0;
            let data = match (&buffer.uri, binary.take()) {
                (Some(uri), _) => Cow::Owned(folder.read(uri, wanted).map_err(fault)?),
                (None, Some(chunk)) => Cow::Borrowed(chunk),
                // Where compressed views would expand to need not be marked as such.
                (None, None) if !packed.is_empty() => {
                    buffers.push(Cow::default());
                    continue;
                }
                (None, None) => return Err(fault("has neither a URI nor a binary chunk".into())),
            };
            if (data.len() as u64) < wanted {
                return Err(fault(format!("is truncated: it has {} of its {wanted} bytes", data.len())));
            }
            buffers.push(data);
        }
        let document = Self { warnings, packed, ..Self::new(root, buffers, folder) };
        #[cfg(feature = "draco")]
        let document = super::draco::expand(document)?;
        Ok(document)
    }

    /// A buffer view's bytes and stride.
    pub fn view(&self, index: Index<View>) -> Parsed<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index.value(), "bufferViews")?;
        let place = || format!("bufferViews[{index}]");
        let range = |buffer: usize, start: u64, length: u64| {
            let (buffer, end) = (item(&self.buffers, buffer, "buffers")?, start.saturating_add(length));
            if end > buffer.len() as u64 {
                return Err(Fault::new(place(), format!("ends at byte {end} of a buffer that has {}", buffer.len())));
            }
            Ok(&buffer[start as usize..end as usize])
        };
        let bytes = match self.packed.get(&index.value()) {
            Some(packed) => {
                let stream = range(packed.buffer, packed.byte_offset, packed.byte_length)?;
                packed.expand(stream).map_err(|cause| Fault::new(place(), cause))?
            }
            None => range(view.buffer.value(), view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0)?,
        };
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    /// Adds decoded or converted bytes as a view of their own.
    #[cfg(any(feature = "draco", all(feature = "fbx", not(target_arch = "wasm32"))))]
    pub fn push_view(&mut self, bytes: Cow<'a, [u8]>) -> Index<View> {
        let view = View {
            buffer: Index::new(self.buffers.len() as u32),
            byte_length: bytes.len().into(),
            byte_offset: None,
            byte_stride: None,
            name: None,
            target: None,
            extensions: None,
            extras: Default::default(),
        };
        self.buffers.push(bytes);
        self.root.push(view)
    }

    /// Counts numbers that are about to be allocated against the file's allowance.
    pub fn spend(&self, numbers: u64, place: &str) -> Parsed<()> {
        let left = self.numbers_left.get().checked_sub(numbers);
        let cause = || format!("takes the file past the limit of {} decoded numbers", limits::NUMBERS);
        self.numbers_left.set(left.ok_or_else(|| Fault::new(place, cause()))?);
        Ok(())
    }

    pub fn extension(&self, name: &str) -> Option<&serde_json::Value> {
        self.root.extensions.as_ref()?.others.get(name)
    }
}

/// Follows an index into one of the file's lists.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, name: &str) -> Parsed<&'a T> {
    let cause = || format!("is referred to, but the file has only {} {name}", list.len());
    list.get(index).ok_or_else(|| Fault::new(format!("{name}[{index}]"), cause()))
}

/// The JSON and binary chunks of a GLB. Any other file is all JSON.
pub(super) fn chunks(bytes: &[u8]) -> Parsed<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let truncated = |needed: usize| {
        Fault::new(format!("byte {}", bytes.len()), format!("the file is truncated: {needed} bytes were expected"))
    };
    let word = |at: usize| -> Parsed<usize> {
        let word = bytes.get(at..).and_then(|rest| rest.first_chunk()).ok_or_else(|| truncated(at + 4))?;
        Ok(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize, kind: &[u8]| -> Parsed<Option<&[u8]>> {
        let end = word(at)?.saturating_add(at + 8);
        let data = bytes.get(at + 8..end).ok_or_else(|| truncated(end))?;
        Ok((&bytes[at + 4..at + 8] == kind).then_some(data))
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(Fault::new("byte 4", format!("GLB version {version} is not supported; export as glTF 2.0")));
    }
    if length > bytes.len() {
        return Err(truncated(length));
    }
    let text = chunk(12, b"JSON")?.ok_or_else(|| Fault::new("byte 16", "the first chunk is not JSON"))?;
    let next = 20 + text.len();
    Ok((text, if next + 8 <= length { chunk(next, b"BIN\0")? } else { None }))
}
