//! Finds one solution, or shows that there is none, by filling the most constrained line first.
//!
//! Column order meets a starved row or a narrow column late, after all the choices before it. This
//! search meets it at once. Listing asks it about each branch before going in. Most questions take
//! a few steps; only the others get the board reduced, and then the other threads.

use std::sync::OnceLock;

use crate::board::{Grid, bits};
use crate::engine::reason::reduced;
use crate::simd::{Backend, Isa, MAX_LANES, Routine, Vector};
use crate::{CancelToken, MAX_SIZE};

/// These steps cost about as much as reducing a board, and as sharing one out.
const QUICK_STEPS: u64 = if cfg!(test) { 10 } else { 500 };
const STEPS_ALONE: u64 = if cfg!(test) { 10 } else { 10_000 };
/// A search that is shared out is cut into at least this many parts.
const PARTS: usize = 48;
/// A search asks whether it is still wanted after this many steps.
const STEPS_PER_LOOK: u64 = 1 << 10;

/// The row of each column's queen, from 0.
pub(super) type Rows = [u8; MAX_SIZE];

/// Calls a job with each number below a count, on any threads, and returns when all have ended.
pub(crate) type Share<'a> = &'a dyn Fn(usize, &(dyn Fn(usize) + Sync));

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

const FILLED: u32 = 1 << 31;

/// For the same lines, what the queen adds to their names.
static FILLING: [u32; 2 * MAX_SIZE] = {
    let mut filling = [0; 2 * MAX_SIZE];
    filling[MAX_SIZE - 1] = FILLED;
    filling
};

/// The board after some queens. Direction 0 is the columns, and 1 the rows.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node {
    /// The free squares of each line.
    free: [[u32; MAX_SIZE]; 2],
    /// From the top bit down: whether each line is filled; room for its number of free squares; its
    /// distance from the centre; its direction; and its number. So the least is the line to fill.
    /// Taking central lines first on a tie saves a quarter of the steps, or much more.
    names: [[u32; MAX_SIZE]; 2],
    /// The direction and the number of the line to fill, and its squares that are still to try.
    line: usize,
    untried: u32,
}

impl Node {
    fn root(grid: &Grid) -> Node {
        let name = |direction: usize, line: usize| {
            let name = (2 * line + 1).abs_diff(grid.size) << 8 | (direction * MAX_SIZE + line);
            name as u32 | if line < grid.size { 0 } else { FILLED }
        };
        let names = [0, 1].map(|direction| std::array::from_fn(|line| name(direction, line)));
        let free = [grid.columns, std::array::from_fn(|row| grid.row(row))];
        let lines = free.as_flattened().iter().zip(names.as_flattened());
        let best = lines.map(|(free, name)| free.count_ones() << 24 | name).min().unwrap_or(0);
        let line = best as usize % (2 * MAX_SIZE);
        Node { free, names, line, untried: free.as_flattened()[line] }
    }

    /// The column and the row of the next square to try, which there must be.
    #[inline(always)]
    fn take(&mut self) -> [usize; 2] {
        let (line, across) =
            (self.line % MAX_SIZE, self.untried.trailing_zeros() as usize % MAX_SIZE);
        self.untried &= self.untried - 1;
        if self.line < MAX_SIZE { [line, across] } else { [across, line] }
    }

    /// Becomes `parent` with a queen on a square. Only the first `LINES` lines are kept up.
    #[inline(always)]
    fn follow<V: Vector, const LINES: usize>(&mut self, parent: &Node, square: [usize; 2]) {
        let mut best = V::splat(u32::MAX);
        for direction in 0..2 {
            let start = MAX_SIZE - 1 - square[direction];
            let attacks = &ATTACKS[square[1 - direction]][start..][..MAX_SIZE];
            let filling = &FILLING[start..][..MAX_SIZE];
            for part in 0..LINES.div_ceil(V::LANES) {
                let first = part * V::LANES;
                // SAFETY: each array has `MAX_SIZE` lines, which is a whole number of vectors.
                unsafe {
                    let free = V::load(parent.free[direction].as_ptr().add(first))
                        .without(V::load(attacks.as_ptr().add(first)));
                    let names = V::load(parent.names[direction].as_ptr().add(first))
                        .or(V::load(filling.as_ptr().add(first)));
                    free.store(self.free[direction].as_mut_ptr().add(first));
                    names.store(self.names[direction].as_mut_ptr().add(first));
                    // The product adds the counts of a lane's bytes up in the top one.
                    let counts = free.count_ones_u8::<1>().wrapping_mul(V::splat(0x0101_0101));
                    best = best.min(counts.and(V::splat(0xff << 24)).or(names));
                }
            }
        }
        let mut lanes = [0u32; MAX_LANES];
        // SAFETY: the array holds a whole vector.
        unsafe { best.store(&mut lanes) };
        self.line = lanes[..V::LANES].iter().fold(u32::MAX, |best, &name| best.min(name)) as usize
            % (2 * MAX_SIZE);
        self.untried = self.free.as_flattened()[self.line];
    }
}

struct Search<'a> {
    grid: &'a Grid,
    most_steps: u64,
    is_unwanted: &'a dyn Fn() -> bool,
}

impl Routine for Search<'_> {
    type Output = Verdict;

    #[inline(always)]
    fn run<I: Isa>(self) -> Verdict {
        match self.grid.size {
            ..=16 => self.search::<I::Vector, 16>(),
            17..=24 => self.search::<I::Vector, 24>(),
            _ => self.search::<I::Vector, MAX_SIZE>(),
        }
    }
}

impl Search<'_> {
    #[inline(always)]
    fn search<V: Vector, const LINES: usize>(self) -> Verdict {
        const { assert!(MAX_SIZE.is_multiple_of(V::LANES) && LINES <= MAX_SIZE) };
        let (mut stack, mut rows) = ([Node::root(self.grid); MAX_SIZE + 1], [0; MAX_SIZE]);
        // A bit for each depth that has squares still to try, so that going back takes no loop.
        let (mut open, mut placed) = (u64::from(stack[0].untried != 0), 0);
        for step in 1..=self.most_steps {
            if placed == self.grid.size {
                return Verdict::Solved(rows);
            }
            let Some(depth) = open.checked_ilog2() else { return Verdict::Impossible };
            let [parent, child, ..] = &mut stack[depth as usize..] else {
                unreachable!("a full board ends the search")
            };
            let square = parent.take();
            child.follow::<V, LINES>(parent, square);
            (rows[square[0]], placed) = (square[1] as u8, depth as usize + 1);
            open ^= (u64::from(parent.untried == 0) | u64::from(child.untried != 0) << 1) << depth;
            if step % STEPS_PER_LOOK == 0 && (self.is_unwanted)() {
                break;
            }
        }
        Verdict::Open
    }
}

/// Boards that have the solutions of this one between them.
fn parts(grid: Grid) -> Vec<Grid> {
    let mut parts = std::collections::VecDeque::from([grid]);
    while parts.len() < PARTS {
        let Some(grid) = parts.pop_front() else { break };
        // The narrowest column that leaves a choice.
        let open = |&column: &usize| grid.columns[column].count_ones();
        let Some(column) = (0..grid.size).filter(|column| open(column) != 1).min_by_key(open)
        else {
            parts.push_back(grid);
            break;
        };
        parts.extend(bits(grid.columns[column]).map(|row| {
            let mut part = grid;
            part.close_attacked(row, column);
            part
        }));
    }
    parts.into()
}

/// Whether a board has a solution whose first queens are in these rows, counted from 1.
pub(super) fn scout(
    backend: Backend,
    grid: &Grid,
    first: &[u8],
    cancel: &CancelToken,
    share: Share,
) -> Verdict {
    let (mut grid, found) = (*grid, OnceLock::new());
    (0..).zip(first).for_each(|(column, &row)| grid.close_attacked(usize::from(row) - 1, column));
    let is_unwanted = &|| cancel.is_cancelled() || found.get().is_some();
    let search = |grid: &Grid, most_steps| backend.run(Search { grid, most_steps, is_unwanted });
    for most_steps in [QUICK_STEPS, STEPS_ALONE] {
        match search(&grid, most_steps) {
            Verdict::Open => grid = reduced(&grid),
            settled => return settled,
        }
    }
    let parts = parts(grid);
    share(parts.len(), &|part| {
        if !is_unwanted()
            && let Verdict::Solved(rows) = search(&parts[part], u64::MAX)
        {
            _ = found.set(rows);
        }
    });
    match found.get() {
        Some(&rows) => Verdict::Solved(rows),
        None if cancel.is_cancelled() => Verdict::Open,
        None => Verdict::Impossible,
    }
}
