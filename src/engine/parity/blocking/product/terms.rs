//! The product for partition 1: the two tables, term by term.
//!
//! # Widths
//!
//! The low and the high 16 bits of 32 products are added up apart, and weighted by at most 4, so each
//! sum fits a `u32`. One row set has at most 2^18 terms. Each is below 2^34 with its weight, so
//! their sum fits a `u64`.

use super::{Extent, Product};
use crate::engine::Costs;
use crate::engine::parity::blocking::nest::{Job, Scratch, Streamed};
use crate::engine::parity::kernel::{SHEET, Table, columns};
use crate::engine::parity::sum::terms::Terms;
use crate::engine::parity::sum::{Axis, Class};
use crate::simd::{Isa, Line, Routine, Vector};

impl Product for Terms {
    fn table_lines(&self, Extent { band, columns }: Extent) -> usize {
        Table::lines_for(band * columns[0], columns[1])
            + Table::lines_for(band * columns[1], columns[0])
    }

    fn extra_bytes(&self, extent: Extent) -> u64 {
        32 * (extent.columns[0] + extent.columns[1]) as u64
    }

    fn nanoseconds(&self, costs: &Costs) -> f64 {
        costs.product_term
    }

    fn flipped(&self) -> Option<Box<dyn Product>> {
        Some(Box::new(Terms::flipped(self)))
    }

    fn sums(&self, job: &Job, scratch: &mut Scratch, mut memory: &mut [Line]) -> Vec<u128> {
        let Job { tile, rows, lists, only } = job;
        let streamed = [0, 1].map(|colour| {
            let set = self.lines(colour, 0, Axis::StreamedRows, *rows..rows + 1)[0].set;
            Streamed::new(self, colour, 0, tile, *rows, set)
        });
        if job.is_empty() || streamed.iter().any(|cells| cells.columns.iter().all(Option::is_none))
        {
            return vec![0; tile.band.len()];
        }
        let tables = [0, 1].map(|colour| {
            let (setup, held) = &lists[colour][0];
            setup.fill(held, &streamed[colour], scratch, &mut memory)
        });
        let of_row_set = |(row_set, place): (usize, usize)| match self.row_weight([place, *rows]) {
            0 => 0,
            _ if !job.takes(|chosen| chosen.band == place) => 0,
            weight => {
                let mut weights = [0, 1].map(|colour| {
                    self.column_weights([place, *rows], colour, tile.columns[colour].clone())
                });
                for (colour, weights) in weights.iter_mut().enumerate().filter(|_| only.is_some()) {
                    for (column, weight) in tile.columns[colour].clone().zip(weights) {
                        *weight *= u16::from(job.takes(|chosen| chosen.columns[colour] == column));
                    }
                }
                let slice = Slice { tables: &tables, row_set, weights };
                u128::from(weight) * (slice.excess() + u128::from(job.setup().backend.run(slice)))
            }
        };
        tile.band.clone().enumerate().map(of_row_set).collect()
    }
}

/// The terms of one held row set. The held columns of one table are the streamed ones of the other,
/// so the second is read by columns.
struct Slice<'a> {
    tables: &'a [Table<'a>; 2],
    row_set: usize,
    /// For each colour's held columns. A term's weight is the lesser of its two.
    weights: [Vec<u16>; 2],
}

impl Slice<'_> {
    /// What the tables' entries leave out of the sum.
    fn excess(&self) -> u128 {
        let mut sum = 0;
        for (colour, table) in self.tables.iter().enumerate() {
            let (own, other) = (&self.weights[colour], &self.weights[1 - colour]);
            for excess in
                table.excess.iter().filter(|excess| excess.held / own.len() == self.row_set)
            {
                let (column, held) =
                    (excess.held % own.len(), self.row_set * other.len() + excess.streamed);
                // The product of two excesses is taken once, with the first colour's.
                let theirs = match colour {
                    0 => self.tables[1].count(held, column),
                    _ => self.tables[0].entry(held, column).into(),
                };
                let weight = own[column].min(other[excess.streamed]);
                sum += u128::from(weight) * u128::from(excess.amount) * u128::from(theirs);
            }
        }
        sum
    }
}

impl Routine for Slice<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<I: Isa>(self) -> u64 {
        let Slice { tables: [first, second], row_set, weights } = &self;
        let held = |colour: usize, sheet: usize, count: usize| {
            let start = row_set * weights[colour].len() + sheet * SHEET;
            start..start + count
        };
        let (mut sums, mut turned) = ([0u64; SHEET], [[0u16; SHEET]; SHEET]);
        for (across, weights_across) in weights[1].chunks(SHEET).enumerate() {
            let (mut lane_weights, mut padded) = ([0; SHEET], [[0; SHEET]; SHEET]);
            lane_weights[..weights_across.len()].copy_from_slice(weights_across);
            for (down, weights_down) in weights[0].chunks(SHEET).enumerate() {
                let mut square = second.lines(down, held(1, across, weights_across.len()));
                if square.len() < SHEET {
                    padded[..square.len()].copy_from_slice(square);
                    square = &padded;
                }
                transpose::<I::Vector>(square.as_flattened(), &mut turned);
                let lines = first.lines(across, held(0, down, weights_down.len()));
                let mut rows = lines.iter().zip(&turned);
                for run in weights_down.chunk_by(|a, b| a == b) {
                    // The low and the high halves of the products.
                    let (mut low, mut high) = ([0u32; SHEET], [0u32; SHEET]);
                    for (ours, theirs) in rows.by_ref().take(run.len()) {
                        for lane in 0..SHEET {
                            let product = u32::from(ours[lane]) * u32::from(theirs[lane]);
                            low[lane] = low[lane].wrapping_add(product & 0xffff);
                            high[lane] = high[lane].wrapping_add(product >> 16);
                        }
                    }
                    for lane in 0..SHEET {
                        let weight = u32::from(run[0].min(lane_weights[lane]));
                        sums[lane] +=
                            u64::from(weight * low[lane]) + (u64::from(weight * high[lane]) << 16);
                    }
                }
            }
        }
        sums.into_iter().sum()
    }
}

#[inline(always)]
fn transpose<V: Vector>(square: &[u16], turned: &mut [[u16; SHEET]; SHEET]) {
    for (eight, rows) in turned.chunks_exact_mut(8).enumerate() {
        for part in (0..SHEET).step_by(V::BYTES / 2) {
            for (row, column) in
                rows.iter_mut().zip(columns::<V>(&square[part * SHEET + eight * 8..], SHEET))
            {
                // SAFETY: the slice is one vector long.
                unsafe { column.store(row[part..][..V::BYTES / 2].as_mut_ptr()) };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::parity::kernel::Excess;
    use crate::simd::Backend;

    #[test]
    fn the_product_of_the_largest_full_tables_does_not_overflow() {
        let mut lines = vec![Line::ZERO; 2 * Table::lines_for(512, 512)];
        let (mut memory, amount) = (&mut lines[..], 1 << 40);
        let tables = [0, 1].map(|_| {
            let mut table = Table::new(&mut memory, 512, 512);
            table.sheets(0..16, &mut []).lines.fill(Line::ONES);
            table.excess.push(Excess { held: 7, streamed: 7, amount });
            table
        });
        let (full, past) = (u128::from(u16::MAX), u128::from(u16::MAX) + u128::from(amount));
        for backend in Backend::all() {
            let slice =
                Slice { tables: &tables, row_set: 0, weights: [vec![4; 512], vec![4; 512]] };
            let sum = slice.excess() + u128::from(backend.run(slice));
            assert_eq!(sum, 4 * ((512 * 512 - 1) * full * full + past * past));
        }
    }
}
