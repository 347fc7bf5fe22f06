//! Turns units into jobs, and keeps the held lists under the memory cap.
//!
//! Panels are taken in *waves*, each just large enough to keep every thread busy. A wave has three
//! parallel steps: measure its held cells, build their lists, and stream each odd-row set past
//! them. The lists are shared, so memory does not multiply with the threads. Where they would pass
//! the cap, a panel is cut into smaller regions, and these are built and counted a few at a time.

use std::ops::Range;
use std::sync::OnceLock;
use std::time::Instant;

use oorandom::Rand64;

use super::Parity;
use super::partition::{BAND, Panel, Region, SPAN, even_pieces};
use super::tile::{self, Held, Tile};
use crate::engine::{Crew, Job, Memory, Stop, Subtotal, pick, scattered};
use crate::{Error, Result};

/// A wave has this many jobs for each thread, so that its last job keeps the others waiting little.
const JOBS_PER_THREAD: usize = 128;
/// When a panel has to be cut, a unit ends only with its last region. So its odd-row sets are taken
/// this many at a time, or a wave's worth: enough to repay building the lists again.
const JOBS_PER_CUT: usize = 256;
/// The smallest batch that a tight cap may force.
const LEAST_BATCH: usize = 1 << 13;
/// What a list takes beyond its cells: a part-filled block, and the allocator's rounding.
const LIST_OVERHEAD: u64 = 32 << 10;
/// The most bytes that a panel's cell sizes and subtotals take while it is in a wave.
const PANEL_BYTES: u64 = (2 * BAND * SPAN * size_of::<u32>() + 2048 * size_of::<Subtotal>()) as u64;

/// How the memory is shared out.
struct Budget {
    batch: usize,
    /// The most panels in a wave.
    panels: usize,
    lists: u64,
}

fn scratch_bytes(engine: &Parity, threads: usize, batch: usize) -> u64 {
    let quarters = engine
        .partition
        .classes
        .iter()
        .flat_map(|class| &class.colours)
        .map(|colour| colour.held.width);
    let partition = engine.partition.panels.len() * 4 * size_of::<Panel>();
    threads as u64 * tile::scratch_bytes(quarters.max().unwrap_or(0), &engine.tuning, batch)
        + partition as u64
}

/// The bytes of a class's held lists for this many cells of each colour, by its model.
fn modelled_lists(engine: &Parity, region: &Region, cells: [usize; 2]) -> u64 {
    let tile = Tile { engine, region, stop: &Stop::default() };
    let cell = |colour: usize| {
        tile.bytes(colour, engine.models[region.class].held_cell[colour].ceil() as u32)
    };
    (0..2).map(|colour| cell(colour) * cells[tile.axis(colour)] as u64).sum()
}

pub(super) fn memory(engine: &Parity, threads: usize) -> Memory {
    let panels = &engine.partition.panels;
    // One cell of each colour must fit. The largest are some tens of times the mean.
    let one_cell = panels
        .iter()
        .map(|panel| modelled_lists(engine, &panel.region, [64; 2]))
        .max()
        .unwrap_or(0);
    let least_batch = LEAST_BATCH.min(engine.tuning.batch);
    let least = scratch_bytes(engine, threads, least_batch)
        + 2 * (PANEL_BYTES + one_cell + 2 * LIST_OVERHEAD);

    let lists = |panel: &&Panel| {
        let Region { band, columns, .. } = &panel.region;
        PANEL_BYTES
            + modelled_lists(
                engine,
                &panel.region,
                columns.each_ref().map(|span| band.len() * span.len()),
            )
    };
    let mut queue = scattered(panels.len()).map(|index| &panels[index]);
    let waves = std::iter::from_fn(|| {
        Some(next_wave(&mut queue, threads, usize::MAX, |panel| panel.odd_rows))
    });
    let largest = waves
        .take_while(|wave| !wave.is_empty())
        .map(|wave| wave.iter().map(lists).sum::<u64>())
        .max();
    let wanted = scratch_bytes(engine, threads, engine.tuning.batch) + largest.unwrap_or(0);
    Memory { least, wanted: wanted.max(least) }
}

impl Budget {
    fn new(engine: &Parity, threads: usize, memory: u64) -> Budget {
        let mut batch = engine.tuning.batch;
        while batch > LEAST_BATCH && scratch_bytes(engine, threads, batch) > memory / 2 {
            batch /= 2;
        }
        let shared = memory.saturating_sub(scratch_bytes(engine, threads, batch));
        let panels = (shared / 8 / PANEL_BYTES).clamp(1, 1 << 16);
        Budget {
            batch,
            panels: panels as usize,
            lists: shared.saturating_sub(panels * PANEL_BYTES),
        }
    }
}

fn next_wave<T>(
    queue: &mut impl Iterator<Item = T>,
    threads: usize,
    most: usize,
    jobs: impl Fn(&T) -> usize,
) -> Vec<T> {
    let (mut wave, mut total) = (Vec::new(), 0);
    while total < JOBS_PER_THREAD * threads && wave.len() < most {
        let Some(panel) = queue.next() else { break };
        total += jobs(&panel);
        wave.push(panel);
    }
    wave
}

/// The size of every held cell of a region.
struct Census<'a> {
    tile: Tile<'a>,
    /// By colour, row set and column set.
    sizes: [Vec<OnceLock<Vec<u32>>>; 2],
}

impl<'a> Census<'a> {
    fn new(tile: Tile<'a>) -> Census<'a> {
        Census {
            tile,
            sizes: [0, 1].map(|_| tile.region.band.clone().map(|_| OnceLock::new()).collect()),
        }
    }

    fn jobs(&self, colour: usize) -> impl Iterator<Item = Job<'_>> {
        let even_rows = &self.tile.engine.partition.classes[self.tile.region.class].rows[0]
            [self.tile.region.band.clone()];
        self.sizes[colour].iter().zip(even_rows).map(move |(sizes, &rows)| -> Job {
            Box::new(move || drop(sizes.set(self.tile.cell_sizes(colour, rows))))
        })
    }

    /// A cell's size, by its places on the axes. Cells that a stop left unmeasured are empty.
    fn size(&self, colour: usize, row_set: usize, column_set: usize) -> u32 {
        let Region { band, columns, .. } = self.tile.region;
        let sizes = self.sizes[colour][row_set - band.start].get();
        sizes.map_or(0, |sizes| sizes[column_set - columns[self.tile.axis(colour)].start])
    }

    fn bytes(&self, colour: usize, region: &Region) -> u64 {
        let columns = &region.columns[self.tile.axis(colour)];
        let cells = region
            .band
            .clone()
            .flat_map(|row_set| columns.clone().map(move |column_set| (row_set, column_set)));
        let lists = Tile { region, ..self.tile }.pieces(colour).count() as u64;
        cells
            .map(|(row_set, column_set)| {
                self.tile.bytes(colour, self.size(colour, row_set, column_set))
            })
            .sum::<u64>()
            + lists * LIST_OVERHEAD
    }

    /// Halves a region until each part's lists fit, and adds the parts with their bytes.
    fn cut(&self, region: Region, most: u64, parts: &mut Vec<(Region, u64)>) -> Result<()> {
        let bytes = [0, 1].map(|colour| self.bytes(colour, &region));
        if bytes[0] + bytes[1] <= most {
            parts.push((region, bytes[0] + bytes[1]));
            return Ok(());
        }
        let heavier = usize::from(bytes[1] > bytes[0]);
        let axis = self.tile.axis(heavier);
        // Cutting between lists costs no depth. Failing that, a narrower band allows wider lists.
        let between_lists = Tile { region: &region, ..self.tile }.pieces(heavier).count() > 1;
        let cut_band = region.band.len() > 1 && !between_lists;
        let axis = if region.columns[axis].len() > 1 { axis } else { 1 - axis };
        let mut halves = [region.clone(), region];
        let [low, high] = halves
            .each_mut()
            .map(|half| if cut_band { &mut half.band } else { &mut half.columns[axis] });
        if low.len() == 1 {
            return Err(Error::MemoryTooSmall(bytes[0] + bytes[1] - most));
        }
        low.end = low.start + low.len() / 2;
        high.start = low.end;
        halves.into_iter().try_for_each(|half| self.cut(half, most, parts))
    }
}

/// A region with room for its held lists.
struct Stage<'a> {
    census: &'a Census<'a>,
    region: &'a Region,
    lists: [Vec<(Range<usize>, OnceLock<Held>)>; 2],
}

impl<'a> Stage<'a> {
    fn new(census: &'a Census<'a>, region: &'a Region) -> Stage<'a> {
        let tile = Tile { region, ..census.tile };
        Stage {
            census,
            region,
            lists: [0, 1]
                .map(|colour| tile.pieces(colour).map(|piece| (piece, OnceLock::new())).collect()),
        }
    }

    fn tile(&self) -> Tile<'a> {
        Tile { region: self.region, ..self.census.tile }
    }

    fn building(&self, colour: usize) -> impl Iterator<Item = Job<'_>> {
        self.lists[colour].iter().map(move |(piece, list)| -> Job {
            let size = move |row_set, column_set| self.census.size(colour, row_set, column_set);
            Box::new(move || drop(list.set(self.tile().hold(colour, piece.clone(), size))))
        })
    }

    fn count(&self, odd_rows: usize, batch: usize) -> u128 {
        let built = |colour: usize| {
            self.lists[colour].iter().filter_map(|(_, list)| list.get()).collect::<Vec<_>>()
        };
        self.tile().count([&built(0), &built(1)], odd_rows, batch)
    }
}

/// A panel's wanted units, and the regions that it is counted in.
struct Cut<'a> {
    panel: &'a Panel,
    census: &'a Census<'a>,
    units: Vec<(Range<usize>, Subtotal)>,
    regions: Vec<(Region, u64)>,
}

/// One region of a panel, for some of its units.
struct Visit<'a> {
    panel: &'a Panel,
    stage: Stage<'a>,
    units: &'a [(Range<usize>, Subtotal)],
    bytes: u64,
}

impl Visit<'_> {
    fn counting<'a>(&'a self, batch: usize, crew: &'a dyn Crew) -> impl Iterator<Item = Job<'a>> {
        let share = self.stage.region.terms() as f64 / self.panel.region.terms() as f64;
        self.units.iter().flat_map(move |(strip, subtotal)| {
            strip.clone().map(move |odd_rows| -> Job {
                Box::new(move || {
                    crew.examine(self.stage.region.terms() as u64);
                    subtotal.add(
                        self.stage.count(odd_rows, batch),
                        share / strip.len() as f64,
                        crew,
                    );
                })
            })
        })
    }

    /// About the bytes of the longest list, if the second colour's are the longer.
    fn longest_list(&self) -> u64 {
        self.bytes / self.stage.lists[1].len() as u64
    }

    fn seconds(&self) -> f64 {
        self.seconds_per_job()
            * self.units.iter().map(|(strip, _)| strip.len()).sum::<usize>() as f64
    }

    fn seconds_per_job(&self) -> f64 {
        self.stage.region.terms() as f64
            * self.stage.census.tile.engine.models[self.stage.region.class].seconds_per_term
    }
}

/// [`Error::MemoryTooSmall`] from here holds the bytes that were lacking.
pub(super) fn count(engine: &Parity, crew: &dyn Crew, memory: u64) -> Result<()> {
    let (partition, threads) = (&engine.partition, crew.threads());
    let budget = Budget::new(engine, threads, memory);
    let strips = |panel: &Panel| -> Vec<(usize, Range<usize>)> {
        panel
            .units
            .clone()
            .filter(|&unit| crew.wants(unit))
            .map(|unit| (unit, partition.strip(panel, unit)))
            .collect()
    };
    let panels = scattered(partition.panels.len()).map(|index| &partition.panels[index]);
    let mut queue = panels.filter(|panel| panel.units.clone().any(|unit| crew.wants(unit)));
    loop {
        let wave = next_wave(&mut queue, threads, budget.panels, |panel| {
            strips(panel).iter().map(|(_, strip)| strip.len()).sum()
        });
        if wave.is_empty() || crew.stop().is_set() {
            return Ok(());
        }
        let censuses: Vec<Census> = wave
            .iter()
            .map(|panel| Census::new(Tile { engine, region: &panel.region, stop: crew.stop() }))
            .collect();
        crew.run(
            &mut [1, 0]
                .into_iter()
                .flat_map(|colour| censuses.iter().flat_map(move |census| census.jobs(colour))),
        );

        let mut cuts = Vec::new();
        for (&panel, census) in wave.iter().zip(&censuses) {
            let mut regions = Vec::new();
            census.cut(panel.region.clone(), budget.lists, &mut regions)?;
            let units = strips(panel).into_iter().map(|(unit, strip)| {
                (strip.clone(), Subtotal::new(unit, strip.len() * regions.len()))
            });
            cuts.push(Cut { panel, census, units: units.collect(), regions });
        }
        let mut visits = cuts
            .iter()
            .flat_map(|Cut { panel, census, units, regions }| {
                let jobs = if regions.len() == 1 {
                    usize::MAX
                } else {
                    JOBS_PER_CUT.max(JOBS_PER_THREAD * threads)
                };
                units.chunks(jobs.div_ceil(units[0].0.len())).flat_map(move |units| {
                    regions.iter().map(move |(region, bytes)| Visit {
                        panel,
                        stage: Stage::new(census, region),
                        units,
                        bytes: *bytes,
                    })
                })
            })
            .peekable();
        while visits.peek().is_some() && !crew.stop().is_set() {
            let (mut together, mut bytes) = (Vec::new(), 0);
            while let Some(visit) = visits.next_if(|visit| bytes + visit.bytes <= budget.lists) {
                bytes += visit.bytes;
                together.push(visit);
            }
            count_together(together, budget.batch, crew);
        }
    }
}

/// Builds the lists of some visits, counts, and frees them. A long list is one thread's work, so the
/// visits with short lists go first, and the long lists are built while those are counted.
fn count_together(mut visits: Vec<Visit>, batch: usize, crew: &dyn Crew) {
    visits.sort_by_cached_key(Visit::longest_list);
    let (mut early, mut seconds) = (0, visits.iter().map(Visit::seconds).sum::<f64>() / 2.0);
    while seconds > 0.0 && early < visits.len() {
        (early, seconds) = (early + 1, seconds - visits[early].seconds());
    }
    let (early, late) = visits.split_at_mut(early);
    // The longest jobs go first, so that the threads end together.
    early.sort_by(|a, b| b.seconds_per_job().total_cmp(&a.seconds_per_job()));
    late.sort_by(|a, b| b.seconds_per_job().total_cmp(&a.seconds_per_job()));

    fn building<'a>(visits: &'a [Visit]) -> impl Iterator<Item = Job<'a>> {
        [1, 0].into_iter().flat_map(move |colour| {
            visits.iter().flat_map(move |visit| visit.stage.building(colour))
        })
    }
    crew.run(&mut building(early));
    crew.run(&mut building(late).chain(early.iter().flat_map(|visit| visit.counting(batch, crew))));
    crew.run(&mut late.iter().flat_map(|visit| visit.counting(batch, crew)));
    crew.run(&mut visits.into_iter().map(|visit| -> Job { Box::new(move || drop(visit)) }));
}

/// Builds one list of each colour from the unit's panel, and streams a few odd-row sets past them.
pub(super) fn probe(engine: &Parity, unit: usize, random: &mut Rand64, memory: u64) -> f64 {
    const JOBS: usize = 3;
    const BATCHES: f64 = 2.0;
    let (panel, stop) = (engine.partition.panel_of(unit), &Stop::default());
    let (whole, budget) =
        (Tile { engine, region: &panel.region, stop }, Budget::new(engine, 1, memory));
    let mut region = panel.region.clone();
    let lists = [0, 1].map(|colour| {
        let mut pieces: Vec<_> = whole.pieces(colour).collect();
        if colour == 0 {
            // The second colour streams these cells, in batches that all cost alike.
            let cells =
                (BATCHES * budget.batch as f64 / engine.models[region.class].held_cell[1]) as usize;
            pieces =
                pieces.into_iter().flat_map(|piece| even_pieces(piece, cells.max(1))).collect();
        }
        region.columns[whole.axis(colour)] = pick(&pieces, random).clone();
        pieces.len() as f64
    });
    let time = |jobs: &mut dyn Iterator<Item = Job>| {
        let start = Instant::now();
        jobs.for_each(|job| job());
        start.elapsed().as_secs_f64()
    };

    let census = Census::new(Tile { region: &region, ..whole });
    let mut seconds: f64 =
        (0..2).map(|colour| lists[colour] * time(&mut census.jobs(colour))).sum();
    let mut parts = Vec::new();
    if census.cut(region.clone(), budget.lists, &mut parts).is_ok() {
        let stage = Stage::new(&census, &pick(&parts, random).0);
        let building: f64 =
            (0..2).map(|colour| lists[colour] * time(&mut stage.building(colour))).sum();
        let job = |_| -> Job {
            let (stage, odd_rows) = (&stage, random.rand_range(0..panel.odd_rows as u64) as usize);
            Box::new(move || _ = std::hint::black_box(stage.count(odd_rows, budget.batch)))
        };
        let counting = time(&mut (0..JOBS).map(job)) / JOBS as f64 * lists[0] * lists[1];
        seconds += parts.len() as f64 * (building + counting * panel.odd_rows as f64);
    }
    seconds / panel.units.len() as f64
}
