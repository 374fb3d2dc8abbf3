//! Reads the columns that only version 1 has, and turns them into today's.

use std::collections::{BTreeMap, HashSet};

use bevy_orrery_animation::internals::storing::PooledPlayers;
use bevy_orrery_animation::{ClipPlayer, Track};
use bevy_orrery_scene::migration::{MaterialLabelV1, SurfaceV1};
use bevy_orrery_scene::{Image, Material, Shape, Strokes};
use serde::Deserialize;
use serde::de::MapAccess;

use super::columns::{Column, Columns};
use super::components::Ours;
use super::materials::fill_in;
use super::packing::Pool;
use super::rigs::clip_of;

type Old<P> = Option<Column<Vec<u32>, P>>;

#[derive(Default)]
pub(super) struct OldColumns {
    shapes: Old<Pool<Shape>>,
    strokes: Old<Pool<Strokes>>,
    players: Old<PooledPlayers<Vec<Track>>>,
    materials: Old<Vec<Material>>,
    surfaces: Old<Surfaces>,
    labels: Old<Vec<MaterialLabelV1>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Surfaces {
    /// With a blank image in each texture.
    surfaces: Pool<SurfaceV1>,
    /// One for each texture of each distinct surface, in their order.
    images: Pool<Image>,
}

impl OldColumns {
    /// Reads the next value of `map`, if `name` is that of an old column. Returns whether it is.
    pub fn read<'de, M: MapAccess<'de>>(
        &mut self,
        name: &str,
        map: &mut M,
    ) -> Result<bool, M::Error> {
        match name {
            "Shape" => self.shapes = Some(map.next_value()?),
            "Strokes" => self.strokes = Some(map.next_value()?),
            "ClipPlayer" => self.players = Some(map.next_value()?),
            "Material" => self.materials = Some(map.next_value()?),
            "Surface" => self.surfaces = Some(map.next_value()?),
            "MaterialLabel" => self.labels = Some(map.next_value()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn migrate(self, columns: &mut Columns<Ours>) -> Result<(), String> {
        columns.set("Shapes", rows("Shape", self.shapes, |it| it.expand(Ok))?);
        columns.set("PointsAndLines", rows("Strokes", self.strokes, |it| it.expand(Ok))?);
        columns.set::<ClipPlayer>(
            "Players",
            rows("ClipPlayer", self.players, |it| it.unpack(clip_of))?,
        );

        let mut materials = BTreeMap::from_iter(rows("Material", self.materials, Ok)?);
        for (node, (surface, textured)) in rows("Surface", self.surfaces, Surfaces::unpack)? {
            let material = materials.entry(node).or_default();
            surface.merge_into(material);
            **material = (*textured).clone();
        }
        for (node, label) in rows("MaterialLabel", self.labels, Ok)? {
            label.merge_into(materials.entry(node).or_default());
        }
        // Equal ones share their details again.
        let mut known = HashSet::<Material>::new();
        let mut shared = |it: Material| {
            known.get(&it).cloned().unwrap_or_else(|| {
                known.insert(it.clone());
                it
            })
        };
        columns
            .set("Materials", materials.into_iter().map(|(node, it)| (node, shared(it))).collect());
        Ok(())
    }
}

impl Surfaces {
    /// Each surface, and a material that has its details with their images.
    fn unpack(self) -> Result<Vec<(SurfaceV1, Material)>, String> {
        let mut materials = vec![Material::default(); self.surfaces.distinct.len()];
        self.surfaces
            .distinct
            .iter()
            .zip(&mut materials)
            .for_each(|(it, material)| it.clone().merge_into(material));
        fill_in(&mut materials, self.images.expand(Ok)?)?;
        let mut materials = materials.into_iter();
        self.surfaces.expand(|surface| Ok((surface, materials.next().unwrap_or_default())))
    }
}

fn rows<P, V>(
    name: &str,
    column: Old<P>,
    unpack: impl FnOnce(P) -> Result<Vec<V>, String>,
) -> Result<Vec<(u32, V)>, String> {
    let Some(Column { nodes, values }) = column else { return Ok(Vec::new()) };
    let values = super::columns::fitted(name, nodes.len(), unpack(values))?;
    Ok(nodes.into_iter().zip(values).collect())
}
