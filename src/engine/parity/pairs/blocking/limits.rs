//! How much one thread takes on in a job, and the memory that it keeps for that.

use std::ops::Range;

use super::model::{Method, Model, mean_lines};
use super::product::Extent;
use crate::engine::parity::Tuning;
use crate::engine::parity::pairs::kernel::{
    KERNELS, Lister, MAX_BATCH_SHEETS, MAX_HELD_CELLS, SHEET, Scratch,
};
use crate::engine::parity::pairs::sum::{Axis, Tile};
use crate::simd::Line;

/// The least that a tight cap may leave each thread, for a batch in placements and for tables in
/// bytes. With less, a count would crawl.
const LEAST_BATCH: usize = 3 << 10;
const LEAST_TABLE_BYTES: u64 = 3 << 19;
/// The most bytes for one thread's tables. That leaves a panel of N = 30 in one piece or two, and
/// each halving of a list costs up to 20%.
const MOST_TABLE_BYTES: u64 = 768 << 20;
/// A batch has room for this many placements, however small the cells are.
const SMALL_BATCH: usize = 1 << 8;
/// Under a tight cap, a batch gets one placement for each so many bytes of tables.
const TABLE_BYTES_PER_PLACEMENT: u64 = 32;
/// What a product needs besides its tables may be one part in this many of the limit on tables.
const EXTRAS_PART: u64 = 8;
/// A thread's small things: line sets, one run of placements, and the allocator's rounding.
const SMALL_THINGS: u64 = 64 << 10;

/// The most that each thread may take on.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The placements in a batch.
    batch: usize,
    table_bytes: u64,
    /// The modelled time of a job.
    job_seconds: f64,
}

fn table_bytes(model: &Model, extent: Extent) -> u64 {
    (model.job_lines(extent) * size_of::<Line>()) as u64
}

/// The cells that one place on a colour's held columns brings to its list, and that one place on the
/// other colour's brings to its batch.
struct CellsPerPlace {
    held: [f64; 2],
    streamed: [f64; 2],
}

impl CellsPerPlace {
    fn new(model: &Model, band: usize) -> CellsPerPlace {
        let lines = |axes: &[Axis]| [0, 1].map(|colour| mean_lines(&*model.class, colour, axes));
        CellsPerPlace {
            held: lines(&[Axis::HeldRows, Axis::HeldColumns]).map(|lines| band as f64 * lines),
            streamed: lines(&[Axis::StreamedColumns]),
        }
    }

    /// The modelled nanoseconds for one place, in jobs with pieces of these widths.
    fn nanoseconds(&self, model: &Model, widths: [usize; 2]) -> f64 {
        let mut sum = 0.0;
        for (colour, method) in model.methods.iter().enumerate() {
            let list = self.held[colour] * widths[colour] as f64;
            let batch = self.streamed[colour] * widths[1 - colour] as f64;
            sum += method.entries * method.nanoseconds(list, batch);
        }
        sum
    }

    /// The width of a piece of a colour's columns that the kernels would like, with no limit on
    /// memory. Those columns make this colour's list, and also the other colour's batch.
    fn best_width(&self, model: &Model, tile: &Tile, colour: usize, tuning: &Tuning) -> usize {
        let other = 1 - colour;
        let for_the_list = model.methods[colour].best_cells().list as f64 / self.held[colour];
        let for_the_batch = model.methods[other].best_cells().batch as f64 / self.streamed[other];
        let best = for_the_list.max(for_the_batch) as usize;

        // The last layout has the most cells.
        let layout = model.class.layouts(colour).len() - 1;
        let cells_per_place = tile.band.len() * model.class.most_held_cells(colour, layout);
        let allowed = tuning.list_cells.min(MAX_HELD_CELLS) / cells_per_place;
        best.min(allowed).clamp(1, tile.columns[colour].len())
    }
}

impl Limits {
    pub const LEAST: Limits =
        Limits { batch: LEAST_BATCH, table_bytes: LEAST_TABLE_BYTES, ..Limits::MOST };
    pub const MOST: Limits =
        Limits { batch: usize::MAX, table_bytes: MOST_TABLE_BYTES, job_seconds: f64::MAX };

    /// The largest limits with which a thread keeps at most `bytes`. That is no less than it keeps
    /// with [`Limits::LEAST`].
    pub fn within(bytes: u64, job_seconds: f64, models: &[Model], tuning: &Tuning) -> Limits {
        let mut limits = Limits { job_seconds, ..Limits::MOST };
        while limits.thread_bytes(models, tuning) > bytes {
            if limits.table_bytes == LEAST_TABLE_BYTES {
                return Limits { job_seconds, ..Limits::LEAST };
            }
            limits.table_bytes = (limits.table_bytes * 3 / 4).max(LEAST_TABLE_BYTES);
            limits.batch = (limits.table_bytes / TABLE_BYTES_PER_PLACEMENT) as usize;
        }
        limits
    }

    /// The placements in a batch: room for twice the mean, so that few batches overflow.
    pub fn batch(self, method: &Method, tuning: &Tuning) -> usize {
        let liked = method.best_cells().batch.min(MAX_BATCH_SHEETS * SHEET);
        // The model's batch is of a typical panel, and few are twice as wide.
        let cells = liked.min(2 * method.load.batch_cells as usize);
        let wanted = (2.0 * method.load.streamed_cell * cells as f64) as usize;
        wanted.max(SMALL_BATCH).min(self.batch).min(tuning.batch)
    }

    fn allows(self, model: &Model, extent: Extent) -> bool {
        let places = extent.band * extent.columns[0] * extent.columns[1];
        table_bytes(model, extent) <= self.table_bytes
            && model.class.extra_bytes(extent) * EXTRAS_PART <= self.table_bytes
            && places as f64 * model.seconds_per_size <= self.job_seconds
    }

    /// The most places in a piece of each colour's columns. They start as the kernels would like.
    /// Until a job is within the limits, whichever costs less to narrow loses a quarter.
    pub fn widths(self, model: &Model, tile: &Tile, tuning: &Tuning) -> [usize; 2] {
        let band = tile.band.len();
        let cells = CellsPerPlace::new(model, band);
        let mut widths = [0, 1].map(|colour| cells.best_width(model, tile, colour, tuning));
        while widths != [1, 1] && !self.allows(model, Extent { band, columns: widths }) {
            let first_narrower = [widths[0] * 3 / 4, widths[1]];
            let second_narrower = [widths[0], widths[1] * 3 / 4];
            widths = match widths {
                [1, _] => second_narrower,
                [_, 1] => first_narrower,
                _ if cells.nanoseconds(model, first_narrower)
                    <= cells.nanoseconds(model, second_narrower) =>
                {
                    first_narrower
                }
                _ => second_narrower,
            };
        }
        widths
    }

    /// The bytes that a thread keeps. Each of its buffers grows to what the most demanding class
    /// needs, and stays so.
    pub fn thread_bytes(self, models: &[Model], tuning: &Tuning) -> u64 {
        let mut tables = 0;
        let mut extras = 0;
        let mut quarter_side = 0;
        for model in models {
            // A job is at most a whole panel, and within the limits unless it is one place wide.
            let Tile { band, columns, .. } = model.largest_tile();
            let whole = Extent { band: band.len(), columns: columns.each_ref().map(Range::len) };
            let narrowest = Extent { columns: [1, 1], ..whole };

            let allowed_tables = table_bytes(model, whole).min(self.table_bytes);
            tables = tables.max(allowed_tables).max(table_bytes(model, narrowest));
            let allowed_extras = model.class.extra_bytes(whole).min(self.table_bytes / EXTRAS_PART);
            extras = extras.max(allowed_extras).max(model.class.extra_bytes(narrowest));
            quarter_side = quarter_side.max(model.class.layouts(0)[0].held.height);
        }
        // One lister is for held cells, and one for streamed cells.
        let listers = 2 * Lister::most_bytes(quarter_side);
        self.scratch_bytes(models, tuning) + tables + extras + listers + SMALL_THINGS
    }

    /// The bytes of the batch, and of what each kernel that is used keeps for itself.
    fn scratch_bytes(self, models: &[Model], tuning: &Tuning) -> u64 {
        let (mut own, mut longest) = (0, 0);
        for kernel in KERNELS {
            let methods = models.iter().flat_map(|model| &model.methods);
            let users = methods.filter(|method| method.kernel.name() == kernel.name());
            if let Some(batch) = users.map(|method| self.batch(method, tuning)).max() {
                own += kernel.scratch_bytes(batch);
                longest = longest.max(batch);
            }
        }
        let methods = models.iter().flat_map(|model| &model.methods);
        let queens = methods.map(|method| method.load.streamed_queens).max();
        own + queens.map_or(0, |queens| Scratch::shared_bytes(queens, longest))
    }
}
