//! Turns units into jobs, and keeps every thread busy.
//!
//! Panels are taken in *waves*, each just large enough for the threads. A wave's held cells are
//! measured, and its panels cut into tiles whose lists fit the memory cap. The tiles are then taken
//! in *rounds*, as many at a time as fit: their lists are built, counted against, and freed. Lists
//! are shared, so they do not multiply with the threads.

use std::ops::Range;

use super::budget::{Budget, ROWS_PER_THREAD, wave_bytes, wave_rows};
use super::held::in_turn;
use super::measure::Sizes;
use super::tile::{Lists, Slot};
use crate::engine::parity::Parity;
use crate::engine::parity::sum::{Panel, Tile, even_pieces};
use crate::engine::{Crew, Job, Subtotal, scattered};

/// When a panel has to be cut, a unit ends only with its last tile. So its units are taken a few at
/// a time: enough to repay building the lists again, and this many for each thread.
const UNITS_PER_THREAD: usize = 8;
/// A list is built by all the threads together if it has this many placements, and a large share
/// of those in its round. Otherwise each thread builds a list of its own.
const LARGE_LIST: u64 = if cfg!(test) { 1 << 14 } else { 1 << 22 };

pub fn count(engine: &Parity, crew: &dyn Crew, memory: u64) {
    let budget = Budget::new(engine, crew.threads(), memory);
    let mut queue = scattered(engine.partition.panel_count())
        .take_while(|_| !crew.stop().is_set())
        .flat_map(|number| wanted(engine, engine.partition.panel(number), crew))
        .peekable();
    while queue.peek().is_some() {
        let (mut wave, mut rows, mut bytes) = (Vec::new(), 0, 0);
        while let Some((panel, units)) = queue.next_if(|(panel, _)| {
            bytes += wave_bytes(engine, panel);
            wave.is_empty() || (rows < ROWS_PER_THREAD * budget.threads && bytes <= budget.wave)
        }) {
            rows += wave_rows(&panel, units.iter().copied());
            wave.push((panel, units));
        }
        count_wave(&wave, &budget, crew);
    }
}

/// A panel and its wanted units, if it has any. Or, where its class is flipped, a panel for each
/// few of those.
fn wanted(engine: &Parity, panel: Panel, crew: &dyn Crew) -> Vec<(Panel, Vec<usize>)> {
    let units: Vec<usize> = panel.units.clone().filter(|&unit| crew.wants(unit)).collect();
    if units.is_empty() || !engine.models[panel.tile.class].is_flipped() {
        return Vec::from_iter((!units.is_empty()).then_some((panel, units)));
    }
    let runs = units.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len());
    let few = runs.flat_map(|run| even_pieces(run, engine.partition.grain));
    few.map(|units| (panel.flipped(units.clone()), units.collect())).collect()
}

/// A panel's wanted units, and the tiles that it is counted in, with their bytes.
struct Measured<'a> {
    panel: &'a Panel,
    sizes: &'a Sizes<'a>,
    units: Vec<(Range<usize>, Subtotal)>,
    tiles: Vec<(Tile, u64)>,
}

impl<'a> Measured<'a> {
    fn new(panel: &'a Panel, units: &[usize], sizes: &'a Sizes) -> Measured<'a> {
        let (budget, mut tiles) = (sizes.budget, Vec::new());
        sizes.cut(panel.tile.clone(), budget.lists, &mut tiles);
        let pairs = |tile: &Tile| budget.pieces(tile, 0).count() * budget.pieces(tile, 1).count();
        let pairs: usize = tiles.iter().map(|(tile, _)| pairs(tile)).sum();
        let unit = |&unit: &usize| {
            let rows = if panel.is_flipped { panel.rows.len() } else { panel.strip(unit).len() };
            (panel.strip(unit), Subtotal::new(unit, pairs * rows))
        };
        Measured { panel, sizes, units: units.iter().map(unit).collect(), tiles }
    }
}

fn count_wave(wave: &[(Panel, Vec<usize>)], budget: &Budget, crew: &dyn Crew) {
    let sizes: Vec<Sizes> =
        wave.iter().map(|(panel, _)| Sizes::new(budget, panel.tile.clone(), crew.stop())).collect();
    crew.run(&mut [1, 0].into_iter().flat_map(|colour| {
        sizes.iter().flat_map(move |sizes| {
            sizes.layouts(colour).flat_map(move |layout| sizes.jobs(colour, layout))
        })
    }));
    let panels: Vec<Measured> = wave
        .iter()
        .zip(&sizes)
        .map(|((panel, units), sizes)| Measured::new(panel, units, sizes))
        .collect();

    let few = budget.engine().partition.grain.max(UNITS_PER_THREAD * budget.threads);
    let mut tasks = panels
        .iter()
        .flat_map(|Measured { panel, sizes, units, tiles }| {
            units
                .chunks(if tiles.len() == 1 || panel.is_flipped { usize::MAX } else { few })
                .flat_map(move |units| {
                    tiles.iter().map(move |(tile, bytes)| Task {
                        lists: Lists::new(sizes, tile, *bytes > budget.lists),
                        units,
                        bytes: budget.lists.min(*bytes),
                        panel,
                        seconds_per_size: budget.engine().models[tile.class].seconds_per_size,
                    })
                })
        })
        .peekable();
    while tasks.peek().is_some() && !crew.stop().is_set() {
        let (mut round, mut bytes) = (Vec::new(), 0);
        while let Some(task) = tasks.next_if(|task| bytes + task.bytes <= budget.lists) {
            bytes += task.bytes;
            round.push(task);
        }
        count_round(round, crew);
    }
}

/// One tile of a panel, for some of its units.
struct Task<'a> {
    lists: Lists<'a>,
    units: &'a [(Range<usize>, Subtotal)],
    bytes: u64,
    panel: &'a Panel,
    seconds_per_size: f64,
}

impl Task<'_> {
    /// Each streamed row place, and the units that its jobs add to.
    fn rows(&self) -> impl Iterator<Item = (usize, &[(Range<usize>, Subtotal)])> + Send {
        let together = if self.panel.is_flipped { usize::MAX } else { 1 };
        self.units.chunks(together).flat_map(|units| {
            let rows = if self.panel.is_flipped { &self.panel.rows } else { &units[0].0 };
            rows.clone().map(move |rows| (rows, units))
        })
    }

    fn jobs<'a>(&'a self, crew: &'a dyn Crew) -> impl Iterator<Item = Job<'a>> {
        self.rows().flat_map(move |(rows, units)| {
            self.lists.pairs().map(move |pieces| -> Job {
                Box::new(move || {
                    let (size, sums) =
                        (self.lists.part(pieces).size(), self.lists.count(rows, pieces, None));
                    crew.examine(self.lists.terms(size));
                    for (strip, subtotal) in units {
                        let places = self.lists.tile.band.clone().zip(&sums);
                        let own = places
                            .filter(|(place, _)| !self.panel.is_flipped || strip.contains(place));
                        let rows =
                            if self.panel.is_flipped { self.panel.rows.len() } else { strip.len() };
                        let share = size as f64 / (self.panel.tile.size() * rows) as f64;
                        subtotal.add(own.map(|(_, sum)| sum).sum(), share, crew);
                    }
                })
            })
        })
    }

    fn seconds(&self) -> f64 {
        (self.rows().count() * self.lists.tile.size()) as f64 * self.seconds_per_size
    }

    fn seconds_per_job(&self) -> f64 {
        self.lists.part([0, 0]).size() as f64 * self.seconds_per_size
    }

    /// The time to build the longest of the lists that are still to build.
    fn longest_build(&self) -> f64 {
        self.lists.slots().filter(|slot| !slot.is_built()).map(Slot::seconds).fold(0.0, f64::max)
    }
}

/// The jobs that build the tasks' remaining lists, longest first.
fn building<'a>(tasks: &'a [Task]) -> impl Iterator<Item = Job<'a>> {
    let mut slots: Vec<_> =
        tasks.iter().flat_map(|task| task.lists.slots()).filter(|slot| !slot.is_built()).collect();
    slots.sort_by_cached_key(|slot| std::cmp::Reverse(slot.placements()));
    slots.into_iter().map(|slot| -> Job { Box::new(move || slot.build(&in_turn)) })
}

/// Builds the lists of some tasks, counts, and frees them.
fn count_round(mut tasks: Vec<Task>, crew: &dyn Crew) {
    let slots = || tasks.iter().flat_map(|task| task.lists.slots());
    let large = LARGE_LIST.max(slots().map(Slot::placements).sum::<u64>() / 8);
    for slot in slots().filter(|slot| slot.placements() >= large) {
        slot.build(&|jobs| crew.run(&mut jobs.into_iter()));
    }

    // The tasks with short lists go first, enough of them to count while the long lists are built.
    tasks.sort_by_cached_key(|task| task.longest_build().to_bits());
    let longest = tasks.last().map_or(0.0, Task::longest_build);
    let (mut early, mut seconds) = (0, 2.0 * longest * crew.threads() as f64);
    seconds = seconds.min(tasks.iter().map(Task::seconds).sum::<f64>() / 2.0);
    while seconds > 0.0 && early < tasks.len() {
        (early, seconds) = (early + 1, seconds - tasks[early].seconds());
    }
    let (early, late) = tasks.split_at_mut(early);
    // The longest jobs go first, so that the threads end together.
    early.sort_by(|a, b| b.seconds_per_job().total_cmp(&a.seconds_per_job()));
    late.sort_by(|a, b| b.seconds_per_job().total_cmp(&a.seconds_per_job()));

    crew.run(&mut building(early));
    crew.run(&mut building(late).chain(early.iter().flat_map(|task| task.jobs(crew))));
    crew.run(&mut late.iter().flat_map(|task| task.jobs(crew)));
    crew.run(&mut tasks.into_iter().map(|task| -> Job { Box::new(move || drop(task)) }));
}
