//! The lists of a file, whose items refer to each other by index.

use std::fmt;
use std::ops::{Index, IndexMut};

use crate::schema::{LIGHTS, VARIANTS, XMP};

/// An item refers only to nodes and to lists that come later here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    Scenes,
    Nodes,
    Animations,
    Skins,
    Cameras,
    Lights,
    Meshes,
    Variants,
    Materials,
    Textures,
    Samplers,
    Images,
    Accessors,
    BufferViews,
    Buffers,
    Packets,
}

/// One value for each list.
#[derive(Clone, Debug, Default)]
pub struct Lists<T>([T; List::ALL.len()]);

/// An item's place in the JSON, such as `nodes[3]`.
#[derive(Clone, Copy)]
pub struct Place(List, usize);

impl List {
    pub const ALL: [Self; 16] = {
        use List::*;
        [
            Scenes,
            Nodes,
            Animations,
            Skins,
            Cameras,
            Lights,
            Meshes,
            Variants,
            Materials,
            Textures,
            Samplers,
            Images,
            Accessors,
            BufferViews,
            Buffers,
            Packets,
        ]
    };

    /// Its key in the JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scenes => "scenes",
            Self::Nodes => "nodes",
            Self::Animations => "animations",
            Self::Skins => "skins",
            Self::Cameras => "cameras",
            Self::Lights => "lights",
            Self::Meshes => "meshes",
            Self::Variants => "variants",
            Self::Materials => "materials",
            Self::Textures => "textures",
            Self::Samplers => "samplers",
            Self::Images => "images",
            Self::Accessors => "accessors",
            Self::BufferViews => "bufferViews",
            Self::Buffers => "buffers",
            Self::Packets => "packets",
        }
    }

    /// The extension of the root that holds it, unless the root itself does.
    pub fn extension(self) -> Option<&'static str> {
        match self {
            Self::Lights => Some(LIGHTS),
            Self::Variants => Some(VARIANTS),
            Self::Packets => Some(XMP),
            _ => None,
        }
    }

    /// The JSON pointer to it.
    pub fn pointer(self) -> String {
        match self.extension() {
            Some(extension) => format!("/extensions/{extension}/{}", self.name()),
            None => format!("/{}", self.name()),
        }
    }

    /// The item that a JSON pointer leads into, and the rest of the pointer.
    pub fn split_pointer(pointer: &str) -> Option<(Self, usize, &str)> {
        Self::ALL.into_iter().find_map(|list| {
            let (index, rest) =
                pointer.strip_prefix(&list.pointer())?.strip_prefix('/')?.split_once('/')?;
            Some((list, index.parse().ok()?, rest))
        })
    }

    pub fn at(self, index: usize) -> Place {
        Place(self, index)
    }
}

impl<T> Lists<T> {
    pub fn new(each: impl FnMut(List) -> T) -> Self {
        Self(List::ALL.map(each))
    }
}

impl<T> Index<List> for Lists<T> {
    type Output = T;

    fn index(&self, list: List) -> &T {
        &self.0[list as usize]
    }
}

impl<T> IndexMut<List> for Lists<T> {
    fn index_mut(&mut self, list: List) -> &mut T {
        &mut self.0[list as usize]
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}[{}]", self.0.name(), self.1)
    }
}
