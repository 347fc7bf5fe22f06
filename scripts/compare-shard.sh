#!/usr/bin/env bash
# Counts one shard with two binaries in turn. It prints the ratio of their median CPU times, and fails
# unless every unit has the same subtotal in both.
#
#   scripts/compare-shard.sh [-r RUNS] OLD NEW ARGUMENT...
#   scripts/compare-shard.sh -r 3 ./released target/release/queens 24 --shard 7/100 --threads 1
set -euo pipefail
export LC_ALL=C

runs=3
if [[ ${1-} == -r && $# -ge 2 ]]; then
    runs=$2
    shift 2
fi
if [[ $# -lt 3 || ! $runs =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 [-r RUNS] OLD NEW ARGUMENT..." >&2
    exit 2
fi
declare -A binaries=([old]=$1 [new]=$2)
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# count SIDE ARGUMENT...: adds a run's user and system seconds to SIDE's times, and keeps its subtotals.
count() {
    local side=$1 file=$scratch/run.ckpt TIMEFORMAT='%U %S'
    shift
    rm -f "$file"
    if ! { time "${binaries[$side]}" count "$@" --checkpoint "$file" &>"$scratch/output"; } 2>>"$scratch/$side.times"; then
        cat "$scratch/output" >&2
        exit 1
    fi
    # The header says what the units are, and each `u` record ends with its checksum.
    { head -n 1 "$file" && sed -n 's/^\(u .*\) [^ ]*$/\1/p' "$file" | sort; } >"$scratch/$side.units"
}

median() {
    awk '{ print $1 + $2 }' "$scratch/$1.times" | sort -g |
        awk '{ t[NR] = $1 } END { print (t[int((NR + 1) / 2)] + t[int(NR / 2) + 1]) / 2 }'
}

for ((run = 0; run < runs; run++)); do
    count old "$@"
    count new "$@"
    if ! diff "$scratch/old.units" "$scratch/new.units" >"$scratch/differences"; then
        head "$scratch/differences" >&2
        echo "error: the subtotals differ" >&2
        exit 1
    fi
done
echo "All $(($(wc -l <"$scratch/new.units") - 1)) subtotals agree."
awk -v old="$(median old)" -v new="$(median new)" 'BEGIN {
    if (old * new == 0) print "too short to compare"
    else printf "CPU time: old %.2f s, new %.2f s: %.3f times the speed\n", old, new, old / new
}'
