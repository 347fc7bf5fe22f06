//! Tests the streamed placements at a leaf against a block.

use super::record::Records;
use super::tables::Tables;
use crate::platform::Pages;
use crate::simd::{Bits, Isa, Line, MAX_LANES, Routine, Vector};

/// The pairs of rows whose offsets are worked out ahead: those of a record's second word.
const DECODED: usize = 4;
/// Takes a line's number to its offset in bytes.
const LINE_SHIFT: u32 = size_of::<Line>().ilog2();

/// Where each placement at a leaf finds its lines in the first tables, 16 bits for each. They are
/// worked out a vector at a time, and serve all the leaf's blocks. Whatever they hold is an offset.
#[derive(Default)]
pub struct Offsets(Pages<u64>);

impl Offsets {
    /// The bytes that [`Offsets::make_room`] takes.
    pub fn bytes(placements: usize) -> u64 {
        ((placements + MAX_LANES) * size_of::<u64>()) as u64
    }

    /// Gets ready for leaves of this many placements.
    pub fn make_room(&mut self, placements: usize) {
        self.0.make_room(placements + MAX_LANES);
    }
}

/// Works out the offsets of a leaf.
pub struct Decode<'a>(pub Records<'a>, pub &'a mut Offsets);

impl Routine for Decode<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Decode(records, Offsets(offsets)) = self;
        let step = I::Vector::LANES / 2;
        let offsets = offsets[..records.len().next_multiple_of(step)].chunks_exact_mut(step);
        for (offsets, columns) in offsets.zip(records.first_columns().chunks_exact(step)) {
            // SAFETY: the columns are half a vector long, and the offsets a whole one.
            unsafe {
                let lines = I::Vector::load_widened(columns.as_ptr().cast());
                lines.shl(LINE_SHIFT).store(offsets.as_mut_ptr());
            }
        }
    }
}

/// The placements at a leaf, which have at most `QUEENS` queens, and one of its blocks.
#[derive(Clone, Copy)]
pub struct Tests<'a, const QUEENS: usize> {
    pub records: Records<'a>,
    tables: &'a Tables,
    offsets: &'a [u64],
}

impl<'a, const QUEENS: usize> Tests<'a, QUEENS> {
    #[inline]
    pub fn new(records: Records<'a>, tables: &'a Tables, offsets: &'a Offsets) -> Self {
        assert!(records.has_words_for(QUEENS));
        Tests { records, tables, offsets: &offsets.0[..records.len() + MAX_LANES] }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.records.len()
    }

    /// The held placements that a streamed one fits.
    ///
    /// # Safety
    /// `index` must be below [`Tests::len`] + [`MAX_LANES`].
    #[inline(always)]
    pub unsafe fn partners<I: Isa>(self, index: usize) -> I::Wide {
        debug_assert!(index < self.len() + MAX_LANES);
        // SAFETY: the caller vouches for the index. The volatile read keeps the compiler from
        // loading each offset apart: loads are scarce.
        let (offsets, later) = unsafe {
            let offsets = self.offsets.as_ptr().add(index).read_volatile();
            (offsets, self.records.later_columns::<QUEENS>(index))
        };
        let line = |pair: usize| {
            let offset = match pair.checked_sub(DECODED) {
                None => usize::from((offsets >> (16 * pair)) as u16),
                Some(pair) => usize::from((later >> (8 * pair)) as u8) << LINE_SHIFT,
            };
            // SAFETY: either way it is a byte, shifted.
            unsafe { self.tables.line(pair, offset) }
        };
        let mut fits = line(0).get::<I>();
        for pair in 1..QUEENS.div_ceil(2) {
            fits = fits.and(line(pair).get::<I>());
        }
        fits
    }

    /// The partners of each of some consecutive placements.
    ///
    /// # Safety
    /// As for [`Tests::partners`], for the last of them.
    #[inline(always)]
    pub unsafe fn several<I: Isa, const COUNT: usize>(self, first: usize) -> [I::Wide; COUNT] {
        let mut several = [I::Wide::splat(0); COUNT];
        for (place, partners) in several.iter_mut().enumerate() {
            // SAFETY: the caller vouches for the index.
            *partners = unsafe { self.partners::<I>(first + place) };
        }
        several
    }
}
