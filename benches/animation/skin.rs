//! What makes a game of an app: a skinned mesh on each rig, and a camera that culls them.

use bevy_app::App;
use bevy_asset::{DirectAssetAccessExt, Handle, RenderAssetUsages};
use bevy_camera::visibility::DynamicSkinnedMeshBounds;
use bevy_camera::{Camera3d, CameraPlugin};
use bevy_ecs::prelude::*;
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy_mesh::{Mesh, Mesh3d, MeshPlugin, PrimitiveTopology, VertexAttributeValues};
use bevy_transform::components::Transform;
use glam::{Mat4, Vec3};

use crate::model::Model;

pub struct Skin {
    mesh: Handle<Mesh>,
    inverse_binds: Handle<SkinnedMeshInverseBindposes>,
}

impl Skin {
    /// A triangle for each bone. With no GPU, more vertices would cost a frame nothing.
    pub fn new(app: &mut App, model: &Model) -> Self {
        let world = app.add_plugins((MeshPlugin, CameraPlugin)).world_mut();
        let eye = Transform::from_xyz(0.0, 8.0, 24.0).looking_at(Vec3::ZERO, Vec3::Y);
        world.spawn((Camera3d::default(), eye));

        let place = |bone| model.path(bone).iter().map(|&it| model.offsets[it]).sum();
        let places: Vec<Vec3> = (1..model.shape.len()).map(place).collect();
        let corners = places.iter().flat_map(|&place| Vec3::AXES.map(|axis| place + axis * 0.05));
        let corners: Vec<_> = corners.collect();
        let joints = (0..corners.len() as u16).map(|corner| [corner / 3, 0, 0, 0]).collect();
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_JOINT_INDEX,
                VertexAttributeValues::Uint16x4(joints),
            )
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_JOINT_WEIGHT,
                vec![[1f32, 0.0, 0.0, 0.0]; corners.len()],
            )
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
            .with_generated_skinned_mesh_bounds()
            .expect("the mesh has joints");
        let inverse_binds: Vec<_> = places.iter().map(|&it| Mat4::from_translation(-it)).collect();
        Self { mesh: world.add_asset(mesh), inverse_binds: world.add_asset(inverse_binds) }
    }

    /// Its bounds follow the joints, as they do by default in a model that Bevy loads.
    pub fn spawn(&self, world: &mut World, nodes: &[Entity]) {
        let (inverse_bindposes, joints) = (self.inverse_binds.clone(), nodes[1..].to_vec());
        let skin = (SkinnedMesh { inverse_bindposes, joints }, DynamicSkinnedMeshBounds);
        world.spawn((Mesh3d(self.mesh.clone()), skin, ChildOf(nodes[0])));
    }
}
