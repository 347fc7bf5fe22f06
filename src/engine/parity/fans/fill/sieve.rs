//! Keeps the placements of a list that leave a square safe, and adds a queen on it to each.
//!
//! A *stretch* of the list is first tested against the whole row, which gives each placement a *flag*
//! for each square that it attacks. Then one column after another picks from it. A CPU commits stores
//! twice as fast if they follow each other in memory, so the columns do not take turns more often.

use std::mem::MaybeUninit;

use super::queue::{AHEAD, NoRoom, Queue, Room};
use super::{Columns, POSITIONS, Place, attacks, diagonals};
use crate::board::bits;
use crate::simd::{EIGHT, PARCEL, Picking, prefetch};

/// It attacks every square, so it fills a list out without ever being counted.
pub const FILLER: u64 = !0;
/// The parcels of a stretch.
const STRETCH: usize = 32;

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

/// Adds a part to the queue of each free position: the placements with a queen on its square.
#[inline(always)]
pub(super) fn keep_safe<P: Picking>(
    list: &[[u64; PARCEL]],
    row: &StemRow,
    free: u32,
    queues: &mut [Queue],
    room: &mut Room,
) -> Result<(), NoRoom> {
    let mut ends = [std::ptr::null_mut(); POSITIONS];
    for position in bits(free) {
        ends[position] = queues[position].open(list.len() * PARCEL, room)?;
    }
    let mut flagged = [const { MaybeUninit::uninit() }; STRETCH];
    for stretch in list.chunks(STRETCH) {
        // Neighbours in a list tend to survive together, and a parcel with many survivors is slower to
        // pick from. So each takes its eights from far apart.
        let (eights, _) = stretch.as_flattened().as_chunks::<EIGHT>();
        for (number, flagged) in flagged[..stretch.len()].iter_mut().enumerate() {
            let eight = |quarter: usize| eights[number + quarter * stretch.len()];
            let parcel = [eight(0), eight(1), eight(2), eight(3)];
            flagged.write(P::spread(bytemuck::cast_ref(&parcel), row.first));
        }
        // SAFETY: one has been written for each parcel.
        let flagged: &[P::Spread] =
            unsafe { std::slice::from_raw_parts(flagged.as_ptr().cast(), stretch.len()) };
        for position in bits(free) {
            let (mut end, queen) = (ends[position], row.queens[position]);
            for spread in flagged {
                prefetch(end.wrapping_add(AHEAD));
                // SAFETY: each part has room for the whole list, in an array of its own. No more have
                // been kept than came before this parcel.
                end = unsafe { end.add(P::pick(spread, position, queen, end)) };
            }
            ends[position] = end;
        }
    }
    for position in bits(free) {
        // SAFETY: no more have been kept than the list has.
        unsafe { queues[position].close(ends[position]) };
    }
    Ok(())
}
