//! Turns a block's counts by streamed cell into lines of the sums, one for each held placement.
//!
//! A streamed cell's four bit planes are interleaved into a nibble for each held placement. The
//! nibbles of 64 cells are then a matrix, which is read by columns a *slab* at a time.

use bytemuck::{Pod, Zeroable};

use super::sums::{FULL, LINE_CELLS, Sums, SumsOfLine};
use crate::board::bits;
use crate::engine::parity::pairs::kernel::{BLOCK, SHEET, Sheets};
use crate::simd::{Bits, Isa, Line, Vector, prefetch};

/// The bits of a count.
pub const PLANES: usize = 4;
/// The slabs of a matrix, and the held placements in each.
const SLABS: usize = 4;
const IN_A_SLAB: usize = BLOCK / ALL_SLABS;
/// The slabs of all four matrices.
const ALL_SLABS: usize = PLANES * SLABS;
/// The sums of a slab are fetched this many slabs ahead. From 2 to 5 is close, and 1 is a tenth slower.
const AHEAD: usize = 3;
/// The additions between two looks for a full byte. All may be to the same line.
const UNCHECKED: usize = 8;

const _: () = assert!(UNCHECKED * ((1 << PLANES) - 1) <= FULL as usize);

/// The counts of one line's cells.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Nibbles {
    /// Nibble i of line `[k][cell]` is the count of held placement 4i + k. A last line in each
    /// matrix keeps the four off the same sets of the cache.
    matrices: [[Line; LINE_CELLS + 1]; PLANES],
    /// A bit for each cell whose lines may be other than zero.
    kept: u64,
    padding: [u64; 7],
}

impl Nibbles {
    pub const LINES: usize = size_of::<Nibbles>() / size_of::<Line>();

    /// One for each two sheets, taken from their spare lines.
    pub fn in_spare<'a>(sheets: &mut Sheets<'a>) -> &'a mut [Nibbles] {
        let count = (sheets.lines.len() / sheets.held_cells).div_ceil(2);
        let lines = sheets.spare.split_off_mut(..count * Nibbles::LINES);
        let all: &mut [Nibbles] = bytemuck::cast_slice_mut(lines.expect("room was made for them"));
        all.iter_mut().for_each(|nibbles| nibbles.kept = !0);
        all
    }

    /// Interleaves the planes of one cell.
    #[inline(always)]
    pub fn set<I: Isa>(&mut self, cell: usize, [ones, twos, fours, eights]: [I::Wide; PLANES]) {
        let (ones, twos) = ones.interleave(twos, 1, 0x5555_5555);
        let (fours, eights) = fours.interleave(eights, 1, 0x5555_5555);
        let (first, third) = ones.interleave(fours, 2, 0x3333_3333);
        let (second, fourth) = twos.interleave(eights, 2, 0x3333_3333);
        for (matrix, nibbles) in self.matrices.iter_mut().zip([first, second, third, fourth]) {
            matrix[cell % LINE_CELLS].set::<I>(nibbles);
        }
    }

    /// Leaves only the cells that were set since the last call, and which have these bits.
    #[inline(always)]
    pub fn keep_only(&mut self, cells: u64) {
        let stale = std::mem::replace(&mut self.kept, cells) & !cells;
        for half in [0, 32] {
            for cell in bits((stale >> half) as u32) {
                self.matrices.iter_mut().for_each(|matrix| matrix[half + cell] = Line::ZERO);
            }
        }
    }

    /// Adds each held placement's counts to its cell's part of one line of the sums.
    ///
    /// # Safety
    /// The sums must have each of those cells.
    #[inline(always)]
    pub unsafe fn turn<I: Isa>(&self, slabs: &Slabs, line: usize, sums: &mut Sums) {
        let (mut sums, mut columns) = (sums.of_line(line), [Line::ZERO; 16]);
        for (number, own) in slabs.0.iter().enumerate() {
            transpose::<I::Vector>(&self.matrices[number / SLABS], number % SLABS, &mut columns);
            let (lines_on, later) = ((number + AHEAD) / ALL_SLABS, (number + AHEAD) % ALL_SLABS);
            let later_line = sums.map().line(line + lines_on);
            let to = Destination { own, later: &slabs.0[later], later_line };
            // SAFETY: the caller vouches for the cells. A loop would keep the columns in memory.
            unsafe {
                to.add::<I, 0>(&columns, &mut sums);
                to.add::<I, 8>(&columns, &mut sums);
                to.add::<I, 16>(&columns, &mut sums);
                to.add::<I, 24>(&columns, &mut sums);
            }
        }
    }
}

/// Reads a slab of a matrix by columns: 16 bytes of each cell's line.
#[inline(always)]
fn transpose<V: Vector>(matrix: &[Line; LINE_CELLS + 1], slab: usize, columns: &mut [Line; 16]) {
    assert!(slab < SLABS);
    for first_cell in (0..LINE_CELLS).step_by(V::BYTES) {
        let mut rows = [V::splat(0); 16];
        for (row, vector) in rows.iter_mut().enumerate() {
            let from = matrix[first_cell + row..].as_ptr().cast::<u16>();
            // SAFETY: this reads 16 bytes of every sixteenth line, up to the last cell's.
            *vector = unsafe { V::load_strided(from.add(8 * slab), 16 * SHEET) };
        }
        for (column, part) in columns.iter_mut().zip(V::transpose_u8(rows)) {
            // SAFETY: a vector from `first_cell` on is in the line.
            unsafe { part.store(std::ptr::from_mut(column).byte_add(first_cell)) };
        }
    }
}

/// For each slab of each matrix, where its held placements' cells are in a line of the sums, in bytes.
pub struct Slabs([Slab; ALL_SLABS]);

type Slab = [u32; IN_A_SLAB];

impl Slabs {
    #[inline(always)]
    pub fn new(cells: &[u16; BLOCK]) -> Slabs {
        let mut slabs = [[0; IN_A_SLAB]; ALL_SLABS];
        let (by_four, offsets) = (cells.as_chunks::<PLANES>().0, slabs.as_flattened_mut());
        for (number, four) in by_four.iter().enumerate() {
            for (matrix, &cell) in four.iter().enumerate() {
                offsets[matrix * BLOCK / PLANES + number] =
                    u32::from(cell) * size_of::<Line>() as u32;
            }
        }
        Slabs(slabs)
    }
}

/// Where the columns of a slab go.
#[derive(Clone, Copy)]
struct Destination<'a> {
    own: &'a Slab,
    /// A slab whose sums are fetched meanwhile, and where its line of them starts.
    later: &'a Slab,
    later_line: *const Line,
}

impl Destination<'_> {
    /// Adds the counts of [`UNCHECKED`] held placements. Each column has those of two.
    ///
    /// # Safety
    /// The sums must have the slab's cells.
    #[inline(always)]
    unsafe fn add<I: Isa, const FIRST: usize>(self, columns: &[Line; 16], sums: &mut SumsOfLine) {
        let mut any = I::Wide::splat(0);
        for placement in FIRST..FIRST + UNCHECKED {
            prefetch(self.later_line.wrapping_byte_add(self.later[placement] as usize));
            let counts = columns[placement / 2].get::<I>().shr(4 * (placement as u32 % 2));
            // SAFETY: the caller vouches for the line.
            let line = unsafe { &mut *sums.line_at(self.own[placement]) };
            let sum = line.get::<I>().wrapping_add(counts.and(I::Wide::splat(0x0f0f_0f0f)));
            line.set::<I>(sum);
            any = any.or(sum);
        }
        if any.and(I::Wide::splat(u32::from_ne_bytes([FULL; 4]))).any() {
            let cell = |i: usize| (self.own[FIRST + i] / size_of::<Line>() as u32) as u16;
            sums.spill_the_full::<UNCHECKED>(std::array::from_fn(cell));
        }
    }
}
