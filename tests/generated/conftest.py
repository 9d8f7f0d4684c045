import os

import pytest

from tests.support import tools


@pytest.fixture(scope="session")
def starter_python():
    """Variables that make `python3` the one that the starter's wheels were downloaded for."""
    if not (tools.TOOLS / "wheels/downloaded").exists():
        pytest.skip("the starter's wheels are missing; run `make test`")
    return {"PATH": os.pathsep.join([str(tools.TOOLS / "python/bin"), os.environ["PATH"]])}
