#!/usr/bin/env bash
# Tests slurm.sh on a real one-node Slurm, in network and host-name namespaces of its own.
#
# It needs root and Debian's slurm-wlm, munge and iproute2. QUEENS names the binary to test.
set -euo pipefail

scripts=$(realpath "$(dirname "$0")")
QUEENS=$(realpath "${QUEENS:?set QUEENS to the binary}")
export QUEENS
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

# within SECONDS COMMAND...: waits for the command to succeed.
within() {
    local deadline=$((SECONDS + $1))
    shift
    until "$@" 2>/dev/null; do
        ((SECONDS < deadline)) || { echo "error: timed out on: $*" >&2 && exit 1; }
        sleep 0.2
    done
}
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

count='18 --engine backtrack --threads 1'
echo "A task is requeued part-way, and another is ended as by a time limit."
"$scripts/slurm.sh" run 4 "$count" --cpus-per-task=1
if SQUEUE_STATES=S "$scripts/slurm.sh" run 4 "$count" 2>/dev/null; then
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
sed -i '$d' run/shards/4.ckpt
sed -i '$d' run/shards/4.ckpt
"$scripts/slurm.sh" run 4 "$count" 2>again.log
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

echo "A one-CPU task takes one CPU, and a second line of arguments is not lost."
"$scripts/slurm.sh" lines 1 $'10\n--unique'
has_count lines 92
grep -q ' threads=1 ' lines/shards/1.ckpt

echo "A directory keeps its partition, and a file of NUL bytes is only a torn one."
mkdir -p old/shards
"$QUEENS" 16 --partition 2 --shard 2/3 --checkpoint old/shards/2.ckpt
head -c 4096 /dev/zero >old/shards/3.ckpt
"$scripts/slurm.sh" old 3 16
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
echo "Slurm: ok"
