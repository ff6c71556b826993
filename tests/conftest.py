import os
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from tests.support.dealt import _dealt, cli, dealt  # noqa: F401
from tests.support.rig import Rig

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def rig(tmp_path):
    rig = Rig(tmp_path)
    yield rig
    rig.close()


@pytest.fixture(scope="session")
def postgres():
    """Shared, so never stop it: `new_studio()` gives a test a database of its own."""
    from tests.support.postgres import Postgres

    with closing(Postgres()) as server:
        yield server.start()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs everything, so a test that skips there has failed."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report
