//! The sums in their plain form: the reference for the kernels and the partitions, and the way out
//! for the rare count that is too large for a table.

use super::quarter::{Layout, Quarter};
use crate::board::bits;

/// The diagonals of each placement in a cell.
pub fn cell(quarter: &Quarter, rows: u32, columns: u32) -> Vec<u64> {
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
    extend(quarter, rows, columns, 0, &mut found);
    found
}

/// The ways to place one colour's queens. The held quarter's line sets come first.
pub fn ways(layout: &Layout, rows: [u32; 2], columns: [u32; 2]) -> u64 {
    let held = cell(&layout.held, rows[0], columns[0]);
    let streamed = cell(&layout.streamed, rows[1], columns[1]);
    held.iter().map(|x| streamed.iter().filter(|&y| x & y == 0).count() as u64).sum()
}

/// The product of the two colours' ways, with the first on these lines and its held quarter on
/// lines of these parities.
#[cfg(test)]
pub fn term(
    grid: &crate::board::Grid,
    parities: [usize; 2],
    rows: [u32; 2],
    columns: [u32; 2],
) -> u128 {
    let first = Layout::new(grid, parities[0], parities[1]);
    let second = Layout::new(grid, parities[0], 1 - parities[1]);
    let rest = |set: u32, lines: usize| set ^ crate::board::low_bits(lines);
    let other_rows = [rest(rows[0], second.held.height), rest(rows[1], second.streamed.height)];
    let other_columns =
        [rest(columns[1], second.held.width), rest(columns[0], second.streamed.width)];
    u128::from(ways(&first, rows, columns)) * u128::from(ways(&second, other_rows, other_columns))
}

/// The solutions with each number of dark queens, by the whole sum with no symmetry.
#[cfg(test)]
pub fn count_by_dark_queens(grid: &crate::board::Grid) -> Vec<u128> {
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
            counts[(queens[0] + queens[1]) as usize] += term(grid, [0, 0], rows, columns);
        }
    }
    counts
}

/// The sum over a quadruple of necklaces, α, β, γ and δ: every rotation of each, on lines of either
/// parity, with nothing slid and nothing shared.
#[cfg(test)]
pub fn quadruple(grid: &crate::board::Grid, rows: [u32; 2], columns: [u32; 2]) -> u128 {
    let words = super::words::Words { width: grid.size / 2 };
    let rotations = |[first, second]: [u32; 2]| -> Vec<(usize, [u32; 2])> {
        let pairs =
            words.rotations(first).flat_map(|x| words.rotations(second).map(move |y| [x, y]));
        pairs.flat_map(|pair| [(0, pair), (1, pair)]).collect()
    };
    let mut sum = 0;
    for (h, rows) in rotations(rows) {
        for (g, columns) in rotations(columns) {
            sum += term(grid, [h, g], rows, columns);
        }
    }
    sum
}
