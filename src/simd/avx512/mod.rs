//! The AVX-512 back end. It needs only F and BW, which every AVX-512 server has. The operations of
//! [`popcount`] also need VL, VPOPCNTDQ, VBMI, VBMI2 and GFNI.

// Every intrinsic here is sound for one reason: `Register` is reachable only through `run` and
// `run_popcount`, whose callers have checked the CPU, and only the second offers it as a `Popcount`.
// Callers of the unsafe methods vouch for their pointers.
#![allow(clippy::undocumented_unsafe_blocks)]

mod popcount;

use std::arch::x86_64::*;

use super::traits::{binary_ops, nibble_counts};
use super::{Bits, ByEights, Counting, EIGHT, Isa, PopcountRoutine, Routine, Vector};

pub(super) fn detected() -> bool {
    super::avx2::detected()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
}

pub(super) fn has_popcount() -> bool {
    is_x86_feature_detected!("avx512vpopcntdq")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("gfni")
}

#[target_feature(enable = "avx512f,avx512bw,avx2,bmi1,bmi2,popcnt")]
pub(super) fn run<R: Routine>(routine: R) -> R::Output {
    const { assert!(super::traits::fits_a_line::<Register>()) };
    routine.run::<Register>()
}

#[target_feature(enable = "avx512f,avx512bw,avx2,bmi1,bmi2,popcnt")]
#[target_feature(enable = "avx512vpopcntdq,avx512vl,avx512vbmi,avx512vbmi2,gfni")]
pub(super) fn run_popcount<R: PopcountRoutine>(routine: R) -> R::Output {
    routine.run::<Register>()
}

#[derive(Clone, Copy)]
struct Register(__m512i);

impl Isa for Register {
    type Vector = Self;
    type Wide = Self;
}

impl Bits for Register {
    const BYTES: usize = 64;

    binary_ops! {
        and => _mm512_and_si512,
        or => _mm512_or_si512,
        xor => _mm512_xor_si512,
        wrapping_add => _mm512_add_epi32,
        saturating_add_u16 => _mm512_adds_epu16,
    }

    #[inline(always)]
    unsafe fn load<T>(from: *const T) -> Self {
        Self(unsafe { _mm512_loadu_si512(from.cast()) })
    }

    #[inline(always)]
    unsafe fn store<T>(self, to: *mut T) {
        unsafe { _mm512_storeu_si512(to.cast(), self.0) }
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(unsafe { _mm512_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn shl(self, by: u32) -> Self {
        Self(unsafe { _mm512_sllv_epi32(self.0, Self::splat(by).0) })
    }

    #[inline(always)]
    fn shr(self, by: u32) -> Self {
        Self(unsafe { _mm512_srlv_epi32(self.0, Self::splat(by).0) })
    }

    #[inline(always)]
    fn add_bits(self, b: Self, c: Self) -> (Self, Self) {
        let (a, b, c) = (self.0, b.0, c.0);
        unsafe {
            (
                Self(_mm512_ternarylogic_epi32::<0x96>(a, b, c)),
                Self(_mm512_ternarylogic_epi32::<0xe8>(a, b, c)),
            )
        }
    }

    #[inline(always)]
    fn interleave(self, other: Self, width: u32, mask: u32) -> (Self, Self) {
        /// The first operand where the third has a one, and the second elsewhere.
        const SELECT: i32 = 0xe4;
        let mask = Self::splat(mask).0;
        unsafe {
            (
                Self(_mm512_ternarylogic_epi32::<SELECT>(self.0, other.shl(width).0, mask)),
                Self(_mm512_ternarylogic_epi32::<SELECT>(self.shr(width).0, other.0, mask)),
            )
        }
    }

    #[inline(always)]
    fn count_ones_u4<const WEIGHT: u8>(self) -> [Self; 2] {
        let nibble = Self::splat(0x0f0f_0f0f);
        let (low, high) = (self.and(nibble), self.shr(4).and(nibble));
        unsafe {
            let counts = Self::load(&const { [nibble_counts(WEIGHT); 4] }).0;
            [Self(_mm512_shuffle_epi8(counts, low.0)), Self(_mm512_shuffle_epi8(counts, high.0))]
        }
    }

    #[inline(always)]
    fn widen_u8(self) -> [Self; 2] {
        [self.and(Self::splat(0x00ff_00ff)), Self(unsafe { _mm512_srli_epi16::<8>(self.0) })]
    }

    #[inline(always)]
    fn widening_mul_u16(self, other: Self) -> [Self; 2] {
        unsafe {
            [Self(_mm512_mullo_epi16(self.0, other.0)), Self(_mm512_mulhi_epu16(self.0, other.0))]
        }
    }

    #[inline(always)]
    fn nonzero_u32(self) -> u32 {
        unsafe { _mm512_test_epi32_mask(self.0, self.0).into() }
    }
}

impl Vector for Register {
    type Packing = __mmask16;

    binary_ops! {
        wrapping_sub => _mm512_sub_epi32,
        wrapping_mul => _mm512_mullo_epi32,
        min => _mm512_min_epu32,
    }

    #[inline(always)]
    fn bit_of_number(self) -> Self {
        Self(unsafe { _mm512_sllv_epi32(Self::splat(1).0, self.0) })
    }

    #[inline(always)]
    fn bit_number(self) -> Self {
        // A power of two converts to a float exactly, and its exponent is then 127 more.
        let float = Self(unsafe { _mm512_castps_si512(_mm512_cvtepu32_ps(self.0)) });
        float.shr(23).wrapping_sub(Self::splat(127))
    }

    #[inline(always)]
    fn packing(lanes: u32) -> __mmask16 {
        lanes as __mmask16
    }

    #[inline(always)]
    unsafe fn store_packed(self, packing: __mmask16, to: *mut u32) {
        // In a register first: the form that compresses straight to memory is very slow on Zen 4.
        unsafe { Self(_mm512_mask_compress_epi32(self.0, packing, self.0)).store(to) }
    }

    #[inline(always)]
    fn zip_u8(self, other: Self) -> [Self; 2] {
        unsafe {
            [
                Self(_mm512_unpacklo_epi8(self.0, other.0)),
                Self(_mm512_unpackhi_epi8(self.0, other.0)),
            ]
        }
    }

    #[inline(always)]
    fn zip_u16(self, other: Self) -> [Self; 2] {
        unsafe {
            [
                Self(_mm512_unpacklo_epi16(self.0, other.0)),
                Self(_mm512_unpackhi_epi16(self.0, other.0)),
            ]
        }
    }

    #[inline(always)]
    unsafe fn load_strided(from: *const u16, stride: usize) -> Self {
        unsafe {
            let low = _mm256_loadu2_m128i(from.add(stride).cast(), from.cast());
            let high =
                _mm256_loadu2_m128i(from.add(3 * stride).cast(), from.add(2 * stride).cast());
            Self(_mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high))
        }
    }
}

impl Register {
    /// The partial counts in each 64 bits, added up. They are below 2^15.
    #[inline(always)]
    fn by_words(self) -> __m512i {
        unsafe { _mm512_sad_epu8(self.0, _mm512_setzero_si512()) }
    }

    /// Each 128 bits has its own sums of four vectors.
    #[inline(always)]
    fn totals_of_four(counts: &[Self]) -> __m512i {
        unsafe {
            let first = _mm512_packus_epi32(counts[0].by_words(), counts[1].by_words());
            let second = _mm512_packus_epi32(counts[2].by_words(), counts[3].by_words());
            _mm512_madd_epi16(_mm512_packus_epi32(first, second), _mm512_set1_epi16(1))
        }
    }
}

impl Counting for Register {
    type Picker = ByEights<Self>;

    const BITS_IN_A_BYTE: usize = 4;

    #[inline(always)]
    fn count_ones(self) -> Self {
        unsafe { Self(_mm512_shuffle_epi8(Self::load(&const { [nibble_counts(1); 4] }).0, self.0)) }
    }

    #[inline(always)]
    fn totals(counts: &[Self; EIGHT]) -> [u32; EIGHT] {
        let (first, second) =
            (Self::totals_of_four(&counts[..4]), Self::totals_of_four(&counts[4..]));
        unsafe {
            // These take 128 bits from each in turn: first from their low halves, then from the high.
            let low = _mm512_permutex2var_epi64(
                first,
                _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11),
                second,
            );
            let high = _mm512_permutex2var_epi64(
                first,
                _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15),
                second,
            );
            let sums = _mm512_add_epi32(low, high);
            std::mem::transmute(_mm256_add_epi32(
                _mm512_castsi512_si256(sums),
                _mm512_extracti64x4_epi64::<1>(sums),
            ))
        }
    }

    #[inline(always)]
    unsafe fn compress_disjoint(words: &[u64; EIGHT], bits: u64, to: *mut u64) -> usize {
        unsafe {
            let (words, bits) = (Self::load(words).0, _mm512_set1_epi64(bits as i64));
            let chosen = _mm512_testn_epi64_mask(words, bits);
            let added = _mm512_or_si512(words, bits);
            Self(_mm512_mask_compress_epi64(added, chosen, added)).store(to);
            chosen.count_ones() as usize
        }
    }
}
