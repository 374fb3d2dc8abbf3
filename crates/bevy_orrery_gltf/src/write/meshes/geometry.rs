//! Encodes the geometry that no file holds, each once.

use std::collections::{BTreeMap, HashMap, HashSet};

use bevy_orrery_scene::deform::Influences;
use bevy_orrery_scene::{Attribute, AttributeFormat, NumberType, StrokeKind};
use glam::{Vec3, Vec4};
use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::json::{Object, short};
use crate::list::List;
use crate::read::Geometry;
use crate::schema::{NUMBER_TYPES, WIDTHS, code, mode};
use crate::write::draft::{Blob, Draft};

/// A simple shape that comes in more sizes than this is stored once, and a node gives it its size.
const MOST_SIZES: usize = 16;
const MOST_JOINTS: usize = 1 << 16;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

pub struct Encoded {
    /// Primitives with no material yet.
    pub primitives: Vec<Value>,
    /// By whether it is a mesh, its id, and the bits of the size that is baked into it.
    known: HashMap<(bool, u64, [u32; 3]), usize>,
    /// The ids of the meshes of the simple shapes that come in many sizes.
    stretched: HashSet<u64>,
}

impl Encoded {
    pub fn new(sizes: HashMap<u64, HashSet<[u32; 3]>>) -> Self {
        let many = sizes.into_iter().filter(|(_, sizes)| sizes.len() > MOST_SIZES);
        Self {
            primitives: Vec::new(),
            known: HashMap::new(),
            stretched: many.map(|it| it.0).collect(),
        }
    }

    /// Parts a shape's size into what is baked into its mesh, and the scale of a node. That is never
    /// zero, which would leave no normals.
    pub fn divide(&self, geometry: &Geometry, size: Vec3) -> (Vec3, Vec3) {
        match geometry {
            Geometry::Mesh(mesh) if self.stretched.contains(&mesh.id()) && size.is_finite() => {
                let is_flat = size.cmpeq(Vec3::ZERO);
                (Vec3::select(is_flat, size, Vec3::ONE), Vec3::select(is_flat, Vec3::ONE, size))
            }
            _ => (size, Vec3::ONE),
        }
    }

    /// The index of the primitive that shows `geometry` at this size.
    pub fn add(
        &mut self,
        draft: &mut Draft,
        geometry: &Geometry,
        size: Vec3,
    ) -> Result<usize, String> {
        if !size.is_finite() {
            return Err("the size of its shape is not finite".into());
        }
        let bits = size.to_array().map(f32::to_bits);
        let key = match geometry {
            Geometry::Mesh(mesh) => (true, mesh.id(), bits),
            Geometry::Strokes(strokes) => (false, strokes.id(), bits),
        };
        Ok(*self.known.entry(key).or_insert_with(|| {
            self.primitives.push(draft.push_primitive(geometry, size));
            self.primitives.len() - 1
        }))
    }
}

impl Draft {
    fn push_primitive(&mut self, geometry: &Geometry, size: Vec3) -> Value {
        let (positions, normals, indices, mode) = match geometry {
            Geometry::Mesh(it) => {
                (it.positions(), it.normals(), it.triangles().as_flattened(), mode::TRIANGLES)
            }
            Geometry::Strokes(it) if it.kind() == StrokeKind::Lines => {
                (it.positions(), None, it.indices(), mode::LINES)
            }
            Geometry::Strokes(it) => (it.positions(), None, it.indices(), mode::POINTS),
        };
        let vectors = |all: &[Vec3], each: &dyn Fn(Vec3) -> Vec3| {
            Attribute::new(&all.iter().map(|&vector| each(vector).to_array()).collect::<Vec<_>>())
        };
        let mut attributes = geometry.vertex_data().attributes.clone();
        attributes.insert("POSITION".into(), vectors(positions, &|position| position * size));
        // A flat shape has no normals to lose.
        if let Some(normals) = normals.filter(|_| size.cmpne(Vec3::ZERO).all()) {
            attributes.insert("NORMAL".into(), vectors(normals, &|normal| normal / size));
        }
        if let Some(influences) = geometry.influences() {
            attributes
                .retain(|name, _| !name.starts_with("JOINTS_") && !name.starts_with("WEIGHTS_"));
            if influences.joint_count() <= MOST_JOINTS {
                attributes.extend(joint_sets(influences));
            } else {
                self.lose(
                    "the attribute \"JOINTS_0\"",
                    format_args!("glTF allows {MOST_JOINTS} joints"),
                );
            }
        }
        let mut primitive = json!({ "attributes": self.push_attributes(&attributes, false) });
        self.fill_sets(&mut primitive["attributes"], positions.len());

        // The greatest index of a type would restart the primitive.
        let number =
            if positions.len() <= u16::MAX.into() { NumberType::U16 } else { NumberType::U32 };
        let indices = integers(number, 1, indices.iter().copied());
        primitive["indices"] = self.push_accessor(&indices, Some(INDEX_BUFFER), false).into();
        if mode != mode::TRIANGLES {
            primitive["mode"] = mode.into();
        }
        let mut targets = geometry.vertex_data().morph_targets.clone();
        for target in &mut targets {
            for (name, _) in
                target.extract_if(.., |name, _| primitive["attributes"].get(name).is_none())
            {
                self.lose(
                    format_args!("the attribute {name:?}"),
                    "a morph target has it, and its mesh does not",
                );
            }
        }
        let targets: Vec<_> =
            targets.iter().map(|target| self.push_attributes(target, true)).collect();
        if !targets.is_empty() {
            primitive["targets"] = targets.into();
        }
        primitive
    }

    /// glTF numbers the sets of coordinates and of colours with no gap. Ones fill each, as they tint nothing.
    fn fill_sets(&mut self, accessors: &mut Value, vertices: usize) {
        for (kind, width) in [("TEXCOORD_", 2), ("COLOR_", 3)] {
            let names = accessors.as_object().into_iter().flat_map(|it| it.keys());
            let last = names.filter_map(|name| name.strip_prefix(kind)?.parse::<u16>().ok()).max();
            let mut filler = None;
            for name in (0..last.unwrap_or(0)).map(|set| format!("{kind}{set}")) {
                if accessors.get(&name).is_none() {
                    let ones =
                        || floats(width, std::iter::repeat_n(1.0, vertices * usize::from(width)));
                    accessors[name] = (*filler.get_or_insert_with(|| {
                        self.push_accessor(&ones(), Some(VERTEX_BUFFER), false)
                    }))
                    .into();
                }
            }
        }
    }

    fn push_attributes(
        &mut self,
        attributes: &BTreeMap<String, Attribute>,
        is_target: bool,
    ) -> Value {
        let mut accessors = Object::new();
        for (name, attribute) in attributes {
            match conform(name, attribute, is_target) {
                Ok(mut it) => {
                    let numbers = |it: &Attribute| {
                        Vec::from_iter(
                            it.iter::<4>()
                                .flat_map(|all| all.into_iter().take(it.format().width.into())),
                        )
                    };
                    if name == "COLOR_0"
                        && !is_target
                        && numbers(&it).iter().any(|it| !(0.0..=1.0).contains(it))
                    {
                        self.lose(
                            format_args!("the attribute {name:?}"),
                            "glTF has it from 0 to 1, so it is clamped",
                        );
                        it = floats(
                            it.format().width,
                            numbers(&it).into_iter().map(|it| it.clamp(0.0, 1.0)),
                        );
                    }
                    let accessor = self.push_accessor(&it, Some(VERTEX_BUFFER), name == "POSITION");
                    accessors.insert(name.clone(), accessor.into());
                }
                Err(problem) => self.lose(format_args!("the attribute {name:?}"), problem),
            }
        }
        accessors.into()
    }

    /// Adds the accessor for the times of some keys, which are in order.
    pub fn push_times(&mut self, times: &[f32]) -> usize {
        let index = self.push_accessor(&Attribute::new(times.as_chunks::<1>().0), None, false);
        let accessor = &mut self.lists[List::Accessors][index];
        accessor["min"] = json!([short(times[0])]);
        accessor["max"] = json!([short(times[times.len() - 1])]);
        index
    }

    /// Adds an accessor with a buffer view of its own.
    pub fn push_accessor(
        &mut self,
        values: &Attribute,
        target: Option<u32>,
        with_bounds: bool,
    ) -> usize {
        let (format, size) = (values.format(), values.format().size());
        let stride = if target == Some(VERTEX_BUFFER) { size.next_multiple_of(4) } else { size };
        let mut bytes = vec![0; values.len() * stride];
        for (vertex, element) in bytes.chunks_mut(stride).enumerate() {
            element[..size].copy_from_slice(values.element(vertex));
        }
        let mut view = json!({ "buffer": self.push_blob(Blob::Data(bytes.into(), 0)) });
        crate::json::set(&mut view, &["target"], target.map(Value::from));
        crate::json::set(&mut view, &["byteStride"], (stride != size).then(|| stride.into()));
        let mut accessor = json!({
            "bufferView": self.push(List::BufferViews, view),
            "componentType": code(&NUMBER_TYPES, format.number),
            "type": code(&WIDTHS, format.width),
            "count": values.len(),
        });
        crate::json::set(&mut accessor, &["normalized"], format.normalized.then_some(true.into()));
        if with_bounds {
            let points = || values.iter().map(Vec3::from_array);
            accessor["min"] = points().fold(Vec3::INFINITY, Vec3::min).to_array().into();
            accessor["max"] = points().fold(Vec3::NEG_INFINITY, Vec3::max).to_array().into();
        }
        self.push(List::Accessors, accessor)
    }
}

/// `JOINTS_n` and `WEIGHTS_n` as glTF wants them: a vertex names no joint twice, and its weights
/// add up to 1.
fn joint_sets(influences: &Influences) -> impl Iterator<Item = (String, Attribute)> {
    let slots = influences.per_vertex().next_multiple_of(4);
    let mut pairs = Vec::new();
    let joints = influences.joints().chunks(influences.per_vertex());
    for (joints, weights) in joints.zip(influences.weights().chunks(influences.per_vertex())) {
        let mut merged = IndexMap::<u32, f32>::new();
        for (&joint, &weight) in joints.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
            *merged.entry(joint).or_default() += weight;
        }
        pairs.extend(merged.into_iter().chain(std::iter::repeat((0, 0.0))).take(slots));
    }
    (0..slots / 4).flat_map(move |set| {
        let own = || pairs.chunks(slots).flat_map(|vertex| &vertex[4 * set..][..4]);
        [
            (format!("JOINTS_{set}"), integers(NumberType::U16, 4, own().map(|pair| pair.0))),
            (format!("WEIGHTS_{set}"), floats(4, own().map(|pair| pair.1))),
        ]
    })
}

pub fn integers(number: NumberType, width: u8, all: impl Iterator<Item = u32>) -> Attribute {
    let bytes = all.flat_map(|integer| integer.to_le_bytes().into_iter().take(number.size()));
    Attribute::from_bytes(AttributeFormat { number, width, normalized: false }, bytes.collect())
        .expect("whole elements were written")
}

/// `attribute` in a format that glTF allows under this name with no extension.
fn conform(name: &str, attribute: &Attribute, is_target: bool) -> Result<Attribute, &'static str> {
    let AttributeFormat { number, width, normalized } = attribute.format();
    let (kind, set) = name.split_once('_').unwrap_or((name, ""));
    let has_set = set.parse::<u16>().is_ok();
    let allowed_widths = match kind {
        "" => 1..=4,
        "POSITION" | "NORMAL" if set.is_empty() => 3..=3,
        "TANGENT" if set.is_empty() && is_target => 3..=3,
        "TANGENT" if set.is_empty() => 4..=4,
        "TEXCOORD" if has_set => 2..=2,
        "COLOR" if has_set => 3..=4,
        "JOINTS" | "WEIGHTS" if has_set && !is_target => 4..=4,
        _ => return Err("glTF does not know its name, and one of your own must start with `_`"),
    };
    if !allowed_widths.contains(&width) {
        return Err("glTF allows another count of numbers there");
    }
    let vectors = || attribute.iter().map(Vec4::from_array);
    if !vectors().all(Vec4::is_finite) {
        return Err("one of its numbers is not finite");
    }
    let is_small = matches!(number, NumberType::U8 | NumberType::U16);
    let leading = |vector: Vec4| vector.to_array().into_iter().take(width.into());
    Ok(match kind {
        "JOINTS" if is_small && !normalized => attribute.clone(),
        "JOINTS" => {
            integers(NumberType::U16, 4, attribute.iter::<4>().flatten().map(|it| it as u32))
        }
        "TEXCOORD" | "COLOR" | "WEIGHTS" if is_small && normalized => attribute.clone(),
        "" if !matches!(number, NumberType::U32 | NumberType::F32) => attribute.clone(),
        "NORMAL" | "TANGENT" if !is_target => {
            let unit = |it: Vec4| Some(it.truncate().try_normalize()?.extend(it.w.signum()));
            let units: Option<Vec<_>> = vectors().map(unit).collect();
            let units = units.ok_or("glTF wants unit vectors there, and one is zero")?;
            floats(width, units.into_iter().flat_map(leading))
        }
        _ => floats(width, vectors().flat_map(leading)),
    })
}

/// An attribute with `width` of these numbers in each element.
pub fn floats(width: u8, numbers: impl Iterator<Item = f32>) -> Attribute {
    integers(NumberType::F32, width, numbers.map(f32::to_bits))
}
