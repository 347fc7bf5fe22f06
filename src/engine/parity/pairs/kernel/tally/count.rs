//! Adds up the tests of each streamed cell, to a byte for each lane.
//!
//! Tests go through carry-save adders four at a time, so that only one in four has its bits counted.
//!
//! # Widths
//!
//! A test brings a lane at most 4, so a *stretch* of 32 tests brings at most 128. If a cell has
//! another stretch, and some byte has reached 128, its bytes first go straight to the table.

use std::ops::Range;

use super::{HALVES, LANE, LaneCells};
use crate::board::bits;
use crate::engine::parity::pairs::kernel::leaf::adder::{Adder, CHUNK};
use crate::engine::parity::pairs::kernel::leaf::partners::Tests;
use crate::engine::parity::pairs::kernel::leaf::spans::Spans;
use crate::engine::parity::pairs::kernel::{MAX_BATCH_SHEETS, SHEET, Sheets};
use crate::simd::{Bits, Isa, Line, Routine};

/// A byte's top bit.
const FULL: u8 = 128;
const STRETCH: usize = FULL as usize / LANE;

const _: () = assert!(FULL as usize - 1 + STRETCH * LANE <= u8::MAX as usize);

/// The counts of one block.
pub struct BlockCounts<'a> {
    /// Byte i of line `[half][streamed cell]` is the count of the lane in that half of byte i. A last
    /// line in each matrix keeps the two off the same sets of the cache.
    matrices: [&'a mut [Line]; HALVES],
    /// For each sheet, a bit for each cell whose lines may be other than zero.
    kept: [u32; MAX_BATCH_SHEETS],
}

impl<'a> BlockCounts<'a> {
    /// The spare lines that they take, for a batch of so many sheets.
    pub fn lines(sheets: usize) -> usize {
        HALVES * (sheets * SHEET + 1)
    }

    /// Takes the spare lines of some sheets.
    pub fn new(sheets: &mut Sheets<'a>) -> BlockCounts<'a> {
        let lines = BlockCounts::lines(sheets.lines.len() / sheets.held_cells);
        let spare = &mut std::mem::take(&mut sheets.spare)[..lines];
        BlockCounts { matrices: spare.split_at_mut(lines / HALVES).into(), kept: [!0; _] }
    }

    /// The lines of one sheet's cells. Only those with these bits are left: the ones that were
    /// counted since the last call.
    #[inline(always)]
    pub fn keep_only(&mut self, sheet: usize, cells: u32) -> [&[Line]; HALVES] {
        let stale = std::mem::replace(&mut self.kept[sheet], cells) & !cells;
        self.matrices.each_mut().map(|matrix| {
            let lines = &mut matrix[sheet * SHEET..][..SHEET];
            bits(stale).for_each(|cell| lines[cell] = Line::ZERO);
            &*lines
        })
    }
}

/// A byte for each lane: those of the low nibbles, and those of the high ones.
#[derive(Clone, Copy)]
struct Bytes<B>([B; HALVES]);

impl<B: Bits> Bytes<B> {
    #[inline(always)]
    fn add<const WEIGHT: u8>(&mut self, plane: B) {
        let [low, high] = plane.count_ones_u4::<WEIGHT>();
        self.0 = [self.0[0].wrapping_add(low), self.0[1].wrapping_add(high)];
    }

    #[inline(always)]
    fn is_full(self) -> bool {
        self.0[0].or(self.0[1]).and(B::splat(u32::from_ne_bytes([FULL; 4]))).any()
    }
}

/// Adds the pairs of a stretch of tests.
///
/// # Safety
/// They must be in the leaf.
#[inline(always)]
unsafe fn add_stretch<I: Isa, const QUEENS: usize>(
    tests: Tests<QUEENS>,
    stretch: Range<usize>,
    bytes: &mut Bytes<I::Wide>,
) {
    let mut index = stretch.start;
    // SAFETY: the caller vouches for the stretch.
    let mut adder = unsafe { Adder::<I>::start(tests, &mut index, stretch.end - stretch.start) };
    while index < stretch.end {
        // SAFETY: the chunk is in the stretch.
        bytes.add::<4>(adder.add(unsafe { tests.several::<I, CHUNK>(index) }));
        index += CHUNK;
    }
    bytes.add::<1>(adder.ones);
    bytes.add::<2>(adder.twos);
}

/// Counts a block's pairs for each streamed cell.
pub struct CountNibbles<'a, 'b, const QUEENS: usize> {
    pub tests: Tests<'a, QUEENS>,
    pub spans: &'a Spans,
    pub counts: &'a mut BlockCounts<'b>,
    pub cells: &'a LaneCells,
    pub sheets: &'a mut Sheets<'b>,
}

impl<const QUEENS: usize> Routine for CountNibbles<'_, '_, QUEENS> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let CountNibbles { tests, spans, counts, cells, sheets } = self;
        assert!(spans.placements() == tests.len(), "the spans are another leaf's");
        let none = Bytes([I::Wide::splat(0); HALVES]);
        let [lows, highs] = counts.matrices.each_mut().map(|matrix| &mut **matrix);
        let highs = &mut highs[..lows.len()];
        for span in spans.sorted() {
            let (mut bytes, mut start) = (none, span.start);
            loop {
                let end = span.end.min(start + STRETCH);
                // SAFETY: the span is in the leaf.
                unsafe { add_stretch::<I, QUEENS>(tests, start..end, &mut bytes) };
                if end == span.end {
                    break;
                }
                if bytes.is_full() {
                    let mut lines = [Line::ZERO; HALVES];
                    for (line, half) in lines.iter_mut().zip(bytes.0) {
                        line.set::<I>(half);
                    }
                    spill(&lines, cells, span.cell, sheets);
                    bytes = none;
                }
                start = end;
            }
            let Bytes([low, high]) = bytes;
            lows[span.cell].set::<I>(low);
            highs[span.cell].set::<I>(high);
        }
    }
}

/// Adds one streamed cell's bytes to the table.
#[cold]
#[inline(never)]
fn spill(bytes: &[Line; HALVES], cells: &LaneCells, streamed: usize, sheets: &mut Sheets) {
    let sheet = &mut sheets.lines[streamed / SHEET * sheets.held_cells..];
    let sheet: &mut [[u16; SHEET]] = bytemuck::cast_slice_mut(sheet);
    for (&held, &count) in cells.as_flattened().iter().zip(bytemuck::bytes_of(bytes)) {
        let entry = &mut sheet[usize::from(held)][streamed % SHEET];
        *entry = entry.saturating_add(count.into());
    }
}
