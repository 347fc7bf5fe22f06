use std::path::Path;

use proptest::prelude::*;
use queens::{Audit, Counter, Engine, Error, Puzzle, Recording, Square, audit};

use crate::{board, puzzles, seeded};

/// Adds to the subtotal of a file's last unit, and seals its line again. Tells whether it has a unit.
fn change_a_subtotal(path: &Path) -> bool {
    let text = std::fs::read_to_string(path).unwrap();
    let header = text.lines().next().unwrap().rsplit_once(' ').unwrap().0;
    let Some(line) = text.lines().rfind(|line| line.starts_with("u ")) else { return false };
    let fields: Vec<&str> = line.split(' ').collect();
    let body = format!("u {} {}", fields[1], fields[2].parse::<u128>().unwrap() + 32);
    let checksum = crc32fast::hash(format!("{header}{body}").as_bytes());
    std::fs::write(path, text.replace(line, &format!("{body} {checksum:08x}"))).unwrap();
    true
}

fn audit_accepts_the_run_and_refuses_a_change(puzzle: &Puzzle, engine: Engine, partition: u32) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run.ckpt");
    let counter = Counter::new().engine(engine).partition(partition).threads(1);
    counter.count_recorded(puzzle, &Recording::new(&path), |_| ()).unwrap();
    let everything = Audit::new().sample(usize::MAX).seed(1).counter(Counter::new().threads(1));
    let right = audit([&path], &everything, |_| ());
    let case = format!("{puzzle:?}, {engine}, partition {partition}: {right:?}");
    if change_a_subtotal(&path) {
        assert!(right.is_ok(), "{case}");
        assert!(
            matches!(audit([&path], &everything, |_| ()), Err(Error::Inconsistent(_))),
            "{case}"
        );
    } else {
        assert!(matches!(right, Err(Error::NothingToCheck(_))), "{case}");
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn an_audit_accepts_every_right_run_and_refuses_a_changed_one(puzzle in puzzles(1..=11)) {
        for engine in [Engine::Backtrack, Engine::Parity] {
            for partition in [1, 3] {
                audit_accepts_the_run_and_refuses_a_change(&puzzle, engine, partition);
            }
        }
    }
}

#[test]
fn so_it_does_for_slid_shapes_and_for_a_board_that_is_turned() {
    for size in (2..=14).step_by(2) {
        audit_accepts_the_run_and_refuses_a_change(&board(size), Engine::Parity, 2);
    }
    let turned =
        board(5).with_queen(Square::new(1, 3)).unwrap().with_block(Square::new(5, 2)).unwrap();
    audit_accepts_the_run_and_refuses_a_change(&turned, Engine::Parity, 3);
}
