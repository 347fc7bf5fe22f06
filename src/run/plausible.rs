//! Sets a total against a Monte Carlo estimate, which shares no code with the engines.

use super::forecast::forecast;
use crate::engine::Sampler;
use crate::{CountEstimate, Counter, Error, Puzzle, Result, Subset};

/// A sample whose 95% interval reaches further than this share of its mean gives no verdict.
const WIDEST_MARGIN: f64 = 0.1;
/// A total is far out if the ratio of the two is past this, plus so many margins. That is 16 standard
/// errors, because the guesses have long tails.
const LEAST_RATIO: f64 = 1.1;
const MARGINS: f64 = 8.0;
/// A total is refused only if so many samples, each with its own seed, all find it far out.
const SAMPLES: u64 = 8;

/// Nothing, if the sample is too thin to tell.
fn is_far_out(total: f64, estimate: CountEstimate) -> Option<bool> {
    let CountEstimate { mean, interval: [_, high], is_thin } = estimate;
    let margin = if mean > 0.0 { high / mean - 1.0 } else { 0.0 };
    let ratio = LEAST_RATIO + MARGINS * margin;
    (!is_thin && margin <= WIDEST_MARGIN).then_some(total > mean * ratio || total < mean / ratio)
}

impl Counter {
    /// Compares a total with a short, seeded [`Counter::estimate_count`]. One that is far from it is
    /// [`Error::Inconsistent`]. It tells whether there was a verdict: a thin sample gives none.
    ///
    /// ```
    /// let (counter, puzzle) = (queens::Counter::new(), queens::Puzzle::new(16)?);
    /// assert!(counter.check_by_estimate(&puzzle, 14_772_512)?);
    /// assert!(counter.check_by_estimate(&puzzle, 14_772_512 / 2).is_err());
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn check_by_estimate(&self, puzzle: &Puzzle, total: u128) -> Result<bool> {
        if ![Subset::All, Subset::Unique].contains(&self.subset) {
            return Ok(false);
        }
        let (sampler, pool) = (Sampler::new(puzzle, self.subset), super::pool::start(1, &[])?);
        let mut sum = 0.0;
        for seed in 0..SAMPLES {
            let estimate = forecast(&sampler, &pool, seed, std::time::Duration::ZERO, || false);
            match is_far_out(total as f64, estimate) {
                None => return Ok(false),
                Some(false) => return Ok(true),
                Some(true) => sum += estimate.mean,
            }
        }
        Err(Error::Inconsistent(format!(
            "N = {} came to {total}, but a Monte Carlo estimate gives about {:.3e}; many units were \
             miscounted",
            puzzle.size(),
            sum / SAMPLES as f64
        )))
    }
}

#[cfg(test)]
mod tests {
    use oorandom::Rand64;

    use super::*;
    use crate::engine::testing::holed_board;

    #[test]
    fn slow_no_right_total_is_refused_and_a_doubled_one_mostly_is() {
        let (mut random, mut refused, mut thin) = (Rand64::new(9), 0, 0);
        for round in 0..120 {
            let puzzle = holed_board(4 + round % 15, 0.1 * (round % 8) as f64, &mut random);
            let subset = if round % 7 == 0 { Subset::Unique } else { Subset::All };
            let counter = Counter::new().subset(subset);
            let total = counter.count(&puzzle).unwrap().total;
            thin += usize::from(!counter.check_by_estimate(&puzzle, total).unwrap());
            if round < 30 {
                refused += usize::from(counter.check_by_estimate(&puzzle, 2 * total + 1).is_err());
            }
        }
        assert!(refused >= 20 && thin < 60, "{refused} refused, {thin} thin");
    }

    #[test]
    fn a_thin_or_a_wide_sample_gives_no_verdict() {
        let estimate =
            |high, is_thin| CountEstimate { mean: 100.0, interval: [200.0 - high, high], is_thin };
        assert_eq!(is_far_out(0.0, estimate(102.0, false)), Some(true));
        assert_eq!(is_far_out(120.0, estimate(102.0, false)), Some(false));
        assert_eq!(is_far_out(0.0, estimate(102.0, true)), None);
        assert_eq!(is_far_out(0.0, estimate(120.0, false)), None);
    }
}
