//! The squares of a position that may hold a queen. Rows and columns count from 0 here.

use fixedbitset::FixedBitSet;

use crate::Position;

pub struct OpenSquares {
    pub size: usize,
    /// The open rows of each column. A given queen's square is the only open one on its lines.
    pub rows_of: Vec<FixedBitSet>,
}

impl OpenSquares {
    /// There are none if given queens attack each other.
    pub fn new(position: &Position) -> Option<OpenSquares> {
        if position.attacking_pair().is_some() {
            return None;
        }
        let size = position.size();
        let mut every_row = FixedBitSet::with_capacity(size);
        every_row.insert_range(..);
        let mut rows_of = vec![every_row; size];
        for queen in position.queens() {
            let (row, column) = (queen.row - 1, queen.column - 1);
            for (other, rows) in rows_of.iter_mut().enumerate() {
                let distance = other.abs_diff(column);
                for attacked in [row, row + distance, row.wrapping_sub(distance)] {
                    if attacked < size {
                        rows.remove(attacked);
                    }
                }
            }
            rows_of[column].clear();
            rows_of[column].insert(row);
        }
        for square in position.blocked() {
            rows_of[square.column - 1].remove(square.row - 1);
        }
        Some(OpenSquares { size, rows_of })
    }

    pub fn count(&self) -> usize {
        self.rows_of.iter().map(|rows| rows.count_ones(..)).sum()
    }

    /// Whether each column can have a row of its own, diagonals aside.
    pub fn has_a_matching(&self) -> bool {
        let mut owners = vec![None; self.size];
        let mut taken = FixedBitSet::with_capacity(self.size);
        (0..self.size).all(|column| {
            self.find_a_row(
                column,
                &mut owners,
                &mut taken,
                &mut FixedBitSet::with_capacity(self.size),
            )
        })
    }

    /// Gives a column a row: a free one, or else one that is not yet `tried` and whose owner can move.
    fn find_a_row(
        &self,
        column: usize,
        owners: &mut [Option<usize>],
        taken: &mut FixedBitSet,
        tried: &mut FixedBitSet,
    ) -> bool {
        let rows = &self.rows_of[column];
        let first_but = |others: &FixedBitSet| (rows & &(rows ^ others)).minimum();
        while let Some(row) = first_but(taken).or_else(|| first_but(tried)) {
            tried.insert(row);
            if owners[row].is_none_or(|owner| self.find_a_row(owner, owners, taken, tried)) {
                owners[row] = Some(column);
                taken.insert(row);
                return true;
            }
        }
        false
    }
}
