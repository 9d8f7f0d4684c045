# shellcheck shell=bash
# Sourced by each entry point.

fail() {
  echo "error: $*" >&2
  exit 1
}

# leave_root USER FOLDER COMMAND...: root gives the folder to the user, and starts the entry point again as that user.
leave_root() {
  [ "$(id -u)" = 0 ] || return 0
  chown -R "$1" "$2"
  exec setpriv --reuid="$1" --regid="$1" --clear-groups "$0" "${@:3}"
}

# Runs the init scripts in order. Those that end in the given suffix go to the function `load`.
run_init_scripts() {
  local file
  [ -d /docker-entrypoint-initdb.d ] || return 0
  ls /docker-entrypoint-initdb.d >/dev/null
  for file in /docker-entrypoint-initdb.d/*; do
    # shellcheck disable=SC1090
    case $file in
      *.sh) if [ -x "$file" ]; then "$file"; else source "$file"; fi ;;
      *."$1") load "$file" ;;
      *.sql.gz) [ "$1" != sql ] || gunzip -c "$file" | load /dev/stdin ;;
      *) echo "ignoring $file" ;;
    esac
  done
}
