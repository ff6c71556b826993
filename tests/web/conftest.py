import pytest

from tests.support.browser import chromium, open_page
from tests.support.console import Served

__all__ = ["chromium", "open_page"]


@pytest.fixture
def serve(tmp_path):
    servers = []

    def serve(rules=None, **display):
        servers.append(Served(tmp_path, rules, **display))
        return servers[-1]

    yield serve
    for server in servers:
        server.close()
