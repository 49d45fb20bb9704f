//! Decodes accessors: any component type, normalised or not, interleaved or sparse.

use super::{
    Fault, Parsed,
    document::{Document, item},
    limits,
};
use gltf::json::{
    Accessor, Index,
    accessor::{ComponentType, GenericComponentType, IndexComponentType},
    buffer::View,
    validation::Checked::Valid,
};

/// A run of elements in a buffer view, known to lie within it.
struct Run<'a> {
    bytes: &'a [u8],
    stride: usize,
    count: usize,
    component: ComponentType,
}

impl Run<'_> {
    /// An f64 holds every component type exactly.
    fn elements<const N: usize>(&self) -> impl Iterator<Item = [f64; N]> {
        (0..self.count).map(|element| {
            std::array::from_fn(|lane| {
                let b = &self.bytes[element * self.stride + lane * self.component.size()..];
                match self.component {
                    ComponentType::I8 => f64::from(b[0] as i8),
                    ComponentType::U8 => f64::from(b[0]),
                    ComponentType::I16 => f64::from(i16::from_le_bytes([b[0], b[1]])),
                    ComponentType::U16 => f64::from(u16::from_le_bytes([b[0], b[1]])),
                    ComponentType::U32 => f64::from(u32::from_le_bytes([b[0], b[1], b[2], b[3]])),
                    ComponentType::F32 => f64::from(f32::from_le_bytes([b[0], b[1], b[2], b[3]])),
                }
            })
        })
    }
}

impl Document<'_> {
    pub fn accessor(&self, index: Index<Accessor>) -> Parsed<&Accessor> {
        item(&self.root.accessors, index.value(), "accessors")
    }

    /// Adds an accessor for decoded or converted bytes; `None` if no type has this many `lanes`.
    #[cfg(any(feature = "draco", all(feature = "fbx", not(target_arch = "wasm32"))))]
    pub fn push_accessor(&mut self, bytes: Vec<u8>, component: ComponentType, lanes: usize) -> Option<Index<Accessor>> {
        use gltf::json::accessor::Type;
        let shapes = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4, Type::Mat4];
        let shape = shapes.into_iter().find(|shape| shape.multiplicity() == lanes)?;
        let accessor = Accessor {
            count: (bytes.len() / (lanes * component.size())).into(),
            buffer_view: Some(self.push_view(bytes.into())),
            byte_offset: None,
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(shape),
            normalized: false,
            min: None,
            max: None,
            sparse: None,
            name: None,
            extensions: None,
            extras: Default::default(),
        };
        Some(self.root.push(accessor))
    }

    /// Finite real numbers, scaled if the accessor says that they are normalised.
    pub fn floats<const N: usize>(&self, index: Index<Accessor>) -> Parsed<Vec<[f32; N]>> {
        self.reals(index, self.accessor(index)?.normalized)
    }

    /// Colours and rotations, whose integers can only be normalised ones, flagged or not.
    pub fn fractions<const N: usize>(&self, index: Index<Accessor>) -> Parsed<Vec<[f32; N]>> {
        self.reals(index, true)
    }

    /// As [`fractions`](Self::fractions), but the caller deals with those that are not finite.
    pub fn weights(&self, index: Index<Accessor>) -> Parsed<Vec<[f32; 4]>> {
        self.decode(index, "a number", |value, component| Some(fraction(value, component)))
    }

    pub fn integers<const N: usize>(&self, index: Index<Accessor>) -> Parsed<Vec<[u32; N]>> {
        self.decode(index, "a whole number from 0 up", |value, _| {
            (f64::from(value as u32) == value).then_some(value as u32)
        })
    }

    fn reals<const N: usize>(&self, index: Index<Accessor>, normalised: bool) -> Parsed<Vec<[f32; N]>> {
        self.decode(index, "a finite number", |value, component| {
            value.is_finite().then(|| if normalised { fraction(value, component) } else { value as f32 })
        })
    }

    fn decode<T: Copy + Default, const N: usize>(
        &self,
        index: Index<Accessor>,
        expected: &str,
        convert: impl Fn(f64, ComponentType) -> Option<T>,
    ) -> Parsed<Vec<[T; N]>> {
        let place = format!("accessors[{index}]");
        let accessor = self.accessor(index)?;
        let (Valid(GenericComponentType(component)), Valid(shape)) = (&accessor.component_type, &accessor.type_) else {
            return Err(Fault::new(place, "has an unknown type or component type"));
        };
        if shape.multiplicity() != N {
            return Err(Fault::new(place, format!("has {} components where {N} are needed", shape.multiplicity())));
        }
        let (count, offset) = (accessor.count.0, accessor.byte_offset.map_or(0, |offset| offset.0));
        let dense =
            accessor.buffer_view.map(|view| self.run(&place, view, offset, count, *component, N)).transpose()?;
        if dense.is_none() && count > limits::IMPLICIT_ELEMENTS {
            return Err(Fault::over_limit(place, "elements", count, limits::IMPLICIT_ELEMENTS));
        }
        self.spend(count * N as u64, &place)?;

        let mut elements = vec![[T::default(); N]; count as usize];
        let mut store = |at: usize, values: [f64; N]| -> Parsed<()> {
            let beyond = || Fault::new(&place, format!("has a sparse index {at} beyond its {count} elements"));
            for (slot, value) in elements.get_mut(at).ok_or_else(beyond)?.iter_mut().zip(values) {
                let bad = || Fault::new(&place, format!("element {at} holds {value}, which is not {expected}"));
                *slot = convert(value, *component).ok_or_else(bad)?;
            }
            Ok(())
        };
        if let Some(run) = dense {
            run.elements().enumerate().try_for_each(|(at, values)| store(at, values))?;
        }
        if let Some(sparse) = &accessor.sparse {
            let (indices, values, count) = (&sparse.indices, &sparse.values, sparse.count.0);
            let Valid(IndexComponentType(kind)) = indices.component_type else {
                return Err(Fault::new(&place, "has sparse indices of an unknown component type"));
            };
            let indices = self.run(&place, indices.buffer_view, indices.byte_offset.0, count, kind, 1)?;
            let values = self.run(&place, values.buffer_view, values.byte_offset.0, count, *component, N)?;
            self.spend(count * N as u64, &place)?;
            indices.elements().zip(values.elements()).try_for_each(|([at], values)| store(at as usize, values))?;
        }
        Ok(elements)
    }

    fn run(
        &self,
        place: &str,
        view: Index<View>,
        offset: u64,
        count: u64,
        component: ComponentType,
        lanes: usize,
    ) -> Parsed<Run<'_>> {
        let (bytes, stride) = self.view(view)?;
        let size = component.size() * lanes;
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(Fault::new(place, format!("has elements of {size} bytes but a stride of {stride}")));
        }
        let span = count.checked_sub(1).map_or(0, |steps| u128::from(steps) * stride as u128 + size as u128);
        let end = span + u128::from(offset);
        if end > bytes.len() as u128 {
            return Err(Fault::new(place, format!("ends at byte {end} of a buffer view that has {}", bytes.len())));
        }
        Ok(Run { bytes: &bytes[offset as usize..], stride, count: count as usize, component })
    }
}

/// What a normalised integer stands for. A float stands for itself.
fn fraction(value: f64, component: ComponentType) -> f32 {
    let one = match component {
        ComponentType::F32 => return value as f32,
        ComponentType::I8 => f64::from(i8::MAX),
        ComponentType::U8 => f64::from(u8::MAX),
        ComponentType::I16 => f64::from(i16::MAX),
        ComponentType::U16 => f64::from(u16::MAX),
        ComponentType::U32 => f64::from(u32::MAX),
    };
    (value / one).max(-1.0) as f32
}
