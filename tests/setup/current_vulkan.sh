#!/bin/sh
# Installs a current lavapipe, validation layer and loader into CACHE/current-vulkan.
set -eu

[ -e "$1/current-vulkan/lib/libVkLayer_khronos_validation.so" ] && exit 0
if ! command -v micromamba >/dev/null; then
  echo "micromamba is not installed, so the tests on a current lavapipe will be skipped." >&2
  exit 0
fi
micromamba create -q -y -p "$1/current-vulkan" -c conda-forge \
  mesa-lavapipe=26.2 vulkan-validation-layers=1.4.341 libvulkan-loader=1.4.341
