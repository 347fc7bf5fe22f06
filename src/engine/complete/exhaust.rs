//! A complete search, which fills the narrowest row or column first.
//!
//! Each line has a set of its free squares. A line that is left with none ends a branch, and is
//! blamed for it. Lines with much blame count as narrower, so the search learns where the board is
//! hard. A few short searches are thrown away for the sake of what they teach, and the last goes on
//! to its end.

use std::ops::ControlFlow;

use oorandom::Rand64;

use super::open::OpenSquares;
use crate::simd::{Backend, Isa, Routine};
use crate::{Error, MAX_POSITION_SIZE};

/// The short searches, and the queens that each may place for each line of the board.
const SHORT_SEARCHES: usize = 30;
const SHORT_STEPS_PER_LINE: usize = 20;
/// The other method gets a turn after this many lines have been updated.
const LINES_PER_TURN: usize = 400_000;

/// A search goes on while it has no answer. It ends with a solution's rows, or with a stop.
pub type Flow = ControlFlow<Result<Vec<usize>, Error>>;

/// A row or a column that has no queen yet.
#[derive(Clone, Copy)]
struct Line<const WORDS: usize> {
    free: [u64; WORDS],
    /// Its number among the rows, or among the columns.
    number: usize,
}

impl<const WORDS: usize> Line<WORDS> {
    /// Closes what a queen attacks. It is `distance` lines away, and on line `across` of the other
    /// direction. Squares that are off the board are closed already.
    #[inline(always)]
    fn close(&mut self, across: usize, distance: usize) {
        if WORDS == 1 {
            let queen = 1u64 << across;
            self.free[0] &= !(queen | queen << distance | queen >> distance);
            return;
        }
        for square in [across, across + distance, across.wrapping_sub(distance)] {
            if let Some(word) = self.free.get_mut(square / 64) {
                *word &= !(1 << (square % 64));
            }
        }
    }

    #[inline(always)]
    fn width(&self) -> u32 {
        self.free.iter().map(|word| word.count_ones()).sum()
    }

    /// Takes the first free square from `start` on, going round the end.
    #[inline(always)]
    fn take(&mut self, start: usize) -> Option<usize> {
        for step in 0..=WORDS {
            let word = (start / 64 + step) % WORDS;
            let free =
                self.free[word] & if step == 0 { u64::MAX << (start % 64) } else { u64::MAX };
            if free != 0 {
                self.free[word] ^= 1 << free.trailing_zeros();
                return Some(64 * word + free.trailing_zeros() as usize);
            }
        }
        None
    }
}

/// The board after some queens. Direction 0 is the columns, and 1 the rows.
#[derive(Clone)]
struct Node<const WORDS: usize> {
    lines: [Vec<Line<WORDS>>; 2],
    /// The line to fill, whose free squares are those still to try.
    direction: usize,
    chosen: Line<WORDS>,
}

struct Search<'a> {
    open: &'a OpenSquares,
    random: &'a mut Rand64,
    take_a_turn: &'a mut dyn FnMut() -> Flow,
    /// The dead ends that each line has caused, and the inverse, which scales its width.
    blame: [Vec<f32>; 2],
    scale: [Vec<f32>; 2],
    lines_updated: usize,
}

/// Gives `Continue` only if there is no solution. It calls `take_a_turn` now and then.
pub fn search(
    open: &OpenSquares,
    random: &mut Rand64,
    backend: Backend,
    take_a_turn: &mut dyn FnMut() -> Flow,
) -> Flow {
    let ones = || [vec![1.0; open.size], vec![1.0; open.size]];
    backend.run(Search {
        open,
        random,
        take_a_turn,
        blame: ones(),
        scale: ones(),
        lines_updated: 0,
    })
}

impl Routine for Search<'_> {
    type Output = Flow;

    /// The back end is here for its instructions that count and shift bits.
    #[inline(always)]
    fn run<I: Isa>(mut self) -> Flow {
        match self.open.size {
            ..=64 => self.all_searches::<1>(),
            65..=128 => self.all_searches::<2>(),
            _ => self.all_searches::<{ MAX_POSITION_SIZE.div_ceil(64) }>(),
        }
    }
}

impl Search<'_> {
    #[inline(always)]
    fn all_searches<const WORDS: usize>(&mut self) -> Flow {
        let mut stack = vec![self.root::<WORDS>()];
        for search in 0.. {
            let most_steps = if search < SHORT_SEARCHES {
                SHORT_STEPS_PER_LINE * self.open.size
            } else {
                usize::MAX
            };
            if self.one_search(&mut stack, most_steps.max(1))? {
                break;
            }
        }
        ControlFlow::Continue(())
    }

    fn root<const WORDS: usize>(&self) -> Node<WORDS> {
        let empty = |number| Line { free: [0; WORDS], number };
        let [mut columns, mut rows] =
            [0, 1].map(|_| (0..self.open.size).map(empty).collect::<Vec<_>>());
        for (column, open) in self.open.rows_of.iter().enumerate() {
            for row in open.ones() {
                columns[column].free[row / 64] |= 1 << (row % 64);
                rows[row].free[column / 64] |= 1 << (column % 64);
            }
        }
        Node { lines: [columns, rows], direction: 0, chosen: empty(0) }
    }

    /// Tells whether it tried everything within its steps.
    #[inline(always)]
    fn one_search<const WORDS: usize>(
        &mut self,
        stack: &mut Vec<Node<WORDS>>,
        most_steps: usize,
    ) -> ControlFlow<Result<Vec<usize>, Error>, bool> {
        let size = self.open.size;
        let mut rows = vec![0; size];
        // Each depth tries its squares from a random one on.
        let starts: Vec<usize> =
            (0..size).map(|_| self.random.rand_range(0..size as u64) as usize).collect();
        if size == 0 {
            return ControlFlow::Break(Ok(rows));
        }
        if !self.choose(&mut stack[0]) {
            return ControlFlow::Continue(true);
        }
        let mut depth = 0;
        for _ in 0..most_steps {
            let across = loop {
                match stack[depth].chosen.take(starts[depth]) {
                    Some(across) => break across,
                    None if depth == 0 => return ControlFlow::Continue(true),
                    None => depth -= 1,
                }
            };
            let Node { direction, chosen, .. } = stack[depth];
            let queen =
                if direction == 0 { [chosen.number, across] } else { [across, chosen.number] };
            rows[queen[0]] = queen[1];
            if depth + 1 == size {
                return ControlFlow::Break(Ok(rows));
            }
            if stack.len() == depth + 1 {
                stack.push(Node { lines: Default::default(), direction, chosen });
            }
            let [parent, child, ..] = &mut stack[depth..] else {
                unreachable!("the child was just pushed")
            };
            child.follow(parent, queen);
            depth += usize::from(self.choose(child));

            self.lines_updated += 2 * (size - depth);
            if self.lines_updated >= LINES_PER_TURN {
                self.lines_updated = 0;
                (self.take_a_turn)()?;
            }
        }
        ControlFlow::Continue(false)
    }

    /// Picks the line to fill next. If some line has no free square, it blames that and gives false.
    #[inline(always)]
    fn choose<const WORDS: usize>(&mut self, node: &mut Node<WORDS>) -> bool {
        // From the top bits down: the score, the direction and the place. So the least is the best.
        let mut best = u64::MAX;
        for (direction, lines) in node.lines.iter().enumerate() {
            for (place, line) in lines.iter().enumerate() {
                let Some(choices) = line.width().checked_sub(1) else {
                    let blame = &mut self.blame[direction][line.number];
                    *blame += 1.0;
                    self.scale[direction][line.number] = blame.recip();
                    return false;
                };
                let score = choices as f32 * self.scale[direction][line.number];
                best =
                    best.min(u64::from(score.to_bits()) << 32 | (direction << 16 | place) as u64);
            }
        }
        node.direction = (best >> 16 & 1) as usize;
        node.chosen = node.lines[node.direction][best as u16 as usize];
        true
    }
}

impl<const WORDS: usize> Node<WORDS> {
    /// Becomes `parent` with a queen in this column and row.
    #[inline(always)]
    fn follow(&mut self, parent: &Node<WORDS>, queen: [usize; 2]) {
        for (direction, lines) in self.lines.iter_mut().enumerate() {
            let (own, across) = (queen[direction], queen[1 - direction]);
            let before = &parent.lines[direction];
            let filled = before.partition_point(|line| line.number < own);
            lines.clear();
            lines.extend_from_slice(&before[..filled]);
            lines.extend_from_slice(&before[filled + 1..]);
            for line in lines {
                line.close(across, line.number.abs_diff(own));
            }
        }
    }
}
