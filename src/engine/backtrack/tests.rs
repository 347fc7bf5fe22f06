use oorandom::Rand64;

use super::*;
use crate::engine::testing::{holed_board, nearly_full_board, subtotals, total};
use crate::engine::{Costs, textbook};
use crate::{Puzzle, Subset, published};

#[test]
fn every_back_end_and_depth_gives_the_published_count() {
    for (backend, size) in
        Backend::all().into_iter().flat_map(|backend| (0..=12).map(move |size| (backend, size)))
    {
        for depth in [0, 1, 2, 3, 5, 40].map(Depth::Exactly).into_iter().chain([Depth::Auto]) {
            let count = total(&Backtrack::new(&Grid::plain(size), backend, depth, &Costs::FITTED));
            assert_eq!(
                Some(count),
                published(Subset::All, size),
                "N = {size}, {backend:?}, {depth:?}"
            );
        }
    }
}

#[test]
fn counts_and_lists_match_the_reference_on_small_and_on_wide_boards() {
    let mut random = Rand64::new(1);
    let mut puzzles: Vec<Puzzle> =
        (1..=10).map(|size| holed_board(size, 0.15, &mut random)).collect();
    puzzles.push(nearly_full_board(24, 15, &mut random));
    puzzles.extend((25..=32).map(|size| nearly_full_board(size, 13, &mut random)));
    for puzzle in puzzles {
        let (grid, mut expected) = (Grid::new(&puzzle), Vec::new());
        textbook::for_each_solution(&puzzle, &mut |rows| {
            expected.push(rows.iter().map(|&row| row as u8).collect::<Vec<_>>())
        });
        for backend in Backend::all() {
            for depth in [Depth::Exactly(0), Depth::Auto] {
                assert_eq!(
                    total(&Backtrack::new(&grid, backend, depth, &Costs::FITTED)),
                    expected.len() as u128,
                    "{backend:?}, {puzzle:?}"
                );
            }
            let mut listing =
                Listing::new(&puzzle, Subset::All, backend, crate::CancelToken::new());
            let jobs =
                std::iter::from_fn(|| listing.next_job(&|count, job| (0..count).for_each(job)));
            let listed = jobs.flat_map(|job| job.run(backend, &Stop::default()));
            assert_eq!(
                listed.map(|solution| solution.rows().to_vec()).collect::<Vec<_>>(),
                expected,
                "{backend:?}, {puzzle:?}"
            );
        }
    }
}

#[test]
fn recorded_units_do_not_depend_on_depth_or_threads() {
    let units = |depth, threads| {
        subtotals(
            &Backtrack::new(&Grid::plain(13), Backend::PORTABLE, depth, &Costs::FITTED),
            threads,
            0,
        )
    };
    for (depth, threads) in [(Depth::Auto, 512), (Depth::AtLeast(1), 1), (Depth::AtLeast(6), 1)] {
        assert_eq!(units(depth, threads), units(Depth::Auto, 1));
    }
}

#[test]
fn there_are_enough_jobs_for_512_threads_and_none_is_long() {
    let twenty = Backtrack::new(&Grid::plain(20), Backend::PORTABLE, Depth::Auto, &Costs::FITTED);
    let deeper = |prefixes: Vec<Prefix>, _| {
        prefixes.iter().flat_map(|prefix| prefix.children(&twenty.grid)).collect()
    };
    let jobs =
        (0..twenty.job_depth(512)).fold(vec![Prefix::root(&twenty.grid, true)], deeper).len();
    assert_eq!(twenty.job_depth(2), 3);
    assert!(jobs >= 32 * 512, "{jobs} jobs");
    assert!(
        Backtrack::new(&Grid::plain(28), Backend::PORTABLE, Depth::Auto, &Costs::FITTED)
            .job_depth(1)
            >= 8
    );
}
