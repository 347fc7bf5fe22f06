//! Estimates a count by Monte Carlo. It shares no code with the engines, so it checks their order of
//! magnitude and first digits on boards that nothing else can count.
//!
//! A population of partial boards grows one queen at a time, each in the column that has the fewest
//! free squares. Whenever it would grow too large, evenly spaced children are kept from a random
//! start, and stand for the others. Each child is as likely to be kept as any other, so the result
//! is unbiased.

use oorandom::Rand64;

use crate::board::Orientation;
use crate::{MAX_SIZE, Puzzle, Square, Subset};

/// The boards in a population. Larger ones give guesses that are nearer to normal, and take longer.
const POPULATION: usize = 2000;

#[derive(Clone, Copy, Default)]
struct Board {
    /// The row of each filled column's queen.
    rows: [u8; MAX_SIZE],
    filled_rows: u32,
    filled_columns: u32,
    /// Bit row + column, and bit row + (31 − column).
    sums: u64,
    differences: u64,
}

/// The column to fill next and its free rows. A dead board has no rows.
type Choice = (usize, u32);

/// What one population came to.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    pub count: f64,

    /// Whether it was never thinned, so that nothing was left to chance.
    pub is_exact: bool,
}

pub(crate) struct Sampler {
    /// The rows that each column's queen may take.
    allowed: Vec<u32>,
    /// The classes under these are estimated.
    symmetries: Vec<Orientation>,
}

impl Sampler {
    /// It estimates the classes for [`Subset::Unique`], and otherwise all the solutions.
    pub fn new(puzzle: &Puzzle, subset: Subset) -> Sampler {
        let mut allowed = vec![((1u64 << puzzle.size()) - 1) as u32; puzzle.size()];
        puzzle
            .blocked()
            .iter()
            .for_each(|square| allowed[square.column - 1] &= !(1 << (square.row - 1)));
        puzzle
            .queens()
            .iter()
            .for_each(|square| allowed[square.column - 1] &= 1 << (square.row - 1));
        let symmetries = if subset == Subset::Unique {
            puzzle.symmetries()
        } else {
            vec![Orientation::AS_GIVEN]
        };
        Sampler { allowed, symmetries }
    }

    fn choice(&self, board: &Board) -> Choice {
        let empty = self
            .allowed
            .iter()
            .enumerate()
            .filter(|(column, _)| board.filled_columns >> column & 1 == 0);
        let free = empty.map(|(column, allowed)| {
            let attacked = board.sums >> column | board.differences >> (31 - column);
            (column, allowed & !(board.filled_rows | attacked as u32))
        });
        free.min_by_key(|(_, rows)| rows.count_ones()).unwrap_or_default()
    }

    /// One guess. Its mean is the count.
    pub fn guess(&self, random: &mut Rand64) -> Guess {
        let (boards, scale) = self.population(random);
        let classes = boards.iter().fold(0.0, |sum, board| sum + self.share_of_class(board));
        Guess { count: scale * classes, is_exact: scale == 1.0 }
    }

    /// The rows of a random solution, from 0, unless the population dies out. If it never had to be
    /// thinned, every solution is as likely as any other.
    pub fn solution(&self, random: &mut Rand64) -> Option<Vec<usize>> {
        let (boards, _) = self.population(random);
        let board = boards.get(random.rand_range(0..boards.len().max(1) as u64) as usize)?;
        Some(board.rows[..self.allowed.len()].iter().map(|&row| row.into()).collect())
    }

    /// Whether any of a few seeded populations meets no solution.
    pub fn often_dies_out(&self) -> bool {
        (0..4).any(|seed| self.solution(&mut Rand64::new(seed)).is_none())
    }

    /// One over the number of different solutions that the symmetries make of this one.
    fn share_of_class(&self, board: &Board) -> f64 {
        let size = self.allowed.len();
        let queen = |column: usize| Square::new(usize::from(board.rows[column - 1]) + 1, column);
        let keeps = |symmetry: &&Orientation| {
            (1..=size)
                .map(|column| symmetry.image(size, queen(column)))
                .all(|image| image == queen(image.column))
        };
        1.0 / self.symmetries.len() as f64 * self.symmetries.iter().filter(keeps).count() as f64
    }

    /// Some solutions, and how many each stands for.
    fn population(&self, random: &mut Rand64) -> (Vec<Board>, f64) {
        let (mut boards, mut scale) = (vec![Board::default()], 1.0);
        for _ in 0..self.allowed.len() {
            let choices: Vec<Choice> = boards.iter().map(|board| self.choice(board)).collect();
            let children: u32 = choices.iter().map(|(_, rows)| rows.count_ones()).sum();
            let spacing = (f64::from(children) / POPULATION as f64).max(1.0);
            let (mut until_next, mut kept) =
                (random.rand_float() * spacing, Vec::with_capacity(POPULATION + 1));
            for (board, (column, mut rows)) in boards.iter().zip(choices) {
                while rows != 0 {
                    if until_next < 1.0 {
                        kept.push(board.with(rows.trailing_zeros() as usize, column));
                        until_next += spacing;
                    }
                    (rows, until_next) = (rows & (rows - 1), until_next - 1.0);
                }
            }
            (boards, scale) = (kept, scale * spacing);
        }
        (boards, scale)
    }
}

impl Board {
    fn with(mut self, row: usize, column: usize) -> Board {
        self.rows[column] = row as u8;
        self.filled_rows |= 1 << row;
        self.filled_columns |= 1 << column;
        self.sums |= 1 << (row + column);
        self.differences |= 1 << (row + 31 - column);
        self
    }
}
