# shellcheck shell=bash
# Each script that installs into .tools/ sources this from the repository's root.
tools=$(realpath --canonicalize-missing --no-symlinks "${TEST_TOOLS:-.tools}")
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

llama_server() {
  once llama from_conda llama "llama.cpp=9222=cpu*"
}

# Converts a SmolLM2 model from Hugging Face into the folder that the first argument names.
chat_model() {
  mkdir -p "$tools/$1"
  .venv/bin/uv run --quiet --no-project --isolated --with gguf==0.19.0 --with huggingface-hub==2.8.0 \
    python scripts/convert_chat_model.py "$2" "$tools/$1/model.gguf"
}

# Prints a key that changes with a runtime's pins, those of its clients, and any further files.
pins_key() {
  cat services/septet_packs/{runtimes/"$1",resources/*}/entry.yaml "${@:2}" | cksum
}

# Prints a spec of the given services, each of which uses a resource of every type with a server unless it has `uses`.
spec_with_every_resource() {
  .venv/bin/python - "$@" <<'PYTHON'
import json, sys, yaml
from septet_catalog.registry import load_catalog

types = list(load_catalog().servers)
services = {f"s{number}": {"uses": types, **yaml.safe_load(text)} for number, text in enumerate(sys.argv[1:])}
print(json.dumps({"services": services, "resources": {name: {"type": name} for name in types}}))
PYTHON
}
