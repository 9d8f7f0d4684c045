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
  mysql:
    title: MySQL
    role: database
    name_suffix: mysql
    port: 3306
    variable: MYSQL_URL
    url: mysql://app:{password}@{host}:{port}/{database}
    default_version: "9"
    versions:
      "9": {image: "mysql:9.7.2", data_dir: /var/lib/mysql}
      "8": {image: "mysql:8.4.11", data_dir: /var/lib/mysql}
    user: mysql
    user_id: 999
    size: medium
    start_seconds: 120
    environment:
      MYSQL_DATABASE: "{database}"
      MYSQL_USER: app
      MYSQL_PASSWORD: "{password}"
      MYSQL_ROOT_PASSWORD: "{password}"
    healthcheck: [CMD, mysqladmin, ping, --host=127.0.0.1]
    shell: [sh, -c, 'MYSQL_PWD="$MYSQL_PASSWORD" exec mysql --user=app {database}']
    writable: [/tmp, /var/run/mysqld]
  mongodb:
    title: MongoDB
    aliases: [mongo]
    role: database
    name_suffix: mongo
    port: 27017
    variable: MONGODB_URL
    url: mongodb://app:{password}@{host}:{port}/{database}?authSource=admin
    default_version: "8"
    versions:
      "8": {image: "mongo:8.0.29-noble", data_dir: /data/db}
    user: mongodb
    user_id: 999
    size: medium
    start_seconds: 60
    environment:
      MONGO_INITDB_ROOT_USERNAME: app
      MONGO_INITDB_ROOT_PASSWORD: "{password}"
    healthcheck: [CMD, bash, -c, ": </dev/tcp/$HOSTNAME/{port}"]
    shell: [mongosh, --username=app, --authenticationDatabase=admin, "{database}"]
    writable: [/tmp]
  rabbitmq:
    title: RabbitMQ
    aliases: [rabbit]
    role: broker
    name_suffix: queue
    port: 5672
    variable: AMQP_URL
    url: amqp://app:{password}@{host}:{port}
    default_version: "4"
    versions:
      "4": {image: "rabbitmq:4.3.5-alpine", data_dir: /var/lib/rabbitmq}
    user: rabbitmq
    user_id: 100
    needs_hostname: true
    start_seconds: 60
    environment:
      RABBITMQ_DEFAULT_USER: app
      RABBITMQ_DEFAULT_PASS: "{password}"
    healthcheck: [CMD, nc, -z, 127.0.0.1, "{port}"]
    shell: [rabbitmqctl, list_queues]
    writable: [/tmp]
  kafka:
    title: Kafka
    aliases: [apache kafka]
    role: broker
    name_suffix: kafka
    port: 9092
    variable: KAFKA_URL
    url: kafka://app:{password}@{host}:{port}
    default_version: "4"
    versions:
      "4": {image: "apache/kafka:4.3.1", data_dir: /var/lib/kafka/data}
    user: appuser
    user_id: 1000
    size: medium
    start_seconds: 120
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: CLIENT://:{port},CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: CLIENT://{host}:{port}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CLIENT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_INTER_BROKER_LISTENER_NAME: CLIENT
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
      KAFKA_LISTENER_NAME_CLIENT_PLAIN_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        username="app" password="{password}" user_app="{password}";
      KAFKA_LOG_DIRS: /var/lib/kafka/data/log
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_HEAP_OPTS: -Xms256m -Xmx512m
    healthcheck: [CMD, nc, -z, 127.0.0.1, "{port}"]
    shell: [bash]
    writable: [/tmp, /opt/kafka/config, /opt/kafka/logs]
