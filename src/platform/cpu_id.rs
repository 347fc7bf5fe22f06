//! Which design a CPU is. On rented machines, its name often tells only its maker.

/// The family, model and stepping of an x86-64 CPU, as in `26/2/1`. An Arm core's name has its design.
pub(crate) fn cpu_id() -> Option<String> {
    // SAFETY: every x86-64 CPU has this leaf. Later versions of Rust call the function safe.
    #[cfg(target_arch = "x86_64")]
    #[allow(unused_unsafe)]
    let signature = Some(unsafe { std::arch::x86_64::__cpuid(1) }.eax);
    #[cfg(not(target_arch = "x86_64"))]
    let signature = None;
    signature.map(decoded)
}

fn decoded(signature: u32) -> String {
    let nibble = |place: u32| signature >> (4 * place) & 15;
    let (stepping, mut model, mut family) = (nibble(0), nibble(1), nibble(2));
    if family >= 6 {
        model += nibble(4) << 4;
    }
    if family == 15 {
        family += signature >> 20 & 255;
    }
    format!("{family}/{model}/{stepping}")
}

#[test]
fn the_extended_fields_count_as_linux_shows_them() {
    // A Zen 5, a Zen 4 and an Ice Lake.
    assert_eq!([0xb00f21, 0xa10f11, 0x606a6].map(decoded), ["26/2/1", "25/17/1", "6/106/6"]);
}
