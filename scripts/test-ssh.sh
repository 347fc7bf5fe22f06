#!/usr/bin/env bash
# Tests the recipe for GNU parallel in docs/clusters.md. in-debian.sh runs it.
#
# Two servers on the loopback stand for two machines, each with a user and a home of its own.
set -euo pipefail
# shellcheck source=scripts/within.sh
source /project/scripts/within.sh

as_user() { runuser -u user -- "$@"; }
cd /home/user
mkdir /run/sshd
as_user mkdir .ssh .parallel
as_user ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519
printf 'StrictHostKeyChecking no\nLogLevel error\n' >.ssh/config

declare -A servers
port=2200
for machine in one two; do
    port=$((port + 1))
    install -D -m 644 .ssh/id_ed25519.pub "/home/$machine/.ssh/authorized_keys"
    printf 'Host %s\nHostName 127.0.0.1\nPort %s\nUser %s\n' $machine $port $machine >>.ssh/config
    # A machine's processes all end with its server.
    unshare --pid --fork --kill-child /usr/sbin/sshd -D -o "ListenAddress 127.0.0.1:$port" -o 'UsePAM no' &
    servers[$machine]=$!
    within 20 as_user ssh $machine true
    echo "1/$machine" >>hosts
done

# The recipe as it is printed, but for a smaller board.
sed -n '/^mkdir -p q26/,/^queens merge q26/p' /project/docs/clusters.md |
    sed 's/queens 26/queens 18 --engine backtrack --simd portable --threads 1/; s/64/6/g; s/--time-limit 1h/--time-limit 2s/' >recipe

echo "The count comes back, though one machine is lost in the middle of a shard."
as_user bash recipe >count 2>log &
recipe=$!
is_counting_on_two() { grep -rqs '^r ' /home/two --include='*.ckpt'; }
within 60 is_counting_on_two
kill -KILL "${servers[two]}"
wait $recipe || { cat log >&2 && exit 1; }
[[ $(tail -n 1 count) == 666090624 ]]
grep -q 'Connection' log
