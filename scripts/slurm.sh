#!/usr/bin/env bash
# Counts a board in shards on a Slurm cluster.
#
#   scripts/slurm.sh DIR SHARDS 'COUNT ARGUMENTS' [SBATCH OPTION...]
#   scripts/slurm.sh q26 64 '26' --cpus-per-task=32 --mem=16G --time=4:00:00
#
# DIR must be on a file system that the nodes share. A round is a job array of the unfinished shards
# and a merge job that waits for it. The merge job writes DIR/count, or else submits another round,
# for as long as the rounds make progress. So time limits, requeues and lost nodes need no care.
#
# The same command goes on with a run that has stopped, perhaps with other sbatch options.
# QUEENS names the binary, if it is not on the PATH.
set -euo pipefail
shopt -s nullglob

fail() {
    echo "error: $*" >&2
    exit 1
}

# Runs `queens merge` on the shards so far. Until there is one, it prints nothing.
merge() {
    local file files=()
    for file in shards/*.ckpt; do
        if [[ -s $file ]]; then files+=("$file"); fi
    done
    ((${#files[@]} == 0)) || "$queens" merge "${files[@]}" "$@"
}

# Prints the unfinished shards, one to a line.
unfinished() {
    local ranges range status=0
    ranges=$(merge --format missing 2>logs/status && echo .) || status=$?
    case $status:$ranges in
    0:.) seq "$shards" ;;
    0:*) ;;
    1:[0-9]*) for range in ${ranges//,/ }; do seq "${range%-*}" "${range#*-}"; done ;;
    *) cat logs/status >&2 && return "$status" ;;
    esac
}

submit_round() {
    local list total most first size job jobs=afterany
    list=$(mktemp logs/round.XXXXXX)
    unfinished >"$list"
    total=$(wc -l <"$list")
    if ((total == 0)); then
        merge >count.new
        mv count.new count
        cat count
        return
    fi
    merge --format json >progress 2>/dev/null || true

    # A task's index is its place in the list, not its shard, because indices are capped.
    most=$(scontrol show config | awk '$1 == "MaxArraySize" { print $3 }')
    ((most > 0)) || fail "this cluster has job arrays turned off"
    local common=(--parsable --job-name="$name" --chdir="$PWD" --requeue --open-mode=append)
    for ((first = 0; first < total; first += most)); do
        size=$((total - first < most ? total - first : most))
        job=$(sbatch "${options[@]}" "${common[@]}" --array="0-$((size - 1))" \
            --output=logs/task-%A-%a.log job.sh --task "$list" "$first") || break
        jobs+=:${job%%;*}
    done
    # If the queue took only some of the arrays, the next round has the rest.
    [[ $jobs != afterany ]] || fail "sbatch refused the job array"
    sbatch "${options[@]}" "${common[@]}" --cpus-per-task=1 --dependency="$jobs" \
        --output=logs/merge.log job.sh --merge >/dev/null
    echo "Submitted $((first < total ? first : total)) of $shards shards. The count will be in $PWD/count." >&2
    echo "To stop: scancel --name $name" >&2
}

case ${1-} in
--task)
    # shellcheck source=/dev/null
    source ./settings
    shard=$(sed -n "$(($3 + SLURM_ARRAY_TASK_ID + 1))p" "$2")
    # With exec, the signal at a time limit or a requeue goes straight to queens, which saves.
    directory=$PWD
    cd "$origin"
    exec "$queens" count "${arguments[@]}" --shard "$shard/$shards" \
        --checkpoint "$directory/shards/$shard.ckpt"
    ;;
--merge)
    # shellcheck source=/dev/null
    source ./settings
    # This job's own size must not pass on to the jobs that it submits.
    for variable in "${!SLURM_@}"; do
        [[ $variable == SLURM_CONF* ]] || unset "$variable"
    done
    if [[ $(merge --format json || true) == "$(<progress)" ]]; then
        fail "the last round finished no work; see the logs in $PWD/logs"
    fi
    submit_round
    ;;
*)
    if [[ $# -lt 3 || ! $2 =~ ^[1-9][0-9]*$ ]]; then
        echo "usage: $0 DIR SHARDS 'COUNT ARGUMENTS' [SBATCH OPTION...]" >&2
        exit 2
    fi
    queens=$(command -v "${QUEENS:-queens}") || fail "queens is not on the PATH; set QUEENS"
    queens=$(realpath "$queens") script=$(realpath "$0") origin=$PWD shards=$2 options=("${@:4}")
    read -ra arguments <<<"$3"
    mkdir -p "$1/shards" "$1/logs"
    directory=$(realpath "$1")
    name=queens-$(cksum <<<"$directory" | cut -d' ' -f1)
    queued=$(squeue --noheader --name="$name")
    [[ -z $queued ]] || fail "this run is still in the queue; to stop it: scancel --name $name"

    # Shards that have not started must take the units of those that have, whatever the default is now.
    header=$(grep -ahm1 '^queens-checkpoint .* blocked=' /dev/null "$directory"/shards/*.ckpt || true)
    if [[ $header =~ engine=([a-z]+)\ partition=([0-9]+) ]]; then
        [[ " ${arguments[*]}" == *" --engine"* ]] || arguments+=(--engine "${BASH_REMATCH[1]}")
        [[ " ${arguments[*]}" == *" --partition"* ]] || arguments+=(--partition "${BASH_REMATCH[2]}")
    fi

    # A moment of the first shard checks the arguments, and that DIR holds no other count.
    "$queens" count "${arguments[@]}" --shard "1/$shards" --checkpoint "$directory/shards/1.ckpt" \
        --time-limit 1ms --quiet || (($? == 85))

    cd "$directory"
    [[ $script -ef job.sh ]] || cp "$script" job.sh
    for variable in queens origin name shards arguments options; do declare -p "$variable"; done >settings
    submit_round
    ;;
esac
