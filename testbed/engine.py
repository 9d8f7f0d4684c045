"""A Docker engine in user, network, mount and PID namespaces of its own, so that nothing in it can reach out."""

import ctypes
import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from testbed import layers
from testbed.client import configure_client
from testbed.layers import Layer, Unavailable
from testbed.standin import Reference, StandIn

_CLONE_NEWNET = 0x40000000
# The id maps can only be written from outside, so the shell waits for them.
_UNSHARE = 'echo; read -r _; exec unshare --net --mount --pid --fork --kill-child --mount-proc "$@"'
# Containers reach a server that runs beside them at this address, which is the namespace's own.
HOST_ADDRESS = "10.254.0.1"
_SETTINGS = {
    "dns": [HOST_ADDRESS],
    # Docker's own pools hold only 31 networks, and each platform takes one.
    "default-address-pools": [{"base": "172.20.0.0/14", "size": 24}],
    # A long run's build cache would otherwise fill the disk.
    "builder": {"gc": {"enabled": True, "policy": [{"keepStorage": "4GB", "all": True}]}},
}


class CommandFailed(Exception):
    pass


def programs() -> Layer:
    return layers.debian("docker.io", "docker-cli", "docker-buildx", "iptables", on=[layers.base()])


class Engine:
    """A context manager that runs an engine. Images stay in `home` for the next time; containers and volumes do not."""

    def __init__(self, home: Path) -> None:
        self.home = home.resolve()
        self.environment: dict[str, str] = {}
        self._pid = 0
        self._exit = ExitStack()

    def __enter__(self) -> Self:
        if os.geteuid() != 0:
            raise Unavailable("the Docker engine needs root")
        for program in ("unshare", "nsenter", "ip"):
            if not shutil.which(program):
                raise Unavailable(f"{program} is not installed")
        with ExitStack() as stack:
            self._start(stack)
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    def _start(self, stack: ExitStack) -> None:
        roots = [layers.base().unpacked(), programs().unpacked()]
        self.home.mkdir(parents=True, exist_ok=True)
        try:
            fcntl.flock(stack.enter_context((self.home / "lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Unavailable(f"another engine is running in {self.home}") from None
        self.environment = configure_client(self.home / "client", roots[1])
        (self.home / "daemon.json").write_text(json.dumps(_SETTINGS))
        script = Path(__file__).with_name("dockerd.sh")
        process = stack.enter_context(
            subprocess.Popen(
                ["unshare", "--user", "sh", "-c", _UNSHARE, "sh", script, self.home, *roots],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stack.enter_context((self.home / "log").open("w")),
                bufsize=0,
                start_new_session=True,  # Ctrl-C must leave it time to remove its containers.
            )
        )
        assert process.stdin
        assert process.stdout
        if process.stdout.readline():
            for name in ("uid_map", "gid_map"):
                Path(f"/proc/{process.pid}/{name}").write_text("0 0 65536")
            process.stdin.write(b"\n")
        if process.stdout.readline() != b"ready\n":
            raise RuntimeError(f"The Docker engine did not start:\n{(self.home / 'log').read_text()[-3000:]}")
        self._pid = process.pid
        self.environment["DOCKER_HOST"] = f"unix:///proc/{process.pid}/root/run/docker.sock"
        self.run("ip", "address", "add", f"{HOST_ADDRESS}/32", "dev", "lo")

    def popen(self, *command: object, env: Mapping[str, str] | None = None, **options: Any) -> subprocess.Popen[Any]:
        """Starts a program of this machine in the engine's network, where `docker` is the engine's client."""
        return subprocess.Popen(self.entered(command), env=self.variables(env), **options)

    def start(self, *command: object, **options: Any) -> subprocess.Popen[Any]:
        """Starts a server like `popen`, and stops it with the engine."""
        process = self._exit.enter_context(self.popen(*command, **options))
        self._exit.callback(process.kill)
        return process

    def run(
        self,
        *command: object,
        check: bool = True,
        env: Mapping[str, str] | None = None,
        timeout: float = 900,
        **options: Any,
    ) -> subprocess.CompletedProcess[str]:
        """Runs a program like `popen`, waits for it, and captures its output."""
        options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
        options.update(capture_output=True, text=True, errors="replace", timeout=timeout)
        result = subprocess.run(self.entered(command), env=self.variables(env), **options)
        if check and result.returncode:
            words = " ".join(map(str, command))
            raise CommandFailed(f"`{words}` exited with {result.returncode}:\n{result.stdout}{result.stderr}")
        return result

    def docker(self, *arguments: object, **options: Any) -> str:
        return self.run("docker", *arguments, **options).stdout.strip()

    @contextmanager
    def network(self) -> Iterator[None]:
        """Moves this thread into the engine's network, so that any client can reach the published ports."""
        with Path("/proc/thread-self/ns/net").open() as ours, Path(f"/proc/{self._pid}/ns/net").open() as its:
            _join_network(its.fileno())
            try:
                yield
            finally:
                _join_network(ours.fileno())

    def http(
        self,
        url: str,
        data: bytes | None = None,
        method: str | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 30,
    ) -> tuple[int, str]:
        """Returns the status and the body, after redirects. Raises OSError if nothing answers."""
        request = urllib.request.Request(url, data, dict(headers or {}), method=method)
        with self.network():
            try:
                response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=timeout)
            except urllib.error.HTTPError as error:
                response = error
            with response:
                return response.status, response.read().decode(errors="replace")

    def load(self, reference: Reference | str, stand_in: StandIn) -> None:
        """Gives the stand-in that tag. Only the layers that the engine lacks are sent."""
        reference = Reference.parse(str(reference))
        ids = set(self.docker("images", "--quiet", "--no-trunc").split())
        if (image := "sha256:" + hashlib.sha256(stand_in.config()).hexdigest()) in ids:
            self.docker("tag", image, reference)
            return
        listing = self.docker("image", "inspect", '--format={{join .RootFS.Layers " "}}', *ids) if ids else ""
        digests = [layer.digest for layer in stand_in.layers]
        shared = max((_in_common(digests, line.split()) for line in listing.splitlines()), default=0)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with self.popen("docker", "load", env=None, **pipes) as process:
            assert process.stdin
            stand_in.write_archive(reference, process.stdin, skip=shared)
            _, errors = process.communicate()
        if process.returncode:
            raise CommandFailed(f"Docker did not load {reference}: {errors.decode()}")

    def entered(self, command: tuple[object, ...]) -> list[str]:
        return ["nsenter", f"--net=/proc/{self._pid}/ns/net", "--", *map(str, command)]

    def variables(self, extra: Mapping[str, str] | None) -> dict[str, str]:
        ours = {name: value for name, value in os.environ.items() if not name.startswith(("DOCKER_", "BUILDX_"))}
        variables = {**ours, **self.environment, **(extra or {})}
        return {**variables, "PATH": f"{self.home}/client/bin:{variables['PATH']}"}


def _in_common(ours: list[str], theirs: list[str]) -> int:
    """Counts the layers that two images share, starting from the base."""
    return max(count for count in range(len(ours) + 1) if ours[:count] == theirs[:count])


def _join_network(descriptor: int) -> None:
    # os.setns is new in Python 3.12.
    if ctypes.CDLL(None, use_errno=True).setns(descriptor, _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "could not join a network namespace")
