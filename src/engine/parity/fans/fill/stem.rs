//! Puts the stem's queens on every column set, a row at a time.
//!
//! A set's list is sieved once for each free column, while it is in the nearest cache. Each column has
//! a *queue*, in which those survivors wait until the set with that column has its turn. That set's
//! list is then one part from the queue of each of its columns.
//!
//! Where the branches have parted, a set has several lists. They take their turn one after another, so
//! their parts leave each queue in the order in which they came.
//!
//! The queues of the top digits grow too long for the cache. So a part of a last list that would wait in
//! a long queue is counted at once, unless it is too short to count well. It leaves an empty part in
//! its queue. That saves most of the traffic to memory.

use super::gram::Gram;
use super::queue::{NoRoom, Queue, Room};
use super::sieve::{FILLER, StemRow, keep_safe};
use super::turns::Turn;
use super::{Fill, POSITIONS};
use crate::board::bits;
use crate::engine::Stop;
use crate::platform::Pages;
use crate::simd::{Counting, Isa, PARCEL, Picking, Popcount, PopcountRoutine, Routine};

/// A queue of this many placements stays in the second cache, beside the shorter ones. From a quarter to
/// four times as many are about as quick, but more draw more from the memory.
const MOST_WAITING: usize = 32 << 10;

#[derive(Default)]
pub struct SieveLists {
    /// The middle one is the top digit's in every fill, so each keeps to one size.
    queues: [Queue; POSITIONS],
    /// The list whose turn it is.
    list: Pages<u64>,
    pub room: Room,
    /// A queue with so many placements is long.
    pub most_waiting: usize,
}

impl SieveLists {
    pub fn new(placements: usize) -> SieveLists {
        let most_waiting = MOST_WAITING.min(placements / 64);
        SieveLists {
            room: Room { taken: 0, most: placements },
            most_waiting,
            ..SieveLists::default()
        }
    }
}

/// Gives `gram` the last lists of every column set, for some held placements.
pub fn sieve_all(
    fill: &Fill,
    held: &[u64],
    lists: &mut SieveLists,
    gram: &mut Gram,
    stop: &Stop,
) -> Result<(), NoRoom> {
    lists.queues.iter_mut().for_each(Queue::clear);
    let backend = gram.backend;
    let stem = Stem { fill, held, lists, gram, stop };
    if backend.has_popcount() { backend.run_popcount(stem) } else { backend.run(stem) }
}

struct Stem<'a, 'b> {
    fill: &'a Fill<'a>,
    held: &'a [u64],
    lists: &'a mut SieveLists,
    gram: &'a mut Gram<'b>,
    stop: &'a Stop,
}

impl Routine for Stem<'_, '_> {
    type Output = Result<(), NoRoom>;

    #[inline(always)]
    fn run<I: Isa>(self) -> Result<(), NoRoom> {
        self.take_turns::<<I::Vector as Counting>::Picker>()
    }
}

impl PopcountRoutine for Stem<'_, '_> {
    type Output = Result<(), NoRoom>;

    #[inline(always)]
    fn run<V: Popcount>(self) -> Result<(), NoRoom> {
        self.take_turns::<V::Picker>()
    }
}

impl Stem<'_, '_> {
    #[inline(always)]
    fn take_turns<P: Picking>(self) -> Result<(), NoRoom> {
        let Stem { fill, held, lists: SieveLists { queues, list, room, most_waiting }, gram, stop } =
            self;
        let queues = &mut queues[POSITIONS / 2 - 1 - fill.turns.digits[0]..];
        let rows_of =
            |rows: &Vec<_>| rows.iter().map(|&row| StemRow::new(row, fill.columns)).collect();
        let levels: Vec<Vec<Vec<StemRow>>> =
            fill.tree.levels.iter().map(|level| level.iter().map(rows_of).collect()).collect();
        let long_enough = gram.long_enough();
        room.make(list, 0, held.len())?;
        list[..held.len()].copy_from_slice(held);

        for &Turn { set, free } in &fill.turns.order {
            if stop.is_set() {
                break;
            }
            let depth = set.count_ones() as usize;
            let Some(level) = levels.get(depth) else {
                for branch in 0..fill.tips.len() {
                    let length = join(set, held.len(), queues, list, room)?;
                    gram.count(branch, set, list, length);
                }
                continue;
            };
            let makes_last_lists = depth + 1 == levels.len();
            let mut child = 0;
            for rows in level {
                let length = join(set, held.len(), queues, list, room)?;
                list[length..][..PARCEL].fill(FILLER);
                let (parcels, _) = list[..length.next_multiple_of(PARCEL)].as_chunks();
                for row in rows {
                    keep_safe::<P>(parcels, row, free, queues, room)?;
                    let mut at_once = 0;
                    for position in bits(if makes_last_lists { free } else { 0 }) {
                        let [length, waiting] = queues[position].newest();
                        if length >= long_enough && waiting >= *most_waiting {
                            at_once |= 1 << position;
                            gram.fetch(set | 1 << position);
                        }
                    }
                    for position in bits(at_once) {
                        let (part, length) = queues[position].take_newest();
                        gram.count(child, set | 1 << position, part, length);
                    }
                    child += 1;
                }
            }
        }
        Ok(())
    }
}

/// Makes a set's next list from its parts, and gives its length. That of the empty set is the `held`
/// placements, which are there already.
#[inline(always)]
fn join(
    set: u32,
    held: usize,
    queues: &mut [Queue],
    list: &mut Pages<u64>,
    room: &mut Room,
) -> Result<usize, NoRoom> {
    let mut length = if set == 0 { held } else { 0 };
    for position in bits(set) {
        length = queues[position].pop(list, length, room)?;
    }
    Ok(length)
}
