//! Buffer views that are compressed with `EXT_meshopt_compression` or its successor.

use super::{Fault, Parsed, limits};
use gltf::json::{Buffer, Root};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::{cell::OnceCell, collections::HashMap};

pub(super) const NAMES: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
const LONGEST_STRIDE: u64 = 256;
/// No stream expands by more: the densest spends a byte on four bytes of each of 256 vertices.
const MOST_EXPANSION: u64 = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PackedView {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    byte_stride: u64,
    count: u64,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
    #[serde(skip)]
    expanded: OnceCell<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// Without the feature, a file that does not require the extension is read from its uncompressed buffers.
fn extension(extensions: &Map<String, Value>) -> Option<&Value> {
    NAMES.iter().find_map(|name| extensions.get(*name)).filter(|_| cfg!(feature = "meshopt"))
}

/// Whether a buffer only stands for what the compressed views expand to.
pub(super) fn is_placeholder(buffer: &Buffer) -> bool {
    let marked = buffer.extensions.as_ref().and_then(|extensions| extension(&extensions.others));
    marked.is_some_and(|marked| marked["fallback"] == true)
}

/// The compressed views by index, refused if together they would expand past the limit.
pub(super) fn packed_views(root: &Root) -> Parsed<HashMap<usize, PackedView>> {
    let (mut views, mut total) = (HashMap::new(), 0u64);
    for (index, view) in root.buffer_views.iter().enumerate() {
        let Some(value) = view.extensions.as_ref().and_then(|extensions| extension(&extensions.others)) else {
            continue;
        };
        let place = format!("bufferViews[{index}]");
        let fault = |cause: String| Fault::new(&place, format!("its meshopt compression is damaged: {cause}"));
        let packed = PackedView::deserialize(value).map_err(|error| fault(error.to_string()))?;
        total = total.saturating_add(packed.count.saturating_mul(packed.byte_stride));
        if total > limits::FILE_BYTES {
            return Err(Fault::over_limit(place, "expanded bytes", total, limits::FILE_BYTES));
        }
        packed.check().map_err(fault)?;
        views.insert(index, packed);
    }
    Ok(views)
}

impl PackedView {
    /// The decoders abort the process on a size that they do not allow.
    fn check(&self) -> Result<(), String> {
        let Self { byte_length, byte_stride: stride, count, mode, filter, .. } = *self;
        let is_allowed = match (mode, filter) {
            (Mode::Attributes, Filter::None | Filter::Exponential) => {
                (1..=LONGEST_STRIDE).contains(&stride) && stride.is_multiple_of(4)
            }
            (Mode::Attributes, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
            (Mode::Attributes, Filter::Quaternion) => stride == 8,
            (Mode::Triangles | Mode::Indices, Filter::None) => matches!(stride, 2 | 4),
            (Mode::Triangles | Mode::Indices, _) => false,
        };
        if !is_allowed {
            return Err(format!("the mode {mode:?} with the filter {filter:?} cannot have a stride of {stride}"));
        }
        if matches!(mode, Mode::Triangles) && !count.is_multiple_of(3) {
            return Err(format!("{count} indices are not whole triangles"));
        }
        if count == 0 || count * stride > byte_length.saturating_mul(MOST_EXPANSION) {
            return Err(format!("{byte_length} bytes cannot hold {count} elements"));
        }
        Ok(())
    }

    /// The view's bytes, given its compressed ones.
    pub fn expand(&self, stream: &[u8]) -> Result<&[u8], String> {
        if let Some(bytes) = self.expanded.get() {
            return Ok(bytes);
        }
        let bytes = self.decode(stream).ok_or("its meshopt data is damaged or cut short")?;
        Ok(self.expanded.get_or_init(|| bytes))
    }

    #[cfg(not(feature = "meshopt"))]
    fn decode(&self, _stream: &[u8]) -> Option<Vec<u8>> {
        unreachable!("without the feature, no view is taken for a compressed one")
    }

    /// The `meshopt` crate's C++ needs a C library, so a browser has a port of it to Rust.
    #[cfg(all(feature = "meshopt", target_arch = "wasm32"))]
    fn decode(&self, stream: &[u8]) -> Option<Vec<u8>> {
        use bytemuck::cast_slice_mut as cast;
        use optimesh::{indexcodec, vertexcodec, vertexfilter};
        let (count, stride) = (self.count as usize, self.byte_stride as usize);
        // Words give every filter its alignment.
        let mut words = vec![0_u32; (count * stride).div_ceil(4)];
        let bytes: &mut [u8] = &mut cast(&mut words)[..count * stride];
        match (self.mode, stride) {
            (Mode::Triangles, 2) => indexcodec::decode_index_buffer::<u16>(cast(bytes), stream).ok()?,
            (Mode::Triangles, _) => indexcodec::decode_index_buffer::<u32>(cast(bytes), stream).ok()?,
            (Mode::Indices, 2) => indexcodec::decode_index_sequence::<u16>(cast(bytes), stream).ok()?,
            (Mode::Indices, _) => indexcodec::decode_index_sequence::<u32>(cast(bytes), stream).ok()?,
            (Mode::Attributes, _) => {
                vertexcodec::decode_vertex_buffer(bytes, count, stride, stream).ok()?;
                match (self.filter, stride) {
                    (Filter::None, _) => {}
                    (Filter::Octahedral, 4) => vertexfilter::decode_filter_oct8(cast(bytes)),
                    (Filter::Octahedral, _) => vertexfilter::decode_filter_oct16(cast(bytes)),
                    (Filter::Quaternion, _) => vertexfilter::decode_filter_quat(cast(bytes)),
                    (Filter::Exponential, _) => vertexfilter::decode_filter_exp(cast(bytes)),
                    (Filter::Color, 4) => vertexfilter::decode_filter_color8(bytes),
                    (Filter::Color, _) => vertexfilter::decode_filter_color16(cast(bytes)),
                }
            }
        }
        Some(bytes.to_vec())
    }

    #[cfg(all(feature = "meshopt", not(target_arch = "wasm32")))]
    fn decode(&self, stream: &[u8]) -> Option<Vec<u8>> {
        use bytemuck::{cast_slice, cast_slice_mut};
        let count = self.count as usize;
        let bytes = match (self.mode, self.byte_stride) {
            (Mode::Triangles, 2) => cast_slice(&meshopt::decode_index_buffer::<u16>(stream, count).ok()?).to_vec(),
            (Mode::Triangles, _) => cast_slice(&meshopt::decode_index_buffer::<u32>(stream, count).ok()?).to_vec(),
            (Mode::Indices, 2) => cast_slice(&meshopt::decode_index_sequence::<u16>(stream, count).ok()?).to_vec(),
            (Mode::Indices, _) => cast_slice(&meshopt::decode_index_sequence::<u32>(stream, count).ok()?).to_vec(),
            (Mode::Attributes, stride) => {
                let mut words = decode_vertices(stream, count, stride as usize / 4)?;
                match (self.filter, stride) {
                    (Filter::None, _) => {}
                    (Filter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
                    (Filter::Octahedral, _) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
                    (Filter::Quaternion, _) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
                    (Filter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
                    (Filter::Color, 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut words)),
                    (Filter::Color, _) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut words)),
                }
                cast_slice(&words).to_vec()
            }
        };
        Some(bytes)
    }
}

/// The crate takes the stride from a type, so each of the 64 strides needs a call of its own.
#[cfg(all(feature = "meshopt", not(target_arch = "wasm32")))]
fn decode_vertices(stream: &[u8], count: usize, words: usize) -> Option<Vec<u32>> {
    /// Arrays of over 32 have no `Default`.
    #[derive(Clone)]
    #[repr(transparent)]
    struct Element<const N: usize>([u32; N]);

    impl<const N: usize> Default for Element<N> {
        fn default() -> Self {
            Self([0; N])
        }
    }

    fn decode<const N: usize>(stream: &[u8], count: usize) -> Option<Vec<u32>> {
        let elements = meshopt::decode_vertex_buffer::<Element<N>>(stream, count).ok()?;
        Some(elements.into_iter().map(|element| element.0).collect::<Vec<_>>().into_flattened())
    }

    macro_rules! by_size {
        ($($size:literal)*) => {
            match words {
                $($size => decode::<$size>(stream, count),)*
                _ => None,
            }
        };
    }
    by_size!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38
        39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64)
}
