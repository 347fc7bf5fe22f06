#!/usr/bin/env bash
# Sets `queens estimate` against real counts, over some sizes, budgets and seeds. Run nothing beside it.
#
#   scripts/estimate-coverage.sh [N...]       17 to 21, if none is named. QUEENS names the binary.
#
# It fails if an estimate is out by more than 4 times, or if under 85% of the intervals hold the time.
set -euo pipefail
queens=${QUEENS:-queens}
(($# > 0)) || set -- 17 18 19 20 21

# field NAME: prints a number of the JSON on stdin.
field() {
    grep -o "\"$1\":[0-9.e+-]*" | cut -d: -f2
}

for size; do
    truth=$(for _ in 1 2 3; do "$queens" "$size" --threads 1 --format json | field seconds; done | sort -g | sed -n 2p)
    for budget in 0.01 0.05 1.5; do
        for seed in 1 2 3 4; do
            json=$("$queens" estimate "$size" --threads 1 --seconds "$budget" --seed "$seed$size${budget/./}" --quiet --format json)
            echo "$size $truth" "$(field core_seconds <<<"$json")" \
                "$(field core_seconds_low <<<"$json")" "$(field core_seconds_high <<<"$json")"
        done
    done
done | awk '
    { ratio = $3 / $2; holds = $4 <= $2 && $2 <= $5; covered += holds; at[$1] += holds; of[$1]++ }
    !($1 in least) || ratio < least[$1] { least[$1] = ratio }
    ratio > most[$1] { most[$1] = ratio }
    ratio > 4 || ratio < 0.25 { far++ }
    END {
        for (size in of) printf "N = %s: %.2f to %.2f times the truth; %d of %d intervals hold it\n",
            size, least[size], most[size], at[size], of[size] | "sort"
        close("sort")
        printf "%d of %d in all\n", covered, NR
        exit far > 0 || covered < 0.85 * NR
    }'
