#!/bin/sh
# Unpacks Debian 13's IGT, the libraries that it needs and the xe kernel header into CACHE/debian13.
# Debian 12 has no xe metric library. Nothing is installed, and the machine's apt state is not touched.
set -eu

target=$1/debian13
[ -e "$target/complete" ] && exit 0
[ "$(dpkg --print-architecture)" = amd64 ] || exit 0

# shellcheck disable=SC2016  # $(REPO_URI) is apt's own placeholder
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
if [ -z "$mirror" ]; then
  echo "apt knows no Debian mirror, so the xe tests will be skipped. Run apt-get update and try again." >&2
  exit 0
fi

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
chmod 755 "$state"
mkdir -p "$state/lists/partial" "$state/archives/partial" "$state/empty"
: >"$state/status"
echo "deb [arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" \
  >"$state/sources.list"

private_apt() {
  apt-get -qq -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" \
    -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts="$state/empty" \
    -o APT::Architectures=amd64 -o Debug::NoLocking=true "$@"
}
private_apt update
private_apt install -y --download-only --no-install-recommends intel-gpu-tools linux-libc-dev libstdc++6

rm -rf "$target"
mkdir -p "$target"
for package in "$state"/archives/*.deb; do
  case ${package##*/} in
    lib* | zlib* | intel-gpu-tools_* | linux-libc-dev_*) dpkg-deb -x "$package" "$target" ;;
  esac
done
rm -rf "${target:?}/usr/share" "${target:?}/usr/libexec"
touch "$target/complete"
