//! The sequences, and how each term follows from counts.

use std::fmt;

use clap::ValueEnum;
use queens::{MAX_SIZE, Subset, internal};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Sequence {
    /// All solutions
    A000170,
    /// Solutions up to rotation and reflection
    A002562,
    /// Solutions that a half turn leaves the same
    A032522,
    /// Solutions that a quarter turn leaves the same
    A033148,
    /// Classes of solutions that a quarter turn leaves the same
    A260318,
    /// Classes that a half turn leaves the same, but no quarter turn
    A260319,
    /// Classes with no symmetry
    A260320,
    /// Solutions by the first queen's row, as a triangle read by rows
    A059963,
}

/// One count that some term needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Question {
    pub size: usize,
    pub subset: Subset,
    /// The row of the first column's queen, if it is given. It is in the top half.
    pub first_row: Option<usize>,
}

impl Question {
    pub fn published(self) -> Option<u128> {
        match self.first_row {
            None => queens::published(self.subset, self.size),
            Some(row) => internal::published_by_first_row(self.size, row),
        }
    }

    /// The name of its checkpoint. Sequences that need the same count share it.
    pub fn file_name(self) -> String {
        let kind = match (self.first_row, self.subset) {
            (Some(row), _) => format!("row-{row}"),
            (_, Subset::Unique) => "unique".into(),
            (_, Subset::HalfTurn) => "half-turn".into(),
            (_, Subset::QuarterTurn) => "quarter-turn".into(),
            _ => "all".into(),
        };
        format!("{}-{kind}.ckpt", self.size)
    }
}

/// The row of the triangle that an index is in, and its place there. Both count from 1.
pub fn triangle_place(index: usize) -> (usize, usize) {
    let row = ((8 * index as u128 - 7).isqrt() as usize).div_ceil(2);
    (row, index - (row as u128 * (row as u128 - 1) / 2) as usize)
}

impl Sequence {
    pub fn first(self) -> usize {
        if [Sequence::A000170, Sequence::A033148].contains(&self) { 0 } else { 1 }
    }

    /// The last index whose board is within the limit.
    pub fn last(self) -> usize {
        if self == Sequence::A059963 { MAX_SIZE * (MAX_SIZE + 1) / 2 } else { MAX_SIZE }
    }

    /// The counts that a term is made of.
    pub fn questions(self, index: usize) -> Vec<Question> {
        let subsets: &[Subset] = match self {
            Sequence::A000170 => &[Subset::All],
            Sequence::A002562 => &[Subset::Unique],
            Sequence::A032522 => &[Subset::HalfTurn],
            Sequence::A033148 | Sequence::A260318 => &[Subset::QuarterTurn],
            Sequence::A260319 => &[Subset::HalfTurn, Subset::QuarterTurn],
            Sequence::A260320 => &[Subset::All, Subset::HalfTurn],
            Sequence::A059963 => {
                let (size, row) = triangle_place(index);
                return vec![Question {
                    size,
                    subset: Subset::All,
                    first_row: Some(row.min(size + 1 - row)),
                }];
            }
        };
        subsets.iter().map(|&subset| Question { size: index, subset, first_row: None }).collect()
    }

    /// A term, from the answers to its questions.
    pub fn term(self, answers: &[u128]) -> u128 {
        match (self, answers) {
            // Such a class has two solutions, but for the one of a single queen.
            (Sequence::A260318, [quarter]) => quarter.div_ceil(2),
            (Sequence::A260319, [half, quarter]) => half.saturating_sub(*quarter) / 4,
            (Sequence::A260320, [all, half]) => all.saturating_sub(*half) / 8,
            _ => answers[0],
        }
    }

    /// The term by other people's counts, if `source` has all that it needs.
    pub fn reported(self, index: usize, source: impl Fn(Question) -> Option<u128>) -> Option<u128> {
        let answers: Vec<u128> =
            self.questions(index).into_iter().map(source).collect::<Option<_>>()?;
        Some(self.term(&answers))
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_triangle_is_read_by_rows() {
        let places = (1..=40).flat_map(|row| (1..=row).map(move |place| (row, place)));
        assert!(places.zip(1..).all(|(place, index)| triangle_place(index) == place));
        assert!(triangle_place(usize::MAX).0 > MAX_SIZE);
    }
}
