//! Gives a node the morph weights and the skin that deform its mesh in the world.

use bevy_ecs::prelude::*;
use bevy_orrery_scene::deform::{DeformedBy, MorphWeights, Skin};
use bevy_orrery_scene::{NodePath, ReadScene};
use bevy_orrery_transform::WorldNodes;
use serde_json::Value;

use super::NodeWriter;
use crate::json::{self, short};
use crate::list::List;
use crate::write::copies::Tie;
use crate::write::meshes::drawn;

/// A node of the draft that is to have a skin.
pub struct Skinned<'w> {
    pub node: usize,
    /// The copy of whose file the node still names a skin.
    pub copy: Option<usize>,
    /// The occurrence, and its skin in the world. With none, the file's is kept as it is.
    pub in_world: Option<(NodePath, &'w Skin)>,
}

/// The component that counts for `entity`, and the entity that has it.
pub fn driver<'w, C: Component>(
    world: &'w World,
    entity: EntityRef<'w>,
) -> Option<(Entity, &'w C)> {
    let lender = entity.get().and_then(|&DeformedBy(lender)| world.get_entity(lender).ok());
    [Some(entity), lender].into_iter().flatten().find_map(|it| Some((it.id(), it.get()?)))
}

/// Whether two entities are deformed by the same components.
pub fn deform_alike(world: &World, both: [EntityRef; 2]) -> bool {
    let skins = both.map(|it| driver::<Skin>(world, it).map(|it| it.0));
    let weights = both.map(|it| driver::<MorphWeights>(world, it).map(|it| it.0));
    skins[0] == skins[1] && weights[0] == weights[1]
}

impl<'w> NodeWriter<'_, 'w> {
    /// `node` of the draft shows the occurrence at `path`, with the children that are `folded` in.
    pub fn deform(
        &mut self,
        node: usize,
        path: &NodePath,
        tie: Option<Tie>,
        folded: impl Iterator<Item = Entity>,
    ) -> Result<(), String> {
        let (world, entity) = (self.world, self.world.entity(path.node()));
        let names_a_skin = self.draft.nodes[node].rest.0.get("skin").is_some();
        let tie = tie.filter(|_| names_a_skin);
        let skin = match (driver::<Skin>(world, entity), tie) {
            (Some((_, skin)), _) => {
                let shown = folded.map(|child| world.entity(child)).chain([entity]);
                self.fits(node, path, skin, shown).then(|| Some((path.clone(), skin)))
            }
            // A skin that the import left out was not removed.
            (None, Some(tie)) => {
                let imported = self.copies[tie.copy].spawn.rig.deformed.get(&tie.node);
                imported.is_none_or(|it| it.skeleton.is_none()).then_some(None)
            }
            (None, None) => None,
        };
        match skin {
            Some(in_world) => {
                self.skinned.push(Skinned { node, copy: tie.map(|tie| tie.copy), in_world });
            }
            None => json::set(&mut self.draft.nodes[node].rest.0, &["skin"], None),
        }
        self.morph(node, path)
    }

    fn mesh_of(&self, node: usize) -> &Value {
        self.draft.nodes[node].mesh.map_or(&Value::Null, |it| &self.draft.lists[List::Meshes][it])
    }

    /// Whether `node` can have `skin`. If not, its mesh is rigid in the world too.
    fn fits(
        &mut self,
        node: usize,
        path: &NodePath,
        skin: &Skin,
        shown: impl Iterator<Item = EntityRef<'w>>,
    ) -> bool {
        let has_joints = |primitive: &Value| primitive["attributes"].get("JOINTS_0").is_some();
        if !json::items(&self.mesh_of(node)["primitives"]).iter().any(has_joints) {
            return self.draft.nodes[node].rest.0.get("skin").is_some();
        }
        let needed = shown.flat_map(drawn).filter_map(|it| Some(it.0.influences()?.joint_count()));
        let fits = needed.max().unwrap_or(0) <= skin.joints().len();
        if !fits {
            let node = self.world.format_path(path).unwrap_or_default();
            let problem = "a vertex follows a joint that it lacks, so the mesh is rigid";
            self.draft.lose(format_args!("the Skin of {node}"), problem);
        }
        fits
    }

    fn morph(&mut self, node: usize, path: &NodePath) -> Result<(), String> {
        let mesh = self.mesh_of(node);
        let counts = json::items(&mesh["primitives"]).iter().map(|it| json::items(&it["targets"]));
        let Some(targets @ 1..) = counts.map(<[_]>::len).max() else { return Ok(()) };
        let in_file = self.draft.nodes[node].rest.0.get("weights").unwrap_or(&mesh["weights"]);
        let in_file = |target: usize| in_file[target].as_f64().unwrap_or(0.0) as f32;
        let owner = driver::<MorphWeights>(self.world, self.world.entity(path.node()));
        let owner = owner.map_or(path.node(), |(owner, _)| owner);
        let MorphWeights(weights) = self.world.authored_weights(owner).unwrap_or_default();
        let weights = || (0..targets).map(|target| weights.get(target).copied().unwrap_or(0.0));
        if !weights().all(f32::is_finite) {
            return Err("one of its morph weights is not finite".into());
        }
        if !weights().eq((0..targets).map(in_file)) {
            self.draft.nodes[node].rest.0["weights"] = weights().map(short).collect();
        }
        self.bindings.add_morphed(NodePath::new(path.uses(), owner), node, targets);
        Ok(())
    }
}
