//! Finds the number of solutions through each square, in as few counts as may be.

use queens::{Counter, Puzzle, Square, Subset};

use crate::cli::failure::{CHECK_FAILED, Failure, Outcome};
use crate::cli::standing::Standing;
use crate::cli::terminal::Terminal;

/// Up to this many solutions, listing them once is quicker than a count for each square.
const MOST_LISTED: u128 = 1 << 20;

pub struct Squares {
    pub total: u128,
    /// By row and column.
    pub counts: Vec<Vec<u128>>,
}

fn images(size: usize, Square { row, column }: Square) -> [Square; 8] {
    let [down, across] = [row, column].map(|line| [line, size + 1 - line]);
    std::array::from_fn(|image| match [down[image % 2], across[image / 2 % 2]] {
        [row, column] if image < 4 => Square::new(row, column),
        [row, column] => Square::new(column, row),
    })
}

/// The sets of squares that the board's own symmetries take to each other. Those nearest to the
/// centre come last, because they are the slowest to count and the likeliest to be left to a sum.
fn orbits(puzzle: &Puzzle) -> Vec<Vec<Square>> {
    let size = puzzle.size();
    let keeps = |image: usize, squares: &[Square]| {
        squares.iter().all(|&square| squares.contains(&images(size, square)[image]))
    };
    let symmetries: Vec<usize> = (0..8)
        .filter(|&image| keeps(image, puzzle.queens()) && keeps(image, puzzle.blocked()))
        .collect();
    let orbit = |square: Square| {
        let mut orbit: Vec<Square> =
            symmetries.iter().map(|&image| images(size, square)[image]).collect();
        orbit.sort_unstable();
        orbit.dedup();
        (orbit[0] == square).then_some(orbit)
    };
    (1..=size)
        .flat_map(|row| (1..=size).map(move |column| Square::new(row, column)))
        .filter_map(orbit)
        .collect()
}

impl Squares {
    pub fn count(counter: &Counter, puzzle: &Puzzle, terminal: &Terminal) -> Outcome<Squares> {
        let (size, mut meter) = (puzzle.size(), terminal.meter(""));
        let orbits = orbits(puzzle);
        // The whole board counts as one step, and each orbit as another.
        let start = std::time::Instant::now();
        let mut count = |counter: &Counter, puzzle: &Puzzle, step: usize| {
            let report = |progress| {
                meter.show(queens::internal::as_step(
                    progress,
                    step,
                    orbits.len() + 1,
                    start.elapsed(),
                ))
            };
            counter.count_with_progress(puzzle, report).map(|count| count.total)
        };
        let total = count(counter, puzzle, 0)?;
        Standing::of(puzzle, Subset::All, total)?;
        let mut counts = vec![vec![0; size]; size];
        if total <= MOST_LISTED {
            for solution in counter.solutions(puzzle)?.take(total as usize) {
                (0..)
                    .zip(solution.rows())
                    .for_each(|(column, &row)| counts[usize::from(row) - 1][column] += 1);
            }
            return Squares { total, counts }.checked();
        }

        let (counter, mut is_known) = (
            queens::internal::with_usual_partition(counter.clone()),
            vec![vec![false; size]; size],
        );
        for (step, orbit) in (1..).zip(&orbits) {
            let line = (1..=size).map(|column| Square::new(orbit[0].row, column));
            let (own, others): (Vec<Square>, Vec<Square>) =
                line.partition(|square| orbit.contains(square));
            // A row adds up to the total, so its last orbit needs no count.
            let through = if others.iter().all(|square| is_known[square.row - 1][square.column - 1])
            {
                total.saturating_sub(counts[orbit[0].row - 1].iter().sum()) / own.len() as u128
            } else {
                count(&counter, &puzzle.clone().with_queen(orbit[0])?, step)?
            };
            for Square { row, column } in orbit {
                (counts[row - 1][column - 1], is_known[row - 1][column - 1]) = (through, true);
            }
        }
        Squares { total, counts }.checked()
    }

    /// Each row and each column must add up to the total.
    fn checked(self) -> Outcome<Squares> {
        let adds_up = |line: usize| {
            let sums = [
                self.counts[line].iter().sum(),
                self.counts.iter().map(|row| row[line]).sum::<u128>(),
            ];
            sums == [self.total; 2]
        };
        match (0..self.counts.len()).find(|&line| !adds_up(line)) {
            None => Ok(self),
            Some(line) => Err(Failure::new(
                CHECK_FAILED,
                format!(
                    "row or column {} does not add up to {}; suspect the hardware, or a bug",
                    line + 1,
                    self.total
                ),
            )),
        }
    }

    /// The least and the greatest count.
    pub fn range(&self) -> [u128; 2] {
        let all = || self.counts.iter().flatten().copied();
        [all().min(), all().max()].map(Option::unwrap_or_default)
    }

    /// Where a count is in that range, from 0 to 1.
    pub fn heat(&self, count: u128) -> f64 {
        let [least, greatest] = self.range();
        (count - least) as f64 / (greatest - least).max(1) as f64
    }
}
