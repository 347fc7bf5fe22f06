//! Lane operations and CPU detection.
//!
//! A vector algorithm is written once, as a [`Routine`] that is generic over an [`Isa`]. A back end
//! supplies only the lane operations of [`Bits`], [`Vector`] and [`Counting`]. Some CPUs add those of
//! [`Popcount`].
//!
//! Those operations are safe to call because the back ends' types are private to this module. The
//! only way to reach one is through a [`Backend`], which exists only for a CPU that has it.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod counting;
#[cfg(target_arch = "aarch64")]
mod neon;
mod pair;
mod picking;
mod popcount;
mod portable;
mod self_check;
mod traits;

use std::fmt;
use std::sync::OnceLock;

pub(crate) use counting::{Counting, EIGHT};
use picking::ByEights;
pub(crate) use picking::{PARCEL, Picking};
pub(crate) use popcount::{Popcount, PopcountRoutine, lane_of_bit};
pub(crate) use traits::{BIT_OF_CODE, Bits, Isa, Line, MAX_LANES, Routine, Vector};

use crate::{Error, Result};

#[cfg(target_endian = "big")]
compile_error!("the kernels read the same memory as bytes and as words, in little-endian order");

/// Asks for some memory to be brought into the cache. Any address is allowed.
///
/// This asks for the first level. A Zen 5 drops requests for the second when many come at once.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every 64-bit Arm CPU has the instruction, and it never faults.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    _ = address;
}

/// A set of vector instructions to count with. The choice never changes a count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simd {
    /// The widest one that this CPU has and that passes a self-check.
    #[default]
    Auto,
    /// Plain Rust, for any CPU.
    Portable,
    /// x86-64 with AVX2, BMI1, BMI2 and POPCNT.
    Avx2,
    /// x86-64 with AVX-512 F and BW. It also uses the later additions of Ice Lake and Zen 4 where it finds them.
    Avx512,
    /// 64-bit Arm.
    Neon,
}

impl Simd {
    /// Each back end and its name.
    pub const NAMES: &[(Simd, &str)] = &[
        (Simd::Auto, "auto"),
        (Simd::Portable, "portable"),
        (Simd::Avx2, "avx2"),
        (Simd::Avx512, "avx512"),
        (Simd::Neon, "neon"),
    ];

    /// The back ends that this CPU can run, narrowest first.
    ///
    /// ```
    /// assert_eq!(queens::Simd::available()[0], queens::Simd::Portable);
    /// ```
    pub fn available() -> Vec<Simd> {
        [Simd::Portable, Simd::Neon, Simd::Avx2, Simd::Avx512]
            .into_iter()
            .filter(|&simd| Backend::detect(simd).is_some())
            .collect()
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(crate::names::name_of(Simd::NAMES, *self))
    }
}

/// Reads a back end's name, as it is displayed.
impl std::str::FromStr for Simd {
    type Err = Error;

    fn from_str(name: &str) -> Result<Simd> {
        crate::names::parse(Simd::NAMES, name)
    }
}

/// Proof that this CPU can run a back end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Backend(Kind);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Portable,
    /// The portable back end at the width of AVX-512, which few emulators run.
    #[cfg(test)]
    PortableWide,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512 {
        has_popcount: bool,
    },
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Backend {
    pub const PORTABLE: Backend = Backend(Kind::Portable);

    pub fn new(simd: Simd) -> Result<Backend> {
        Backend::detect(simd).ok_or(Error::SimdUnavailable(simd))
    }

    fn detect(simd: Simd) -> Option<Backend> {
        match simd {
            Simd::Auto => Some(Backend::best()),
            Simd::Portable => Some(Backend::PORTABLE),
            #[cfg(target_arch = "x86_64")]
            Simd::Avx2 if avx2::detected() => Some(Backend(Kind::Avx2)),
            #[cfg(target_arch = "x86_64")]
            Simd::Avx512 if avx512::detected() => {
                Some(Backend(Kind::Avx512 { has_popcount: avx512::has_popcount() }))
            }
            #[cfg(target_arch = "aarch64")]
            Simd::Neon if neon::detected() => Some(Backend(Kind::Neon)),
            _ => None,
        }
    }

    fn best() -> Backend {
        static BEST: OnceLock<Backend> = OnceLock::new();
        *BEST.get_or_init(|| {
            [Simd::Avx512, Simd::Avx2, Simd::Neon]
                .into_iter()
                .filter_map(Backend::detect)
                .find(|&backend| self_check::passes(backend))
                .unwrap_or(Backend::PORTABLE)
        })
    }

    pub fn simd(self) -> Simd {
        match self.0 {
            Kind::Portable => Simd::Portable,
            #[cfg(test)]
            Kind::PortableWide => Simd::Portable,
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => Simd::Avx2,
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 { .. } => Simd::Avx512,
            #[cfg(target_arch = "aarch64")]
            Kind::Neon => Simd::Neon,
        }
    }

    /// Runs `routine`, compiled for this back end.
    #[inline]
    pub fn run<R: Routine>(self, routine: R) -> R::Output {
        match self.0 {
            Kind::Portable => portable::run::<R, 4>(routine),
            #[cfg(test)]
            Kind::PortableWide => portable::run::<R, 16>(routine),
            // SAFETY: `detect` makes this kind only after finding its CPU features.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { avx2::run(routine) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 { .. } => unsafe { avx512::run(routine) },
            // SAFETY: as above.
            #[cfg(target_arch = "aarch64")]
            Kind::Neon => unsafe { neon::run(routine) },
        }
    }

    /// Whether it runs a [`PopcountRoutine`] quickly. The tests' wide back end claims to, so that any
    /// CPU can test those.
    pub fn has_popcount(self) -> bool {
        match self.0 {
            #[cfg(test)]
            Kind::PortableWide => true,
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 { has_popcount } => has_popcount,
            _ => false,
        }
    }

    /// Runs `routine`, in plain Rust if the back end has nothing better.
    #[inline]
    pub fn run_popcount<R: PopcountRoutine>(self, routine: R) -> R::Output {
        match self.0 {
            // SAFETY: `detect` makes this kind only after finding its CPU features.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 { has_popcount: true } => unsafe { avx512::run_popcount(routine) },
            _ => portable::run_popcount(routine),
        }
    }

    /// Every back end that a test can run here.
    #[cfg(test)]
    pub fn all() -> Vec<Backend> {
        let mut all: Vec<Backend> =
            Simd::available().into_iter().filter_map(Backend::detect).collect();
        #[cfg(target_arch = "x86_64")]
        if avx512::detected() && avx512::has_popcount() {
            all.push(Backend(Kind::Avx512 { has_popcount: false }));
        }
        all.push(Backend(Kind::PortableWide));
        all
    }
}
