// All positions are measured from the eye, so that they stay exact far from the world's origin.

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
    lamp_count: u32,
    lamps: array<Lamp, MOST_LIGHTS>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

struct Instance {
    @location(2) x: vec3f,
    @location(3) y: vec3f,
    @location(4) z: vec3f,
    @location(5) origin: vec3f,
    @location(6) color: vec4f,
    @location(7) highlight: f32,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // Zero on a mesh with flat faces.
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    @location(3) highlight: f32,
}

fn unit_or_zero(v: vec3f) -> vec3f {
    let largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return select(vec3f(0.0), normalize(v / largest), largest > 0.0);
}

@vertex
fn shape_vertex(@location(0) position: vec3f, @location(1) normal: vec3f, it: Instance) -> Surface {
    let placed = mat3x3f(it.x, it.y, it.z) * position + it.origin;
    // The inverse transpose times the determinant, whose sign a mirror turns.
    let cofactors = mat3x3f(cross(it.y, it.z), cross(it.z, it.x), cross(it.x, it.y));
    let side = select(1.0, -1.0, dot(it.x, cofactors[0]) < 0.0);
    let clip = frame.clip_from_eye * vec4f(placed, 1.0);
    return Surface(clip, placed, unit_or_zero(cofactors * normal) * side, it.color, it.highlight);
}

fn light_from(lamp: Lamp, position: vec3f, normal: vec3f) -> vec3f {
    let offset = lamp.position - position;
    let to_lamp = select(-lamp.direction, unit_or_zero(offset), lamp.is_near > 0.0);
    let squared = select(1.0, max(dot(offset, offset), 1e-12), lamp.is_near > 0.0);
    let reach = squared * lamp.inverse_range * lamp.inverse_range;
    let cone = saturate(dot(-to_lamp, lamp.direction) * lamp.cone.x + lamp.cone.y);
    let falloff = saturate(1.0 - reach * reach) * cone * cone / squared;
    return lamp.power * falloff * saturate(dot(normal, to_lamp));
}

@fragment
fn shape_fragment(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let face = cross(unit_or_zero(dpdy(surface.position)), unit_or_zero(dpdx(surface.position)));
    let shading = surface.normal * select(-1.0, 1.0, is_front);
    let normal = unit_or_zero(select(face, shading, any(shading != vec3f(0.0))));
    // A dim sky, so that the sides that no light reaches keep their shape.
    var light = vec3f(0.07 + 0.04 * normal.y + 0.015 * normal.x);
    for (var lamp = 0u; lamp < frame.lamp_count; lamp++) {
        light += light_from(frame.lamps[lamp], surface.position, normal);
    }
    let lit = 1.0 - exp(-surface.color.rgb * light);
    let marked = mix(lit, vec3f(1.0, 0.35, 0.02), 0.3 * surface.highlight);
    return vec4f(pow(marked, vec3f(1.0 / 2.2)), surface.color.a);
}

struct Stroke {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn line_vertex(@location(0) position: vec3f, @location(1) color: vec4f) -> Stroke {
    return Stroke(frame.clip_from_eye * vec4f(position, 1.0), color);
}

@fragment
fn line_fragment(stroke: Stroke) -> @location(0) vec4f {
    return stroke.color;
}
