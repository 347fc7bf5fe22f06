//! Boards that column order alone would take hours on.

use proptest::prelude::*;
use queens::{Counter, Engine, Puzzle, Solution, Square};

use crate::{board, puzzles, seeded};

/// The board in all eight orientations. `is_open` takes a row and a column.
fn orientations(size: usize, is_open: impl Fn(usize, usize) -> bool) -> Vec<Puzzle> {
    let turned = |turn: usize| {
        let flip = |line, bit| if turn & bit == 0 { line } else { size + 1 - line };
        let squares = (1..=size).flat_map(|row| (1..=size).map(move |column| (row, column)));
        let blocked =
            squares.filter(|&(row, column)| !is_open(row, column)).map(|(row, column)| {
                let (row, column) = (flip(row, 1), flip(column, 2));
                if turn < 4 { Square::new(row, column) } else { Square::new(column, row) }
            });
        blocked.into_iter().try_fold(board(size), Puzzle::with_block).unwrap()
    };
    (0..8).map(turned).collect()
}

#[test]
fn a_board_with_no_matching_has_no_solution() {
    let starved = |row, column| column < 27 || [2, 9, 16, 23, 30].contains(&row);
    for puzzle in orientations(32, starved) {
        assert_eq!(Counter::new().count(&puzzle).unwrap().total, 0);
        assert_eq!(Counter::new().solutions(&puzzle).unwrap().next(), None);
    }
}

#[test]
fn a_starved_row_is_seen_at_once() {
    for puzzle in orientations(26, |row, column| row < 26 || column < 3) {
        let first = Counter::new().solutions(&puzzle).unwrap().next().unwrap();
        let mut queens =
            first.rows().iter().zip(1..).map(|(&row, column)| Square::new(row.into(), column));
        assert!(queens.all(|queen| !puzzle.blocked().contains(&queen)));
        assert_eq!(Solution::new(first.rows()).unwrap(), first);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_simplified_and_turned_board_has_the_same_count(puzzle in puzzles(1..=11)) {
        let count = |engine, partition| Counter::new().engine(engine).partition(partition).count(&puzzle).unwrap().total;
        let as_given = count(Engine::Backtrack, 1);
        prop_assert_eq!([count(Engine::Backtrack, 3), count(Engine::Parity, 3)], [as_given; 2]);
    }
}
