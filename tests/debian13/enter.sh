#!/usr/bin/env bash
# Runs a command, as root, in the copy of the tree on the Debian 13 system that check.sh made.
# Its mounts are in a namespace of its own, and go when the command ends.
# Example: sudo tests/debian13/enter.sh ctest --test-dir build -R hud
set -euo pipefail
root=$(realpath "$(dirname "$0")/../../build-debian13")
if [[ ${1:-} != --unshared ]]; then exec unshare --mount --propagation private "$0" --unshared "$@"; fi
shift

mount --bind "$root" "$root"
mount -t tmpfs run "$root/run"
# An X server claims its display number in /tmp, and this machine's servers use the same numbers.
for folder in /dev /proc /sys /tmp; do mount --rbind $folder "$root$folder"; done

environment=(HOME=/root LANG=C.UTF-8 PATH=/usr/local/bin:/usr/sbin:/usr/bin CXXFLAGS=-Werror)
for name in TERM http_proxy https_proxy no_proxy CMAKE_BUILD_PARALLEL_LEVEL; do
  [[ -z ${!name:-} ]] || environment+=("$name=${!name}")
done
# These keep their paths, which a conda environment has written into its files.
for name in RINGSIDE_SAMPLES RINGSIDE_TEST_CACHE; do
  [[ -d ${!name:-} ]] || continue
  folder=$(realpath "${!name}")
  mount --bind --mkdir "$folder" "$root$folder"
  environment+=("$name=$folder")
done

# The tests use bubblewrap, which the kernel does not allow after a mere chroot.
cd "$root"
pivot_root . mnt
hash -r
/usr/bin/umount --lazy /mnt
cd /ringside
exec /usr/bin/env -i "${environment[@]}" "$@"
