#!/bin/bash
set -e
source /etc/entrypoint.sh
[[ $1 != rabbitmq* ]] || leave_root rabbitmq /var/lib/rabbitmq "$@"
exec "$@"
