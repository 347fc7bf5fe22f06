//! Gives each square whole vectors of its own. That needs no lane to move, so it suits every back end.
//!
//! A batch adds two partial counts for each of at most [`BATCH`] steps, which is within what a back
//! end allows.

use super::super::turns::ColumnPair;
use super::super::{Counts, Fill, Place, diagonals};
use super::LastList;
use super::slice::{slice, step};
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

pub struct BySquares {
    backend: Backend,
    /// The rows that the tips take, and the groups of eight tips.
    rows: usize,
    groups: usize,
    /// For each free column and each row, a batch of vectors.
    safe: Vec<Line>,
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

impl BySquares {
    pub fn new(fill: &Fill, backend: Backend) -> BySquares {
        let Fill { tips, columns, .. } = *fill;
        let mut rows = tips.as_flattened().to_vec();
        rows.sort_unstable();
        rows.dedup();
        let groups = tips.len().div_ceil(EIGHT);
        let plan = |distance| Plan::new(tips, &rows, distance, backend.run(VectorBytes));
        let of_position = |position| {
            let of_row = move |&row: &Place| diagonals(row, columns.at(position));
            rows.iter().map(of_row).map(|square| square.map(|diagonal| diagonal as u8))
        };
        BySquares {
            backend,
            rows: rows.len(),
            groups,
            safe: vec![Line::ZERO; columns.sets.positions * rows.len() * BATCH],
            partial: vec![Line::ZERO; groups * EIGHT + 1],
            plans: (0..columns.sets.width).map(plan).collect(),
            diagonals: (0..columns.sets.positions).flat_map(of_position).collect(),
        }
    }

    pub fn count(&mut self, list: LastList, table: &mut [Counts]) {
        self.backend.run(CountSquares { gram: self, list, table });
    }
}

struct VectorBytes;

impl Routine for VectorBytes {
    type Output = usize;

    fn run<I: Isa>(self) -> usize {
        I::Vector::BYTES
    }
}

struct CountSquares<'a> {
    gram: &'a mut BySquares,
    list: LastList<'a>,
    table: &'a mut [Counts],
}

impl Routine for CountSquares<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let CountSquares { gram, list, table } = self;
        let LastList { free, pairs, .. } = list;
        for pair in pairs {
            let entries = table.as_ptr().wrapping_add(usize::from(pair.slot) * gram.groups);
            prefetch(entries);
            prefetch(entries.wrapping_add(gram.groups - 1));
        }
        let step = step::<I::Vector>();
        for batch in list.batches(step, BATCH) {
            gram.backend.run(FindSafe { gram, free, batch });
            gram.backend.run(AddPairs { gram, pairs, steps: batch.len() / step, table });
        }
    }
}

/// Makes the vectors of a batch.
struct FindSafe<'a> {
    gram: &'a mut BySquares,
    free: u32,
    batch: &'a [u64],
}

impl Routine for FindSafe<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        self.find::<I::Vector>();
    }
}

impl FindSafe<'_> {
    #[inline(always)]
    fn find<V: Counting>(self) {
        let FindSafe {
            gram: &mut BySquares { rows, ref mut safe, ref diagonals, .. },
            free,
            batch,
        } = self;
        assert!(batch.len() <= BATCH * step::<V>());
        assert!(free.count_ones() as usize * rows * BATCH <= safe.len());
        let counted_bits = V::splat(if V::BITS_IN_A_BYTE == 4 { 0x0f0f_0f0f } else { !0 });
        let mut used = [V::splat(0); 64];
        for (step, placements) in batch.chunks_exact(step::<V>()).enumerate() {
            slice(placements, &mut used);
            let mut vector = safe.as_mut_ptr().cast::<V>().wrapping_add(step);
            for position in bits(free) {
                for square in &diagonals[position * rows..][..rows] {
                    let [rising, falling] = square.map(usize::from);
                    // SAFETY: diagonals are below 64, and each square has a line for each step.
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
struct AddPairs<'a> {
    gram: &'a mut BySquares,
    pairs: &'a [ColumnPair],
    steps: usize,
    table: &'a mut [Counts],
}

impl Routine for AddPairs<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let AddPairs { gram, pairs, steps, table } = self;
        assert!(steps <= BATCH);
        macro_rules! with_constant_steps {
            ($($steps:literal)*) => {
                match steps {
                    $($steps if I::Vector::IS_UNROLLED => add_pairs::<I::Vector>(gram, pairs, $steps, table),)*
                    _ => add_pairs::<I::Vector>(gram, pairs, steps, table),
                }
            };
        }
        with_constant_steps!(1 2 3 4 5 6 7 8 9 10 11 12)
    }
}

/// There are at most [`BATCH`] steps.
#[inline(always)]
fn add_pairs<V: Counting>(
    gram: &mut BySquares,
    pairs: &[ColumnPair],
    steps: usize,
    table: &mut [Counts],
) {
    let BySquares { rows, groups, ref safe, ref mut partial, ref plans, .. } = *gram;
    let (safe, partial) = (safe.as_ptr().cast::<V>(), partial.as_mut_ptr().cast::<V>());
    for pair in pairs {
        let plan = &plans[usize::from(pair.distance)];
        let [left, right] =
            pair.columns.map(|column| safe.wrapping_add(usize::from(column) * rows * BATCH));
        for fork in &plan.forks {
            // SAFETY: `BySquares::new` made room for every row, column and tip, in lines that each hold a
            // vector, and it gave the forks their places for this back end.
            unsafe {
                let [first, second] = count_fork(left, right, fork, steps);
                partial.byte_add(fork.tips[0].into()).write(first);
                partial.byte_add(fork.tips[1].into()).write(second);
            }
        }
        let entries = &mut table[usize::from(pair.slot) * groups..][..groups];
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
