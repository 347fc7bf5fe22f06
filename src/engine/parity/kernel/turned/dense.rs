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
use crate::engine::parity::kernel::BLOCK;
use crate::engine::parity::kernel::leaf::partners::Tests;
use crate::engine::parity::kernel::leaf::spans::{Span, Spans};
use crate::platform::Pages;
use crate::simd::{Bits, Isa, Line, Routine};

/// The tests that are added to the planes in one go.
const CHUNK: usize = 4;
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

/// The counts of one streamed cell, as ones, twos, fours and eights.
struct Planes<B>([B; PLANES]);

impl<B: Bits> Planes<B> {
    /// Gives the carries out of the top.
    #[inline(always)]
    fn add(&mut self, tests: [B; CHUNK]) -> B {
        let [ones, twos, fours, eights] = self.0;
        let (ones, first) = ones.add_bits(tests[0], tests[1]);
        let (ones, second) = ones.add_bits(tests[2], tests[3]);
        let (twos, to_fours) = twos.add_bits(first, second);
        let to_eights = fours.and(to_fours);
        self.0 = [ones, twos, fours.xor(to_fours), eights.xor(to_eights)];
        eights.and(to_eights)
    }
}

/// The counts of a span's first tests: those that do not fill a group.
///
/// # Safety
/// The span must be in the leaf.
#[inline(always)]
unsafe fn first_tests<I: Isa, const QUEENS: usize>(
    tests: Tests<QUEENS>,
    span: Span,
) -> Planes<I::Wide> {
    let (none, mut index) = (I::Wide::splat(0), span.start);
    let (mut ones, mut twos) = (none, none);
    // SAFETY: these are all in the span.
    unsafe {
        if span.len() & 1 != 0 {
            ones = tests.partners::<I>(index);
            index += 1;
        }
        if span.len() & 2 != 0 {
            let [first, second] = tests.several::<I, 2>(index);
            (ones, twos) = ones.add_bits(first, second);
            index += 2;
        }
        let mut planes = Planes([ones, twos, none, none]);
        while index < span.start + span.len() % GROUP {
            planes.add(tests.several::<I, CHUNK>(index));
            index += CHUNK;
        }
        planes
    }
}

/// Counts a block's pairs for each streamed cell.
pub struct Count<'a, const QUEENS: usize> {
    tests: Tests<'a, QUEENS>,
    spans: &'a Spans,
    nibbles: &'a mut [Nibbles],
    carries: &'a mut Carries,
}

impl<'a, const QUEENS: usize> Count<'a, QUEENS> {
    pub fn new(
        tests: Tests<'a, QUEENS>,
        spans: &'a Spans,
        nibbles: &'a mut [Nibbles],
        carries: &'a mut Carries,
    ) -> Self {
        assert!(spans.placements() == tests.len(), "the spans are another leaf's");
        Count { tests, spans, nibbles, carries }
    }
}

impl<const QUEENS: usize> Routine for Count<'_, QUEENS> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Count { tests, spans, nibbles, carries } = self;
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
            nibbles[span.cell / LINE_CELLS].set::<I>(span.cell, planes.0);
        }
        carries.kept = kept;
    }
}

/// Adds a block's counts to the sums. That waits for the last test, because the sums would push the
/// tests' lines out of the L1 cache.
pub(super) struct Turn<'a, 'b> {
    pub nibbles: &'a mut [Nibbles],
    pub carries: &'a Carries,
    pub spans: &'a Spans,
    /// The cell of each held placement.
    pub cells: &'a [u16; BLOCK],
    pub sums: &'a mut Sums<'b>,
}

impl Routine for Turn<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Turn { nibbles, carries, spans, cells, sums } = self;
        let slabs = Slabs::new(cells);
        for (line, (nibbles, present)) in nibbles.iter_mut().zip(spans.present).enumerate() {
            if present != 0 {
                nibbles.keep_only(present);
                // SAFETY: `flush` checked that the sums have every cell of the list.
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
