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
# Arrays are capped at three tasks, so that a round of four shards needs two.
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
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MaxArraySize=3
NodeName=localhost CPUs=2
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
if "$scripts/slurm.sh" run 4 "$count" 2>/dev/null; then
    echo "error: a run that is in the queue was submitted again" >&2
    exit 1
fi
array=$(squeue --noheader --format=%F --sort=i | sort -n | sed -n 1p)
within 60 grep -q '^t ' run/shards/2.ckpt
scontrol requeue "${array}_1"
within 60 grep -q '^t ' run/shards/3.ckpt
scancel --batch --signal=TERM "${array}_2"
within 300 test -f run/count
[[ $(<run/count) == 666090624 ]]
grep -q Resuming "run/logs/task-$array-1.log"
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
echo "Slurm: ok"
