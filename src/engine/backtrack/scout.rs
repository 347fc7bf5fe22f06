//! Finds one solution, or shows that there is none, by filling the most constrained line first.
//!
//! Column order meets a starved row or a narrow column late, after all the choices before it. This
//! search meets it at once. Listing asks it about each branch before going in.

use crate::board::{Grid, bits};
use crate::engine::reason::reduced;
use crate::simd::{Backend, Isa, Routine};
use crate::{CancelToken, MAX_SIZE};

/// Most boards are settled in this many steps, which cost about as much as reducing one.
const QUICK_STEPS: u64 = 500;
/// The cancel token is looked at after this many.
const STEPS_PER_LOOK: u64 = 1 << 16;

/// The row of each column's queen, from 0.
pub(super) type Rows = [u8; MAX_SIZE];

pub(super) enum Verdict {
    Solved(Rows),
    Impossible,
    /// The search was cancelled, or ran out of steps.
    Open,
}

/// For a queen on each line, the squares that it attacks on the crossing lines from 31 before it to
/// 31 after it.
static ATTACKS: [[u32; 2 * MAX_SIZE]; MAX_SIZE] = {
    let (mut attacks, mut place) = ([[0; 2 * MAX_SIZE]; MAX_SIZE], 0);
    while place < MAX_SIZE * (2 * MAX_SIZE - 1) {
        let (line, other) = (place % MAX_SIZE, place / MAX_SIZE);
        let (queen, distance) = (1u32 << line, other.abs_diff(MAX_SIZE - 1));
        attacks[line][other] = queen | queen << distance | queen >> distance;
        place += 1;
    }
    attacks
};

/// The board after some queens.
#[derive(Clone, Copy)]
struct Node {
    /// The free squares of each column, and of each row.
    free: [[u32; MAX_SIZE]; 2],
    /// For each of those lines, its direction and number; and a high bit once it has a queen.
    names: [[u32; MAX_SIZE]; 2],
    /// The line to fill, and its squares that are still to try.
    direction: usize,
    line: usize,
    untried: u32,
}

impl Node {
    const FILLED: u32 = 1 << 16;

    fn root(grid: &Grid) -> Node {
        let name = |direction: usize, line: usize| {
            (direction * MAX_SIZE + line) as u32 | if line < grid.size { 0 } else { Node::FILLED }
        };
        let names = [0, 1].map(|direction| std::array::from_fn(|line| name(direction, line)));
        Node {
            free: [grid.columns, std::array::from_fn(|row| grid.row(row))],
            names,
            direction: 0,
            line: 0,
            untried: 0,
        }
    }

    /// Chooses the empty line with the fewest free squares.
    #[inline(always)]
    fn choose(&mut self) {
        let lines = self.free.as_flattened().iter().zip(self.names.as_flattened());
        let best = lines
            .fold(u32::MAX, |best, (free, name)| best.min(free.count_ones() << 8 | name))
            as usize;
        (self.direction, self.line) = (best / MAX_SIZE % 2, best % MAX_SIZE);
        self.untried = self.free[self.direction][self.line];
    }

    /// `square` is a column and a row.
    #[inline(always)]
    fn place(&mut self, square: [usize; 2]) {
        for direction in 0..2 {
            let (line, across) = (square[direction] % MAX_SIZE, square[1 - direction] % MAX_SIZE);
            let attacks = &ATTACKS[across][MAX_SIZE - 1 - line..][..MAX_SIZE];
            for (other, (free, name)) in
                self.free[direction].iter_mut().zip(&mut self.names[direction]).enumerate()
            {
                *free &= !attacks[other];
                *name |= if other == line { Node::FILLED } else { 0 };
            }
        }
    }
}

struct Search<'a> {
    grid: &'a Grid,
    most_steps: u64,
    cancel: &'a CancelToken,
}

impl Routine for Search<'_> {
    type Output = Verdict;

    #[inline(always)]
    fn run<I: Isa>(self) -> Verdict {
        let (mut stack, mut depth, mut rows) =
            ([Node::root(self.grid); MAX_SIZE + 1], 0, [0; MAX_SIZE]);
        stack[0].choose();
        for step in 1..=self.most_steps {
            if depth == self.grid.size {
                return Verdict::Solved(rows);
            }
            while stack[depth].untried == 0 {
                let Some(above) = depth.checked_sub(1) else { return Verdict::Impossible };
                depth = above;
            }
            let Node { direction, line, untried, .. } = &mut stack[depth];
            let across = untried.trailing_zeros() as usize;
            *untried &= *untried - 1;
            let square = if *direction == 0 { [*line, across] } else { [across, *line] };
            rows[square[0] % MAX_SIZE] = square[1] as u8;
            let mut child = stack[depth];
            child.place(square);
            child.choose();
            depth += 1;
            stack[depth] = child;
            if step % STEPS_PER_LOOK == 0 && self.cancel.is_cancelled() {
                break;
            }
        }
        Verdict::Open
    }
}

/// Whether a board has a solution whose first queens are in these rows, counted from 1.
pub(super) fn scout(backend: Backend, grid: &Grid, first: &[u8], cancel: &CancelToken) -> Verdict {
    let mut grid = *grid;
    (0..).zip(first).for_each(|(column, &row)| grid.close_attacked(usize::from(row) - 1, column));
    debug_assert!(grid.columns[..first.len()].iter().all(|&open| bits(open).count() <= 1));
    match backend.run(Search { grid: &grid, most_steps: QUICK_STEPS, cancel }) {
        Verdict::Open => {
            backend.run(Search { grid: &reduced(&grid), most_steps: u64::MAX, cancel })
        }
        settled => settled,
    }
}
