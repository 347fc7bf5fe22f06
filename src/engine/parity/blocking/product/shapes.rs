//! The product for partition 2, in which each table entry serves several terms.
//!
//! A term is a *pattern* of rows and a pattern of columns. Each pattern gives each colour a slid
//! set of lines, so it is a pair of places in the two colours' tables. All the first colour's tables
//! are filled first. Then, for each row shape of the second colour, the first's entries are *mixed*:
//! added up over the row patterns that share it. One pass over the column patterns does the rest.
//!
//! # Widths
//!
//! A mixed entry is the sum of at most 32 entries of 16 bits, in a `u32`. A product is then below
//! 2^37, and the at most 2^9 patterns of two necklaces are added in a `u64`. All else is `u128`.
//! What an entry leaves out is never mixed; it is multiplied apart.

use std::ops::Range;

use super::{Extent, Product};
use crate::engine::parity::blocking::nest::{Job, Scratch, Streamed};
use crate::engine::parity::kernel::{SHEET, Table};
use crate::engine::parity::sum::shapes::Shapes;
use crate::engine::parity::sum::{Axis, Class, Lines, Pattern};
use crate::simd::{Isa, Line, Routine};

impl Product for Shapes {
    fn table_lines(&self, extent: Extent) -> usize {
        let of_rows = |colour: usize, parity: usize| {
            extent.band
                * self.most_lines(colour, 2 * parity, Axis::HeldRows)
                * row_lines(self, colour, extent)
        };
        let first =
            |parity| of_rows(0, parity) * self.most_lines(0, 2 * parity, Axis::StreamedRows);
        first(0) + first(1) + of_rows(1, 1)
    }

    fn other_bytes(&self, extent: Extent) -> u64 {
        let patterns = 2 * self.words.width.pow(2);
        let columns =
            extent.columns[0] * extent.columns[1] * (patterns * size_of::<[u32; 2]>() + 64);
        let rows =
            (2 * row_lines(self, 0, extent) + row_lines(self, 1, extent)) * size_of::<Line>();
        (columns
            + rows
            + (16 << self.words.width)
            + 2 * extent.band * patterns * size_of::<RowPattern>()) as u64
    }

    fn nanoseconds(&self) -> f64 {
        let shapes = 2 * self.most_lines(1, 0, Axis::HeldRows) * self.words.width;
        1.0 * (shapes * 2 * self.words.width.pow(2)) as f64
    }

    fn sums(&self, job: &Job, scratch: &mut Scratch, mut memory: &mut [Line]) -> Vec<u128> {
        let mut sums = vec![0; job.tile.band.len()];
        if job.is_empty() {
            return sums;
        }
        let sides = [0, 1].map(|colour| Side::new(self, colour, job));
        let (rows, columns) =
            (row_patterns(self, job, &sides), ColumnPatterns::new(self, job, &sides));
        let weights: Vec<Vec<u16>> =
            job.tile.band.clone().map(|alpha| columns.weights(self, alpha, job.rows)).collect();

        let first: [Vec<[Table; 2]>; 2] = [0, 1].map(|parity| {
            let sets = 0..sides[0].streamed_rows[parity].len();
            sets.map(|set| sides[0].fill(parity, set, scratch, &mut memory)).collect()
        });
        let (mut mixed, mut counts) = (Row::default(), Row::default());
        for of_tables in rows.chunk_by(|a, b| a.second.tables == b.second.tables) {
            let (parity, set) = of_tables[0].second.tables;
            let second = sides[1].fill(parity, set, scratch, &mut &mut *memory);
            let shapes = of_tables.chunk_by(|a, b| a.second == b.second);
            for of_shape in shapes.take_while(|_| !job.setup().stop.is_set()) {
                #[cfg(test)]
                let of_shape = match job.setup().tuning.fault {
                    Some(crate::engine::Fault::Mixing) if of_shape.len() > 1 => &of_shape[1..],
                    _ => of_shape,
                };
                let sources = of_shape.iter().map(|pattern| {
                    let RowShape { tables: (parity, set), held } = pattern.first;
                    (&first[parity][set], held)
                });
                let alpha = of_shape[0].alpha - job.tile.band.start;
                sums[alpha] += job.setup().backend.run(Multiply {
                    sides: &sides,
                    first: sources,
                    second: (&second, of_shape[0].second.held),
                    columns: &columns,
                    weights: &weights[alpha],
                    rows: (&mut mixed, &mut counts),
                });
            }
        }
        sums
    }
}

/// The most lines that one row shape of a colour has, in its two tables.
fn row_lines(class: &Shapes, colour: usize, extent: Extent) -> usize {
    let lines = |layout| {
        let held = extent.columns[colour] * class.most_lines(colour, layout, Axis::HeldColumns);
        Table::lines_for(
            held,
            extent.columns[1 - colour] * class.most_lines(colour, layout, Axis::StreamedColumns),
        )
    };
    lines(0) + lines(1)
}

/// One colour's line sets in a job, by the parity of its held rows or of its held columns.
struct Side<'a> {
    class: &'a Shapes,
    job: &'a Job<'a>,
    colour: usize,
    held_rows: [Sets; 2],
    streamed_rows: [Sets; 2],
    held_columns: [Sets; 2],
    streamed_columns: [Sets; 2],
}

/// The line sets of an axis, and where each is among them.
struct Sets {
    sets: Vec<u32>,
    /// By a set over 2. Sets have equally many members, so no two differ in their lowest bit alone.
    places: Vec<u16>,
}

impl Sets {
    fn new(width: usize, lines: Vec<Lines>) -> Sets {
        let mut places = vec![0; 1 << (width - 1)];
        (0..).zip(&lines).for_each(|(place, lines)| places[lines.set as usize / 2] = place);
        Sets { sets: lines.iter().map(|lines| lines.set).collect(), places }
    }

    fn len(&self) -> usize {
        self.sets.len()
    }

    #[inline]
    fn find(&self, set: u32) -> usize {
        let place = self.places[set as usize / 2].into();
        debug_assert_eq!(self.sets[place], set, "every shape is listed");
        place
    }
}

impl<'a> Side<'a> {
    fn new(class: &'a Shapes, colour: usize, job: &'a Job) -> Side<'a> {
        let lines = |step: usize, axis, places: &Range<usize>| {
            [0, 1].map(|parity| {
                Sets::new(
                    class.words.width,
                    class.lines(colour, step * parity, axis, places.clone()),
                )
            })
        };
        Side {
            class,
            job,
            colour,
            held_rows: lines(2, Axis::HeldRows, &job.tile.band),
            streamed_rows: lines(2, Axis::StreamedRows, &(job.rows..job.rows + 1)),
            held_columns: lines(1, Axis::HeldColumns, &job.tile.columns[colour]),
            streamed_columns: lines(1, Axis::StreamedColumns, &job.tile.columns[1 - colour]),
        }
    }

    /// The tables of one streamed row set: one for each parity of the held columns.
    fn fill<'m>(
        &self,
        parity: usize,
        set: usize,
        scratch: &mut Scratch,
        memory: &mut &'m mut [Line],
    ) -> [Table<'m>; 2] {
        let Side { class, job, colour, .. } = *self;
        [2 * parity, 2 * parity + 1].map(|layout| {
            let (rows, (setup, held)) =
                (self.streamed_rows[parity].sets[set], &job.lists[colour][layout]);
            setup.fill(
                held,
                &Streamed::new(class, colour, layout, &job.tile, job.rows, rows),
                scratch,
                memory,
            )
        })
    }

    /// The lines that one row shape has in one of its tables.
    fn row_lines(&self, parity: usize) -> usize {
        Table::lines_for(self.held_columns[parity].len(), self.streamed_columns[parity].len())
    }

    /// The place in a [`Row`] of a held and a streamed column set.
    fn place(&self, parity: usize, held: usize, streamed: usize) -> u32 {
        let line =
            parity * self.row_lines(0) + streamed / SHEET * self.held_columns[parity].len() + held;
        (line * SHEET + streamed % SHEET) as u32
    }
}

/// Where a colour's counts for some rows are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RowShape {
    /// The parity of the held rows, and the streamed row set.
    tables: (usize, usize),
    held: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RowPattern {
    second: RowShape,
    first: RowShape,
    alpha: usize,
}

/// Every row pattern with a weight, sorted by the second colour's shape.
fn row_patterns(class: &Shapes, job: &Job, sides: &[Side; 2]) -> Vec<RowPattern> {
    let mut patterns = Vec::new();
    for alpha in job.tile.band.clone().filter(|&alpha| class.row_weight([alpha, job.rows]) > 0) {
        let shape = |side: &Side, Pattern { parity, words }| RowShape {
            tables: (parity, side.streamed_rows[parity].find(words[1])),
            held: side.held_rows[parity].find(words[0]),
        };
        let is_taken = |&pattern: &Pattern| {
            job.takes(|chosen| (chosen.band, chosen.patterns[0]) == (alpha, pattern))
        };
        for pattern in class.words.patterns(class.row_necklaces([alpha, job.rows])).filter(is_taken)
        {
            let [first, second] = class.words.shapes(pattern);
            patterns.push(RowPattern {
                second: shape(&sides[1], second),
                first: shape(&sides[0], first),
                alpha,
            });
        }
    }
    patterns.sort_unstable();
    patterns
}

struct ColumnPatterns {
    /// Each pattern's place in the first colour's [`Row`], and in the second's.
    places: Vec<[u32; 2]>,
    /// Each γ and δ, and their patterns.
    necklaces: Vec<([usize; 2], Range<usize>)>,
}

impl ColumnPatterns {
    fn new(class: &Shapes, job: &Job, sides: &[Side; 2]) -> ColumnPatterns {
        let tile = &job.tile;
        let pairs = tile.columns[0].len() * tile.columns[1].len();
        let mut places = Vec::with_capacity(pairs * 2 * class.words.width.pow(2));
        let mut necklaces = Vec::with_capacity(pairs);
        for gamma in tile.columns[0].clone() {
            for delta in tile.columns[1].clone() {
                // The first colour holds the columns of γ, and the second those of δ.
                let place = |colour: usize, Pattern { parity, words }| {
                    let (side, parity) = (&sides[colour], parity ^ colour);
                    let held = side.held_columns[parity].find(words[colour]);
                    side.place(parity, held, side.streamed_columns[parity].find(words[1 - colour]))
                };
                let (start, patterns) =
                    (places.len(), class.words.patterns(class.column_necklaces([gamma, delta])));
                let is_taken = |&pattern: &Pattern| {
                    job.takes(|chosen| {
                        (chosen.columns, chosen.patterns[1]) == ([gamma, delta], pattern)
                    })
                };
                let shapes = patterns.filter(is_taken).map(|pattern| class.words.shapes(pattern));
                shapes.for_each(|[first, second]| places.push([place(0, first), place(1, second)]));
                necklaces.push(([gamma, delta], start..places.len()));
            }
        }
        ColumnPatterns { places, necklaces }
    }

    /// The weight of each γ and δ, with these α and β.
    fn weights(&self, class: &Shapes, alpha: usize, beta: usize) -> Vec<u16> {
        let weight = class.row_weight([alpha, beta]);
        self.necklaces
            .iter()
            .map(|&(columns, _)| weight * class.column_weight(alpha, columns))
            .collect()
    }
}

/// The counts of one row shape, or the sum of a few, for every column shape.
#[derive(Default)]
struct Row<T> {
    lines: Vec<[T; SHEET]>,
    /// What the entries leave out, by place.
    excess: Vec<(u32, u64)>,
}

impl<T: Copy + Default + From<u16> + std::ops::Add<Output = T>> Row<T> {
    #[inline(always)]
    fn clear(&mut self, side: &Side) {
        self.lines.clear();
        self.lines.resize(side.row_lines(0) + side.row_lines(1), [T::default(); SHEET]);
        self.excess.clear();
    }

    #[inline(always)]
    fn add(&mut self, side: &Side, tables: &[Table; 2], held_rows: usize) {
        let mut sums = self.lines.iter_mut();
        for (parity, table) in tables.iter().enumerate() {
            let columns = side.held_columns[parity].len();
            let cells = held_rows * columns..(held_rows + 1) * columns;
            for sheet in 0..side.streamed_columns[parity].len().div_ceil(SHEET) {
                for (line, sums) in table.lines(sheet, cells.clone()).iter().zip(&mut sums) {
                    *sums = std::array::from_fn(|lane| sums[lane] + line[lane].into());
                }
            }
            for excess in table.excess.iter().filter(|excess| cells.contains(&excess.held)) {
                self.excess.push((
                    side.place(parity, excess.held % columns, excess.streamed),
                    excess.amount,
                ));
            }
        }
    }
}

impl<T: Copy + Into<u128>> Row<T> {
    fn entry(&self, place: u32) -> u128 {
        self.lines.as_flattened()[place as usize].into()
    }

    fn count(&self, place: u32) -> u128 {
        let excess = self.excess.iter().filter(|excess| excess.0 == place);
        self.entry(place) + excess.map(|excess| u128::from(excess.1)).sum::<u128>()
    }
}

/// The weighted sum of the terms with one row shape of the second colour.
struct Multiply<'a, Sources> {
    sides: &'a [Side<'a>; 2],
    /// The tables and the held row set of each row shape of the first colour that it meets.
    first: Sources,
    second: (&'a [Table<'a>; 2], usize),
    columns: &'a ColumnPatterns,
    weights: &'a [u16],
    rows: (&'a mut Row<u32>, &'a mut Row<u16>),
}

impl<'a, Sources: Iterator<Item = (&'a [Table<'a>; 2], usize)>> Routine for Multiply<'a, Sources> {
    type Output = u128;

    #[inline(always)]
    fn run<I: Isa>(self) -> u128 {
        let (mixed, counts) = self.rows;
        counts.clear(&self.sides[1]);
        counts.add(&self.sides[1], self.second.0, self.second.1);
        if counts.lines.as_flattened().iter().fold(0, |any, &entry| any | entry) == 0 {
            return 0;
        }
        mixed.clear(&self.sides[0]);
        for (tables, held_rows) in self.first {
            mixed.add(&self.sides[0], tables, held_rows);
        }
        let necklaces =
            self.columns.necklaces.iter().zip(self.weights).filter(|&(_, &weight)| weight > 0);
        necklaces
            .map(|((_, patterns), &weight)| {
                u128::from(weight) * dot(mixed, counts, &self.columns.places[patterns.clone()])
            })
            .sum()
    }
}

/// The sum of the products of some column patterns: those of two necklaces, at most.
#[inline(never)]
fn dot(mixed: &Row<u32>, counts: &Row<u16>, patterns: &[[u32; 2]]) -> u128 {
    if !mixed.excess.is_empty() || !counts.excess.is_empty() {
        return patterns
            .iter()
            .map(|&[first, second]| mixed.count(first) * counts.count(second))
            .sum();
    }
    let (mixed, counts) = (mixed.lines.as_flattened(), counts.lines.as_flattened());
    let product = |&[first, second]: &[u32; 2]| {
        u64::from(mixed[first as usize]) * u64::from(counts[second as usize])
    };
    patterns.iter().map(product).sum::<u64>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fullest_rows_do_not_overflow() {
        // Rotations that leave one colour's shape alone: at most one for each line of the board.
        let most = crate::MAX_SIZE as u32 * u32::from(u16::MAX);
        let mut mixed = Row { lines: vec![[most; SHEET]], excess: Vec::new() };
        let mut counts = Row { lines: vec![[u16::MAX; SHEET]], excess: Vec::new() };
        let patterns = [[3, 4]; 2 * 16 * 16];
        let (first, second) = (u128::from(most), u128::from(u16::MAX));
        assert_eq!(dot(&mixed, &counts, &patterns), 512 * first * second);
        mixed.excess = vec![(3, 1 << 40), (3, 1 << 40), (5, 1)];
        counts.excess = vec![(4, 1 << 50)];
        assert_eq!(
            dot(&mixed, &counts, &patterns),
            512 * (first + (1 << 41)) * (second + (1 << 50))
        );
    }
}
