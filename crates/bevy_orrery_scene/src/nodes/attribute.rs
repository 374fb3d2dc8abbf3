//! Some numbers for each vertex.

use bytes::Bytes;

use crate::SceneError;

/// The same count of numbers for each vertex: texture coordinates, a colour, joints or the like.
///
/// They stay in the type that they came in, and a clone shares them.
///
/// ```
/// # use bevy_orrery_scene::Attribute;
/// let colors = Attribute::new(&[[1.0, 0.5, 0.0], [0.0, 0.0, 1.0]]);
/// assert_eq!(colors.get(0), [1.0, 0.5, 0.0, 1.0]);
/// ```
#[derive(Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "Packed", try_from = "Packed")
)]
pub struct Attribute {
    format: AttributeFormat,
    /// Element `n` starts at byte `n * stride`, and all `len` lie within.
    bytes: Bytes,
    stride: usize,
    len: usize,
}

/// How one element of an [`Attribute`] is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AttributeFormat {
    /// The type of each number.
    pub number: NumberType,
    /// How many numbers there are: 1 to 4, or 9 or 16 for a matrix.
    pub width: u8,
    /// Whether the greatest integer stands for 1.
    pub normalized: bool,
}

/// The type of a stored number. All are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is named for its Rust type")]
pub enum NumberType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl NumberType {
    /// The bytes of one number.
    pub const fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

impl AttributeFormat {
    /// The bytes of one element.
    pub const fn size(&self) -> usize {
        self.number.size() * self.width as usize
    }

    const fn is_known(&self) -> bool {
        matches!(self.width, 1..=4 | 9 | 16)
    }
}

impl Attribute {
    /// An attribute of one to four floats for each vertex.
    pub fn new<const N: usize>(elements: &[[f32; N]]) -> Self {
        const { assert!(matches!(N, 1..=4)) };
        let format = AttributeFormat { number: NumberType::F32, width: N as u8, normalized: false };
        let bytes = elements.as_flattened().iter().flat_map(|number| number.to_le_bytes());
        Self { format, bytes: bytes.collect(), stride: format.size(), len: elements.len() }
    }

    /// An attribute of any format, from its elements one after another.
    pub fn from_bytes(format: AttributeFormat, bytes: Vec<u8>) -> Result<Self, SceneError> {
        let (size, whole) = (format.size(), bytes.len().is_multiple_of(format.size()));
        let len = bytes.len().checked_div(size).filter(|_| whole);
        len.and_then(|len| Self::within(format, bytes.into(), size, len))
            .ok_or(SceneError::AttributeFormat)
    }

    /// `len` elements that lie `stride` bytes apart in `bytes`, if they fit.
    #[doc(hidden)]
    pub fn within(
        format: AttributeFormat,
        bytes: Bytes,
        stride: usize,
        len: usize,
    ) -> Option<Self> {
        let span = match len.checked_sub(1) {
            Some(last) => last.checked_mul(stride)?.checked_add(format.size())?,
            None => 0,
        };
        (format.is_known() && span <= bytes.len()).then_some(Self { format, bytes, stride, len })
    }

    /// How its elements are stored.
    pub fn format(&self) -> AttributeFormat {
        self.format
    }

    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bytes of one element, as they are stored.
    ///
    /// # Panics
    ///
    /// If there is no such vertex.
    #[inline]
    pub fn element(&self, vertex: usize) -> &[u8] {
        assert!(vertex < self.len, "there is no vertex {vertex} among {}", self.len);
        &self.bytes[vertex * self.stride..][..self.format.size()]
    }

    /// The values that the first `N` numbers of one element stand for. As on a GPU, one that it
    /// lacks is 0, or 1 if it is the fourth.
    ///
    /// # Panics
    ///
    /// If there is no such vertex.
    #[inline(always)]
    pub fn get<const N: usize>(&self, vertex: usize) -> [f32; N] {
        let bytes = self.element(vertex);
        match bytes.as_chunks().0.first_chunk::<N>() {
            Some(floats) if self.format.number == NumberType::F32 => {
                std::array::from_fn(|at| f32::from_le_bytes(floats[at]))
            }
            _ => self.convert(bytes),
        }
    }

    #[inline]
    fn convert<const N: usize>(&self, bytes: &[u8]) -> [f32; N] {
        let integers = |numbers: [f32; N], one: f32| match self.format.normalized {
            true => std::array::from_fn(|part| match part < self.format.width as usize {
                true => (numbers[part] / one).max(-1.0),
                false => numbers[part],
            }),
            false => numbers,
        };
        match self.format.number {
            NumberType::I8 => integers(read(bytes, |it| i8::from_le_bytes(it).into()), 127.0),
            NumberType::U8 => integers(read(bytes, |it| u8::from_le_bytes(it).into()), 255.0),
            NumberType::I16 => integers(read(bytes, |it| i16::from_le_bytes(it).into()), 32767.0),
            NumberType::U16 => integers(read(bytes, |it| u16::from_le_bytes(it).into()), 65535.0),
            NumberType::U32 => {
                integers(read(bytes, |it| u32::from_le_bytes(it) as f32), u32::MAX as f32)
            }
            NumberType::F32 => read(bytes, f32::from_le_bytes),
        }
    }

    /// Each element, as [`get`](Self::get) gives it.
    pub fn iter<const N: usize>(&self) -> impl ExactSizeIterator<Item = [f32; N]> {
        (0..self.len).map(|vertex| self.get(vertex))
    }

    /// A copy of the elements of these vertices, which must exist.
    #[doc(hidden)]
    pub fn gather(&self, vertices: impl ExactSizeIterator<Item = usize>) -> Self {
        let (len, stride) = (vertices.len(), self.format.size());
        let mut bytes = Vec::with_capacity(len * stride);
        vertices.for_each(|vertex| bytes.extend_from_slice(self.element(vertex)));
        Self { format: self.format, bytes: bytes.into(), stride, len }
    }
}

#[inline]
fn read<const SIZE: usize, const N: usize>(
    bytes: &[u8],
    number: impl Fn([u8; SIZE]) -> f32,
) -> [f32; N] {
    let numbers = bytes.as_chunks().0;
    std::array::from_fn(|part| numbers.get(part).map_or(f32::from(part == 3), |&it| number(it)))
}

impl PartialEq for Attribute {
    fn eq(&self, other: &Self) -> bool {
        (self.format, self.len) == (other.format, other.len)
            && (0..self.len).all(|vertex| self.element(vertex) == other.element(vertex))
    }
}

impl std::fmt::Debug for Attribute {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Attribute of {} elements, {:?}", self.len, self.format)
    }
}

/// The stored form.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Packed {
    format: AttributeFormat,
    bytes: Bytes,
}

#[cfg(feature = "serde")]
impl From<Attribute> for Packed {
    fn from(attribute: Attribute) -> Self {
        Self { format: attribute.format, bytes: attribute.gather(0..attribute.len).bytes }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Packed> for Attribute {
    type Error = SceneError;

    fn try_from(Packed { format, bytes }: Packed) -> Result<Self, SceneError> {
        Self::from_bytes(format, bytes.into())
    }
}
