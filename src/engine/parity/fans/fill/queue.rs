//! Where a column's survivors wait, and the limit on the memory that they take.

use std::hint::select_unpredictable;

use crate::platform::Pages;
use crate::simd::prefetch;

/// The room that a list needs after its end, for fillers and for spare loads and stores.
const SLACK: usize = 512;
/// The placements that are copied in one step. Most parts have fewer.
const HANDFUL: usize = 16;
/// How far ahead a queue is fetched, in placements. The CPU does not follow so many at once by itself.
pub const AHEAD: usize = 128;

/// The queues have outgrown their memory.
pub struct NoRoom;

/// The placements that some arrays have room for, and the most that they may.
#[derive(Default)]
pub struct Room {
    pub taken: usize,
    pub most: usize,
}

impl Room {
    /// Gives an array room for `more` placements and the [`SLACK`], after the `kept` that it has.
    #[inline(always)]
    pub fn make(&mut self, array: &mut Pages<u64>, kept: usize, more: usize) -> Result<(), NoRoom> {
        let wanted = kept + more + SLACK;
        if wanted > array.len() { self.grow(array, kept, wanted) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, array: &mut Pages<u64>, kept: usize, wanted: usize) -> Result<(), NoRoom> {
        let length = wanted + wanted / 2;
        // For a moment there are both.
        if self.taken + length > self.most {
            return Err(NoRoom);
        }
        let mut longer = Pages::zeroed(length);
        longer[..kept].copy_from_slice(&array[..kept]);
        self.taken += length - array.len();
        *array = longer;
        Ok(())
    }
}

/// The parts of lists that have one column's queen as their newest, first in and first out.
///
/// Parts are short and many, so it keeps to three rules and checks little. `read` is where a part starts,
/// or is `written`. Each part follows a word that has its length. The array has the [`SLACK`] after
/// every part.
#[derive(Default)]
#[repr(align(64))]
pub struct Queue {
    words: Pages<u64>,
    read: usize,
    written: usize,
    /// Where the part that was added last starts, until it is taken or anything is popped.
    newest: Option<usize>,
}

impl Queue {
    pub fn clear(&mut self) {
        (self.read, self.written, self.newest) = (0, 0, None);
    }

    /// Where the next part is to be written. That has room for `most` placements and the [`SLACK`].
    #[inline(always)]
    pub fn open(&mut self, most: usize, room: &mut Room) -> Result<*mut u64, NoRoom> {
        room.make(&mut self.words, self.written, 1 + most)?;
        Ok(self.words.as_mut_ptr().wrapping_add(self.written + 1))
    }

    /// Adds the part that has been written.
    ///
    /// # Safety
    /// `end` must be at most `most` placements past where [`Queue::open`] has just said.
    #[inline(always)]
    pub unsafe fn close(&mut self, end: *const u64) {
        // SAFETY: the caller vouches that both places are in the array, and in this order.
        unsafe {
            let heading = self.words.as_mut_ptr().add(self.written);
            let words = end.offset_from_unsigned(heading);
            heading.write(words as u64 - 1);
            self.newest = Some(self.written);
            self.written += words;
        }
    }

    /// The length of the part that has just been added, and the words that wait before it.
    #[inline(always)]
    pub fn newest(&self) -> [usize; 2] {
        let heading = self.newest.expect("a part has just been added");
        [self.written - heading - 1, heading - self.read]
    }

    /// Leaves an empty part in the place of that one. Gives its placements with the [`SLACK`] after
    /// them, and their number.
    #[inline(always)]
    pub fn take_newest(&mut self) -> (&mut [u64], usize) {
        let heading = self.newest.take().expect("a part has just been added");
        let length = std::mem::take(&mut self.words[heading]) as usize;
        self.written = heading + 1;
        (&mut self.words[heading + 1..], length)
    }

    /// Moves the oldest part to the end of a list that has `length` placements. Gives the new length.
    #[inline(always)]
    pub fn pop(
        &mut self,
        list: &mut Pages<u64>,
        length: usize,
        room: &mut Room,
    ) -> Result<usize, NoRoom> {
        assert!(self.read < self.written, "a set has its turn before its parts are made");
        // SAFETY: a part starts there.
        let (part, from) = unsafe {
            let heading = self.words.as_ptr().add(self.read);
            (heading.read() as usize, heading.add(1))
        };
        self.read += 1 + part;
        self.newest = None;
        // An empty queue starts again from its front, which is in the cache.
        let is_empty = self.read == self.written;
        self.read = select_unpredictable(is_empty, 0, self.read);
        self.written = select_unpredictable(is_empty, 0, self.written);

        room.make(list, length, part)?;
        let to = list.as_mut_ptr().wrapping_add(length);
        let mut copied = 0;
        loop {
            // SAFETY: both arrays have the slack after the part, which is more than a handful.
            unsafe {
                to.add(copied)
                    .cast::<[u64; HANDFUL]>()
                    .write(from.add(copied).cast::<[u64; HANDFUL]>().read())
            };
            prefetch(from.wrapping_add(copied + AHEAD));
            prefetch(from.wrapping_add(copied + AHEAD + HANDFUL / 2));
            copied += HANDFUL;
            if copied >= part {
                return Ok(length + part);
            }
        }
    }
}
