#!/usr/bin/env bash
# Runs a program with the layer from PREFIX in a container like Steam's, only barer. It has the program, the
# Vulkan loader, lavapipe and the libraries that those need, the X server's socket and one SHARED folder. It has
# no HOME, almost no /sys, and its own /tmp, PIDs and user namespace.
set -euo pipefail
prefix=$1 shared=$2 program=$(command -v "$3")
shift 3

arch=$(uname -m)
manifest=/usr/share/vulkan/icd.d/lvp_icd.$arch.json
[[ -e $manifest ]] || manifest=${manifest/.$arch/}
folder=/usr/lib/$arch-linux-gnu
# A newer vkcube opens the loader by itself, so ldd does not name it.
libraries=("$folder/libvulkan_lvp.so" "$folder/libvulkan.so.1")
binds=()
while read -r file; do
  binds+=(--ro-bind "$file" "$file")
done < <(
  printf '%s\n' "$program" "$manifest" "${libraries[@]}" "/tmp/.X11-unix/X${DISPLAY#:}" /sys/devices/system/cpu
  ldd "$program" "${libraries[@]}" | grep -oP '/\S+(?= \(0x)' | sort -u
)

exec bwrap --unshare-all --share-net --die-with-parent --proc /proc --dev /dev --tmpfs /tmp "${binds[@]}" \
  --ro-bind "$prefix/lib/ringside/$arch" "/usr/lib/ringside/$arch" \
  --ro-bind "$prefix/share/vulkan/implicit_layer.d" /usr/share/vulkan/implicit_layer.d \
  --bind "$shared" "$shared" --clearenv --setenv DISPLAY "$DISPLAY" --setenv RINGSIDE 1 \
  --setenv RINGSIDE_CONTROL_GROUP "${RINGSIDE_CONTROL_GROUP:-}" "$program" "$@"
