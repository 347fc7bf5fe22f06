//! One fill: a held cell with a fan. It counts a colour for every tip and every streamed column set.
//!
//! | module | its job |
//! |---|---|
//! | [`columns`] | The column sets that are wanted. |
//! | [`sieve`] | Keeps the placements of a list that leave a square safe. |
//! | [`stem`] | Sieves the held cell through the stem's rows. |
//! | [`turns`], [`queue`] | An order for that which stays in the cache, and where lists wait. |
//! | [`gram`] | Counts the last two queens of each last list. |

mod columns;
mod gram;
mod queue;
mod sieve;
mod stem;
mod turns;

pub use columns::Columns;
use queue::NoRoom;
pub use turns::Turns;

use crate::board::bits;
use crate::engine::Stop;
use crate::platform::Pages;
use crate::simd::{Backend, EIGHT};

/// A row or a column. A window may start before line 0, or end past the board.
pub type Place = i32;

/// A set of columns is a word, with a bit for each position.
const POSITIONS: usize = u32::BITS as usize;

/// The counts of eight tips.
pub type Counts = [u32; EIGHT];

/// A colour has at most 32 diagonals of each direction in any window, so their numbers are taken
/// modulo 32. These are a square's two, as bits of a placement's word.
#[inline(always)]
fn diagonals(row: Place, column: Place) -> [usize; 2] {
    [((row + column) >> 1 & 31) as usize, 32 + ((column - row) >> 1 & 31) as usize]
}

#[inline(always)]
fn attacks(row: Place, column: Place) -> u64 {
    let [rising, falling] = diagonals(row, column);
    1 << rising | 1 << falling
}

pub struct Fill<'a> {
    pub held_rows: &'a [Place],
    pub held_columns: &'a [Place],
    /// In the order in which they are sieved.
    pub stem: &'a [Place],
    pub tips: &'a [[Place; 2]],
    pub columns: &'a Columns,
    pub turns: &'a Turns,
}

/// The held placements are independent, so they may be taken in parts. This is the longest.
const LONGEST_PART: usize = 1 << 17;

/// A thread's memory for fills.
pub struct Filler {
    backend: Backend,
    held: Vec<u64>,
    /// The length of a part. It falls when the queues outgrow their memory, and then creeps back.
    part: usize,
    longest_part: usize,
    lists: stem::Lists,
    table: Pages<Counts>,
}

impl Filler {
    /// Its lists take at most so many bytes, and start from at most so many held placements at once.
    pub fn new(backend: Backend, bytes: u64, longest_part: usize) -> Filler {
        let longest_part = longest_part.min(LONGEST_PART);
        let lists = stem::Lists::new(bytes as usize / size_of::<u64>());
        Filler {
            backend,
            held: Vec::new(),
            part: longest_part,
            longest_part,
            lists,
            table: Pages::default(),
        }
    }

    /// The placements that its lists have room for so far.
    pub fn room(&self) -> usize {
        self.lists.room.taken
    }

    /// For each slot in turn, the counts of all the tips, filled out with zeros. They mean nothing after
    /// a stop.
    pub fn run(&mut self, fill: &Fill, stop: &Stop) -> impl Iterator<Item = &[Counts]> {
        while let Err(NoRoom) = self.try_in_parts(fill, stop) {
            assert!(self.held.len() > 1, "the lists of one held placement do not fit");
            self.part = self.held.len() / 2;
        }
        self.part = (self.part + self.part.div_ceil(256)).min(self.longest_part);
        self.table.chunks(fill.tips.len().div_ceil(EIGHT)).take(fill.columns.wanted)
    }

    /// If it fails, it leaves the part that did not fit in `held`.
    fn try_in_parts(&mut self, fill: &Fill, stop: &Stop) -> Result<(), NoRoom> {
        let Filler { backend, held, part, lists, table, .. } = self;
        let entries = fill.columns.wanted * fill.tips.len().div_ceil(EIGHT);
        table.make_room(entries);
        let table = &mut table[..entries];
        table.fill(Counts::default());
        let mut gram = gram::Gram::new(fill, *backend, table);
        held.clear();
        let first = *fill.held_columns.iter().min().expect("a quarter has a queen");
        let free = fill.held_columns.iter().map(|column| 1 << ((column - first) / 2)).sum();
        each_placement(fill.held_rows, first, free, 0, &mut |placement| {
            held.push(placement);
            if held.len() == *part {
                stem::sieve_all(fill, held, lists, &mut gram, stop)?;
                held.clear();
            }
            Ok(())
        })?;
        if held.is_empty() { Ok(()) } else { stem::sieve_all(fill, held, lists, &mut gram, stop) }
    }
}

/// Gives `found` the diagonals of each placement on these rows and the free columns. Bit i of `free` is
/// for the column `first` + 2i.
fn each_placement(
    rows: &[Place],
    first: Place,
    free: u32,
    used: u64,
    found: &mut impl FnMut(u64) -> Result<(), NoRoom>,
) -> Result<(), NoRoom> {
    let Some((&row, later)) = rows.split_first() else { return found(used) };
    // Each next column has the next diagonal, in both directions.
    let [rising, falling] = diagonals(row, first).map(|diagonal| diagonal as u32 % 32);
    let attacked = (used as u32).rotate_right(rising) | ((used >> 32) as u32).rotate_right(falling);
    for place in bits(free & !attacked) {
        let queen = attacks(row, first + 2 * place as Place);
        each_placement(later, first, free ^ 1 << place, used | queen, found)?;
    }
    Ok(())
}
