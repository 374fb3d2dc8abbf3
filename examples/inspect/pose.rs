//! Puts an imported model in the pose of one moment of a clip.

use std::error::Error;

use bevy_ecs::prelude::*;
use bevy_orrery::animation::{ClipPlayer, Repeat, animate};
use bevy_orrery::gltf::{Imported, Omission};

pub fn seconds(text: &str) -> Result<f32, String> {
    let seconds = text.trim().parse::<f32>().ok().filter(|seconds| !seconds.is_nan());
    seconds.ok_or_else(|| "a time is a number of seconds, such as 0.25".into())
}

pub fn pose(
    world: &mut World,
    imported: &Imported,
    clip: usize,
    time: f32,
) -> Result<(), Box<dyn Error>> {
    // With a track missing, the pose would be wrong with nothing to show it.
    for omission in &imported.omissions {
        if let Omission::Dropped { place, problem, .. } = omission
            && place.starts_with(&format!("animations[{clip}]"))
        {
            return Err(format!("{place}: {problem}").into());
        }
    }
    let player = imported.player.and_then(|player| world.get_mut::<ClipPlayer>(player));
    let count = player.as_ref().map_or(0, |player| player.clips().len());
    let Some(mut player) = player.filter(|_| clip < count) else {
        return Err(format!("there is no clip {clip}: the scene has {count}").into());
    };
    let time = time.clamp(0.0, player.clips()[clip].duration());
    player.play(clip)?.set_repeat(Repeat::Once).seek(time)?;
    animate(world, 0.0);
    Ok(())
}
