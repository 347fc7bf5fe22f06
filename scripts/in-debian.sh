#!/usr/bin/env bash
# Runs a test script inside Debian 13, which has HTCondor. It gets a network with only a loopback, and
# every process that it starts ends with it.
#
#   QUEENS=target/release/queens scripts/in-debian.sh scripts/test-condor.sh
#
# It needs root and mmdebstrap. Inside, the scripts and the docs are in /project, and queens is on the PATH.
set -euo pipefail

project=$(realpath "$(dirname "$0")/..")
root=$(realpath -m "${CARGO_TARGET_DIR:-$project/target}/debian-13")

if [[ $1 != --inside ]]; then
    if [[ ! -f $root/is-ready ]]; then
        rm -rf "$root"
        # shellcheck disable=SC2016 # This is apt's own variable.
        mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | sed -n 1p)
        mmdebstrap --quiet --variant=apt trixie "$root" "$mirror" \
            --include=condor,minicondor,iproute2,openssh-server,openssh-client,parallel,rsync
        touch "$root/is-ready"
    fi
    install "${QUEENS:?set QUEENS to the binary}" "$root/usr/local/bin/queens"
    exec unshare --net --uts --mount --pid --fork --kill-child "$0" --inside "$(basename "$1")"
fi

# HTCondor holds every job unless the root is a mount of its own.
mount --bind "$root" "$root"
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
for scratch in tmp run home; do mount -t tmpfs tmpfs "$root/$scratch"; done
mkdir -p "$root/project"
mount -t tmpfs tmpfs "$root/project"
mkdir "$root/project/docs"
cp -r "$project/scripts" "$root/project"
cp "$project"/docs/*.md "$root/project/docs"
chmod -R a+rX "$root/project"
hostname localhost
echo '127.0.0.1 localhost' >"$root/etc/hosts"
chroot "$root" ip link set lo up
for user in user one two; do
    chroot "$root" id "$user" &>/dev/null || chroot "$root" useradd --shell /bin/bash --password '*' "$user"
    chroot "$root" install -d -m 700 -o "$user" "/home/$user"
done
exec env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin "$(command -v chroot)" "$root" "/project/scripts/$2"
