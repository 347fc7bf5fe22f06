//! The operations of [`Popcount`], for Ice Lake, Zen 4 and later.

use std::arch::x86_64::*;

use super::Register;
use crate::simd::{Bits, EIGHT, MAX_LANES, PARCEL, Picking, Popcount, Vector};

impl Register {
    /// Transposes eight words. Each byte then says which of them have some bit. Each 128 bits are for
    /// one byte of their low halves, and then the same byte of their high ones.
    #[inline(always)]
    fn transpose_eight(words: &[u64; EIGHT]) -> Self {
        const BY_BYTE: [u8; 64] = {
            let (mut sources, mut place) = ([0; 64], 0);
            while place < 64 {
                // GFNI reads the rows of a matrix from its last byte to its first.
                let (byte, word) = (place / 16 + place / 8 % 2 * 4, 7 - place % 8);
                sources[place] = (8 * word + byte) as u8;
                place += 1;
            }
            sources
        };
        unsafe {
            let by_byte = _mm512_permutexvar_epi8(Self::load(&BY_BYTE).0, Self::load(words).0);
            let each_bit = _mm512_set1_epi64(i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]));
            Self(_mm512_gf2p8affine_epi64_epi8::<0>(each_bit, by_byte))
        }
    }
}

/// A parcel's words, in an order of its own, numbered through two vectors.
pub(super) struct Spread {
    low_halves: [__m512i; 2],
    high_halves: [__m512i; 2],
    /// Their low 16 flags, and their high ones. Lane i has those of words i and i + 16.
    flags: [__m512i; 2],
}

impl Spread {
    /// Stores the sixteen words whose numbers are the bytes from `FIRST` on, with `bits` added.
    #[inline(always)]
    unsafe fn store_sixteen<const FIRST: usize>(&self, numbers: __m512i, bits: u64, to: *mut u64) {
        // Of each four lanes, the first two go to the first eight words, and the others to the rest.
        let byte_of_lane = const {
            let (mut bytes, mut lane) = ([0; MAX_LANES], 0);
            while lane < MAX_LANES {
                bytes[lane] = (FIRST + lane / 4 * 2 + lane % 2 + lane / 2 % 2 * EIGHT) as u32;
                lane += 1;
            }
            bytes
        };
        unsafe {
            let numbers = _mm512_permutexvar_epi8(Register::load(&byte_of_lane).0, numbers);
            let low = _mm512_permutex2var_epi32(self.low_halves[0], numbers, self.low_halves[1]);
            let high = _mm512_permutex2var_epi32(self.high_halves[0], numbers, self.high_halves[1]);
            let bits = Register(_mm512_set1_epi64(bits as i64));
            let to = to.add(FIRST);
            Register(_mm512_unpacklo_epi32(low, high)).or(bits).store(to);
            Register(_mm512_unpackhi_epi32(low, high)).or(bits).store(to.add(EIGHT));
        }
    }
}

/// Compresses the numbers of a parcel's words, and shuffles by those.
pub(super) struct ByNumbers;

impl Picking for ByNumbers {
    type Spread = Spread;

    #[inline(always)]
    fn spread(words: &[u64; PARCEL], rotations: [u32; 2]) -> Spread {
        unsafe {
            let [mut low_halves, mut high_halves, mut flags] = [[_mm512_setzero_si512(); 2]; 3];
            for sixteen in 0..2 {
                let from = words.as_ptr().add(MAX_LANES * sixteen);
                let first = _mm512_castsi512_ps(Register::load(from).0);
                let second = _mm512_castsi512_ps(Register::load(from.add(EIGHT)).0);
                let low = _mm512_castps_si512(_mm512_shuffle_ps::<0b10_00_10_00>(first, second));
                let high = _mm512_castps_si512(_mm512_shuffle_ps::<0b11_01_11_01>(first, second));
                (low_halves[sixteen], high_halves[sixteen]) = (low, high);
                flags[sixteen] = _mm512_or_si512(
                    _mm512_rorv_epi32(low, Register::splat(rotations[0]).0),
                    _mm512_rorv_epi32(high, Register::splat(rotations[1]).0),
                );
            }
            let (low, high) = Register(flags[0]).interleave(Register(flags[1]), 16, 0xffff);
            Spread { low_halves, high_halves, flags: [low.0, high.0] }
        }
    }

    #[inline(always)]
    unsafe fn pick(spread: &Spread, flag: usize, bits: u64, to: *mut u64) -> usize {
        /// The word that each 16 bits of the flags are for.
        const NUMBERS: [u8; PARCEL] = {
            let (mut numbers, mut place) = ([0; PARCEL], 0);
            while place < PARCEL {
                numbers[place] = (place / 2 + place % 2 * 16) as u8;
                place += 1;
            }
            numbers
        };
        /// Each flag, in both halves of a lane. A load is cheaper than a shift and a broadcast.
        const FLAGS: [u32; 32] = {
            let (mut flags, mut flag) = ([0; 32], 0);
            while flag < 32 {
                flags[flag] = 0x0001_0001 << (flag % 16);
                flag += 1;
            }
            flags
        };
        unsafe {
            let wanted = Register::splat(FLAGS[flag % 32]).0;
            let chosen = _mm512_testn_epi16_mask(spread.flags[flag / 16 % 2], wanted);
            let numbers = _mm256_loadu_epi8(NUMBERS.as_ptr().cast());
            let numbers =
                _mm512_castsi256_si512(_mm256_mask_compress_epi8(numbers, chosen, numbers));
            let kept = chosen.count_ones() as usize;
            spread.store_sixteen::<0>(numbers, bits, to);
            if kept > MAX_LANES {
                spread.store_sixteen::<MAX_LANES>(numbers, bits, to);
            }
            kept
        }
    }
}

impl Popcount for Register {
    type Picker = ByNumbers;

    #[inline(always)]
    fn count_ones_u32(self) -> Self {
        Self(unsafe { _mm512_popcnt_epi32(self.0) })
    }

    #[inline(always)]
    fn transpose(words: &[u64; PARCEL]) -> [[Self; 2]; 2] {
        let (eights, _) = words.as_chunks();
        let first = Self::transpose_eight(&eights[0]).zip_u8(Self::transpose_eight(&eights[1]));
        let second = Self::transpose_eight(&eights[2]).zip_u8(Self::transpose_eight(&eights[3]));
        [first[0].zip_u16(second[0]), first[1].zip_u16(second[1])]
    }

    #[inline(always)]
    fn look_up(self, table: [Self; 2]) -> Self {
        Self(unsafe { _mm512_permutex2var_epi32(table[0].0, self.0, table[1].0) })
    }

    #[inline(always)]
    fn look_up_in_one(self, table: Self) -> Self {
        Self(unsafe { _mm512_permutexvar_epi32(self.0, table.0) })
    }

    #[inline(always)]
    fn add_to(self, chosen: u16, sums: &mut [u32; MAX_LANES]) {
        unsafe {
            let old = Self::load(sums).0;
            Self(_mm512_mask_add_epi32(old, chosen, old, self.0)).store(sums);
        }
    }

    #[inline(always)]
    fn add_halves_to(self, chosen: u8, sums: &mut [u32; EIGHT]) {
        unsafe {
            let swapped = _mm512_shuffle_i64x2::<0b01_00_11_10>(self.0, self.0);
            let both = _mm512_maskz_add_epi32(chosen.into(), self.0, swapped);
            let sums = sums.as_mut_ptr().cast();
            let new = _mm256_add_epi32(_mm256_loadu_si256(sums), _mm512_castsi512_si256(both));
            _mm256_storeu_si256(sums, new);
        }
    }
}
