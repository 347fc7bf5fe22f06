//! The product for partition 1: the two tables, term by term.
//!
//! # Widths
//!
//! The low and the high 16 bits of at most 2^9 products are added up apart, and weighted by at most 4.
//! Sixteen such sums still fit a `u32`. One row set has at most 2^18 terms. Each is below 2^34 with its weight, so
//! their sum fits a `u64`.

use super::{Extent, Multiplier};
use crate::engine::Costs;
use crate::engine::parity::pairs::blocking::nest::{NestScratch, Pairing, Streamed};
use crate::engine::parity::pairs::kernel::{SHEET, Table, columns};
use crate::engine::parity::pairs::sum::terms::LoneTerms;
use crate::engine::parity::pairs::sum::{Axes, Axis};
use crate::simd::{Bits, Isa, Line, Routine, Vector, prefetch};

/// A line of a table.
type Entries = [u16; SHEET];

impl Multiplier for LoneTerms {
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

    fn flipped(&self) -> Option<Box<dyn Multiplier>> {
        Some(Box::new(LoneTerms::flipped(self)))
    }

    fn sums(&self, job: &Pairing, scratch: &mut NestScratch, mut memory: &mut [Line]) -> Vec<u128> {
        let Pairing { tile, rows, lists, only } = job;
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
                let slice = HeldRowTerms { tables: &tables, row_set, weights };
                u128::from(weight) * (slice.excess() + u128::from(job.setup().backend.run(slice)))
            }
        };
        tile.band.clone().enumerate().map(of_row_set).collect()
    }
}

/// The terms of one held row set. The held columns of one table are the streamed ones of the other,
/// so the second is read by columns.
struct HeldRowTerms<'a> {
    tables: &'a [Table<'a>; 2],
    row_set: usize,
    /// For each colour's held columns. A term's weight is the lesser of its two.
    weights: [Vec<u16>; 2],
}

impl HeldRowTerms<'_> {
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

/// Sums of the products of some lines, entry by entry. For the low halves of the products and for
/// the high ones, it has the even entries' and the odd ones'.
#[derive(Clone, Copy)]
struct Products<B>([[B; 2]; 2]);

impl<B: Bits> Products<B> {
    #[inline(always)]
    fn add(&mut self, ours: B, theirs: B) {
        for ([even, odd], half) in self.0.iter_mut().zip(ours.widening_mul_u16(theirs)) {
            *even = even.wrapping_add(half.and(B::splat(0xffff)));
            *odd = odd.wrapping_add(half.shr(16));
        }
    }
}

/// The total of some products. Each entry has the lesser of its own weight and its lines'.
#[inline(always)]
fn weighted<I: Isa>(products: &Products<I::Wide>, of_lines: u32, of_entries: &Entries) -> u64 {
    let twos: &[u32; SHEET / 2] = &bytemuck::cast(*of_entries);
    let (mut sum, mut line) = (0, Line::ZERO);
    for (half, sums) in products.0.iter().enumerate() {
        for (odd, &sums) in sums.iter().enumerate() {
            line.set::<I>(sums);
            let sums: &[u32; SHEET / 2] = bytemuck::cast_ref(&line);
            let mut part = 0;
            for (&sum, &two) in sums.iter().zip(twos) {
                part += sum * of_lines.min(two >> (16 * odd) & 0xffff);
            }
            sum += u64::from(part) << (16 * half);
        }
    }
    sum
}

impl HeldRowTerms<'_> {
    /// The lines of a colour's table for the held columns of one sheet's worth, in one sheet.
    #[inline(always)]
    fn square(&self, colour: usize, held: usize, streamed: usize) -> &[Line] {
        let columns = self.weights[colour].len();
        let (first, held) = (self.row_set * columns, held * SHEET..columns.min((held + 1) * SHEET));
        bytemuck::cast_slice(
            self.tables[colour].lines(streamed, first + held.start..first + held.end),
        )
    }
}

impl Routine for HeldRowTerms<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<I: Isa>(self) -> u64 {
        let [downs, acrosses] =
            self.weights.each_ref().map(|weights| weights.len().div_ceil(SHEET));
        let (mut sum, mut padded, mut turned) = (0, [Line::ZERO; SHEET], [Line::ZERO; SHEET]);
        for (across, weights_across) in self.weights[1].chunks(SHEET).enumerate() {
            let mut by_weight =
                [Products([[I::Wide::splat(0); 2]; 2]); LoneTerms::MAX_COLUMN_WEIGHT as usize + 1];
            for (down, weights_down) in self.weights[0].chunks(SHEET).enumerate() {
                let mut theirs = self.square(1, across, down);
                if theirs.len() < SHEET {
                    // The lines that follow have no weight.
                    padded[..theirs.len()].copy_from_slice(theirs);
                    theirs = &padded;
                }
                transpose::<I::Vector>(
                    bytemuck::cast_slice(theirs),
                    bytemuck::cast_slice_mut(&mut turned),
                );

                // Squares are too short for the CPU to see the next coming.
                let next = (across * downs + down + 1) % (acrosses * downs);
                let (across_next, down_next) = (next / downs, next % downs);
                let ahead = [
                    self.square(0, down_next, across_next),
                    self.square(1, across_next, down_next),
                ];
                let (ours, mut line) = (self.square(0, down, across), 0);
                for run in weights_down.chunk_by(|a, b| a == b) {
                    let mut products = by_weight[usize::from(run[0])];
                    for _ in run {
                        ahead
                            .iter()
                            .for_each(|square| prefetch(square.as_ptr().wrapping_add(line)));
                        products.add(ours[line].get::<I>(), turned[line].get::<I>());
                        line += 1;
                    }
                    by_weight[usize::from(run[0])] = products;
                }
            }
            let mut of_entries = [0; SHEET];
            of_entries[..weights_across.len()].copy_from_slice(weights_across);
            for (weight, products) in (0..).zip(&by_weight).skip(1) {
                sum += weighted::<I>(products, weight, &of_entries);
            }
        }
        sum
    }
}

#[inline(always)]
fn transpose<V: Vector>(square: &[u16], turned: &mut [Entries]) {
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
    use crate::engine::parity::pairs::kernel::Excess;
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
                HeldRowTerms { tables: &tables, row_set: 0, weights: [vec![4; 512], vec![4; 512]] };
            let sum = slice.excess() + u128::from(backend.run(slice));
            assert_eq!(sum, 4 * ((512 * 512 - 1) * full * full + past * past));
        }
    }
}
