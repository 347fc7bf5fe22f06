//! Compares every lane operation of a back end with the portable one at the same width, or with its
//! definition.

use oorandom::{Rand32, Rand64};

use super::{
    Backend, Bits, Counting, EIGHT, Isa, MAX_LANES, PARCEL, Picking, Popcount, PopcountRoutine,
    Routine, Vector, portable,
};

/// Enough to catch a wrong operation, and few enough to take some tens of microseconds.
const START_UP_ROUNDS: usize = 16;

pub(super) fn passes(backend: Backend) -> bool {
    agrees(backend, START_UP_ROUNDS)
}

fn agrees(backend: Backend, rounds: usize) -> bool {
    let (lanes, digest) = backend.run(Exercise { rounds });
    let model = match lanes {
        4 => portable::run::<_, 4>(Exercise { rounds }),
        8 => portable::run::<_, 8>(Exercise { rounds }),
        _ => portable::run::<_, 16>(Exercise { rounds }),
    };
    model == (lanes, digest)
        && backend.run(CheckCounting { rounds })
        && (!backend.has_popcount()
            || backend.run_popcount(ExercisePopcount { rounds })
                == portable::run_popcount(ExercisePopcount { rounds }))
}

/// Back ends lay their partial counts out in their own ways, so these operations are compared with
/// what they are defined to give.
struct CheckCounting {
    rounds: usize,
}

impl Routine for CheckCounting {
    type Output = bool;

    #[inline(always)]
    fn run<I: Isa>(self) -> bool {
        let mut random = Rand64::new(1);
        let mut is_right = true;
        for round in 0..self.rounds {
            // The first round has every bit set, for the greatest counts.
            let mut words = [!0; 2 * PARCEL];
            if round > 0 {
                words.fill_with(|| random.rand_u64());
            }
            let bits = 1 << random.rand_range(0..64) | 1 << random.rand_range(0..64);
            let words = std::hint::black_box(&words);
            is_right &= counts_rightly::<I::Vector>(words)
                && compresses_rightly::<I::Vector>(words, bits)
                && picks_rightly::<<I::Vector as Counting>::Picker>(&mut random);
        }
        is_right
    }
}

#[inline(always)]
fn counts_rightly<V: Counting>(words: &[u64; 2 * PARCEL]) -> bool {
    let counted_bits = u64::from_ne_bytes([u8::MAX >> (8 - V::BITS_IN_A_BYTE); 8]);
    let most_added = 255 / V::BITS_IN_A_BYTE as u32;
    let mut counts = [V::splat(0); EIGHT];
    let mut expected = [0; EIGHT];
    for (vector, words) in words.chunks(V::BYTES / 8).take(EIGHT).enumerate() {
        // SAFETY: the chunk is as long as a vector.
        let bits = unsafe { V::load(words.as_ptr()) }.and(V::splat(counted_bits as u32));
        for _ in 0..most_added {
            counts[vector] = counts[vector].wrapping_add(bits.count_ones());
        }
        for word in words {
            expected[vector] += most_added * (word & counted_bits).count_ones();
        }
    }
    V::totals(&counts) == expected
}

#[inline(always)]
fn compresses_rightly<V: Counting>(words: &[u64; 2 * PARCEL], bits: u64) -> bool {
    let mut packed = [0; EIGHT];
    // SAFETY: there is room for eight.
    let kept = unsafe { V::compress_disjoint(&words.as_chunks().0[0], bits, packed.as_mut_ptr()) };
    let expected = words[..EIGHT].iter().filter(|&word| word & bits == 0).map(|word| word | bits);
    expected.eq(packed.into_iter().take(kept))
}

#[inline(always)]
fn picks_rightly<P: Picking>(random: &mut Rand64) -> bool {
    let mut words: [u64; PARCEL] = std::array::from_fn(|_| random.rand_u64());
    // With few bits, most words are picked.
    if words[0] % 2 == 1 {
        words = words.map(|word| word & word << 7 & word >> 9);
    }
    let [flag, low, high] = [(); 3].map(|()| random.rand_range(0..32) as u32);
    let bits = 1 << ((low + flag) % 32) | 1 << (32 + (high + flag) % 32);
    let spread = P::spread(std::hint::black_box(&words), [low, high]);
    let mut picked = [0; PARCEL];
    // SAFETY: there is room for a parcel.
    let kept = unsafe { P::pick(&spread, flag as usize, bits, picked.as_mut_ptr()) };
    picked[..kept].sort_unstable();
    words.sort_unstable();
    let expected = words.iter().filter(|&word| word & bits == 0).map(|word| word | bits);
    expected.eq(picked.into_iter().take(kept))
}

/// Applies each operation to fixed random inputs. Gives the lane count and a hash of the results.
struct Exercise {
    rounds: usize,
}

impl Routine for Exercise {
    type Output = (usize, u64);

    #[inline(always)]
    fn run<I: Isa>(self) -> (usize, u64) {
        let mut random = Rand32::new(1);
        let mut digest = Digest(0);
        for _ in 0..self.rounds {
            let mut input = [0; 2 * MAX_LANES];
            for lane in &mut input {
                *lane = random.rand_u32() * random.rand_range(0..4).min(1);
            }
            let input = std::hint::black_box(&input);
            digest.bits::<I::Wide>(input);
            digest.bits::<I::Vector>(input);
            digest.vector::<I::Vector>(input);
        }
        (I::Vector::LANES, digest.0)
    }
}

/// Likewise. Gives the hash.
struct ExercisePopcount {
    rounds: usize,
}

impl PopcountRoutine for ExercisePopcount {
    type Output = u64;

    #[inline(always)]
    fn run<V: Popcount>(self) -> u64 {
        let mut random = Rand64::new(1);
        let mut digest = Digest(0);
        for _ in 0..self.rounds {
            let words: [u64; PARCEL] = std::array::from_fn(|_| random.rand_u64());
            let [low, high] = V::transpose(std::hint::black_box(&words));
            let counts = low[0].count_ones_u32();
            digest.results(&[
                low[0],
                low[1],
                high[0],
                high[1],
                counts,
                low[1].shr(27).look_up(high),
                low[1].shr(28).look_up_in_one(high[0]),
            ]);
            let (mut sums, mut sums_of_halves) = ([3; MAX_LANES], [5; EIGHT]);
            counts.add_to(words[0] as u16, &mut sums);
            counts.add_halves_to(words[1] as u8, &mut sums_of_halves);
            digest.words(&sums);
            digest.words(&sums_of_halves);
            digest.words(&[picks_rightly::<V::Picker>(&mut random).into()]);
        }
        digest.0
    }
}

struct Digest(u64);

impl Digest {
    fn words(&mut self, words: &[u32]) {
        for &word in words {
            self.0 = (self.0.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    }

    #[inline(always)]
    fn results<V: Bits>(&mut self, results: &[V]) {
        for result in results {
            let mut lanes = [0; MAX_LANES];
            // SAFETY: no vector or block has more than `MAX_LANES` lanes.
            unsafe { result.store(&mut lanes) };
            self.words(&lanes[..V::BYTES / 4]);
        }
    }

    #[inline(always)]
    fn operands<V: Bits>(input: &[u32; 2 * MAX_LANES]) -> (V, V) {
        // SAFETY: each half of the input is as long as the longest vector.
        unsafe { (V::load(input.as_ptr()), V::load(input[MAX_LANES..].as_ptr())) }
    }

    #[inline(always)]
    fn bits<V: Bits>(&mut self, input: &[u32; 2 * MAX_LANES]) {
        let (a, b) = Self::operands::<V>(input);
        let ([low, high], [others, _]) = (a.count_ones_u4::<1>(), b.count_ones_u4::<4>());
        self.results(&[low, high, others]);
        self.results(&[a.and(b), a.or(b), a.xor(b), a.without(b), a.saturating_add_u16(b)]);
        self.results(&a.widen_u8());
        self.results(&a.widening_mul_u16(b));
        self.results(&[a.wrapping_add(b)]);
        let (ones, twos) = a.add_bits(b, V::splat(input[1]));
        self.results(&[ones, twos, a.shl(3), a.shr(27)]);
        self.results(&<[V; 2]>::from(a.interleave(b, 2, 0x3333_3333)));
        self.words(&[a.nonzero_u32(), a.any().into(), a.xor(a).any().into()]);
        self.words(&[a, a.xor(a)].map(|bits| u32::from(bits.verdict() != 0)));
    }

    #[inline(always)]
    fn vector<V: Vector>(&mut self, input: &[u32; 2 * MAX_LANES]) {
        let (a, b) = Self::operands::<V>(input);
        self.results(&[a.wrapping_sub(b), a.wrapping_mul(b), a.min(b)]);
        self.results(&[a.shl(input[2] % 32).or(V::splat(1 << 31)).lowest_bit().bit_number()]);
        self.results(&[a.shr(27).bit_of_number()]);
        self.results(&a.zip_u8(b));
        self.results(&a.zip_u16(V::splat(input[0]).xor(b)));
        // SAFETY: at most four places of 8 elements, 12 apart, in an input of 64 such elements.
        self.results(&[unsafe { V::load_strided(input.as_ptr().cast(), 12) }]);
        let (chosen, mut packed) = (b.nonzero_u32(), [0; MAX_LANES]);
        // SAFETY: `packed` holds a whole vector.
        unsafe { a.store_packed(V::packing(chosen), packed.as_mut_ptr()) };
        self.words(&packed[..chosen.count_ones() as usize]);
        // SAFETY: as above.
        unsafe { V::chosen_lanes(V::packing(chosen)).store(&mut packed) };
        self.words(&packed[..chosen.count_ones() as usize]);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::Simd;

    #[test]
    fn every_back_end_matches_the_portable_one() {
        // Written past the test harness's capture, so that a log shows what was really run.
        writeln!(std::io::stderr(), "back ends under test: {:?}", Backend::all()).unwrap();
        for backend in Backend::all() {
            assert!(agrees(backend, 5000), "{backend:?}");
        }
    }

    #[test]
    fn auto_takes_the_widest_back_end() {
        assert_eq!(Backend::best().simd(), *Simd::available().last().unwrap());
    }
}
