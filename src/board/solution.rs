//! A solved board.

use std::fmt;

use super::{MAX_SIZE, Subset};

/// The row of the queen in each column, left to right. Solutions sort lexicographically.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Solution {
    rows: [u8; MAX_SIZE],
    size: u8,
}

impl Solution {
    pub(crate) const EMPTY: Solution = Solution { rows: [0; MAX_SIZE], size: 0 };

    /// Adds columns whose queens are in these rows, counted from 1.
    #[inline]
    pub(crate) fn extend(&mut self, rows: &[u8]) {
        self.rows[usize::from(self.size)..][..rows.len()].copy_from_slice(rows);
        self.size += rows.len() as u8;
    }

    /// The rows, counted from 1.
    #[inline]
    pub fn rows(&self) -> &[u8] {
        &self.rows[..usize::from(self.size)]
    }

    /// Whether a subset has this solution. The least of each class stands for it.
    #[inline]
    pub(crate) fn is_in(&self, subset: Subset) -> bool {
        let (rows, flip) = (self.rows(), |line: u8| self.size + 1 - line);
        match subset {
            Subset::All => true,
            Subset::Unique => self.is_least_of_its_class(),
            Subset::HalfTurn => {
                rows.iter().zip(rows.iter().rev()).all(|(&row, &far)| row == flip(far))
            }
            Subset::QuarterTurn => {
                (1..).zip(rows).all(|(column, &row)| rows[usize::from(row) - 1] == flip(column))
            }
        }
    }

    /// Whether no rotation or reflection of the board sorts before this one.
    fn is_least_of_its_class(&self) -> bool {
        let rows = self.rows();
        let mut columns = [0; MAX_SIZE];
        for (column, &row) in (1..).zip(rows) {
            columns[usize::from(row) - 1] = column;
        }
        let own = || rows.iter().copied();
        let flip = |row: u8| self.size + 1 - row;
        [rows, &columns[..rows.len()]].into_iter().all(|image| {
            let image = image.iter().copied();
            own().le(image.clone())
                && own().le(image.clone().rev())
                && own().le(image.clone().map(flip))
                && own().le(image.rev().map(flip))
        })
    }
}

/// The rows with spaces between: `2 4 1 3`.
impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        self.rows()
            .iter()
            .try_for_each(|row| write!(f, "{}{row}", std::mem::replace(&mut separator, " ")))
    }
}

impl fmt::Debug for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().fmt(f)
    }
}
