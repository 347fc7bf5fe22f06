//! A batch's pairs, added up in bytes on their way to the table.
//!
//! Each held placement adds to its own cell's lines, in no order, so the kernel waits on the cache
//! for them. With a byte for each count there are half as many lines as in the table, and they are
//! the same ones for every batch.
//!
//! # Widths
//!
//! A byte is below [`FULL`] between additions, and an addition brings at most `FULL`. A line with a
//! full byte is *spilled*: all its counts move to the table, whose entries saturate.

use crate::board::bits;
use crate::engine::parity::pairs::kernel::{SHEET, Sheets};
use crate::simd::{Backend, Bits, Isa, Line, Routine, prefetch};

/// The streamed cells in a line: those of two sheets.
pub const LINE_CELLS: usize = 2 * SHEET;
/// A byte's top bit.
pub const FULL: u8 = 128;
/// The spilled lines that may wait for their part of the table to reach the cache.
const MOST_WAITING: usize = 32;

/// A streamed cell's byte, among those of one held cell. The cells of a line's two sheets
/// alternate, so that widening the line gives a line of each sheet.
pub fn byte_of(cell: usize) -> usize {
    let (line, sheet, place) = (cell / LINE_CELLS, cell / SHEET % 2, cell % SHEET);
    line * LINE_CELLS + 2 * place + sheet
}

/// A byte for each held cell and each streamed cell of a batch. A byte's number is its *place*.
pub struct Sums<'a> {
    /// The first line of every held cell, then the second of each, and so on.
    lines: &'a mut [Line],
    sheets: &'a mut [Line],
    held_cells: usize,
    backend: Backend,
    spills: [Spill; MOST_WAITING],
    waiting: usize,
}

/// Where the sums are.
#[derive(Clone, Copy)]
pub struct Map {
    start: *const u8,
    held_cells: u32,
}

impl Map {
    /// `streamed` is as [`byte_of`] gives it.
    #[inline(always)]
    pub fn place(self, held: u16, streamed: u32) -> u32 {
        let line = streamed / LINE_CELLS as u32 * self.held_cells + u32::from(held);
        line * LINE_CELLS as u32 + streamed % LINE_CELLS as u32
    }

    /// Where one line of every held cell starts, for fetching. There need be no such line.
    #[inline(always)]
    pub fn line(self, line: usize) -> *const Line {
        self.start.cast::<Line>().wrapping_add(line * self.held_cells as usize)
    }

    /// Starts to bring a place into the cache.
    #[inline(always)]
    pub fn fetch(self, place: u32) {
        prefetch(self.start.wrapping_add(place as usize));
    }
}

#[derive(Clone, Copy)]
struct Spill {
    counts: Line,
    /// The table's line for the even bytes. That for the odd ones is a sheet later.
    to: usize,
}

impl<'a> Sums<'a> {
    /// Zeros, in the spare lines.
    pub fn new(Sheets { lines: sheets, held_cells, spare }: Sheets<'a>, backend: Backend) -> Self {
        let lines = &mut spare[..(sheets.len() / held_cells).div_ceil(2) * held_cells];
        lines.fill(Line::ZERO);
        let spills = [Spill { counts: Line::ZERO, to: 0 }; _];
        Sums { lines, sheets, held_cells, backend, spills, waiting: 0 }
    }

    #[inline(always)]
    pub fn map(&self) -> Map {
        Map { start: self.lines.as_ptr().cast(), held_cells: self.held_cells as u32 }
    }

    /// Adds the same amount, at most [`FULL`], at each of some places.
    #[inline(always)]
    pub fn add(&mut self, places: &[u32], amount: u8) {
        let mut bytes: &mut [u8] = bytemuck::cast_slice_mut(self.lines);
        for &place in places {
            let byte = &mut bytes[place as usize];
            *byte += amount;
            if *byte >= FULL {
                self.spill_place(place);
                bytes = bytemuck::cast_slice_mut(self.lines);
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn spill_place(&mut self, place: u32) {
        let number = place as usize / LINE_CELLS;
        self.spill_the_full(number / self.held_cells, &[(number % self.held_cells) as u16]);
    }

    /// The same line of every held cell.
    #[inline(always)]
    pub fn of_line(&mut self, line: usize) -> SumsOfLine<'_, 'a> {
        SumsOfLine { start: self.start_of(line), line, sums: self }
    }

    #[inline(always)]
    fn start_of(&mut self, line: usize) -> *mut Line {
        self.lines[line * self.held_cells..][..self.held_cells].as_mut_ptr()
    }

    /// Spills this line of each of some held cells, if it has a full byte.
    #[cold]
    #[inline(never)]
    fn spill_the_full(&mut self, line: usize, held: &[u16]) {
        self.backend.run(SpillTheFull { sums: self, line, held });
    }

    #[inline(always)]
    fn add_spills<I: Isa>(&mut self) {
        for Spill { counts, to } in &self.spills[..std::mem::take(&mut self.waiting)] {
            let [even, odd] = counts.get::<I>().widen_u8();
            add_to::<I>(&mut self.sheets[*to], even);
            // A batch may end with a lone sheet. No cell then has the odd bytes.
            if let Some(entries) = self.sheets.get_mut(to + self.held_cells) {
                add_to::<I>(entries, odd);
            }
        }
    }
}

#[inline(always)]
fn add_to<I: Isa>(entries: &mut Line, counts: I::Wide) {
    entries.set::<I>(entries.get::<I>().saturating_add_u16(counts));
}

/// One line of the sums of every held cell, to add whole vectors to.
pub struct SumsOfLine<'s, 'a> {
    sums: &'s mut Sums<'a>,
    line: usize,
    start: *mut Line,
}

impl SumsOfLine<'_, '_> {
    #[inline(always)]
    pub fn map(&self) -> Map {
        self.sums.map()
    }

    /// Whoever adds through this must then call [`SumsOfLine::spill_the_full`] for a full byte.
    #[inline(always)]
    pub fn line_at(&self, bytes: u32) -> *mut Line {
        self.start.wrapping_byte_add(bytes as usize)
    }

    #[inline(always)]
    pub fn spill_the_full<const COUNT: usize>(&mut self, held: [u16; COUNT]) {
        self.sums.spill_the_full(self.line, &held);
        self.start = self.sums.start_of(self.line);
    }
}

struct SpillTheFull<'s, 'a> {
    sums: &'s mut Sums<'a>,
    line: usize,
    held: &'s [u16],
}

impl Routine for SpillTheFull<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let SpillTheFull { sums, line, held } = self;
        let (first, mut full) = (line * sums.held_cells, 0);
        for (number, &held) in held.iter().enumerate() {
            let counts = sums.lines[first + usize::from(held)].get::<I>();
            let tops = counts.and(I::Wide::splat(u32::from_ne_bytes([FULL; 4])));
            full |= u32::from(tops.any()) << number;
        }
        for number in bits(full) {
            if sums.waiting == MOST_WAITING {
                sums.add_spills::<I>();
            }
            let held = usize::from(held[number]);
            let to = 2 * first + held;
            prefetch(sums.sheets.as_ptr().wrapping_add(to));
            prefetch(sums.sheets.as_ptr().wrapping_add(to + sums.held_cells));
            let counts = std::mem::replace(&mut sums.lines[first + held], Line::ZERO);
            sums.spills[sums.waiting] = Spill { counts, to };
            sums.waiting += 1;
        }
    }
}

/// Moves every count to the table, as must be done at the end of each batch.
impl Routine for Sums<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(mut self) {
        self.add_spills::<I>();
        let twos = self.sheets.chunks_mut(2 * self.held_cells);
        for (sheets, lines) in twos.zip(self.lines.chunks(self.held_cells)) {
            let (first, second) = sheets.split_at_mut(self.held_cells);
            for (held, (entries, counts)) in first.iter_mut().zip(lines).enumerate() {
                let [even, odd] = counts.get::<I>().widen_u8();
                add_to::<I>(entries, even);
                if let Some(entries) = second.get_mut(held) {
                    add_to::<I>(entries, odd);
                }
            }
        }
    }
}
