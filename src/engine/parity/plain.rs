//! The identity in its plain form: the reference for the kernels, and their way out for the rare
//! count that is too large for a vector lane.

use super::quarter::{Colour, Quarter};
use crate::board::bits;

/// One term of the sum: the even and the odd rows, and likewise the columns, of the dark queens.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub rows: [u32; 2],
    pub columns: [u32; 2],
}

/// The diagonals of each placement in a cell.
pub(super) fn cell(quarter: &Quarter, dark_rows: u32, dark_columns: u32) -> Vec<u64> {
    fn extend(quarter: &Quarter, rows: u32, columns: u32, taken: u64, found: &mut Vec<u64>) {
        let Some(row) = bits(rows).next() else {
            return found.push(taken);
        };
        for column in bits(columns & quarter.open[row]) {
            let attacks = quarter.attacks(row, column);
            if attacks & taken == 0 {
                extend(quarter, rows ^ 1 << row, columns ^ 1 << column, taken | attacks, found);
            }
        }
    }
    let mut found = Vec::new();
    extend(quarter, quarter.rows(dark_rows), quarter.columns(dark_columns), 0, &mut found);
    found
}

/// The ways to place one colour's queens in a term.
pub(super) fn ways(colour: &Colour, term: Term) -> u128 {
    let even = cell(&colour.held, term.rows[0], term.columns[colour.axis]);
    let odd = cell(&colour.streamed, term.rows[1], term.columns[1 - colour.axis]);
    even.iter().map(|x| odd.iter().filter(|&y| x & y == 0).count() as u128).sum()
}

/// The solutions with each number of dark queens, by the whole sum with no symmetry.
#[cfg(test)]
pub(super) fn count_by_dark_queens(grid: &crate::board::Grid) -> Vec<u128> {
    let (dark, light) = (Colour::new(grid, 0), Colour::new(grid, 1));
    let sets = |parity| 0..1u32 << super::quarter::lines(grid.size, parity);
    let lines: Vec<[u32; 2]> =
        sets(0).flat_map(|even| sets(1).map(move |odd| [even, odd])).collect();
    let mut counts = vec![0; grid.size + 1];
    for &rows in &lines {
        let queens = rows.map(u32::count_ones);
        // The light queens fill their quarters' rows and columns alike only in these classes.
        if queens[0] != queens[1] + grid.size as u32 % 2 {
            continue;
        }
        for &columns in lines.iter().filter(|columns| columns.map(u32::count_ones) == queens) {
            let term = Term { rows, columns };
            counts[(queens[0] + queens[1]) as usize] += ways(&dark, term) * ways(&light, term);
        }
    }
    counts
}
