// What holds for a whole picture, and the guides. All positions are measured from the eye, so that
// they stay exact far from the world's origin.

struct Lamp {
    position: vec3f,
    is_near: f32,
    direction: vec3f,
    inverse_range: f32,
    power: vec3f,
    cone: vec4f,
}

struct Frame {
    clip_from_eye: mat4x4f,
    // The way to an orthographic camera. Zero for one with perspective.
    back: vec3f,
    lamp_count: u32,
    // Half the side of a point, in clip space.
    point_reach: vec2f,
    environment: f32,
    exposure: f32,
    lamps: array<Lamp, MOST_LIGHTS>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

fn unit_or_zero(v: vec3f) -> vec3f {
    let largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return select(vec3f(0.0), normalize(v / largest), largest > 0.0);
}

struct Guide {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn guide_vertex(@location(0) position: vec3f, @location(1) color: vec4f) -> Guide {
    return Guide(frame.clip_from_eye * vec4f(position, 1.0), color);
}

// Opacity is decoded as the colour is, so that a line fades evenly to the eye.
@fragment
fn guide_fragment(guide: Guide) -> @location(0) vec4f {
    return pow(max(guide.color, vec4f(1e-6)), vec4f(2.2));
}
