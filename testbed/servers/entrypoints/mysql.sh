#!/bin/bash
set -eo pipefail
source /etc/entrypoint.sh
[[ $1 != -* ]] || set -- mysqld "$@"
[ "$1" = mysqld ] || exec "$@"

data=/var/lib/mysql
for word; do [[ $word != --datadir=* ]] || data=${word#*=}; done
mkdir -p "$data"
leave_root mysql "$data" "$@"
[ ! -d "$data/mysql" ] || exec "$@"

[ -n "$MYSQL_ROOT_PASSWORD$MYSQL_ALLOW_EMPTY_PASSWORD$MYSQL_RANDOM_ROOT_PASSWORD" ] ||
  fail "a new database needs MYSQL_ROOT_PASSWORD, MYSQL_ALLOW_EMPTY_PASSWORD or MYSQL_RANDOM_ROOT_PASSWORD"
[ "$MYSQL_USER" != root ] || fail "MYSQL_USER cannot be root"
[ -z "$MYSQL_RANDOM_ROOT_PASSWORD" ] || MYSQL_ROOT_PASSWORD=$(head -c 24 /dev/urandom | base64)

# The image puts these values into SQL unescaped too.
accounts() {
  local host=${MYSQL_ROOT_HOST:-%}
  echo "ALTER USER root@localhost IDENTIFIED BY '$MYSQL_ROOT_PASSWORD';"
  [ "$host" = localhost ] ||
    echo "CREATE USER root@'$host' IDENTIFIED BY '$MYSQL_ROOT_PASSWORD'; GRANT ALL ON *.* TO root@'$host' WITH GRANT OPTION;"
  [ -z "$MYSQL_DATABASE" ] || echo "CREATE DATABASE IF NOT EXISTS \`$MYSQL_DATABASE\`;"
  [ -n "$MYSQL_USER" ] && [ -n "$MYSQL_PASSWORD" ] || return 0
  echo "CREATE USER '$MYSQL_USER' IDENTIFIED BY '$MYSQL_PASSWORD';"
  [ -z "$MYSQL_DATABASE" ] || echo "GRANT ALL ON \`${MYSQL_DATABASE//_/\\_}\`.* TO '$MYSQL_USER';"
}
load() { MYSQL_PWD=$MYSQL_ROOT_PASSWORD mysql --user=root --comments ${MYSQL_DATABASE:+"$MYSQL_DATABASE"} <"$1"; }

"$@" --initialize-insecure
"$@" --daemonize --skip-networking
accounts | mysql --user=root
run_init_scripts sql
MYSQL_PWD=$MYSQL_ROOT_PASSWORD mysqladmin --user=root shutdown
exec "$@"
