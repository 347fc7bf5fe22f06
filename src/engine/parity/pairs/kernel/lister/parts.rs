//! The forms in which a lister hands over part of a cell.

/// Some streamed placements of one cell, as an array for each of their words.
#[derive(Clone, Copy)]
pub struct Placements<'a> {
    /// The 32 central diagonals.
    pub central: &'a [u32],
    /// Four bits for the column of each of the first eight queens, with the first row lowest.
    pub columns: &'a [u32],
    /// Likewise for any later queens, which all these placements share.
    pub later_columns: u32,
}

impl<'a> Placements<'a> {
    pub fn len(&self) -> usize {
        self.central.len()
    }

    pub fn is_empty(&self) -> bool {
        self.central.is_empty()
    }

    /// Takes the first `count` off the front, or all if there are fewer.
    #[inline]
    pub fn take(&mut self, count: usize) -> Placements<'a> {
        let count = count.min(self.len());
        let [central, columns] = [&mut self.central, &mut self.columns].map(|array| {
            let (front, rest) = array.split_at(count);
            *array = rest;
            front
        });
        Placements { central, columns, later_columns: self.later_columns }
    }
}

/// The diagonals of some placements of one cell.
pub struct Diagonals<'a> {
    /// The 32 central ones, and the others.
    pub(super) halves: [&'a [u32]; 2],
}

impl<'a> Diagonals<'a> {
    pub fn is_empty(&self) -> bool {
        self.halves[0].is_empty()
    }

    /// Takes the first `count` off the front, or all if there are fewer.
    #[inline]
    pub fn take(&mut self, count: usize) -> impl Iterator<Item = u64> + use<'a> {
        let count = count.min(self.halves[0].len());
        let [central, outer] = self.halves.map(|array| &array[..count]);
        self.halves = self.halves.map(|array| &array[count..]);
        central.iter().zip(outer).map(|(&low, &high)| u64::from(low) | u64::from(high) << 32)
    }
}
