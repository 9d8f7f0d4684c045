import secrets

import pytest

from tests.support import pubsub


@pytest.fixture(scope="session")
def emulator_host(tmp_path_factory):
    with pubsub.emulator(tmp_path_factory.mktemp("emulator")) as host:
        yield host


@pytest.fixture
def rest(emulator_host, monkeypatch):
    """A project of the test's own on the emulator, which Septet's environment also names."""
    project = f"test-{secrets.token_hex(4)}"
    monkeypatch.setenv("PUBSUB_EMULATOR_HOST", emulator_host)
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", project)
    return pubsub.Rest(emulator_host, project)
