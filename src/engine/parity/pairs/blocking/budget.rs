//! Shares out the memory cap. It goes to three things:
//!
//! - what each thread keeps for itself, which follows from its [`Limits`];
//! - a wave's records of its cells' sizes and its units' subtotals;
//! - the held lists of one round, which all the threads share.

use std::ops::Range;

use super::held::RUN;
use super::limits::Limits;
use super::setup::Setup;
use crate::engine::parity::pairs::Pairs;
use crate::engine::parity::pairs::kernel::{MAX_BATCH_SHEETS, SHEET};
use crate::engine::parity::pairs::sum::{Axis, Panel, Places, Tile, pieces};
use crate::engine::{Memory, Stop, Subtotal};

/// A wave has this many streamed row places for each thread, so that its last job keeps the others
/// waiting little.
pub const ROWS_PER_THREAD: usize = 128;
/// Jobs are made smaller until the whole count has this many for each thread, or they are short.
/// Smaller jobs are more work in all. Few will do, as most panels are small and the longest go first.
const JOBS_PER_THREAD: usize = 4;
const SHORT_JOB_SECONDS: f64 = 5e-3;
/// What a list takes beyond its placements: part-filled blocks and pages.
pub const LIST_OVERHEAD: u64 = 32 << 10;
/// The least that a tight cap may leave each thread for lists that it has to pack itself.
const LEAST_LOOSE_BYTES: u64 = 1 << 20;
/// What each placement takes when a job packs lists for itself, with any kernel.
const LOOSE_BYTES_PER_PLACEMENT: u64 = 64;
/// A panel's real lists are at most this many, and this many times their modelled size.
const MOST_LISTS: u64 = 8;
const MODEL_ERROR: u64 = 4;
/// What the sizes of one held row place take, beyond a number for each column place.
const SIZES_OVERHEAD: usize = 128;
/// The wave's records get one part in this many of what the threads leave.
const WAVE_PART: u64 = 8;

/// How the memory is shared out.
pub struct Budget<'a> {
    pub engine: &'a Pairs,
    limits: Limits,
    pub threads: usize,
    /// The bytes for a wave's own records.
    pub wave: u64,
    /// The bytes for the held lists of one round.
    pub lists: u64,
}

/// The bytes of a panel's cell sizes and subtotals, while it is in a wave.
pub fn wave_bytes(engine: &Pairs, panel: &Panel) -> u64 {
    let Tile { class, band, columns } = &panel.tile;
    let row_places = engine.models[*class].class.layouts(0).len() * band.len();
    let column_places = columns[0].len() + columns[1].len();
    let sizes = row_places * (column_places * size_of::<u64>() + SIZES_OVERHEAD);
    let subtotals = panel.units.len() * size_of::<(Places, Subtotal)>();
    (sizes + subtotals) as u64
}

/// The bytes of a panel's lists, by its model.
fn list_bytes(engine: &Pairs, panel: &Panel) -> u64 {
    let Tile { class, band, columns } = &panel.tile;
    let mut bytes = 0;
    for (method, columns) in engine.models[*class].methods.iter().zip(columns) {
        let cells = method.held_cells * (band.len() * columns.len()) as f64;
        let placements = cells * method.load.held_cell;
        bytes += method.kernel.list_bytes(placements as u64, cells as u64);
    }
    bytes
}

/// The largest panel of each band, in every class.
fn largest_panels(engine: &Pairs) -> impl Iterator<Item = &Panel> {
    engine.models.iter().flat_map(|model| &model.panels)
}

/// The least bytes with which a count can run, by what they are for.
struct Least {
    each_thread: u64,
    wave: u64,
    lists: u64,
    total: u64,
}

impl Least {
    fn new(engine: &Pairs, threads: usize) -> Least {
        let each_thread = Limits::LEAST.thread_bytes(&engine.models, &engine.tuning);
        let mut wave = 0;
        let mut whole_lists = 0;
        for panel in largest_panels(engine) {
            wave = wave.max(wave_bytes(engine, panel));
            whole_lists = whole_lists
                .max(MODEL_ERROR * list_bytes(engine, panel) + MOST_LISTS * LIST_OVERHEAD);
        }
        // Small boards never come to pack loosely: their whole lists take less.
        let lists = whole_lists.min(threads as u64 * LEAST_LOOSE_BYTES);
        Least { each_thread, wave, lists, total: threads as u64 * each_thread + wave + lists }
    }
}

/// The bytes of a wave's lists and records, with no cap. A wave is panels of the mean size until it
/// has its rows, and then perhaps the largest.
fn wanted_for_a_wave(engine: &Pairs, threads: usize) -> u64 {
    let (mut panels, mut rows, mut all_bytes, mut largest) = (0usize, 0, 0, 0);
    for panel in largest_panels(engine) {
        let bytes = list_bytes(engine, panel) + wave_bytes(engine, panel);
        panels += 1;
        rows += panel.wave_rows(panel.units.clone());
        all_bytes += bytes;
        largest = largest.max(bytes);
    }
    let mean_bytes = all_bytes / panels.max(1) as u64;
    let panels_to_fill = ROWS_PER_THREAD * threads * panels / rows.max(1);
    let of_classes = engine.models.iter().enumerate();
    let all_panels: usize =
        of_classes.map(|(class, model)| engine.tiling.panels_into_counted(class, model.flip)).sum();
    largest.saturating_add(mean_bytes.saturating_mul(panels_to_fill.min(all_panels) as u64))
}

/// What a count on this many threads needs.
pub fn memory(engine: &Pairs, threads: usize) -> Memory {
    let least = Least::new(engine, threads).total;
    let for_threads = threads as u64 * Limits::MOST.thread_bytes(&engine.models, &engine.tuning);
    Memory {
        least,
        wanted: least.max(for_threads.saturating_add(wanted_for_a_wave(engine, threads))),
    }
}

impl<'a> Budget<'a> {
    /// `memory` is at least the least that [`memory`] gives.
    pub fn new(engine: &'a Pairs, threads: usize, memory: u64) -> Budget<'a> {
        let Pairs { models, tuning, .. } = engine;
        let least = Least::new(engine, threads);
        let spare = memory.saturating_sub(least.total);

        // The threads take at most half of what is spare, so that it is the lists that grow with it.
        let for_each_thread = least.each_thread + spare / 2 / threads as u64;
        let even_job_seconds = engine.seconds() / (threads * JOBS_PER_THREAD) as f64;
        let limits = Limits::within(
            for_each_thread,
            even_job_seconds.max(SHORT_JOB_SECONDS),
            models,
            tuning,
        );

        let taken_by_each = limits.thread_bytes(models, tuning).saturating_sub(least.each_thread);
        let left = spare - threads as u64 * taken_by_each;
        let for_wave = left / WAVE_PART;
        Budget {
            engine,
            limits,
            threads,
            wave: least.wave + for_wave,
            lists: least.lists + (left - for_wave),
        }
    }

    /// The pieces that a colour's held columns are cut into. Each has a list for each layout.
    pub fn pieces(
        &self,
        tile: &Tile,
        colour: usize,
    ) -> impl Iterator<Item = Range<usize>> + Clone + use<> {
        let model = &self.engine.models[tile.class];
        let columns = tile.columns[colour].clone();
        let widest = self.limits.widths(model, tile, &self.engine.tuning)[colour];
        let count = columns.len().div_ceil(widest);
        let mut width = columns.len().div_ceil(count);

        // Where each place is one streamed cell of the other colour, whole sheets waste the least.
        if model.class.most_lines(1 - colour, 0, Axis::StreamedColumns) == 1 {
            if width.next_multiple_of(SHEET) <= widest {
                width = width.next_multiple_of(SHEET);
            } else if width > SHEET && count > 1 {
                width -= width % SHEET;
            }
        }
        pieces(columns, width)
    }

    /// The placements that a job may pack at a time, when it has to pack its own.
    pub fn loose_placements(&self) -> usize {
        let bytes = (self.lists / self.threads as u64).saturating_sub(LIST_OVERHEAD);
        RUN.max((bytes / LOOSE_BYTES_PER_PLACEMENT) as usize)
    }

    pub fn setup<'s>(&self, class: usize, colour: usize, layout: usize, stop: &'s Stop) -> Setup<'s>
    where
        'a: 's,
    {
        let Pairs { models, tuning, backend, .. } = self.engine;
        let method = &models[class].methods[colour];
        Setup {
            layout: &models[class].class.layouts(colour)[layout],
            kernel: method.kernel,
            queens: method.load.streamed_queens,
            batch: self.limits.batch(method, tuning),
            batch_sheets: method.best_cells().batch.div_ceil(SHEET).min(MAX_BATCH_SHEETS),
            tuning,
            backend: *backend,
            stop,
        }
    }
}
