//! The product for partition 2, in which each table entry serves several terms.
//!
//! A term is a *pattern* of rows and a pattern of columns. Each pattern gives each colour a slid
//! set of lines, so it is a pair of places in the two colours' tables. All the first colour's tables
//! are filled first. Then, for each row shape of the second colour, the first's entries are *mixed*:
//! added up over the row patterns that share it. One pass over the column patterns does the rest.

mod multiply;
mod patterns;
mod side;

use multiply::{Multiply, ShapeRow};
use patterns::{ColumnPatterns, RowPattern, row_patterns};
use side::{Side, TablePair, layout};

use super::{Extent, Multiplier};
use crate::engine::Costs;
use crate::engine::parity::pairs::blocking::nest::{NestScratch, Pairing};
use crate::engine::parity::pairs::kernel::Table;
use crate::engine::parity::pairs::sum::shapes::Shapes;
use crate::engine::parity::pairs::sum::{Axes, Axis};
use crate::simd::Line;

/// The most lines that one row shape of a colour has, in its two tables.
fn row_lines(class: &Shapes, colour: usize, extent: Extent) -> usize {
    let mut lines = 0;
    for parity in 0..2 {
        let sets = |axis| class.most_lines(colour, layout(0, parity), axis);
        let held = extent.columns[colour] * sets(Axis::HeldColumns);
        let streamed = extent.columns[1 - colour] * sets(Axis::StreamedColumns);
        lines += Table::lines_for(held, streamed);
    }
    lines
}

impl Multiplier for Shapes {
    /// All the first colour's tables, and the second's for one streamed row set.
    fn table_lines(&self, extent: Extent) -> usize {
        let row_sets = |colour, parity, axis| self.most_lines(colour, layout(parity, 0), axis);
        let mut first_shapes = 0;
        for parity in 0..2 {
            first_shapes +=
                row_sets(0, parity, Axis::HeldRows) * row_sets(0, parity, Axis::StreamedRows);
        }
        // Odd rows have the more sets.
        let second_shapes = row_sets(1, 1, Axis::HeldRows);
        extent.band
            * (first_shapes * row_lines(self, 0, extent)
                + second_shapes * row_lines(self, 1, extent))
    }

    fn extra_bytes(&self, extent: Extent) -> u64 {
        /// For each γ and δ: their places, their range of patterns, and their weights.
        const EACH_PAIR: usize = 64;
        let patterns = self.words.most_patterns();
        let pairs = extent.columns[0] * extent.columns[1];
        let column_patterns = pairs * (patterns * size_of::<[u32; 2]>() + EACH_PAIR);
        // Their vector may have grown to twice their number.
        let row_patterns = 2 * extent.band * patterns * size_of::<RowPattern>();
        // The entries of a mixed row are twice as wide as a table's.
        let rows =
            (2 * row_lines(self, 0, extent) + row_lines(self, 1, extent)) * size_of::<Line>();
        // Sixteen `AxisSets`, each with two bytes for every other word.
        let sets = 16 << self.words.width;
        (column_patterns + row_patterns + rows + sets) as u64
    }

    fn nanoseconds(&self, costs: &Costs) -> f64 {
        let row_shapes = 2 * self.most_lines(1, 0, Axis::HeldRows) * self.words.width;
        costs.product_pattern * (row_shapes * self.words.most_patterns()) as f64
    }

    fn sums(&self, job: &Pairing, scratch: &mut NestScratch, mut memory: &mut [Line]) -> Vec<u128> {
        let band = &job.tile.band;
        let mut sums = vec![0; band.len()];
        if job.is_empty() {
            return sums;
        }
        let sides = [0, 1].map(|colour| Side::new(self, colour, job));
        let all_rows = row_patterns(self, job, &sides);
        let columns = ColumnPatterns::new(self, job, &sides);
        let weights: Vec<Vec<u16>> =
            band.clone().map(|alpha| columns.weights(self, alpha, job.rows)).collect();

        let mut first: [Vec<TablePair>; 2] = Default::default();
        for (parity, tables) in first.iter_mut().enumerate() {
            for set in 0..sides[0].streamed_rows[parity].len() {
                tables.push(sides[0].fill(parity, set, scratch, &mut memory));
            }
        }

        let (mut mixed, mut counts) = (ShapeRow::default(), ShapeRow::default());
        for sharing_tables in all_rows.chunk_by(|a, b| a.second.shares_tables_with(b.second)) {
            // Each pair of the second colour's tables takes the same lines.
            let mut rest = &mut *memory;
            let shape = sharing_tables[0].second;
            let second = sides[1].fill(shape.parity, shape.streamed, scratch, &mut rest);
            for rows in sharing_tables.chunk_by(|a, b| a.second == b.second) {
                if job.setup().stop.is_set() {
                    break;
                }
                let place = rows[0].alpha - band.start;
                sums[place] += job.setup().backend.run(Multiply {
                    sides: &sides,
                    rows,
                    first: &first,
                    second: &second,
                    columns: &columns,
                    weights: &weights[place],
                    mixed: &mut mixed,
                    counts: &mut counts,
                });
            }
        }
        sums
    }
}
