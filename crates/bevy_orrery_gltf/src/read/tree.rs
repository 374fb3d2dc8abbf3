//! Checks that a file's nodes form trees.

use crate::GltfError;
use crate::error::{invalid, item};
use crate::schema::Document;

/// A node's place in the file, with its name if it has one.
pub fn place(document: &Document, node: usize) -> String {
    match &document.nodes[node].name {
        Some(name) => format!("nodes[{node}] ({name:?})"),
        None => format!("nodes[{node}]"),
    }
}

pub fn check(document: &Document) -> Result<(), GltfError> {
    let place = |node| place(document, node);
    let mut parents = vec![None; document.nodes.len()];
    for (parent, node) in document.nodes.iter().enumerate() {
        for &child in &node.children {
            if child >= parents.len() {
                item(
                    &document.nodes,
                    "nodes",
                    child,
                    format!("the children of {}", place(parent)),
                )?;
            }
            match parents[child].replace(parent) {
                None => {}
                Some(first) if first == parent => {
                    return Err(invalid(
                        place(child),
                        format!("it is twice a child of {}", place(parent)),
                    ));
                }
                Some(first) => {
                    return Err(invalid(
                        place(child),
                        format!("it has two parents, {} and {}", place(first), place(parent)),
                    ));
                }
            }
        }
    }

    // Each climb signs the nodes that it passes. One that meets its own sign went round.
    let mut signs = vec![None; parents.len()];
    for start in 0..parents.len() {
        let mut line = std::iter::successors(Some(start), |&node| parents[node]);
        let met = line.find(|&node| signs[node].is_some() || signs[node].replace(start).is_some());
        if let Some(node) = met.filter(|&node| signs[node] == Some(start)) {
            return Err(invalid(place(node), "it is on a cycle: it is its own ancestor"));
        }
    }

    let mut listed_in = vec![None; parents.len()];
    for (index, scene) in document.scenes.iter().enumerate() {
        for &root in &scene.nodes {
            item(&document.nodes, "nodes", root, format_args!("scenes[{index}]"))?;
            if let Some(parent) = parents[root] {
                return Err(invalid(
                    place(root),
                    format!(
                        "it is both a root of scenes[{index}] and a child of {}",
                        place(parent)
                    ),
                ));
            }
            if listed_in[root].replace(index) == Some(index) {
                return Err(invalid(place(root), format!("it is twice a root of scenes[{index}]")));
            }
        }
    }
    Ok(())
}

/// The top nodes of the scene that is `wanted`, or of the default one.
pub fn roots(document: &Document, wanted: Option<usize>) -> Result<Vec<usize>, GltfError> {
    let scenes = &document.scenes;
    match wanted {
        Some(wanted) if wanted >= scenes.len().max(1) => {
            Err(GltfError::NoSuchScene { wanted, scenes: scenes.len() })
        }
        _ if scenes.is_empty() && document.scene.is_none() => {
            let mut is_root = vec![true; document.nodes.len()];
            document
                .nodes
                .iter()
                .flat_map(|node| &node.children)
                .for_each(|&child| is_root[child] = false);
            Ok((0..is_root.len()).filter(|&node| is_root[node]).collect())
        }
        _ => Ok(item(scenes, "scenes", wanted.or(document.scene).unwrap_or(0), "scene")?
            .nodes
            .clone()),
    }
}
