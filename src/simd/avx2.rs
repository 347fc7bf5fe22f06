//! The AVX2 back end.

// Every intrinsic here is sound for one reason: `Register` is reachable only through `run`, whose
// caller has checked the CPU. Callers of the unsafe methods vouch for their pointers.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::arch::x86_64::*;

use super::pair::Pair;
use super::traits::{binary_ops, nibble_counts};
use super::{Bits, Counting, EIGHT, Isa, PARCEL, Picking, Routine, Vector};

pub(super) fn detected() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn run<R: Routine>(routine: R) -> R::Output {
    const { assert!(super::traits::fits_a_line::<Register>()) };
    routine.run::<Register>()
}

#[derive(Clone, Copy)]
struct Register(__m256i);

impl Isa for Register {
    type Vector = Register;
    type Wide = Pair<Register>;
}

#[repr(align(32))]
struct Permutations([[u32; 8]; 256]);

/// For each choice of lanes, their numbers in order.
static PACKINGS: Permutations = {
    let mut table = [[0; 8]; 256];
    let mut choice = 0;
    while choice < 256 {
        let (mut rest, mut place) = (choice, 0);
        while rest != 0 {
            table[choice][place] = rest.trailing_zeros();
            rest &= rest - 1;
            place += 1;
        }
        choice += 1;
    }
    Permutations(table)
};

impl Bits for Register {
    const BYTES: usize = 32;

    binary_ops! {
        and => _mm256_and_si256,
        or => _mm256_or_si256,
        xor => _mm256_xor_si256,
        wrapping_add => _mm256_add_epi32,
        saturating_add_u16 => _mm256_adds_epu16,
    }

    #[inline(always)]
    unsafe fn load<T>(from: *const T) -> Self {
        Self(unsafe { _mm256_loadu_si256(from.cast()) })
    }

    #[inline(always)]
    unsafe fn store<T>(self, to: *mut T) {
        unsafe { _mm256_storeu_si256(to.cast(), self.0) }
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(unsafe { _mm256_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn shl(self, by: u32) -> Self {
        Self(unsafe { _mm256_sllv_epi32(self.0, Self::splat(by).0) })
    }

    #[inline(always)]
    fn shr(self, by: u32) -> Self {
        Self(unsafe { _mm256_srlv_epi32(self.0, Self::splat(by).0) })
    }

    #[inline(always)]
    fn count_ones_u4<const WEIGHT: u8>(self) -> [Self; 2] {
        let nibble = Self::splat(0x0f0f_0f0f);
        let (low, high) = (self.and(nibble), self.shr(4).and(nibble));
        unsafe {
            let counts = Self::load(&const { [nibble_counts(WEIGHT); 2] }).0;
            [Self(_mm256_shuffle_epi8(counts, low.0)), Self(_mm256_shuffle_epi8(counts, high.0))]
        }
    }

    #[inline(always)]
    fn widen_u8(self) -> [Self; 2] {
        [self.and(Self::splat(0x00ff_00ff)), Self(unsafe { _mm256_srli_epi16::<8>(self.0) })]
    }

    #[inline(always)]
    fn widening_mul_u16(self, other: Self) -> [Self; 2] {
        unsafe {
            [Self(_mm256_mullo_epi16(self.0, other.0)), Self(_mm256_mulhi_epu16(self.0, other.0))]
        }
    }

    #[inline(always)]
    fn nonzero_u32(self) -> u32 {
        unsafe {
            let zero = _mm256_cmpeq_epi32(self.0, _mm256_setzero_si256());
            _mm256_movemask_ps(_mm256_castsi256_ps(zero)) as u32 ^ 0xff
        }
    }
}

impl Vector for Register {
    type Packing = Register;

    binary_ops! {
        wrapping_sub => _mm256_sub_epi32,
        wrapping_mul => _mm256_mullo_epi32,
        min => _mm256_min_epu32,
    }

    #[inline(always)]
    fn bit_of_number(self) -> Self {
        Self(unsafe { _mm256_sllv_epi32(Self::splat(1).0, self.0) })
    }

    #[inline(always)]
    fn bit_number(self) -> Self {
        // A power of two converts to a float exactly, and its exponent is then 127 more.
        let float = Self(unsafe { _mm256_castps_si256(_mm256_cvtepi32_ps(self.0)) });
        float.shr(23).wrapping_sub(Self::splat(127)).and(Self::splat(31))
    }

    #[inline(always)]
    fn packing(lanes: u32) -> Register {
        unsafe { Self::load(&PACKINGS.0[lanes as usize & 0xff]) }
    }

    #[inline(always)]
    unsafe fn store_packed(self, packing: Register, to: *mut u32) {
        unsafe { Self(_mm256_permutevar8x32_epi32(self.0, packing.0)).store(to) }
    }

    #[inline(always)]
    fn chosen_lanes(packing: Register) -> Self {
        packing
    }

    #[inline(always)]
    fn zip_u8(self, other: Self) -> [Self; 2] {
        unsafe {
            [
                Self(_mm256_unpacklo_epi8(self.0, other.0)),
                Self(_mm256_unpackhi_epi8(self.0, other.0)),
            ]
        }
    }

    #[inline(always)]
    fn zip_u16(self, other: Self) -> [Self; 2] {
        unsafe {
            [
                Self(_mm256_unpacklo_epi16(self.0, other.0)),
                Self(_mm256_unpackhi_epi16(self.0, other.0)),
            ]
        }
    }

    #[inline(always)]
    unsafe fn load_strided(from: *const u16, stride: usize) -> Self {
        Self(unsafe { _mm256_loadu2_m128i(from.add(stride).cast(), from.cast()) })
    }
}

impl Counting for Register {
    type Picker = ByHalves;

    const BITS_IN_A_BYTE: usize = 4;

    #[inline(always)]
    fn count_ones(self) -> Self {
        unsafe { Self(_mm256_shuffle_epi8(Self::load(&const { [nibble_counts(1); 2] }).0, self.0)) }
    }

    #[inline(always)]
    fn totals(counts: &[Self; EIGHT]) -> [u32; EIGHT] {
        /// Each half has its own sums of the four.
        #[inline(always)]
        unsafe fn of_four(counts: &[Register]) -> __m256i {
            unsafe {
                let zero = _mm256_setzero_si256();
                let first = _mm256_packus_epi32(
                    _mm256_sad_epu8(counts[0].0, zero),
                    _mm256_sad_epu8(counts[1].0, zero),
                );
                let second = _mm256_packus_epi32(
                    _mm256_sad_epu8(counts[2].0, zero),
                    _mm256_sad_epu8(counts[3].0, zero),
                );
                _mm256_madd_epi16(_mm256_packus_epi32(first, second), _mm256_set1_epi16(1))
            }
        }
        unsafe {
            let (first, second) = (of_four(&counts[..4]), of_four(&counts[4..]));
            let straight = _mm256_blend_epi32::<0xf0>(first, second);
            let crossed = _mm256_permute2x128_si256::<0x21>(first, second);
            std::mem::transmute(_mm256_add_epi32(straight, crossed))
        }
    }
}

/// Keeps the low and the high halves of eight words in a vector each, and moves both by one table.
struct ByHalves;

/// The word of eight that each lane has. In this order, unpacking two vectors gives words 0 to 3, and
/// then 4 to 7.
const WORD_OF_LANE: [usize; EIGHT] = [0, 1, 4, 5, 2, 3, 6, 7];

/// For each set of flagged lanes, the shuffle that makes the others the first words.
static UNFLAGGED: [[u32; EIGHT]; 256] = {
    let (mut table, mut flagged) = ([[0; EIGHT]; 256], 0);
    while flagged < 256 {
        let (mut lane, mut kept) = (0, 0);
        while lane < EIGHT {
            if flagged >> lane & 1 == 0 {
                table[flagged][WORD_OF_LANE[kept]] = lane as u32;
                kept += 1;
            }
            lane += 1;
        }
        flagged += 1;
    }
    table
};

impl Picking for ByHalves {
    /// The low halves, the high halves and the flags of each eight.
    type Spread = [[Register; 3]; PARCEL / EIGHT];

    #[inline(always)]
    fn spread(words: &[u64; PARCEL], rotations: [u32; 2]) -> Self::Spread {
        #[inline(always)]
        unsafe fn rotated(halves: __m256i, by: u32) -> Register {
            unsafe {
                let right = _mm256_srlv_epi32(halves, Register::splat(by).0);
                Register(_mm256_or_si256(
                    right,
                    _mm256_sllv_epi32(halves, Register::splat(32 - by).0),
                ))
            }
        }
        let mut spread = [[Register::splat(0); 3]; PARCEL / EIGHT];
        for (spread, eight) in spread.iter_mut().zip(words.as_chunks::<EIGHT>().0) {
            unsafe {
                let first = _mm256_castsi256_ps(Register::load(eight.as_ptr()).0);
                let second = _mm256_castsi256_ps(Register::load(eight[4..].as_ptr()).0);
                let low = _mm256_castps_si256(_mm256_shuffle_ps::<0b10_00_10_00>(first, second));
                let high = _mm256_castps_si256(_mm256_shuffle_ps::<0b11_01_11_01>(first, second));
                let flags = rotated(low, rotations[0]).or(rotated(high, rotations[1]));
                *spread = [Register(low), Register(high), flags];
            }
        }
        spread
    }

    #[inline(always)]
    unsafe fn pick(spread: &Self::Spread, flag: usize, bits: u64, mut to: *mut u64) -> usize {
        let first = to;
        unsafe {
            let (to_the_top, bits) =
                (Register::splat(31 - flag as u32), _mm256_set1_epi64x(bits as i64));
            for [low, high, flags] in spread {
                let flagged = _mm256_castsi256_ps(_mm256_sllv_epi32(flags.0, to_the_top.0));
                let flagged = _mm256_movemask_ps(flagged) as usize;
                let lanes = Register::load(UNFLAGGED.as_ptr().add(flagged)).0;
                let low = _mm256_permutevar8x32_epi32(low.0, lanes);
                let high = _mm256_permutevar8x32_epi32(high.0, lanes);
                Register(_mm256_or_si256(_mm256_unpacklo_epi32(low, high), bits)).store(to);
                Register(_mm256_or_si256(_mm256_unpackhi_epi32(low, high), bits)).store(to.add(4));
                to = to.add(EIGHT - flagged.count_ones() as usize);
            }
            to.offset_from_unsigned(first)
        }
    }
}
