"""Real servers on loopback, set up from what Compose would give their containers."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from septet.emulator import free_port
from tests.support import tools
from tests.support.processes import eventually, running

_NOBODY = 65534


class Postgres:
    def __init__(self, container, folder):
        self.container, self.folder, self.port = container, folder, free_port()
        settings = container["environment"]
        # PostgreSQL refuses to run as root.
        self.as_user = {"user": _NOBODY, "group": _NOBODY, "cwd": "/"} if os.geteuid() == 0 else {}
        if self.as_user:
            os.chown(folder, _NOBODY, _NOBODY)
        (folder / "password").write_text(settings["POSTGRES_PASSWORD"])
        options = [f"--username={settings['POSTGRES_USER']}", f"--pwfile={folder}/password", "--auth=scram-sha-256"]
        tools.run("initdb", "--no-sync", *options, folder / "data", **self.as_user)
        creation = f'CREATE DATABASE "{settings["POSTGRES_DB"]}"'
        tools.run("postgres", "--single", "-D", folder / "data", "postgres", input=creation, **self.as_user)

    def is_healthy(self):
        _, *check = self.container["healthcheck"]["test"]
        return tools.run(*check, env={"PGPORT": str(self.port)}, check=False).returncode == 0

    @contextmanager
    def running(self):
        command = [tools.need("postgres"), "-D", self.folder / "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        with running(*command, log=self.folder / "log", **self.as_user) as process:
            eventually(self.is_healthy, what="PostgreSQL")
            try:
                yield process
            finally:
                process.send_signal(2)  # SIGTERM would wait for the clients to leave.
                process.wait(30)


class Valkey:
    def __init__(self, container, folder):
        tools.need("valkey-server")
        self.container, self.folder, self.port = container, folder, free_port()

    def is_healthy(self, **environment):
        script = self.container["healthcheck"]["test"][1].replace("valkey-cli", f"valkey-cli -p {self.port}")
        return (
            tools.run("sh", "-c", script, env=self.container["environment"] | environment, check=False).returncode == 0
        )

    @contextmanager
    def running(self):
        *shell, script = self.container["command"]
        command = [*shell, f"{script} --bind 127.0.0.1 --port {self.port}"]
        with running(*command, log=self.folder / "log", cwd=self.folder, env=self.container["environment"]) as process:
            eventually(self.is_healthy, what="Valkey")
            yield process


@contextmanager
def shared_folder():
    """Outside pytest's folders, which another user may not enter."""
    folder = Path(tempfile.mkdtemp(prefix="septet-test-"))
    try:
        yield folder
    finally:
        shutil.rmtree(folder)
