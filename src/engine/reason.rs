//! Closes the squares of a board that no solution can use, without searching.
//!
//! Two rules are applied until nothing changes, and the result does not depend on their order:
//!
//! - A square is closed if a queen on it would attack every open square of some row or column.
//! - A square is closed if no way to match rows with columns, over open squares, uses it.
//!
//! Checkpoints of partition 3 rely on this: see `docs/checkpoint-format.md`.

use crate::MAX_SIZE;
use crate::board::{Grid, bits, low_bits};

/// The same solutions on fewer open squares. If a rule shows that there are none, none is open.
pub(super) fn reduced(grid: &Grid) -> Grid {
    let mut grid = *grid;
    loop {
        let before = grid;
        close_smothering(&mut grid);
        if !close_unmatched(&mut grid) {
            return Grid { size: grid.size, columns: [0; MAX_SIZE] };
        }
        if grid == before {
            return grid;
        }
    }
}

fn close_smothering(grid: &mut Grid) {
    // A queen attacks at most three squares of a line that it is not on.
    let is_short = |open: u32| open.count_ones() <= 3;
    if !(0..grid.size).any(|line| is_short(grid.columns[line]) || is_short(grid.row(line))) {
        return;
    }
    for column in 0..grid.size {
        for row in bits(grid.columns[column]) {
            let mut after = *grid;
            after.close_attacked(row, column);
            let left = &after.columns[..grid.size];
            if left.contains(&0)
                || left.iter().fold(0, |rows, open| rows | open) != low_bits(grid.size)
            {
                grid.columns[column] &= !(1 << row);
            }
        }
    }
}

/// Tells whether there is a matching at all.
fn close_unmatched(grid: &mut Grid) -> bool {
    let mut owners = [None; MAX_SIZE];
    if !(0..grid.size).all(|column| find_a_row(grid, column, &mut owners, &mut 0)) {
        return false;
    }
    // Row a leads to row b if a's column could take b instead. It can in some matching just when b
    // leads back to a, so that the columns along the way can all move on.
    let owner = |row: usize| owners[row].expect("a matching of all the columns takes every row");
    let mut leads_to: Vec<u32> = (0..grid.size).map(|row| grid.columns[owner(row)]).collect();
    for (via, row) in (0..grid.size).flat_map(|via| (0..grid.size).map(move |row| (via, row))) {
        if leads_to[row] >> via & 1 == 1 {
            leads_to[row] |= leads_to[via];
        }
    }
    for row in 0..grid.size {
        let leading_back =
            (0..grid.size).fold(0, |rows, other| rows | (leads_to[other] >> row & 1) << other);
        grid.columns[owner(row)] &= leading_back;
    }
    true
}

/// Gives a column a row that is not yet `tried`, moving other columns on if need be.
fn find_a_row(
    grid: &Grid,
    column: usize,
    owners: &mut [Option<usize>; MAX_SIZE],
    tried: &mut u32,
) -> bool {
    while let Some(row) = bits(grid.columns[column] & !*tried).next() {
        *tried |= 1 << row;
        if owners[row].is_none_or(|other| find_a_row(grid, other, owners, tried)) {
            owners[row] = Some(column);
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use oorandom::Rand64;

    use super::*;
    use crate::engine::testing::holed_board;
    use crate::engine::textbook;

    #[test]
    fn no_square_of_a_solution_is_closed() {
        let (mut random, mut closed) = (Rand64::new(1), 0);
        for (size, share) in (0..600).map(|case| (case % 10, 0.2 + 0.1 * (case / 10 % 5) as f64)) {
            let puzzle = holed_board(size, share, &mut random);
            let (before, after) = (Grid::new(&puzzle), reduced(&Grid::new(&puzzle)));
            textbook::for_each_solution(&puzzle, &mut |rows| {
                assert!(
                    rows.iter().zip(after.columns).all(|(row, open)| open >> (row - 1) & 1 == 1),
                    "{puzzle:?}"
                )
            });
            closed += usize::from(before != after);
        }
        assert!(closed > 100);
    }

    #[test]
    fn columns_that_need_all_of_some_rows_keep_the_others_out_of_them() {
        let rows = 0b1000_1000_1000_1000_1000;
        let mut grid = Grid::plain(20);
        grid.columns[15..20].fill(rows);
        assert_eq!(reduced(&grid).columns[..15], [low_bits(20) ^ rows; 15]);
        grid.columns[14] = rows;
        assert_eq!(reduced(&grid).columns, [0; MAX_SIZE]);
    }
}
