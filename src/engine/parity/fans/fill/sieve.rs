//! Keeps the placements of a list that leave a square safe, and adds a queen on it to each.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::queue::{AHEAD, NoRoom, Queue, Room};
use super::{Columns, POSITIONS, Place, attacks, diagonals};
use crate::board::bits;
use crate::simd::{Counting, EIGHT, PARCEL, Popcount, prefetch};

/// It attacks every square, so it fills a list out without ever being counted.
pub const FILLER: u64 = !0;
/// The parcels whose placements a byte can number.
const STRETCH: usize = 256 / PARCEL;

/// One of the stem's rows.
pub struct StemRow {
    /// The diagonals of the square at each position.
    queens: [u64; POSITIONS],
    /// Those of the first square, as bits of a word's halves. Each next square has the next two.
    first: [u32; 2],
}

impl StemRow {
    pub fn new(row: Place, columns: &Columns) -> StemRow {
        StemRow {
            queens: std::array::from_fn(|position| attacks(row, columns.at(position))),
            first: diagonals(row, columns.at(0)).map(|diagonal| diagonal as u32 % 32),
        }
    }
}

pub trait Sieve {
    /// Adds a part to the queue of each free position: the placements with a queen on its square.
    fn sieve(
        list: &[[u64; PARCEL]],
        row: &StemRow,
        free: u32,
        queues: &mut [Queue],
        room: &mut Room,
    ) -> Result<(), NoRoom>;
}

/// Tests each parcel against the whole row at once, and then picks from it for each column.
pub struct ByParcels<V>(PhantomData<V>);

struct OpenPart {
    position: usize,
    queen: u64,
    end: *mut u64,
}

impl<V: Popcount> Sieve for ByParcels<V> {
    #[inline(always)]
    fn sieve(
        list: &[[u64; PARCEL]],
        row: &StemRow,
        free: u32,
        queues: &mut [Queue],
        room: &mut Room,
    ) -> Result<(), NoRoom> {
        let mut parts = [const { MaybeUninit::uninit() }; POSITIONS];
        for (number, position) in bits(free).enumerate() {
            let end = queues[position].open(list.len() * PARCEL, room)?;
            parts[number % POSITIONS].write(OpenPart {
                position,
                queen: row.queens[position],
                end,
            });
        }
        // SAFETY: one has been written for each free position.
        let parts: &mut [OpenPart] = unsafe {
            std::slice::from_raw_parts_mut(parts.as_mut_ptr().cast(), free.count_ones() as usize)
        };
        for parcel in list {
            let spread = V::spread(parcel, row.first);
            for OpenPart { position, queen, end } in &mut *parts {
                prefetch(end.wrapping_add(AHEAD));
                // SAFETY: each part has room for the whole list, in an array of its own. No more have
                // been kept than came before this parcel.
                *end = unsafe { end.add(V::pick(&spread, *position, *queen, &mut *end.cast())) };
            }
        }
        for part in parts {
            // SAFETY: no more have been kept than the list has.
            unsafe { queues[part.position].close(part.end) };
        }
        Ok(())
    }
}

/// Goes through the whole list for each column.
pub struct ByColumns<V>(PhantomData<V>);

impl<V: Counting> Sieve for ByColumns<V> {
    #[inline(always)]
    fn sieve(
        list: &[[u64; PARCEL]],
        row: &StemRow,
        free: u32,
        queues: &mut [Queue],
        room: &mut Room,
    ) -> Result<(), NoRoom> {
        for position in bits(free) {
            let queue = &mut queues[position];
            let to = queue.open(list.len() * PARCEL, room)?;
            // SAFETY: that has room for the list and the slack, and no more are kept than the list has.
            unsafe { queue.close(to.add(for_one_square::<V>(list, row.queens[position], to))) };
        }
        Ok(())
    }
}

/// Gives the number of placements that it has put at `to`.
///
/// # Safety
/// That must have room for the whole list, and for eight more.
#[inline(always)]
unsafe fn for_one_square<V: Counting>(list: &[[u64; PARCEL]], queen: u64, to: *mut u64) -> usize {
    let mut kept = 0;
    if V::HAS_COMPRESS {
        for eight in list.as_flattened().as_chunks().0 {
            // SAFETY: no more are kept than have been read, so there is room for these eight.
            kept += V::compress_disjoint(eight, queen, unsafe { &mut *to.add(kept).cast() });
        }
        return kept;
    }
    for stretch in list.chunks(STRETCH) {
        // SAFETY: no more are kept than have been read, so there is room for these and eight more.
        kept += unsafe { by_numbers::<V>(stretch, queen, to.add(kept)) };
    }
    kept
}

/// For each byte of a parcel's choice, and each value of it: the numbers of the chosen placements, a
/// byte each.
const fn numbers_of_choices<V: Counting>() -> [[u64; 256]; PARCEL / 8] {
    let mut table = [[0; 256]; PARCEL / 8];
    let mut entry = 0;
    while entry < PARCEL / 8 * 256 {
        let (byte, mut rest, mut place) = (entry / 256, entry % 256, 0);
        while rest != 0 {
            let number = V::WORD_OF_BYTE[byte] + V::WORD_OF_BIT[rest.trailing_zeros() as usize];
            table[byte][entry % 256] |= (number as u64) << (8 * place);
            rest &= rest - 1;
            place += 1;
        }
        entry += 1;
    }
    table
}

/// Few placements survive, so without a quick compress it pays to list their numbers first, and then
/// to move only those.
///
/// # Safety
/// The stretch must have at most [`STRETCH`] parcels. `to` must have room for it,
/// and for eight more.
#[inline(always)]
unsafe fn by_numbers<V: Counting>(stretch: &[[u64; PARCEL]], queen: u64, to: *mut u64) -> usize {
    let tables = const { &numbers_of_choices::<V>() };
    let mut numbers = [MaybeUninit::<u8>::uninit(); STRETCH * PARCEL + EIGHT];
    let numbers = numbers.as_mut_ptr().cast::<u8>();
    let mut kept = 0;
    let mut firsts = 0;
    for parcel in stretch {
        for (choice, table) in V::disjoint(parcel, queen).to_le_bytes().into_iter().zip(tables) {
            // SAFETY: no more are kept than have been looked at, so there is room for eight numbers.
            unsafe {
                numbers.add(kept).cast::<u64>().write_unaligned(table[usize::from(choice)] + firsts)
            };
            kept += choice.count_ones() as usize;
        }
        firsts = firsts.wrapping_add(u64::from_ne_bytes([PARCEL as u8; 8]));
    }
    // SAFETY: zeros fill out the last eight numbers. All are then of placements in the stretch, which
    // is not empty if any was kept.
    unsafe {
        numbers.add(kept).cast::<u64>().write_unaligned(0);
        let from = stretch.as_ptr().cast::<u64>();
        for eight in 0..kept.div_ceil(EIGHT) {
            for place in 0..EIGHT {
                let number = numbers.add(EIGHT * eight + place).read();
                to.add(EIGHT * eight + place).write(from.add(number.into()).read() | queen);
            }
        }
    }
    kept
}
