//! Gives each square whole vectors of its own. That needs no lane to move, so it suits every back end.
//!
//! A batch adds two partial counts for each of at most [`BATCH`] steps, which is within what a back
//! end allows.

use super::super::turns::ColumnPair;
use super::super::{Counts, Fill, Place, Tip, diagonals};
use super::slice::{slice, step};
use super::{LastList, rows_of, take_table};
use crate::board::bits;
use crate::simd::{Backend, Bits, Counting, EIGHT, Isa, Line, Routine, prefetch};

/// The most steps whose vectors are kept at once.
const BATCH: usize = 12;

const _: () = assert!(2 * BATCH * 8 <= 255);

/// Two tips that share a row, whose vectors then serve both.
#[derive(Clone, Copy)]
struct Fork {
    /// Where each row's vectors start among those of a column, in bytes.
    shared: u16,
    others: [u16; 2],
    /// Where each tip's partial counts go, in bytes.
    tips: [u16; 2],
}

/// What is counted for two columns that are some distance apart. The queens of a tip whose rows are as
/// far apart would attack each other, so it is left out.
#[derive(Default)]
struct Plan {
    forks: Vec<Fork>,
    /// All ones for each tip that is counted.
    counted: Vec<Counts>,
}

pub struct BySquares<'a> {
    /// The groups of each slot.
    table: &'a mut [Counts],
    backend: Backend,
    /// The size of its vectors, by which the forks have their places.
    vector_bytes: usize,
    /// The rows that the tips take, and the groups of eight tips.
    rows: usize,
    groups: usize,
    /// A vector for each tip, and a spare one.
    partial: Vec<Line>,
    plans: Vec<Plan>,
    /// The two diagonals of each row's square, for each position.
    diagonals: Vec<[u8; 2]>,
}

impl Plan {
    fn new(tips: &[[Place; 2]], rows: &[Place], distance: usize, vector: usize) -> Plan {
        let mut plan =
            Plan { forks: Vec::new(), counted: vec![[0; EIGHT]; tips.len().div_ceil(EIGHT)] };
        let narrow =
            |bytes: usize| u16::try_from(bytes).expect("a fill has at most 32 rows and 500 tips");
        let number =
            |row: Place| narrow(rows.partition_point(|&other| other < row) * BATCH * vector);
        // The tips that are in no fork yet, and their rows.
        let mut left: Vec<(u16, [u16; 2])> = Vec::new();
        for (tip, ends) in tips.iter().enumerate() {
            if ends[0].abs_diff(ends[1]) as usize != 2 * distance {
                plan.counted[tip / EIGHT][tip % EIGHT] = !0;
                left.push((narrow(tip * vector), ends.map(number)));
            }
        }
        // A tip that shares no row goes with the spare.
        let spare = narrow(plan.counted.len() * EIGHT * vector);
        while let Some((tip, [first, second])) = left.pop() {
            let meeting = |row: u16| left.iter().rposition(|(_, ends)| ends.contains(&row));
            let (shared, other) =
                if meeting(first).is_some() { (first, second) } else { (second, first) };
            let (partner, ends) =
                meeting(shared).map_or((spare, [shared, other]), |place| left.remove(place));
            plan.forks.push(Fork {
                shared,
                others: [other, ends[0] + ends[1] - shared],
                tips: [tip, partner],
            });
        }
        plan
    }
}

impl<'a> BySquares<'a> {
    /// It takes its part of the table.
    pub fn new(
        tips: &[Tip],
        fill: &Fill,
        backend: Backend,
        table: &mut &'a mut [Counts],
    ) -> BySquares<'a> {
        let Fill { columns, turns, .. } = *fill;
        let rows = rows_of(tips);
        let groups = tips.len().div_ceil(EIGHT);
        let vector_bytes = backend.run(VectorBytes);
        let plan = |distance| Plan::new(tips, &rows, distance, vector_bytes);
        let of_position = |position| {
            let of_row = move |&row: &Place| diagonals(row, columns.at(position));
            rows.iter().map(of_row).map(|square| square.map(|diagonal| diagonal as u8))
        };
        BySquares {
            table: take_table(table, groups, turns),
            backend,
            vector_bytes,
            rows: rows.len(),
            groups,
            partial: vec![Line::ZERO; groups * EIGHT + 1],
            plans: (0..columns.sets.width).map(plan).collect(),
            diagonals: (0..turns.positions()).flat_map(of_position).collect(),
        }
    }

    /// A position has a batch of vectors for each row.
    pub fn lines_for_a_position(&self) -> usize {
        (self.rows * BATCH * self.vector_bytes).div_ceil(size_of::<Line>())
    }

    pub fn count(&mut self, list: LastList, safe: &mut [Line]) {
        self.backend.run(CountSquares { gram: self, list, safe });
    }

    /// The groups of eight tips that a slot has, and the table.
    pub fn table(&self) -> (usize, &[Counts]) {
        (self.groups, self.table)
    }
}

struct VectorBytes;

impl Routine for VectorBytes {
    type Output = usize;

    fn run<I: Isa>(self) -> usize {
        I::Vector::BYTES
    }
}

struct CountSquares<'a, 'b> {
    gram: &'a mut BySquares<'b>,
    list: LastList<'a>,
    safe: &'a mut [Line],
}

impl Routine for CountSquares<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let CountSquares { gram, list, safe } = self;
        let LastList { paired, pairs, .. } = list;
        for pair in pairs {
            let entries = gram.table.as_ptr().wrapping_add(pair.slot() * gram.groups);
            prefetch(entries);
            prefetch(entries.wrapping_add(gram.groups - 1));
        }
        let step = step::<I::Vector>();
        for batch in list.batches(step, BATCH) {
            gram.backend.run(FindSafe { gram, paired, batch, safe });
            gram.backend.run(AddPairs { gram, pairs, steps: batch.len() / step, safe });
        }
    }
}

/// Makes the vectors of a batch.
struct FindSafe<'a, 'b> {
    gram: &'a BySquares<'b>,
    paired: u32,
    batch: &'a [u64],
    safe: &'a mut [Line],
}

impl Routine for FindSafe<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        self.find::<I::Vector>();
    }
}

impl FindSafe<'_, '_> {
    #[inline(always)]
    fn find<V: Counting>(self) {
        let FindSafe { gram, paired, batch, safe } = self;
        let (rows, diagonals, lines) =
            (gram.rows, &gram.diagonals[..], gram.lines_for_a_position());
        assert!(batch.len() <= BATCH * step::<V>() && V::BYTES == gram.vector_bytes);
        let counted_bits = V::splat(if V::BITS_IN_A_BYTE == 4 { 0x0f0f_0f0f } else { !0 });
        let mut used = [V::splat(0); 64];
        for (step, placements) in batch.chunks_exact(step::<V>()).enumerate() {
            slice(placements, &mut used);
            for position in bits(paired) {
                let mut vector =
                    safe[position * lines..][..lines].as_mut_ptr().cast::<V>().wrapping_add(step);
                for square in &diagonals[position * rows..][..rows] {
                    let [rising, falling] = square.map(usize::from);
                    // SAFETY: diagonals are below 64, and each square has a vector for each step.
                    unsafe {
                        let attacked = used.get_unchecked(rising).or(*used.get_unchecked(falling));
                        vector.write(counted_bits.without(attacked));
                    }
                    vector = vector.wrapping_add(BATCH);
                }
            }
        }
    }
}

/// Counts every tip on every pair of columns, from the vectors of so many steps.
struct AddPairs<'a, 'b> {
    gram: &'a mut BySquares<'b>,
    pairs: &'a [ColumnPair],
    steps: usize,
    safe: &'a [Line],
}

impl Routine for AddPairs<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let AddPairs { gram, pairs, steps, safe } = self;
        macro_rules! with_constant_steps {
            ($($steps:literal)*) => {
                match steps {
                    $($steps if I::Vector::IS_UNROLLED => add_pairs::<I::Vector>(gram, pairs, $steps, safe),)*
                    _ => add_pairs::<I::Vector>(gram, pairs, steps, safe),
                }
            };
        }
        with_constant_steps!(1 2 3 4 5 6 7 8 9 10 11 12)
    }
}

#[inline(always)]
fn add_pairs<V: Counting>(gram: &mut BySquares, pairs: &[ColumnPair], steps: usize, safe: &[Line]) {
    assert!(steps <= BATCH && V::BYTES == gram.vector_bytes);
    let lines = gram.lines_for_a_position();
    let BySquares { groups, ref mut partial, ref plans, ref mut table, .. } = *gram;
    let partial = partial.as_mut_ptr().cast::<V>();
    for pair in pairs {
        let [left, right] = pair.positions();
        let plan = &plans[right - left];
        let [left, right] =
            [left, right].map(|position| safe[position * lines..][..lines].as_ptr().cast::<V>());
        for fork in &plan.forks {
            // SAFETY: each column has a vector for each row and step, and `partial` one for each tip.
            // `BySquares::new` gave the forks their places among those, for vectors of this size.
            unsafe {
                let [first, second] = count_fork(left, right, fork, steps);
                partial.byte_add(fork.tips[0].into()).write(first);
                partial.byte_add(fork.tips[1].into()).write(second);
            }
        }
        let entries = &mut table[pair.slot() * groups..][..groups];
        for (group, (entries, counted)) in entries.iter_mut().zip(&plan.counted).enumerate() {
            // SAFETY: as above. Any bits make a vector.
            let totals = V::totals(unsafe { &*partial.add(group * EIGHT).cast() });
            *entries =
                std::array::from_fn(|tip| entries[tip].wrapping_add(totals[tip] & counted[tip]));
        }
    }
}

/// The partial counts of a fork's two tips, on two columns.
///
/// # Safety
/// Each column must have `steps` vectors for each of the fork's rows.
#[inline(always)]
unsafe fn count_fork<V: Counting>(
    left: *const V,
    right: *const V,
    fork: &Fork,
    steps: usize,
) -> [V; 2] {
    let mut counts = [V::splat(0); 2];
    for step in 0..steps {
        // SAFETY: the caller vouches for the vectors.
        let safe = |column: *const V, row: u16| unsafe { column.byte_add(row.into()).add(step) };
        // SAFETY: as above.
        unsafe {
            let (shared_left, shared_right) =
                (safe(left, fork.shared).read(), safe(right, fork.shared).read());
            for (count, row) in counts.iter_mut().zip(fork.others) {
                let one_way = shared_left.and(safe(right, row).read()).count_ones();
                let other_way = shared_right.and(safe(left, row).read()).count_ones();
                *count = count.wrapping_add(one_way.wrapping_add(other_way));
            }
        }
    }
    counts
}
