#!/usr/bin/env bash
# Tests the AVX-512 back end on a machine without it. QEMU has no AVX-512, so this boots Linux in Bochs.
#
#   scripts/emulate-avx512.sh VMLINUZ [MODEL...]
#
# VMLINUZ is a kernel, such as that of Debian's linux-image-cloud-amd64. A MODEL is one of Bochs's CPUs.
# If none is named, they are an Ice Lake, which has VPOPCNTDQ, and a Skylake, which does not. It needs
# Debian's bochs, bochs-term, bochsbios, vgabios, isolinux, syslinux-common, genisoimage, busybox-static
# and cpio.
set -euo pipefail
[[ -f ${1:-} ]] || { echo "usage: $0 VMLINUZ [MODEL...]" >&2 && exit 2; }
kernel=$(realpath "$1")
shift
(($# > 0)) || set -- corei7_icelake_u corei7_skylake_x
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# built ARGUMENT...: runs cargo, and prints the path of the program that it made.
built() {
    cargo "$@" --quiet --locked --message-format json | sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}

# The guest's files: a shell, our two programs with their libraries, and what it is to do.
make_root() {
    local root=$work/root
    mkdir -p "$root"/{bin,dev,proc,sys}
    cp /bin/busybox "$root/bin"
    cp "$(built build)" "$root/bin/queens"
    cp "$(built test --lib --no-run)" "$root/bin/tests"
    ldd "$root/bin/queens" "$root/bin/tests" | grep -o '\s/\S*' | sort -u | xargs cp -L --parents -t "$root"
    cat >"$root/init" <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc && mount -t sysfs sys /sys && mount -t devtmpfs dev /dev
exec >/dev/ttyS0 2>&1
[ "$(queens 13 --partition 4 --simd avx512)" = 73712 ] &&
    [ "$(queens 14 --partition 4 --simd avx512)" = 365596 ] &&
    tests simd:: fans::tests::each_unit fans::tests::slow_fills &&
    echo PASSED
sleep 1
poweroff -f
END
    chmod +x "$root/init"
}

make_disc() {
    local disc=$work/disc
    mkdir "$disc"
    cp "$kernel" "$disc/vmlinuz"
    cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 "$disc"
    (cd "$work/root" && find . | cpio --create --format newc --quiet) >"$disc/initrd"
    # Without the compact forms of XSAVE, Linux does not depend on how Bochs sizes them.
    echo "default vmlinuz initrd=initrd console=ttyS0 quiet noxsaves clearcpuid=xsavec,xsaves,fsrm,pku" \
        "mitigations=off cryptomgr.notests" >"$disc/isolinux.cfg"
    genisoimage -quiet -o "$work/disc.iso" -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table "$disc"
}

# Bochs names a terminal of its own for the guest's screen, and stalls if nobody reads that.
drain_screen() {
    local screen
    screen=$(grep --max-count=1 --only-matching '/dev/pts/[0-9]*')
    stty --file="$screen" raw -echo
    cat "$screen" >/dev/null 2>&1 &
    cat >/dev/null
}

# boot MODEL: runs the disc until it powers off, and leaves what it printed in `printed`.
boot() {
    cat >bochsrc <<END
megs: 1024
cpu: model=$1, ips=200000000, reset_on_triple_fault=0
display_library: term
romimage: file=/usr/share/bochs/BIOS-bochs-latest
vgaromimage: file=/usr/share/vgabios/vgabios.bin
ata0-master: type=cdrom, path=disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=printed
log: bochs.log
sound: driver=dummy
speaker: enabled=0
panic: action=fatal
END
    : >printed
    # Bochs starts in its debugger, wants a terminal, and takes powering off for a failure.
    echo continue >debugger
    TERM=xterm script --quiet --command 'timeout --foreground 1h bochs -q -f bochsrc -rc debugger' /dev/null \
        </dev/null | drain_screen || true
}

make_root
make_disc
cd "$work"
for model; do
    boot "$model"
    cat printed
    grep -q '^PASSED' printed
    echo "$model: ok"
done
