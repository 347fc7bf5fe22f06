//! Adds a block's pairs to the sums where they are many, at a cost that does not grow with them.
//!
//! The tests of one streamed cell go through carry-save adders into four bit planes, which give
//! each held placement a 4-bit count. Those are kept as [`Nibbles`], and *turned* once every cell
//! has been tested.
//!
//! # Widths
//!
//! A carry out of the fourth plane is kept aside, and then adds 16 to its sum.

use super::Tests;
use super::nibbles::{Nibbles, PLANES};
use super::partners::{Tables, WINDOW, Window};
use super::record::{MAX_CELLS, Records};
use super::sums::{LINE_CELLS, Sums};
use crate::board::bits;
use crate::engine::parity::kernel::BLOCK;
use crate::simd::{Bits, Isa, Line, MAX_LANES, Vector, prefetch_far};

/// The tests that are added to the planes in one go.
const CHUNK: usize = 4;
/// The carries of one window: at most one for each whole chunk, and one for the last chunk of each
/// cell that has 16 tests. The first and the last cell may have theirs in other windows.
const MOST_CARRIES: usize = WINDOW / CHUNK + (WINDOW >> PLANES) + 2;

/// Where each cell's placements end, among those at a leaf.
pub struct Ends {
    /// The index of each cell's last placement.
    lasts: [u32; MAX_CELLS + MAX_LANES],
    count: usize,
}

impl Ends {
    pub fn new() -> Ends {
        Ends { lasts: [0; _], count: 0 }
    }

    #[inline(always)]
    pub fn find<V: Vector, const QUEENS: usize>(&mut self, records: Records<QUEENS>) {
        let (last, mut count, mut index) = (records.len() - 1, 0, 0);
        while index < last {
            let changes =
                records.changes_of_cell::<V>(index) & ((1 << (last - index).min(V::LANES)) - 1);
            let indices = V::chosen_lanes(V::packing(changes)).or(V::splat(index as u32));
            // SAFETY: the slice is a vector long.
            unsafe { indices.store(self.lasts[count..][..V::LANES].as_mut_ptr()) };
            count += changes.count_ones() as usize;
            index += V::LANES;
        }
        self.lasts[count] = last as u32;
        self.count = count + 1;
    }
}

/// What a block's pairs wait in, on their way to the sums.
pub struct Counts {
    nibbles: [Nibbles; MAX_CELLS / LINE_CELLS],
    carries: Carries,
}

impl Counts {
    pub fn new() -> Counts {
        let carries = Carries { lines: [Line::ZERO; _], cells: [0; _], count: 0 };
        Counts { nibbles: [Nibbles::ZERO; _], carries }
    }
}

/// Carries out of the planes. A call in the tests' loop would cost it its registers, so they wait.
struct Carries {
    /// A bit for each held placement.
    lines: [Line; MOST_CARRIES],
    /// The streamed cell of each line.
    cells: [u16; MOST_CARRIES],
    count: usize,
}

impl Carries {
    #[inline(always)]
    fn keep<I: Isa>(&mut self, carries: I::Wide, cell: usize) {
        if carries.any() {
            self.lines[self.count].set::<I>(carries);
            self.cells[self.count] = cell as u16;
            self.count += 1;
        }
    }

    #[inline(never)]
    fn add(&mut self, places: &[u32; BLOCK], sums: &mut Sums) {
        for (line, &cell) in self.lines[..std::mem::take(&mut self.count)].iter().zip(&self.cells) {
            let not_zero = |(number, &word): (usize, &u64)| u32::from(word != 0) << number;
            for number in bits(line.0.iter().enumerate().map(not_zero).sum()) {
                let mut word = line.0[number];
                while word != 0 {
                    let place = places[64 * number + word.trailing_zeros() as usize];
                    sums.add(&[place + u32::from(cell)], 1 << PLANES);
                    word &= word - 1;
                }
            }
        }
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

/// The partners of a chunk's placements. The last `unused` of them, at most three, find none.
///
/// # Safety
/// As for [`Tables::partners`], for `index` + 3.
#[inline(always)]
unsafe fn chunk<I: Isa, const QUEENS: usize>(
    tables: &Tables,
    window: &Window,
    index: usize,
    unused: usize,
) -> [I::Wide; CHUNK] {
    static WANTED: [u16; 2 * CHUNK - 1] = [!0, !0, !0, !0, 0, 0, 0];
    let mut tests = [I::Wide::splat(0); CHUNK];
    for (place, test) in tests.iter_mut().enumerate() {
        let wanted = if place == 0 { !0 } else { WANTED[unused % CHUNK + place] };
        // SAFETY: the caller vouches for the index.
        *test = unsafe { tables.partners_if::<I, QUEENS>(window, index + place, wanted) };
    }
    tests
}

/// # Safety
/// The sums must have a place for each held cell and each streamed one.
#[inline(always)]
pub unsafe fn add<I: Isa, const QUEENS: usize>(
    Tests { records, tables, window, cells }: Tests<QUEENS>,
    ends: &Ends,
    sums: &mut Sums,
    Counts { nibbles, carries }: &mut Counts,
) {
    // Where the sums of each held placement's cell start.
    let (stride, mut places) = (sums.stride() as u32, [0; BLOCK]);
    for (place, &cell) in places.iter_mut().zip(cells) {
        *place = u32::from(cell) * stride;
    }

    // The placements from `base` to `base + decoded` are in the window, and `index` is among them.
    let (mut base, mut decoded, mut index) = (0, 0, 0);
    let mut lasts = &ends.lasts[..ends.count];
    let mut touched_lines = 0;
    while let Some(&first) = lasts.first() {
        let line = records.cell(first as usize) / LINE_CELLS;
        let (nibbles, mut empty_cells) = (&mut nibbles[line], u64::MAX);
        touched_lines |= 1 << line;

        // The sums are fetched a few lines with each cell, so as to arrive during the tests.
        let start = sums.start().wrapping_add(line * LINE_CELLS);
        let fetch = |&place: &u32| prefetch_far(start.wrapping_add(place as usize));
        let mut unfetched = places.as_chunks::<{ BLOCK / LINE_CELLS }>().0.iter();

        while let [last, later @ ..] = lasts {
            let cell = records.cell(*last as usize);
            if cell / LINE_CELLS != line {
                break;
            }
            if let Some(few) = unfetched.next() {
                few.iter().for_each(fetch);
            }
            let mut planes = Planes([I::Wide::splat(0); PLANES]);
            while base + index <= *last as usize {
                if index == decoded {
                    if carries.count > 0 {
                        carries.add(&places, sums);
                    }
                    base += decoded;
                    (decoded, index) = (window.decode::<I::Vector, QUEENS>(records, base), 0);
                }
                let end = (*last as usize + 1 - base).min(decoded);
                // SAFETY: each index is at most three past a placement in the window.
                unsafe {
                    while index + CHUNK < end {
                        let tests = chunk::<I, QUEENS>(tables, window, index, 0);
                        carries.keep::<I>(planes.add(tests), cell);
                        index += CHUNK;
                    }
                    let tests = chunk::<I, QUEENS>(tables, window, index, index + CHUNK - end);
                    carries.keep::<I>(planes.add(tests), cell);
                }
                index = end;
            }
            nibbles.set::<I>(cell, planes.0);
            empty_cells &= !(1 << (cell % LINE_CELLS));
            lasts = later;
        }
        nibbles.clear(empty_cells);
        unfetched.flatten().for_each(fetch);
    }

    // Turning comes last, because the sums would push the tests' lines out of the L1 cache.
    for line in bits(touched_lines) {
        // SAFETY: the caller vouches for the places.
        unsafe { nibbles[line].turn::<I::Vector>(&places, line * LINE_CELLS, sums) };
    }
    carries.add(&places, sums);
}
