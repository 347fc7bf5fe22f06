//! Estimates a count by Monte Carlo. It shares no code with the engines, so it checks their order of
//! magnitude and first digits on boards that nothing else can count.
//!
//! A population of partial boards grows one queen at a time, each in the column that has the fewest
//! free squares. Whenever it would grow too large, evenly spaced children are kept from a random
//! start, and stand for the others. Each child is as likely to be kept as any other, so the result
//! is unbiased.

use oorandom::Rand64;

use crate::{MAX_SIZE, Puzzle};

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

pub(crate) struct Sampler {
    /// The rows that each column's queen may take.
    allowed: Vec<u32>,
    is_unique: bool,
}

impl Sampler {
    /// With `is_unique`, it estimates the classes under rotation and reflection.
    pub fn new(puzzle: &Puzzle, is_unique: bool) -> Sampler {
        let mut allowed = vec![((1u64 << puzzle.size()) - 1) as u32; puzzle.size()];
        puzzle
            .blocked()
            .iter()
            .for_each(|square| allowed[square.column - 1] &= !(1 << (square.row - 1)));
        puzzle
            .queens()
            .iter()
            .for_each(|square| allowed[square.column - 1] &= 1 << (square.row - 1));
        Sampler { allowed, is_unique }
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
    pub fn guess(&self, random: &mut Rand64) -> f64 {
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
        let share = |board: &Board| {
            if self.is_unique { board.share_of_class(self.allowed.len()) } else { 1.0 }
        };
        scale * boards.iter().fold(0.0, |sum, board| sum + share(board))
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

    /// One over the number of different solutions that rotating and reflecting this one gives.
    fn share_of_class(&self, size: usize) -> f64 {
        let row = |column: usize| usize::from(self.rows[column]);
        match size {
            0 | 1 => 1.0,
            _ if (0..size).all(|column| row(row(column)) == size - 1 - column) => 0.5,
            _ if (0..size).all(|column| row(size - 1 - column) == size - 1 - row(column)) => 0.25,
            _ => 0.125,
        }
    }
}
