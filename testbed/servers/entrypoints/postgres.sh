#!/bin/bash
set -eo pipefail
source /etc/entrypoint.sh
[[ $1 != -* ]] || set -- postgres "$@"
[ "$1" = postgres ] || exec "$@"

export POSTGRES_USER=${POSTGRES_USER:-postgres}
export POSTGRES_DB=${POSTGRES_DB:-$POSTGRES_USER}
mkdir -p "$PGDATA"
chmod 700 "$PGDATA" || true
leave_root postgres "$PGDATA" "$@"
[ ! -s "$PGDATA/PG_VERSION" ] || exec "$@"

[ -n "$POSTGRES_PASSWORD" ] || [ "$POSTGRES_HOST_AUTH_METHOD" = trust ] ||
  fail "a new database needs POSTGRES_PASSWORD, or POSTGRES_HOST_AUTH_METHOD=trust"
! mountpoint -q /var/lib/postgresql/data || [[ $PGDATA != /var/lib/postgresql/*/docker ]] ||
  fail "from version 18 on, the volume belongs at /var/lib/postgresql"

sql() { psql --set=ON_ERROR_STOP=1 --no-psqlrc --username="$POSTGRES_USER" --dbname="$POSTGRES_DB" "$@"; }
load() { sql --file="$1"; }

# shellcheck disable=SC2086
initdb --no-sync --username="$POSTGRES_USER" --pwfile=<(echo "$POSTGRES_PASSWORD") $POSTGRES_INITDB_ARGS
# As in the image, loopback is trusted and every other address needs the password.
echo "host all all all ${POSTGRES_HOST_AUTH_METHOD:-$(postgres -C password_encryption)}" >>"$PGDATA/pg_hba.conf"
pg_ctl start --wait --options="$(printf '%q ' "${@:2}" -c listen_addresses=)"
[ "$POSTGRES_DB" = postgres ] || createdb --username="$POSTGRES_USER" -- "$POSTGRES_DB"
run_init_scripts sql
pg_ctl stop --wait --mode=fast
exec "$@"
