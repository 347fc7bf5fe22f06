//! How a computed count compares with what others have found.

use std::fmt;

use queens::{Counter, Puzzle, Subset};

use super::failure::{CHECK_FAILED, Failure, Outcome};
use super::reported;
use super::terminal::Terminal;

/// The comparison of a count that may be printed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    /// It matches the published value.
    Published,
    /// It matches a value that one unconfirmed run reported.
    Confirms,
    /// One unconfirmed run reported this other value. Either may be wrong.
    Disputes(u128),
    /// There is nothing to compare it with.
    New,
}

impl Comparison {
    /// A count is a failure if it differs from a published value, or cannot go with the published
    /// symmetric counts.
    pub fn of(puzzle: &Puzzle, subset: Subset, total: u128) -> Outcome<Comparison> {
        let size = puzzle.size();
        let published = reported::published(puzzle, subset);
        if puzzle.is_plain()
            && subset == Subset::All
            && published.is_none()
            && !reported::fits_modulo_8(size, total)
        {
            return Err(Failure::new(
                CHECK_FAILED,
                format!(
                    "N = {size} came to {total}, which does not fit the published symmetric \
                     counts modulo 8; some unit was miscounted"
                ),
            ));
        }
        match (published, reported::unconfirmed(puzzle, subset)) {
            (Some(published), _) if published == total => Ok(Comparison::Published),
            (Some(published), _) => Err(Failure::new(
                CHECK_FAILED,
                format!(
                    "N = {size} came to {total}, but the published value is {published}; suspect \
                     the hardware, or a bug"
                ),
            )),
            (None, Some(reported)) if reported == total => Ok(Comparison::Confirms),
            (None, Some(reported)) => Ok(Comparison::Disputes(reported)),
            (None, None) => Ok(Comparison::New),
        }
    }

    /// [`Comparison::of`], for a count that took so many seconds, or else came from files. With no published
    /// value, it must also be near a Monte Carlo estimate.
    pub fn of_run(
        puzzle: &Puzzle,
        subset: Subset,
        total: u128,
        seconds: Option<f64>,
    ) -> Outcome<Comparison> {
        /// The estimate takes up to a tenth of a second, which would slow a shorter count too much.
        const ESTIMATE_FROM_SECONDS: f64 = 1.0;
        let comparison = Comparison::of(puzzle, subset, total)?;
        let is_worth_it = seconds.is_none_or(|seconds| seconds >= ESTIMATE_FROM_SECONDS);
        if comparison != Comparison::Published && is_worth_it {
            Counter::new().subset(subset).check_by_estimate(puzzle, total)?;
        }
        Ok(comparison)
    }

    /// Whether the count agrees with an unconfirmed value, if there is one.
    pub fn agrees_with_unconfirmed(self) -> Option<bool> {
        match self {
            Comparison::Confirms => Some(true),
            Comparison::Disputes(_) => Some(false),
            Comparison::Published | Comparison::New => None,
        }
    }

    /// Says how a count compares with an unconfirmed value. That is news, so it goes to logs too.
    pub fn announce(self, terminal: &Terminal) {
        match self {
            Comparison::Confirms => terminal.note(&format!("This count {self}.")),
            Comparison::Disputes(_) => terminal.warn(&format!(
                "Warning: this count {self}. Audit the run; if it holds, that is a finding."
            )),
            Comparison::Published | Comparison::New => {}
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Comparison::Published => f.write_str("matches the published value"),
            Comparison::Confirms => f.write_str("agrees with the one unconfirmed run, by pnqueens"),
            Comparison::Disputes(reported) => {
                write!(f, "differs from {reported}, from the one unconfirmed run, by pnqueens")
            }
            Comparison::New => f.write_str("no published value to compare with"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_published_values_can_fail_a_count() {
        let comparison =
            |size, subset, total| Comparison::of(&Puzzle::new(size).unwrap(), subset, total);
        let q29 = 28_898_919_943_828_158_328;
        assert_eq!(comparison(8, Subset::All, 92).unwrap(), Comparison::Published);
        assert_eq!(comparison(28, Subset::All, 1).unwrap_err().code, CHECK_FAILED);
        assert_eq!(comparison(29, Subset::All, q29).unwrap(), Comparison::Confirms);
        assert_eq!(comparison(29, Subset::All, 8).unwrap(), Comparison::Disputes(q29));
        assert_eq!(
            comparison(29, Subset::Unique, 3_612_364_993_428_540_121).unwrap(),
            Comparison::Confirms
        );
        assert_eq!(comparison(30, Subset::All, 8).unwrap(), Comparison::New);
        assert_eq!(comparison(30, Subset::All, 12).unwrap_err().code, CHECK_FAILED);
    }
}
