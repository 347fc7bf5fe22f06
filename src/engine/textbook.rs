//! The slow, obvious methods. The engines are tested against them and share no code with them.

use crate::{MAX_SIZE, Puzzle, Square};

/// Calls `found` with the rows of every solution, in lexicographic order.
pub fn for_each_solution(puzzle: &Puzzle, found: &mut dyn FnMut(&[usize])) {
    /// `allowed` has the rows that each column's queen may take.
    fn extend(allowed: &[Vec<usize>], rows: &mut Vec<usize>, found: &mut dyn FnMut(&[usize])) {
        let Some(choices) = allowed.get(rows.len()) else { return found(rows) };
        for &row in choices {
            if is_safe(rows, row) {
                rows.push(row);
                extend(allowed, rows, found);
                rows.pop();
            }
        }
    }
    let is_allowed = |row: usize, column: usize| {
        let displaces = |given: &Square| given.column == column && given.row != row;
        !puzzle.blocked().contains(&Square::new(row, column))
            && !puzzle.queens().iter().any(displaces)
    };
    let lines = 1..=puzzle.size();
    let rows_of = |column| lines.clone().filter(|&row| is_allowed(row, column)).collect();
    let allowed: Vec<Vec<usize>> = lines.clone().map(rows_of).collect();
    extend(&allowed, &mut Vec::new(), found);
}

/// The reference count.
pub fn count(puzzle: &Puzzle) -> u128 {
    let mut total = 0;
    for_each_solution(puzzle, &mut |_| total += 1);
    total
}

/// The solutions in which the queens on dark squares, or on light ones, take just these rows and
/// columns. Bit i of a set is for line i + 1. Each colour is searched alone, row by row.
pub fn count_split(puzzle: &Puzzle, rows: u32, columns: u32, is_dark: bool) -> u128 {
    /// Whether each column is taken, and each diagonal of either direction.
    type Taken = [[bool; 2 * MAX_SIZE + 1]; 3];
    fn ways(rows: &[Vec<Square>], taken: &mut Taken) -> u128 {
        let Some((squares, rest)) = rows.split_first() else { return 1 };
        let mut total = 0;
        for &Square { row, column } in squares {
            let lines = [column, row + column, MAX_SIZE + row - column];
            if (0..3).all(|kind| !taken[kind][lines[kind]]) {
                (0..3).for_each(|kind| taken[kind][lines[kind]] = true);
                total += ways(rest, taken);
                (0..3).for_each(|kind| taken[kind][lines[kind]] = false);
            }
        }
        total
    }
    let of_colour = |is_named: bool| {
        let lines = |set: u32| {
            (1..=puzzle.size()).filter(move |line| (set >> (line - 1) & 1 == 1) == is_named)
        };
        let is_allowed = |square: &Square| {
            let displaces =
                |given: &Square| (given.row == square.row) != (given.column == square.column);
            (square.row + square.column).is_multiple_of(2) == (is_dark == is_named)
                && !puzzle.blocked().contains(square)
                && !puzzle.queens().iter().any(displaces)
        };
        let squares = |row| {
            lines(columns).map(|column| Square::new(row, column)).filter(is_allowed).collect()
        };
        let mut rows: Vec<(usize, Vec<Square>)> =
            lines(rows).map(|row| (row, squares(row))).collect();
        // The central rows are the most crowded, so they end a search soonest.
        rows.sort_by_key(|(row, _)| (2 * row).abs_diff(puzzle.size() + 1));
        ways(
            &rows.into_iter().map(|(_, squares)| squares).collect::<Vec<_>>(),
            &mut [[false; _]; _],
        )
    };
    match of_colour(true) {
        0 => 0,
        named => named * of_colour(false),
    }
}

/// Whether a queen in `row` of the next column is safe from those in `rows`.
fn is_safe(rows: &[usize], row: usize) -> bool {
    rows.iter()
        .rev()
        .zip(1..)
        .all(|(&other, distance)| other != row && other.abs_diff(row) != distance)
}
