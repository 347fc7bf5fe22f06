//! Turns a block's counts by streamed cell into lines of the sums, one for each held placement.
//!
//! A streamed cell's four bit planes are interleaved into a nibble for each held placement. The
//! nibbles of 64 cells are then a matrix, which is read by columns a *slab* at a time.

use bytemuck::{Pod, Zeroable};

use super::sums::{FULL, LINE_CELLS, Sums, SumsOfLine};
use crate::board::bits;
use crate::engine::parity::kernel::{BLOCK, SHEET, Sheets};
use crate::simd::{Bits, Isa, Line, Vector, prefetch};

/// The bits of a count.
pub const PLANES: usize = 4;
/// The slabs of a matrix, and the held placements in each.
const SLABS: usize = 4;
const IN_A_SLAB: usize = BLOCK / PLANES / SLABS;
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
    pub unsafe fn turn<V: Vector>(&self, cells: &[u16; BLOCK], line: usize, sums: &mut Sums) {
        let mut sums = sums.of_line(line);
        for number in 0..PLANES * SLABS {
            let (matrix, slab) = (&self.matrices[number / SLABS], number % SLABS);
            let (own, later) = (Slab::new(cells, number), Slab::new(cells, number + AHEAD));
            let later_line = sums.map().line(line + (number + AHEAD) / (PLANES * SLABS));
            for first_cell in (0..LINE_CELLS).step_by(V::BYTES) {
                let columns = byte_columns::<V>(&matrix[first_cell..], slab);
                let to = Destination { own, later, later_line, first_cell };
                // SAFETY: the caller vouches for the cells. A loop would keep the columns in memory.
                unsafe {
                    to.add::<V, 0>(&columns, &mut sums);
                    to.add::<V, 8>(&columns, &mut sums);
                    to.add::<V, 16>(&columns, &mut sums);
                    to.add::<V, 24>(&columns, &mut sums);
                }
            }
        }
    }
}

/// Reads a slab of a matrix by columns, each as one vector of consecutive lines.
#[inline(always)]
fn byte_columns<V: Vector>(matrix: &[Line], slab: usize) -> [V; 16] {
    assert!(matrix.len() >= V::BYTES && slab < SLABS);
    let mut rows = [V::splat(0); 16];
    for (row, vector) in rows.iter_mut().enumerate() {
        let from = matrix[row..].as_ptr().cast::<u16>();
        // SAFETY: this reads 16 bytes of every sixteenth line, and the last line was checked.
        *vector = unsafe { V::load_strided(from.add(8 * slab), 16 * SHEET) };
    }
    V::transpose_u8(rows)
}

/// The cells of the held placements that are turned together: 16 bytes of each line of one matrix.
#[derive(Clone, Copy)]
struct Slab<'a>(&'a [u16; PLANES * (IN_A_SLAB - 1) + 1]);

impl<'a> Slab<'a> {
    /// Slabs are numbered matrix by matrix, and the last is followed by the first.
    #[inline(always)]
    fn new(cells: &'a [u16; BLOCK], number: usize) -> Slab<'a> {
        let first = number % SLABS * PLANES * IN_A_SLAB + number / SLABS % PLANES;
        Slab(cells[first..].first_chunk().expect("a slab is in its block"))
    }

    #[inline(always)]
    fn cell(self, placement: usize) -> u16 {
        self.0[PLANES * placement]
    }
}

/// Where the columns of a slab go.
#[derive(Clone, Copy)]
struct Destination<'a> {
    own: Slab<'a>,
    /// A slab whose sums are fetched meanwhile, and where its line of them starts.
    later: Slab<'a>,
    later_line: *const Line,
    /// The streamed cell of each column's first byte.
    first_cell: usize,
}

impl Destination<'_> {
    /// Adds the counts of [`UNCHECKED`] held placements. Each column has those of two.
    ///
    /// # Safety
    /// The sums must have the slab's cells.
    #[inline(always)]
    unsafe fn add<V: Vector, const FIRST: usize>(self, columns: &[V; 16], sums: &mut SumsOfLine) {
        let mut any = V::splat(0);
        for placement in FIRST..FIRST + UNCHECKED {
            // Each vector of a line takes its share of the fetching.
            let vectors = LINE_CELLS / V::BYTES;
            if placement % vectors == 0 {
                let share = self.first_cell / V::BYTES % vectors;
                prefetch(self.later_line.wrapping_add(self.later.cell(placement + share).into()));
            }
            let counts = columns[placement / 2].shr(4 * (placement as u32 % 2));
            // SAFETY: the caller vouches for the line, and a vector from `first_cell` on is in it.
            unsafe {
                let bytes = sums.bytes_of(self.own.cell(placement)).add(self.first_cell);
                let sum = V::load(bytes).add_u8(counts.and(V::splat(0x0f0f_0f0f)));
                sum.store(bytes);
                any = any.or(sum);
            }
        }
        if any.and(V::splat(u32::from_ne_bytes([FULL; 4]))).any() {
            sums.spill_the_full::<UNCHECKED>(std::array::from_fn(|i| self.own.cell(FIRST + i)));
        }
    }
}
