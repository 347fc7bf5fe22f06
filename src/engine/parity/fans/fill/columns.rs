//! The streamed column sets that some fills count.

use super::super::sets::Sets;
use super::Place;

/// Each set that is wanted has a *slot* in the fills' tables.
pub struct Columns {
    /// Position p is this column plus 2p.
    first: Place,
    pub sets: Sets,
    /// By a set's index.
    slots: Vec<Option<u16>>,
    pub wanted: usize,
}

impl Columns {
    /// Each wanted set may come several times.
    pub fn new(first: Place, sets: Sets, wanted: impl IntoIterator<Item = u32>) -> Columns {
        let mut slots = vec![None; sets.len()];
        for set in wanted {
            slots[sets.index(set)] = Some(0);
        }
        let mut wanted = 0;
        for slot in slots.iter_mut().flatten() {
            *slot = u16::try_from(wanted).expect("`MOST_SLOTS` bounds them");
            wanted += 1;
        }
        Columns { first, sets, slots, wanted }
    }

    #[inline(always)]
    pub fn at(&self, position: usize) -> Place {
        self.first + 2 * position as Place
    }

    pub fn slot(&self, set: u32) -> Option<u16> {
        self.slots[self.sets.index(set)]
    }
}
