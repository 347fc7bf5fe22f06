//! Held placements, sliced so that one AND tests 512 of them.

use crate::engine::parity::quarter::MAX_SIDE;
use crate::engine::parity::quarter::Quarter;
use crate::simd::{Bits, Isa, Line, Routine, prefetch};

/// The placements in a block.
pub const BLOCK: usize = 8 * size_of::<Line>();

/// A placement that attacks every diagonal. It fills out blocks, pairs with nothing, and may join
/// any subtree.
pub const FILLER: u64 = !0;

/// 512 held placements. At first word w of line i is the diagonals of one. After [`Slice`], bit i
/// of word w of line d tells whether that placement avoids diagonal d.
pub type Block = [Line; 64];

/// The held placements that leave a square of the streamed quarter safe.
#[inline(always)]
pub fn safe<I: Isa>(block: &Block, quarter: &Quarter, row: usize, column: usize) -> I::Wide {
    let [first, second] = quarter.diagonals[row % MAX_SIDE][column % MAX_SIDE];
    block[usize::from(first % 64)].get::<I>().and(block[usize::from(second % 64)].get::<I>())
}

/// Fetches the lines of a block that are in use, two at a time. Asked for all at once, many would
/// never come.
pub struct Ahead {
    next: *const Line,
    last: *const Line,
}

impl Ahead {
    /// For the block that follows one, if there is any.
    #[inline(always)]
    pub fn after(block: &Block, streamed: &Quarter) -> Ahead {
        let next = block.as_ptr_range().end;
        Ahead { next, last: next.wrapping_add(4 * streamed.width + 1) }
    }

    #[inline(always)]
    pub fn fetch_some(&mut self) {
        for _ in 0..2 {
            prefetch(self.next);
            self.next = self.next.wrapping_add(1).min(self.last);
        }
    }
}

/// Transposes and inverts the eight 64 × 64 bit matrices of each block.
pub struct Slice<'a>(pub &'a mut [Block]);

impl Routine for Slice<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        for block in self.0 {
            swap_halves(block);
            swap_corners::<I, 16>(block);
            swap_corners::<I, 8>(block);
            swap_corners::<I, 4>(block);
            swap_corners::<I, 2>(block);
            swap_corners::<I, 1>(block);
            for line in block {
                line.set::<I>(Line::ONES.get::<I>().without(line.get::<I>()));
            }
        }
    }
}

/// Swaps the two off-diagonal 32 × 32 corners of each matrix.
#[inline(always)]
fn swap_halves(block: &mut Block) {
    let (top, bottom) = bytemuck::cast_slice_mut::<Line, u64>(block).split_at_mut(BLOCK / 2);
    for (top, bottom) in top.iter_mut().zip(bottom) {
        let differing = (*top >> 32 ^ *bottom) & u64::from(u32::MAX);
        (*top, *bottom) = (*top ^ differing << 32, *bottom ^ differing);
    }
}

/// Likewise in each smaller square, whose corners have this size.
#[inline(always)]
fn swap_corners<I: Isa, const SIZE: usize>(block: &mut Block) {
    let low = u32::MAX / ((1 << SIZE) + 1);
    for square in block.chunks_exact_mut(2 * SIZE) {
        let (top, bottom) = square.split_at_mut(SIZE);
        for (top, bottom) in top.iter_mut().zip(bottom) {
            let swapped = top.get::<I>().interleave(bottom.get::<I>(), SIZE as u32, low);
            top.set::<I>(swapped.0);
            bottom.set::<I>(swapped.1);
        }
    }
}
