import os

import pytest
from hypothesis import settings

from tests.support import tools
from tests.support.platforms import TASK, build, write

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as a failure")


def pytest_configure(config):
    tools.isolate_environment(os.environ)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--fail-on-skip"):
        report.outcome = "failed"
        report.longrepr = f"skipped, which --fail-on-skip forbids: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def private_state(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(scope="session")
def envelope():
    """The final envelope of the README's task."""
    return build(TASK)


@pytest.fixture
def platform(envelope, tmp_path):
    """That platform, in a folder of the test's own."""
    return write(envelope, tmp_path / "platform")
