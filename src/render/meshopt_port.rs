//! The functions of the `meshopt` crate that the renderer uses, for a browser. That crate's C++ needs a C library, so
//! these call `optimesh`, a port of the same algorithms to Rust.

use std::convert::Infallible;
use std::ops::BitOr;

use bytemuck::Pod;
pub use optimesh::quantization::quantize_half;
use optimesh::simplifier::{self, Attributes, SimplifyTarget, VertexData};
use optimesh::{vcacheoptimizer, vfetchoptimizer};

pub struct VertexDataAdapter<'a>(VertexData<'a>);

impl<'a> VertexDataAdapter<'a> {
    pub fn new(data: &'a [f32], stride: usize, offset: usize) -> Result<Self, Infallible> {
        let positions = &data[offset / size_of::<f32>()..];
        Ok(Self(VertexData { positions, count: size_of_val(data) / stride, stride }))
    }
}

#[derive(Clone, Copy)]
pub struct SimplifyOptions(u32);

#[expect(non_upper_case_globals, reason = "these are the crate's names")]
impl SimplifyOptions {
    pub const Permissive: Self = Self(simplifier::SIMPLIFY_PERMISSIVE);
    pub const Prune: Self = Self(simplifier::SIMPLIFY_PRUNE);
    pub const RegularizeLight: Self = Self(simplifier::SIMPLIFY_REGULARIZE_LIGHT);
}

impl BitOr for SimplifyOptions {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

pub fn simplify_scale(VertexDataAdapter(vertices): &VertexDataAdapter<'_>) -> f32 {
    simplifier::simplify_scale(vertices.positions, vertices.count, vertices.stride)
}

#[expect(clippy::too_many_arguments, reason = "these are the crate's arguments")]
pub fn simplify_with_attributes_and_locks(
    indices: &[u32],
    VertexDataAdapter(vertices): &VertexDataAdapter<'_>,
    data: &[f32],
    weights: &[f32],
    stride: usize,
    locks: &[bool],
    target_index_count: usize,
    target_error: f32,
    SimplifyOptions(options): SimplifyOptions,
    error: Option<&mut f32>,
) -> Vec<u32> {
    let attributes = Attributes { data, stride, weights, count: weights.len() };
    let target = SimplifyTarget { target_index_count, target_error, options };
    let locks = Some(bytemuck::cast_slice(locks));
    simplified(indices, error, |kept| {
        simplifier::simplify_with_attributes(kept, indices, vertices, &attributes, locks, &target)
    })
}

pub fn simplify_sloppy(
    indices: &[u32],
    VertexDataAdapter(vertices): &VertexDataAdapter<'_>,
    target_count: usize,
    target_error: f32,
    error: Option<&mut f32>,
) -> Vec<u32> {
    simplified(indices, error, |kept| {
        simplifier::simplify_sloppy(kept, indices, vertices, None, target_count, target_error)
    })
}

fn simplified(indices: &[u32], error: Option<&mut f32>, simplify: impl FnOnce(&mut [u32]) -> (usize, f32)) -> Vec<u32> {
    let mut kept = vec![0; indices.len()];
    let (count, reached) = simplify(&mut kept);
    kept.truncate(count);
    if let Some(error) = error {
        *error = reached;
    }
    kept
}

pub fn optimize_vertex_cache(indices: &[u32], vertex_count: usize) -> Vec<u32> {
    let mut ordered = vec![0; indices.len()];
    vcacheoptimizer::optimize_vertex_cache(&mut ordered, indices, vertex_count);
    ordered
}

pub fn optimize_vertex_fetch<T: Pod>(indices: &mut [u32], vertices: &[T]) -> Vec<T> {
    let mut ordered = vec![T::zeroed(); vertices.len()];
    let (to, from) = (bytemuck::cast_slice_mut(&mut ordered), bytemuck::cast_slice(vertices));
    let count = vfetchoptimizer::optimize_vertex_fetch(to, indices, from, size_of::<T>());
    ordered.truncate(count);
    ordered
}
