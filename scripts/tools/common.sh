# shellcheck shell=bash
# Sourced, from the repository's root, by each script that installs into .tools/.
tools=$PWD/.tools
mkdir -p "$tools"

# Runs a step unless it has already run with the same arguments.
once() {
  local stamp="$tools/$1.installed"
  shift
  [ "$(cat "$stamp" 2>/dev/null)" = "$*" ] && return
  "$@"
  echo "$*" >"$stamp"
}

from_conda() {
  command -v micromamba >/dev/null || { echo "make tools needs micromamba: https://mamba.readthedocs.io" >&2; exit 1; }
  rm -rf "${tools:?}/$1"
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$tools/$1" "${@:2}"
}

from_debian() {
  [ "$(id -u)" != 0 ] || apt-get update -qq
  mkdir -p "$tools/debian"
  (cd "$tools/debian" && apt-get download -qq "$@" && for file in ./*.deb; do dpkg -x "$file" . && rm "$file"; done)
}
