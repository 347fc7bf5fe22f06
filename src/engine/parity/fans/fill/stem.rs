//! Puts the stem's queens on every column set, a row at a time.
//!
//! A set's list is sieved once for each free column, while it is in the nearest cache. Each column has
//! a *queue*, in which those survivors wait until the set with that column has its turn. That set's
//! list is then one part from the queue of each of its columns.

use super::gram::Gram;
use super::queue::{NoRoom, Queue, Room};
use super::sieve::{ByColumns, ByParcels, FILLER, Sieve, StemRow};
use super::{Fill, POSITIONS};
use crate::board::bits;
use crate::engine::Stop;
use crate::platform::Pages;
use crate::simd::{Isa, PARCEL, Popcount, PopcountRoutine, Routine};

#[derive(Default)]
pub struct Lists {
    /// The middle one is the top digit's in every fill, so each keeps to one size.
    queues: [Queue; POSITIONS],
    /// The list of the set whose turn it is.
    list: Pages<u64>,
    pub room: Room,
}

impl Lists {
    pub fn new(placements: usize) -> Lists {
        Lists { room: Room { taken: 0, most: placements }, ..Lists::default() }
    }
}

/// Gives `gram` the last list of every column set, for some held placements.
pub fn sieve_all(
    fill: &Fill,
    held: &[u64],
    memory: &mut Lists,
    gram: &mut Gram,
    stop: &Stop,
) -> Result<(), NoRoom> {
    gram.start_part();
    memory.queues.iter_mut().for_each(Queue::clear);
    let backend = gram.backend;
    let stem = Stem { fill, held, memory, gram, stop };
    let outcome =
        if backend.has_popcount() { backend.run_popcount(stem) } else { backend.run(stem) };
    if outcome.is_err() {
        *memory = Lists::new(memory.room.most);
    }
    outcome
}

struct Stem<'a, 'b> {
    fill: &'a Fill<'a>,
    held: &'a [u64],
    memory: &'a mut Lists,
    gram: &'a mut Gram<'b>,
    stop: &'a Stop,
}

impl Routine for Stem<'_, '_> {
    type Output = Result<(), NoRoom>;

    #[inline(always)]
    fn run<I: Isa>(self) -> Result<(), NoRoom> {
        self.take_turns::<ByColumns<I::Vector>>()
    }
}

impl PopcountRoutine for Stem<'_, '_> {
    type Output = Result<(), NoRoom>;

    #[inline(always)]
    fn run<V: Popcount>(self) -> Result<(), NoRoom> {
        self.take_turns::<ByParcels<V>>()
    }
}

impl Stem<'_, '_> {
    #[inline(always)]
    fn take_turns<S: Sieve>(self) -> Result<(), NoRoom> {
        let Stem { fill, held, memory: Lists { queues, list, room }, gram, stop } = self;
        let queues = &mut queues[POSITIONS / 2 - 1 - fill.turns.centre..];
        let rows: Vec<StemRow> =
            fill.stem.iter().map(|&row| StemRow::new(row, fill.columns)).collect();
        room.make(list, 0, held.len())?;
        list[..held.len()].copy_from_slice(held);

        for turn in fill.turns.iter() {
            if stop.is_set() {
                break;
            }
            let mut length = if turn.set == 0 { held.len() } else { 0 };
            for position in bits(turn.set) {
                length = queues[position].pop(list, length, room)?;
            }
            list[length..][..PARCEL].fill(FILLER);
            match rows.get(turn.set.count_ones() as usize) {
                Some(row) => {
                    let (parcels, _) = list[..length.next_multiple_of(PARCEL)].as_chunks();
                    S::sieve(parcels, row, turn.free, queues, room)?
                }
                None => gram.count(turn, list, length),
            }
        }
        Ok(())
    }
}
