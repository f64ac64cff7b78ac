#!/usr/bin/env bash
# Builds the fuzz targets with libFuzzer, ASan and UBSan in build-fuzz/, and runs each for some seconds.
# Example: tests/fuzz/run.sh 60 settings control_packet
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 SECONDS [TARGET...]" >&2
  exit 2
fi
seconds=$1
shift
if (($# == 0)); then
  mapfile -t names < <(basename -s .cpp tests/fuzz/*.cpp)
  set -- "${names[@]}"
fi

if ! clang++ -fsanitize=fuzzer,address -x c++ -o /dev/null - 2>/dev/null \
  <<<'extern "C" int LLVMFuzzerTestOneInput(const char*, unsigned long) { return 0; }'; then
  echo "$0: clang or its libFuzzer is missing. On Debian, install those in packaging/packages/fuzz.txt." >&2
  exit 1
fi

CC=clang CXX=clang++ cmake -S . -B build-fuzz -G Ninja -DRINGSIDE_TESTS=ON -DRINGSIDE_FUZZ=ON \
  -DRINGSIDE_SANITIZE=address,undefined >/dev/null
cmake --build build-fuzz --target "${@/#/fuzz_}"

status=0
for name; do
  work=build-fuzz/fuzz/$name
  mkdir -p "$work/corpus"
  if "build-fuzz/tests/bin/fuzz_$name" -max_total_time="$seconds" -timeout=20 -artifact_prefix="$work/" \
    "$work/corpus" "tests/fuzz/seeds/$name" >"$work/log" 2>&1; then
    echo "$name: $(tail -n 1 "$work/log")"
  else
    tail -n 40 "$work/log"
    echo "$name: FAILED; the input and the log are in $work/"
    status=1
  fi
done
exit $status
