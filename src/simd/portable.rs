//! The back end in plain Rust, at any width. It is also the model that the others must match.
//!
//! The longer operations are inlined only in a release build. That shortens a first `cargo test`.

use std::array::from_fn;

use super::{
    Bits, ByEights, Counting, EIGHT, Isa, MAX_LANES, PARCEL, Popcount, PopcountRoutine, Routine,
    Vector, lane_of_bit,
};

#[inline(never)]
pub(super) fn run<R: Routine, const L: usize>(routine: R) -> R::Output {
    const { assert!(super::traits::fits_a_line::<Lanes<L>>()) };
    routine.run::<Lanes<L>>()
}

#[inline(never)]
pub(super) fn run_popcount<R: PopcountRoutine>(routine: R) -> R::Output {
    routine.run::<Lanes<MAX_LANES>>()
}

#[derive(Clone, Copy)]
struct Lanes<const L: usize>([u32; L]);

impl<const L: usize> Isa for Lanes<L> {
    type Vector = Lanes<L>;
    type Wide = Lanes<16>;
}

impl<const L: usize> Lanes<L> {
    #[inline]
    fn map(self, f: impl Fn(u32) -> u32) -> Self {
        self.zip(self, |lane, _| f(lane))
    }

    #[inline]
    fn zip(mut self, other: Self, f: impl Fn(u32, u32) -> u32) -> Self {
        for (a, b) in self.0.iter_mut().zip(other.0) {
            *a = f(*a, b);
        }
        self
    }

    #[inline]
    fn halves(&mut self) -> &mut [u16] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

macro_rules! lanewise {
    ($($method:ident => $op:expr),* $(,)?) => {$(
        #[inline]
        fn $method(self, other: Self) -> Self {
            self.zip(other, $op)
        }
    )*};
}

impl<const L: usize> Bits for Lanes<L> {
    const BYTES: usize = 4 * L;

    lanewise! {
        and => |a, b| a & b,
        or => |a, b| a | b,
        xor => |a, b| a ^ b,
        without => |a, b| a & !b,
        wrapping_add => u32::wrapping_add,
    }

    #[inline]
    unsafe fn load<T>(from: *const T) -> Self {
        // SAFETY: the caller vouches for the memory.
        Lanes(unsafe { from.cast::<[u32; L]>().read_unaligned() })
    }

    #[inline]
    unsafe fn store<T>(self, to: *mut T) {
        // SAFETY: the caller vouches for the memory.
        unsafe { to.cast::<[u32; L]>().write_unaligned(self.0) }
    }

    #[inline]
    fn splat(value: u32) -> Self {
        Lanes([value; L])
    }

    #[inline]
    fn shl(self, by: u32) -> Self {
        self.map(|lane| lane << by)
    }

    #[inline]
    fn shr(self, by: u32) -> Self {
        self.map(|lane| lane >> by)
    }

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline)]
    fn count_ones_u4<const WEIGHT: u8>(self) -> [Self; 2] {
        let nibbles = self.map(|bits| {
            let twos = bits.wrapping_sub(bits >> 1 & 0x5555_5555);
            (twos & 0x3333_3333).wrapping_add(twos >> 2 & 0x3333_3333)
        });
        [0, 4].map(|by| nibbles.map(|lane| (lane >> by & 0x0f0f_0f0f).wrapping_mul(WEIGHT.into())))
    }

    #[inline]
    fn widen_u8(self) -> [Self; 2] {
        [self.map(|lane| lane & 0x00ff_00ff), self.map(|lane| lane >> 8 & 0x00ff_00ff)]
    }

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline)]
    fn saturating_add_u16(mut self, mut other: Self) -> Self {
        for (a, b) in self.halves().iter_mut().zip(other.halves()) {
            *a = a.saturating_add(*b);
        }
        self
    }

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline)]
    fn widening_mul_u16(mut self, mut other: Self) -> [Self; 2] {
        for (a, b) in self.halves().iter_mut().zip(other.halves()) {
            let product = u32::from(*a) * u32::from(*b);
            (*a, *b) = (product as u16, (product >> 16) as u16);
        }
        [self, other]
    }

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline)]
    fn nonzero_u32(self) -> u32 {
        (0..L).fold(0, |bits, i| bits | u32::from(self.0[i] != 0) << i)
    }
}

impl<const L: usize> Vector for Lanes<L> {
    /// Where each lane goes. A lane that is not chosen is overwritten by the next.
    type Packing = [usize; L];

    lanewise! {
        wrapping_sub => u32::wrapping_sub,
        wrapping_mul => u32::wrapping_mul,
        min => u32::min,
    }

    #[inline]
    fn bit_of_number(self) -> Self {
        self.map(|number| 1u32.wrapping_shl(number))
    }

    #[inline]
    fn bit_number(self) -> Self {
        self.map(u32::trailing_zeros)
    }

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline)]
    fn packing(lanes: u32) -> [usize; L] {
        let mut places = [0; L];
        for i in 1..L {
            places[i] = places[i - 1] + (lanes >> (i - 1) & 1) as usize;
        }
        places
    }

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline)]
    unsafe fn store_packed(self, places: [usize; L], to: *mut u32) {
        for (lane, place) in self.0.into_iter().zip(places) {
            // SAFETY: a lane never moves up, and the caller vouches for a whole vector.
            unsafe { to.add(place).write_unaligned(lane) }
        }
    }

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline)]
    fn zip_u8(self, other: Self) -> [Self; 2] {
        let [a, b]: [&[u8]; 2] = [&self.0, &other.0].map(|lanes| bytemuck::cast_slice(lanes));
        [0, 8].map(|half| {
            Lanes(from_fn(|i| {
                let from = i / 4 * 16 + half + i % 4 * 2;
                u32::from_le_bytes([a[from], b[from], a[from + 1], b[from + 1]])
            }))
        })
    }

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline)]
    fn zip_u16(mut self, mut other: Self) -> [Self; 2] {
        let (a, b) = (self.halves(), other.halves());
        [0, 4].map(|half| {
            Lanes(from_fn(|i| {
                let from = i / 4 * 8 + half + i % 4;
                u32::from(a[from]) | u32::from(b[from]) << 16
            }))
        })
    }

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline)]
    unsafe fn load_strided(from: *const u16, stride: usize) -> Self {
        // SAFETY: each read is within one of the 16-byte places that the caller vouches for.
        Lanes(from_fn(|i| unsafe {
            from.add(i / 4 * stride + i % 4 * 2).cast::<u32>().read_unaligned()
        }))
    }
}

impl<const L: usize> Counting for Lanes<L> {
    type Picker = ByEights<Self>;

    const BITS_IN_A_BYTE: usize = 8;
    const IS_UNROLLED: bool = false;

    #[inline]
    fn count_ones(self) -> Self {
        let [low, high] = self.count_ones_u4::<1>();
        low.wrapping_add(high)
    }

    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline)]
    fn totals(counts: &[Self; EIGHT]) -> [u32; EIGHT] {
        counts.each_ref().map(|counts| {
            bytemuck::cast_slice::<u32, u8>(&counts.0).iter().map(|&count| u32::from(count)).sum()
        })
    }
}

impl Popcount for Lanes<MAX_LANES> {
    type Picker = ByEights<Self>;

    #[inline]
    fn count_ones_u32(self) -> Self {
        self.map(u32::count_ones)
    }

    fn transpose(words: &[u64; PARCEL]) -> [[Self; 2]; 2] {
        let mut halves = [[Self::splat(0); 2]; 2];
        for bit in 0..64 {
            let lane = lane_of_bit(bit % 32) as usize;
            let having = (0..PARCEL).map(|word| ((words[word] >> bit & 1) as u32) << word);
            halves[bit / 32][lane / MAX_LANES].0[lane % MAX_LANES] = having.sum();
        }
        halves
    }

    #[inline]
    fn look_up(self, table: [Self; 2]) -> Self {
        self.map(|lane| table[lane as usize / MAX_LANES].0[lane as usize % MAX_LANES])
    }

    #[inline]
    fn look_up_in_one(self, table: Self) -> Self {
        self.map(|lane| table.0[lane as usize])
    }

    #[inline]
    fn add_to(self, chosen: u16, sums: &mut [u32; MAX_LANES]) {
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum += self.0[lane] * u32::from(chosen >> lane & 1);
        }
    }

    #[inline]
    fn add_halves_to(self, chosen: u8, sums: &mut [u32; EIGHT]) {
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum += (self.0[lane] + self.0[lane + EIGHT]) * u32::from(chosen >> lane & 1);
        }
    }
}
