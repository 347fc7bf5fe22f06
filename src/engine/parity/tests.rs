use oorandom::Rand64;

use super::lists::{Lister, Placement};
use super::quarter::Colour;
use super::table::{Product, Table, Weigh};
use super::tree::Batch;
use super::*;
use crate::engine::testing::{holed_board, nearly_full_board, subtotals, total};
use crate::engine::{Stop, textbook};
use crate::{Puzzle, Simd, Square, Subset, published};

const KERNELS: [Option<PairKernel>; 2] = [Some(PairKernel::Tally), Some(PairKernel::Sieve)];

fn best() -> Backend {
    Backend::new(Simd::Auto).unwrap()
}

/// The engine on every back end, with each kernel.
fn variants(grid: &Grid) -> impl Iterator<Item = Parity> {
    let pairs =
        Backend::all().into_iter().flat_map(|backend| KERNELS.map(|kernel| (backend, kernel)));
    pairs
        .map(|(backend, kernel)| Parity::new(grid, backend, Tuning { kernel, ..Tuning::default() }))
}

/// The number of dark queens and the subtotal of each class that has solutions.
fn by_class(engine: &Parity) -> Vec<(usize, u128)> {
    let units = subtotals(engine, 1, u64::MAX);
    let classes = engine.partition.classes.iter().zip(engine.strata()).map(|(class, stratum)| {
        let dark_queens = class.rows.iter().map(|axis| axis[0].members.count_ones() as usize).sum();
        (dark_queens, stratum.groups.iter().flat_map(|group| &units[group.units.clone()]).sum())
    });
    classes.filter(|&(_, subtotal)| subtotal > 0).collect()
}

fn nonzero(counts: Vec<u128>) -> Vec<(usize, u128)> {
    counts.into_iter().enumerate().filter(|&(_, count)| count > 0).collect()
}

#[test]
fn the_plain_form_sorts_solutions_by_dark_queens_as_brute_force_does() {
    let mut random = Rand64::new(1);
    for puzzle in
        (0..=10).flat_map(|size| [0.0, 0.15].map(|share| holed_board(size, share, &mut random)))
    {
        let mut expected = vec![0; puzzle.size() + 1];
        let dark_queens = |rows: &[usize]| {
            rows.iter().zip(1..).filter(|&(row, column)| (row + column) % 2 == 0).count()
        };
        textbook::for_each_solution(&puzzle, &mut |rows| expected[dark_queens(rows)] += 1);
        assert_eq!(plain::count_by_dark_queens(&Grid::new(&puzzle)), expected, "{puzzle:?}");
    }
}

#[test]
fn every_kernel_matches_the_plain_form_class_by_class() {
    let mut random = Rand64::new(2);
    for size in 1..=12 {
        let grid = Grid::new(
            &holed_board(size, 0.1, &mut random).with_block(Square::new(1, size.min(2))).unwrap(),
        );
        let expected = nonzero(plain::count_by_dark_queens(&grid));
        variants(&grid).for_each(|engine| assert_eq!(by_class(&engine), expected, "{grid:?}"));
    }
}

#[test]
fn every_kernel_gives_the_published_counts() {
    for size in 0..=14 {
        variants(&Grid::plain(size)).for_each(|engine| {
            assert_eq!(Some(total(&engine)), published(Subset::All, size), "N = {size}")
        });
    }
}

/// On an even board, a class stands for k and N − k dark queens together.
fn assert_subtotals(table: &[(usize, &[(usize, u128)])]) {
    for &(size, expected) in table {
        assert_eq!(
            by_class(&Parity::new(&Grid::plain(size), best(), Tuning::default())),
            expected,
            "N = {size}"
        );
    }
}

#[test]
fn subtotals_by_dark_queens() {
    assert_subtotals(&[
        (8, &[(4, 92)]),
        (9, &[(3, 48), (5, 304)]),
        (10, &[(4, 724)]),
        (11, &[(3, 24), (5, 2224), (7, 432)]),
        (12, &[(4, 1204), (6, 12_996)]),
        (13, &[(3, 16), (5, 14_256), (7, 58_392), (9, 1048)]),
        (16, &[(4, 152), (6, 2_286_132), (8, 12_486_228)]),
        (17, &[(5, 43_736), (7, 22_895_000), (9, 70_637_480), (11, 2_238_800), (13, 88)]),
    ]);
}

#[test]
fn slow_subtotals_past_32_bits() {
    assert_subtotals(&[
        (
            19,
            &[
                (5, 26_296),
                (7, 156_210_840),
                (9, 3_508_201_080),
                (11, 1_298_380_976),
                (13, 5_238_656),
            ],
        ),
        (20, &[(6, 12_533_164), (8, 8_807_622_928), (10, 30_209_032_792)]),
    ]);
}

#[test]
fn symmetry_is_used_on_symmetric_boards_with_holes() {
    for size in [9, 10, 12] {
        let images = |a, b| {
            [a, size + 1 - a]
                .into_iter()
                .flat_map(move |a| [b, size + 1 - b].map(|b| Square::new(a, b)))
        };
        let puzzle = images(1, 3)
            .chain(images(3, 1))
            .chain(images(4, 4))
            .try_fold(Puzzle::new(size).unwrap(), Puzzle::with_block)
            .unwrap();
        let (grid, expected) = (Grid::new(&puzzle), textbook::count(&puzzle));
        assert!(grid.is_fully_symmetric());
        variants(&grid).for_each(|engine| assert_eq!(total(&engine), expected));
    }
}

#[test]
fn the_widest_masks_work() {
    let (mut random, mut most_rows) = (Rand64::new(3), 0);
    for size in (24..=32).flat_map(|size| [size; 3]) {
        let puzzle = nearly_full_board(size, 14, &mut random);
        let expected = textbook::count(&puzzle);
        for engine in variants(&Grid::new(&puzzle)) {
            let classes = by_class(&engine);
            assert_eq!(classes.iter().map(|class| class.1).sum::<u128>(), expected, "{puzzle:?}");
            most_rows = classes
                .iter()
                .map(|&(dark, _)| dark.max(size - dark) / 2)
                .fold(most_rows, usize::max);
        }
    }
    assert!(most_rows > tally::MAX_ROWS, "no solution needed more rows than a join takes");
}

#[test]
fn no_tuning_or_memory_cap_moves_a_subtotal() {
    let usual = Tuning::default();
    let tunings = [
        Tuning { table_entries: 1, ..usual },
        Tuning { table_entries: 1 << 13, list_placements: 1000, ..usual },
        Tuning { batch: 5, least_blocks: 1, ..usual },
        Tuning { least_blocks: 1000, ..usual },
        Tuning { ceiling: 3, ..usual },
    ];
    for grid in [13, 14].map(Grid::plain) {
        let expected = subtotals(&Parity::new(&grid, best(), usual), 1, u64::MAX);
        for kernel in KERNELS {
            for tuning in tunings {
                let tuning = Tuning { kernel, ..tuning };
                assert_eq!(
                    subtotals(&Parity::new(&grid, best(), tuning), 64, u64::MAX),
                    expected,
                    "{tuning:?}"
                );
            }
        }
    }
    let engine = Parity::new(&Grid::plain(17), best(), usual);
    assert_eq!(subtotals(&engine, 1, engine.memory(1).least), subtotals(&engine, 1, u64::MAX));
}

#[test]
fn long_row_sets_are_listed_as_the_plain_form_lists_them() {
    let quarter = Colour::new(&Grid::plain(32), 0).held;
    let mut lister = Lister::default();
    for (rows, columns) in
        [(0, 0), (0x8001, 0x0180), (0xd32b, 0xe1c7), (0xf01f, 0x9ab6), (0x1ff8, 0xf83e)]
    {
        let mut listed = Vec::new();
        lister.start(&quarter, rows);
        lister.cell(&quarter, columns, &mut |found| {
            listed.extend(found.iter().map(|placement| placement.diagonals))
        });
        let mut expected = plain::cell(&quarter, rows, columns);
        listed.sort_unstable();
        expected.sort_unstable();
        assert!(!expected.is_empty() && listed == expected, "rows {rows:#x}");
    }
}

#[test]
fn no_class_has_more_rows_than_its_kernels_take() {
    for size in 0..=32 {
        for class in Partition::new(&Grid::plain(size)).classes {
            let [first, second] = class
                .colours
                .each_ref()
                .map(|colour| colour.streamed.rows(class.rows[1][0].members).count_ones() as usize);
            assert!(first <= tally::MAX_ROWS && second <= sieve::MAX_ROWS, "N = {size}");
        }
    }
}

/// The table entry for `held` placements that attack nothing and `streamed` of one queen each.
fn tally_of(backend: Backend, held: u32, streamed: usize) -> u16 {
    let (quarter, stop) = (Colour::new(&Grid::plain(32), 0).streamed, Stop::default());
    let mut builder = tally::Builder::new([held].into_iter(), 1);
    builder.cell(0, |list| list.resize(held as usize, 0));
    let lanes = builder.finish(&quarter, backend, &stop);
    let (mut batch, mut table, mut scratch) =
        (Batch::default(), Table::default(), tally::Scratch::new());
    batch.reserve(streamed);
    batch.extend(&vec![Placement::default(); streamed], 0, |columns| {
        tally::encode(columns, quarter.width)
    });
    table.reset(1, 1, 1);
    batch.walk(&lanes.tree, backend, &stop, |meeting| {
        backend.run(tally::Tally {
            held: &lanes,
            meeting,
            streamed: &quarter,
            rows: &[0],
            table: &mut table,
            scratch: &mut scratch,
        });
    });
    table.entries()[0]
}

#[test]
fn a_tally_is_exact_up_to_16_bits_and_then_saturates() {
    for backend in Backend::all() {
        for (held, streamed) in [
            (8, 7),
            (8, 32),
            (15, 17),
            (2, 32_767),
            (255, 257),
            (256, 256),
            (8, 8192),
            (1000, 1000),
        ] {
            let expected = (held as usize * streamed).min(u16::MAX.into());
            assert_eq!(
                usize::from(tally_of(backend, held, streamed)),
                expected,
                "{held} × {streamed}, {backend:?}"
            );
        }
    }
}

#[test]
fn entries_that_a_weight_would_overflow_are_set_aside() {
    for backend in Backend::all() {
        let mut table = Table::default();
        table.reset(1, 1, 3);
        table.entries_mut()[..3].copy_from_slice(&[8191, 8192, u16::MAX]);
        let aside = backend.run(Weigh {
            table: &mut table,
            row_weights: &[8],
            entry_weights: &[8; 32],
            ceiling: u16::MAX / 8,
        });
        assert_eq!((&table.entries()[..3], aside), (&[65_528, 0, 0][..], vec![1, 2]));
    }
}

#[test]
fn the_product_of_the_largest_full_tables_does_not_overflow() {
    let mut table = Table::default();
    table.reset(partition::BAND, partition::SPAN, partition::SPAN);
    table.entries_mut().fill(u16::MAX);
    let expected = table.entries().len() as u128 * u128::from(u16::MAX).pow(2);
    assert_eq!(
        best().run(Product { first: &table, second: &table, band: partition::BAND }),
        (expected, u16::MAX)
    );
}
