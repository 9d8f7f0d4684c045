"""RabbitMQ and Kafka."""

from contextlib import contextmanager

from tests.support import tools
from tests.support.datastores.server import Server, lasting_port
from tests.support.processes import eventually, running

_LOG4J = """
rootLogger = INFO, console
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d %p %m%n
"""


class RabbitMQ(Server):
    type = "rabbitmq"

    def prepare(self):
        home, folder = tools.installed("rabbitmq"), self.folder
        (folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{self.port}\n"
            "distribution.listener.interface = 127.0.0.1\n"
            "log.console = true\n"
            # The catalog's version refuses these, and the one that is installed here not yet.
            "deprecated_features.permit.transient_nonexcl_queues = false\n"
            "deprecated_features.permit.global_qos = false\n"
        )
        tool_port = str(lasting_port())
        self.image_environment = {
            "HOME": str(folder),
            "LC_ALL": "C.UTF-8",
            "RUNNING_UNDER_SYSTEMD": "true",  # As in the image: the script becomes the server.
            "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(folder / "data"),
            "RABBITMQ_LOG_BASE": str(folder / "logs"),
            "RABBITMQ_DIST_PORT": str(lasting_port()),
            "RABBITMQ_CTL_DIST_PORT_MIN": tool_port,
            "RABBITMQ_CTL_DIST_PORT_MAX": tool_port,
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(lasting_port()),
            "ERL_AFLAGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +S 1 +sbwt none",
        }
        self.add_to_path(home / "lib/rabbitmq/sbin", home / "bin")

    @contextmanager
    def started(self):
        # Erlang would start its name server itself, and leave it running.
        with running("epmd", log=self.log, env=self.environment):
            eventually(lambda: self.execute("epmd", "-names", check=False).returncode == 0, what="epmd")
            with super().started() as process:
                yield process


class Kafka(Server):
    type = "kafka"

    def prepare(self):
        folder = self.folder
        for name in ("defaults", "mounted", "config"):
            (folder / name).mkdir()
        (folder / "log4j2.properties").write_text(_LOG4J)
        small = "-Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Djava.net.preferIPv4Stack=true"
        java = f"{tools.need('java')} {small} -cp '{tools.installed('kafka')}/libs/*'"
        # The image's own class turns the environment into settings, and formats the disk.
        setup = f"{java} kafka.docker.KafkaDockerWrapper setup -D defaults -M mounted -F config"
        run = self.add_program(
            "run",
            f"[ -e config/server.properties ] || {setup}\n"
            f"exec {java} -Dlog4j2.configurationFile=log4j2.properties kafka.Kafka config/server.properties",
        )
        self.add_program("kafka-topics.sh", f'exec {java} org.apache.kafka.tools.TopicCommand "$@"')
        self.image_environment = {
            "CLUSTER_ID": "septet-test-cluster-0A",
            # These two spare each test some seconds.
            "KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS": "0",
            "KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS": "1",
        }
        self.add_to_path(folder / "bin")
        self.moved |= {
            "/etc/kafka/docker/run": str(run),
            "/var/lib/kafka/data": str(folder),
            f"://:{self.entry().port}": f"://127.0.0.1:{self.port}",
            f"://{self.name}:{self.entry().port}": f"://127.0.0.1:{self.port}",
            ":9093": f":{lasting_port()}",
            ":9094": f":{lasting_port()}",
        }
        # With no Docker to forward it, the listener takes the host's port itself.
        for port in self.container.get("ports", []):
            self.moved[f"://:{port['target']}"] = f"://127.0.0.1:{port['published']}"
