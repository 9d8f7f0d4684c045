# {user}, {host}, {port} and {database} are filled in throughout; `shell` has no host or port. {password} stands for the
# variable that holds it, in `url` and environments alone. Each target escapes `$` itself.
# An empty password opens no server: only the fields under `without_password` do, which the local stack alone can use.
# After a change to a Go client, run `make go-modules`. java.yaml explains `managed`, and end-of-life.yaml the dates.
resources:
  postgres:
    title: PostgreSQL
    aliases: [postgresql, postgre, pg, psql, pgsql]
    role: database
    assumed: true
    name_suffix: db
    port: 5432
    variable: DATABASE_URL
    url: postgresql://{user}:{password}@{host}:{port}/{database}
    default_version: "18"
    versions:
      "18": {image: "postgres:18.6-alpine", data_dir: /var/lib/postgresql}
      "17": {image: "postgres:17.11-alpine", data_dir: /var/lib/postgresql/data}
      "16": {image: "postgres:16.15-alpine", data_dir: /var/lib/postgresql/data}
      "15": {image: "postgres:15.19-alpine", data_dir: /var/lib/postgresql/data}
      "14": {image: "postgres:14.24-alpine", data_dir: /var/lib/postgresql/data}
      "13": {image: "postgres:13.23-alpine", data_dir: /var/lib/postgresql/data}
      "12": {image: "postgres:12.22-alpine", data_dir: /var/lib/postgresql/data}
    extensions:
      vector:
        images:
          "18": pgvector/pgvector:0.8.6-pg18
          "17": pgvector/pgvector:0.8.6-pg17
          "16": pgvector/pgvector:0.8.6-pg16
          "15": pgvector/pgvector:0.8.6-pg15
          "14": pgvector/pgvector:0.8.6-pg14
          "13": pgvector/pgvector:0.8.6-pg13
      postgis:
        images:
          "18": postgis/postgis:18-3.6-alpine
          "17": postgis/postgis:17-3.5-alpine
          "16": postgis/postgis:16-3.5-alpine
          "15": postgis/postgis:15-3.5-alpine
          "14": postgis/postgis:14-3.5-alpine
    init_dir: /docker-entrypoint-initdb.d
    without_password:
      url: postgresql://{user}@{host}:{port}/{database}
      environment:
        POSTGRES_DB: "{database}"
        POSTGRES_USER: "{user}"
        POSTGRES_HOST_AUTH_METHOD: trust
    user: postgres
    user_id: 70
    environment:
      POSTGRES_DB: "{database}"
      POSTGRES_USER: "{user}"
      POSTGRES_PASSWORD: "{password}"
    # Over TCP: while it initialises, the image runs a server that listens on the socket only.
    healthcheck: [CMD, pg_isready, --host=127.0.0.1, "--username={user}", "--dbname={database}"]
    shell: [psql, "--username={user}", "--dbname={database}"]
    backup: [pg_dump, "--username={user}", "--dbname={database}", --format=custom]
    restore: [pg_restore, "--username={user}", "--dbname={database}", --clean, --if-exists, --no-owner, --single-transaction]
    writable: [/tmp, /var/run/postgresql]
    # PostgreSQL wants an empty folder of its own.
    volume_environment:
      PGDATA: /var/lib/postgresql/data/pgdata
    exporter:
      image: quay.io/prometheuscommunity/postgres-exporter:v0.20.1
      port: 9187
      environment:
        DATA_SOURCE_URI: "{host}:{port}/{database}?sslmode=disable"
        DATA_SOURCE_USER: "{user}"
        DATA_SOURCE_PASS: "{password}"
      up: pg_up
      load: pg_stat_database_numbackends
      load_title: connections
    clients:
      python:
        psycopg[binary]: 3.3.11
        psycopg-pool: 3.3.4
      node:
        pg: 8.23.1
        "@types/pg": 8.23.1
      go:
        github.com/jackc/pgx/v5: v5.13.0
      java:
        com.zaxxer:HikariCP: managed
        org.postgresql:postgresql: managed
    end_of_life:
      product: postgresql
      cycles:
        "18": 2030-11-14
        "17": 2029-11-08
        "16": 2028-11-09
        "15": 2027-11-11
        "14": 2026-11-12
        "13": 2025-11-13
        "12": 2024-11-21
  redis:
    title: Redis
    aliases: [valkey]
    note: runs as Valkey, the open-source fork that speaks the Redis protocol
    role: cache
    assumed: true
    name_suffix: cache
    port: 6379
    tls_port: 6380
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
    without_password:
      url: redis://{host}:{port}/0
      environment: {}
      command: [valkey-server, --appendonly, "yes", --protected-mode, "no"]
    healthcheck: [CMD-SHELL, valkey-cli ping | grep -q PONG]
    shell: [valkey-cli]
    exporter:
      image: oliver006/redis_exporter:v1.89.0
      port: 9121
      environment:
        REDIS_ADDR: redis://{host}:{port}
        REDIS_PASSWORD: "{password}"
      up: redis_up
      load: redis_memory_used_bytes
      load_title: bytes in use
    clients:
      python:
        redis: 8.2.1
      node:
        redis: 6.4.0
      go:
        github.com/redis/go-redis/v9: v9.24.1
      java:
        redis.clients:jedis: managed
    end_of_life:
      product: valkey
      title: Valkey
      cycles:
        "9.1": null
        "9.0": 2028-10-21
        "8.1": 2030-03-31
        "8.0": 2027-09-15
  mysql:
    title: MySQL
    role: database
    name_suffix: mysql
    port: 3306
    variable: MYSQL_URL
    url: mysql://{user}:{password}@{host}:{port}/{database}
    system_databases: [mysql, sys, information_schema, performance_schema]
    default_version: "9"
    versions:
      "9": {image: "mysql:9.7.2", data_dir: /var/lib/mysql}
      "8": {image: "mysql:8.4.11", data_dir: /var/lib/mysql}
    older_versions: ["5"]
    extensions:
      # Older clients know no other way to sign in. MySQL 9 has removed it.
      mysql_native_password:
        images: {"8": "mysql:8.4.11"}
        arguments: [--mysql-native-password=ON, --authentication-policy=mysql_native_password]
    init_dir: /docker-entrypoint-initdb.d
    # The image refuses to create a user of this name, and any other user with no password.
    as_root:
      environment:
        MYSQL_DATABASE: "{database}"
        MYSQL_PASSWORD: "{password}"
        MYSQL_ROOT_PASSWORD: "{password}"
        MYSQL_ROOT_HOST: "%"
    without_password:
      environment:
        MYSQL_DATABASE: "{database}"
        MYSQL_ALLOW_EMPTY_PASSWORD: "yes"
        MYSQL_ROOT_HOST: "%"
    user: mysql
    user_id: 999
    size: medium
    start_seconds: 180
    environment:
      MYSQL_DATABASE: "{database}"
      MYSQL_USER: "{user}"
      MYSQL_PASSWORD: "{password}"
      # The image requires one. Root can sign in only from inside the container.
      MYSQL_ROOT_PASSWORD: "{password}"
      MYSQL_ROOT_HOST: localhost
    # Nothing reads the binary log. It would fill the disk, and keep `app` from creating triggers.
    # With the performance schema it idles at 490 MB, and would be killed at the smallest size.
    command: [mysqld, --datadir=/var/lib/mysql/data, --skip-log-bin, --performance-schema=OFF, --mysqlx=OFF]
    # Over TCP, as for PostgreSQL. A refusal counts as an answer.
    # Signing in makes the server cache the login. Until then, it refuses clients that use neither TLS nor its RSA key.
    healthcheck: [CMD, sh, -c, 'exec env MYSQL_PWD="$MYSQL_PASSWORD" mysqladmin ping --host=127.0.0.1 --user={user}']
    shell: [sh, -c, 'MYSQL_PWD="$MYSQL_PASSWORD" exec mysql --user={user} {database}']
    backup:
      - sh
      - -c
      - >-
        MYSQL_PWD="$MYSQL_PASSWORD" exec mysqldump --user={user} --single-transaction --no-tablespaces
        --set-gtid-purged=OFF --routines --events {database}
    restore: [sh, -c, 'MYSQL_PWD="$MYSQL_PASSWORD" exec mysql --user={user} --binary-mode {database}']
    writable: [/tmp, /var/run/mysqld]
    exporter:
      image: prom/mysqld-exporter:v0.18.0
      port: 9104
      # `app` may not ask about replication, and there is none.
      command: ["--mysqld.address={host}:{port}", "--mysqld.username={user}", --no-collect.slave_status]
      environment:
        MYSQLD_EXPORTER_PASSWORD: "{password}"
      up: mysql_up
      load: mysql_global_status_threads_connected
      load_title: connections
    clients:
      python:
        pymysql[rsa]: 1.2.4
        sqlalchemy: 2.1.10
      node:
        mysql2: 3.27.0
      go:
        github.com/go-sql-driver/mysql: v1.11.0
      java:
        com.mysql:mysql-connector-j: managed
        com.zaxxer:HikariCP: managed
    end_of_life:
      product: mysql
      cycles:
        "9.7": 2034-04-21
        "8.4": 2032-04-30
        "8.0": 2026-04-30
  mongodb:
    title: MongoDB
    aliases: [mongo]
    role: database
    name_suffix: mongo
    port: 27017
    variable: MONGODB_URL
    url: mongodb://{user}:{password}@{host}:{port}/{database}?authSource=admin
    system_databases: [admin, config, local]
    default_version: "8"
    versions:
      "8": {image: "mongo:8.0.29-noble", data_dir: /data/db}
      "7": {image: "mongo:7.0.40-jammy", data_dir: /data/db}
    older_versions: ["3", "4", "5", "6"]
    init_dir: /docker-entrypoint-initdb.d
    init_environment:
      MONGO_INITDB_DATABASE: "{database}"
    without_password:
      url: mongodb://{host}:{port}/{database}
      environment:
        GLIBC_TUNABLES: glibc.pthread.rseq=1
      command: [mongod, --quiet]
      backup: [mongodump, --quiet, "--db={database}", --archive, --gzip]
      restore: [mongorestore, --quiet, "--nsInclude={database}.*", --archive, --gzip, --drop, --stopOnError]
      shell: [mongosh, --quiet, "{database}"]
      exporter:
        environment:
          MONGODB_URI: mongodb://{host}:{port}/admin
    user: mongodb
    user_id: 999
    size: medium
    start_seconds: 90
    environment:
      MONGO_INITDB_ROOT_USERNAME: "{user}"
      MONGO_INITDB_ROOT_PASSWORD: "{password}"
      # The image's own setting turns on an allocator cache that crashes on Linux 6.19 (SERVER-121912).
      GLIBC_TUNABLES: glibc.pthread.rseq=1
    # Without --quiet it logs each health check. It sizes its cache from the container's limit.
    command: [mongod, --auth, --quiet]
    # mongosh takes seconds to start. While it initialises, the image runs a server on 127.0.0.1 alone.
    healthcheck: [CMD, bash, -c, ": </dev/tcp/127.0.0.2/{port}"]
    backup:
      - sh
      - -c
      - >-
        exec mongodump --quiet --username={user} --password="$MONGO_INITDB_ROOT_PASSWORD" --authenticationDatabase=admin
        --db={database} --archive --gzip
    restore:
      - sh
      - -c
      - >-
        exec mongorestore --quiet --username={user} --password="$MONGO_INITDB_ROOT_PASSWORD" --authenticationDatabase=admin
        --nsInclude='{database}.*' --archive --gzip --drop --stopOnError
    shell:
      - mongosh
      - --quiet
      - --shell
      - --eval=void db.getSiblingDB("admin").auth("{user}", process.env.MONGO_INITDB_ROOT_PASSWORD)
      - "{database}"
    writable: [/tmp]
    exporter:
      image: percona/mongodb_exporter:0.47.2
      port: 9216
      command: [--collector.diagnosticdata]
      environment:
        MONGODB_URI: mongodb://{user}:{password}@{host}:{port}/admin
      up: mongodb_up
      load: mongodb_ss_connections{conn_type="current"}
      load_title: connections
    clients:
      python:
        pymongo: 4.20.3
      node:
        mongodb: 7.10.1
      go:
        go.mongodb.org/mongo-driver/v2: v2.11.0
      java:
        org.mongodb:mongodb-driver-sync: managed
    end_of_life:
      product: mongodb
      cycles:
        "8.0": 2029-10-31
        "7.0": 2027-08-31
        "6.0": 2025-07-31
  rabbitmq:
    title: RabbitMQ
    aliases: [rabbit]
    role: broker
    name_suffix: queue
    port: 5672
    tls_port: 5671
    variable: AMQP_URL
    url: amqp://{user}:{password}@{host}:{port}
    default_version: "4"
    versions:
      "4": {image: "rabbitmq:4.3.5-alpine", data_dir: /var/lib/rabbitmq}
    older_versions: ["3"]
    user: rabbitmq
    user_id: 100
    start_seconds: 90
    environment:
      RABBITMQ_DEFAULT_USER: "{user}"
      RABBITMQ_DEFAULT_PASS: "{password}"
      # It keeps its data under this name, which would else follow the container's.
      RABBITMQ_NODENAME: rabbit@localhost
      # Erlang would size a table from the limit on open files, which some hosts set to a billion.
      ERL_MAX_PORTS: "65536"
    # An empty password would become `guest`. It holds publishers back when memory runs low, but sees only the host's.
    command:
      - sh
      - -c
      - >-
        : "${RABBITMQ_DEFAULT_PASS:?run ./idp init}";
        limit=$(grep -sv max /sys/fs/cgroup/memory.max);
        exec rabbitmq-server ${limit:+-rabbit total_memory_available_override_value $limit}
    # The port opens last. rabbitmq-diagnostics would start a second Erlang machine each time.
    healthcheck: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/{port}"]
    shell: [bash, -c, 'echo "Try: rabbitmqctl list_queues"; exec bash']
    writable: [/tmp]
    # Erlang keeps its cookie here, and refuses one that a remount has opened to the group.
    volume_environment:
      HOME: /tmp
    # The image switches the plugin rabbitmq_prometheus on.
    exporter:
      port: 15692
      up: up
      load: rabbitmq_queue_messages_ready
      load_title: messages waiting
    clients:
      python:
        pika: 1.5.2
      node:
        amqplib: 2.4.4
      go:
        github.com/rabbitmq/amqp091-go: v1.17.0
      java:
        com.rabbitmq:amqp-client: managed
    end_of_life:
      product: rabbitmq
      cycles:
        "4.3": null
        "4.2": 2026-07-31
        "4.1": 2026-01-30
        "4.0": 2025-04-15
  kafka:
    title: Kafka
    aliases: [apache kafka]
    role: broker
    name_suffix: kafka
    port: 9092
    variable: KAFKA_URL
    url: kafka://{user}:{password}@{host}:{port}
    default_version: "4"
    versions:
      "4": {image: "apache/kafka:4.3.1", data_dir: /var/lib/kafka/data}
    older_versions: ["2", "3"]
    user: appuser
    user_id: 1000
    size: medium
    start_seconds: 120
    environment: &kafka-environment
      APP_PASSWORD: "{password}"
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      # It reaches itself on loopback, since its name may lead nowhere until it is ready.
      KAFKA_LISTENERS: CLIENT://:{port},CONTROLLER://127.0.0.1:9093,LOCAL://127.0.0.1:9094
      KAFKA_ADVERTISED_LISTENERS: CLIENT://{host}:{port},LOCAL://127.0.0.1:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CLIENT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT,LOCAL:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_INTER_BROKER_LISTENER_NAME: LOCAL
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_LISTENER_NAME_CLIENT_PLAIN_SASL_JAAS_CONFIG: &kafka-users >-
        org.apache.kafka.common.security.plain.PlainLoginModule required user_{user}="{password}";
      # Kafka takes each folder in this one, such as lost+found, for a partition.
      KAFKA_LOG_DIRS: /var/lib/kafka/data/topics
      # Its own topics ask for three nodes.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: "1"
      # The defaults are a heap of 1 GB, and 128 MB of it for this buffer.
      KAFKA_HEAP_OPTS: -XX:MaxRAMPercentage=40
      KAFKA_LOG_CLEANER_DEDUPE_BUFFER_SIZE: "16777216"
    # Kafka tells each client where to connect, so those on the host need a listener that names their address.
    host_listener:
      port: 9095
      environment: &kafka-host-environment
        KAFKA_LISTENERS: CLIENT://:{port},CONTROLLER://127.0.0.1:9093,LOCAL://127.0.0.1:9094,HOST://:9095
        KAFKA_ADVERTISED_LISTENERS: CLIENT://{host}:{port},LOCAL://127.0.0.1:9094,HOST://127.0.0.1:{published}
        KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CLIENT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT,LOCAL:PLAINTEXT,HOST:SASL_PLAINTEXT
        KAFKA_LISTENER_NAME_HOST_PLAIN_SASL_JAAS_CONFIG: *kafka-users
    without_password:
      url: kafka://{host}:{port}
      environment:
        <<: *kafka-environment
        KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT,LOCAL:PLAINTEXT
      host_listener:
        environment:
          <<: *kafka-host-environment
          KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT,LOCAL:PLAINTEXT,HOST:PLAINTEXT
      command: [/etc/kafka/docker/run]
      exporter:
        command: ["--kafka.server={host}:{port}", --kafka.version=3.6.0]
        environment: {}
    command: [sh, -c, ': "${APP_PASSWORD:?run ./idp init}"; exec /etc/kafka/docker/run']
    # The port opens last. Kafka's own tools would start a second JVM each time.
    healthcheck: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/{port}"]
    shell:
      - bash
      - -c
      - >-
        echo "Try: kafka-topics.sh --bootstrap-server 127.0.0.1:9094 --list";
        PATH="$PATH:/opt/kafka/bin" KAFKA_HEAP_OPTS=-Xmx128m exec bash
    writable: [/tmp, /opt/kafka/config, /opt/kafka/logs]
    exporter:
      image: danielqsj/kafka-exporter:v1.9.0
      port: 9308
      # Left alone, it speaks a version of the protocol that Kafka 4 has dropped.
      command: ["--kafka.server={host}:{port}", --kafka.version=3.6.0, --sasl.enabled, --sasl.mechanism=plain, "--sasl.username={user}"]
      environment:
        SASL_USER_PASSWORD: "{password}"
      up: kafka_brokers
      load: kafka_consumergroup_lag
      load_title: messages waiting
    clients:
      python:
        confluent-kafka: 2.16.2
      node:
        "@platformatic/kafka": 2.15.0
      go:
        github.com/twmb/franz-go: v1.22.4
        github.com/twmb/franz-go/pkg/kmsg: v1.15.2
      java:
        org.apache.kafka:kafka-clients: managed
    end_of_life:
      product: apache-kafka
      cycles:
        "4.3": null
        "4.2": null
        "4.1": null
        "4.0": null
