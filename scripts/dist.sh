#!/usr/bin/env bash
# Builds the release files: for each target an archive and a wheel, and one file of their checksums.
#
#   scripts/dist.sh DIR [TARGET...]       Every target below, if none is named.
#
# It runs on Linux, with Rust and Python 3. It puts maturin and zig in the build directory. It gets
# other systems' standard libraries from rustup, or else from conda-forge with micromamba. Windows
# also needs MinGW-w64, which it installs on Debian if it is run as root.
set -euo pipefail

readonly known=(
    x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu
    x86_64-apple-darwin aarch64-apple-darwin
    x86_64-pc-windows-gnu
)
# The newest Rust for which conda-forge has all those libraries.
readonly conda_rust=1.94

usage() {
    echo "usage: $0 DIR [TARGET...]" >&2
    echo "The targets are: ${known[*]}" >&2
    exit 2
}

fail() {
    echo "error: $*" >&2
    exit 1
}

get_maturin_and_zig() {
    local tools=$build/tools
    [[ -x $tools/bin/pip ]] || python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet --disable-pip-version-check 'maturin>=1.9.3,<2' 'ziglang==0.13.*'
    PATH=$tools/bin:$PATH
}

get_mingw() {
    ! command -v x86_64-w64-mingw32-gcc >/dev/null || return 0
    [[ $EUID == 0 && -x $(command -v apt-get) ]] || fail "Windows needs x86_64-w64-mingw32-gcc; install MinGW-w64"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends gcc-mingw-w64-x86-64 >/dev/null
}

# Puts a Rust that can build for a target first on the PATH.
get_rust_for() {
    local target=$1 prefix=$build/rust library=rust-std-$1
    [[ ! -d $(rustc --print sysroot)/lib/rustlib/$target/lib ]] || return 0
    ! timeout 120 rustup target add "$target" 2>/dev/null || return 0

    command -v micromamba >/dev/null || fail "rustup cannot add $target, and micromamba is not installed"
    # conda-forge has no library for this target, so it is built from its source.
    if [[ $target == *windows* ]]; then
        library=rust-src
        export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind
    fi
    local verb=create
    [[ ! -d $prefix ]] || verb=install
    compgen -G "$prefix/conda-meta/$library-$conda_rust*" >/dev/null ||
        micromamba "$verb" -q -y -p "$prefix" -c conda-forge "rust=$conda_rust" "$library=$conda_rust" >&2
    PATH=$prefix/bin:$PATH
}

# Builds the program and its wheel. zig links against glibc 2.17, and stands in for Apple's linker.
build_wheel() (
    local target=$1 options=()
    get_rust_for "$target"
    case $target in
    *linux*) options=(--strip --zig --compatibility manylinux2014) ;;
    *darwin*)
        # The linker signs the program, and macOS kills one that has changed since.
        export CARGO_PROFILE_RELEASE_STRIP=none MACOSX_DEPLOYMENT_TARGET=12.0
        options=(--zig)
        ;;
    *windows*)
        get_mingw
        options=(--strip)
        ;;
    esac
    maturin build --release --locked --target "$target" --target-dir "$build" --out "$out" "${options[@]}"
)

# What every archive has besides the program. The program writes most of it, so one is built for here.
gather_extras() {
    local queens=$target_dir/release/queens
    cargo build --release --locked
    mkdir -p "$extras/completions"
    "$queens" manpage >"$extras/queens.1"
    "$queens" completions bash >"$extras/completions/queens.bash"
    "$queens" completions zsh >"$extras/completions/_queens"
    "$queens" completions fish >"$extras/completions/queens.fish"
    "$queens" completions powershell >"$extras/completions/_queens.ps1"
    cp README.md LICENSE-APACHE LICENSE-MIT scripts/{slurm.sh,condor.sh,condor.sub} "$extras"
    version=$("$queens" --version)
    version=${version#queens }
}

pack() {
    local target=$1 name=queens-$version-$1
    cp -r "$extras" "$stage/$name"
    if [[ $target == *windows* ]]; then
        cp "$build/$target/release/queens.exe" "$stage/$name"
        rm -f "$out/$name.zip"
        (cd "$stage" && python3 -m zipfile --create "$out/$name.zip" "$name")
    else
        cp "$build/$target/release/queens" "$stage/$name"
        tar --create --gzip --owner=0 --group=0 --sort=name --directory="$stage" --file="$out/$name.tar.gz" "$name"
    fi
}

[[ $# -ge 1 && $1 != -* ]] || usage
out=$(realpath -m -- "$1")
shift
(($# > 0)) || set -- "${known[@]}"
for target; do
    [[ " ${known[*]} " == *" $target "* ]] || usage
done

cd "$(dirname "$0")/.."
target_dir=$(realpath -m "${CARGO_TARGET_DIR:-target}")
build=$target_dir/dist stage=$(mktemp -d)
extras=$stage/extras
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out" "$build"

get_maturin_and_zig
gather_extras
for target; do
    build_wheel "$target"
    pack "$target"
done
cd "$out"
shopt -s nullglob
sha256sum queens-"$version"-* queens_cli-"$version"-*.whl >SHA256SUMS
cat SHA256SUMS
