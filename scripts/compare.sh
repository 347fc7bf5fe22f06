#!/usr/bin/env bash
# Times queens in turn with another command, and prints the ratio of the medians.
#
#   scripts/compare.sh [-r RUNS] 'QUEENS ARGUMENTS' COMMAND [ARGUMENT...]
#   scripts/compare.sh -r 3 '18 --threads 2' ./other-counter 18
#
# The runs alternate, so that a slow spell of the machine falls on both alike. QUEENS names a binary
# to time in the place of a fresh release build.
set -euo pipefail
export LC_ALL=C

runs=5
if [[ ${1-} == -r && $# -ge 2 ]]; then
    runs=$2
    shift 2
fi
if [[ $# -lt 2 || ! $runs =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 [-r RUNS] 'QUEENS ARGUMENTS' COMMAND [ARGUMENT...]" >&2
    exit 2
fi
read -ra arguments <<<"$1"
shift

if [[ -z ${QUEENS-} ]]; then
    root=$(dirname "$0")/..
    cargo build --quiet --release --manifest-path "$root/Cargo.toml"
    QUEENS=${CARGO_TARGET_DIR:-$root/target}/release/queens
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# timed NAME COMMAND...: adds the command's seconds to NAME's times.
timed() {
    local name=$1 TIMEFORMAT=%R
    shift
    if ! { time "$@" >/dev/null 2>"$scratch/errors"; } 2>>"$scratch/$name"; then
        cat "$scratch/errors" >&2
        echo "error: this failed: $*" >&2
        exit 1
    fi
}

# The median, the least and the greatest of NAME's times.
summary() {
    sort -n "$scratch/$1" |
        awk '{ t[NR] = $1 } END { print (t[int((NR + 1) / 2)] + t[int(NR / 2) + 1]) / 2, t[1], t[NR] }'
}

for ((run = 0; run < runs; run++)); do
    timed ours "$QUEENS" "${arguments[@]}"
    timed theirs "$@"
done
read -ra ours < <(summary ours)
read -ra theirs < <(summary theirs)
printf '%9.3f s (%.3f to %.3f)  %s\n' "${ours[@]}" "queens ${arguments[*]}" "${theirs[@]}" "$*"
awk -v ours="${ours[0]}" -v theirs="${theirs[0]}" 'BEGIN {
    if (ours * theirs == 0) print "too short to compare"
    else printf "queens takes %.3g times as long: %.3g times the speed\n", ours / theirs, theirs / ours
}'
