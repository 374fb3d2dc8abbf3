// The light that leaves a point, by glTF's metallic-roughness model.

const PI = 3.14159265;

struct Matter {
    normal: vec3f,
    to_eye: vec3f,
    diffuse: vec3f,
    // What it reflects when it is seen head on.
    specular: vec3f,
    roughness: f32,
}

fn fresnel(head_on: vec3f, grazing: vec3f, cosine: f32) -> vec3f {
    let away = saturate(1.0 - cosine);
    return mix(head_on, grazing, away * away * away * away * away);
}

fn from_lamp(lamp: Lamp, position: vec3f, it: Matter) -> vec3f {
    let offset = lamp.position - position;
    let to_lamp = select(-lamp.direction, unit_or_zero(offset), lamp.is_near > 0.0);
    let squared = select(1.0, max(dot(offset, offset), 1e-12), lamp.is_near > 0.0);
    let reach = squared * lamp.inverse_range * lamp.inverse_range;
    let cone = saturate(dot(-to_lamp, lamp.direction) * lamp.cone.x + lamp.cone.y);
    let falloff = saturate(1.0 - reach * reach) * cone * cone / squared;

    // GGX facets, which hide each other by Smith's rule. A perfect mirror would show no lamp at all.
    let halfway = unit_or_zero(to_lamp + it.to_eye);
    let lit = saturate(dot(it.normal, to_lamp));
    let seen = saturate(dot(it.normal, it.to_eye));
    let aligned = saturate(dot(it.normal, halfway));
    let spread = pow(max(it.roughness, 0.06), 4.0);
    let peak = mix(1.0, spread, aligned * aligned);
    let hidden = lit * sqrt(mix(seen * seen, 1.0, spread)) + seen * sqrt(mix(lit * lit, 1.0, spread));
    let gloss = spread / (peak * peak) / max(2.0 * hidden, 1e-5);
    let mirrored = fresnel(it.specular, vec3f(1.0), dot(halfway, it.to_eye));
    return lamp.power * falloff * lit * mix(it.diffuse, vec3f(gloss), mirrored) / PI;
}

// A soft lamp of the studio. Blur widens it, and keeps the sum of its light.
fn soft_lamp(direction: vec3f, place: vec3f, width: f32, blur: f32) -> f32 {
    let wide = width + blur;
    return exp((dot(direction, normalize(place)) - 1.0) / wide) * width / wide;
}

// The built-in environment: a pale sky, a dark floor and three lamps. A `blur` of 0.5 is about the
// hemisphere that a matt surface sees.
fn studio(direction: vec3f, blur: f32) -> vec3f {
    let haze = 0.03 + 1.6 * sqrt(blur);
    let sky = mix(vec3f(0.42, 0.42, 0.43), vec3f(0.44, 0.48, 0.55), saturate(direction.y));
    let room = mix(vec3f(0.15, 0.14, 0.13), sky, smoothstep(-haze, haze, direction.y));
    return room
        + vec3f(6.0, 5.8, 5.4) * soft_lamp(direction, vec3f(-0.5, 0.8, 0.6), 0.03, blur)
        + vec3f(2.0, 2.1, 2.3) * soft_lamp(direction, vec3f(0.9, 0.3, 0.2), 0.04, blur)
        + vec3f(3.0) * soft_lamp(direction, vec3f(-0.2, 0.5, -0.9), 0.03, blur);
}

fn from_environment(it: Matter) -> vec3f {
    let rough = it.roughness * it.roughness;
    let grazing = max(it.specular, vec3f(1.0 - it.roughness));
    let mirrored = fresnel(it.specular, grazing, dot(it.normal, it.to_eye));
    let toward = unit_or_zero(mix(reflect(-it.to_eye, it.normal), it.normal, rough));
    let gloss = studio(toward, min(2.0 * rough * rough, 0.5));
    return mix(it.diffuse * studio(it.normal, 0.5), gloss, mirrored) * frame.environment;
}

// Light up to the knee is shown as it is, so that colours stay the author's. Brighter light keeps
// its hue, and pales towards white.
fn tone_mapped(light: vec3f) -> vec3f {
    let knee = 0.7;
    let peak = max(light.r, max(light.g, light.b));
    if peak <= knee {
        return light;
    }
    let shown = 1.0 - (1.0 - knee) * exp((knee - peak) / (1.0 - knee));
    return mix(light * (shown / peak), vec3f(shown), 1.0 - exp((shown - peak) * 0.15));
}
