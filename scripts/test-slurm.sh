#!/usr/bin/env bash
# Tests slurm.sh on a real one-node Slurm, in network and host-name namespaces of its own.
#
# It needs root and Debian's slurm-wlm, munge and iproute2. QUEENS names the binary to test.
set -euo pipefail

scripts=$(realpath "$(dirname "$0")")
QUEENS=$(realpath "${QUEENS:?set QUEENS to the binary}")
export QUEENS QUEENS_SLURM_PAUSE=0.5
[[ ${1-} == --inside ]] || exec unshare --net --uts "$0" --inside

hostname localhost
ip link set lo up
# With no address but 127.0.0.1, the resolver takes IPv4 to be off and cannot find localhost.
ip address add 127.0.0.2/8 dev lo

home=$(mktemp -d)
daemons=()
clean_up() {
    local status=$?
    ((status == 0)) || tail -n 20 "$home"/*.log "$home"/*/logs/*.log >&2 || true
    scancel --user=root 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$home"
}
trap clean_up EXIT
cd "$home"

# shellcheck source=scripts/within.sh
source "$scripts/within.sh"
node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

export SLURM_CONF=$home/slurm.conf
# Arrays are capped at three tasks, by the limit that is the harder to read. Memory and CPUs are not
# enforced.
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$home/munge.socket,cred_expire=5
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,max_array_tasks=3
ReturnToService=2
MaxArraySize=7
NodeName=localhost CPUs=2 RealMemory=4000
PartitionName=main Nodes=localhost Default=YES
PartitionName=debug Nodes=localhost
MinJobAge=2
CONF
mkdir state spool
chmod 755 .
(umask 077 && head -c 128 /dev/urandom >munge.key)
munged --foreground --force --key-file="$home/munge.key" --socket="$home/munge.socket" \
    --pid-file="$home/munged.pid" --seed-file="$home/munge.seed" &>munged.log &
daemons+=($!)
within 30 test -S munge.socket
slurmctld -D &>slurmctld.log &
daemons+=($!)
slurmd -D &>slurmd.log &
daemons+=($!)
within 60 node_is_idle

count=(-- 18 --engine backtrack --threads 1)
echo "A task is requeued part-way, and another is ended as by a time limit."
"$scripts/slurm.sh" run 4 --cpus-per-task=1 "${count[@]}"
if SQUEUE_STATES=S "$scripts/slurm.sh" run 4 "${count[@]}" 2>/dev/null; then
    echo "error: a run that is in the queue was submitted again" >&2
    exit 1
fi
mapfile -t tasks < <(squeue --noheader --array --format=%i | grep _ | sort -V)
requeued=${tasks[1]} ended=${tasks[2]}
within 60 grep -q '^t ' run/shards/2.ckpt
scontrol requeue "$requeued"
within 60 grep -q '^t ' run/shards/3.ckpt
scancel --batch --signal=TERM "$ended"
within 300 test -f run/count
[[ $(<run/count) == 666090624 ]]
grep -q Resuming "run/logs/task-${requeued/_/-}.log"
grep -q 'Submitted 1 of 4 shards' run/logs/merge.log

echo "The same command submits only a shard that has gone missing."
within 60 queue_is_empty
rm run/count
sed -i "$(grep -n '^u ' run/shards/4.ckpt | tail -n 1 | cut -d: -f1),\$d" run/shards/4.ckpt
"$scripts/slurm.sh" run 4 "${count[@]}" 2>again.log
grep -q 'Submitted 1 of 4 shards' again.log
within 120 test -f run/count
[[ $(<run/count) == 666090624 ]]
# has_count DIR COUNT
has_count() {
    within 120 test -f "$1/count"
    [[ $(<"$1/count") == "$2" ]]
    within 60 queue_is_empty
}
within 60 queue_is_empty

echo "A task takes its allocation, whatever the login shell says, and the merge job stays small."
printf '%s\n' '*.....' ...... ...... ...... ...... ...... >'my board'
OMP_NUM_THREADS=1 SLURM_CPUS_PER_TASK=1 "$scripts/slurm.sh" wide 2 -c 2 --exclusive --mem=3G --time=1:00:00 \
    --quiet --array=0-2%1 --begin=now+3 -- --board 'my board' --quiet --time-limit 1:00:00
[[ $(squeue --noheader --format='%i %m %l %h %C' | sort -V) =~ ^[0-9]+\ 2G\ 30:00\ (OK|YES)\ 1.[0-9]+_\[0-1%1\]\ 3G\ 1:00:00\ NO ]]
has_count wide 4
[[ $(grep -ho ' threads=[0-9]*' wide/shards/*.ckpt | sort -u) == " threads=$(($(nproc) < 2 ? 1 : 2))" ]]

echo "A one-CPU task takes one CPU."
"$scripts/slurm.sh" lines 1 -- 10 --unique
has_count lines 92
grep -q ' threads=1 ' lines/shards/1.ckpt

echo "A directory keeps its partition, and a file of NUL bytes is only a torn one."
mkdir -p old/shards
"$QUEENS" 16 --partition 2 --shard 2/3 --checkpoint old/shards/2.ckpt
head -c 4096 /dev/zero >old/shards/3.ckpt
"$scripts/slurm.sh" old 3 -- 16
has_count old 14772512

echo "Under a limit on a user's jobs, each round submits what fits."
# MaxSubmitJobs needs an accounting database, so this stands in for it.
mkdir bin
cat >bin/sbatch <<LIMIT
#!/usr/bin/env bash
tasks=1
[[ ! \$* =~ --array=0-([0-9]+) ]] || tasks=\$((BASH_REMATCH[1] + 1))
((\$(squeue --noheader --array | wc -l) + tasks <= 4)) || { echo AssocMaxSubmitJobLimit >&2 && exit 1; }
exec $(command -v sbatch) "\$@"
LIMIT
chmod +x bin/sbatch
PATH=$home/bin:$PATH "$scripts/slurm.sh" limited 12 -- 12
has_count limited 14200
grep -q 'Submitted [1-9] of 12' limited/logs/merge.log

# refuses STATUS TEXT ARGUMENT...: the script exits so, says that, and leaves nothing in the queue.
refuses() {
    local status=0
    "$scripts/slurm.sh" "${@:3}" 2>refusal.log || status=$?
    ((status == $1))
    grep -q "$2" refusal.log
    within 60 queue_is_empty
}

# stand_in DIRECTORY COMMAND SCRIPT: puts a script before one of Slurm's commands, in a directory.
stand_in() {
    mkdir -p "$1"
    printf '#!/usr/bin/env bash\n%s\nexec %s "$@"\n' "$3" "$(command -v "$2")" >"$1/$2"
    chmod +x "$1/$2"
}

echo "A dependency and a start time are for the first round alone, and options may be cut short."
before=$(sbatch --parsable --output=/dev/null --wrap 'sleep 2')
stand_in spy sbatch "echo \"\$*\" >>$home/sbatch.log"
PATH=$home/spy:$PATH "$scripts/slurm.sh" after 5 --dep "afterok:$before" --beg=now+1 --part=debug -a %1 -- 12
[[ $(squeue --noheader --name="queens-$(cksum <<<"$home/after" | cut -d' ' -f1)" --format=%P | sort -u) == debug ]]
has_count after 14200
(($(grep -c -- '--task' sbatch.log) > $(grep -c -- '--dependency.*--task' sbatch.log)))
! tail -n 2 sbatch.log | grep -q -- '--dependency\|--begin' || exit 1

echo "A singleton is refused, a test submits nothing, and a wait lasts through tasks that stop."
refuses 2 usage worded 2 '12 --unique' --time=5
refuses 2 singleton single 2 --dependency=singleton -- 12
refuses 0 'to start at' tested 2 --test-only -- 12
[[ ! -e single && ! -e tested ]]
[[ $("$scripts/slurm.sh" waited 1 -QW -- 17 --engine backtrack --threads 1 --time-limit 0.6) == 95815104 ]]

echo "A path may hold one of Slurm's patterns, and the program's own copy of the script runs a table."
"$QUEENS" slurm-script >printed.sh
bash printed.sh 'my%20runs%j' 2 -- oeis A225740 --from 12 --to 13
has_count 'my%20runs%j' $'12 760\n13 2080'
grep -q 'is done' 'my%20runs%j'/logs/task-*.log

echo "A call that times out is tried again, and a run that gives up says so in one file."
stand_in flaky scontrol "mkdir $home/failed-\$1 2>/dev/null && echo 'Socket timed out' >&2 && exit 1"
PATH=$home/flaky:$PATH "$scripts/slurm.sh" retried 2 -- 12
has_count retried 14200
# shellcheck disable=SC2016
stand_in deaf scontrol '[[ $1 != release ]] || exit 1'
PATH=$home/deaf:$PATH refuses 1 'did not answer' unanswered 2 -- 12
grep -q 'did not answer' unanswered/FAILED
refuses 1 'finished no work' starved 2 --wait -- 20 --simd neon
grep -q 'finished no work' starved/FAILED

echo "A merge job goes back in the queue only so often."
stand_in closed sbatch "[[ ! -e $home/full/count-down ]] || { echo MaxSubmitJobLimit >&2 && exit 1; }"
PATH=$home/closed:$PATH "$scripts/slurm.sh" full 5 --begin=now+3 --array=%1 -- 12
seq 19 >full/requeues
touch full/count-down
within 180 grep -q 'keeps refusing jobs: MaxSubmitJobLimit' full/FAILED
[[ $(grep -c 'goes back in' full/logs/merge.log) == 1 ]]
within 60 queue_is_empty

echo "That run goes on, and so does a directory of release 0.2."
"$scripts/slurm.sh" full 5 -- 12
has_count full 14200
[[ ! -e full/FAILED ]]
cp -r "$scripts/../tests/fixtures/slurm-0.2" released
"$scripts/slurm.sh" released 3 -- 16
has_count released 14772512
echo "Slurm: ok"
