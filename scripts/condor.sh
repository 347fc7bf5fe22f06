#!/usr/bin/env bash
# Counts a board in shards on an HTCondor pool, whose machines need share no disk.
#
#   scripts/condor.sh DIR SHARDS [CONDOR_SUBMIT OPTION...] -- COUNT ARGUMENT...
#   scripts/condor.sh q26 64 request_cpus=32 request_memory=16G -- 26
#
# It submits the unfinished shards by condor.sub, which must lie beside it. Once none is left, the same
# command prints the count. QUEENS names the binary, if it is not on the PATH. The jobs get a copy of it.
set -euo pipefail

refuse() {
    echo "error: $*; nothing was submitted" >&2
    exit 2
}

if [[ $# -lt 4 || ! $2 =~ ^[1-9][0-9]*$ || " ${*:3} " != *' -- '* ]]; then
    echo "usage: $0 DIR SHARDS [CONDOR_SUBMIT OPTION...] -- COUNT ARGUMENT..." >&2
    exit 2
fi
queens=$(command -v "${QUEENS:-queens}") || refuse "queens is not on the PATH; set QUEENS"
queens=$(realpath "$queens") submit_file=$(dirname "$(realpath "$0")")/condor.sub
directory=$(realpath -m -- "$1") shards=$2
shift 2
options=()
while (($# > 0)) && [[ $1 != -- ]]; do options+=("$1") && shift; done
shift
[[ ${1-} != oeis ]] || refuse "this script counts one board, and no table"

name=queens-$(cksum <<<"$directory" | cut -d' ' -f1)
queued=$(condor_q -constraint "JobBatchName == \"$name\"" -autoformat ClusterId)
[[ -z $queued ]] || refuse "this run is still in the queue; to stop it: condor_rm ${queued%%$'\n'*}"
mkdir -p -- "$directory"/{shards,sent,logs}

# A board's file travels with the jobs. They save each hour, unless they are given another limit.
arguments=() time_limit=(--time-limit 1h)
while (($# > 0)); do
    [[ $1 != --board=* ]] || set -- --board "${1#*=}" "${@:2}"
    [[ $1 != --time-limit* ]] || time_limit=()
    if [[ $1 == --board && $# -ge 2 ]]; then
        cat -- "$2" >"$directory/sent/board.new"
        mv "$directory/sent/board.new" "$directory/sent/board"
        set -- --board=board "${@:3}"
    fi
    arguments+=("$1") && shift
done
arguments+=("${time_limit[@]}")

# This checks the arguments, and that DIR holds no other count. It gives all the shards the same units.
cd "$directory/sent"
for ((shard = 1; shard <= shards; shard++)); do
    "$queens" count "${arguments[@]}" --shard "$shard/$shards" --checkpoint "../shards/$shard.ckpt" --prepare >/dev/null
done
cd ..
ranges=$("$queens" status shards --format missing)
[[ -n $ranges ]] || exec "$queens" merge shards
for range in ${ranges//,/ }; do seq "${range%-*}" "${range#*-}"; done >unfinished

[[ $queens -ef sent/queens ]] || cp "$queens" sent/queens
cat >job.sh <<END
#!/usr/bin/env bash
exec ./queens count ${arguments[*]@Q} --shard "\$1/$shards" --checkpoint "\$1.ckpt"
END
chmod +x job.sh
condor_submit -batch-name "$name" request_memory=2G "${options[@]}" "$submit_file" >&2
echo "When the jobs have ended, the same command prints the count." >&2
