#!/bin/bash
set -e
source /etc/entrypoint.sh
[[ $1 != -* && $1 != *.conf ]] || set -- valkey-server "$@"
[ "$1" != valkey-server ] || leave_root valkey . "$@"
umask 0077
exec "$@"
