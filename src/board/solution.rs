//! A solved board.

use std::fmt;

use fixedbitset::FixedBitSet;

use super::{MAX_SIZE, Orientation, Puzzle, Square, Subset};
use crate::{Error, Result};

/// The row of the queen in each column, left to right. Solutions sort lexicographically.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Solution {
    rows: [u8; MAX_SIZE],
    size: u8,
}

impl Solution {
    pub(crate) const EMPTY: Solution = Solution { rows: [0; MAX_SIZE], size: 0 };

    /// The solution with these rows, counted from 1. It fails if one is off the board, or if two of
    /// the queens attack each other.
    ///
    /// ```
    /// use queens::{Error, Solution, Square};
    ///
    /// assert_eq!(Solution::new(&[2, 4, 1, 3])?.to_string(), "2 4 1 3");
    /// let Err(Error::Attack(a, b)) = Solution::new(&[2, 4, 3, 1]) else { panic!() };
    /// assert_eq!((a, b), (Square::new(4, 2), Square::new(3, 3)));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn new(rows: &[u8]) -> Result<Solution> {
        if rows.len() > MAX_SIZE {
            return Err(Error::SizeTooLarge(rows.len()));
        }
        check_rows(rows.iter().map(|&row| row.into()))?;
        let mut solution = Solution::EMPTY;
        solution.extend(rows);
        Ok(solution)
    }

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

    /// Whether a subset has this solution. The least of each class under the board's `symmetries`
    /// stands for it.
    #[inline]
    pub(crate) fn is_in(&self, subset: Subset, symmetries: &[Orientation]) -> bool {
        let (rows, flip) = (self.rows(), |line: u8| self.size + 1 - line);
        match subset {
            Subset::All => true,
            Subset::Unique => self.is_least_of_its_class(symmetries),
            Subset::HalfTurn => {
                rows.iter().zip(rows.iter().rev()).all(|(&row, &far)| row == flip(far))
            }
            Subset::QuarterTurn => {
                (1..).zip(rows).all(|(column, &row)| rows[usize::from(row) - 1] == flip(column))
            }
        }
    }

    /// The solution that stands for this one in [`Subset::Unique`]: the least that a rotation or a
    /// reflection makes of it, of those that leave the puzzle as it is.
    ///
    /// ```
    /// use queens::{Puzzle, Solution};
    ///
    /// let least = Solution::new(&[3, 1, 4, 2])?.least_of_its_class(&Puzzle::new(4)?);
    /// assert_eq!(least.rows(), [2, 4, 1, 3]);
    /// # Ok::<(), queens::Error>(())
    /// ```
    #[must_use]
    pub fn least_of_its_class(&self, puzzle: &Puzzle) -> Solution {
        let columns = self.columns();
        let image = |symmetry: Orientation| {
            let mut image = *self;
            for (row, new) in image.rows.iter_mut().zip(self.image(symmetry, &columns)) {
                *row = new;
            }
            image
        };
        puzzle.symmetries().into_iter().map(image).fold(*self, Solution::min)
    }

    /// Whether none of these images of it sorts before it.
    fn is_least_of_its_class(&self, symmetries: &[Orientation]) -> bool {
        let columns = self.columns();
        let rows = || self.rows().iter().copied();
        symmetries.iter().all(|&symmetry| rows().le(self.image(symmetry, &columns)))
    }

    /// The column of the queen in each row.
    #[inline]
    fn columns(&self) -> [u8; MAX_SIZE] {
        let mut columns = [0; MAX_SIZE];
        for (column, &row) in (1..).zip(self.rows()) {
            columns[usize::from(row) - 1] = column;
        }
        columns
    }

    /// The rows of one of its images.
    #[inline]
    fn image<'a>(
        &'a self,
        symmetry: Orientation,
        columns: &'a [u8; MAX_SIZE],
    ) -> impl Iterator<Item = u8> {
        let size = usize::from(self.size);
        let swapped = if symmetry.swaps_rows_and_columns() { columns } else { &self.rows };
        (0..size).map(move |column| {
            let row = swapped[if symmetry.reverses_columns() { size - 1 - column } else { column }];
            if symmetry.reverses_rows() { self.size + 1 - row } else { row }
        })
    }
}

/// Checks the rows of a solution of any size, in linear time.
pub(crate) fn check_rows(rows: impl ExactSizeIterator<Item = usize> + Clone) -> Result<()> {
    let size = rows.len();
    let queens = rows.zip(1..).map(|(row, column)| Square::new(row, column));
    if let Some(queen) = queens.clone().find(|queen| !(1..=size).contains(&queen.row)) {
        return Err(Error::OffBoard(queen, size));
    }
    // A sum of bits is their union just if no two are the same. Small boards need no more.
    if size <= MAX_SIZE {
        let (mut unions, mut sums) = ([0u64; 3], [0u64; 3]);
        for Square { row, column } in queens.clone() {
            let lines = [row, row + column - 2, size + row - column - 1];
            for (kind, line) in lines.into_iter().enumerate() {
                unions[kind] |= 1 << line;
                sums[kind] = sums[kind].saturating_add(1 << line);
            }
        }
        if unions == sums {
            return Ok(());
        }
    }
    // The rows, and then the diagonals of each direction.
    let mut taken = FixedBitSet::with_capacity(5 * size + 1);
    for queen @ Square { row, column } in queens.clone() {
        if [row, size + row + column, 4 * size + row - column]
            .into_iter()
            .any(|line| taken.put(line))
        {
            let earlier = queens.clone().find(|earlier| earlier.attacks(queen)).unwrap_or(queen);
            return Err(Error::Attack(earlier, queen));
        }
    }
    Ok(())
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
