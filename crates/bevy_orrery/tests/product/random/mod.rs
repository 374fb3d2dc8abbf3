//! The property test of the whole product: random edits of all features, and checks after each frame.
//!
//! A game may have a *twin*, which was loaded from it at some moment and has had the same edits since.

mod checks;
mod copies;
mod edits;
mod game;
mod plain;

use bevy_orrery::glam::DAffine3;
use fastrand::Rng;
use orrery_testkit::{count, for_all, tally};
use proptest::prelude::any;

use super::*;
use game::Game;

const FRAMES: usize = 40;

fn play(seed: u64, has_app: bool) {
    let mut rng = Rng::with_seed(seed);
    let (mut game, mut twin) = (Game::new(has_app), None::<Game>);
    edits::populate(&mut game, &mut rng);
    for _ in 0..FRAMES {
        for _ in 0..rng.usize(..5) {
            let seed = rng.u64(..);
            for game in twin.iter_mut().chain([&mut game]) {
                edits::edit(game, &mut Rng::with_seed(seed));
            }
        }
        // A twin shows its authored poses until its first frame, so no edit comes before that.
        // Constraints on a cycle across trees go in the order of their roots, which is that of entities' ids.
        let has_other_order =
            twin.as_ref().is_some_and(|it| it.order_of_roots() != game.order_of_roots());
        if rng.u8(..8) == 0 || has_other_order {
            let twin = twin.insert(game.reloaded(rng.bool()));
            // While time stands still, an interpolated node shows the very value that was written to it. A copy
            // shows the blend of its steps, which rounds. So time passes.
            let seed = rng.u64(..);
            for game in [&mut *twin, &mut game] {
                checks::checked_frame_of(game, 0.02, &mut Rng::with_seed(seed));
            }
            copies::assert_twins(&game, twin);
        }
        let seed = rng.u64(..);
        for game in twin.iter_mut().chain([&mut game]) {
            let rng = &mut Rng::with_seed(seed);
            match rng.u8(..12) {
                0 => copies::clone_and_play(game, rng),
                1 => copies::edit_and_undo(game, rng),
                2 if rng.u8(..4) == 0 => checks::let_go_of_all(game),
                _ => checks::checked_frame(game, rng),
            }
        }
        twin.iter().for_each(|twin| copies::assert_twins(&game, twin));
    }
}

fn play_many(has_app: bool, also_counted: &[&str]) {
    let counts = tally(|| for_all(60, any::<u64>(), |seed| play(seed, has_app)));
    counts.assert_each(30, also_counted);
    counts.assert_each(30, &edits::COUNTED);
    counts.assert_each(100, &checks::COUNTED);
    counts.assert_each(100, &copies::COUNTED);
}

#[test]
fn all_features_agree_on_a_bare_world() {
    play_many(false, &[]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn all_features_agree_in_an_app() {
    play_many(true, &["between two steps"]);
}
