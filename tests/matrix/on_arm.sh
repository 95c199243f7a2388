#!/usr/bin/env bash
# usage: on_arm.sh DEBIAN_ARM COMMAND...
# Runs COMMAND where aarch64 programs start under qemu by themselves. The rule for that is in a
# user namespace of its own (Linux 6.7 or later), so it takes no root and the machine keeps none.
set -euo pipefail

if [ "$1" != --inside ]; then
    exec unshare --map-root-user --mount "$0" --inside "$@"
fi
arm=$2
shift 2
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
sed "s|/usr/libexec/[^:]*|$arm/usr/bin/qemu-aarch64-static|" "$arm/usr/lib/binfmt.d/qemu-aarch64.conf" \
    >/proc/sys/fs/binfmt_misc/register
# The tests must not take this root for a real one.
exec unshare --map-user=1000 --map-group=1000 env NVCC_SHIM_TEST_ARCH=aarch64 "$@"
