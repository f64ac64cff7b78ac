#!/usr/bin/env bash
# Clones this repository's HEAD, builds it, installs it into a new home, deletes the clone and does the main job.
# It takes minutes, so it is not part of `./run test`, which installs the packages that it needs.
set -euo pipefail
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

git clone --quiet "file://$repository" clone
cmake -S clone -B clone/build -G Ninja "$@" >/dev/null
cmake --build clone/build
cmake --install clone/build --prefix "$work/home/.local" >/dev/null
cp clone/tests/install/main_job.sh .
rm -rf clone

env -u XDG_DATA_HOME -u XDG_CONFIG_HOME HOME="$work/home" PATH="$work/home/.local/bin:$PATH" \
  xvfb-run --auto-servernum --server-args='-screen 0 640x640x24' ./main_job.sh env RINGSIDE=1 vkcube
