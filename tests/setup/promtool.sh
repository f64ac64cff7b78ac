#!/bin/sh
# Unpacks promtool into CACHE/promtool. Installing Debian's package would also start a Prometheus server.
set -eu

[ -x "$1/promtool/promtool" ] && exit 0
mkdir -p "$1/promtool"
target=$(cd "$1/promtool" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
if ! apt-get -qq download prometheus 2>/dev/null; then
  echo "apt cannot fetch prometheus, so the check with promtool will be skipped. Run apt-get update." >&2
  exit 0
fi
dpkg-deb -x prometheus_*.deb .
[ -x usr/bin/promtool ] || { apt-get -qq download promtool && dpkg-deb -x promtool_*.deb .; }
mv usr/bin/promtool "$target/"
