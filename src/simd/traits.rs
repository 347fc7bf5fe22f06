//! What a back end supplies, and what a routine may use.

use bytemuck::{Pod, Zeroable};

use super::Counting;

/// The most 32-bit lanes in any [`Vector`]: the slack that a packed store needs after a list.
pub(crate) const MAX_LANES: usize = 16;

/// A de Bruijn sequence: times a single bit, its top five bits differ for each bit.
const DE_BRUIJN: u32 = 0x077c_b531;

/// See [`Vector::bit_code`].
pub(crate) const BIT_OF_CODE: [u8; 32] = {
    let (mut bits, mut bit) = ([0; 32], 0);
    while bit < 32 {
        bits[(DE_BRUIJN << bit >> 27) as usize] = bit;
        bit += 1;
    }
    bits
};

/// One cache line of memory, the size of an [`Isa::Wide`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line(pub [u64; 8]);

impl Line {
    pub const ZERO: Line = Line([0; 8]);
    pub const ONES: Line = Line([!0; 8]);

    #[inline(always)]
    pub fn get<I: Isa>(&self) -> I::Wide {
        const { assert!(fits_a_line::<I>()) };
        // SAFETY: the two are equally long.
        unsafe { I::Wide::load(self) }
    }

    #[inline(always)]
    pub fn set<I: Isa>(&mut self, bits: I::Wide) {
        const { assert!(fits_a_line::<I>()) };
        // SAFETY: the two are equally long.
        unsafe { bits.store(self) }
    }
}

/// What every routine assumes of a back end. It is checked as each is compiled.
pub(super) const fn fits_a_line<I: Isa>() -> bool {
    let lanes = I::Vector::LANES;
    I::Wide::BYTES == size_of::<Line>()
        && 4 * MAX_LANES == size_of::<Line>()
        && lanes >= 4
        && MAX_LANES.is_multiple_of(lanes)
}

/// A vector algorithm. Mark `run` and all that it calls `#[inline(always)]`, and keep vector
/// operations out of closures: only inlined code is compiled with the back end's instructions.
pub(crate) trait Routine {
    type Output;
    fn run<I: Isa>(self) -> Self::Output;
}

/// An instruction set.
pub(crate) trait Isa {
    /// One register.
    type Vector: Counting;
    /// 512 bits on every back end, so that data is laid out the same for all.
    type Wide: Bits;
}

/// Operations on a string of bits, bytes or 16-bit lanes.
pub(crate) trait Bits: Copy {
    const BYTES: usize;

    /// # Safety
    /// `from` must be valid for reading `BYTES` bytes. It need not be aligned.
    unsafe fn load<T>(from: *const T) -> Self;
    /// # Safety
    /// `to` must be valid for writing `BYTES` bytes. It need not be aligned.
    unsafe fn store<T>(self, to: *mut T);

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// `self & !other`.
    fn without(self, other: Self) -> Self;

    /// The same in each 32-bit lane.
    fn splat(value: u32) -> Self;
    /// Shifts 32-bit lanes. `by` is below 32, and should be a constant.
    fn shl(self, by: u32) -> Self;
    /// Shifts 32-bit lanes. `by` is below 32, and should be a constant.
    fn shr(self, by: u32) -> Self;

    /// The set bits of each byte's low nibble, and of its high one, times `WEIGHT`, which is at most 16.
    fn count_ones_u4<const WEIGHT: u8>(self) -> [Self; 2];
    /// The even bytes and the odd bytes, each as 16-bit lanes.
    fn widen_u8(self) -> [Self; 2];
    fn saturating_add_u16(self, other: Self) -> Self;
    /// Multiplies 16-bit lanes. Gives the low halves of the products, and the high ones.
    fn widening_mul_u16(self, other: Self) -> [Self; 2];
    /// Adds 32-bit lanes. That also adds narrower ones, if no sum of theirs overflows.
    fn wrapping_add(self, other: Self) -> Self;
    /// Bit i tells whether 32-bit lane i is not zero.
    fn nonzero_u32(self) -> u32;

    /// Adds three bits in each position, giving the ones and the twos.
    #[inline(always)]
    fn add_bits(self, b: Self, c: Self) -> (Self, Self) {
        let odd = b.xor(c);
        (odd.xor(self), b.and(c).or(odd.and(self)))
    }

    /// Cuts both into fields of `width` bits, of which `mask` takes the even ones. Swaps the odd
    /// fields of `self` with the even ones of `other`.
    #[inline(always)]
    fn interleave(self, other: Self, width: u32, mask: u32) -> (Self, Self) {
        let differing = self.shr(width).xor(other).and(Self::splat(mask));
        (self.xor(differing.shl(width)), other.xor(differing))
    }

    /// Zero when no bit is set, and anything else otherwise: whatever is quickest to store.
    #[inline(always)]
    fn verdict(self) -> u16 {
        self.nonzero_u32() as u16
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.nonzero_u32() != 0
    }
}

/// Further operations on one register. Lanes are 32 bits wide unless the name says otherwise.
pub(crate) trait Vector: Bits {
    const LANES: usize = Self::BYTES / 4;
    /// A choice of lanes, prepared for [`Vector::store_packed`].
    type Packing: Copy;

    fn wrapping_sub(self, other: Self) -> Self;
    fn wrapping_mul(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;

    /// For lanes of one set bit, its position. Other lanes are unspecified.
    fn bit_number(self) -> Self;

    /// For lanes below 32, that bit alone. Other lanes are unspecified.
    fn bit_of_number(self) -> Self;

    /// Chooses the lanes whose bits are set. Bits past the last lane are ignored.
    fn packing(lanes: u32) -> Self::Packing;
    /// Stores the chosen lanes side by side, in order. What follows them is unspecified.
    ///
    /// # Safety
    /// `to` must be valid for writing a whole vector.
    unsafe fn store_packed(self, packing: Self::Packing, to: *mut u32);

    /// The numbers of the chosen lanes side by side, in order. What follows them is unspecified.
    #[inline(always)]
    fn chosen_lanes(packing: Self::Packing) -> Self {
        const NUMBERS: [u32; MAX_LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let mut chosen = [0; MAX_LANES];
        // SAFETY: both arrays hold a whole vector.
        unsafe {
            Self::load(&NUMBERS).store_packed(packing, chosen.as_mut_ptr());
            Self::load(&chosen)
        }
    }

    /// Within each 128 bits, interleaves the bytes of the low halves, and of the high ones.
    fn zip_u8(self, other: Self) -> [Self; 2];
    /// Within each 128 bits, interleaves the 16-bit lanes of the low halves, and of the high ones.
    fn zip_u16(self, other: Self) -> [Self; 2];
    /// Loads each 128 bits from `stride` elements after the last.
    ///
    /// # Safety
    /// Each of those `BYTES / 16` places must be valid for reading 16 bytes.
    unsafe fn load_strided(from: *const u16, stride: usize) -> Self;

    /// The lowest set bit of each lane, alone.
    #[inline(always)]
    fn lowest_bit(self) -> Self {
        self.and(Self::splat(0).wrapping_sub(self))
    }

    /// For lanes of one set bit, a number below 32 that [`BIT_OF_CODE`] turns into its position.
    #[inline(always)]
    fn bit_code(self) -> Self {
        self.wrapping_mul(Self::splat(DE_BRUIJN)).shr(27)
    }

    /// Within each 128 bits, transposes the 16 × 16 matrix of bytes.
    #[inline(always)]
    fn transpose_u8(rows: [Self; 16]) -> [Self; 16] {
        zip_halves(zip_halves(zip_halves(zip_halves(rows))))
    }

    /// Within each 128 bits, transposes the 8 × 8 matrix of 16-bit lanes.
    #[inline(always)]
    fn transpose_u16(mut rows: [Self; 8]) -> [Self; 8] {
        for _ in 0..3 {
            let old = rows;
            for i in 0..4 {
                [rows[2 * i], rows[2 * i + 1]] = old[i].zip_u16(old[i + 4]);
            }
        }
        rows
    }
}

/// One step of [`Vector::transpose_u8`]. A loop would keep the rows in memory.
#[inline(always)]
fn zip_halves<V: Vector>(rows: [V; 16]) -> [V; 16] {
    let [a, b] = rows[0].zip_u8(rows[8]);
    let [c, d] = rows[1].zip_u8(rows[9]);
    let [e, f] = rows[2].zip_u8(rows[10]);
    let [g, h] = rows[3].zip_u8(rows[11]);
    let [i, j] = rows[4].zip_u8(rows[12]);
    let [k, l] = rows[5].zip_u8(rows[13]);
    let [m, n] = rows[6].zip_u8(rows[14]);
    let [o, p] = rows[7].zip_u8(rows[15]);
    [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p]
}

/// Defines two-operand methods of a register's wrapper, each as one intrinsic.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! binary_ops {
    ($($method:ident => $intrinsic:ident),* $(,)?) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            // SAFETY: the type is reachable only on a CPU that has the instruction.
            Self(unsafe { $intrinsic(self.0, other.0) })
        }
    )*};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) use binary_ops;

/// The set bits of each number below 16, times `weight`.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) const fn nibble_counts(weight: u8) -> [u8; 16] {
    let mut counts = [0; 16];
    let mut nibble = 0;
    while nibble < 16 {
        counts[nibble] = nibble.count_ones() as u8 * weight;
        nibble += 1;
    }
    counts
}
