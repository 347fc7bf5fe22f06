//! A board with its first columns filled, and the scalar walks over such boards.

use oorandom::Rand64;

use crate::board::{Grid, bits, low_bits};

/// Queens in the first `depth` columns, as the masks that they leave for the next column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prefix {
    /// The rows with no queen.
    pub open: u32,
    /// The rows attacked along diagonals that run to higher rows.
    pub down: u32,
    /// The rows attacked along diagonals that run to lower rows.
    pub up: u32,
    depth: u8,
    mirror: Mirror,
}

/// Where a prefix stands in mirror halving.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Mirror {
    Off,
    /// The board is still its own mirror image, so the next queen may keep to the top half.
    Pending,
    /// The prefix also stands for its mirror image.
    Doubled,
}

impl Prefix {
    /// The empty board. With `halve`, a mirror-symmetric one is searched on one side only.
    pub fn root(grid: &Grid, halve: bool) -> Prefix {
        let mirror =
            if halve && grid.is_mirror_symmetric() { Mirror::Pending } else { Mirror::Off };
        Prefix { open: low_bits(grid.size), down: 0, up: 0, depth: 0, mirror }
    }

    pub fn depth(&self) -> usize {
        self.depth.into()
    }

    /// How many solutions each completion stands for.
    pub fn weight(&self) -> u128 {
        if self.mirror == Mirror::Doubled { 2 } else { 1 }
    }

    /// The free rows of the column `ahead` places after the next one.
    pub fn free(&self, grid: &Grid, ahead: usize) -> u32 {
        self.open & !(self.down << ahead | self.up >> ahead) & grid.columns[self.depth() + ahead]
    }

    /// The rows to try in the next column.
    pub fn choices(&self, grid: &Grid) -> u32 {
        let rows = if self.mirror == Mirror::Pending { grid.size.div_ceil(2) } else { grid.size };
        self.free(grid, 0) & low_bits(rows)
    }

    pub fn child(&self, grid: &Grid, row: usize) -> Prefix {
        let queen = 1 << row;
        let leaves_centre = self.mirror == Mirror::Pending && 2 * row + 1 != grid.size;
        Prefix {
            open: self.open ^ queen,
            down: (self.down | queen) << 1,
            up: (self.up | queen) >> 1,
            depth: self.depth + 1,
            mirror: if leaves_centre { Mirror::Doubled } else { self.mirror },
        }
    }

    /// The same queens with the board upside down, which swaps the two kinds of diagonal.
    pub fn upside_down(self, size: usize) -> Prefix {
        let reversed = |rows: u32| rows.reverse_bits().unbounded_shr(32 - size as u32);
        Prefix {
            open: reversed(self.open),
            down: reversed(self.up),
            up: reversed(self.down),
            ..self
        }
    }

    pub fn children(self, grid: &Grid) -> impl Iterator<Item = Prefix> {
        bits(self.choices(grid)).map(move |row| self.child(grid, row))
    }

    /// Whether each of the next `columns` columns has a free square.
    pub fn is_alive(&self, grid: &Grid, columns: usize) -> bool {
        (0..columns.min(grid.size - self.depth())).all(|ahead| self.free(grid, ahead) != 0)
    }

    /// Estimates how many live prefixes there are at each depth from this one on, by following a
    /// random sample of them down. The result is the same on every machine.
    pub fn census(self, grid: &Grid, look_ahead: usize) -> Vec<f64> {
        /// Wider is more exact, and costs about 2 µs a member on a large board.
        const SAMPLE: usize = 256;
        let mut random = Rand64::new(0);
        let (mut sample, mut counts) = (vec![self], vec![1.0]);
        for _ in self.depth()..grid.size {
            let children = sample.iter().flat_map(|prefix| prefix.children(grid));
            let mut next: Vec<Prefix> =
                children.filter(|child| child.is_alive(grid, look_ahead)).collect();
            counts.push(counts[counts.len() - 1] * next.len() as f64 / sample.len().max(1) as f64);
            while next.len() > SAMPLE {
                next.swap_remove(random.rand_range(0..next.len() as u64) as usize);
            }
            sample = next;
        }
        counts
    }
}
