#!/bin/bash
# Kafka's own class turns the variables into settings and formats the storage, as it does in the image.
set -eo pipefail
mkdir -p /tmp/defaults
touch /tmp/defaults/{server.properties,log4j2.yaml,tools-log4j2.yaml}
export CLUSTER_ID=${CLUSTER_ID:-c3RhbmQtaW4tY2x1c3RlcQ}
said=$(java -cp '/opt/kafka/libs/*' kafka.docker.KafkaDockerWrapper setup --default-configs-dir /tmp/defaults \
  --mounted-configs-dir /tmp/defaults --final-configs-dir /opt/kafka/config 2>&1) ||
  [[ $said == *"already formatted"* ]] || { echo "$said" >&2; exit 1; }
# shellcheck disable=SC2086
exec java ${KAFKA_HEAP_OPTS:--Xmx1G} -cp '/opt/kafka/libs/*' kafka.Kafka /opt/kafka/config/server.properties
