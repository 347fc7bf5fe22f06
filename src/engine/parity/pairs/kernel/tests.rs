//! Every kernel against the plain form, on every back end.

use oorandom::Rand64;

use super::*;
use crate::board::Grid;
use crate::engine::parity::LoneKernel;
use crate::engine::parity::plain;
use crate::engine::parity::quarter::Layout;
use crate::simd::Line;

#[test]
fn every_kernel_matches_the_plain_form_on_full_size_cells() {
    let mut random = Rand64::new(1);
    // The board, the colour's queens, the held row and column sets, and the streamed cells. They
    // reach each form of record, both forms of leaf, and a second sheet.
    let cases = [
        (24, 10, [6, 20], 40),
        (24, 16, [3, 4], 33),
        (25, 13, [5, 8], 40),
        (26, 14, [4, 8], 34),
        (27, 17, [2, 2], 6),
        (28, 12, [5, 8], 65),
        (28, 18, [3, 3], 8),
        (29, 15, [3, 3], 33),
        (30, 16, [2, 3], 5),
        (31, 9, [8, 16], 70),
        (32, 14, [3, 4], 33),
        (32, 18, [2, 1], 2),
    ];
    for (size, queens, held, streamed) in cases {
        let all: Vec<_> = (0..held[0] * held[1])
            .flat_map(|held| (0..streamed).map(move |cell| [held, cell]))
            .collect();
        let mut first = None;
        for (kernel, backend) in LoneKernel::kernels(queens)
            .flat_map(|kernel| Backend::all().into_iter().map(move |backend| (kernel, backend)))
        {
            let lone = LoneKernel::on(kernel, backend, &Grid::plain(size), queens, held);
            let counts = lone.run(0, streamed, &all);
            // The plain form is slow, so it checks a few counts of one kernel, and that the others'.
            let expected = first.get_or_insert_with(|| {
                let greatest = (0..all.len()).max_by_key(|&index| counts[index]).unwrap();
                let random = (0..if queens > 16 { 1 } else { 24 })
                    .map(|_| random.rand_range(0..all.len() as u64) as usize);
                for index in random.chain([greatest]) {
                    assert_eq!(
                        [counts[index]],
                        lone.expected(0, streamed, &all[index..=index])[..],
                        "N = {size}, {queens} queens"
                    );
                }
                assert!(counts[greatest] > 0, "N = {size}, {queens} queens");
                counts.clone()
            });
            assert!(counts == *expected, "N = {size}, {queens} queens, {kernel}, {backend:?}");
        }
    }
}

/// The table entry for a held cell in which this many placements attack nothing, among `fillers`
/// that attack everything, and a streamed cell of this many.
fn entry(
    kernel: &dyn Kernel,
    backend: Backend,
    queens: usize,
    [held, fillers]: [usize; 2],
    streamed: usize,
) -> u16 {
    let (layout, stop) = (Layout::new(&Grid::plain(32), 0, 0), Stop::default());
    let target = Target { quarter: &layout.streamed, queens, backend, stop: &stop };
    let length = (held + fillers).next_multiple_of(kernel.cell_multiple());
    let mut blocks: Pages<Block> = Pages::zeroed(length.div_ceil(BLOCK));
    bytemuck::cast_slice_mut::<Block, u64>(&mut blocks)[held..].fill(FILLER);
    // The last held cell that a list can have, and the last streamed one of a batch.
    let cells = [MAX_HELD_CELLS - 1, MAX_BATCH_SHEETS * SHEET - 1];
    let listed = Listed { blocks, runs: vec![Segment { places: 0..length, cell: cells[0] }] };
    let list = kernel.pack(listed, &target, &|jobs| jobs.into_iter().for_each(|job| job()));

    let (mut scratch, zeros, columns) =
        (Scratch::default(), vec![0; streamed], 0xfedc_ba98_7654_3210u64 >> (64 - 4 * queens));
    list.open(&mut scratch, streamed);
    let placements = Placements {
        central: &zeros,
        columns: &vec![columns as u32; streamed],
        later_columns: (columns >> 32) as u32,
    };
    list.push(&mut scratch, cells[1], placements);
    let [held_cells, streamed_cells] = cells.map(|cell| cell + 1);
    let mut lines: Pages<Line> = Pages::zeroed(Table::lines_for(held_cells, streamed_cells));
    let mut spare: Pages<Line> = Pages::zeroed(kernel.spare_lines(held_cells, streamed_cells));
    // Spare lines hold anything. Both kernels keep their counts of a block in the first ones.
    spare.iter_mut().take(4096).for_each(|line| *line = Line::ONES);
    let sheets = Sheets { lines: &mut lines, held_cells, spare: &mut spare };
    list.flush(&mut scratch, &target, &Vec::from_iter(0..queens), sheets);
    *bytemuck::cast_slice(&lines).last().unwrap()
}

#[test]
fn every_kernel_is_exact_up_to_16_bits_and_then_saturates() {
    // Both sides of a lane, the bit planes, a window and an entry, with few pairs and many.
    let cases = [
        (1, 15),
        (1, 16),
        (1, 17),
        (4, 7),
        (5, 8),
        (100, 15),
        (100, 16),
        (100, 17),
        (3, 512),
        (3, 513),
        (2, 32_767),
        // Both sides of a stretch, of a byte that is full after one or two, and of a long span.
        (4, 31),
        (4, 32),
        (4, 33),
        (3, 33),
        (3, 64),
        (3, 65),
        (4, 64),
        (4, 65),
        (100, 39),
        (100, 40),
        (100, 41),
        // Both sides of a full byte, and more spills than may wait.
        (127, 1),
        (128, 1),
        (129, 1),
        (17, 15),
        (1, 127),
        (1, 128),
        (1, 257),
        (600, 15),
        (255, 257),
        (256, 256),
        (1, 65_536),
        (1000, 1000),
    ];
    for (kernel, backend) in KERNELS
        .into_iter()
        .flat_map(|kernel| Backend::all().into_iter().map(move |backend| (kernel, backend)))
    {
        let counts = (1..=16).filter(|&queens| kernel.takes(queens));
        let every_size = counts.clone().map(|queens| (queens, (100, 17)));
        let most = counts.max().unwrap();
        for (queens, (held, streamed)) in every_size.chain(cases.map(|case| (most, case))) {
            let found = entry(kernel, backend, queens, [held, 700], streamed);
            let expected = (held * streamed).min(u16::MAX.into());
            assert_eq!(
                usize::from(found),
                expected,
                "{}, {queens} queens, {held} × {streamed}, {backend:?}",
                kernel.name()
            );
        }
        // Each block finds few pairs, so the turned kernel picks them out one by one.
        assert_eq!(entry(kernel, backend, most, [16_384, 0], 4), u16::MAX);
    }
}

#[test]
fn long_row_sets_are_listed_as_the_plain_form_lists_them() {
    let quarter = Layout::new(&Grid::plain(32), 0, 0).held;
    let mut lister = Lister::default();
    for (rows, columns) in
        [(0, 0), (0x8001, 0x0180), (0x0731, 0xe150), (0xd32b, 0xe1c7), (0x1ff8, 0xf83e)]
    {
        let mut expected = plain::cell(&quarter, rows, columns);
        expected.sort_unstable();
        for backend in Backend::all() {
            let mut listed = Vec::new();
            lister.start(backend, &quarter, rows);
            lister.diagonals(backend, &quarter, columns, |mut found| {
                listed.extend(found.take(usize::MAX))
            });
            assert_eq!(lister.count(backend, &quarter, columns), expected.len());
            listed.sort_unstable();
            assert!(!expected.is_empty() && listed == expected, "rows {rows:#x}, {backend:?}");
        }
    }
}
