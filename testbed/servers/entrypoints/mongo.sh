#!/bin/bash
set -eo pipefail
source /etc/entrypoint.sh
[[ $1 != -* ]] || set -- mongod "$@"
[ "$1" = mongod ] || exec "$@"
leave_root mongodb /data "$@"

case ${MONGO_INITDB_ROOT_USERNAME:+user}${MONGO_INITDB_ROOT_PASSWORD:+password} in
  userpassword) [[ " $* " == *" --auth "* ]] || set -- "$@" --auth ;;
  ?*) fail "MONGO_INITDB_ROOT_USERNAME and MONGO_INITDB_ROOT_PASSWORD go together" ;;
esac
[[ $* == *--bind_ip* ]] || set -- "$@" --bind_ip_all
[ ! -e /data/db/WiredTiger ] || exec "$@"
[ -n "$MONGO_INITDB_ROOT_USERNAME" ] || [ -d /docker-entrypoint-initdb.d ] || exec "$@"

export MONGO_INITDB_DATABASE=${MONGO_INITDB_DATABASE:-test}
load() { mongosh --quiet "$MONGO_INITDB_DATABASE" "$1"; }

mongod --fork --bind_ip=127.0.0.1 --logpath=/tmp/init.log || fail "$(cat /tmp/init.log)"
[ -z "$MONGO_INITDB_ROOT_USERNAME" ] || mongosh --quiet admin --eval '
  const {MONGO_INITDB_ROOT_USERNAME: user, MONGO_INITDB_ROOT_PASSWORD: pwd} = process.env
  db.createUser({user, pwd, roles: ["root"]})'
run_init_scripts js
mongod --shutdown --dbpath=/data/db
exec "$@"
