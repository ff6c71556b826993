"""Which release ran, and in which currency, at any point in a table's history."""

from bisect import bisect_left
from functools import reduce
from typing import NamedTuple

from controller.journal.trail import Line, Trail


class Currency(NamedTuple):
    """With no name, amounts stay in minor units."""

    name: str = ""
    decimals: int = 0

    def amount(self, minor: int, *, signed: bool = False) -> str:
        whole, part = divmod(abs(minor), 10**self.decimals)
        sign = "-" if minor < 0 else "+" * (signed and minor > 0)
        return f"{sign}{whole:,}" + f".{part:0{self.decimals}}" * bool(self.decimals)

    def __str__(self) -> str:
        return self.name or "minor units"


class Setup(NamedTuple):
    release: str | None = None
    commit: str | None = None
    procedure: int | None = None  # `None` if no start can be read
    currency: Currency = Currency()

    def after(self, start: Line) -> "Setup":
        fields, setup = start.fields, self
        if start.type == "Booted":
            setup = Setup(fields.get("release"), fields.get("commit"), fields.get("procedure", 1))
        display = (fields.get("settings") or {}).get("display", {})
        name = display.get("currency_code") or display.get("currency", "").strip()
        return setup._replace(currency=Currency(name, display.get("decimals", 2) if name else 0))

    @property
    def origin(self) -> str:
        if self.procedure is None:
            return "not known"
        commit = f", commit {self.commit}" if self.commit else ""
        release = self.release or "0.1.0, the first release"  # which journalled no name
        return f"tableside {release}{commit}, procedure {self.procedure}"


class Setups:
    """Quickest when asked about shoes in order."""

    def __init__(self, trail: Trail) -> None:
        self._trail = trail
        self._shoe, self._opening = 0, Setup()
        self._own: list[Line] = []

    def at(self, shoe: int, record_id: int) -> Setup:
        if shoe != self._shoe:
            self._shoe, self._opening, self._own = shoe, self._before(shoe), self._starts(shoe)
        earlier = (start for start in self._own if start.id < record_id)
        return reduce(Setup.after, earlier, self._opening)

    def _before(self, shoe: int) -> Setup:
        shoes, setup = self._trail.shoes, Setup()
        starts: list[Line] = []
        for earlier in reversed(shoes[: bisect_left(shoes, shoe)]):
            if earlier == self._shoe:
                setup, starts = self._opening, self._own + starts
                break
            starts = self._starts(earlier) + starts
            if any(start.type == "Booted" for start in starts):
                break
        return reduce(Setup.after, starts, setup)

    def _starts(self, shoe: int) -> list[Line]:
        return [step.given for step in self._trail.starts(shoe) if step.given]
