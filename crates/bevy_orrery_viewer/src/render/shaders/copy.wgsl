// Fills one texture from another.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the target.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Corner {
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return Corner(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

// The next smaller mipmap.
@fragment
fn shrink(corner: Corner) -> @location(0) vec4f {
    return textureSample(source, smooth_sampler, corner.uv);
}

// The sRGB codes of a picture, which are what egui takes.
@fragment
fn encode(corner: Corner) -> @location(0) vec4f {
    let light = textureSample(source, smooth_sampler, corner.uv).rgb;
    let code = select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
    return vec4f(code, 1.0);
}
