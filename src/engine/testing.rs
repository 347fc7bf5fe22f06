//! What the engines' tests share: a crew of one, and random boards.

use std::collections::BTreeMap;
use std::sync::Mutex;

use oorandom::Rand64;

use super::{Crew, Job, Stop, Work};
use crate::{Puzzle, Square};

/// Runs every job on the calling thread, shaped as if for `threads`.
#[derive(Default)]
struct Solo {
    threads: usize,
    stop: Stop,
    subtotals: Mutex<BTreeMap<usize, u128>>,
}

impl Crew for Solo {
    fn threads(&self) -> usize {
        self.threads
    }

    fn run<'a>(&self, jobs: &mut (dyn Iterator<Item = Job<'a>> + Send)) {
        jobs.for_each(|job| job());
    }

    fn stop(&self) -> &Stop {
        &self.stop
    }

    fn wants(&self, _unit: usize) -> bool {
        true
    }

    fn advance(&self, _unit: usize, _fraction: f64) {}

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
    work.count(&crew, memory).unwrap();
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

pub fn total(work: &dyn Work) -> u128 {
    subtotals(work, 1, u64::MAX).iter().sum()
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
