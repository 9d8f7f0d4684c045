import os

import pytest

from tests.support import tools


@pytest.fixture
def starter_python(monkeypatch):
    """Makes `python3` the one that the starter's wheels were downloaded for."""
    if not (tools.TOOLS / "wheels/downloaded").exists():
        pytest.skip("the starter's wheels are missing; run `make test`")
    monkeypatch.setenv("PATH", str(tools.TOOLS / "python/bin"), prepend=os.pathsep)
