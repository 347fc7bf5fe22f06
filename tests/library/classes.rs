//! Classes of solutions on boards that have only some of the eight symmetries.

use std::collections::BTreeSet;

use queens::internal::textbook;
use queens::{Counter, Engine, Puzzle, Square, Subset};

use crate::board;

/// The image of a square under symmetry 0 to 7: so many quarter turns, and from 4 on a mirror.
fn image(size: usize, symmetry: usize, mut square: Square) -> Square {
    for _ in 0..symmetry % 4 {
        square = Square::new(square.column, size + 1 - square.row);
    }
    if symmetry >= 4 { Square::new(square.row, size + 1 - square.column) } else { square }
}

const SUBGROUPS: [&[usize]; 10] = [
    &[0],
    &[0, 2],
    &[0, 4],
    &[0, 5],
    &[0, 6],
    &[0, 7],
    &[0, 1, 2, 3],
    &[0, 2, 4, 6],
    &[0, 2, 5, 7],
    &[0, 1, 2, 3, 4, 5, 6, 7],
];

/// The least solution of each class, by brute force.
fn classes(puzzle: &Puzzle, group: &[usize]) -> BTreeSet<Vec<u8>> {
    let mut classes = BTreeSet::new();
    textbook::for_each_solution(puzzle, &mut |rows| {
        let rows_of = |&symmetry: &usize| {
            let mut turned = vec![0; rows.len()];
            for (&row, column) in rows.iter().zip(1..) {
                let square = image(rows.len(), symmetry, Square::new(row, column));
                turned[square.column - 1] = square.row as u8;
            }
            turned
        };
        classes.extend(group.iter().map(rows_of).min());
    });
    classes
}

fn assert_classes(puzzle: &Puzzle, group: &[usize]) {
    let (expected, unique) = (classes(puzzle, group), Counter::new().subset(Subset::Unique));
    let listed = unique.list(puzzle).unwrap();
    assert!(listed.iter().map(|solution| solution.rows()).eq(&expected), "{puzzle}");
    for (engine, partition) in
        [(Engine::Backtrack, 1), (Engine::Backtrack, 3), (Engine::Parity, 1), (Engine::Parity, 3)]
    {
        let count = unique.clone().engine(engine).partition(partition).count(puzzle).unwrap();
        assert_eq!(count.total, expected.len() as u128, "{engine}, {partition}\n{puzzle}");
    }
}

#[test]
fn unique_matches_brute_force_for_every_subgroup() {
    for group in SUBGROUPS {
        for size in [5, 6, 8, 9, 12] {
            let holes = group.iter().map(|&symmetry| image(size, symmetry, Square::new(1, 2)));
            let holed = holes.into_iter().try_fold(board(size), Puzzle::with_block).unwrap();
            assert_classes(&holed, group);
            if size % 2 == 1 {
                let centre = Square::new(size / 2 + 1, size / 2 + 1);
                assert_classes(&holed.clone().with_queen(centre).unwrap(), group);
                assert_classes(&holed.with_block(centre).unwrap(), group);
            }
        }
    }
    assert_classes(&board(8).with_queen(Square::new(1, 1)).unwrap(), &[0, 5]);
}

#[test]
fn a_board_with_every_symmetry_is_checked_modulo_8() {
    let corners = (0..4)
        .map(|turn| image(13, turn, Square::new(1, 1)))
        .try_fold(board(13), Puzzle::with_block)
        .unwrap();
    assert!(Counter::new().count(&corners).unwrap().checked_modulo_8);
    assert!(
        !Counter::new()
            .count(&corners.with_block(Square::new(1, 2)).unwrap())
            .unwrap()
            .checked_modulo_8
    );
}
