//! One round: builds the lists of some tiles, counts against them, and frees them.

use super::held::in_turn;
use super::tile::{Lists, Slot};
use crate::engine::parity::pairs::sum::Places;
use crate::engine::{Crew, Job, Subtotal};

/// A list is built by all the threads together if it has this many placements, and one part in so
/// many of those in its round. Otherwise each thread builds a list of its own.
const LARGE_LIST: u64 = if cfg!(test) { 1 << 14 } else { 1 << 22 };
const LARGE_PART: u64 = 8;

/// A unit that is being counted.
pub struct Unit {
    pub places: Places,
    pub subtotal: Subtotal,
}

/// One tile of a panel, for some of the panel's units.
pub struct Task<'a> {
    pub lists: Lists<'a>,
    pub units: &'a [Unit],
}

impl Task<'_> {
    /// Each streamed row place, and the units that have it.
    fn rows(&self) -> impl Iterator<Item = (usize, &[Unit])> + Send {
        let sharing = self.units.chunk_by(|a, b| a.places.streamed == b.places.streamed);
        sharing.flat_map(|units| units[0].places.streamed.clone().map(move |row| (row, units)))
    }

    /// A job for each streamed row place and each two pieces.
    fn jobs<'a>(&'a self, crew: &'a dyn Crew) -> impl Iterator<Item = Job<'a>> {
        self.rows().flat_map(move |(row, units)| {
            let job =
                move |pieces| -> Job { Box::new(move || self.count(row, pieces, units, crew)) };
            self.lists.pairs().map(job)
        })
    }

    /// Does one job, and gives each unit the sums at its own places of the band.
    fn count(&self, row: usize, pieces: [usize; 2], units: &[Unit], crew: &dyn Crew) {
        let Some(sums) = self.lists.count(row, pieces, None) else { return };
        let job = self.lists.part(pieces);
        crew.examine(self.lists.terms(job.size()));
        for unit in units {
            let mut sum = 0;
            for (place, at_place) in job.band.clone().zip(&sums) {
                if unit.places.held.contains(&place) {
                    sum += at_place;
                }
            }
            let all_its_jobs = self.lists.panel_size() * unit.places.streamed.len();
            unit.subtotal.add(sum, job.size() as f64 / all_its_jobs as f64, crew);
        }
    }

    fn seconds(&self) -> f64 {
        (self.rows().count() * self.lists.tile.size()) as f64 * self.lists.model().seconds_per_size
    }

    fn seconds_per_job(&self) -> f64 {
        self.lists.part([0, 0]).size() as f64 * self.lists.model().seconds_per_size
    }

    fn unbuilt(&self) -> impl Iterator<Item = &Slot<'_>> {
        self.lists.slots().filter(|slot| !slot.is_built())
    }

    /// The time to build the longest of the lists that are still to build.
    fn longest_build(&self) -> f64 {
        self.unbuilt().map(Slot::seconds).fold(0.0, f64::max)
    }
}

/// Builds each large list with all the threads, one list after another.
fn build_large_lists(tasks: &[Task], crew: &dyn Crew) {
    let slots = || tasks.iter().flat_map(Task::unbuilt);
    let all_placements: u64 = slots().map(Slot::placements).sum();
    let large = LARGE_LIST.max(all_placements / LARGE_PART);
    for slot in slots() {
        if slot.placements() >= large {
            slot.build(&|jobs| crew.run(&mut jobs.into_iter()));
        }
    }
}

/// The jobs that build the tasks' remaining lists, longest first.
fn building_jobs<'a>(tasks: &'a [Task]) -> impl Iterator<Item = Job<'a>> {
    let mut slots: Vec<&Slot> = tasks.iter().flat_map(Task::unbuilt).collect();
    slots.sort_by_cached_key(|slot| std::cmp::Reverse(slot.placements()));
    slots.into_iter().map(|slot| -> Job { Box::new(move || slot.build(&in_turn)) })
}

fn counting_jobs<'a>(tasks: &'a [Task], crew: &'a dyn Crew) -> impl Iterator<Item = Job<'a>> {
    tasks.iter().flat_map(move |task| task.jobs(crew))
}

/// How many of the first tasks it takes to keep the threads busy while the longest list is built,
/// with as much again to spare. They are at most about half of the work.
fn early_tasks(tasks: &[Task], threads: usize) -> usize {
    let longest_build = tasks.iter().map(Task::longest_build).fold(0.0, f64::max);
    let all_seconds: f64 = tasks.iter().map(Task::seconds).sum();
    let mut to_fill = (2.0 * longest_build * threads as f64).min(all_seconds / 2.0);
    let mut early = 0;
    while to_fill > 0.0 && early < tasks.len() {
        to_fill -= tasks[early].seconds();
        early += 1;
    }
    early
}

pub fn count_round(mut tasks: Vec<Task>, crew: &dyn Crew) {
    build_large_lists(&tasks, crew);

    // The tasks with short lists go first, so that there is counting to do while long ones are built.
    tasks.sort_by_cached_key(|task| task.longest_build().to_bits());
    let early_count = early_tasks(&tasks, crew.threads());
    let (early, late) = tasks.split_at_mut(early_count);
    // The longest jobs go first, so that the threads end together.
    for tasks in [&mut *early, &mut *late] {
        tasks.sort_by(|a, b| b.seconds_per_job().total_cmp(&a.seconds_per_job()));
    }

    crew.run(&mut building_jobs(early));
    crew.run(&mut building_jobs(late).chain(counting_jobs(early, crew)));
    crew.run(&mut counting_jobs(late, crew));
    // Giving pages back takes long enough to be shared out too.
    crew.run(&mut tasks.into_iter().map(|task| -> Job { Box::new(move || drop(task)) }));
}
