#!/usr/bin/env bash
# Plays a player: starts the given vkcube command, looks at the HUD, hides it by hotkey, records and reads a
# capture. Needs `ringside` on PATH, and an X server of its own with no window manager.
# Example: xvfb-run tests/install/main_job.sh env RINGSIDE=1 vkcube
set -euo pipefail
export RINGSIDE_CONTROL_GROUP="main-job-$$-$RANDOM"

eventually() {
  for _ in {1..300}; do
    "$@" >/dev/null 2>&1 && return
    sleep 0.1
  done
  echo "never happened: $*" >&2
  return 1
}

# vkcube opens at 100,100 and leaves this corner in one colour.
corner_colours() { xwd -root -silent | convert xwd:- -crop 80x40+110+110 -format %k info:; }
hud_shows() { (($(corner_colours) > 8)); }
hud_is_hidden() { (($(corner_colours) == 1)); }
is_playing() { ringside ctl --json | jq -e '.[0].frames > 0'; }

"$@" &
game=$!
trap 'kill $game; wait $game || true' EXIT

eventually is_playing
eventually hud_shows
[[ -z ${SCREENSHOT:-} ]] || { sleep 2 && xwd -root -silent | convert xwd:- "$SCREENSHOT"; }
xdotool mousemove 250 250 key ctrl+shift+o
eventually hud_is_hidden
ringside ctl show >/dev/null
eventually hud_shows
capture=$(ringside ctl capture ${CAPTURE:+"$CAPTURE"} --duration 0.5 --wait --json | jq -r '.[0].capture.path')
ringside report "$capture" --json | jq -e '.frames > 0' >/dev/null
echo "main job done: $capture"
