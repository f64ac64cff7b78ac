#!/usr/bin/env bash
# On Debian 13, does the main job in a Direct3D 11 program under Wine with DXVK, and in vkmark.
# Screenshots and captures stay in build/programs/.
set -euo pipefail
cd "$(dirname "$0")/../.."
tree=$PWD

if [[ -z ${DISPLAY:-} ]]; then
  grep -v '^#' packaging/packages/debian13-programs.txt |
    DEBIAN_FRONTEND=noninteractive xargs apt-get -qq install -y --no-install-recommends >/dev/null
  exec xvfb-run -a -s '-screen 0 1024x768x24 -noreset' tests/debian13/programs.sh
fi

rm -rf build/programs
mkdir build/programs
cd build/programs
export PATH=$tree/build/bin:$PATH XDG_DATA_DIRS=$tree/build/share:/usr/share XDG_DATA_HOME=$PWD

# main_job NAME COMMAND...
main_job() {
  SCREENSHOT=$1.png CAPTURE=$PWD/$1.jsonl.zst "$tree/tests/install/main_job.sh" env RINGSIDE=1 "${@:2}"
}

# plays_to_the_end EXIT_CODE CONDITION COMMAND...: the report of the whole run must meet jq's CONDITION.
plays_to_the_end() {
  local status=0 capture=$3-whole.jsonl.zst
  ringside run --capture "$capture" -- "${@:3}" || status=$?
  if ((status != $1)) || ! ringside report "$capture" --json | jq -e "$2" >/dev/null; then
    echo "${*:3}: expected exit code $1, got $status; $capture must meet $2" >&2
    exit 1
  fi
}

export WINEPREFIX=$tree/build/wine WINEDEBUG=-all DXVK_LOG_LEVEL=none
export WINEDLLOVERRIDES='d3d11,dxgi=n;mscoree,mshtml,winedbg.exe,winemenubuilder.exe='
trap 'wineserver --kill || true' EXIT
x86_64-w64-mingw32-gcc -Wall -Wextra -Werror -o 'My Game.exe' "$tree/tests/debian13/triangle.c" \
  -ld3d11 -ld3dcompiler -ldxguid
for library in d3d11 dxgi; do cp /usr/lib/dxvk/wine64/$library.dll.so $library.dll; done
# Through XRandR, Xvfb reports a refresh rate of 0, by which DXVK divides.
wine reg add 'HKCU\Software\Wine\X11 Driver' /v UseXRandR /d N /f
wine reg add 'HKCU\Software\Wine\X11 Driver' /v UseXVidMode /d N /f
wineserver --wait
main_job wine wine 'My Game.exe'
plays_to_the_end 42 '.game == "My Game.exe" and .engine == "DXVK" and .frames > 190' wine 'My Game.exe' 200

main_job vkmark vkmark --winsys xcb --benchmark cube:duration=600
plays_to_the_end 0 '.game == "vkmark" and .queues[0].busy_percent > 0' vkmark --winsys xcb --benchmark :duration=0.3
echo "Wine with DXVK, and vkmark: passed"
