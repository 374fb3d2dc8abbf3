//! Plays small games under Bevy's plugins and under ours, and compares every frame.
#![cfg(test)]

mod animation;
mod physics;
