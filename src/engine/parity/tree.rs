//! Groups held placements by the diagonals that they share, so that streamed ones can skip them.
//!
//! Held placements are stored 512 to a [`Block`]. They are split again and again: take the
//! diagonal that most held and most streamed placements use, and move its users to a child. A
//! streamed placement on that diagonal can skip the child's whole subtree. Each doubling of the
//! list saves about 30% of the tests, which is why a tree spans a whole band of row sets.

use std::ops::Range;

use super::lists::Placement;
use super::quarter::{MAX_SIDE, Quarter};
use crate::engine::Stop;
use crate::simd::{Backend, Bits, Isa, Kernel, Line, MAX_LANES, Vector, prefetch};

/// The placements in a block.
pub(super) const BLOCK: usize = 512;

/// A placement that attacks every diagonal. It fills out blocks, pairs with nothing, and may join
/// any group.
pub(super) const FILLER: u64 = !0;

/// 512 held placements. At first word w of line i is the diagonals of one. After [`Slice`], bit i
/// of word w of line d tells whether that placement avoids diagonal d.
pub(super) type Block = [Line; 64];

/// For each row of a streamed row set and each column, the held placements that leave it safe.
#[inline(always)]
pub(super) fn safe_squares<I: Isa>(
    block: &Block,
    quarter: &Quarter,
    row: usize,
    safe: &mut [Line; MAX_SIDE],
) {
    for (line, [first, second]) in safe.iter_mut().zip(&quarter.diagonals[row][..quarter.width]) {
        line.set::<I>(
            block[usize::from(first % 64)]
                .get::<I>()
                .and(block[usize::from(second % 64)].get::<I>()),
        );
    }
}

/// Starts to fetch the lines of a block that are in use, if there is such a block.
#[inline(always)]
pub(super) fn fetch(block: Option<&Block>, streamed: &Quarter) {
    block.into_iter().flatten().take(4 * streamed.width + 2).for_each(|line| prefetch(line));
}

/// Transposes and inverts the eight 64 × 64 bit matrices of each block.
pub(super) struct Slice<'a>(pub &'a mut [Block]);

impl Kernel for Slice<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        #[inline(always)]
        fn swap_corners<const SIZE: usize>(block: &mut Block) {
            let low = u64::MAX / ((1 << SIZE) + 1);
            for square in block.chunks_exact_mut(2 * SIZE) {
                let (top, bottom) = square.split_at_mut(SIZE);
                for (top, bottom) in top.iter_mut().zip(bottom) {
                    for (top, bottom) in top.0.iter_mut().zip(&mut bottom.0) {
                        let differing = (*top >> SIZE ^ *bottom) & low;
                        (*top, *bottom) = (*top ^ differing << SIZE, *bottom ^ differing);
                    }
                }
            }
        }
        for block in self.0 {
            swap_corners::<32>(block);
            swap_corners::<16>(block);
            swap_corners::<8>(block);
            swap_corners::<4>(block);
            swap_corners::<2>(block);
            swap_corners::<1>(block);
            for line in block {
                line.set::<I>(Line::ONES.get::<I>().without(line.get::<I>()));
            }
        }
    }
}

/// How many of at most 255 placements use each of the 32 central diagonals.
#[inline]
pub(super) fn count_users(placements: impl Iterator<Item = u64>) -> [u8; 32] {
    // Byte b of entry k counts diagonal 8b + k.
    let mut counts = [0u32; 8];
    for diagonals in placements {
        for (k, count) in counts.iter_mut().enumerate() {
            *count = count.wrapping_add(diagonals as u32 >> k & 0x0101_0101);
        }
    }
    std::array::from_fn(|diagonal| (counts[diagonal % 8] >> (diagonal / 8 * 8)) as u8)
}

/// Held placements that are being sorted into a tree.
pub(super) trait Divisible {
    type Part;
    /// For each central diagonal, about how many of the part could move to a child, on any scale.
    fn movable(&self, part: &Self::Part) -> [u32; 32];
    /// Takes out whole blocks of placements that all use `diagonal`, if there are enough.
    fn divide(&mut self, part: &mut Self::Part, diagonal: usize) -> Option<Self::Part>;
    /// Stores a part that will not be divided further, and gives the numbers of its blocks.
    fn store(&mut self, part: Self::Part) -> Range<usize>;
}

#[derive(Clone, Debug)]
enum Step {
    /// Go on with only the streamed placements that avoid this diagonal.
    Enter(u8),
    /// Test them against these blocks, and return to those from before the matching `Enter`.
    Leave(Range<u32>),
}

/// A tree, as the steps of a walk over it.
#[derive(Debug, Default)]
pub(super) struct Tree(Vec<Step>);

impl Tree {
    /// The tree is unfinished if `stop` is set meanwhile.
    pub fn grow<D: Divisible>(held: &mut D, all: D::Part, streamed: &Quarter, stop: &Stop) -> Tree {
        let mut tree = Tree::default();
        tree.grow_part(held, all, streamed.diagonal_lengths(), stop);
        tree
    }

    fn grow_part<D: Divisible>(
        &mut self,
        held: &mut D,
        mut part: D::Part,
        worth: [u32; 32],
        stop: &Stop,
    ) {
        while !stop.is_set() {
            let gains =
                held.movable(&part).into_iter().zip(worth).map(|(movable, worth)| movable * worth);
            let Some((diagonal, 1..)) = gains.enumerate().max_by_key(|&(_, gain)| gain) else {
                break;
            };
            let Some(child) = held.divide(&mut part, diagonal) else { break };
            let mut worth_below = worth;
            worth_below[diagonal] = 0;
            self.0.push(Step::Enter(diagonal as u8));
            self.grow_part(held, child, worth_below, stop);
        }
        let blocks = held.store(part);
        self.0.push(Step::Leave(blocks.start as u32..blocks.end as u32));
    }
}

/// What a kernel keeps of a streamed placement: where to find its squares, in the low 112 bits and
/// in the kernel's own form, and then its cell.
#[derive(Clone, Copy)]
pub(super) struct Record(pub u128);

impl Record {
    #[inline(always)]
    pub fn cell(self) -> u16 {
        (self.0 >> 112) as u16
    }
}

/// Loads a number in one go. The kernels are short of load slots, and the compiler would otherwise
/// load each field of it apart.
#[inline(always)]
pub(super) fn read_whole<T: Copy>(number: &T) -> T {
    // SAFETY: a reference is valid to read.
    unsafe { std::ptr::read_volatile(number) }
}

/// Some blocks, and the streamed placements that may pair with something in them.
pub(super) struct Meeting<'a> {
    pub blocks: Range<usize>,
    /// The whole batch.
    pub records: &'a [Record],
    /// The numbers of the records that got here, in rising order. There is at least one.
    pub numbers: &'a [u32],
    /// The central diagonals of each of those.
    pub central: &'a [u32],
}

/// Streamed placements on their way down a tree.
#[derive(Default)]
pub(super) struct Batch {
    records: Vec<Record>,
    /// A stack of ever shorter lists, as two arrays: central diagonals, and numbers of records.
    central: Vec<u32>,
    numbers: Vec<u32>,
}

impl Batch {
    /// The stack's length, in batches. Where a list would not fit, its filter is left out.
    const STACK: usize = 4;
    pub const BYTES_PER_PLACEMENT: usize = size_of::<Record>() + Batch::STACK * 8;

    /// Makes room for `capacity` placements. Pages that are never reached cost nothing.
    pub fn reserve(&mut self, capacity: usize) {
        if self.central.len() != Batch::STACK * capacity + MAX_LANES {
            let stack = || vec![0; Batch::STACK * capacity + MAX_LANES];
            *self =
                Batch { records: Vec::with_capacity(capacity), central: stack(), numbers: stack() };
        }
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn extend(&mut self, placements: &[Placement], cell: u16, squares: impl Fn(u64) -> u128) {
        let start = self.len();
        self.records.extend(
            placements
                .iter()
                .map(|placement| Record(squares(placement.columns) | u128::from(cell) << 112)),
        );
        let stack = self.central[start..].iter_mut().zip(&mut self.numbers[start..]);
        for (number, (placement, (central, slot))) in
            (start as u32..).zip(placements.iter().zip(stack))
        {
            (*central, *slot) = (placement.diagonals as u32, number);
        }
    }

    /// Walks the tree and empties the batch.
    pub fn walk(
        &mut self,
        tree: &Tree,
        backend: Backend,
        stop: &Stop,
        mut visit: impl FnMut(Meeting),
    ) {
        let (mut list, mut outer) = (0..self.len(), Vec::new());
        for step in tree.0.iter().take_while(|_| !stop.is_set()) {
            match step {
                Step::Enter(diagonal) => {
                    outer.push(list.clone());
                    if !list.is_empty() && list.end + list.len() + MAX_LANES <= self.central.len() {
                        list = backend.run(Avoiding { batch: self, list, diagonal: *diagonal });
                    }
                }
                Step::Leave(blocks) => {
                    if !list.is_empty() && !blocks.is_empty() {
                        let (numbers, central) = (&self.numbers[list.clone()], &self.central[list]);
                        visit(Meeting {
                            blocks: blocks.start as usize..blocks.end as usize,
                            records: &self.records,
                            numbers,
                            central,
                        });
                    }
                    list = outer.pop().unwrap_or_default();
                }
            }
        }
        self.records.clear();
    }
}

/// Copies those of a list that avoid a diagonal to just after it.
struct Avoiding<'a> {
    batch: &'a mut Batch,
    list: Range<usize>,
    diagonal: u8,
}

impl Kernel for Avoiding<'_> {
    type Output = Range<usize>;

    #[inline(always)]
    fn run<I: Isa>(self) -> Range<usize> {
        let Range { start, end } = self.list;
        let room = ..end + self.list.len() + MAX_LANES;
        let (central, numbers) =
            (self.batch.central[room].as_mut_ptr(), self.batch.numbers[room].as_mut_ptr());
        let diagonal = I::Vector::splat(1 << self.diagonal);
        let (mut next, mut kept) = (start, end);
        while next < end {
            // SAFETY: `room` holds the list, a copy of it and one more vector.
            unsafe {
                let (diagonals, number) =
                    (I::Vector::load(central.add(next)), I::Vector::load(numbers.add(next)));
                let in_list = (1 << (end - next).min(I::Vector::LANES)) - 1;
                let chosen = diagonal.without(diagonals).nonzero_u32() & in_list;
                let packing = I::Vector::packing(chosen);
                diagonals.store_packed(packing, central.add(kept));
                number.store_packed(packing, numbers.add(kept));
                kept += chosen.count_ones() as usize;
            }
            next += I::Vector::LANES;
        }
        end..kept
    }
}
