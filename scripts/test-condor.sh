#!/usr/bin/env bash
# Tests condor.sh on a real pool of one machine. in-debian.sh runs it.
set -euo pipefail
# shellcheck source=scripts/within.sh
source /project/scripts/within.sh
trap '(($? == 0)) || tail -n 30 /tmp/log/{Master,Starter}Log* /home/user/*/logs/* >&2' EXIT

cat >/etc/condor/config.d/99-test <<'END'
SPOOL = /tmp/spool
LOG = /tmp/log
NO_DNS = True
DEFAULT_DOMAIN_NAME = test
BASE_CGROUP =
NUM_CPUS = 2
NEGOTIATOR_INTERVAL = 2
NEGOTIATOR_CYCLE_DELAY = 1
NEGOTIATOR_MIN_INTERVAL = 1
SCHEDD_INTERVAL = 2
SCHEDD_MIN_INTERVAL = 1
UPDATE_INTERVAL = 2
RUNBENCHMARKS = False
END
install -d -o condor /var/run/condor /run/lock/condor /tmp/spool /tmp/log
condor_master
cd /home/user

as_user() { runuser -u user -- "$@"; }
has_a_slot() { [[ -n $(condor_status -autoformat Name) ]]; }
queue_is_empty() { [[ -z $(condor_q -allusers -autoformat ClusterId) ]]; }
kept_file() { find /tmp/spool -name 1.ckpt -not -path '*.tmp/*' | grep .; }
has_kept_units() { grep -q '^u ' "$(kept_file)"; }
within 60 has_a_slot

echo "A bad argument submits nothing."
as_user /project/scripts/condor.sh bad 2 -- 99 && exit 1
queue_is_empty

echo "Shards save at each time limit, and one goes on after an eviction."
# The fast back ends would end a shard before it could be evicted.
run=(/project/scripts/condor.sh 'a run' 2 request_memory=500M -- 18 --engine backtrack --simd portable --time-limit 2s)
as_user "${run[@]}"
as_user "${run[@]}" && exit 1
within 90 has_kept_units
kept=$(grep '^u ' "$(kept_file)")
as_user condor_vacate_job -fast -constraint 'ProcId == 0'
within 600 queue_is_empty
grep -q 'Job was evicted' 'a run/logs/condor.log'
[[ $(as_user "${run[@]}") == 666090624 ]]
# The records from before the eviction are still the file's first.
[[ $(grep '^u ' 'a run/shards/1.ckpt') == "$kept"$'\n'* ]]

echo "A board's file travels with its jobs."
printf 'Q.......\n' >'my board'
printf '........\n%.0s' 1 2 3 4 5 6 7 >>'my board'
run=(/project/scripts/condor.sh drawn 1 request_memory=500M -- --board 'my board' --second-pass)
as_user "${run[@]}"
within 90 queue_is_empty
[[ $(as_user "${run[@]}") == 4 ]]
grep -q ' pass=2' drawn/shards/1.ckpt
