// Reads a material's textures, and shades a point with them.

// How a texture lies on the mesh.
struct Map {
    axes: vec4f,
    offset: vec2f,
    uv_set: u32,
    is_present: u32,
}

struct Material {
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    is_unlit: u32,
    // The opacity times the first must reach the second.
    cutoff: vec4f,
    maps: array<Map, 5>,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var color_image: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var metal_image: texture_2d<f32>;
@group(1) @binding(4) var metal_sampler: sampler;
@group(1) @binding(5) var normal_image: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_image: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_image: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;

const HIGHLIGHT = vec3f(1.0, 0.35, 0.02);

fn texel(slot: u32, image: texture_2d<f32>, reader: sampler, uv: vec2f) -> vec4f {
    if material.maps[slot].is_present == 0u {
        return vec4f(1.0);
    }
    return textureSample(image, reader, uv);
}

// Bends the normal of a front face by the normal texture.
fn bent(point: Point, normal: vec3f) -> vec3f {
    if material.maps[2].is_present == 0u {
        return normal;
    }
    // Without tangents, the texture's axes come from how its coordinates change on the screen.
    let uv = point.normal_and_occlusion_uv.xy;
    let steps = mat2x3f(dpdx(point.position), dpdy(point.position));
    let across = dpdx(uv);
    let down = dpdy(uv);
    let turn = sign(across.x * down.y - across.y * down.x);
    var right = steps * vec2f(down.y, -across.y) * turn;
    var up = steps * vec2f(down.x, -across.x) * turn;
    if point.tangent.w != 0.0 {
        right = point.tangent.xyz;
        up = cross(normal, right) * point.tangent.w;
    }
    right = unit_or_zero(right - normal * dot(right, normal));
    up = unit_or_zero(up - normal * dot(up, normal));
    let tilt = textureSample(normal_image, normal_sampler, uv).xyz * 2.0 - 1.0;
    return unit_or_zero((right * tilt.x + up * tilt.y) * material.normal_scale + normal * tilt.z);
}

// A `normal` of zero takes no light.
fn shade(point: Point, normal: vec3f) -> vec4f {
    let color = point.color * texel(0u, color_image, color_sampler, point.color_and_metal_uv.xy);
    let metal = texel(1u, metal_image, metal_sampler, point.color_and_metal_uv.zw);
    let open = texel(3u, occlusion_image, occlusion_sampler, point.normal_and_occlusion_uv.zw).r;
    let glow = material.emissive * texel(4u, emissive_image, emissive_sampler, point.emissive_uv).rgb;
    if color.a < material.cutoff.x {
        discard;
    }
    var shown = color.rgb;
    if material.is_unlit == 0u {
        shown += glow;
        if any(normal != vec3f(0.0)) {
            let metallic = saturate(material.metallic * metal.b);
            let to_eye = select(unit_or_zero(-point.position), frame.back, any(frame.back != vec3f(0.0)));
            let specular = mix(vec3f(0.04), color.rgb, metallic);
            let roughness = saturate(material.roughness * metal.g);
            let matter = Matter(normal, to_eye, color.rgb * (1.0 - metallic), specular, roughness);
            var light = glow + from_environment(matter) * mix(1.0, open, material.occlusion_strength);
            for (var lamp = 0u; lamp < frame.lamp_count; lamp++) {
                light += from_lamp(frame.lamps[lamp], point.position, matter);
            }
            shown = tone_mapped(min(light * frame.exposure, vec3f(1e6)));
        }
    }
    return vec4f(mix(shown, HIGHLIGHT, 0.15 * point.highlight), color.a);
}

@fragment
fn face_fragment(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let side = select(-1.0, 1.0, is_front);
    let flat = cross(unit_or_zero(dpdy(point.position)), unit_or_zero(dpdx(point.position))) * side;
    let normal = unit_or_zero(select(flat, point.normal, any(point.normal != vec3f(0.0))));
    return shade(point, bent(point, normal) * side);
}

@fragment
fn stroke_fragment(point: Point) -> @location(0) vec4f {
    return shade(point, unit_or_zero(point.normal));
}
