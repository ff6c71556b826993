"""Speaking to a running table, as its console does."""

import json
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any

from controller.config import Settings
from controller.errors import CannotRun

ANSWER_SECONDS = 15
MOST_BYTES = 65_536


def reachable(host: str) -> str:
    """Where to find a server that listens on `host`."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


class Console:
    def __init__(self, settings: Settings) -> None:
        host, self._port = settings.display.host, settings.display.port
        self._host, self._cookie = reachable(host), ""
        if (answering := self._ask("GET", "/healthz").get("id")) != settings.table.id:
            raise CannotRun(f"table {answering} answers on port {self._port}, and not this one")

    def post(self, path: str, body: Mapping[str, Any]) -> None:
        answer = self._ask("POST", path, json.dumps(body))
        if answer.get("reason", "done") != "done":
            raise CannotRun(f"the table refuses: {answer.get('detail')}")

    def _ask(self, method: str, path: str, body: str | None = None) -> dict[str, Any]:
        headers = {"Content-Type": "application/json", "Cookie": self._cookie}
        try:
            with closing(HTTPConnection(self._host, self._port, ANSWER_SECONDS)) as server:
                server.request(method, path, body, headers)
                response = server.getresponse()
                self._cookie = response.getheader("Set-Cookie", self._cookie).partition(";")[0]
                return dict(json.loads(response.read(MOST_BYTES)))
        except (OSError, HTTPException, ValueError, TypeError):
            raise CannotRun(
                f"the table does not answer on {self._host}:{self._port}; is it running?"
            ) from None
