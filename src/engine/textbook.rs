//! The slow, obvious methods. The engines are tested against them and share no code with them.

use crate::{Puzzle, Square};

/// Calls `found` with the rows of every solution, in lexicographic order.
pub fn for_each_solution(puzzle: &Puzzle, found: &mut dyn FnMut(&[usize])) {
    fn extend(puzzle: &Puzzle, rows: &mut Vec<usize>, found: &mut dyn FnMut(&[usize])) {
        if rows.len() == puzzle.size() {
            return found(rows);
        }
        for row in 1..=puzzle.size() {
            let square = Square::new(row, rows.len() + 1);
            let displaces = |given: &Square| given.column == square.column && given.row != row;
            if is_safe(rows, row)
                && !puzzle.blocked().contains(&square)
                && !puzzle.queens().iter().any(displaces)
            {
                rows.push(row);
                extend(puzzle, rows, found);
                rows.pop();
            }
        }
    }
    extend(puzzle, &mut Vec::new(), found);
}

/// The reference count.
pub fn count(puzzle: &Puzzle) -> u128 {
    let mut total = 0;
    for_each_solution(puzzle, &mut |_| total += 1);
    total
}

/// Whether a queen in `row` of the next column is safe from those in `rows`.
fn is_safe(rows: &[usize], row: usize) -> bool {
    rows.iter()
        .rev()
        .zip(1..)
        .all(|(&other, distance)| other != row && other.abs_diff(row) != distance)
}
