//! One fill: a held cell with a fan. It counts a colour for every tip and every streamed column set.
//!
//! As the rows slide, a stem row may change ends while the held rows stay. The fill then has several
//! *branches*, each with its own stem and tips, and they share the rows that their stems share.
//!
//! | module | its job |
//! |---|---|
//! | [`columns`] | The column sets that are wanted. |
//! | [`tree`] | The order of the stems' rows, and where the branches part. |
//! | [`turns`], [`queue`] | An order of the column sets that stays in the cache, and where lists wait. |
//! | [`sieve`] | Keeps the placements of a list that leave a square safe. |
//! | [`held`] | Lists the held cell. |
//! | [`gram`] | Counts the last two queens of each last list. |
//! | [`stem`] | Sieves the held cell through the stems' rows. |

mod columns;
mod gram;
mod held;
mod queue;
mod sieve;
mod stem;
#[cfg(test)]
mod tests;
mod tree;
mod turns;

pub use columns::Columns;
use gram::Gram;
pub use gram::TipCounts;
use queue::NoRoom;
pub use tree::Tree;
pub use turns::Turns;

use crate::engine::Stop;
use crate::platform::Pages;
use crate::simd::{Backend, EIGHT};

/// A row or a column. A window may start before line 0, or end past the board.
pub type Place = i32;

/// The two rows of a tip.
pub type Tip = [Place; 2];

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
    pub tree: &'a Tree,
    /// Those of each branch.
    pub tips: &'a [Vec<Tip>],
    pub columns: &'a Columns,
    pub turns: &'a Turns,
}

/// A thread's memory for fills.
pub struct Filler {
    backend: Backend,
    held: held::HeldCell,
    /// The length of a part. It falls when the queues outgrow their memory, and then creeps back.
    part: usize,
    longest_part: usize,
    lists: stem::SieveLists,
    table: Pages<Counts>,
}

impl Filler {
    /// Its lists take at most so many bytes, and start from at most so many held placements at once.
    pub fn new(backend: Backend, bytes: u64, longest_part: usize) -> Filler {
        let longest_part = longest_part.min(held::MOST_LISTED);
        Filler {
            backend,
            held: held::HeldCell::default(),
            part: longest_part,
            longest_part,
            lists: stem::SieveLists::new(bytes as usize / size_of::<u64>()),
            table: Pages::default(),
        }
    }

    /// The placements that its lists have room for so far.
    pub fn room(&self) -> usize {
        self.lists.room.taken
    }

    /// Gives `take` the counts of all the tips, some at a time and in order. It is not called after a stop.
    pub fn run(&mut self, fill: &Fill, stop: &Stop, mut take: impl FnMut(TipCounts)) {
        loop {
            let Filler { backend, held, part, lists, table, .. } = self;
            let was_fresh = lists.room.taken == 0;
            let mut gram = Gram::new(fill, *backend, table);
            let mut length = 0;
            let outcome = held.in_parts(fill, *backend, *part, &mut |placements| {
                length = placements.len();
                stem::sieve_all(fill, placements, lists, &mut gram, stop)
            });
            let Err(NoRoom) = outcome else {
                gram.counts().take_while(|_| !stop.is_set()).for_each(&mut take);
                self.part = (self.part + self.part.div_ceil(64)).min(self.longest_part);
                return;
            };
            // Earlier fills may have left the room with other queues, so all of it is freed.
            assert!(length > 1 || !was_fresh, "the lists of one held placement do not fit");
            *lists = stem::SieveLists::new(lists.room.most);
            *part = (length / 2).max(1);
        }
    }
}
