//! Chooses a class's kernel and tile shape, and models its cost, from a random sample of its
//! placements. The sample is seeded, and nothing here is timed, so the result follows from the
//! board and the [`Tuning`] alone.

use oorandom::Rand64;

use super::partition::{Class, SPAN, Set};
use super::quarter::Quarter;
use super::tally;
use crate::board::bits;
use crate::engine::pick;
use crate::platform;

/// How the colour with more queens is counted. The other is always tallied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairKernel {
    /// Count pairs by cell.
    Tally,
    /// Pick pairs out one by one.
    Sieve,
}

/// The constants that shape the work. None of them changes a count.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// A kernel to use wherever it can be, rather than the one that the sample favours.
    pub kernel: Option<PairKernel>,
    /// The entries in a table, at two bytes each. Larger tables allow deeper trees, and miss the
    /// cache more. From two to eight times the L2 cache is close; the default is four.
    pub table_entries: usize,
    /// The placements in one held list. More deepen the sieve's tree, and take longer to build on
    /// one thread.
    pub list_placements: usize,
    /// The streamed placements that walk a tree together, at most 2^20. Each block is fetched once
    /// a batch, so this should leave some hundreds at a leaf.
    pub batch: usize,
    /// The fewest blocks worth a filter of their own in the tally's tree. From 2 to 6 is close.
    pub least_blocks: usize,
    /// Table entries above this are recounted by the plain method. Only tests lower it.
    pub ceiling: u16,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            kernel: None,
            table_entries: platform::l2_cache_bytes()
                .map_or(1 << 20, |bytes| 2 * bytes)
                .clamp(1 << 19, 1 << 21),
            list_placements: 3 << 23,
            batch: 1 << 17,
            least_blocks: 3,
            ceiling: u16::MAX - 1,
        }
    }
}

pub(super) struct Model {
    pub kernel: PairKernel,
    /// The mean placements in a held cell of each colour, fewer queens first.
    pub held_cell: [f64; 2],
    /// Whether the sieve reads most of its table, which then gains from being smaller.
    reads_often: bool,
    pub seconds_per_term: f64,
}

/// Random placements of one quarter in a class.
struct Sample {
    queens: usize,
    mean_cell: f64,
    placements: Vec<u64>,
}

impl Sample {
    /// Knuth's estimate: the product of the choices along a random descent, averaged.
    fn draw(
        quarter: &Quarter,
        rows: &[Set],
        columns: &[Set],
        tries: usize,
        random: &mut Rand64,
    ) -> Sample {
        let (mut sum, mut placements) = (0.0, Vec::new());
        'tries: for _ in 0..tries {
            let mut columns = quarter.columns(pick(columns, random).members);
            let (mut diagonals, mut choices) = (0, 1.0);
            for row in bits(quarter.rows(pick(rows, random).members)) {
                let safe =
                    |column| u32::from(quarter.attacks(row, column) & diagonals == 0) << column;
                let free: u32 = bits(columns & quarter.open[row]).map(safe).sum();
                let choice = random.rand_u64() as u32 % free.count_ones().max(1);
                let Some(column) = bits(free).nth(choice as usize) else { continue 'tries };
                choices *= f64::from(free.count_ones());
                (columns, diagonals) =
                    (columns ^ 1 << column, diagonals | quarter.attacks(row, column));
            }
            sum += choices;
            placements.push(diagonals);
        }
        Sample {
            queens: quarter.rows(rows[0].members).count_ones() as usize,
            mean_cell: sum / tries as f64,
            placements,
        }
    }

    /// Nanoseconds to list one cell: each way to share its columns, and each placement.
    fn listing(&self) -> f64 {
        let shares = (1..=self.queens)
            .map(|row| if row <= 8 { 1.7 } else { row as f64 / 2.0 })
            .product::<f64>();
        20.0 + 4.0 * shares + 3.0 * self.mean_cell
    }
}

/// The share of pairs that are disjoint.
fn density(held: &Sample, streamed: &Sample) -> f64 {
    let disjoint = |x: &u64| streamed.placements.iter().filter(|&y| x & y == 0).count();
    let pairs = held.placements.len() * streamed.placements.len();
    held.placements.iter().map(disjoint).sum::<usize>() as f64 / pairs.max(1) as f64
}

/// Nanoseconds a term for the tally, with the constants of a Zen 3 core. Only their ratios matter.
fn tally_time(held: &Sample, streamed: &Sample) -> f64 {
    let lanes = held.mean_cell / 8.0 + held.mean_cell.min(1.0) * 0.5;
    let tested = streamed.mean_cell * (8.5 / held.mean_cell).sqrt().clamp(0.3, 1.0);
    let each = if streamed.queens > 6 { 2.4 } else { 2.0 };
    lanes / 64.0 * ((tested + 3.0 * streamed.mean_cell.min(1.0)) * each + 20.0) + 0.4
}

/// Likewise for the sieve, whose tree is over `listed` held placements.
fn sieve_time(held: &Sample, streamed: &Sample, density: f64, listed: f64) -> f64 {
    let tested = (1024.0 / listed).sqrt().clamp(0.012, 1.0);
    // Where few tests find a pair, the screens make them cheaper.
    let each = if density * 512.0 < 0.05 * tested { 4.0 } else { 8.0 };
    held.mean_cell * streamed.mean_cell * (tested / 512.0 * each + density * 4.0)
}

impl Model {
    pub fn sample(class: &Class, tuning: &Tuning) -> Model {
        let [even_rows, odd_rows] = class.rows.each_ref().map(|axis| axis.len() as f64);
        let spans = class.columns.each_ref().map(|axis| axis.len().min(SPAN) as f64);
        let band = even_rows.min(class.band as f64);
        // A try costs as much as a few dozen terms, so small classes get few.
        let tries = (even_rows * odd_rows * spans[0] * spans[1] / 1e5).clamp(32.0, 2048.0) as usize;
        let mut random = Rand64::new(0);
        let samples = class.colours.each_ref().map(|colour| {
            let held = Sample::draw(
                &colour.held,
                &class.rows[0],
                &class.columns[colour.axis],
                tries,
                &mut random,
            );
            (
                held,
                Sample::draw(
                    &colour.streamed,
                    &class.rows[1],
                    &class.columns[1 - colour.axis],
                    tries,
                    &mut random,
                ),
            )
        });

        let [first, second] = samples.each_ref().map(|(held, streamed)| tally_time(held, streamed));
        let (held, streamed) = &samples[1];
        let density = density(held, streamed);
        let sieve = sieve_time(
            held,
            streamed,
            density,
            held.mean_cell * band * spans[class.colours[1].axis],
        );
        let kernel = match tuning.kernel {
            _ if streamed.queens > tally::MAX_ROWS => PairKernel::Sieve,
            Some(kernel) => kernel,
            None if sieve < second => PairKernel::Sieve,
            None => PairKernel::Tally,
        };

        let reads_often =
            kernel == PairKernel::Sieve && density * held.mean_cell * streamed.mean_cell > 0.25;

        let lists = class.colours.iter().zip(&samples).map(|(colour, (held, streamed))| {
            let building = 2.0 * held.listing() + 20.0 * held.mean_cell;
            building / (odd_rows * spans[1 - colour.axis])
                + streamed.listing() / (band * spans[colour.axis].min(128.0))
        });
        let nanoseconds =
            first + if kernel == PairKernel::Sieve { sieve } else { second } + lists.sum::<f64>();
        Model {
            kernel,
            held_cell: samples.map(|(held, _)| held.mean_cell),
            reads_often,
            seconds_per_term: nanoseconds * 1e-9,
        }
    }

    /// The most column sets in a held list of each colour, for a band of this length.
    pub fn widths(&self, band: usize, tuning: &Tuning) -> [usize; 2] {
        let area = (tuning.table_entries / band / (1 + usize::from(self.reads_often))).max(1);
        let second = match self.kernel {
            PairKernel::Tally => area.isqrt(),
            // Depth is what pays, so the sieve's list is as long as it may be.
            PairKernel::Sieve => {
                (tuning.list_placements as f64 / (self.held_cell[1] * band as f64)) as usize
            }
        };
        let whole_strips =
            |width: usize| if width > 32 { width.min(SPAN) / 32 * 32 } else { width.max(1) };
        let second = whole_strips(second.min(area));
        [whole_strips(area / second.next_multiple_of(32)), second]
    }
}
