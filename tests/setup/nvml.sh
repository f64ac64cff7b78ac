#!/bin/sh
# Fetches NVIDIA's nvml.h into CACHE/nvml, for the test that checks our declarations against it.
set -eu

[ -e "$1/nvml/nvml.h" ] && exit 0
if ! command -v micromamba >/dev/null; then
  echo "micromamba is not installed, so the check against nvml.h will be skipped." >&2
  exit 0
fi
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT
micromamba create -q -y -p "$prefix/env" -c conda-forge --no-deps cuda-nvml-dev
mkdir -p "$1/nvml"
cp "$prefix"/env/targets/*/include/nvml.h "$1/nvml/nvml.h"
