//! The NEON back end.

// Every intrinsic here is sound for one reason: `Register` is reachable only through `run`, whose
// caller has checked the CPU. Callers of the unsafe methods vouch for their pointers.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::arch::aarch64::*;

use super::pair::Pair;
use super::traits::{binary_ops, nibble_counts};
use super::{Bits, ByEights, Counting, EIGHT, Isa, Routine, Vector};

pub(super) fn detected() -> bool {
    std::arch::is_aarch64_feature_detected!("neon")
}

#[target_feature(enable = "neon")]
pub(super) fn run<R: Routine>(routine: R) -> R::Output {
    const { assert!(super::traits::fits_a_line::<Register>()) };
    routine.run::<Register>()
}

#[derive(Clone, Copy)]
struct Register(uint32x4_t);

impl Isa for Register {
    type Vector = Register;
    type Wide = Pair<Pair<Register>>;
}

/// For each choice of lanes, the numbers of their bytes in order.
static PACKINGS: [[u32; 4]; 16] = {
    let mut table = [[0; 4]; 16];
    let mut choice = 0;
    while choice < 16 {
        let (mut rest, mut place) = (choice, 0);
        while rest != 0 {
            table[choice][place] = 0x0302_0100 + 0x0404_0404 * rest.trailing_zeros();
            rest &= rest - 1;
            place += 1;
        }
        choice += 1;
    }
    table
};

impl Register {
    #[inline(always)]
    fn bytes(self) -> uint8x16_t {
        unsafe { vreinterpretq_u8_u32(self.0) }
    }

    #[inline(always)]
    fn halves(self) -> uint16x8_t {
        unsafe { vreinterpretq_u16_u32(self.0) }
    }

    #[inline(always)]
    fn from_bytes(bytes: uint8x16_t) -> Self {
        Self(unsafe { vreinterpretq_u32_u8(bytes) })
    }

    #[inline(always)]
    fn from_halves(halves: uint16x8_t) -> Self {
        Self(unsafe { vreinterpretq_u32_u16(halves) })
    }
}

impl Bits for Register {
    const BYTES: usize = 16;

    binary_ops! {
        and => vandq_u32,
        or => vorrq_u32,
        xor => veorq_u32,
        without => vbicq_u32,
        wrapping_add => vaddq_u32,
    }

    #[inline(always)]
    unsafe fn load<T>(from: *const T) -> Self {
        Self::from_bytes(unsafe { vld1q_u8(from.cast()) })
    }

    #[inline(always)]
    unsafe fn store<T>(self, to: *mut T) {
        unsafe { vst1q_u8(to.cast(), self.bytes()) }
    }

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(unsafe { vdupq_n_u32(value) })
    }

    #[inline(always)]
    fn shl(self, by: u32) -> Self {
        Self(unsafe { vshlq_u32(self.0, vdupq_n_s32(by as i32)) })
    }

    #[inline(always)]
    fn shr(self, by: u32) -> Self {
        Self(unsafe { vshlq_u32(self.0, vdupq_n_s32(-(by as i32))) })
    }

    #[inline(always)]
    fn count_ones_u4<const WEIGHT: u8>(self) -> [Self; 2] {
        unsafe {
            let (low, high) =
                (self.and(Self::splat(0x0f0f_0f0f)).bytes(), vshrq_n_u8::<4>(self.bytes()));
            let counts = Self::load(&const { nibble_counts(WEIGHT) }).bytes();
            [Self::from_bytes(vqtbl1q_u8(counts, low)), Self::from_bytes(vqtbl1q_u8(counts, high))]
        }
    }

    #[inline(always)]
    fn widen_u8(self) -> [Self; 2] {
        [
            self.and(Self::splat(0x00ff_00ff)),
            Self::from_halves(unsafe { vshrq_n_u16::<8>(self.halves()) }),
        ]
    }

    #[inline(always)]
    fn saturating_add_u16(self, other: Self) -> Self {
        Self::from_halves(unsafe { vqaddq_u16(self.halves(), other.halves()) })
    }

    #[inline(always)]
    fn widening_mul_u16(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.halves(), other.halves());
        unsafe {
            let first = Self(vmull_u16(vget_low_u16(a), vget_low_u16(b))).halves();
            let last = Self(vmull_high_u16(a, b)).halves();
            [Self::from_halves(vuzp1q_u16(first, last)), Self::from_halves(vuzp2q_u16(first, last))]
        }
    }

    #[inline(always)]
    fn nonzero_u32(self) -> u32 {
        unsafe { vaddvq_u32(vandq_u32(vtstq_u32(self.0, self.0), Self::load(&[1u32, 2, 4, 8]).0)) }
    }
}

impl Vector for Register {
    type Packing = Register;

    binary_ops! {
        wrapping_sub => vsubq_u32,
        wrapping_mul => vmulq_u32,
        min => vminq_u32,
    }

    #[inline(always)]
    fn bit_of_number(self) -> Self {
        Self(unsafe { vshlq_u32(vdupq_n_u32(1), vreinterpretq_s32_u32(self.0)) })
    }

    #[inline(always)]
    fn bit_number(self) -> Self {
        Self::splat(31).wrapping_sub(Self(unsafe { vclzq_u32(self.0) }))
    }

    #[inline(always)]
    fn packing(lanes: u32) -> Register {
        unsafe { Self::load(&PACKINGS[lanes as usize & 0xf]) }
    }

    #[inline(always)]
    unsafe fn store_packed(self, packing: Register, to: *mut u32) {
        unsafe { Self::from_bytes(vqtbl1q_u8(self.bytes(), packing.bytes())).store(to) }
    }

    #[inline(always)]
    fn zip_u8(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.bytes(), other.bytes());
        unsafe { [Self::from_bytes(vzip1q_u8(a, b)), Self::from_bytes(vzip2q_u8(a, b))] }
    }

    #[inline(always)]
    fn zip_u16(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.halves(), other.halves());
        unsafe { [Self::from_halves(vzip1q_u16(a, b)), Self::from_halves(vzip2q_u16(a, b))] }
    }

    #[inline(always)]
    unsafe fn load_strided(from: *const u16, _stride: usize) -> Self {
        unsafe { Self::load(from) }
    }
}

impl Counting for Register {
    type Picker = ByEights<Self>;

    const BITS_IN_A_BYTE: usize = 8;

    #[inline(always)]
    fn count_ones(self) -> Self {
        Self::from_bytes(unsafe { vcntq_u8(self.bytes()) })
    }

    #[inline(always)]
    fn totals(counts: &[Self; EIGHT]) -> [u32; EIGHT] {
        let mut totals = [0; EIGHT];
        for (total, counts) in totals.iter_mut().zip(counts) {
            *total = unsafe { vaddlvq_u8(counts.bytes()) }.into();
        }
        totals
    }
}
