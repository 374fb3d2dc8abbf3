//! The calls that programs make often, on a small and a large input, each beside its best peer.

mod growth;
mod models;
mod poses;
mod trees;

use orrery_bench::NoArguments;

fn main() {
    orrery_bench::main(|NoArguments {}| {
        orrery_bench::duel::heading();
        poses::rows();
        trees::rows();
        models::rows();
        growth::rows();
        Ok(())
    });
}
