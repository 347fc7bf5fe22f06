use std::time::{Duration, Instant};

use proptest::prelude::*;
use queens::internal::textbook;
use queens::{CancelToken, Counter, Engine, Error, Puzzle, Simd, Square, Subset, published};

use crate::{board, puzzles, seeded};

const ENGINES: [Engine; 2] = [Engine::Backtrack, Engine::Parity];

fn total(counter: Counter, puzzle: &Puzzle) -> u128 {
    counter.count(puzzle).unwrap().total
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn both_engines_and_the_reference_agree(puzzle in puzzles(1..=10), threads in 1..5usize, depth in 0..12usize) {
        let expected = textbook::count(&puzzle);
        for (engine, simd) in ENGINES.into_iter().flat_map(|engine| Simd::available().into_iter().map(move |simd| (engine, simd))) {
            prop_assert_eq!(total(Counter::new().engine(engine).simd(simd).threads(threads).depth(depth), &puzzle), expected);
        }
    }

    #[test]
    fn the_engines_agree_on_larger_boards(puzzle in puzzles(11..=14)) {
        let [backtrack, parity] = ENGINES.map(|engine| total(Counter::new().engine(engine), &puzzle));
        prop_assert_eq!(backtrack, parity);
    }
}

#[test]
fn every_sequence_matches_the_oeis() {
    let cases = [
        (Subset::All, 0..=15),
        (Subset::Unique, 1..=15),
        (Subset::HalfTurn, 1..=20),
        (Subset::QuarterTurn, 0..=29),
    ];
    for (subset, sizes) in cases {
        for (size, engine) in sizes.flat_map(|size| ENGINES.map(|engine| (size, engine))) {
            let count = total(Counter::new().subset(subset).engine(engine), &board(size));
            assert_eq!(Some(count), published(subset, size), "{subset:?}, N = {size}, {engine}");
        }
    }
    assert_eq!(total(Counter::new().subset(Subset::Unique), &board(0)), 1);
}

#[test]
fn counts_by_the_first_queen_match_a059963() {
    let rows: [&[u128]; 4] = [
        &[2, 2, 2, 2, 2],
        &[4, 8, 16, 18, 18, 16, 8, 4],
        &[96, 219, 209, 295, 346, 350, 346, 295, 209, 219, 96],
        &[500, 806, 1165, 1359, 1631, 1639, 1639, 1631, 1359, 1165, 806, 500],
    ];
    for (row, engine) in rows.into_iter().flat_map(|row| ENGINES.map(|engine| (row, engine))) {
        let through = |square| {
            total(Counter::new().engine(engine), &board(row.len()).with_queen(square).unwrap())
        };
        assert_eq!(
            (1..=row.len()).map(|place| through(Square::new(place, 1))).collect::<Vec<_>>(),
            row
        );
        assert_eq!(
            (1..=row.len()).map(|place| through(Square::new(1, place))).collect::<Vec<_>>(),
            row
        );
    }
}

#[test]
fn more_threads_than_jobs_is_fine() {
    for (size, engine) in (0..=4).flat_map(|size| ENGINES.map(|engine| (size, engine))) {
        assert_eq!(
            Some(total(Counter::new().engine(engine).threads(48), &board(size))),
            published(Subset::All, size)
        );
    }
    for engine in ENGINES {
        let counter = Counter::new().engine(engine).threads(queens::MAX_THREADS);
        assert_eq!(total(counter, &board(10)), 724);
    }
}

#[test]
fn auto_takes_parity_for_large_boards_unless_they_are_mostly_decided() {
    assert_eq!(Counter::new().count(&board(16)).unwrap().engine, Engine::Parity);
    let queens = queens::construct(30)
        .unwrap()
        .zip(1..)
        .take(16)
        .map(|(row, column)| Square::new(row, column));
    let decided = queens.into_iter().try_fold(board(30), Puzzle::with_queen).unwrap();
    assert_eq!(Counter::new().count(&decided).unwrap().engine, Engine::Backtrack);
}

#[test]
fn bad_settings_are_errors() {
    let count = |counter: Counter| counter.count(&board(8).with_block(Square::new(1, 1)).unwrap());
    assert!(matches!(Puzzle::new(33), Err(Error::SizeTooLarge(33))));
    assert!(matches!(board(8).with_queen(Square::new(0, 1)), Err(Error::OffBoard(..))));
    assert!(matches!(count(Counter::new().threads(0)), Err(Error::ThreadCount(0))));
    assert!(matches!(count(Counter::new().subset(Subset::HalfTurn)), Err(Error::NeedsPlainBoard)));
    assert!(matches!(count(Counter::new().memory(1000)), Err(Error::MemoryTooSmall(_))));
}

#[test]
fn two_counts_run_at_once_each_with_its_own_progress() {
    std::thread::scope(|scope| {
        for (engine, size) in [(Engine::Backtrack, 15), (Engine::Parity, 17)] {
            scope.spawn(move || {
                let mut fractions = Vec::new();
                let count =
                    Counter::new().engine(engine).count_with_progress(&board(size), |progress| {
                        fractions.push(progress.fraction)
                    });
                assert_eq!(Some(count.unwrap().total), published(Subset::All, size));
                assert!(
                    fractions.is_sorted() && (0.999..1.0).contains(fractions.last().unwrap()),
                    "{fractions:?}"
                );
            });
        }
    });
}

#[test]
fn cancelling_ends_a_count_that_would_take_years() {
    for (engine, subset) in [
        (Engine::Backtrack, Subset::All),
        (Engine::Parity, Subset::All),
        (Engine::Auto, Subset::HalfTurn),
    ] {
        let (token, start) = (CancelToken::new(), Instant::now());
        let counter = Counter::new()
            .engine(engine)
            .subset(subset)
            .memory(1 << 30)
            .threads(2)
            .cancel_token(token.clone());
        let outcome = counter.count_with_progress(&board(32), |_| {
            if start.elapsed() > Duration::from_millis(300) {
                token.cancel();
            }
        });
        assert!(matches!(outcome, Err(Error::Cancelled)), "{outcome:?}");
    }
}

#[test]
fn names_and_squares_parse_as_they_display() {
    assert_eq!(" 3, 2".parse::<Square>().unwrap(), Square::new(3, 2));
    assert!(ENGINES.iter().all(|engine| engine.to_string().parse::<Engine>().unwrap() == *engine));
    assert!(
        Simd::available().iter().all(|simd| simd.to_string().parse::<Simd>().unwrap() == *simd)
    );
    let refusal = "quick".parse::<Engine>().unwrap_err().to_string();
    assert_eq!(refusal, "expected one of auto, backtrack, parity");
    assert!("3".parse::<Square>().is_err() && "3/2".parse::<queens::Shard>().is_err());
}
