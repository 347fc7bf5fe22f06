//! Turns a block's counts by streamed cell into lines of the sums, one for each held placement.
//!
//! A streamed cell's four bit planes are interleaved into a nibble for each held placement. The
//! nibbles of 64 cells are then a matrix, which a 16-bit transpose reads by columns.

use super::sums::{FULL, LINE_CELLS, Sums};
use crate::engine::parity::kernel::{BLOCK, SHEET, columns};
use crate::simd::{Bits, Isa, Line, Vector};

/// The bits of a count.
pub const PLANES: usize = 4;
/// The held placements in a 16-bit column, over all four matrices.
const IN_A_COLUMN: usize = 4 * PLANES;
/// The additions between two looks for a full byte. All may be to the same line.
const UNCHECKED: usize = 8;

const _: () = assert!(UNCHECKED * ((1 << PLANES) - 1) <= FULL as usize);

/// The counts of one line's cells. Nibble i of line `[k][cell]` is that of held placement 4i + k.
/// A last line in each matrix keeps the four off the same sets of the cache.
pub struct Nibbles([[Line; LINE_CELLS + 1]; PLANES]);

impl Nibbles {
    pub const ZERO: Nibbles = Nibbles([[Line::ZERO; _]; _]);

    /// Interleaves the planes of one cell.
    #[inline(always)]
    pub fn set<I: Isa>(&mut self, cell: usize, [ones, twos, fours, eights]: [I::Wide; PLANES]) {
        let (ones, twos) = ones.interleave(twos, 1, 0x5555_5555);
        let (fours, eights) = fours.interleave(eights, 1, 0x5555_5555);
        let (first, third) = ones.interleave(fours, 2, 0x3333_3333);
        let (second, fourth) = twos.interleave(eights, 2, 0x3333_3333);
        for (matrix, nibbles) in self.0.iter_mut().zip([first, second, third, fourth]) {
            matrix[cell % LINE_CELLS].set::<I>(nibbles);
        }
    }

    /// Zeroes the cells whose bits are set.
    #[inline(always)]
    pub fn clear(&mut self, mut cells: u64) {
        while cells != 0 {
            for matrix in &mut self.0 {
                matrix[cells.trailing_zeros() as usize] = Line::ZERO;
            }
            cells &= cells - 1;
        }
    }

    /// Adds each held placement's counts to the line at `offset` past its place in the sums.
    ///
    /// # Safety
    /// Each of those must be the start of a line of the sums.
    #[inline(always)]
    pub unsafe fn turn<V: Vector>(&self, places: &[u32; BLOCK], offset: usize, sums: &mut Sums) {
        for (k, matrix) in self.0.iter().enumerate() {
            let matrix: &[u16] = bytemuck::cast_slice(matrix);
            for (eight, places) in places.as_chunks::<{ 8 * IN_A_COLUMN }>().0.iter().enumerate() {
                for first_cell in (0..LINE_CELLS).step_by(V::BYTES) {
                    // A 16-bit lane of a line of the sums has an even cell and an odd one.
                    let piece = &matrix[first_cell * SHEET + eight * 8..];
                    let even = columns::<V>(piece, 2 * SHEET);
                    let odd = columns::<V>(&piece[SHEET..], 2 * SHEET);
                    let places = places.as_chunks::<{ 2 * IN_A_COLUMN }>().0;
                    for (two, places) in places.iter().enumerate() {
                        let columns =
                            [[even[2 * two], odd[2 * two]], [even[2 * two + 1], odd[2 * two + 1]]];
                        // SAFETY: the caller vouches for the lines, and this part is in each.
                        unsafe { add_columns(columns, places, k, offset + first_cell, sums) };
                    }
                }
            }
        }
    }
}

/// Adds two columns of matrix `k`, each given for the even cells and for the odd ones. That is
/// [`UNCHECKED`] held placements: every fourth of `places`.
///
/// # Safety
/// The sums must have a vector's bytes at `offset` past each place.
#[inline(always)]
unsafe fn add_columns<V: Vector>(
    columns: [[V; 2]; 2],
    places: &[u32; PLANES * UNCHECKED],
    k: usize,
    offset: usize,
    sums: &mut Sums,
) {
    let place = |placement: usize| places[PLANES * placement + k % PLANES] as usize;
    let (start, mut any) = (sums.start().wrapping_add(offset), V::splat(0));
    for (column, [even, odd]) in columns.into_iter().enumerate() {
        let (low, high) = even.interleave(odd, 8, 0x00ff_00ff);
        for (nibble, counts) in [low, low.shr(4), high, high.shr(4)].into_iter().enumerate() {
            // SAFETY: the caller vouches for the bytes.
            unsafe {
                let bytes = start.add(place(4 * column + nibble));
                let sum = V::load(bytes).add_u8(counts.and(V::splat(0x0f0f_0f0f)));
                sum.store(bytes);
                any = any.or(sum);
            }
        }
    }
    if any.and(V::splat(u32::from_ne_bytes([FULL; 4]))).any() {
        (0..UNCHECKED).for_each(|placement| sums.spill_if_full(place(placement) + offset));
    }
}
