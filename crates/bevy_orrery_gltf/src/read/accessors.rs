//! Finds the data of accessors: interleaved, sparse, quantized and compressed. Plain data is not
//! copied.

use std::collections::HashMap;
use std::fmt::Display;

use bevy_orrery_scene::{Attribute, AttributeFormat, NumberType};
use byteorder::{ByteOrder, LittleEndian};
use bytes::Bytes;

use super::buffers::Buffers;
use super::catalog::{Catalog, Layout, SIGNED_INT};
use super::report::Notes;
use crate::GltfError;
use crate::budget::Budget;
use crate::error::{invalid, item};
use crate::list::{List, Place};
use crate::schema::{NUMBER_TYPES, Sparse, meaning};

/// What had to be made, and is kept for the next use.
#[derive(Default)]
pub struct Made {
    #[cfg(feature = "meshopt")]
    views: HashMap<usize, Result<Bytes, String>>,
    sparse: HashMap<usize, Attribute>,
}

pub struct Accessors<'a> {
    pub catalog: &'a Catalog,
    pub buffers: &'a Buffers,
    pub made: &'a mut Made,
    pub notes: &'a mut Notes,
    pub budget: Budget,
}

/// One element of an attribute of unsigned integers.
#[inline]
pub fn integer(indices: &Attribute, position: usize) -> u32 {
    match *indices.element(position) {
        [byte] => byte.into(),
        ref bytes @ [_, _] => LittleEndian::read_u16(bytes).into(),
        ref bytes => LittleEndian::read_u32(bytes),
    }
}

impl Accessors<'_> {
    /// The elements of the accessor that something at `referrer` names. If `width` is given, they
    /// must have so many numbers.
    pub fn vectors(
        &mut self,
        index: usize,
        width: Option<u8>,
        referrer: impl Display,
    ) -> Result<Attribute, GltfError> {
        let (accessor, format) = self.catalog.accessor(index, referrer)?;
        let place = List::Accessors.at(index);
        match width {
            _ if accessor.component_type == SIGNED_INT => {
                Err(invalid(place, "its component type is unknown"))
            }
            Some(width) if width != format.width => {
                Err(invalid(place, format!("its type must have {width} components here")))
            }
            _ => self.elements(index),
        }
    }

    /// The indices in the accessor that something at `referrer` names. Read them with [`integer`].
    pub fn indices(
        &mut self,
        index: usize,
        referrer: impl Display,
    ) -> Result<Attribute, GltfError> {
        let (accessor, format) = self.catalog.accessor(index, referrer)?;
        let place = List::Accessors.at(index);
        if format.number == NumberType::F32 || format.width != 1 {
            return Err(invalid(place, "indices must be unsigned integers"));
        }
        let is_signed = matches!(format.number, NumberType::I8 | NumberType::I16);
        if is_signed || accessor.component_type == SIGNED_INT {
            self.notes.repaired(place, "its signed indices are taken as unsigned");
        }
        self.elements(index)
    }

    fn elements(&mut self, index: usize) -> Result<Attribute, GltfError> {
        if let Some(known) = self.made.sparse.get(&index) {
            return Ok(known.clone());
        }
        let place = List::Accessors.at(index);
        let (accessor, format) = self.catalog.accessor(index, place)?;
        let (offset, count) = (accessor.byte_offset, accessor.count);
        let plain = match accessor.buffer_view {
            Some(view) => self.laid_out(Layout { view, offset, count, format }, place)?,
            None => {
                let zeros = |len| Attribute::within(format, Bytes::from_static(&[0; 64]), 0, len);
                count
                    .try_into()
                    .ok()
                    .and_then(zeros)
                    .ok_or_else(|| self.budget.exceeded("numbers", place))?
            }
        };
        let Some(sparse) = &accessor.sparse else { return Ok(plain) };
        let filled = self.fill_in(&plain, sparse, place)?;
        Ok(self.made.sparse.entry(index).or_insert(filled).clone())
    }

    fn fill_in(
        &mut self,
        plain: &Attribute,
        sparse: &Sparse,
        place: Place,
    ) -> Result<Attribute, GltfError> {
        let (format, len, size) = (plain.format(), plain.len(), plain.format().size());
        let touched = (len as u64).saturating_add(sparse.count);
        self.budget.spend_numbers(touched.saturating_mul(format.width.into()), place)?;
        let place = &format!("{place}.sparse");
        let number = meaning(&NUMBER_TYPES, sparse.indices.component_type)
            .filter(|number| matches!(number, NumberType::U8 | NumberType::U16 | NumberType::U32))
            .ok_or_else(|| invalid(place, "its indices must be unsigned integers"))?;
        let scalars = AttributeFormat { number, width: 1, normalized: false };
        let [positions, values] =
            [(&sparse.indices, scalars), (&sparse.values, format)].map(|(part, format)| {
                let (view, offset) = (part.buffer_view, part.byte_offset);
                self.laid_out(Layout { view, offset, count: sparse.count, format }, place)
            });
        let (positions, values) = (positions?, values?);
        let mut bytes = Vec::with_capacity(len * size);
        (0..len).for_each(|vertex| bytes.extend_from_slice(plain.element(vertex)));
        for entry in 0..positions.len() {
            let position = integer(&positions, entry) as usize;
            if position >= len {
                return Err(invalid(place, format!("it replaces element {position} of {len}")));
            }
            bytes[position * size..][..size].copy_from_slice(values.element(entry));
        }
        Attribute::from_bytes(format, bytes).map_err(|error| invalid(place, error))
    }

    fn laid_out(&mut self, layout: Layout, place: impl Display) -> Result<Attribute, GltfError> {
        let stride = self.catalog.stride(layout, &place)?;
        let bytes = self.view(layout.view, &place)?;
        let fitted = || {
            let start = usize::try_from(layout.offset).ok().filter(|&it| it <= bytes.len())?;
            let (stride, len) = (stride.try_into().ok()?, layout.count.try_into().ok()?);
            Attribute::within(layout.format, bytes.slice(start..), stride, len)
        };
        fitted().ok_or_else(|| {
            invalid(place, format!("it does not fit in what bufferViews[{}] holds", layout.view))
        })
    }

    /// The bytes of the buffer view that something at `referrer` names, decompressed.
    pub fn view(&mut self, index: usize, referrer: impl Display) -> Result<Bytes, GltfError> {
        let view = item(&self.catalog.views, List::BufferViews, index, referrer)?;
        let plain = self.buffers.window(index, view.buffer, view.byte_offset, view.byte_length);
        match &view.extensions.meshopt {
            Some(meshopt) if plain.is_err() => self.decompressed(index, meshopt),
            _ => plain,
        }
    }

    #[cfg(feature = "meshopt")]
    fn decompressed(
        &mut self,
        view: usize,
        meshopt: &crate::schema::Meshopt,
    ) -> Result<Bytes, GltfError> {
        let place = List::BufferViews.at(view);
        if !self.made.views.contains_key(&view) {
            let packed = self.buffers.window(
                view,
                meshopt.buffer,
                meshopt.byte_offset,
                meshopt.byte_length,
            )?;
            self.budget
                .spend_numbers(meshopt.count.saturating_mul(meshopt.byte_stride) / 4, place)?;
            self.made.views.insert(view, super::meshopt::decode(meshopt, &packed).map(Bytes::from));
        }
        self.made.views[&view].clone().map_err(|problem| invalid(place, problem))
    }

    #[cfg(not(feature = "meshopt"))]
    fn decompressed(&mut self, _: usize, _: &crate::schema::Meshopt) -> Result<Bytes, GltfError> {
        Err(GltfError::Unsupported(crate::schema::MESHOPT[0].into()))
    }
}
