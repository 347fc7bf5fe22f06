//! Adds a block's pairs to the table where they are many, at a cost that does not grow with them.
//!
//! The tests of one streamed cell go through carry-save adders into four bit planes, which give
//! each held placement a 4-bit count. After a sheet's 32 cells the planes are interleaved into
//! nibbles and *turned* with a 16-bit transpose. Each held placement then has one vector, its
//! counts against those cells, which is added to its own cell's line of the table.
//!
//! # Widths
//!
//! A carry out of the fourth plane adds 16 to the table at once. Table entries saturate.

use super::Tests;
use super::partners::{Tables, Window};
use super::record::{MAX_CELLS, Records};
use crate::board::bits;
use crate::engine::parity::kernel::{BLOCK, MAX_BATCH_SHEETS, SHEET, Sheets, columns};
use crate::simd::{Bits, Isa, Line, MAX_LANES, Vector, prefetch_far};

const PLANES: usize = 4;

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

/// The counts of a sheet's cells. Nibble i of line `[k][cell]` is that of held placement 4i + k.
pub struct Counts([[Line; SHEET]; PLANES]);

impl Counts {
    pub fn new() -> Counts {
        Counts([[Line::ZERO; _]; _])
    }

    /// Interleaves the planes of one cell.
    #[inline(always)]
    fn set<I: Isa>(&mut self, cell: usize, [ones, twos, fours, eights]: [I::Wide; PLANES]) {
        let (ones, twos) = interleave(ones, twos, 1, 0x5555_5555);
        let (fours, eights) = interleave(fours, eights, 1, 0x5555_5555);
        let (first, third) = interleave(ones, fours, 2, 0x3333_3333);
        let (second, fourth) = interleave(twos, eights, 2, 0x3333_3333);
        for (lines, nibbles) in self.0.iter_mut().zip([first, second, third, fourth]) {
            lines[cell % SHEET].set::<I>(nibbles);
        }
    }

    /// Adds each held placement's counts to its cell's line.
    ///
    /// # Safety
    /// Each of `lines` must be the start of a line of `sheet`, in bytes.
    #[inline(always)]
    unsafe fn turn<V: Vector>(&self, lines: &[u32; BLOCK], sheet: &mut [Line]) {
        debug_assert!(lines.iter().all(|&start| (start as usize) < size_of_val(sheet)));
        let (nibble, entries) = (V::splat(0x000f_000f), sheet.as_mut_ptr().cast::<u16>());
        for (k, nibbles) in self.0.iter().enumerate() {
            let matrix: &[u16] = bytemuck::cast_slice(nibbles);
            // Each column of the matrix holds four held placements, and eight columns come at a time.
            for (eight, lines) in lines.as_chunks::<{ 8 * 16 }>().0.iter().enumerate() {
                for part in (0..SHEET).step_by(V::BYTES / 2) {
                    let turned = columns::<V>(&matrix[part * SHEET + eight * 8..], SHEET);
                    for (column, four) in turned.into_iter().enumerate() {
                        for place in 0..4 {
                            let counts = four.shr(4 * place as u32).and(nibble);
                            let start = lines[16 * column + 4 * place + k % 4] as usize;
                            // SAFETY: the caller vouches for the cell's line, and `part` is in it.
                            unsafe {
                                let line = entries.add(part).byte_add(start);
                                V::load(line).saturating_add_u16(counts).store(line);
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Swaps the fields of `low` that `mask` leaves out with those of `high` that it takes.
#[inline(always)]
fn interleave<B: Bits>(low: B, high: B, width: u32, mask: u32) -> (B, B) {
    let mask = B::splat(mask);
    (
        low.and(mask).or(high.shl(width).without(mask)),
        low.shr(width).and(mask).or(high.without(mask)),
    )
}

/// The counts of one streamed cell, as ones, twos, fours and eights.
struct Planes<'a, 'b, I: Isa> {
    planes: [I::Wide; PLANES],
    /// Where a carry out of the top goes.
    place: (&'a [u16; BLOCK], usize, &'a mut Sheets<'b>),
}

impl<I: Isa> Planes<'_, '_, I> {
    #[inline(always)]
    fn add(&mut self, tests: [I::Wide; 4]) {
        let [ones, twos, fours, eights] = self.planes;
        let (ones, first) = ones.add_bits(tests[0], tests[1]);
        let (ones, second) = ones.add_bits(tests[2], tests[3]);
        let (twos, carry) = twos.add_bits(first, second);
        let higher = fours.and(carry);
        self.planes = [ones, twos, fours.xor(carry), eights.xor(higher)];
        if eights.and(higher).any() {
            let (mut line, (cells, cell, sheets)) = (Line::ZERO, &mut self.place);
            line.set::<I>(higher.without(self.planes[3]));
            carry_out(line, cells, *cell, sheets);
        }
    }
}

/// Adds 16 to a streamed cell's entry for each of some held placements.
#[cold]
fn carry_out(carries: Line, cells: &[u16; BLOCK], cell: usize, sheets: &mut Sheets) {
    for (mut word, cells) in carries.0.into_iter().zip(cells.chunks_exact(64)) {
        while word != 0 {
            let place = sheets.place(cells[word.trailing_zeros() as usize].into(), cell);
            let entry = &mut sheets.entries()[place];
            (*entry, word) = (entry.saturating_add(1 << PLANES), word & (word - 1));
        }
    }
}

/// The lines from 4 − n on keep the first n of four tests.
static KEEP: [Line; 7] =
    [Line::ONES, Line::ONES, Line::ONES, Line::ONES, Line::ZERO, Line::ZERO, Line::ZERO];

/// # Safety
/// Each sheet must have a line for each held cell, and `ends` must be those of the placements.
#[inline(always)]
pub unsafe fn add<I: Isa, const QUEENS: usize>(
    Tests { records, tables, window, cells }: Tests<QUEENS>,
    ends: &Ends,
    sheets: &mut Sheets,
    counts: &mut [Counts; MAX_BATCH_SHEETS],
) {
    let (held_cells, mut lines) = (sheets.held_cells, [0; BLOCK]);
    for (line, &cell) in lines.iter_mut().zip(cells) {
        *line = u32::from(cell) * size_of::<Line>() as u32;
    }
    // The placements from `base` to `base + decoded` are in the window, and `index` is among them.
    let (mut lasts, mut base, mut decoded, mut index) = (&ends.lasts[..ends.count], 0, 0, 0);
    let mut touched = 0;
    while let Some(&first) = lasts.first() {
        let sheet = records.cell(first as usize) / SHEET;
        let (start, mut wanted) =
            (sheets.lines.as_ptr().wrapping_add(sheet * held_cells), &lines[..]);
        let (counts, mut empty) = (&mut counts[sheet], u32::MAX);
        touched |= 1 << sheet;
        while let [last, later @ ..] = lasts {
            let cell = records.cell(*last as usize);
            if cell / SHEET != sheet {
                break;
            }
            if let Some((now, later)) = wanted.split_first_chunk::<{ BLOCK / SHEET }>() {
                now.iter().for_each(|&line| prefetch_far(start.wrapping_byte_add(line as usize)));
                wanted = later;
            }
            let mut planes =
                Planes::<I> { planes: [I::Wide::splat(0); PLANES], place: (cells, cell, sheets) };
            loop {
                if index == decoded {
                    base += decoded;
                    (decoded, index) = (window.decode::<I::Vector, QUEENS>(records, base), 0);
                }
                let end = (*last as usize + 1 - base).min(decoded);
                // SAFETY: each index is at most three past a placement in the window.
                unsafe {
                    while index + 4 < end {
                        planes.add(four::<I, QUEENS>(tables, window, index));
                        index += 4;
                    }
                    let (mut tests, keep) =
                        (four::<I, QUEENS>(tables, window, index), (index + 4 - end) % 4);
                    for place in 1..4 {
                        tests[place] = tests[place].and(KEEP[keep + place].get::<I>());
                    }
                    planes.add(tests);
                }
                index = end;
                if base + end > *last as usize {
                    break;
                }
            }
            counts.set::<I>(cell, planes.planes);
            (lasts, empty) = (later, empty & !(1 << (cell % SHEET)));
        }
        for cell in bits(empty) {
            counts.0.iter_mut().for_each(|lines| lines[cell] = Line::ZERO);
        }
    }
    // Turning comes last, because the table's lines would push the tests' out of the L1 cache.
    for sheet in bits(touched) {
        // SAFETY: the caller vouches for the sheet's lines.
        unsafe {
            counts[sheet]
                .turn::<I::Vector>(&lines, &mut sheets.lines[sheet * held_cells..][..held_cells])
        };
    }
}

/// # Safety
/// As for [`Tables::partners`], for `index` + 3.
#[inline(always)]
unsafe fn four<I: Isa, const QUEENS: usize>(
    tables: &Tables,
    window: &Window,
    index: usize,
) -> [I::Wide; 4] {
    let mut tests = [I::Wide::splat(0); 4];
    for (place, test) in tests.iter_mut().enumerate() {
        // SAFETY: the caller vouches for the index.
        *test = unsafe { tables.partners::<I, QUEENS>(window, index + place) };
    }
    tests
}
