#!/usr/bin/env bash
# Counts a board in shards on a Slurm cluster.
#
#   scripts/slurm.sh DIR SHARDS [SBATCH OPTION...] -- COUNT ARGUMENT...
#   scripts/slurm.sh q26 64 --cpus-per-task=32 --mem=16G --time=4:00:00 -- 26
#
# The count's arguments may instead be one word, which is split at white space:
#
#   scripts/slurm.sh DIR SHARDS 'COUNT ARGUMENTS' [SBATCH OPTION...]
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

# Runs `queens merge` on the shards so far. The first always has a header.
merge() {
    "$queens" merge shards/*.ckpt "$@"
}

# Prints the unfinished shards, one to a line.
unfinished() {
    local ranges range status=0
    ranges=$(merge --format missing 2>logs/status) || status=$?
    case $status:$ranges in
    0:*) ;;
    1:[0-9]*) for range in ${ranges//,/ }; do seq "${range%-*}" "${range#*-}"; done ;;
    *) cat logs/status >&2 && return "$status" ;;
    esac
}

# Prints something that changes only when a unit is finished.
work_done() {
    { merge --format json 2>/dev/null || true; } | grep -o '"complete":[a-z]*\|"fraction_done":[^,]*'
}

# Sorts sbatch's options into those of the tasks, those that say where and for whom any job runs,
# the cluster, and an array's throttle.
sort_options() {
    local option
    task_options=() site_options=() cluster=() throttle=
    while (($# > 0)); do
        option=("$1")
        shift
        if [[ ${option[0]} != --*=* && ${1--} != -* ]]; then option+=("$1") && shift; fi
        case ${option[0]} in
        -Q | --quiet) ;;
        -a* | --array*) [[ ${option[-1]} != *%* ]] || throttle=%${option[-1]##*%} ;;
        -M* | --cluster | --cluster=* | --clusters*) cluster=("${option[@]}") ;;
        -[ACpqx]* | --account* | --constraint* | --partition* | --qos* | --exclude* | --reservation* | \
            --wckey* | --comment* | --export* | --nice* | --mail-*) site_options+=("${option[@]}") ;;
        *) task_options+=("${option[@]}") ;;
        esac
    done
}

# Submits job.sh, and prints its ID and perhaps a semicolon and its cluster.
submit() {
    sbatch --parsable "${cluster[@]}" "${site_options[@]}" "$@"
}

# Submits as many tasks as the cluster takes. Adds the arrays to `arrays`, and counts `submitted`.
submit_tasks() {
    local list=$1 total=$2 size job
    # A task's index is its place in the list, not its shard, because indices are capped.
    size=$(scontrol "${cluster[@]}" show config | awk '$1 == "MaxArraySize" { print $3; found = 1 }
        END { if (!found) print 1000 }')
    ((size > 0)) || echo "This cluster has job arrays turned off." >logs/refusal
    while ((submitted < total && size > 0)); do
        size=$((total - submitted < size ? total - submitted : size))
        if job=$(submit "${task_options[@]}" "${common[@]}" --array="0-$((size - 1))$throttle" \
            --output=logs/task-%A-%a.log job.sh --task "$list" "$submitted" 2>logs/refusal); then
            arrays+=:${job%%;*} submitted=$((submitted + size))
            # Each array has a throttle of its own, so the rest wait for the next round.
            [[ -z $throttle ]] || break
        else
            # Limits on arrays and on a user's jobs are many, and not all can be read.
            size=$((size / 2))
        fi
    done
}

# Fails if the queue took nothing. What it left is for the next round.
submit_round() {
    local list total merger submitted=0 arrays=
    local common=(--job-name="$name" --chdir="$PWD" --requeue --open-mode=append)
    list=$(mktemp logs/round.XXXXXX) && unfinished >"$list" || exit
    total=$(wc -l <"$list")
    if ((total == 0)); then
        merge >count.new && mv count.new count && cat count || exit
        return
    fi

    # The merge job goes first, so that no limit can leave tasks in the queue without one.
    set -- "${common[@]}" --hold --nodes=1 --ntasks=1 --cpus-per-task=1 --time=30 --time-min=2 \
        --output=logs/merge.log job.sh --merge
    merger=$(submit --mem=2G "$@" 2>/dev/null || submit "$@" 2>logs/refusal) || return 1
    [[ $merger != *\;* || ${#cluster[@]} == 0 ]] || cluster=(--clusters="${merger#*;}")
    merger=${merger%%;*}
    work_done >progress
    submit_tasks "$list" "$total"
    if ((submitted == 0)); then
        scancel "${cluster[@]}" "$merger"
        rm progress
        return 1
    fi
    scontrol "${cluster[@]}" update JobId="$merger" Dependency="afterany$arrays" &&
        scontrol "${cluster[@]}" release "$merger" || exit
    echo "Submitted $submitted of $shards shards. The count will be in $PWD/count." >&2
    echo "To stop: scancel ${cluster[*]:+${cluster[*]} }--name $name" >&2
}

# Shards that have not started must take the units of those that have, whatever the default is now.
keep_the_units() {
    local headers
    headers=$(grep -ahm1 '^queens-checkpoint .* blocked=' /dev/null "$directory"/shards/*.ckpt || true)
    [[ $headers =~ engine=([a-z]+)\ partition=([0-9]+) ]] || return 0
    local engine=${BASH_REMATCH[1]} partition=${BASH_REMATCH[2]} given=("${arguments[@]}")
    arguments=(--engine "$engine" --partition "$partition")
    set -- "${given[@]}"
    while (($# > 0)); do
        case $1 in
        --engine | --partition) shift ;;
        --engine=* | --partition=*) ;;
        *) arguments+=("$1") ;;
        esac
        shift || true
    done
}

case ${1-} in
--task)
    # shellcheck source=/dev/null
    source ./settings
    shard=$(sed -n "$(($3 + SLURM_ARRAY_TASK_ID + 1))p" "$2")
    # These come from the login shell. Without them, queens takes the job's allocation.
    unset OMP_NUM_THREADS RAYON_NUM_THREADS SLURM_CPUS_PER_TASK
    # With exec, the signal at a time limit or a requeue goes straight to queens, which saves.
    directory=$PWD
    cd "$origin"
    exec "$queens" count "${arguments[@]}" --shard "$shard/$shards" \
        --checkpoint "$directory/shards/$shard.ckpt"
    ;;
--merge)
    # shellcheck source=/dev/null
    source ./settings
    self=$SLURM_JOB_ID
    # This job's own size must not pass on to the jobs that it submits.
    for variable in "${!SLURM_@}"; do
        [[ $variable == SLURM_CONF* ]] || unset "$variable"
    done
    if [[ -f progress && $(work_done) == "$(<progress)" ]]; then
        fail "the last round finished no work; see the logs in $PWD/logs"
    fi
    if ! submit_round; then
        cat logs/refusal >&2
        echo "The queue took no job, so this one goes back in to try again." >&2
        rm -f progress
        scontrol requeue "$self"
    fi
    ;;
*)
    if [[ $# -lt 3 || ! $2 =~ ^[1-9][0-9]*$ ]]; then
        echo "usage: $0 DIR SHARDS [SBATCH OPTION...] -- COUNT ARGUMENT..." >&2
        exit 2
    fi
    queens=$(command -v "${QUEENS:-queens}") || fail "queens is not on the PATH; set QUEENS"
    queens=$(realpath "$queens") script=$(realpath "$0") origin=$PWD shards=$2
    mkdir -p -- "$1/shards" "$1/logs"
    directory=$(realpath -- "$1")
    shift 2
    options=()
    while (($# > 0)) && [[ $1 != -- ]]; do options+=("$1") && shift; done
    if (($# > 0)); then
        arguments=("${@:2}")
    else
        read -rd '' -a arguments <<<"${options[0]}" || true
        options=("${options[@]:1}")
    fi

    # Settings in the environment would reach the merge job too, or hide jobs from squeue.
    sort_options ${SBATCH_EXCLUSIVE+"--exclusive"} ${SBATCH_ARRAY_INX:+"--array=$SBATCH_ARRAY_INX"} \
        ${SBATCH_CLUSTERS:+"--clusters=$SBATCH_CLUSTERS"} ${SBATCH_GRES:+"--gres=$SBATCH_GRES"} "${options[@]}"
    unset SBATCH_EXCLUSIVE SBATCH_ARRAY_INX SBATCH_CLUSTERS SBATCH_GRES "${!SQUEUE_@}" "${!SCANCEL_@}"
    # So would the allocation of a job that this is run from.
    unset SLURM_CPUS_ON_NODE SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU

    name=queens-$(cksum <<<"$directory" | cut -d' ' -f1)
    queued=$(squeue "${cluster[@]}" --all --noheader --format=job-%i --name="$name")
    [[ $queued != *job-* ]] || fail "this run is still in the queue; to stop it: scancel ${cluster[*]:+${cluster[*]} }--name $name"

    # This checks the arguments, and that DIR holds no other count.
    keep_the_units
    "$queens" count "${arguments[@]}" --shard "1/$shards" --checkpoint "$directory/shards/1.ckpt" --prepare </dev/null
    keep_the_units

    cd "$directory"
    [[ $script -ef job.sh ]] || cp "$script" job.sh
    declare -p queens origin name shards arguments task_options site_options cluster throttle >settings
    submit_round || fail "sbatch took no job: $(<logs/refusal)"
    ;;
esac
