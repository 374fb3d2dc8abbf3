//! The names and the numeric codes that glTF and its extensions use.

use bevy_orrery_scene::NumberType;

pub const DRACO: &str = "KHR_draco_mesh_compression";
pub const EMISSIVE_STRENGTH: [&str; 3] =
    ["extensions", "KHR_materials_emissive_strength", "emissiveStrength"];
pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub const LIGHTS: &str = "KHR_lights_punctual";
pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub const POINTER: &str = "KHR_animation_pointer";
pub const QUANTIZATION: &str = "KHR_mesh_quantization";
pub const SINGLE_ROOT: &str = "GODOT_single_root";
pub const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub const UNLIT: &str = "KHR_materials_unlit";
pub const VARIANTS: &str = "KHR_materials_variants";
pub const VISIBILITY: &str = "KHR_node_visibility";
pub const XMP: &str = "KHR_xmp_json_ld";

pub const NUMBER_TYPES: [(u32, NumberType); 6] = [
    (5120, NumberType::I8),
    (5121, NumberType::U8),
    (5122, NumberType::I16),
    (5123, NumberType::U16),
    (5125, NumberType::U32),
    (5126, NumberType::F32),
];

/// The types of accessors, and how many numbers each has.
pub const WIDTHS: [(&str, u8); 7] =
    [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT2", 4), ("MAT3", 9), ("MAT4", 16)];

/// Where the five textures of a material are, in the order of `MaterialDetails::textures`.
pub const TEXTURE_SLOTS: [&[&str]; 5] = [
    &[PBR, "baseColorTexture"],
    &[PBR, "metallicRoughnessTexture"],
    &["normalTexture"],
    &["occlusionTexture"],
    &["emissiveTexture"],
];
pub const PBR: &str = "pbrMetallicRoughness";

/// A kind of image file.
pub struct ImageFormat {
    pub media_type: &'static str,
    pub ending: &'static str,
    /// Bytes that mark it, and how far into the file they are.
    pub magic: (&'static [u8], usize),
    /// The extension by which a texture names such an image, unless it needs none.
    pub extension: Option<&'static str>,
}

pub const IMAGE_FORMATS: [ImageFormat; 6] = {
    const fn format(
        media_type: &'static str,
        ending: &'static str,
        magic: (&'static [u8], usize),
        extension: Option<&'static str>,
    ) -> ImageFormat {
        ImageFormat { media_type, ending, magic, extension }
    }
    [
        format("image/png", "png", (b"\x89PNG", 0), None),
        format("image/jpeg", "jpg", (b"\xff\xd8\xff", 0), None),
        format("image/webp", "webp", (b"WEBP", 8), Some("EXT_texture_webp")),
        format("image/avif", "avif", (b"ftypavif", 4), Some("EXT_texture_avif")),
        format("image/ktx2", "ktx2", (b"\xabKTX 20", 0), Some("KHR_texture_basisu")),
        format("image/vnd-ms.dds", "dds", (b"DDS ", 0), Some("MSFT_texture_dds")),
    ]
};

/// The codes of glTF's primitive modes.
pub mod mode {
    pub const POINTS: u32 = 0;
    pub const LINES: u32 = 1;
    pub const LINE_LOOP: u32 = 2;
    pub const LINE_STRIP: u32 = 3;
    pub const TRIANGLES: u32 = 4;
    pub const TRIANGLE_STRIP: u32 = 5;
    pub const TRIANGLE_FAN: u32 = 6;
}

/// The codes of a sampler's settings.
pub mod sampling {
    use bevy_orrery_scene::Filter::{self, Linear, Nearest};
    use bevy_orrery_scene::Wrap;

    /// The filter within a mipmap, and that between two.
    pub const FILTERS: [(u32, (Filter, Option<Filter>)); 6] = [
        (9728, (Nearest, None)),
        (9729, (Linear, None)),
        (9984, (Nearest, Some(Nearest))),
        (9985, (Linear, Some(Nearest))),
        (9986, (Nearest, Some(Linear))),
        (9987, (Linear, Some(Linear))),
    ];
    pub const WRAPS: [(u32, Wrap); 3] =
        [(10497, Wrap::Repeat), (33648, Wrap::Mirror), (33071, Wrap::Clamp)];
}

/// What `code` stands for in one of the tables above.
pub fn meaning<C: PartialEq, T: Copy>(table: &[(C, T)], code: C) -> Option<T> {
    table.iter().find(|row| row.0 == code).map(|row| row.1)
}

/// The first code for `meaning` in one of the tables above.
pub fn code<C: Copy, T: PartialEq>(table: &[(C, T)], meaning: T) -> Option<C> {
    table.iter().find(|row| row.1 == meaning).map(|row| row.0)
}
