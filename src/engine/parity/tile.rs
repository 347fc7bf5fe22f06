//! A region's held lists, and the job that streams one odd-row set past them.
//!
//! Each colour's lists cover the region's column sets in pieces. For each piece of the first colour
//! and each of the second, the first is tallied into a table, the table is weighted, and then the
//! second is either sieved against it or tallied and multiplied with it.

use std::cell::RefCell;
use std::ops::Range;

use super::lists::{Lister, Placement};
use super::model::PairKernel;
use super::partition::{BAND, Class, Region, SPAN, Set, even_pieces, greatest_moment};
use super::quarter::Colour;
use super::sieve::{self, Leaves, Sieve};
use super::table::{Product, STRIP, Table, Weigh};
use super::tally::{self, Lanes, Tally};
use super::tree::{Batch, Meeting, Tree};
use super::{Parity, Tuning, plain};
use crate::engine::Stop;

/// A thread's memory, kept from job to job.
struct Scratch {
    listers: [Lister; 2],
    tables: [Table; 2],
    batch: Batch,
    tally: tally::Scratch,
    sieve: Box<sieve::Scratch>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch {
        listers: Default::default(),
        tables: Default::default(),
        batch: Batch::default(),
        tally: tally::Scratch::new(),
        sieve: sieve::Scratch::new(),
    });
}

/// The most bytes that a thread's scratch holds, where quarters have at most `width` columns.
pub(super) fn scratch_bytes(width: usize, tuning: &Tuning, batch: usize) -> u64 {
    const SMALL_THINGS: usize = 320 << 10;
    let sets = (1 << width).min(SPAN);
    let tables = 2 * size_of::<u16>() * tuning.table_entries.min(BAND * sets * sets);
    let batch = batch.min(sets * Lister::most_joined(width))
        * (Batch::BYTES_PER_PLACEMENT + tally::Scratch::BYTES_PER_PLACEMENT);
    2 * Lister::most_bytes(width) + (tables + batch + SMALL_THINGS) as u64
}

/// One colour's held placements for the band and some column sets.
pub(super) struct Held {
    columns: Range<usize>,
    list: List,
}

enum List {
    Empty,
    Tally(Lanes),
    Sieve(Leaves),
}

/// A region and what is needed to count in it. Colours are 0, with fewer queens, and 1.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a> {
    pub engine: &'a Parity,
    pub region: &'a Region,
    pub stop: &'a Stop,
}

impl<'a> Tile<'a> {
    fn class(&self) -> &'a Class {
        &self.engine.partition.classes[self.region.class]
    }

    fn band(&self) -> &'a [Set] {
        &self.class().rows[0][self.region.band.clone()]
    }

    /// The parity of a colour's held columns.
    pub fn axis(&self, colour: usize) -> usize {
        self.class().colours[colour].axis
    }

    /// A colour's held column sets, which are the other's streamed ones.
    fn sets(&self, colour: usize, columns: &Range<usize>) -> &'a [Set] {
        &self.class().columns[self.axis(colour)][columns.clone()]
    }

    fn kernel(&self, colour: usize) -> PairKernel {
        [PairKernel::Tally, self.engine.models[self.region.class].kernel][colour]
    }

    /// The column sets of each of a colour's held lists.
    pub fn pieces(&self, colour: usize) -> impl Iterator<Item = Range<usize>> + Clone + use<> {
        let widths = self.engine.models[self.region.class]
            .widths(self.region.band.len(), &self.engine.tuning);
        even_pieces(self.region.columns[self.axis(colour)].clone(), widths[colour])
    }

    /// The most bytes that a held cell takes.
    pub fn bytes(&self, colour: usize, placements: u32) -> u64 {
        match self.kernel(colour) {
            PairKernel::Tally => tally::bytes(placements),
            PairKernel::Sieve => sieve::bytes(placements),
        }
    }

    /// The size of each held cell of one even-row set, across the region's column sets. A cell
    /// whose terms are all zero, by weight or by moment, counts as empty.
    pub fn cell_sizes(&self, colour: usize, even_rows: Set) -> Vec<u32> {
        let (class, axis) = (self.class(), self.axis(colour));
        let quarter = &class.colours[colour].held;
        let others = self.sets(1 - colour, &self.region.columns[1 - axis]);
        let most = even_rows.moment + greatest_moment(&class.rows[1]) + greatest_moment(others);
        SCRATCH.with_borrow_mut(|Scratch { listers: [lister, _], .. }| {
            lister.start(quarter, even_rows.members);
            let size = |&set: &Set| {
                let mut size = 0;
                if class.column_weight(even_rows, axis, set) > 0
                    && most + set.moment >= class.least_moment
                    && !self.stop.is_set()
                {
                    lister.cell(quarter, set.members, &mut |placements| {
                        size += placements.len() as u32
                    });
                }
                size
            };
            self.sets(colour, &self.region.columns[axis]).iter().map(size).collect()
        })
    }

    /// Builds a held list. `size` gives [`Tile::cell_sizes`] by places on the two axes.
    pub fn hold(
        &self,
        colour: usize,
        columns: Range<usize>,
        size: impl Fn(usize, usize) -> u32,
    ) -> Held {
        let Colour { held: quarter, streamed, .. } = &self.class().colours[colour];
        let (band, sets) = (self.band(), self.sets(colour, &columns));
        let size = |row_set: usize, column_set: usize| {
            size(self.region.band.start + row_set, columns.start + column_set)
        };
        let sizes = (0..band.len())
            .flat_map(|row_set| (0..sets.len()).map(move |column_set| size(row_set, column_set)));
        let for_each_cell = |visit: &mut dyn FnMut(&mut Lister, usize, usize)| {
            SCRATCH.with_borrow_mut(|Scratch { listers: [lister, _], .. }| {
                for (row_set, rows) in band.iter().enumerate() {
                    lister.start(quarter, rows.members);
                    let cells = (0..sets.len()).filter(|&column_set| size(row_set, column_set) > 0);
                    cells
                        .take_while(|_| !self.stop.is_set())
                        .for_each(|column_set| visit(lister, row_set, column_set));
                }
            })
        };
        let diagonals = |placement: &Placement| placement.diagonals;
        let list = match self.kernel(colour) {
            _ if sizes.clone().all(|size| size == 0) => List::Empty,
            PairKernel::Tally => {
                let mut builder = tally::Builder::new(sizes, self.engine.tuning.least_blocks);
                for_each_cell(&mut |lister, row_set, column_set| {
                    builder.cell(column_set * band.len() + row_set, |list| {
                        lister.cell(quarter, sets[column_set].members, &mut |found| {
                            list.extend(found.iter().map(diagonals))
                        });
                    });
                });
                List::Tally(builder.finish(streamed, self.engine.backend, self.stop))
            }
            PairKernel::Sieve => {
                let mut builder = sieve::Builder::new(sizes);
                for_each_cell(&mut |lister, row_set, column_set| {
                    let place = row_set * sets.len().next_multiple_of(STRIP) + column_set;
                    lister.cell(quarter, sets[column_set].members, &mut |found| {
                        builder.extend(place, found.iter().map(diagonals))
                    });
                });
                List::Sieve(builder.finish(streamed, self.engine.backend, self.stop))
            }
        };
        Held { columns, list }
    }

    /// The weighted sum of the terms of one odd-row set. It is meaningless once `stop` is set.
    pub fn count(&self, held: [&[&Held]; 2], odd_rows: usize, batch: usize) -> u128 {
        let class = self.class();
        let odd = class.rows[1][odd_rows];
        SCRATCH.with_borrow_mut(|scratch| {
            scratch.batch.reserve(batch);
            for (lister, colour) in scratch.listers.iter_mut().zip(&class.colours) {
                lister.start(&colour.streamed, odd.members);
            }
            let row_weights: Vec<u16> =
                self.band().iter().map(|&even| class.row_weight(even, odd)).collect();
            let pairs = held[1]
                .iter()
                .flat_map(|second| held[0].iter().map(move |first| [*first, *second]));
            let pairs = pairs.take_while(|_| !self.stop.is_set());
            pairs
                .map(|held| {
                    Pass { tile: *self, held, odd_rows, row_weights: &row_weights, batch }
                        .count(scratch)
                })
                .sum()
        })
    }
}

/// The terms of one odd-row set with one held list of each colour.
struct Pass<'a> {
    tile: Tile<'a>,
    held: [&'a Held; 2],
    odd_rows: usize,
    /// One for each row set of the band.
    row_weights: &'a [u16],
    batch: usize,
}

impl Pass<'_> {
    fn sets(&self, colour: usize) -> &[Set] {
        self.tile.sets(colour, &self.held[colour].columns)
    }

    /// By how much the terms with the greatest moments pass the least that a solution has.
    fn spare_moment(&self) -> Option<u32> {
        let class = self.tile.class();
        let greatest: u32 =
            [self.tile.band(), self.sets(0), self.sets(1)].map(greatest_moment).iter().sum();
        (greatest + class.rows[1][self.odd_rows].moment).checked_sub(class.least_moment)
    }

    fn count(&self, scratch: &mut Scratch) -> u128 {
        let (List::Tally(first), List::Tally(_) | List::Sieve(_)) =
            (&self.held[0].list, &self.held[1].list)
        else {
            return 0;
        };
        if self.spare_moment().is_none() || !self.tally(0, first, scratch) {
            return 0;
        }
        // Tables hold more when the factor that all the weights share stays out of them.
        let common =
            self.row_weights.iter().copied().filter(|&weight| weight > 0).min().unwrap_or(1);
        let set_aside = self.weigh(&mut scratch.tables[0], common);
        let tabled = match &self.held[1].list {
            List::Sieve(leaves) => self.sieve(leaves, scratch),
            List::Tally(lanes) if self.tally(1, lanes, scratch) => self.multiply(&scratch.tables),
            _ => 0,
        };
        set_aside + u128::from(common) * tabled
    }

    /// Lists a colour's streamed placements, and takes them down a tree in batches. Tells whether
    /// there were any.
    fn stream(
        &self,
        colour: usize,
        tree: &Tree,
        (lister, batch): (&mut Lister, &mut Batch),
        encode: impl Fn(u64) -> u128,
        mut visit: impl FnMut(Meeting),
    ) -> bool {
        let Tile { engine, stop, .. } = self.tile;
        let sets = self.sets(1 - colour);
        let least = greatest_moment(sets).saturating_sub(self.spare_moment().unwrap_or(0));
        let mut any = false;
        for (cell, set) in (0..).zip(sets).filter(|(_, set)| set.moment >= least && !stop.is_set())
        {
            lister.cell(
                &self.tile.class().colours[colour].streamed,
                set.members,
                &mut |mut found| {
                    while !found.is_empty() {
                        if batch.len() == self.batch {
                            batch.walk(tree, engine.backend, stop, &mut visit);
                        }
                        let (now, later) =
                            found.split_at(found.len().min(self.batch - batch.len()));
                        batch.extend(now, cell, &encode);
                        (found, any) = (later, true);
                    }
                },
            );
        }
        batch.walk(tree, engine.backend, stop, visit);
        any
    }

    /// Fills a colour's table, and tells whether it may hold anything.
    fn tally(&self, colour: usize, held: &Lanes, scratch: &mut Scratch) -> bool {
        let Scratch { listers, tables, batch, tally, .. } = scratch;
        let (table, band) = (&mut tables[colour], self.row_weights.len());
        table.reset(band, self.sets(colour).len(), self.sets(1 - colour).len());
        let (streamed, rows) =
            (&self.tile.class().colours[colour].streamed, listers[colour].rows().to_vec());
        if rows.is_empty() {
            // With no queen to attack, even the fillers would fit. This needs a board below 6 × 6.
            let used = self.sets(colour).len() * band * table.stride();
            table.entries_mut()[..used].fill(u16::MAX);
            return true;
        }
        let encode = |columns| tally::encode(columns, streamed.width);
        self.stream(colour, &held.tree, (&mut listers[colour], batch), encode, |meeting| {
            self.tile.engine.backend.run(Tally {
                held,
                meeting,
                streamed,
                rows: &rows,
                table,
                scratch: tally,
            });
        })
    }

    /// The term at a place in a colour's table, and its weight. Padding has none.
    fn term(&self, colour: usize, table: &Table, place: usize) -> Option<(plain::Term, u128)> {
        let (row, band) = (place / table.stride(), self.row_weights.len());
        let mut columns = [0; 2];
        columns[self.tile.axis(colour)] = self.held[colour].columns.clone().nth(row / band)?;
        columns[self.tile.axis(1 - colour)] =
            self.held[1 - colour].columns.clone().nth(place % table.stride())?;
        let (term, weight) = self
            .tile
            .class()
            .term([self.tile.region.band.start + row % band, self.odd_rows], columns);
        (weight > 0 && !self.tile.stop.is_set()).then_some((term, weight))
    }

    /// Folds the weights, over `common`, into the first table. Gives the weighted sum of the terms
    /// that did not fit.
    fn weigh(&self, table: &mut Table, common: u16) -> u128 {
        let (class, band) = (self.tile.class(), self.tile.band());
        let mut row_weights = vec![0; self.sets(0).len() * band.len()];
        let mut entry_weights = vec![0; band.len() * table.stride()];
        for (row_set, (&rows, &weight)) in band.iter().zip(self.row_weights).enumerate() {
            let (factor, axis) = (weight / common, self.tile.axis(0));
            for (slot, &set) in
                row_weights[row_set..].iter_mut().step_by(band.len()).zip(self.sets(0))
            {
                *slot = factor * class.column_weight(rows, axis, set);
            }
            for (slot, &set) in
                entry_weights[row_set * table.stride()..].iter_mut().zip(self.sets(1))
            {
                *slot = factor * class.column_weight(rows, 1 - axis, set);
            }
        }
        let greatest = row_weights
            .iter()
            .max()
            .min(entry_weights.iter().max())
            .map_or(1, |&weight| weight.max(1));
        let ceiling = self.tile.engine.tuning.ceiling.min(u16::MAX / greatest);
        let aside = self.tile.engine.backend.run(Weigh {
            table,
            row_weights: &row_weights,
            entry_weights: &entry_weights,
            ceiling,
        });
        let terms = aside.into_iter().filter_map(|place| self.term(0, table, place));
        terms
            .map(|(term, weight)| {
                weight * plain::ways(&class.colours[0], term) * plain::ways(&class.colours[1], term)
            })
            .sum()
    }

    fn sieve(&self, held: &Leaves, scratch: &mut Scratch) -> u128 {
        let Scratch { listers: [_, lister], tables: [table, _], batch, sieve, .. } = scratch;
        let cell_entries = self.row_weights.len() * table.stride();
        let (streamed, rows) = (&self.tile.class().colours[1].streamed, lister.rows().to_vec());
        let mut total = 0;
        self.stream(1, &held.tree, (lister, batch), sieve::encode, |meeting| {
            let sieve =
                Sieve { held, meeting, streamed, rows: &rows, table, cell_entries, scratch: sieve };
            total += self.tile.engine.backend.run(sieve);
        });
        total
    }

    fn multiply(&self, [first, second]: &[Table; 2]) -> u128 {
        let Parity { backend, tuning, .. } = self.tile.engine;
        let band = self.row_weights.len();
        let (mut total, greatest) = backend.run(Product { first, second, band });
        if greatest > tuning.ceiling {
            for (place, &counted) in
                second.entries().iter().enumerate().filter(|&(_, &entry)| entry > tuning.ceiling)
            {
                let Some((term, _)) = self.term(1, second, place) else { continue };
                let (row, entry) = (place / second.stride(), place % second.stride());
                let weight = u128::from(
                    first.entries()[(entry * band + row % band) * first.stride() + row / band],
                );
                total = total + weight * plain::ways(&self.tile.class().colours[1], term)
                    - weight * u128::from(counted);
            }
        }
        total
    }
}
