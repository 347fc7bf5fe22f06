#!/usr/bin/env bash
# Times each command on a small and a large input, and prints the medians of five runs in milliseconds.
# Given several binaries, it takes them in turn. `scale` and `stress` run for as long as they are told to.
#
#   scripts/time-commands.sh QUEENS...
set -euo pipefail
export LC_ALL=C

if [[ $# -eq 0 ]]; then
    echo "usage: $0 QUEENS..." >&2
    exit 2
fi
binaries=()
for binary in "$@"; do binaries+=("$(realpath "$binary")"); done
results=$(realpath "$(dirname "$0")/../docs/results")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

queens() { "${binaries[0]}" "$@" 2>/dev/null; }
queens list 7 >7.rows
queens list 15 >15.rows
queens list 13 --format board >13.boards
queens solve 900 --format board >900.board
queens oeis --to 17 >b.txt
queens 9 --checkpoint 9.ckpt >/dev/null
queens scale 14 --runs 1 --save report.json >/dev/null
mkdir q26
tar -xf "$results"/q26/*.tar.* -C q26 --transform 's|.*/||'
for size in 9 13; do
    awk -v n=$size 'BEGIN {
        for (board = 0; board < (n == 9 ? 8000 : 100); board++) {
            print n
            for (square = 1; square <= n * n; square++) printf "%s%s", rand() < 0.06 ? "*" : ".", square % n ? "" : "\n"
        }
        print 0
    }' >"$size.judge"
done

while read -ra arguments; do
    rm -f ./*.times
    for _ in 1 2 3 4 5; do
        for side in "${!binaries[@]}"; do
            start=${EPOCHREALTIME/./}
            "${binaries[side]}" "${arguments[@]}" </dev/null &>/dev/null || echo "failed: ${arguments[*]}" >&2
            echo $((${EPOCHREALTIME/./} - start)) >>"$side.times"
        done
    done
    printf '%-36s' "${arguments[*]}"
    for side in "${!binaries[@]}"; do
        sort -n "$side.times" | awk 'NR == 3 { printf "%10.1f", $1 / 1000 }'
    done
    echo
done <<'END'
--version
count 7
count 18
count 18 --unique
squares 7
squares 16
oeis --to 9
oeis A032522 --to 23
oeis --check b.txt
solve 9
solve 31
solve 5000 --queen 7,1
list 7
list 15
list 13 --format matrix
draw --board 900.board
check 7.rows --all
check 15.rows
check 15.rows --all
check 13.boards
ladder 6
judge uva11195 9.judge
judge uva11195 13.judge
compare report.json report.json
estimate 19 --seconds 0.2
estimate 30 --seconds 0.2
status 9.ckpt
status q26
merge 9.ckpt
merge q26
audit 9.ckpt
END
