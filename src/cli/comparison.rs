//! How a computed count stands against what others have found.

use std::fmt;

use queens::{Puzzle, Subset, internal};

use super::failure::{CHECK_FAILED, Failure, Outcome};
use super::terminal::Terminal;

/// The standing of a count that may be printed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// It matches the published value.
    Published,
    /// It matches a value that one unconfirmed run reported.
    Confirms,
    /// One unconfirmed run reported this other value. Either may be wrong.
    Disputes(u128),
    /// There is nothing to compare it with.
    New,
}

impl Standing {
    /// A count is a failure if it differs from a published value, or cannot go with the published
    /// symmetric counts.
    pub fn of(puzzle: &Puzzle, subset: Subset, total: u128) -> Outcome<Standing> {
        let size = puzzle.size();
        let published = queens::published(subset, size);
        if puzzle.is_plain() && subset == Subset::All && published.is_none() {
            internal::check_symmetry(size, total)?;
        }
        match (published, internal::unconfirmed(subset, size)) {
            _ if !puzzle.is_plain() => Ok(Standing::New),
            (Some(published), _) if published == total => Ok(Standing::Published),
            (Some(published), _) => Err(Failure::new(
                CHECK_FAILED,
                format!(
                    "N = {size} came to {total}, but the published value is {published}; suspect the hardware, or a bug"
                ),
            )),
            (None, Some(reported)) if reported == total => Ok(Standing::Confirms),
            (None, Some(reported)) => Ok(Standing::Disputes(reported)),
            (None, None) => Ok(Standing::New),
        }
    }

    /// Whether the count agrees with an unconfirmed value, if there is one.
    pub fn agrees_with_unconfirmed(self) -> Option<bool> {
        match self {
            Standing::Confirms => Some(true),
            Standing::Disputes(_) => Some(false),
            Standing::Published | Standing::New => None,
        }
    }

    /// Says how a count compares with an unconfirmed value. That is news, so it goes to logs too.
    pub fn announce(self, terminal: &Terminal) {
        match self {
            Standing::Confirms => terminal.note(&format!("This count {self}.")),
            Standing::Disputes(_) => terminal.warn(&format!(
                "Warning: this count {self}. Audit the run; if it holds, that is a finding."
            )),
            Standing::Published | Standing::New => {}
        }
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Standing::Published => f.write_str("matches the published value"),
            Standing::Confirms => f.write_str("agrees with the one unconfirmed run, by pnqueens"),
            Standing::Disputes(reported) => {
                write!(f, "differs from {reported}, from the one unconfirmed run, by pnqueens")
            }
            Standing::New => f.write_str("no published value to compare with"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_published_values_can_fail_a_count() {
        let standing =
            |size, subset, total| Standing::of(&Puzzle::new(size).unwrap(), subset, total);
        let q29 = 28_898_919_943_828_158_328;
        assert_eq!(standing(8, Subset::All, 92).unwrap(), Standing::Published);
        assert_eq!(standing(28, Subset::All, 1).unwrap_err().code, CHECK_FAILED);
        assert_eq!(standing(29, Subset::All, q29).unwrap(), Standing::Confirms);
        assert_eq!(standing(29, Subset::All, 8).unwrap(), Standing::Disputes(q29));
        assert_eq!(
            standing(29, Subset::Unique, 3_612_364_993_428_540_121).unwrap(),
            Standing::Confirms
        );
        assert_eq!(standing(30, Subset::All, 8).unwrap(), Standing::New);
        assert_eq!(standing(30, Subset::All, 12).unwrap_err().code, CHECK_FAILED);
    }
}
