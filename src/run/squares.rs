//! Finds the number of solutions through each square, in as few counts as may be.

use std::time::{Duration, Instant};

use crate::{Counter, Error, Progress, Puzzle, Result, Square, Subset};

/// Up to this many solutions, listing them once is quicker than a count for each square.
const MOST_LISTED: u128 = 1 << 20;

/// The solutions through each square of a board: see [`Counter::squares`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Squares {
    /// All the solutions. Each row and each column adds up to this.
    pub total: u128,
    /// By row and then by column, each from 0.
    pub counts: Vec<Vec<u128>>,
}

impl Counter {
    /// Counts the solutions through each square. It takes all the solutions, whatever
    /// [`Counter::subset`] says.
    ///
    /// ```
    /// let squares = queens::Counter::new().squares(&queens::Puzzle::new(8)?)?;
    /// assert_eq!(squares.counts[0], [4, 8, 16, 18, 18, 16, 8, 4]);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn squares(&self, puzzle: &Puzzle) -> Result<Squares> {
        self.squares_with_progress(puzzle, |_| ())
    }

    /// [`Counter::squares`], which calls `report` on this thread many times a second.
    pub fn squares_with_progress(
        &self,
        puzzle: &Puzzle,
        mut report: impl FnMut(Progress),
    ) -> Result<Squares> {
        let mut counter = self.clone().subset(Subset::All);
        let orbits = orbits(puzzle);
        // The whole board is one step, and each orbit is another.
        let (start, steps) = (Instant::now(), orbits.len() + 1);
        let mut count = |counter: &Counter, puzzle: &Puzzle, step: usize| {
            let report = |progress| report(as_step(progress, step, steps, start.elapsed()));
            counter.count_with_progress(puzzle, report).map(|count| count.total)
        };
        let total = count(&counter, puzzle, 0)?;
        let mut squares = Squares { total, counts: vec![vec![0; puzzle.size()]; puzzle.size()] };
        if total <= MOST_LISTED {
            squares.add_listed(&counter, puzzle)?;
            return squares.checked();
        }

        // A partition that was asked for may not suit a board with one more queen.
        counter.settings.partition = None;
        let mut known = Vec::new();
        for (step, orbit) in (1..).zip(&orbits) {
            let through = match squares.rest_of_row(orbit, &known) {
                Some(through) => through,
                None => count(&counter, &puzzle.clone().with_queen(orbit[0])?, step)?,
            };
            for square in orbit {
                squares.counts[square.row - 1][square.column - 1] = through;
            }
            known.extend(orbit);
        }
        squares.checked()
    }
}

/// The sets of squares that the board's own symmetries take to each other. Those nearest to the
/// centre come last, because they are the slowest to count and the likeliest to be left to a sum.
fn orbits(puzzle: &Puzzle) -> Vec<Vec<Square>> {
    let (size, symmetries) = (puzzle.size(), puzzle.symmetries());
    let mut orbits = Vec::new();
    for row in 1..=size {
        for column in 1..=size {
            let square = Square::new(row, column);
            let mut orbit: Vec<Square> =
                symmetries.iter().map(|symmetry| symmetry.image(size, square)).collect();
            orbit.sort_unstable();
            orbit.dedup();
            if orbit[0] == square {
                orbits.push(orbit);
            }
        }
    }
    orbits
}

/// The progress of one of some counts of about equal length, as that of them all. The first may
/// turn out to be the only one.
fn as_step(progress: Progress, step: usize, steps: usize, elapsed: Duration) -> Progress {
    let fraction = (step as f64 + progress.fraction) / steps as f64;
    let remaining = (step > 1).then(|| elapsed.mul_f64((1.0 - fraction) / fraction));
    let steps_left = if step == 0 { 1 } else { steps - step };
    let modelled = progress.modelled.saturating_mul(steps_left as u32);
    Progress { fraction, elapsed, remaining, modelled, ..progress }
}

impl Squares {
    fn add_listed(&mut self, counter: &Counter, puzzle: &Puzzle) -> Result<()> {
        let mut solutions = counter.solutions(puzzle)?;
        // Showing that no solution is left can take far longer than finding them all.
        for solution in solutions.by_ref().take(self.total as usize) {
            for (column, &row) in solution.rows().iter().enumerate() {
                self.counts[usize::from(row) - 1][column] += 1;
            }
        }
        if solutions.was_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// A row adds up to the total, so the last of its orbits needs no count.
    fn rest_of_row(&self, orbit: &[Square], known: &[Square]) -> Option<u128> {
        let row = orbit[0].row;
        let mut line = (1..=self.counts.len()).map(|column| Square::new(row, column));
        if !line.all(|square| orbit.contains(&square) || known.contains(&square)) {
            return None;
        }
        let rest = self.total.checked_sub(self.counts[row - 1].iter().sum())?;
        let sharing = orbit.iter().filter(|square| square.row == row).count();
        Some(rest / sharing as u128)
    }

    /// Each row and each column must add up to the total.
    fn checked(self) -> Result<Squares> {
        for line in 0..self.counts.len() {
            let row: u128 = self.counts[line].iter().sum();
            let column: u128 = self.counts.iter().map(|row| row[line]).sum();
            if row != self.total || column != self.total {
                return Err(Error::Inconsistent(format!(
                    "row or column {} does not add up to {}; suspect the hardware, or a bug",
                    line + 1,
                    self.total
                )));
            }
        }
        Ok(self)
    }
}
