# In `url`, `environment`, `command`, `healthcheck` and `shell`, these are filled in:
# {host}, {port}, {database}, and {password}, which stands for the variable that holds it.
resources:
  postgres:
    title: PostgreSQL
    aliases: [postgresql, postgre, pg, psql, pgsql]
    role: database
    assumed: true
    name_suffix: db
    port: 5432
    variable: DATABASE_URL
    url: postgresql://app:{password}@{host}:{port}/{database}
    default_version: "18"
    versions:
      "18": {image: "postgres:18.6-alpine", data_dir: /var/lib/postgresql}
      "17": {image: "postgres:17.11-alpine", data_dir: /var/lib/postgresql/data}
      "16": {image: "postgres:16.15-alpine", data_dir: /var/lib/postgresql/data}
      "15": {image: "postgres:15.19-alpine", data_dir: /var/lib/postgresql/data}
    user: postgres
    user_id: 70
    environment:
      POSTGRES_DB: "{database}"
      POSTGRES_USER: app
      POSTGRES_PASSWORD: "{password}"
    # Over TCP: while it initialises, the image runs a server that listens on the socket only.
    healthcheck: [CMD, pg_isready, --host=127.0.0.1, --username=app, "--dbname={database}"]
    shell: [psql, --username=app, "--dbname={database}"]
  redis:
    title: Redis
    aliases: [valkey]
    note: runs as Valkey, the open-source fork that speaks the Redis protocol
    role: cache
    assumed: true
    name_suffix: cache
    port: 6379
    variable: REDIS_URL
    url: redis://default:{password}@{host}:{port}/0
    default_version: "9"
    versions:
      "9": {image: "valkey/valkey:9.1.2-alpine", data_dir: /data}
    user: valkey
    user_id: 999
    environment:
      REDISCLI_AUTH: "{password}"
    # An empty password would switch authentication off, so the shell refuses one.
    command:
      - sh
      - -c
      - exec valkey-server --appendonly yes --requirepass "${REDISCLI_AUTH:?run ./idp init}"
    healthcheck: [CMD-SHELL, valkey-cli ping | grep -q PONG]
    shell: [valkey-cli]
