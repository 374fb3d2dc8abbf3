//! Gives each occurrence a node of the file.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_orrery_scene::{Occurrence, ReadScene, Visibility, Visit};
use bevy_orrery_transform::{
    GlobalTransform, GlobalTransform64, PoseModifiers, RestPose, Shear, Transform, compose,
};

use super::copies::Tie;
use super::present::is_turned_off;
use super::{Builder, poses};
use crate::list::List;
use crate::schema::{Node, VISIBILITY};
use crate::{Extras, GltfError, GltfSource, json};

/// An occurrence above the one in hand. The first stands for the scene.
#[derive(Default)]
struct Above {
    node: Option<usize>,
    pose: GlobalTransform,
    tie: Option<Tie>,
    /// Whether a clip moves it, or a node above it.
    is_animated: bool,
    /// The children that have become its mesh.
    folded: EntityHashSet,
    /// The copy of its last child that is a clone.
    last_clone: Option<usize>,
}

impl<'w> Builder<'w> {
    pub fn add_occurrences(&mut self, visit: Visit<'w, World>) -> Result<(), GltfError> {
        // For each imported root: when it was imported, and its position among the roots.
        let (mut line, mut imported) = (vec![Above::default()], Vec::new());
        for occurrence in visit {
            let occurrence = occurrence?;
            let (entity, depth) = (self.world.entity(occurrence.path.node()), occurrence.depth);
            line.truncate(depth + 1);
            if line[depth].folded.contains(&entity.id()) {
                continue;
            }
            if let Some(source) = entity.get::<GltfSource>().filter(|_| depth == 0) {
                imported.push(((source.spawn.serial, source.order), self.draft.roots.len()));
            }
            self.note_losses(entity, line[depth].is_animated);
            match self.add(entity, &occurrence, &mut line[depth]) {
                Ok(added) => line.push(added),
                Err(problem) => {
                    let node = self.world.format_path(occurrence.path)?;
                    return Err(GltfError::Unexportable { node, problem });
                }
            }
        }
        let roots = &mut self.draft.roots;
        let mut sorted: Vec<_> = imported.iter().map(|&(key, at)| (key, roots[at])).collect();
        sorted.sort_by_key(|&(key, _)| key);
        imported.iter().zip(sorted).for_each(|(&(_, at), (_, root))| roots[at] = root);
        Ok(())
    }

    fn add(
        &mut self,
        entity: EntityRef<'w>,
        at: &Occurrence,
        above: &mut Above,
    ) -> Result<Above, String> {
        let tie = self.tie(entity, at.path.uses(), above.tie, &mut above.last_clone);
        let own = tie.filter(|tie| tie.part.is_none());
        let mut node =
            own.map_or_else(Node::default, |own| self.sources[own.source].node(own.node));

        let mut parent = above.node;
        let is_animated = self.rigs.is_moved(entity.id())
            || own.is_some_and(|it| self.sources[it.source].channels.moves(it.node));
        // In glTF an animated node has no matrix.
        let is_usable =
            own.is_some() && !(node.matrix.is_some() && self.rigs.is_moved(entity.id()));
        let at_rest = self.rests.transform(entity.id());
        let pose = crate::read::pose(&node).ok().filter(|_| is_usable);
        if let Some((outer, inner)) = changed_pose(entity, at_rest, at, above, pose, is_animated) {
            for pose in outer {
                parent = Some(self.draft.push_node(poses::node(pose)?, parent, None));
            }
            let Node { translation, rotation, scale, .. } = poses::node(inner)?;
            node = Node { matrix: None, translation, rotation, scale, ..node };
        }

        node.name = entity.get::<Name>().map(Name::to_string);
        node.extras = entity.get::<Extras>().map(|extras| extras.as_json().into());
        let is_hidden = entity.get() == Some(&Visibility::Hidden)
            || at.depth > 0 && is_turned_off(self.world, entity);
        if is_hidden != node.is_hidden() {
            let visible = Some((!is_hidden).into());
            json::set(&mut node.rest.0, &["extensions", VISIBILITY, "visible"], visible);
        }
        self.add_camera_and_light(entity, own, &mut node)?;
        let shown = self.show(entity, self.world.entity(at.material_node), tie, &mut node)?;

        let slot = own.filter(|own| self.is_home(own.copy));
        let slot = slot.map(|own| self.sources[own.source].offsets[List::Nodes] + own.node);
        let index = self.draft.push_node(node, parent, slot);
        self.rigs.place(&at.path, index);
        self.deform(index, &at.path, tie, shown.folded.iter().copied())?;
        for child in shown.children {
            let child = self.draft.push_node(child, Some(index), None);
            self.deform(child, &at.path, None, std::iter::empty())?;
        }
        if let Some(tie) = tie {
            self.note_clips(entity, tie);
            self.note_weights(&at.path, tie);
            self.record(tie, index, parent, shown.is_rigged);
        }
        Ok(Above {
            node: Some(index),
            pose: at.transform,
            tie,
            is_animated: is_animated || above.is_animated,
            folded: shown.folded,
            last_clone: None,
        })
    }

    /// Tells a copy which node of the draft an occurrence became.
    fn record(&mut self, tie: Tie, index: usize, parent: Option<usize>, is_rigged: bool) {
        let (copy, tree) =
            (&mut self.copies[tie.copy], &self.sources[tie.source].content.file.tree);
        if tie.part.is_some() {
            return;
        }
        copy.nodes.insert(tie.node, index);
        copy.is_relinked |= match tree.parents[tie.node] {
            Some(in_file) => parent.is_none() || parent != copy.nodes.get(&in_file).copied(),
            None => parent.is_some(),
        };
        if !is_rigged && tree.nodes[tie.node].mesh.is_some() {
            copy.unmorphed.insert(tie.node);
        }
    }
}

/// The poses of the nodes to put above an occurrence's, and its own; unless that is still `in_file`.
fn changed_pose(
    entity: EntityRef,
    at_rest: Option<Transform>,
    at: &Occurrence,
    above: &Above,
    in_file: Option<RestPose>,
    is_animated: bool,
) -> Option<(Vec<Transform>, Transform)> {
    let present = entity.get::<Transform>().copied().unwrap_or_default();
    let transform = at_rest.unwrap_or(present);
    let modifiers @ PoseModifiers { shear, .. } = PoseModifiers::of(entity);
    let stands_alone = !modifiers.follows_parent()
        || above.node.is_none() && (entity.contains::<ChildOf>() || !at.path.uses().is_empty());
    let widen = |pose: GlobalTransform| GlobalTransform64::from(pose.affine().as_daffine3());
    let is_plain = poses::is_allowed(transform.rotation);
    let local =
        if stands_alone && let Some(local) = widen(at.transform).seen_from(&widen(above.pose)) {
            let (local, [from, to]) =
                (local.affine().as_daffine3(), [present, transform].map(|it| compose(&it, shear)));
            let at_rest = at_rest.map(|_| local * from.inverse() * to);
            at_rest.filter(|it| it.is_finite()).unwrap_or(local)
        } else if in_file == Some(RestPose { transform, shear }) {
            return None;
        } else if shear == Shear::NONE && is_plain {
            return Some((Vec::new(), transform));
        } else {
            compose(&transform, shear)
        };
    // An animation replaces the node's own transform, so all the rest must be above it.
    let rest = local * compose(&transform, Shear::NONE).inverse();
    let mut poses = if is_animated && is_plain && rest.is_finite() {
        [poses::split(&rest), vec![transform]].concat()
    } else {
        poses::split(&local)
    };
    poses.pop().map(|own| (poses, own))
}
