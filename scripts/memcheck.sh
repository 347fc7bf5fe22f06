#!/usr/bin/env bash
# Runs the kernels' tests under AddressSanitizer, with every back end that this CPU has. Valgrind
# would hide AVX-512. The flag is unstable, which RUSTC_BOOTSTRAP lets a stable Rust take.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/asan RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zsanitizer=address
cargo test --locked --lib --no-default-features --target "$(rustc --print host-tuple)" -- \
    pairs::kernel every_kernel on_every_back_end backtrack:: simd:: --skip slow_
