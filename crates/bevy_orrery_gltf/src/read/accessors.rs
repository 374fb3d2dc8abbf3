//! Decodes accessors: interleaved, sparse and quantized.

use gltf::json::accessor::{Accessor, ComponentType, GenericComponentType};
use gltf::json::validation::{Checked, USize64};

use super::Gltf;
use super::buffers::Buffers;
use crate::error::{invalid, item, too_large};
use crate::{GltfError, MAX_NUMBERS};

/// An accessor with no buffer view takes no room in the file, so it counts this many times.
const UNBACKED_COST: usize = 32;

pub struct Accessors<'a> {
    all: &'a [Accessor],
    buffers: Buffers<'a>,
    numbers: usize,
}

/// Where the elements of an accessor, or of a part of a sparse one, are.
struct Layout {
    view: usize,
    offset: USize64,
    count: usize,
    kind: ComponentType,
}

impl<'a> Accessors<'a> {
    pub fn new(file: &'a Gltf) -> Self {
        Self { all: &file.document.accessors, buffers: Buffers::new(file), numbers: 0 }
    }

    /// Counts `numbers` against the limit.
    pub fn spend(&mut self, numbers: usize, place: &str) -> Result<(), GltfError> {
        self.numbers = self.numbers.saturating_add(numbers);
        if self.numbers > MAX_NUMBERS {
            Err(too_large(place, MAX_NUMBERS as u64, "numbers"))
        } else {
            Ok(())
        }
    }

    /// The vectors of the accessor that something at `place` refers to.
    pub fn vectors<const N: usize>(
        &mut self,
        index: usize,
        place: &str,
    ) -> Result<Vec<[f32; N]>, GltfError> {
        let normalized = item(self.all, "accessors", index, place)?.normalized;
        self.decode(index, |kind, number| {
            let unit = match kind {
                ComponentType::I8 => i8::MAX.into(),
                ComponentType::U8 => u8::MAX.into(),
                ComponentType::I16 => i16::MAX.into(),
                ComponentType::U16 => u16::MAX.into(),
                ComponentType::U32 => f64::from(u32::MAX),
                ComponentType::F32 => return number as f32,
            };
            (if normalized { (number / unit).max(-1.0) } else { number }) as f32
        })
    }

    /// The indices of the accessor that something at `place` refers to.
    pub fn indices(&mut self, index: usize, place: &str) -> Result<Vec<u32>, GltfError> {
        if !matches!(item(self.all, "accessors", index, place)?.component_type, Checked::Valid(kind) if is_unsigned(kind.0))
        {
            return Err(invalid(
                format!("accessors[{index}]"),
                "indices must be unsigned integers",
            ));
        }
        Ok(self.decode::<_, 1>(index, |_, number| number as u32)?.into_flattened())
    }

    fn decode<T: Copy + Default, const N: usize>(
        &mut self,
        index: usize,
        convert: impl Fn(ComponentType, f64) -> T,
    ) -> Result<Vec<[T; N]>, GltfError> {
        let (accessor, place) = (&self.all[index], &format!("accessors[{index}]"));
        let Checked::Valid(GenericComponentType(kind)) = accessor.component_type else {
            return Err(invalid(place, "its component type is unknown"));
        };
        if !matches!(accessor.type_, Checked::Valid(shape) if shape.multiplicity() == N) {
            return Err(invalid(place, format!("its type must have {N} components here")));
        }
        let convert = |number| convert(kind, number);
        let count = usize::try_from(accessor.count.0).unwrap_or(usize::MAX);
        let mut elements = match accessor.buffer_view {
            Some(view) => self.read(
                Layout {
                    view: view.value(),
                    offset: accessor.byte_offset.unwrap_or_default(),
                    count,
                    kind,
                },
                place,
                convert,
            )?,
            None => {
                self.spend(count.saturating_mul(N * UNBACKED_COST), place)?;
                vec![[T::default(); N]; count]
            }
        };
        let Some(sparse) = &accessor.sparse else { return Ok(elements) };
        let (place, count) =
            (&format!("{place}.sparse"), usize::try_from(sparse.count.0).unwrap_or(usize::MAX));
        let positions = match sparse.indices.component_type {
            Checked::Valid(kind) if is_unsigned(kind.0) => Layout {
                view: sparse.indices.buffer_view.value(),
                offset: sparse.indices.byte_offset,
                count,
                kind: kind.0,
            },
            _ => return Err(invalid(place, "its indices must be unsigned integers")),
        };
        let values = Layout {
            view: sparse.values.buffer_view.value(),
            offset: sparse.values.byte_offset,
            count,
            kind,
        };
        let positions = self.read(positions, place, |number| number as usize)?;
        for ([position], value) in positions.into_iter().zip(self.read(values, place, convert)?) {
            *elements.get_mut(position).ok_or_else(|| {
                invalid(place, format!("it replaces element {position} of {}", accessor.count.0))
            })? = value;
        }
        Ok(elements)
    }

    fn read<T, const N: usize>(
        &mut self,
        Layout { view, offset, count, kind }: Layout,
        place: &str,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<[T; N]>, GltfError> {
        let (bytes, stride) = self.buffers.view(view, place)?;
        let (size, available) = (kind.size(), bytes.len());
        let stride = stride.unwrap_or(N * size);
        if stride < N * size {
            return Err(invalid(
                place,
                format!(
                    "its elements have {} bytes, but bufferViews[{view}] has a stride of {stride}",
                    N * size
                ),
            ));
        }
        let span = count
            .checked_sub(1)
            .map_or(0, |last| last as u128 * stride as u128 + (N * size) as u128);
        if span.saturating_add(offset.0.into()) > available as u128 {
            return Err(invalid(
                place,
                format!(
                    "its {count} elements do not fit in the {available} bytes of bufferViews[{view}]"
                ),
            ));
        }
        self.spend(count * N, place)?;
        let bytes = &self.buffers.view(view, place)?.0[offset.0 as usize..];
        let element = |index: usize| {
            std::array::from_fn(|part| {
                convert(number(kind, &bytes[index * stride + part * size..]))
            })
        };
        Ok((0..count).map(element).collect())
    }
}

fn is_unsigned(kind: ComponentType) -> bool {
    matches!(kind, ComponentType::U8 | ComponentType::U16 | ComponentType::U32)
}

/// The number at the start of `bytes`.
fn number(kind: ComponentType, bytes: &[u8]) -> f64 {
    let (two, four) = (|| [bytes[0], bytes[1]], || [bytes[0], bytes[1], bytes[2], bytes[3]]);
    match kind {
        ComponentType::I8 => bytes[0].cast_signed().into(),
        ComponentType::U8 => bytes[0].into(),
        ComponentType::I16 => i16::from_le_bytes(two()).into(),
        ComponentType::U16 => u16::from_le_bytes(two()).into(),
        ComponentType::U32 => u32::from_le_bytes(four()).into(),
        ComponentType::F32 => f32::from_le_bytes(four()).into(),
    }
}
