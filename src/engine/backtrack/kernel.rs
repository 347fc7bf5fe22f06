//! The branch-free search below one prefix.
//!
//! A plain backtracker spends most of its time on mispredicted branches, because whether a node
//! has another child is close to a coin toss. Here no branch depends on a single node:
//!
//! - Each depth has a stack of nodes, as parallel arrays: the three masks and the untried rows.
//! - A step takes a batch of nodes, a vector at a time, and places the lowest untried queen of
//!   each. It packs the live children onto the next stack, and the unfinished parents back.
//! - The search descends when the next stack holds a whole batch, so vectors are nearly always
//!   full, and no stack ever holds two batches.
//! - A child is dropped when one of its next few columns has no free square. Near the last column,
//!   it is also dropped when an open row has none.
//!
//! The same search finds the solutions that a half turn leaves the same: see [`count_half_turns`].

use std::cell::RefCell;

use super::prefix::Prefix;
use crate::board::Grid;
use crate::engine::Stop;
use crate::simd::{BIT_OF_CODE, Backend, Isa, MAX_LANES, Routine, Vector};

/// Nodes in a step. Larger batches mispredict less, until three stacks outgrow the L1 cache.
const BATCH: usize = 256;
/// The columns looked at beyond each new queen. Each costs 6 operations a vector; 2 to 4 are close.
pub(super) const LOOK_AHEAD: usize = 3;

/// The arrays that every stack has. A search that wants solutions adds words of [`Path`].
const OPEN: usize = 0;
const DOWN: usize = 1;
const UP: usize = 2;
const UNTRIED: usize = 3;
const MASKS: usize = 4;

type Array = [u32; 2 * BATCH + MAX_LANES];

/// The queens placed below the prefix, six to a word, each as the [`Vector::bit_code`] of its row.
type Path = [u32; 3];
/// The most columns that [`list`] can fill. The last is not part of the path.
pub(super) const MAX_LISTED_COLUMNS: usize = 19;

/// The bytes that a thread keeps for its stacks, at most.
pub(super) const SCRATCH_BYTES: u64 = (crate::MAX_SIZE * MASKS * size_of::<Array>()) as u64;

thread_local! {
    static STACKS: RefCell<Vec<Array>> = const { RefCell::new(Vec::new()) };
}

/// The completions of `prefix`, not weighted, and the queens placed to find them. A `u64` holds
/// centuries of counting one by one. Both are meaningless once `stop` is set.
pub(super) fn count(backend: Backend, grid: &Grid, prefix: Prefix, stop: &Stop) -> (u64, u64) {
    if prefix.depth() == grid.size {
        return (1, 1);
    }
    let mut total = 0;
    let placed =
        search::<MASKS>(backend, grid, prefix, stop, &mut |_, solved| total += solved as u64);
    (total, placed + total)
}

/// Where a half turn takes the queens of a search.
#[derive(Clone, Copy)]
pub(crate) struct HalfTurn {
    pub last_row: u32,
    /// The distance from the first column that is searched to its image.
    pub distance: u32,
}

/// The ways to fill some columns on one side of the board, where each queen brings its image under a
/// half turn. `columns` has their open rows, from the centre outwards. The search then moves away from
/// every queen and every image, so a diagonal that leaves the board never comes back.
pub(crate) fn count_half_turns(
    backend: Backend,
    columns: &[u32],
    turn: HalfTurn,
    stop: &Stop,
) -> u64 {
    let Some(&untried) = columns.first() else { return 1 };
    let mut total = 0;
    // A row and its image are left for the last column, and both may be safe.
    let mut solved = |stack: &[Array; MASKS], nodes: usize| {
        total +=
            stack[UNTRIED][..nodes].iter().map(|rows| u64::from(rows.count_ones())).sum::<u64>()
    };
    search_from::<MASKS, true>(backend, columns, [!0, 0, 0, untried], turn, stop, &mut solved);
    total
}

/// The rows that complete a prefix, five bits each with the first highest, so that they sort as
/// numbers. It always has [`MAX_LISTED_COLUMNS`] places: fixed shifts are much the cheaper.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ending(u128);

impl Ending {
    const fn shift(place: usize) -> usize {
        5 * (MAX_LISTED_COLUMNS - 1 - place)
    }

    /// The places of a path that were never reached have code 0, which is row 0.
    #[inline]
    fn new(path: Path, last_place: usize, last_row: u32) -> Ending {
        let mut rows = u128::from(last_row) << Ending::shift(last_place);
        for (index, codes) in path.into_iter().enumerate() {
            let row = |place: u32| u32::from(BIT_OF_CODE[(codes >> (5 * place) & 31) as usize]);
            let six = (0..6).fold(0, |six, place| six << 5 | row(place));
            rows |= u128::from(six) << Ending::shift(6 * index + 5);
        }
        Ending(rows)
    }

    /// The rows from 1, and then padding.
    #[inline]
    pub fn rows(self) -> [u8; MAX_LISTED_COLUMNS] {
        std::array::from_fn(|place| ((self.0 >> Ending::shift(place)) as u8 & 31) + 1)
    }
}

/// Adds each completion of `prefix` to `endings`, in no useful order.
pub(super) fn list(
    backend: Backend,
    grid: &Grid,
    prefix: Prefix,
    stop: &Stop,
    endings: &mut Vec<Ending>,
) {
    const ARRAYS: usize = MASKS + size_of::<Path>() / size_of::<u32>();
    let columns = grid.size - prefix.depth();
    assert!(columns <= MAX_LISTED_COLUMNS);
    if columns == 0 {
        return endings.push(Ending(0));
    }
    search::<ARRAYS>(backend, grid, prefix, stop, &mut |stack, solved| {
        endings.extend(stack[UNTRIED][..solved].iter().enumerate().map(|(node, last)| {
            let path = std::array::from_fn(|word| stack[MASKS + word][node]);
            Ending::new(path, columns - 1, last.trailing_zeros())
        }));
    });
}

/// Takes the stack of the last column and its length. Each node there is one solution.
type Solved<'a, const ARRAYS: usize> = &'a mut dyn FnMut(&[Array; ARRAYS], usize);

fn search<const ARRAYS: usize>(
    backend: Backend,
    grid: &Grid,
    prefix: Prefix,
    stop: &Stop,
    solved: Solved<ARRAYS>,
) -> u64 {
    let columns = &grid.columns[prefix.depth()..grid.size];
    let root = [prefix.open, prefix.down, prefix.up, prefix.free(grid, 0)];
    let no_turn = HalfTurn { last_row: 0, distance: 0 };
    search_from::<ARRAYS, false>(backend, columns, root, no_turn, stop, solved)
}

/// `turn` counts only if the search is `TURNED`.
fn search_from<const ARRAYS: usize, const TURNED: bool>(
    backend: Backend,
    columns: &[u32],
    root: [u32; MASKS],
    turn: HalfTurn,
    stop: &Stop,
    solved: Solved<ARRAYS>,
) -> u64 {
    if root[UNTRIED] == 0 {
        return 0;
    }
    STACKS.with_borrow_mut(|arrays| {
        if arrays.len() < ARRAYS * columns.len() {
            *arrays = vec![[0; _]; ARRAYS * columns.len()];
        }
        let stacks = arrays.as_chunks_mut::<ARRAYS>().0;
        for (index, array) in stacks[0].iter_mut().enumerate() {
            array[0] = root.get(index).copied().unwrap_or(0);
        }
        backend.run(Search::<ARRAYS, TURNED> { columns, turn, stacks, stop, solved })
    })
}

/// The search from the one node on the first stack.
struct Search<'a, 'b, const ARRAYS: usize, const TURNED: bool> {
    turn: HalfTurn,
    /// The open rows of each column that is still to fill.
    columns: &'a [u32],
    stacks: &'a mut [[Array; ARRAYS]],
    stop: &'a Stop,
    solved: Solved<'b, ARRAYS>,
}

impl<const ARRAYS: usize, const TURNED: bool> Routine for Search<'_, '_, ARRAYS, TURNED> {
    /// The queens placed before the last column.
    type Output = u64;

    #[inline(always)]
    fn run<I: Isa>(self) -> u64 {
        let last = self.columns.len() - 1;
        let mut lengths = [0; crate::MAX_SIZE];
        lengths[0] = 1;
        // No stack before `first` has a node left.
        let (mut first, mut level, mut placed) = (0, 0, 0);
        while first <= last && !self.stop.is_set() {
            if level == last {
                (self.solved)(&self.stacks[last], std::mem::take(&mut lengths[last]));
            } else {
                placed += lengths[level].min(BATCH) as u64;
                let [parents, children] = self.stacks.get_disjoint_mut([level, level + 1]).unwrap();
                let lengths = lengths[level..].first_chunk_mut().unwrap();
                let step = Step::<ARRAYS, TURNED> {
                    parents,
                    children,
                    lengths,
                    level,
                    turn: self.turn,
                    ahead: &self.columns[level + 1..],
                };
                match step.ahead.len() {
                    1 => step.run::<I::Vector, 1, false>(),
                    2 => step.run::<I::Vector, 2, false>(),
                    _ if TURNED => step.run::<I::Vector, LOOK_AHEAD, false>(),
                    3 => step.run::<I::Vector, 3, true>(),
                    4 => step.run::<I::Vector, 4, true>(),
                    5 => step.run::<I::Vector, 5, true>(),
                    6 => step.run::<I::Vector, 6, true>(),
                    _ => step.run::<I::Vector, LOOK_AHEAD, false>(),
                }
                if lengths[1] >= BATCH {
                    level += 1;
                    continue;
                }
            }
            while level > first && lengths[level] < BATCH {
                level -= 1;
            }
            if lengths[level] == 0 {
                first += 1;
                level = first;
            }
        }
        placed
    }
}

/// One queen more for each node of the batch on top of a stack.
struct Step<'a, const ARRAYS: usize, const TURNED: bool> {
    turn: HalfTurn,
    parents: &'a mut [Array; ARRAYS],
    children: &'a mut [Array; ARRAYS],
    /// The lengths of the two stacks.
    lengths: &'a mut [usize; 2],
    level: usize,
    /// The open rows of each column after the one being filled.
    ahead: &'a [u32],
}

impl<const ARRAYS: usize, const TURNED: bool> Step<'_, ARRAYS, TURNED> {
    /// Looks `LOOK` columns ahead. `TO_THE_END` says that those are all that is left.
    #[inline(always)]
    fn run<V: Vector, const LOOK: usize, const TO_THE_END: bool>(self) {
        let [end, mut born] = *self.lengths;
        assert!(end < 2 * BATCH && born < BATCH);
        let start = end.saturating_sub(BATCH);
        if end < BATCH {
            // The last vector reaches past the end. With no open rows, those lanes leave nothing.
            self.parents[OPEN][end..end + MAX_LANES].fill(0);
            self.parents[UNTRIED][end..end + MAX_LANES].fill(0);
        }
        let zero = V::splat(0);
        let mut allowed = [zero; LOOK];
        for (vector, &open) in allowed.iter_mut().zip(&self.ahead[..LOOK]) {
            *vector = V::splat(open);
        }

        let (mut next, mut kept) = (start, start);
        while next < end {
            let mut parent = [zero; ARRAYS];
            for (vector, array) in parent.iter_mut().zip(&*self.parents) {
                // SAFETY: `next` is below 2 × BATCH, and an array has a vector's slack after that.
                *vector = unsafe { V::load(array.as_ptr().add(next)) };
            }
            next += V::LANES;
            let queen = parent[UNTRIED].lowest_bit();
            parent[UNTRIED] = parent[UNTRIED].xor(queen);

            let mut child = parent;
            if TURNED {
                let image =
                    V::splat(self.turn.last_row).wrapping_sub(queen.bit_number()).bit_of_number();
                let distance = self.turn.distance + 2 * self.level as u32;
                child[OPEN] = child[OPEN].without(image);
                child[DOWN] = child[DOWN].or(image.shl(distance));
                child[UP] = child[UP].or(image.shr(distance));
            }
            child[OPEN] = child[OPEN].xor(queen);
            child[DOWN] = child[DOWN].or(queen).shl(1);
            child[UP] = child[UP].or(queen).shr(1);
            child[UNTRIED] = child[OPEN].and(allowed[0]).without(child[DOWN].or(child[UP]));
            for (word, path) in child[MASKS..].iter_mut().enumerate() {
                if word == self.level / 6 {
                    *path = path.or(queen.bit_code().shl(5 * (self.level % 6) as u32));
                }
            }

            let (mut least, mut reached) = (child[UNTRIED], child[UNTRIED]);
            for (ahead, &allowed) in (1..).zip(&allowed[1..]) {
                let free = child[OPEN]
                    .and(allowed)
                    .without(child[DOWN].shl(ahead).or(child[UP].shr(ahead)));
                (least, reached) = (least.min(free), reached.or(free));
            }
            let mut alive = least.nonzero_u32();
            if TO_THE_END {
                alive &= !child[OPEN].xor(reached).nonzero_u32();
            }

            // SAFETY: a batch adds at most BATCH children to fewer than BATCH. Parents are packed
            // no further on than where they were loaded from.
            unsafe {
                push(self.children, &mut born, child, alive);
                push(self.parents, &mut kept, parent, parent[UNTRIED].nonzero_u32());
            }
        }
        *self.lengths = [kept, born];
    }
}

/// Adds the chosen lanes of `nodes` to a stack.
///
/// # Safety
/// `length` must be at most 2 × BATCH.
#[inline(always)]
unsafe fn push<V: Vector, const ARRAYS: usize>(
    stack: &mut [Array; ARRAYS],
    length: &mut usize,
    nodes: [V; ARRAYS],
    chosen: u32,
) {
    debug_assert!(*length <= 2 * BATCH);
    let packing = V::packing(chosen);
    for (array, vector) in stack.iter_mut().zip(nodes) {
        // SAFETY: an array has a vector's slack after 2 × BATCH.
        unsafe { vector.store_packed(packing, array.as_mut_ptr().add(*length)) };
    }
    *length += chosen.count_ones() as usize;
}
