//! The counts that a table of terms may need, and the names of their files.

use std::fmt;

use crate::{Puzzle, Result, Shard, Square, Subset};

/// What follows the count and the shard in the name of a table's file.
pub(super) const SECOND_PASS: &str = ".second";
pub(super) const REPAIR: &str = ".repair-";

/// One of the counts of a table. A [`RunDirectory`](crate::RunDirectory) names its files after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Question {
    /// N.
    pub size: usize,
    /// Which of the board's solutions are counted.
    pub kind: QuestionKind,
}

/// Which solutions a [`Question`] counts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum QuestionKind {
    /// Those of a board with nothing on it.
    Plain(Subset),
    /// Those with the first column's queen in this row.
    FirstRow(usize),
    /// Those with no queen on a main diagonal.
    OffDiagonal,
}

impl Question {
    /// What to give to [`Counter::subset`](crate::Counter::subset).
    pub fn subset(self) -> Subset {
        if let QuestionKind::Plain(subset) = self.kind { subset } else { Subset::All }
    }

    /// The board. Fails if the size or the row is out of range.
    pub fn puzzle(self) -> Result<Puzzle> {
        let board = Puzzle::new(self.size)?;
        match self.kind {
            QuestionKind::Plain(_) => Ok(board),
            QuestionKind::FirstRow(row) => board.with_queen(Square::new(row, 1)),
            QuestionKind::OffDiagonal => {
                let of_row = |row| [Square::new(row, row), Square::new(row, self.size + 1 - row)];
                (1..=self.size).flat_map(of_row).try_fold(board, Puzzle::with_block)
            }
        }
    }

    /// `24-all.ckpt` for a whole count, and `24-all.3-of-16.ckpt` for a shard. A second pass has
    /// `.second` before the extension.
    pub(super) fn file_name(self, shard: Shard, is_second_pass: bool) -> String {
        let pass = if is_second_pass { SECOND_PASS } else { "" };
        match shard {
            Shard::WHOLE => format!("{self}{pass}.ckpt"),
            Shard { index, of } => format!("{self}.{index}-of-{of}{pass}.ckpt"),
        }
    }

    /// What a file's name says that it holds, if it is named as in a table.
    pub fn of_file(path: &std::path::Path) -> Option<(Question, Shard)> {
        let name = path.file_name()?.to_str()?.strip_suffix(".ckpt")?;
        let name = name.strip_suffix(SECOND_PASS).unwrap_or(name);
        let name = name.split_once(REPAIR).map_or(name, |(question, _)| question);
        let (name, shard) = name.split_once('.').unwrap_or((name, "1-of-1"));
        let (size, kind) = name.split_once('-')?;
        let kind = match kind.strip_prefix("row-") {
            Some(row) => QuestionKind::FirstRow(row.parse().ok()?),
            None if kind == "off-diagonal" => QuestionKind::OffDiagonal,
            None => QuestionKind::Plain(crate::names::parse(super::format::SUBSETS, kind).ok()?),
        };
        let size = size.parse().ok().filter(|&size| size <= crate::MAX_SIZE)?;
        Some((Question { size, kind }, shard.replace("-of-", "/").parse().ok()?))
    }
}

/// Its name, such as `24-all` or `23-row-5`.
impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.size;
        match self.kind {
            QuestionKind::Plain(subset) => {
                write!(f, "{size}-{}", crate::names::name_of(super::format::SUBSETS, subset))
            }
            QuestionKind::FirstRow(row) => write!(f, "{size}-row-{row}"),
            QuestionKind::OffDiagonal => write!(f, "{size}-off-diagonal"),
        }
    }
}
