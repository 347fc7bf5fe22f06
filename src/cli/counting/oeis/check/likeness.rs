//! How much a column of numbers is like a sequence, going by the terms that are published.

use clap::ValueEnum;

use crate::cli::counting::oeis::sequence::{Sequence, published};

/// So many bits of agreement are no accident: 2, 10 and 4 for N = 4 to 6 are a little more.
const SURE_BITS: f64 = 7.0;
/// A column that is right in all its rows needs only so many, such as 12 for N = 8.
const FAULTLESS_BITS: f64 = 3.5;

/// The published terms of a sequence, by index.
pub struct Known {
    pub sequence: Sequence,
    terms: Vec<Option<u128>>,
    /// Whether the user is likely to mean it. Others need more evidence.
    pub is_expected: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Verdict {
    Unlike,
    /// It may be terms that are nearly all wrong, or times that look like them.
    Doubtful,
    Terms,
}

#[derive(Clone, Copy)]
pub struct Likeness {
    pub sequence: Sequence,
    pub verdict: Verdict,
    /// The bits of the different values that agree. Small ones agree by chance.
    pub bits: f64,
    /// The rows that have a published term.
    pub compared: usize,
}

/// The bits of some values, each counted once, and how many of those are not 0.
fn evidence<'a>(pairs: impl Iterator<Item = &'a (u128, Option<u128>)>) -> (f64, usize) {
    let mut values: Vec<u128> = pairs.map(|&(term, _)| term).filter(|&term| term > 0).collect();
    values.sort_unstable();
    values.dedup();
    (values.iter().map(|&value| (value as f64 + 1.0).log2()).sum(), values.len())
}

impl Known {
    /// Every sequence. The expected one is first.
    pub fn all(expected: Sequence) -> Vec<Known> {
        let known = |&sequence: &Sequence| {
            let term =
                |index| (index >= sequence.first()).then(|| sequence.reported(index, published))?;
            let terms = (0..=sequence.last()).map(term).collect();
            Known { sequence, terms, is_expected: sequence == expected }
        };
        let mut all: Vec<Known> = Sequence::value_variants().iter().map(known).collect();
        all.sort_by_key(|known| !known.is_expected);
        all
    }

    pub fn term(&self, index: usize) -> Option<u128> {
        *self.terms.get(index)?
    }

    /// Each row is an index and its value, which is none if it is negative or too long.
    pub fn likeness(&self, rows: &[(usize, Option<u128>)]) -> Likeness {
        let pairs: Vec<(u128, Option<u128>)> =
            rows.iter().filter_map(|&(index, value)| Some((self.term(index)?, value))).collect();
        let agrees = |&&(term, value): &&(u128, Option<u128>)| value == Some(term);
        let agreeing = pairs.iter().filter(agrees).count();
        let (bits, different) = evidence(pairs.iter().filter(agrees));
        let (_, different_at_first) = evidence(pairs.iter().take_while(agrees));
        // A fault of symmetry halves or doubles every term.
        let mut large = pairs.iter().filter(|&&(term, _)| term >= 10);
        let is_near = large.clone().count() >= 3
            && large
                .all(|&(term, value)| value.is_some_and(|it| (term / 2..=2 * term).contains(&it)));

        let is_mostly_right = 2 * agreeing >= pairs.len();
        let is_terms = if agreeing == pairs.len() {
            bits >= FAULTLESS_BITS || (self.is_expected && agreeing > 0)
        } else if self.is_expected {
            (bits >= SURE_BITS && different > 1) || (bits >= FAULTLESS_BITS && is_mostly_right)
        } else {
            (bits >= 2.0 * SURE_BITS && different > 1) || (bits >= SURE_BITS && is_mostly_right)
        };
        let verdict = match (is_terms, self.is_expected && (different_at_first > 1 || is_near)) {
            (true, _) => Verdict::Terms,
            (false, true) => Verdict::Doubtful,
            (false, false) => Verdict::Unlike,
        };
        Likeness { sequence: self.sequence, verdict, bits, compared: pairs.len() }
    }
}

/// The sequence that a column is most like. Of several that it is as much like, that is the first.
pub fn likest(known: &[Known], rows: &[(usize, Option<u128>)]) -> Likeness {
    let expected = known[0].likeness(rows);
    let others = known[1..].iter().map(|known| known.likeness(rows));
    let others = others.filter(|likeness| likeness.verdict == Verdict::Terms);
    others.fold(expected, |best, other| if other.bits > best.bits { other } else { best })
}
