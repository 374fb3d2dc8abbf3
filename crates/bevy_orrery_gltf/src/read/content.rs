//! All of a file beyond its nodes, which its spawns share and an export starts from.

use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_orrery_scene::{Attribute, Camera, Image, Light, Material};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::accessors::Accessors;
use super::buffers::{Buffers, Declared};
use super::catalog::{Catalog, index};
use super::images::Located;
use super::materials::{self, default_material};
use super::meshes::Decoded;
use super::report::{Notes, problem_at};
use super::tree::Link;
use super::{File, node_parts};
use crate::GltfError;
use crate::budget::Budget;
use crate::error::no_item;
use crate::list::{List, Place};

/// Where an item is `None`, it was bad or missing, and is listed.
pub struct Content {
    pub file: Arc<File>,
    pub catalog: Catalog,
    pub buffers: Buffers,
    pub images: Vec<Option<Image>>,
    pub materials: Vec<Material>,
    /// That of a primitive with no material.
    pub default_material: Material,
    pub cameras: Vec<Option<Camera>>,
    pub lights: Vec<Option<Light>>,
    /// What the files leave for each spawn.
    pub budget: Budget,
    decoded: Mutex<Decoded>,
}

impl Content {
    /// Reads every buffer and image, so that no later step depends on the disk.
    ///
    /// The `scene` that is to be spawned is held to the budget first.
    pub fn read(file: Arc<File>, scene: &[Link]) -> Result<Self, GltfError> {
        let (mut budget, mut notes) = (file.budget, Notes::default());
        let catalog = Catalog::new(&file, &mut notes);
        let buffers = Declared::new(&file, &mut budget, &mut notes)?;
        let images = Located::new(&file, &mut budget, &mut notes)?;
        catalog.admit(&file, scene, budget)?;
        let buffers = buffers.read(&file, &mut notes);
        let images = images.read(&catalog, &buffers, &mut notes);
        let materials = materials::read(&file.document, &images, &mut notes)?;
        let cameras = sound_ones(&file, List::Cameras, &mut notes, node_parts::camera)?;
        let lights = sound_ones(&file, List::Lights, &mut notes, node_parts::light)?;
        let mut decoded = Decoded::default();
        decoded.notes = notes;
        let (default_material, decoded) = (default_material(), Mutex::new(decoded));
        Ok(Self {
            file,
            catalog,
            buffers,
            images,
            materials,
            default_material,
            cameras,
            lights,
            budget,
            decoded,
        })
    }

    pub fn decoded(&self) -> MutexGuard<'_, Decoded> {
        self.decoded.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The elements of an accessor that no spawn needed.
    pub fn elements(&self, index: usize) -> Option<Attribute> {
        let (catalog, buffers, budget) = (&self.catalog, &self.buffers, self.budget);
        let (made, notes) = (&mut self.decoded().made, &mut Notes::default());
        Accessors { catalog, buffers, made, notes, budget }.vectors(index, None, "").ok()
    }

    pub fn material(&self, material: Option<usize>) -> &Material {
        material.map_or(&self.default_material, |material| &self.materials[material])
    }

    /// The item that the member at `place` names, if it names one. The model can do without it.
    pub fn link(
        &self,
        list: List,
        member: &Value,
        place: impl Display,
        notes: &mut Notes,
    ) -> Option<usize> {
        if member.is_null() {
            return None;
        }
        let len = self.file.document.len(list);
        let error = match index(member, &place) {
            Ok(index) if index < len => return Some(index),
            Ok(index) => no_item(list, index, len, &place),
            Err(error) => error,
        };
        notes.dropped(&place, problem_at(&place, &error));
        None
    }
}

fn sound_ones<J: DeserializeOwned, T>(
    file: &File,
    list: List,
    notes: &mut Notes,
    read: fn(J, Place, &mut Notes) -> Result<T, GltfError>,
) -> Result<Vec<Option<T>>, GltfError> {
    let items: Vec<Result<J, _>> = file.document.all(list, notes).collect();
    let sound = |(index, json): (usize, Result<J, _>)| {
        let item = json.and_then(|json| read(json, list.at(index), notes));
        notes.optional(list.at(index), item)
    };
    items.into_iter().enumerate().map(sound).collect()
}
