#!/usr/bin/env bash
# Installs a .deb with dpkg, runs a command, and removes the package. Run it in a mount namespace of its own:
# it lays overlays in SCRATCH over the system, so that nothing stays installed.
# Example: unshare --mount --map-root-user with_package.sh SCRATCH ringside.deb ringside --version
set -euo pipefail
scratch=$1 package=$2
shift 2
if [[ $(readlink /proc/self/ns/mnt) == "$(readlink /proc/$PPID/ns/mnt)" ]]; then
  echo "run this under unshare --mount" >&2
  exit 2
fi

mount -t tmpfs scratch "$scratch"
for folder in /usr /var /etc; do
  mkdir -p "$scratch$folder"/{changes,work}
  mount -t overlay overlay -o "lowerdir=$folder,upperdir=$scratch$folder/changes,workdir=$scratch$folder/work" $folder
done
mount -t tmpfs run /run # hides systemd from the package's scripts

dpkg --install --no-triggers "$package"
"$@"
dpkg --purge --no-triggers ringside
if find "$scratch/usr/changes" -iname '*ringside*' ! -type c | grep .; then
  echo "left behind after removing the package" >&2
  exit 1
fi
