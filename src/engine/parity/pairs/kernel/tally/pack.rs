//! Deals each cell's placements to lanes, along a tree.

use std::ops::Range;

use super::{BYTES, LANE, LANES, LaneCells, Lanes};
use crate::engine::parity::pairs::kernel::block::{Block, FILLER, Slice};
use crate::engine::parity::pairs::kernel::tree::{self, Divisible, Users};
use crate::engine::parity::pairs::kernel::{self, Listed, Target, leaf};
use crate::platform::Pages;
use crate::simd::{Backend, Line};

/// The fewest blocks worth a filter of their own. From 1 to 3 is close.
const LEAST_BLOCKS: usize = 2;

pub fn pack(listed: Listed, target: &Target) -> Lanes {
    let run = |run: kernel::Segment| {
        debug_assert!(run.places.start.is_multiple_of(LANE) && run.places.end.is_multiple_of(LANE));
        let (start, lanes) = (run.places.start / LANE, run.places.len() / LANE);
        LaneRange { start: start as u32, lanes: lanes as u32, cell: run.cell as u32 }
    };
    let held_cells = listed.held_cells();
    let (mut listed_blocks, runs) = (listed.blocks, listed.runs.into_iter().map(run).collect());
    let mut builder = Builder {
        backend: target.backend,
        blocks: Pages::zeroed(listed_blocks.len()),
        cells: Vec::with_capacity(listed_blocks.len()),
        placements: bytemuck::cast_slice_mut(&mut listed_blocks),
    };
    let mut tree = Vec::new();
    tree::grow(&mut builder, runs, leaf::worth(target), target.stop, &mut tree);
    let Builder { mut blocks, cells, .. } = builder;
    target.backend.run(Slice(&mut blocks));
    Lanes { tree, blocks, cells, held_cells, queens: target.queens }
}

/// Consecutive lanes of one cell.
#[derive(Clone, Copy)]
struct LaneRange {
    start: u32,
    lanes: u32,
    cell: u32,
}

impl LaneRange {
    fn places(self) -> Range<usize> {
        self.start as usize * LANE..(self.start + self.lanes) as usize * LANE
    }
}

struct Builder<'a> {
    backend: Backend,
    placements: &'a mut [u64],
    blocks: Pages<Block>,
    cells: Vec<LaneCells>,
}

impl Divisible for Builder<'_> {
    type Part = Vec<LaneRange>;

    fn movable(&self, runs: &Vec<LaneRange>) -> [u32; 32] {
        /// Cells to look at. More choose better diagonals, and take longer.
        const SAMPLE: usize = 64;
        let mut lanes = [0; 32];
        for run in runs.iter().step_by((runs.len() / SAMPLE) | 1) {
            let cell = &self.placements[run.places()];
            let users = self.backend.run(Users(cell[..cell.len().min(255)].iter().copied()));
            lanes
                .iter_mut()
                .zip(users)
                .for_each(|(lanes, users)| *lanes += u32::from(users) / LANE as u32);
        }
        lanes
    }

    fn divide(&mut self, runs: &mut Vec<LaneRange>, diagonal: usize) -> Option<Vec<LaneRange>> {
        let mut movable = Vec::with_capacity(runs.len());
        for run in runs.iter() {
            let (cell, mut users) = (&mut self.placements[run.places()], 0);
            for place in 0..cell.len() {
                let uses = cell[place] >> diagonal & 1;
                cell.swap(users, place);
                users += uses as usize;
            }
            movable.push((users / LANE) as u32);
        }
        let mut wanted = movable.iter().sum::<u32>() / LANES as u32 * LANES as u32;
        if (wanted as usize) < LEAST_BLOCKS * LANES {
            return None;
        }
        let mut child = Vec::new();
        for (run, movable) in runs.iter_mut().zip(movable) {
            let lanes = movable.min(wanted);
            if lanes > 0 {
                child.push(LaneRange { lanes, ..*run });
                (run.start, run.lanes, wanted) =
                    (run.start + lanes, run.lanes - lanes, wanted - lanes);
            }
        }
        runs.retain(|run| run.lanes > 0);
        Some(child)
    }

    fn store(&mut self, runs: Vec<LaneRange>) -> Range<usize> {
        let Builder { placements, blocks, cells, .. } = self;
        let first = cells.len();
        let lanes = runs.iter().flat_map(|run| {
            placements[run.places()].chunks_exact(LANE).map(|lane| (lane, run.cell))
        });
        for (number, (placements, cell)) in lanes.enumerate() {
            let (block, lane) = (first + number / LANES, number % LANES);
            if lane == 0 {
                blocks[block] = [Line([FILLER; 8]); 64];
                cells.push([[0; _]; _]);
            }
            // Neighbours, which are often of one cell, take the same half of neighbouring bytes.
            let (half, byte) = (lane / BYTES, lane % BYTES);
            cells[block][half][byte] = cell as u16;
            let first_bit = byte % 8 * 8 + half * LANE;
            for (line, &diagonals) in blocks[block][first_bit..].iter_mut().zip(placements) {
                line.0[byte / 8] = diagonals;
            }
        }
        first..cells.len()
    }
}
