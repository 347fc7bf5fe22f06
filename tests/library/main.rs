//! The public API, as a caller meets it.

mod auditing;
mod classes;
mod counting;
mod drawings;
mod dressings;
mod habits;
mod listing;
mod notations;
mod reasoning;
mod solving;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use queens::{Puzzle, Square};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn board(size: usize) -> Puzzle {
    Puzzle::new(size).unwrap()
}

/// Boards with a few given queens and some holes, a third of them mirror-symmetric.
fn puzzles(sizes: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Puzzle> {
    sizes.prop_flat_map(|size| {
        let squares = move |most| prop::collection::vec((1..=size, 1..=size), 0..=most);
        (squares(2), squares(2 * size), 0..3).prop_map(move |(mut queens, mut blocked, kind)| {
            if kind > 0 {
                queens.clear();
            }
            if kind == 2 {
                blocked.extend(
                    blocked.clone().into_iter().map(|(row, column)| (size + 1 - row, column)),
                );
            }
            let square = |(row, column)| Square::new(row, column);
            let puzzle =
                queens.into_iter().map(square).try_fold(board(size), Puzzle::with_queen).unwrap();
            blocked.into_iter().map(square).try_fold(puzzle, Puzzle::with_block).unwrap()
        })
    })
}
