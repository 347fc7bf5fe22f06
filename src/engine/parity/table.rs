//! One colour's count for each pair of a held cell and a streamed cell.
//!
//! Entries are 16 bits, so that tables stay in cache, and they saturate. Whoever reads a table
//! recounts the entries that reached the top by the plain method.

use crate::simd::{Isa, Kernel, Line, Vector};

/// The entries in a line. Rows are padded to whole lines.
pub(super) const STRIP: usize = 32;

/// A row for each held cell, numbered column set × band length + row set, and an entry in it for
/// each streamed cell.
#[derive(Default)]
pub(super) struct Table {
    lines: Vec<Line>,
    stride: usize,
}

impl Table {
    /// Makes a table of zeros. Both numbers of column sets are rounded up to whole strips.
    pub fn reset(&mut self, band: usize, held_sets: usize, streamed_sets: usize) {
        self.stride = streamed_sets.next_multiple_of(STRIP);
        let lines = band * held_sets.next_multiple_of(STRIP) * self.strips();
        self.lines.clear();
        self.lines.reserve_exact(lines);
        self.lines.resize(lines, Line::ZERO);
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    fn strips(&self) -> usize {
        self.stride / STRIP
    }

    #[inline(always)]
    pub fn entries(&self) -> &[u16] {
        bytemuck::cast_slice(&self.lines)
    }

    #[inline(always)]
    pub fn entries_mut(&mut self) -> &mut [u16] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }
}

/// Reads a piece of a matrix by columns: eight columns, each as one vector of consecutive rows.
#[inline(always)]
pub(super) fn columns<V: Vector>(matrix: &[u16], stride: usize) -> [V; 8] {
    assert!(matrix.len() >= (V::BYTES / 2 - 1) * stride + 8);
    let mut rows = [V::splat(0); 8];
    for (row, vector) in rows.iter_mut().enumerate() {
        // SAFETY: this reads eight entries of every eighth row, and the last row was checked.
        *vector = unsafe { V::load_strided(matrix.as_ptr().add(row * stride), 8 * stride) };
    }
    V::transpose_u16(rows)
}

/// Multiplies each entry by its weight, and sets aside the entries above `ceiling`: they become
/// zero, and their places are the output.
pub(super) struct Weigh<'a> {
    pub table: &'a mut Table,
    /// An entry's weight is the lesser of two. This has one for each row.
    pub row_weights: &'a [u16],
    /// This has a row's worth for each row set of the band.
    pub entry_weights: &'a [u16],
    /// No greater than `u16::MAX` over the greatest weight, and less than `u16::MAX`.
    pub ceiling: u16,
}

impl Kernel for Weigh<'_> {
    type Output = Vec<usize>;

    #[inline(always)]
    fn run<I: Isa>(self) -> Vec<usize> {
        let stride = self.table.stride;
        let entries = self.table.entries_mut();
        let mut aside = Vec::new();
        if entries.iter().fold(0, |greatest, &entry| entry.max(greatest)) > self.ceiling {
            aside.extend((0..entries.len()).filter(|&place| entries[place] > self.ceiling));
            aside.iter().for_each(|&place| entries[place] = 0);
        }
        let rows = entries.chunks_exact_mut(stride).zip(self.row_weights);
        for ((row, &row_weight), weights) in
            rows.zip(self.entry_weights.chunks_exact(stride).cycle())
        {
            for (strip, weights) in
                row.as_chunks_mut::<STRIP>().0.iter_mut().zip(weights.as_chunks::<STRIP>().0)
            {
                *strip = std::array::from_fn(|lane| {
                    strip[lane].wrapping_mul(weights[lane].min(row_weight))
                });
            }
        }
        aside
    }
}

/// Multiplies the two colours' tables term by term, and adds up. The held column sets of one are
/// the streamed ones of the other, so the second is read by columns.
pub(super) struct Product<'a> {
    pub first: &'a Table,
    pub second: &'a Table,
    pub band: usize,
}

impl Kernel for Product<'_> {
    /// The sum, and the greatest entry of the second table.
    type Output = (u128, u16);

    #[inline(always)]
    fn run<I: Isa>(self) -> (u128, u16) {
        let Product { first, second, band } = self;
        let (mut total, mut greatest) = (0, [0u16; STRIP]);
        let (mut square, mut turned) = ([Line::ZERO; STRIP], [[0u16; STRIP]; STRIP]);
        for (down, across) in (0..second.strips())
            .flat_map(|down| (0..first.strips()).map(move |across| (down, across)))
        {
            // The low and the high halves of the products: at most 32 × 32 of each in a lane.
            let mut sums = [[0u32; STRIP]; 2];
            for row_set in 0..band {
                let line = |table: &Table, column_set: usize, strip: usize| {
                    (column_set * band + row_set) * table.strips() + strip
                };
                for (row, copy) in square.iter_mut().enumerate() {
                    *copy = second.lines[line(second, across * STRIP + row, down)];
                }
                transpose::<I::Vector>(bytemuck::cast_slice(&square), &mut turned);
                for (row, theirs) in turned.iter().enumerate() {
                    let ours: &[u16; STRIP] =
                        bytemuck::cast_ref(&first.lines[line(first, down * STRIP + row, across)]);
                    for lane in 0..STRIP {
                        let product = u32::from(ours[lane]) * u32::from(theirs[lane]);
                        sums[0][lane] = sums[0][lane].wrapping_add(product & 0xffff);
                        sums[1][lane] = sums[1][lane].wrapping_add(product >> 16);
                        greatest[lane] = greatest[lane].max(theirs[lane]);
                    }
                }
            }
            let [low, high] = sums.map(|sums| sums.into_iter().map(u64::from).sum::<u64>());
            total += u128::from(low + (high << 16));
        }
        (total, greatest.into_iter().max().unwrap_or(0))
    }
}

#[inline(always)]
fn transpose<V: Vector>(square: &[u16], turned: &mut [[u16; STRIP]; STRIP]) {
    for (eight, rows) in turned.chunks_exact_mut(8).enumerate() {
        for part in (0..STRIP).step_by(V::BYTES / 2) {
            for (row, column) in
                rows.iter_mut().zip(columns::<V>(&square[part * STRIP + eight * 8..], STRIP))
            {
                // SAFETY: the slice is one vector long.
                unsafe { column.store(row[part..][..V::BYTES / 2].as_mut_ptr()) };
            }
        }
    }
}
