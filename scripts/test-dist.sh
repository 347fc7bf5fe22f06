#!/usr/bin/env bash
# Installs the x86-64 Linux files that dist.sh has built, outside the checkout, and counts a board with
# each. It also installs from the crate's package and from a git URL.
#
#   scripts/test-dist.sh DIR
set -euo pipefail

files=$(realpath "${1:?usage: $0 DIR}")
checkout=$(realpath "$(dirname "$0")/..")
target=$(realpath -m "${CARGO_TARGET_DIR:-$checkout/target}")
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
cd "$home"

counts() {
    [[ $("$@" 12) == 14200 ]]
}

(cd "$files" && sha256sum --check --quiet SHA256SUMS)

echo "The archive has the program and all that goes with it, and needs no glibc past 2.17."
tar --extract --strip-components=1 --file "$files"/queens-*-x86_64-unknown-linux-gnu.tar.gz
counts ./queens
ls queens.1 slurm.sh condor.sh condor.sub LICENSE-APACHE LICENSE-MIT completions/{queens.bash,_queens,queens.fish} >/dev/null
./queens slurm-script | cmp - slurm.sh
newest=$({ objdump -T queens | grep -o 'GLIBC_[0-9.]*' && echo GLIBC_2.17; } | sort -V | tail -n 1)
[[ $newest == GLIBC_2.17 ]]

echo "The wheel installs the command."
python3 -m venv python
python/bin/pip install --quiet --disable-pip-version-check --no-index --find-links "$files" queens-cli
counts python/bin/queens

# These two test what is packed, not how fast it is, so they build with no optimisation.
install() {
    CARGO_PROFILE_DEV_OPT_LEVEL=0 cargo install --quiet --debug --locked --target-dir "$target/installs" "$@"
}

echo "Cargo installs from the package, which leaves the results out."
(cd "$checkout" && cargo package --quiet --no-verify --allow-dirty --target-dir "$home/packed")
mkdir crate
tar --extract --strip-components=1 --directory crate --file packed/package/queens-*.crate
[[ ! -e crate/docs/results ]]
install --root from-crate --path crate
counts from-crate/bin/queens

echo "Cargo installs from a git URL."
rm crate/Cargo.toml.orig
git -C crate init --quiet
git -C crate add .
git -C crate -c user.name=test -c user.email=test@localhost commit --quiet --message test
install --root from-git --git "file://$home/crate"
counts from-git/bin/queens
echo "Release files: ok"
