"""How the auditor's parts take a record, and object to one."""

from collections.abc import Mapping
from typing import Any, Protocol

Body = Mapping[str, Any]


class Stored(Protocol):
    """A record's columns. `hash` is `None` where a studio hides a shoe in play from the reader."""

    @property
    def id(self) -> int: ...
    @property
    def kind(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def shoe(self) -> int: ...
    @property
    def coup(self) -> int: ...
    @property
    def number(self) -> int | None: ...
    @property
    def key(self) -> str | None: ...
    @property
    def body(self) -> str: ...
    @property
    def hash(self) -> bytes | None: ...


class Breach(Exception):
    """What is wrong with the record in hand. It names fields, and never a value."""


def must_state(body: Body, due: Body, source: str) -> None:
    """`source` is where the values in `due` come from."""
    if not due.items() <= body.items():
        wrong = (name for name in due if name not in body or body[name] != due[name])
        raise Breach(f"is altered: {source} another {', '.join(wrong)}")
