#!/usr/bin/env bash
# Makes a minimal Debian 13 in build-debian13/. There, on a copy of the committed tree and with warnings as
# errors, it runs the demo, the suites that match REGEX or all, and programs.sh. A second run reuses all it can.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD/build-debian13

bootstrap() {
  local mirror proxy=
  # shellcheck disable=SC2016  # $(REPO_URI) is apt's own placeholder
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  if [[ -z $mirror ]]; then
    echo "apt knows no Debian mirror. On Debian, run apt-get update and try again." >&2
    exit 1
  fi
  eval "$(apt-config shell proxy "Acquire::${mirror%%:*}::Proxy")"

  rm -rf --one-file-system "$root"
  mkdir -p "$root/usr/local/share"
  [[ ! -d /usr/local/share/ca-certificates ]] || cp -rL /usr/local/share/ca-certificates "$root/usr/local/share/"
  echo "Making a Debian 13 system in $root" >&2
  env ${proxy:+"${mirror%%:*}_proxy=$proxy"} unshare --mount \
    debootstrap --variant=minbase --include=ca-certificates --force-check-gpg trixie "$root" "$mirror" >/dev/null
  apt-config dump Acquire::{http,https,Check-Date,Check-Valid-Until} >"$root/etc/apt/apt.conf.d/50host"
  echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/throwaway"
  # No package may start a service.
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
  mkdir "$root/ringside"
}

[[ -d $root/ringside ]] || bootstrap
cp --remove-destination /etc/hosts /etc/resolv.conf "$root/etc/"
if micromamba=$(command -v micromamba); then cp --update "$micromamba" "$root/usr/local/bin/"; fi
# With an index of its own, git rewrites only the files that differ, so the build stays incremental.
GIT_INDEX_FILE=$root/ringside.index git --work-tree="$root/ringside" read-tree --reset -u HEAD
[[ -z ${RINGSIDE_TEST_CACHE:-} ]] || install -d -o "${SUDO_UID:-0}" "$RINGSIDE_TEST_CACHE"

tests/debian13/enter.sh ./run
status=0
tests/debian13/enter.sh ./run test "$@" || status=$?
tests/debian13/enter.sh tests/debian13/programs.sh
echo "The screenshots and captures are in build-debian13/ringside/build/programs/."
((status == 0)) || echo "Some suites failed: see above." >&2
exit $status
