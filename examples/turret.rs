//! A tank drives up a slope. It fires at a point of the world, drops a crate where it is, and
//! carries a label that stays upright.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;

const TARGET: Vec3 = Vec3::new(20.0, 8.0, -30.0);
const FRAMES: u32 = 6;
const DROP_FRAME: u32 = 3;

#[derive(Resource)]
struct Tank {
    hull: Entity,
    turret: Entity,
    muzzle: Entity,
    cargo: Entity,
    label: Entity,
}

fn spawn(mut commands: Commands) {
    let hull =
        commands.spawn((Name::new("hull"), Transform::from_scale(Vec3::new(2.0, 1.0, 3.0)))).id();
    let mut part =
        |name, transform| commands.spawn((Name::new(name), transform, Parent(hull))).id();
    let turret = part("turret", Transform::from_xyz(0.0, 1.0, 0.0));
    let cargo =
        part("crate", Transform::from_xyz(0.0, 1.0, 0.4).with_rotation(Quat::from_rotation_y(0.5)));
    let label = part("label", Transform::from_xyz(0.0, 3.0, 0.0));
    commands.entity(label).insert(Inherit { translation: true, ..Inherit::NONE });
    let muzzle = (Name::new("muzzle"), Transform::from_xyz(0.0, 0.0, -1.0), Parent(turret));
    let muzzle = commands.spawn(muzzle).id();
    commands.insert_resource(Tank { hull, turret, muzzle, cargo, label });
}

/// Each edit and each read sees the edits before it, though no pass has run in between.
fn drive(tank: Res<Tank>, mut poses: PosesMut) -> Result {
    let mut hull = poses.node_mut(tank.hull);
    hull.rotate_axis(Vec3::X, 0.08, Space::Own)?;
    hull.rotate_axis(Vec3::Y, 0.15, Space::World)?;
    hull.translate(Vec3::NEG_Z * 2.0, Space::Own)?;
    poses.node_mut(tank.turret).look_at(TARGET, Vec3::Y)?;
    let muzzle = poses.current_global_transform(tank.muzzle)?;
    println!("a shell leaves {:.1} along {:.2}", muzzle.translation(), muzzle.forward());
    Ok(())
}

/// A change of parent is a command.
fn drop_cargo(tank: Res<Tank>, mut frame: Local<u32>, mut commands: Commands) {
    *frame += 1;
    if *frame == DROP_FRAME {
        println!("the crate is dropped");
        commands.entity(tank.cargo).detach_in_place();
    }
}

fn report(tank: Res<Tank>, poses: Query<&GlobalTransform>) -> Result {
    let [hull, turret, cargo, label] =
        poses.get_many([tank.hull, tank.turret, tank.cargo, tank.label])?;
    let degrees = |a: Vec3, b: Vec3| a.cross(b).length().atan2(a.dot(b)).to_degrees();
    println!(
        "hull at {:.1}, tilted {:4.1}°; aim off by {:.2}°; crate at {:.1}; label tilted {:.1}°",
        hull.translation(),
        degrees(hull.up(), Vec3::Y),
        degrees(turret.forward(), TARGET - turret.translation()),
        cargo.translation(),
        degrees(label.up(), Vec3::Y),
    );
    Ok(())
}

fn main() -> Result<(), NodeError> {
    let mut app = App::new();
    app.add_plugins(OrreryPlugin::default())
        .add_systems(Startup, spawn)
        .add_systems(Update, (drive, drop_cargo).chain())
        .add_systems(PostUpdate, report.after(OrrerySystems::Propagate));
    (0..FRAMES).for_each(|_| app.update());
    print!("{}", app.world().format_tree(app.world().resource::<Tank>().hull)?);
    Ok(())
}
