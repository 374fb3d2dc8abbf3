//! What a file declares of its geometry, and whether that is within the limits. No buffer is read.

use std::collections::HashSet;
use std::fmt::Display;

use bevy_orrery_scene::internals::cost;
use bevy_orrery_scene::{AttributeFormat, NumberType};
use serde_json::Value;

use super::File;
use super::report::Notes;
use super::tree::Link;
use crate::GltfError;
use crate::budget::Budget;
use crate::error::{invalid, item};
use crate::json::as_index;
use crate::list::List;
use crate::schema::{
    Accessor, INSTANCING, Mesh, NUMBER_TYPES, Node, Primitive, View, WIDTHS, meaning, mode,
};

/// An accessor with no data takes no room in the file, so it counts this many times.
pub const UNBACKED_COST: u64 = 32;
/// Not glTF's, but some exporters write indices so.
pub const SIGNED_INT: u32 = 5124;
/// The attributes that place an instance, and how many numbers each has.
pub const INSTANCE_POSE: [(&str, u8); 3] = [("TRANSLATION", 3), ("ROTATION", 4), ("SCALE", 3)];

/// An item that could not be read is an error only where it is needed.
pub struct Catalog {
    pub meshes: Vec<Result<Mesh, GltfError>>,
    pub accessors: Vec<Result<Accessor, GltfError>>,
    pub views: Vec<Result<View, GltfError>>,
}

/// Where the elements of an accessor, or of a part of a sparse one, are.
#[derive(Clone, Copy)]
pub struct Layout {
    pub view: usize,
    pub offset: u64,
    pub count: u64,
    pub format: AttributeFormat,
}

pub fn index(value: &Value, place: impl Display) -> Result<usize, GltfError> {
    as_index(value).ok_or_else(|| invalid(place, "it names something by what is not an index"))
}

/// The accessors of [`INSTANCE_POSE`] that a node gives, each with its width.
pub fn instance_accessors(node: &Node) -> [Option<(&Value, u8)>; 3] {
    let attributes = &node.extension(INSTANCING)["attributes"];
    INSTANCE_POSE.map(|(name, width)| Some((attributes.get(name)?, width)))
}

impl Catalog {
    pub fn new(File { document, .. }: &File, notes: &mut Notes) -> Self {
        let mut views: Vec<Result<View, _>> = document.all(List::BufferViews, notes).collect();
        for view in views.iter_mut().flatten() {
            if view.byte_stride.take_if(|stride| *stride == 0).is_some() {
                notes.repaired("bufferViews", "a stride of 0 is taken to mean tightly packed");
            }
        }
        let meshes = document.all(List::Meshes, notes).collect();
        Self { meshes, accessors: document.all(List::Accessors, notes).collect(), views }
    }

    /// The accessor that something at `referrer` names, if its elements fit its buffer view.
    pub fn accessor(
        &self,
        index: usize,
        referrer: impl Display,
    ) -> Result<(&Accessor, AttributeFormat), GltfError> {
        let accessor = item(&self.accessors, List::Accessors, index, referrer)?;
        let place = List::Accessors.at(index);
        let number = meaning(&NUMBER_TYPES, accessor.component_type)
            .or((accessor.component_type == SIGNED_INT).then_some(NumberType::U32))
            .ok_or_else(|| invalid(place, "its component type is unknown"))?;
        let width = meaning(&WIDTHS, &accessor.shape)
            .ok_or_else(|| invalid(place, "its type is unknown"))?;
        let format = AttributeFormat { number, width, normalized: accessor.normalized };
        if let Some(view) = accessor.buffer_view {
            let (offset, count) = (accessor.byte_offset, accessor.count);
            self.stride(Layout { view, offset, count, format }, place)?;
        }
        Ok((accessor, format))
    }

    /// The bytes from one element to the next, if all fit.
    pub fn stride(&self, layout: Layout, place: impl Display) -> Result<u64, GltfError> {
        let Layout { view: index, offset, count, format } = layout;
        let view = item(&self.views, List::BufferViews, index, &place)?;
        let (size, available) = (format.size() as u64, view.byte_length);
        let stride = view.byte_stride.unwrap_or(size);
        let span =
            count.checked_sub(1).map_or(0, |last| last as u128 * stride as u128 + size as u128);
        let problem = if stride < size {
            format!(
                "its elements have {size} bytes, but bufferViews[{index}] has a stride of {stride}"
            )
        } else if span.saturating_add(offset.into()) > available.into() {
            format!(
                "its {count} elements do not fit in the {available} bytes of bufferViews[{index}]"
            )
        } else {
            return Ok(stride);
        };
        Err(invalid(place, problem))
    }

    /// Counts the entities and the numbers of a scene. Returns what is then left of `budget`.
    pub fn admit(&self, file: &File, scene: &[Link], budget: Budget) -> Result<Budget, GltfError> {
        let mut tally = Tally { catalog: self, budget, counted: HashSet::new() };
        let (mut meshes, mut primitives) = (HashSet::new(), HashSet::new());
        for &(at, _) in scene {
            let (node, place) = (&file.tree.nodes[at], file.tree.place(at));
            tally.budget.spend(cost::ENTITY, "entities", place)?;
            let Some(mesh) = node.mesh else { continue };
            let all = &item(&self.meshes, List::Meshes, mesh, place)?.primitives;
            let children = match instance_accessors(node).into_iter().flatten().next() {
                Some((first, _)) => self.accessor(index(first, place)?, place)?.0.count,
                None => u64::from(all.len() > 1),
            };
            let bytes = children.saturating_mul(all.len() as u64 * cost::ENTITY);
            tally.budget.spend(bytes, "instances and primitives", place)?;
            for (accessor, _) in instance_accessors(node).into_iter().flatten() {
                tally.vectors(index(accessor, place)?, false, place)?;
            }
            for (position, primitive) in
                all.iter().enumerate().take_while(|_| !meshes.contains(&mesh))
            {
                if primitives.insert(primitive.geometry()) {
                    let place = format_args!("meshes[{mesh}].primitives[{position}]");
                    match tally.primitive(primitive, place) {
                        Err(GltfError::Invalid { .. }) if primitive.is_optional() => {}
                        outcome => outcome?,
                    }
                }
            }
            meshes.insert(mesh);
        }
        Ok(tally.budget)
    }
}

impl Primitive {
    /// Whether it is of points or lines, which a model can do without.
    pub fn is_optional(&self) -> bool {
        self.mode.is_some_and(|mode| mode < mode::TRIANGLES)
    }

    /// All that decides its vertices and their order.
    pub fn geometry(&self) -> Self {
        Self { material: Value::Null, ..self.clone() }
    }
}

struct Tally<'a> {
    catalog: &'a Catalog,
    budget: Budget,
    counted: HashSet<usize>,
}

impl Tally<'_> {
    fn primitive(
        &mut self,
        primitive: &Primitive,
        place: impl Display + Copy,
    ) -> Result<(), GltfError> {
        let Some(positions) = primitive.attributes.get("POSITION") else { return Ok(()) };
        let (positions, is_compressed) =
            (index(positions, place)?, primitive.extensions.draco.is_some());
        let vertices = self.vectors(positions, is_compressed, place)?;
        if vertices > u32::MAX.into() {
            return Err(invalid(place, "it has more vertices than an index can name"));
        }
        if let Some(normals) = primitive.attributes.get("NORMAL").and_then(as_index) {
            // Bad normals are left out later.
            if self.catalog.accessor(normals, place).is_ok_and(|(it, _)| it.count == vertices) {
                self.vectors(normals, is_compressed, place)?;
            }
        }
        let indices = match primitive.indices {
            Some(indices) => self.vectors(indices, is_compressed, place)?,
            None => vertices,
        };
        let uses_of_each = match primitive.mode {
            Some(mode::TRIANGLE_STRIP | mode::TRIANGLE_FAN) => 3,
            Some(mode::LINE_STRIP | mode::LINE_LOOP) => 2,
            _ => 1,
        };
        self.budget.spend_numbers(indices.saturating_mul(uses_of_each), place)
    }

    /// Counts an accessor, once. Returns how many elements it has.
    fn vectors(
        &mut self,
        index: usize,
        is_compressed: bool,
        referrer: impl Display,
    ) -> Result<u64, GltfError> {
        let (accessor, format) = self.catalog.accessor(index, referrer)?;
        if self.counted.insert(index) {
            let cost =
                if accessor.buffer_view.is_some() || is_compressed { 1 } else { UNBACKED_COST };
            let numbers = accessor.count.saturating_mul(u64::from(format.width) * cost);
            self.budget.spend_numbers(numbers, List::Accessors.at(index))?;
        }
        Ok(accessor.count)
    }
}
