//! Sorts held placements into a tree where they lie, on as many threads as there are.
//!
//! A part that is large is split once, and its two halves wait for the next round of jobs. A part
//! that is small grows its whole subtree in one job.

use std::ops::Range;

use super::Leaves;
use crate::engine::Job;
use crate::engine::parity::pairs::kernel::block::{BLOCK, Block, Slice};
use crate::engine::parity::pairs::kernel::tree::{self, Divisible, Step, Users, Worth};
use crate::engine::parity::pairs::kernel::{Listed, MAX_HELD_CELLS, Spread, Target, leaf};
use crate::platform::Pages;

/// The most blocks that one job takes to the end: some tens of milliseconds.
const JOB_BLOCKS: usize = if cfg!(test) { 16 } else { 1024 };

/// Consecutive blocks, not yet sliced.
struct Part<'a> {
    first: usize,
    blocks: &'a mut [Block],
    cells: &'a mut [[u16; BLOCK]],
}

/// A stretch of the walk over the tree.
enum Stretch<'a> {
    Done(Vec<Step>),
    Open(Part<'a>, Worth),
}

pub fn pack(listed: Listed, target: &Target, spread: Spread) -> Leaves {
    let held_cells = listed.held_cells();
    let Listed { mut blocks, runs } = listed;
    let mut cells: Pages<[u16; BLOCK]> = Pages::zeroed(blocks.len());
    assert!(held_cells <= MAX_HELD_CELLS);
    for run in runs.into_iter().take_while(|_| !target.stop.is_set()) {
        cells.as_flattened_mut()[run.places].fill(run.cell as u16);
    }

    let worth = leaf::worth(target);
    let mut stretches =
        vec![Stretch::Open(Part { first: 0, blocks: &mut blocks, cells: &mut cells }, worth)];
    while stretches.iter().any(|stretch| matches!(stretch, Stretch::Open(..)))
        && !target.stop.is_set()
    {
        let (mut next, mut jobs) = (Vec::new(), Vec::<Job>::new());
        next.resize_with(stretches.len(), Vec::new);
        for (stretch, slot) in stretches.into_iter().zip(&mut next) {
            match stretch {
                Stretch::Open(part, worth) => {
                    jobs.push(Box::new(move || *slot = advance(part, worth, target)))
                }
                done => slot.push(done),
            }
        }
        spread(jobs);
        assert!(
            target.stop.is_set() || next.iter().all(|slot| !slot.is_empty()),
            "a part of a tree was lost"
        );
        stretches = next.into_iter().flatten().collect();
    }
    let tree = stretches.into_iter().flat_map(|stretch| match stretch {
        Stretch::Done(steps) => steps,
        Stretch::Open(..) if target.stop.is_set() => Vec::new(),
        Stretch::Open(..) => unreachable!("only a stop leaves a tree unfinished"),
    });
    Leaves { tree: tree.collect(), blocks, cells, held_cells, queens: target.queens }
}

fn advance<'a>(mut part: Part<'a>, worth: Worth, target: &'a Target) -> Vec<Stretch<'a>> {
    let mut sorter = Sorter(target);
    if part.blocks.len() > JOB_BLOCKS
        && let Some((enter, child, below)) = tree::split(&mut sorter, &mut part, worth)
    {
        return vec![
            Stretch::Done(vec![enter]),
            Stretch::Open(child, below),
            Stretch::Open(part, worth),
        ];
    }
    let mut steps = Vec::new();
    tree::grow(&mut sorter, part, worth, target.stop, &mut steps);
    vec![Stretch::Done(steps)]
}

struct Sorter<'a>(&'a Target<'a>);

impl<'a> Divisible for Sorter<'a> {
    type Part = Part<'a>;

    fn movable(&self, part: &Part) -> [u32; 32] {
        const SAMPLE: usize = 255;
        let words: &[u64] = bytemuck::cast_slice(part.blocks);
        match part.blocks.len() {
            ..2 => [0; 32],
            // Only whole blocks move. Counting exactly how many would saves 6% of the tests.
            2..=8 => {
                let mut users = [0; 32];
                for some in words
                    .chunks(SAMPLE)
                    .map(|words| self.0.backend.run(Users(words.iter().copied())))
                {
                    users.iter_mut().zip(some).for_each(|(users, some)| *users += u32::from(some));
                }
                users.map(|users| users / BLOCK as u32)
            }
            _ => {
                let sample = words.iter().copied().step_by(words.len() / SAMPLE).take(SAMPLE);
                self.0.backend.run(Users(sample)).map(u32::from)
            }
        }
    }

    fn divide(&mut self, part: &mut Part<'a>, diagonal: usize) -> Option<Part<'a>> {
        let words: &mut [u64] = bytemuck::cast_slice_mut(part.blocks);
        let (cells, mut users) = (&mut part.cells.as_flattened_mut()[..words.len()], 0);
        for start in (0..words.len()).step_by(BLOCK).take_while(|_| !self.0.stop.is_set()) {
            for next in start..start + BLOCK {
                let uses = words[next] >> diagonal & 1;
                words.swap(users, next);
                cells.swap(users, next);
                users += uses as usize;
            }
        }
        let count = Some(users / BLOCK).filter(|&count| count > 0)?;
        part.first += count;
        Some(Part {
            first: part.first - count,
            blocks: part.blocks.split_off_mut(..count)?,
            cells: part.cells.split_off_mut(..count)?,
        })
    }

    fn store(&mut self, part: Part) -> Range<usize> {
        let numbers = part.first..part.first + part.blocks.len();
        let blocks = part.blocks.chunks_mut(1).zip(part.cells);
        for (block, cells) in blocks.take_while(|_| !self.0.stop.is_set()) {
            self.0.backend.run(Slice(block));
            *cells = std::array::from_fn(|bit| cells[bit % 64 * 8 + bit / 64]);
        }
        numbers
    }
}
