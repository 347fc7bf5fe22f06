//! Shares out the memory: what each thread keeps for itself, and what is left for the held lists.

use std::ops::Range;

use super::held::RUN;
use super::model::{Method, Model, mean_lines};
use super::nest::Setup;
use super::product::Extent;
use crate::engine::parity::Parity;
use crate::engine::parity::kernel::{KERNELS, Lister, MAX_BATCH_SHEETS, MAX_HELD_CELLS, SHEET};
use crate::engine::parity::sum::{Axis, Panel, Tile, pieces};
use crate::engine::{Memory, Stop, Subtotal};
use crate::simd::Line;

/// A wave has this many streamed row places for each thread, so that its last job keeps the others
/// waiting little.
pub const ROWS_PER_THREAD: usize = 128;
/// Jobs are made smaller until the whole count has this many for each thread, or they are short.
const JOBS_PER_THREAD: usize = 16;
const SHORT_JOB_SECONDS: f64 = 5e-3;
/// What a list takes beyond its placements: part-filled blocks and pages.
pub const LIST_OVERHEAD: u64 = 32 << 10;
/// The least that a tight cap may leave each thread: for a batch, in placements; for tables; and for
/// lists that it has to pack itself. With less, a count would crawl.
const LEAST_BATCH: usize = 1 << 12;
const LEAST_TABLE_BYTES: u64 = 3 << 19;
const LEAST_LOOSE_BYTES: u64 = 1 << 20;
/// The most bytes for one thread's tables. Larger ones would gain under 1%.
const MOST_TABLE_BYTES: u64 = 256 << 20;
/// What each placement takes when a job packs lists for itself, with any kernel.
const LOOSE_BYTES: u64 = 64;
/// A thread's small things: line sets, one run of placements, and the allocator's rounding.
const SMALL_THINGS: u64 = 64 << 10;

/// The most that each thread may take on.
#[derive(Clone, Copy)]
struct Limits {
    batch: usize,
    table_bytes: u64,
    /// The modelled time of a job.
    job_seconds: f64,
}

/// How the memory is shared out.
pub struct Budget<'a> {
    engine: &'a Parity,
    limits: Limits,
    pub threads: usize,
    /// The bytes for a wave's own records, and for the held lists of one round.
    pub wave: u64,
    pub lists: u64,
}

impl Limits {
    const LEAST: Limits =
        Limits { batch: LEAST_BATCH, table_bytes: LEAST_TABLE_BYTES, ..Limits::MOST };
    const MOST: Limits =
        Limits { batch: usize::MAX, table_bytes: MOST_TABLE_BYTES, job_seconds: f64::MAX };

    /// The placements in a batch: room for twice the mean, so that few batches overflow.
    fn batch(self, engine: &Parity, method: &Method) -> usize {
        let cells = method.kernel.best_cells(&method.load).1.min(MAX_BATCH_SHEETS * SHEET);
        let wanted = (2.0 * method.load.streamed_cell * cells as f64) as usize;
        wanted.max(1 << 10).min(self.batch).min(engine.tuning.batch)
    }

    /// The most places in a piece of each colour's columns, for a tile with these lengths.
    fn widths(self, engine: &Parity, model: &Model, tile: &Tile) -> [usize; 2] {
        let (class, band) = (&*model.class, tile.band.len());
        let held =
            |colour| band as f64 * mean_lines(class, colour, &[Axis::HeldRows, Axis::HeldColumns]);
        let streamed = |colour| mean_lines(class, colour, &[Axis::StreamedColumns]);
        let mut widths = [0, 1].map(|colour| {
            let [own, other] = [colour, 1 - colour]
                .map(|colour| &model.methods[colour])
                .map(|method| method.kernel.best_cells(&method.load));
            // These columns are also the other colour's batch.
            let best = (own.0 as f64 / held(colour)).max(other.1 as f64 / streamed(1 - colour));
            // The last layout has the most cells.
            let last = class.layouts(colour).len() - 1;
            let most = [Axis::HeldRows, Axis::HeldColumns]
                .map(|axis| class.most_lines(colour, last, axis));
            let allowed = engine.tuning.list_cells.min(MAX_HELD_CELLS) / (band * most[0] * most[1]);
            (best as usize).min(allowed).clamp(1, tile.columns[colour].len())
        });
        let nanoseconds = |widths: [usize; 2]| -> f64 {
            let of = |(colour, method): (usize, &Method)| {
                let cells = [
                    held(colour) * widths[colour] as f64,
                    streamed(colour) * widths[1 - colour] as f64,
                ];
                method.entries * method.nanoseconds(cells[0], cells[1])
            };
            model.methods.iter().enumerate().map(of).sum()
        };
        let is_too_large = |columns: [usize; 2]| {
            table_bytes(model, Extent { band, columns }) > self.table_bytes
                || (band * columns[0] * columns[1]) as f64 * model.seconds_per_size
                    > self.job_seconds
        };
        while is_too_large(widths) {
            let narrower = [[widths[0] * 3 / 4, widths[1]], [widths[0], widths[1] * 3 / 4]];
            let possible = narrower.into_iter().filter(|widths| !widths.contains(&0));
            let Some(best) = possible.min_by(|&a, &b| nanoseconds(a).total_cmp(&nanoseconds(b)))
            else {
                break;
            };
            widths = best;
        }
        widths
    }

    /// The bytes that a thread keeps.
    fn bytes(self, engine: &Parity) -> u64 {
        let methods = || engine.models.iter().flat_map(|model| &model.methods);
        let kernels = KERNELS.iter().map(|kernel| {
            let users = methods().filter(|method| method.kernel.name() == kernel.name());
            users.map(|method| kernel.scratch_bytes(self.batch(engine, method))).max().unwrap_or(0)
        });
        let (mut lines, mut others, mut width) = (0, 0, 0);
        for model in &engine.models {
            width = width.max(model.class.layouts(0)[0].held.height);
            // A smaller tile may have wider pieces, but never past the limit or its panel.
            let Tile { band, columns, .. } = model.largest_tile();
            let [least, whole] = [[1, 1], columns.each_ref().map(Range::len)]
                .map(|columns| Extent { band: band.len(), columns });
            let bound = |bytes: &dyn Fn(Extent) -> u64| {
                bytes(whole).min(self.table_bytes).max(bytes(least))
            };
            lines = lines
                .max(bound(&|extent| (model.class.table_lines(extent) * size_of::<Line>()) as u64));
            others = others.max(bound(&|extent| 8 * model.class.other_bytes(extent)) / 8);
        }
        kernels.sum::<u64>() + lines + others + 2 * Lister::most_bytes(width) + SMALL_THINGS
    }
}

/// What a job's tables take, or eight times what it takes besides, if that is more.
fn table_bytes(model: &Model, extent: Extent) -> u64 {
    ((model.class.table_lines(extent) * size_of::<Line>()) as u64)
        .max(8 * model.class.other_bytes(extent))
}

/// The bytes of a panel's cell sizes and subtotals, while it is in a wave.
pub fn wave_bytes(engine: &Parity, panel: &Panel) -> u64 {
    let Tile { class, band, columns } = &panel.tile;
    let layouts = engine.models[*class].class.layouts(0).len();
    let sizes =
        layouts * band.len() * ((columns[0].len() + columns[1].len()) * size_of::<u64>() + 128);
    (sizes + panel.units.len() * (size_of::<Subtotal>() + size_of::<Range<usize>>())) as u64
}

/// How far some units of a panel go to fill a wave. A flipped panel has few jobs for its lists, so
/// it counts for more.
pub fn wave_rows(panel: &Panel, units: impl Iterator<Item = usize>) -> usize {
    if panel.is_flipped {
        4 * panel.rows.len()
    } else {
        units.map(|unit| panel.strip(unit).len()).sum()
    }
}

fn panels(engine: &Parity) -> impl Iterator<Item = &Panel> {
    engine.models.iter().flat_map(|model| &model.panels)
}

/// The least for a wave's records, and for the lists.
fn least_shared(engine: &Parity, threads: usize) -> [u64; 2] {
    let wave = panels(engine).map(|panel| wave_bytes(engine, panel)).max().unwrap_or(0);
    // Small boards never come to pack loosely: their whole tiles take less.
    let whole =
        panels(engine).map(|panel| 4 * modelled_lists(engine, panel) + 8 * LIST_OVERHEAD).max();
    [wave, (threads as u64 * LEAST_LOOSE_BYTES).min(whole.unwrap_or(0))]
}

/// The bytes of a panel's lists, by its model.
fn modelled_lists(engine: &Parity, panel: &Panel) -> u64 {
    let Tile { class, band, columns } = &panel.tile;
    let lists = engine.models[*class].methods.iter().zip(columns).map(|(method, columns)| {
        let cells = method.held_cells * (band.len() * columns.len()) as f64;
        method.kernel.list_bytes((cells * method.load.held_cell) as u64, cells as u64)
    });
    lists.sum()
}

pub fn memory(engine: &Parity, threads: usize) -> Memory {
    let least = threads as u64 * Limits::LEAST.bytes(engine)
        + least_shared(engine, threads).iter().sum::<u64>();
    let bytes = |panel: &Panel| (modelled_lists(engine, panel) + wave_bytes(engine, panel)) as f64;
    let (mut all, mut rows, mut count, mut largest) = (0.0, 0.0, 0.0, 0.0f64);
    for panel in panels(engine) {
        (all, rows, count) =
            (all + bytes(panel), rows + wave_rows(panel, panel.units.clone()) as f64, count + 1.0);
        largest = largest.max(bytes(panel));
    }
    // A wave is panels of the mean size until it has its rows, and then perhaps the largest.
    let mut in_wave = (ROWS_PER_THREAD * threads) as f64 * count / rows.max(1.0);
    if !engine.models.iter().any(Model::is_flipped) {
        in_wave = in_wave.min(engine.partition.panel_count() as f64);
    }
    let lists = largest + all / count.max(1.0) * in_wave.floor();
    Memory { least, wanted: least.max(threads as u64 * Limits::MOST.bytes(engine) + lists as u64) }
}

impl<'a> Budget<'a> {
    /// `memory` is at least the least that [`memory`] gives.
    pub fn new(engine: &'a Parity, threads: usize, memory: u64) -> Budget<'a> {
        let [least_wave, least_lists] = least_shared(engine, threads);
        let least_each = Limits::LEAST.bytes(engine);
        let spare = memory.saturating_sub(threads as u64 * least_each + least_wave + least_lists);
        // The threads take at most half of what is spare, so that it is the lists that grow with it.
        let each = least_each + spare / 2 / threads as u64;
        let job_seconds =
            (engine.seconds() / (threads * JOBS_PER_THREAD) as f64).max(SHORT_JOB_SECONDS);
        let mut limits = Limits { batch: engine.tuning.batch, job_seconds, ..Limits::MOST };
        while limits.bytes(engine) > each {
            let table_bytes = (limits.table_bytes * 3 / 4).max(LEAST_TABLE_BYTES);
            let batch = if limits.table_bytes == LEAST_TABLE_BYTES {
                LEAST_BATCH
            } else {
                table_bytes as usize / 32
            };
            limits = Limits { table_bytes, batch, job_seconds };
        }
        let spare = spare - threads as u64 * limits.bytes(engine).saturating_sub(least_each);
        Budget {
            engine,
            limits,
            threads,
            wave: least_wave + spare / 8,
            lists: least_lists + (spare - spare / 8),
        }
    }

    pub fn engine(&self) -> &'a Parity {
        self.engine
    }

    /// The pieces that a colour's held columns are cut into. Each has a list for each layout.
    pub fn pieces(
        &self,
        tile: &Tile,
        colour: usize,
    ) -> impl Iterator<Item = Range<usize>> + Clone + use<> {
        let (model, columns) = (&self.engine.models[tile.class], tile.columns[colour].clone());
        let most = self.limits.widths(self.engine, model, tile)[colour];
        let length = columns.len().div_ceil(columns.len().div_ceil(most));
        // Where each place is one streamed cell of the other colour, whole sheets waste the least.
        let is_one_cell = model.class.most_lines(1 - colour, 0, Axis::StreamedColumns) == 1;
        let length = match length.next_multiple_of(SHEET) {
            whole if is_one_cell && whole <= most => whole,
            _ if is_one_cell && length > SHEET && length < columns.len() => length / SHEET * SHEET,
            _ => length,
        };
        pieces(columns, length)
    }

    /// The placements that a job may pack at a time, when it has to pack its own.
    pub fn loose_placements(&self) -> usize {
        ((self.lists / self.threads as u64).saturating_sub(LIST_OVERHEAD) / LOOSE_BYTES)
            .max(RUN as u64) as usize
    }

    pub fn setup<'s>(&self, class: usize, colour: usize, layout: usize, stop: &'s Stop) -> Setup<'s>
    where
        'a: 's,
    {
        let Parity { models, tuning, backend, .. } = self.engine;
        let method = &models[class].methods[colour];
        Setup {
            layout: &models[class].class.layouts(colour)[layout],
            kernel: method.kernel,
            queens: method.load.streamed_queens,
            batch: self.limits.batch(self.engine, method),
            batch_sheets: method
                .kernel
                .best_cells(&method.load)
                .1
                .div_ceil(SHEET)
                .min(MAX_BATCH_SHEETS),
            tuning,
            backend: *backend,
            stop,
        }
    }
}
