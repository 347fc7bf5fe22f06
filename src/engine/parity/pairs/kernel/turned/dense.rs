//! Adds a block's pairs to the sums where they are many, at a cost that does not grow with them.
//!
//! The tests of one streamed cell go through carry-save adders into four bit planes, which give
//! each held placement a 4-bit count. Those are kept as [`Nibbles`], and *turned* once every cell
//! has been tested.
//!
//! # Widths
//!
//! A cell's first tests are at most 15, so they fit the planes. The others come in *groups* of 16,
//! and a group carries out of each count at most once. Its carries are kept aside, and add 16.

use bytemuck::{Pod, Zeroable};

use super::nibbles::{Nibbles, PLANES, Slabs};
use super::sums::{LINE_CELLS, Sums};
use crate::board::bits;
use crate::engine::parity::pairs::kernel::BLOCK;
use crate::engine::parity::pairs::kernel::leaf::adder::{Adder, CHUNK};
use crate::engine::parity::pairs::kernel::leaf::partners::Tests;
use crate::engine::parity::pairs::kernel::leaf::spans::{Span, Spans};
use crate::platform::Pages;
use crate::simd::{Bits, Isa, Line, Routine};

const GROUP: usize = 1 << PLANES;

/// The carries of one group.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Carry {
    /// A bit for each held placement.
    held: Line,
    /// The streamed cell, and padding.
    streamed: [u64; 8],
}

/// The carries of one block.
#[derive(Default)]
pub struct Carries {
    room: Pages<Carry>,
    /// The groups that carried.
    kept: usize,
}

impl Carries {
    /// The bytes that [`Carries::make_room`] takes.
    pub fn bytes(placements: usize) -> u64 {
        (placements / GROUP * size_of::<Carry>()) as u64
    }

    /// Gets ready for leaves of this many placements.
    pub fn make_room(&mut self, placements: usize) {
        self.room.make_room(placements / GROUP);
    }
}

/// The counts of one streamed cell.
struct Planes<I: Isa> {
    low: Adder<I>,
    fours: I::Wide,
    eights: I::Wide,
}

impl<I: Isa> Planes<I> {
    /// Gives the carries out of the top.
    #[inline(always)]
    fn add(&mut self, tests: [I::Wide; CHUNK]) -> I::Wide {
        let to_fours = self.low.add(tests);
        let to_eights = self.fours.and(to_fours);
        let carries = self.eights.and(to_eights);
        self.fours = self.fours.xor(to_fours);
        self.eights = self.eights.xor(to_eights);
        carries
    }
}

/// The counts of a span's first tests: those that do not fill a group.
///
/// # Safety
/// The span must be in the leaf.
#[inline(always)]
unsafe fn first_tests<I: Isa, const QUEENS: usize>(tests: Tests<QUEENS>, span: Span) -> Planes<I> {
    let mut index = span.start;
    // SAFETY: the caller vouches for the span.
    let low = unsafe { Adder::start(tests, &mut index, span.len()) };
    let mut planes = Planes { low, fours: I::Wide::splat(0), eights: I::Wide::splat(0) };
    while index < span.start + span.len() % GROUP {
        // SAFETY: the chunk is in the span.
        planes.add(unsafe { tests.several::<I, CHUNK>(index) });
        index += CHUNK;
    }
    planes
}

/// Counts a block's pairs for each streamed cell.
pub struct CountDense<'a, const QUEENS: usize> {
    tests: Tests<'a, QUEENS>,
    spans: &'a Spans,
    nibbles: &'a mut [Nibbles],
    carries: &'a mut Carries,
}

impl<'a, const QUEENS: usize> CountDense<'a, QUEENS> {
    pub fn new(
        tests: Tests<'a, QUEENS>,
        spans: &'a Spans,
        nibbles: &'a mut [Nibbles],
        carries: &'a mut Carries,
    ) -> Self {
        assert!(spans.placements() == tests.len(), "the spans are another leaf's");
        CountDense { tests, spans, nibbles, carries }
    }
}

impl<const QUEENS: usize> Routine for CountDense<'_, QUEENS> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let CountDense { tests, spans, nibbles, carries } = self;
        let (groups, mut kept) = (tests.len() / GROUP, 0);
        let room = carries.room[..groups].as_mut_ptr();
        for span in spans.sorted() {
            // SAFETY: the span is in the leaf.
            let mut planes = unsafe { first_tests::<I, QUEENS>(tests, span) };
            let (mut index, mut carried) = (span.start + span.len() % GROUP, I::Wide::splat(0));
            while index < span.end {
                // SAFETY: the chunk is in the span.
                carried = carried.or(planes.add(unsafe { tests.several::<I, CHUNK>(index) }));
                index += CHUNK;
                if (span.end - index).is_multiple_of(GROUP) {
                    // SAFETY: there is room for every group of the leaf.
                    let carry = unsafe { &mut *room.add(kept) };
                    carry.held.set::<I>(carried);
                    carry.streamed[0] = span.cell as u64;
                    kept += usize::from(carried.any());
                    carried = I::Wide::splat(0);
                }
            }
            nibbles[span.cell / LINE_CELLS].set::<I>(
                span.cell,
                [planes.low.ones, planes.low.twos, planes.fours, planes.eights],
            );
        }
        carries.kept = kept;
    }
}

/// Adds a block's counts to the sums. That waits for the last test, because the sums would push the
/// tests' lines out of the L1 cache.
pub(super) struct Turning<'a, 'b> {
    nibbles: &'a mut [Nibbles],
    carries: &'a Carries,
    spans: &'a Spans,
    /// The cell of each held placement.
    cells: &'a [u16; BLOCK],
    sums: &'a mut Sums<'b>,
}

impl<'a, 'b> Turning<'a, 'b> {
    /// # Safety
    /// The sums must have each of `cells`. To check that for every block would slow the kernel.
    pub unsafe fn new(
        nibbles: &'a mut [Nibbles],
        carries: &'a Carries,
        spans: &'a Spans,
        cells: &'a [u16; BLOCK],
        sums: &'a mut Sums<'b>,
    ) -> Self {
        Turning { nibbles, carries, spans, cells, sums }
    }
}

impl Routine for Turning<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Turning { nibbles, carries, spans, cells, sums } = self;
        let slabs = Slabs::new(cells);
        for (line, (nibbles, present)) in nibbles.iter_mut().zip(spans.present).enumerate() {
            if present != 0 {
                nibbles.keep_only(present);
                // SAFETY: the caller of `new` vouches for the cells.
                unsafe { nibbles.turn::<I>(&slabs, line, sums) };
            }
        }
        for Carry { held, streamed } in &carries.room[..carries.kept] {
            let words: &[u32; BLOCK / 32] = bytemuck::cast_ref(held);
            for word in bits(held.get::<I>().nonzero_u32()) {
                for bit in bits(words[word]) {
                    let place = sums.map().place(cells[32 * word + bit], streamed[0] as u32);
                    sums.add(&[place], GROUP as u8);
                }
            }
        }
    }
}
