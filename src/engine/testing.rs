//! What the engines' tests share: a crew of one, and random boards.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use oorandom::Rand64;

use super::{Crew, Family, Job, Stop, Work};
use crate::{Puzzle, Square};

/// Runs every job on the calling thread, shaped as if for `threads`.
#[derive(Default)]
struct Solo {
    threads: usize,
    stop: Stop,
    subtotals: Mutex<BTreeMap<usize, u128>>,
    /// The units of which some part has been done.
    begun: Mutex<BTreeSet<usize>>,
    /// Which units to count, if not all.
    wanted: Option<BTreeSet<usize>>,
    /// The stop flag is set once it has been looked at this often, between jobs or for a new step.
    looks: Option<AtomicUsize>,
}

impl Crew for Solo {
    fn threads(&self) -> usize {
        self.threads
    }

    fn run<'a>(&self, jobs: &mut (dyn Iterator<Item = Job<'a>> + Send)) {
        jobs.take_while(|_| !self.stop().is_set()).for_each(|job| job());
    }

    fn steal(&self, family: Family) {
        let jobs = (0..family.count).take_while(|_| !self.stop().is_set());
        jobs.filter_map(&family.job).for_each(|family| self.steal(family));
    }

    fn stop(&self) -> &Stop {
        if self.looks.as_ref().is_some_and(|looks| looks.fetch_sub(1, Ordering::Relaxed) == 0) {
            self.stop.set();
        }
        &self.stop
    }

    fn wants(&self, unit: usize) -> bool {
        self.wanted.as_ref().is_none_or(|wanted| wanted.contains(&unit))
    }

    fn advance(&self, unit: usize, _fraction: f64) {
        self.begun.lock().unwrap().insert(unit);
    }

    fn examine(&self, _configurations: u64) {}

    fn record(&self, unit: usize, subtotal: u128) {
        assert_eq!(
            self.subtotals.lock().unwrap().insert(unit, subtotal),
            None,
            "unit {unit} came twice"
        );
    }
}

/// Every unit's subtotal.
pub fn subtotals(work: &dyn Work, threads: usize, memory: u64) -> Vec<u128> {
    let crew = Solo { threads, ..Solo::default() };
    work.count(&crew, memory);
    let units: usize = work
        .strata()
        .iter()
        .flat_map(|stratum| &stratum.groups)
        .map(|group| group.units.len())
        .sum();
    let subtotals = crew.subtotals.into_inner().unwrap();
    assert!(subtotals.keys().copied().eq(0..units));
    subtotals.into_values().collect()
}

/// When a run is stopped.
#[derive(Clone, Copy, Debug)]
pub enum Moment {
    Never,
    /// Between two jobs, or two steps.
    AtLook(usize),
    /// From another thread, so most likely within a job.
    After(Duration),
}

/// The subtotals of those of some units that were finished.
pub fn some_subtotals(
    work: &dyn Work,
    wanted: Vec<usize>,
    memory: u64,
    stop: Moment,
) -> BTreeMap<usize, u128> {
    stopped_subtotals(work, wanted, memory, stop).0
}

/// The same, and the units that were begun.
pub fn stopped_subtotals(
    work: &dyn Work,
    wanted: Vec<usize>,
    memory: u64,
    stop: Moment,
) -> (BTreeMap<usize, u128>, BTreeSet<usize>) {
    let looks = if let Moment::AtLook(look) = stop { Some(look.into()) } else { None };
    let wanted = Some(wanted.into_iter().collect());
    let crew = Solo { threads: 1, wanted, looks, ..Solo::default() };
    std::thread::scope(|scope| {
        scope.spawn(|| work.count(&crew, memory));
        if let Moment::After(time) = stop {
            std::thread::sleep(time);
            crew.stop.set();
        }
    });
    (crew.subtotals.into_inner().unwrap(), crew.begun.into_inner().unwrap())
}

/// The number of dark queens and the solutions of each class that has some.
pub fn by_class(work: &dyn Work) -> Vec<(usize, u128)> {
    let units = subtotals(work, 1, u64::MAX);
    let classes = work.strata().into_iter().map(|stratum| {
        let sum: u128 = stratum.groups.iter().flat_map(|group| &units[group.units.clone()]).sum();
        assert_eq!(sum % work.multiple(), 0);
        (stratum.dark_queens.unwrap().queens, sum / work.multiple())
    });
    classes.filter(|&(_, subtotal)| subtotal > 0).collect()
}

/// The solutions with so many dark queens. No other class is counted.
pub fn one_class(work: &dyn Work, dark_queens: usize, memory: u64) -> u128 {
    let mut strata = work.strata().into_iter();
    let class = strata.find(|stratum| stratum.dark_queens.unwrap().queens == dark_queens).unwrap();
    let units: Vec<usize> = class.groups.iter().flat_map(|group| group.units.clone()).collect();
    let subtotals = some_subtotals(work, units.clone(), memory, Moment::Never);
    assert!(subtotals.keys().eq(&units));
    let sum: u128 = subtotals.values().sum();
    assert_eq!(sum % work.multiple(), 0);
    sum / work.multiple()
}

pub fn total(work: &dyn Work) -> u128 {
    subtotals(work, 1, u64::MAX).iter().sum::<u128>() / work.multiple()
}

fn squares(size: usize) -> impl Iterator<Item = Square> {
    (1..=size).flat_map(move |row| (1..=size).map(move |column| Square::new(row, column)))
}

fn blocking(size: usize, mut is_blocked: impl FnMut(Square) -> bool) -> Puzzle {
    squares(size)
        .filter(|&square| is_blocked(square))
        .try_fold(Puzzle::new(size).unwrap(), Puzzle::with_block)
        .unwrap()
}

/// A board with about this share of its squares blocked.
pub fn holed_board(size: usize, share: f64, random: &mut Rand64) -> Puzzle {
    blocking(size, |_| random.rand_float() < share)
}

/// A large board that is quick to count: a random solution, with all but `loose` of its queens
/// pinned by blocking every square that they attack.
pub fn nearly_full_board(size: usize, loose: usize, random: &mut Rand64) -> Puzzle {
    let mut queens: Vec<Square> = Vec::new();
    while queens.len() < size {
        let safe = |square: &Square| queens.iter().all(|queen| !queen.attacks(*square));
        let choices: Vec<Square> =
            (1..=size).map(|row| Square::new(row, queens.len() + 1)).filter(safe).collect();
        if choices.is_empty() {
            queens.clear()
        } else {
            queens.push(*super::pick(&choices, random))
        }
    }
    for _ in 0..loose {
        queens.swap_remove(random.rand_range(0..queens.len() as u64) as usize);
    }
    blocking(size, |square| queens.iter().any(|queen| queen.attacks(square)))
}
