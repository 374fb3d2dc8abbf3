// Morphs, skins and places a vertex.

const NONE = 0xffffffffu;

struct Instance {
    eye_from_mesh: mat3x4f,
    color: vec4f,
    first_joint: u32,
    first_weight: u32,
    // A bit for each of the attributes from `tangent` on that the mesh has.
    attributes: u32,
    highlight: f32,
}

// What deforms a mesh. Each run has an element for each vertex.
struct Deformers {
    vertex_count: u32,
    // `runs` starts with so many pairs: one run of joints, and one of their weights.
    joint_sets: u32,
    // For each of `MORPHED`, its first run and how many targets it has.
    morphs: array<vec2u, MORPHED>,
    runs: array<vec4f>,
}

@group(0) @binding(1) var<storage> instances: array<Instance>;
@group(0) @binding(2) var<storage> joint_matrices: array<mat3x4f>;
@group(0) @binding(3) var<storage> morph_weights: array<f32>;
@group(2) @binding(0) var<storage> deformers: Deformers;

struct Vertex {
    @location(0) position: vec3f,
    // Zero if there is none.
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) color: vec4f,
    // The set of coordinates that each texture asks for.
    @location(4) uv_0: vec2f,
    @location(5) uv_1: vec2f,
    @location(6) uv_2: vec2f,
    @location(7) uv_3: vec2f,
    @location(8) uv_4: vec2f,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) color: vec4f,
    @location(4) color_and_metal_uv: vec4f,
    @location(5) normal_and_occlusion_uv: vec4f,
    @location(6) emissive_uv: vec2f,
    @location(7) highlight: f32,
}

fn element(run: u32, vertex: u32) -> vec4f {
    return deformers.runs[run * deformers.vertex_count + vertex];
}

// What the morph targets add to one of `MORPHED`.
fn morph(it: Instance, channel: u32, vertex: u32) -> vec4f {
    var sum = vec4f(0.0);
    let runs = deformers.morphs[min(channel, MORPHED - 1u)];
    let count = select(0u, runs.y, channel < MORPHED && it.first_weight != NONE);
    for (var n = 0u; n < count; n++) {
        let weight = morph_weights[it.first_weight + n];
        if weight != 0.0 {
            sum += weight * element(runs.x + n, vertex);
        }
    }
    return sum;
}

// The rows of the matrix that takes a vertex to its place.
fn placement(it: Instance, vertex: u32) -> mat3x4f {
    if it.first_joint == NONE {
        return it.eye_from_mesh;
    }
    var skin = mat3x4f();
    for (var n = 0u; n < deformers.joint_sets; n++) {
        let joints = vec4u(element(2u * n, vertex)) + it.first_joint;
        let weights = element(2u * n + 1u, vertex);
        for (var part = 0; part < 4; part++) {
            skin += joint_matrices[joints[part]] * weights[part];
        }
    }
    return mat4x4f(skin[0], skin[1], skin[2], vec4f(0.0, 0.0, 0.0, 1.0)) * it.eye_from_mesh;
}

fn has(it: Instance, bit: u32) -> bool {
    return (it.attributes >> bit & 1u) != 0u;
}

fn image_uv(it: Instance, slot: u32, uv: vec2f, vertex: u32) -> vec2f {
    let map = material.maps[slot];
    let morphed = uv + morph(it, 4u + min(map.uv_set, MORPHED), vertex).xy;
    return mat2x2f(map.axes.xy, map.axes.zw) * select(vec2f(0.0), morphed, has(it, 2u + slot)) + map.offset;
}

fn place(in: Vertex, vertex: u32, it: Instance) -> Point {
    let rows = placement(it, vertex);
    let axes = transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
    // The inverse transpose times the determinant, whose sign a mirror turns.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let side = select(1.0, -1.0, dot(axes[0], cofactors[0]) < 0.0);

    var out: Point;
    out.position = vec4f(in.position + morph(it, 0u, vertex).xyz, 1.0) * rows;
    out.clip = frame.clip_from_eye * vec4f(out.position, 1.0);
    if any(in.normal != vec3f(0.0)) {
        out.normal = unit_or_zero(cofactors * (in.normal + morph(it, 1u, vertex).xyz)) * side;
        if has(it, 0u) {
            let tangent = unit_or_zero(axes * (in.tangent.xyz + morph(it, 2u, vertex).xyz));
            out.tangent = vec4f(tangent, in.tangent.w * side);
        }
    }
    out.color = it.color * select(vec4f(1.0), saturate(in.color + morph(it, 3u, vertex)), has(it, 1u));
    out.color_and_metal_uv = vec4f(image_uv(it, 0u, in.uv_0, vertex), image_uv(it, 1u, in.uv_1, vertex));
    out.normal_and_occlusion_uv = vec4f(image_uv(it, 2u, in.uv_2, vertex), image_uv(it, 3u, in.uv_3, vertex));
    out.emissive_uv = image_uv(it, 4u, in.uv_4, vertex);
    out.highlight = it.highlight;
    return out;
}

@vertex
fn shape_vertex(in: Vertex, @builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Point {
    return place(in, vertex, instances[instance]);
}

// The GPU's own points are one pixel wide. So each is drawn as an instance of a square, and each
// six vertices stand for one of `instances`.
@vertex
fn point_vertex(in: Vertex, @builtin(vertex_index) index: u32, @builtin(instance_index) vertex: u32) -> Point {
    var out = place(in, vertex, instances[index / 6u]);
    let corner = index % 6u / 3u + index % 3u;
    let toward = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    out.clip += vec4f(toward * frame.point_reach * out.clip.w, 0.0, 0.0);
    return out;
}
