//! What is printed of a world that holds one imported scene.

use std::fmt::Write;

use bevy_ecs::prelude::*;
use bevy_orrery::animation::{ClipPlayer, MorphWeights};
use bevy_orrery::prelude::*;
use bevy_orrery::scene::Occurrence;
use serde_json::{Value, json};

/// It gives cameras with no aspect of their own one of 1.5.
const WINDOW: Vec2 = Vec2::new(1500.0, 1000.0);
/// Deeper nodes are indented no further.
const DEEPEST_INDENT: usize = 48;

struct Node<'w> {
    index: usize,
    name: Option<&'w str>,
    at: Occurrence,
}

/// The file's own nodes, depth-first.
fn nodes(world: &World) -> Result<Vec<Node<'_>>, SceneError> {
    let node = |at: Occurrence| {
        let entity = world.entity(at.path.node());
        Some(Node { index: entity.get::<GltfNode>()?.0, name: entity.get().map(Name::as_str), at })
    };
    world.visit().filter_map(|occurrence| occurrence.map(node).transpose()).collect()
}

/// The least box around what is shown, without points and lines.
fn triangle_bounds(world: &World) -> Result<Option<Aabb>, SceneError> {
    let mut boxes = Vec::new();
    for at in world.visit() {
        let at = at?;
        if at.visible && world.get::<Shape>(at.path.node()).is_some() {
            let positions = world.deformed_vertices(&at.path)?.positions;
            boxes.extend(
                Aabb::around(positions).filter(|it| it.min.is_finite() && it.max.is_finite()),
            );
        }
    }
    Ok(boxes.into_iter().reduce(Aabb::union))
}

/// The index of the file's node that a ray hits first, and the distance.
fn cast(world: &World, ray: Ray) -> Result<Option<(usize, f32)>, SceneError> {
    let Some(hit) = world.resource::<SceneIndex>().pick(ray)? else { return Ok(None) };
    let mut line = std::iter::once(hit.path.node()).chain(world.ancestors(hit.path.node())?);
    Ok(line.find_map(|entity| world.get::<GltfNode>(entity)).map(|node| (node.0, hit.distance)))
}

pub fn text(world: &World, rays: &[Ray]) -> Result<String, Box<dyn std::error::Error>> {
    let mut text = String::new();
    for Node { index, name, at } in nodes(world)? {
        let (indent, [x, y, z]) =
            (2 * at.depth.min(DEEPEST_INDENT), (at.transform.translation() + 0.0).to_array());
        let name = name.map(|name| format!(" {name:?}")).unwrap_or_default();
        writeln!(text, "{:indent$}#{index}{name} at {x:?}, {y:?}, {z:?}", "")?;
    }
    for (number, &ray) in (1..).zip(rays) {
        match cast(world, ray)? {
            Some((node, distance)) => {
                writeln!(text, "ray {number} hits #{node} at distance {distance}")?
            }
            None => writeln!(text, "ray {number} hits nothing")?,
        }
    }
    Ok(text)
}

pub fn json(world: &World, rays: &[Ray]) -> Result<Value, SceneError> {
    let [mut placed, mut cameras, mut clips, mut hits] = [const { Vec::new() }; 4];
    for Node { index, name, at } in nodes(world)? {
        let entity = world.entity(at.path.node());
        let pose = entity.get::<GlobalTransform>().map(|pose| pose.to_matrix().to_cols_array());
        let mut node = json!({ "index": index, "name": name, "world": pose });
        if let Some(MorphWeights(weights)) = entity.get() {
            node["weights"] = weights[..].into();
        }
        placed.push(node);
        for clip in entity.get::<ClipPlayer>().into_iter().flat_map(ClipPlayer::clips) {
            clips.push(json!({ "name": clip.name(), "duration": clip.duration() }));
        }
        if entity.contains::<Camera>() {
            let projection = world.view(at.path, WINDOW)?.projection(DepthRange::NegativeOneToOne);
            cameras.push(json!({ "node": index, "projection": projection.to_cols_array() }));
        }
    }
    for &ray in rays {
        let (node, distance) = cast(world, ray)?.unzip();
        hits.push(json!({ "node": node, "distance": distance }));
    }
    let [bounds, all_bounds] = [triangle_bounds(world)?, world.exact_bounds(None)?].map(|bounds| {
        bounds.map(|it| json!({ "min": it.min.to_array(), "max": it.max.to_array() }))
    });
    Ok(json!({
        "nodes": placed, "bounds": bounds, "all_bounds": all_bounds,
        "rays": hits, "cameras": cameras, "clips": clips }))
}
