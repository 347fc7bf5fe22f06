//! Lists held cells, and has a kernel pack them.

use std::cell::RefCell;
use std::sync::Mutex;

use super::setup::Setup;
use crate::engine::Job;
use crate::engine::parity::pairs::kernel::{
    BLOCK, Block, FILLER, List, Listed, Lister, MAX_CELL_MULTIPLE, MAX_HELD_CELLS, Segment, Spread,
};
use crate::platform::Pages;

/// Placements are copied into a list at least this many at a time, or a cell at a time.
pub const RUN: usize = 512 * MAX_CELL_MULTIPLE;

thread_local! {
/// A job that packs loosely lists streamed cells meanwhile, so held ones have a lister of their own.
static LISTER: RefCell<Lister> = RefCell::default();
}

/// Each of some row sets with each of some column sets. A cell is numbered row × columns + column.
pub struct Cells {
    pub rows: Vec<u32>,
    pub columns: Vec<u32>,
    /// The other cells count as empty.
    pub wanted: Vec<bool>,
    /// Those in the wanted cells, each filled out to the kernel's multiple.
    pub placements: u64,
}

/// Held cells, ready to be counted against.
pub struct Held {
    pub cells: Cells,
    pub form: Form,
}

pub enum Form {
    Empty,
    Packed {
        list: Box<dyn List>,
        /// No cell has more placements.
        largest_cell: usize,
    },
    /// The list would pass the memory cap. Each job packs this many placements at a time, and
    /// throws them away.
    Loose(usize),
}

/// For a [`Spread`] that has no other threads.
pub fn in_turn(jobs: Vec<Job>) {
    jobs.into_iter().for_each(|job| job());
}

/// SharedRoom for placements, which many threads may fill at once.
struct SharedRoom<'a> {
    free: &'a mut [u64],
    used: usize,
    runs: Vec<Segment>,
}

impl<'a> SharedRoom<'a> {
    /// SharedRoom for just this many, in blocks whose other places are filled out.
    fn new(blocks: &'a mut [Block], placements: usize) -> SharedRoom<'a> {
        let (free, padding) = bytemuck::cast_slice_mut(blocks).split_at_mut(placements);
        padding.fill(FILLER);
        SharedRoom { free, used: 0, runs: Vec::new() }
    }

    fn take(&mut self, cell: usize, count: usize) -> &'a mut [u64] {
        self.runs.push(Segment { places: self.used..self.used + count, cell });
        self.used += count;
        self.free
            .split_off_mut(..count)
            .expect("a list has more placements than were counted for it")
    }

    fn finish(self) -> Vec<Segment> {
        assert!(self.free.is_empty(), "a list has fewer placements than were counted for it");
        self.runs
    }
}

impl Cells {
    pub fn len(&self) -> usize {
        self.wanted.len()
    }

    /// Gives the cells of one row set to `take`, in runs of at most [`RUN`] placements.
    fn list(&self, row: usize, setup: &Setup, mut take: impl FnMut(usize, &[u64])) {
        let (quarter, mut run) = (&setup.layout.held, Vec::with_capacity(RUN));
        let cells = (row * self.columns.len()..).zip(&self.columns);
        LISTER.with_borrow_mut(|lister| {
            lister.start(setup.backend, quarter, self.rows[row]);
            for (cell, &columns) in
                cells.filter(|&(cell, _)| self.wanted[cell] && !setup.stop.is_set())
            {
                lister.diagonals(setup.backend, quarter, columns, |mut found| {
                    while !found.is_empty() {
                        run.extend(found.take(RUN - run.len()));
                        if run.len() == RUN {
                            take(cell, &run);
                            run.clear();
                        }
                    }
                });
                if !run.is_empty() {
                    run.resize(run.len().next_multiple_of(setup.kernel.cell_multiple()), FILLER);
                    take(cell, &run);
                    run.clear();
                }
            }
        })
    }

    /// Lists and packs them all.
    pub fn pack(self, setup: &Setup, spread: Spread) -> Held {
        assert!(self.len() <= MAX_HELD_CELLS);
        if self.placements == 0 {
            return Held { cells: self, form: Form::Empty };
        }
        let mut blocks = Pages::zeroed((self.placements as usize).div_ceil(BLOCK));
        let room = Mutex::new(SharedRoom::new(&mut blocks, self.placements as usize));
        let (cells, shared) = (&self, &room);
        let job = |row| -> Job {
            Box::new(move || {
                cells.list(row, setup, |cell, run| {
                    let place = shared.lock().unwrap().take(cell, run.len());
                    place.copy_from_slice(run);
                })
            })
        };
        spread((0..self.rows.len()).map(job).collect());
        if setup.stop.is_set() {
            return Held { cells: self, form: Form::Empty };
        }
        let runs = room.into_inner().unwrap().finish();
        // A cell with a whole run may have more of them.
        let longest_run = runs.iter().map(|run| run.places.len()).fold(0, usize::max);
        let largest_cell = if longest_run < RUN { longest_run } else { usize::MAX };
        let list = setup.kernel.pack(Listed { blocks, runs }, &setup.target(), spread);
        Held { cells: self, form: Form::Packed { list, largest_cell } }
    }

    /// Packs lists of at most `most` placements, one after another, and gives each to `take`.
    pub fn pack_in_parts(&self, setup: &Setup, most: usize, mut take: impl FnMut(&dyn List)) {
        let (mut placements, mut runs) = (Vec::<u64>::with_capacity(most), Vec::new());
        let mut pack = |placements: &mut Vec<u64>, runs: &mut Vec<Segment>| {
            let mut blocks = Pages::zeroed(placements.len().div_ceil(BLOCK));
            let words: &mut [u64] = bytemuck::cast_slice_mut::<Block, _>(&mut blocks);
            words.fill(FILLER);
            words[..placements.len()].copy_from_slice(placements);
            placements.clear();
            let listed = Listed { blocks, runs: std::mem::take(runs) };
            take(&*setup.kernel.pack(listed, &setup.target(), &in_turn));
        };
        for row in (0..self.rows.len()).take_while(|_| !setup.stop.is_set()) {
            self.list(row, setup, |cell, run| {
                if placements.len() + run.len() > most {
                    pack(&mut placements, &mut runs);
                }
                runs.push(Segment { places: placements.len()..placements.len() + run.len(), cell });
                placements.extend(run);
            });
        }
        if !placements.is_empty() {
            pack(&mut placements, &mut runs);
        }
    }
}

/// The placements in one row set's cells, each filled out to the kernel's multiple.
pub fn count_placements(
    setup: &Setup,
    rows: u32,
    columns: impl Iterator<Item = u32>,
    mut take: impl FnMut(usize, u64),
) {
    LISTER.with_borrow_mut(|lister| {
        lister.start(setup.backend, &setup.layout.held, rows);
        for (index, columns) in columns.enumerate().take_while(|_| !setup.stop.is_set()) {
            let size = lister.count(setup.backend, &setup.layout.held, columns);
            take(index, size.next_multiple_of(setup.kernel.cell_multiple()) as u64);
        }
    })
}
