//! The loop nest. Each loop is labelled with what it keeps close at hand.
//!
//! ```text
//! for each wave of panels                  schedule   enough jobs for every thread
//!   for each round of their tiles          round      held lists: in memory, shared by all
//!     for each streamed row place          ─┐
//!       for each piece of each colour      ─┘ a job   tables: the thread's own
//!         for each table that is needed    product    one for each colour, or one for each shape
//!           for each batch of its sheets   here       their sums: in the L2 or L3 cache
//!             for each leaf of the list    kernel     a block and its ANDs: in the L1 cache
//!               for each streamed placement that reaches the leaf
//!                 test it against 512 held ones, and add the pairs to the table
//!         multiply the colours' tables, with weights  product
//! ```

use std::cell::RefCell;

use super::held::{Form, Held};
use super::setup::Setup;
use crate::engine::parity::pairs::kernel::{self, Excess, List, Lister, SHEET, Table};
use crate::engine::parity::pairs::sum::{Axes, Axis, Chosen, Tile, pieces};
use crate::engine::parity::plain;
use crate::platform::Pages;
use crate::simd::Line;

/// A thread's memory for filling tables.
#[derive(Default)]
pub struct NestScratch {
    lister: Lister,
    kernels: kernel::Scratch,
}

thread_local! {
    static SCRATCH: RefCell<(NestScratch, Pages<Line>)> = RefCell::default();
}

/// Lends out this thread's scratch, and room for tables of this many lines in all.
pub fn with_scratch<T>(lines: usize, run: impl FnOnce(&mut NestScratch, &mut [Line]) -> T) -> T {
    SCRATCH.with_borrow_mut(|(scratch, tables)| {
        tables.make_room(lines);
        run(scratch, tables)
    })
}

/// One row set with some column sets. Those that are left out count as empty.
pub struct Streamed {
    pub rows: u32,
    pub columns: Vec<Option<u32>>,
}

impl Streamed {
    /// The cells of a tile for one of the row sets of a streamed row place.
    pub fn new(
        class: &dyn Axes,
        colour: usize,
        layout: usize,
        tile: &Tile,
        place: usize,
        rows: u32,
    ) -> Streamed {
        let (places, wanted) =
            (&tile.columns[1 - colour], class.wanted_streamed(colour, tile, place));
        let columns = class.lines(colour, layout, Axis::StreamedColumns, places.clone());
        let columns =
            columns.iter().map(|lines| wanted[lines.place - places.start].then_some(lines.set));
        Streamed { rows, columns: columns.collect() }
    }
}

impl Setup<'_> {
    /// Counts the pairs of each held cell and each streamed one, into a table that is taken from
    /// `memory`. The kernel's spare lines must follow. The table is meaningless once the stop flag
    /// is set.
    pub fn fill<'m>(
        &self,
        held: &Held,
        streamed: &Streamed,
        scratch: &mut NestScratch,
        memory: &mut &'m mut [Line],
    ) -> Table<'m> {
        let cells = &held.cells;
        let mut table = Table::new(memory, cells.len(), streamed.columns.len());
        let doubtful: Vec<[usize; 2]> = if self.queens == 0 {
            // With no queen to attack, even the fillers would fit. This needs a board below 6 × 6.
            (0..cells.len())
                .flat_map(|held| (0..streamed.columns.len()).map(move |cell| [held, cell]))
                .collect()
        } else {
            let most_pairs = match &held.form {
                Form::Empty => 0,
                Form::Packed { list, largest_cell } => {
                    let largest = self.stream(&**list, streamed, scratch, &mut table, memory);
                    largest_cell.saturating_mul(largest)
                }
                Form::Loose(most) => {
                    cells.pack_in_parts(self, *most, |list| {
                        self.stream(list, streamed, scratch, &mut table, memory);
                    });
                    usize::MAX
                }
            };
            // Small cells cannot reach the ceiling, and the scan is a good part of their time.
            if most_pairs < self.tuning.ceiling.into() {
                return table;
            }
            self.backend.run(table.reaching(self.tuning.ceiling))
        };
        for [held, cell] in doubtful.into_iter().take_while(|_| !self.stop.is_set()) {
            let Some(columns) = streamed.columns[cell].filter(|_| cells.wanted[held]) else {
                continue;
            };
            let (row, column) = (held / cells.columns.len(), held % cells.columns.len());
            let ways = plain::ways(
                self.layout,
                [cells.rows[row], streamed.rows],
                [cells.columns[column], columns],
            );
            let entry = u64::from(table.entry(held, cell));
            let amount =
                ways.checked_sub(entry).expect("an entry is never more than its plain count");
            table.excess.push(Excess { held, streamed: cell, amount });
        }
        table
    }

    /// Takes the streamed cells past one list, a batch at a time. Gives the size of the largest.
    fn stream(
        &self,
        list: &dyn List,
        streamed: &Streamed,
        scratch: &mut NestScratch,
        table: &mut Table,
        spare: &mut [Line],
    ) -> usize {
        let (NestScratch { lister, kernels }, target) = (scratch, self.target());
        lister.start(self.backend, target.quarter, streamed.rows);
        let rows = lister.rows().to_vec();
        list.open(kernels, self.batch);
        let sheets = streamed.columns.len().div_ceil(SHEET);
        let mut largest_cell = 0;
        for sheets in pieces(0..sheets, self.sheets_per_batch(sheets)) {
            let cells = streamed.columns[sheets.start * SHEET..].iter().take(sheets.len() * SHEET);
            let mut room = self.batch;
            for (cell, columns) in cells.enumerate().take_while(|_| !self.stop.is_set()) {
                let Some(columns) = *columns else { continue };
                let mut size = 0;
                lister.placements(self.backend, target.quarter, columns, |mut found| {
                    size += found.len();
                    while !found.is_empty() {
                        if room == 0 {
                            list.flush(
                                kernels,
                                &target,
                                &rows,
                                table.sheets(sheets.clone(), spare),
                            );
                            room = self.batch;
                        }
                        let now = found.take(room);
                        room -= now.len();
                        list.push(kernels, cell, now);
                    }
                });
                largest_cell = largest_cell.max(size);
            }
            if room < self.batch {
                list.flush(kernels, &target, &rows, table.sheets(sheets, spare));
            }
        }
        largest_cell
    }
}

/// What one job counts: one streamed row place, with one piece of each colour's columns.
pub struct Pairing<'a> {
    pub tile: Tile,
    pub rows: usize,
    /// For each colour and each of its layouts.
    pub lists: [Vec<(Setup<'a>, &'a Held)>; 2],
    /// For an audit: the tables are filled as ever, but only these terms are summed.
    pub only: Option<&'a [Chosen]>,
}

impl Pairing<'_> {
    pub fn setup(&self) -> &Setup<'_> {
        &self.lists[0][0].0
    }

    /// Whether the terms that pass a test are to be summed.
    pub fn takes(&self, test: impl Fn(&Chosen) -> bool) -> bool {
        self.only.is_none_or(|only| only.iter().any(test))
    }

    /// Whether a colour has no held placement at all.
    pub fn is_empty(&self) -> bool {
        self.lists
            .iter()
            .any(|lists| lists.iter().all(|(_, held)| matches!(held.form, Form::Empty)))
    }
}
