"""One coup in full: every record that bears on it.

While its shoe is in play, a record is shown only as far as it is known to be safe. So a kind
of record or frame that this module has never heard of shows nothing but its name.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from controller.audit.coups import Coup, Selection, coups_of
from controller.errors import CannotRun
from controller.game.tableau import SLOTS
from controller.journal.trail import Line, Step, Trail
from controller.table.entries import timestamp

# The fields that can give no card away.
_HARMLESS: Mapping[str, tuple[str, ...]] = {
    "Booted": ("blind_ms", "release", "commit", "procedure"),
    "LinkChanged": ("up",),
    "CameraChanged": ("ok",),
    "DiskChanged": ("ok",),
    "StudioChanged": ("ok",),
    "Action": ("name", "by", "supervisor", "why", "slot", "dealer"),
    "Correct": ("by", "supervisor", "why"),
    "reading": ("slot", "source", "how"),
    "doubt": ("name", "slot"),
    "turned": ("slots",),
    "extra-settled": ("fate",),
    "frames-lost": ("count",),
    "errors": ("codes",),
    "marked": ("mark",),
    "handover": ("dealer",),
    "refused": ("terminal", "id", "reason"),
    "declined": ("reason", "detail"),
}
_CARDLESS_FRAMES = ("Started", "StandingBy", "CutCard", "Erred", "Cleared", "Lost", "Locked")
# Settings can hold passwords, and the rest only repeats other records.
_NEVER_IN_FULL = (
    "Booted", "Reconfigured", "Correct", "Stopping", "Stalled", "Tick", "TailLost", "burn-ended",
)  # fmt: skip
_LEFT_OUT = ("carried", "checkpoint", "sight", "swiped", "swipe", "tracking")
_RULES = ("configured", "new-rules")
_ENVELOPE = ("v", "type", "time", "shoe", "coup", "table", "round")


class Details(NamedTuple):
    coup: Coup
    records: list[dict[str, Any]]
    refused: list[dict[str, Any]]  # the requests for this coup, each with its time and reason

    @property
    def cards(self) -> list[dict[str, Any]]:
        return _cards(self.records)

    def summary(self, pictures: Path | None) -> dict[str, Any]:
        names = (record.get("picture") for record in self.records if record["type"] == "picture")
        paths = [(pictures or Path()) / name for name in dict.fromkeys(names) if name]
        return self.coup.summary() | {
            "cards": self.cards,
            "pictures": [
                {"file": str(path), "kept": bool(pictures) and path.is_file()} for path in paths
            ],
            "records": self.records,
        }


def find_coup(
    trails: Sequence[Trail], shoe: int | None, number: int | None, round_id: str | None
) -> tuple[Trail, int, int]:
    """The table, shoe and coup that these options name."""
    if round_id is not None:
        if shoe or number:
            raise CannotRun("give either --round, or --shoe and --coup")
        return _find_round(trails, round_id.strip())
    if len(trails) > 1:
        raise CannotRun("every table has its own coup numbers; add --table, or use --round")
    return trails[0], shoe or max(trails[0].shoes, default=1), number or 1


def _find_round(trails: Sequence[Trail], round_id: str) -> tuple[Trail, int, int]:
    if written := re.fullmatch(r".+-([0-9]{1,18})-[0-9]{1,18}", round_id):
        shoe = int(written[1])
        for trail in (trail for trail in trails if shoe in trail.shoes):
            for coup in coups_of(trail, shoe, trail.steps(shoe, "totals")):
                if coup.round == round_id.lower():
                    return trail, shoe, coup.coup
    raise _not_found(f"no coup has the round {round_id!r}", trails)


def find_reference(
    trails: Sequence[Trail], is_wanted: Callable[[Mapping[str, Any]], bool], selection: Selection
) -> tuple[Trail, int, int]:
    """The latest coup that has such a slip. Every table's newest shoes are tried first."""
    shoes = [
        (age, trail, shoe)
        for trail in trails
        for age, shoe in enumerate(reversed(selection.shoes(trail)))
    ]
    for _, trail, shoe in sorted(shoes, key=lambda entry: entry[0]):
        for coup in reversed(coups_of(trail, shoe, trail.steps(shoe, "ledger"))):
            if selection.holds(coup) and any(is_wanted(line.fields) for line in coup.ledger):
                return trail, shoe, coup.coup
    raise _not_found(
        "no slip has the reference that was given; for a refused bet, add --round", trails
    )


def _not_found(what: str, trails: Sequence[Trail]) -> CannotRun:
    return CannotRun("; ".join([what, *(flaw for trail in trails for flaw in trail.flaws)]))


def coup_details(trail: Trail, shoe: int, number: int) -> Details:
    steps: list[Step] = []
    refused: list[dict[str, Any]] = []
    if shoe in trail.shoes:
        sifted = _sifted(trail.steps(shoe), (shoe, number), steps, refused)
        for coup in coups_of(trail, shoe, sifted):
            if coup.coup == number:
                return Details(coup, list(_Censor(steps, trail.in_play_from).records()), refused)
    raise _not_found(f"the journal has no coup {number} in shoe {shoe}", [trail])


def _sifted(
    steps: Iterable[Step], place: tuple[int, int], kept: list[Step], refused: list[dict[str, Any]]
) -> Iterator[Step]:
    """Pass every step on, and keep the parts of them that belong to the coup at `place`."""
    rules: dict[str, Any] = {}
    for step in steps:
        yield step
        facts, asked = [], step.given.fields if step.given else {}
        for fact in step.facts:
            if fact.type == "carried" or fact.type in _RULES:
                now = fact.fields["rules"]
                changed = {
                    name: now[name] for name in now if rules and now[name] != rules.get(name)
                }
                rules, fact = now, fact._replace(fields={"changed": changed})
            elif fact.type == "refused" and (asked.get("shoe"), asked.get("coup")) == place:
                refused.append(asked | fact.fields | {"time": timestamp(step.at.wall_ms)})
            if (fact.shoe, fact.coup) == place and fact.type not in _LEFT_OUT:
                facts.append(fact)
        # Betting opens on the last coup's verdict, which is no part of this one.
        caused = any(fact.type != "betting-opened" for fact in facts)
        if caused or (step.given and _place_of(step.given) == place):
            kept.append(Step(step.at, step.given, facts))
        elif facts:
            kept.append(Step(step.at, None, facts))


def _place_of(given: Line) -> tuple[int, int]:
    if given.type == "Correct":
        return given.fields["shoe"], given.fields["coup"]
    return given.shoe, given.coup


class _Censor:
    def __init__(self, steps: list[Step], in_play_from: int) -> None:
        self._steps, self._in_play_from = steps, in_play_from
        facts = [fact for step in steps for fact in step.facts]
        self._public = {
            (fact.fields["slot"], fact.fields["card"])
            for fact in facts
            if fact.type in ("card", "card-turned")
        }
        result = next((fact.id for fact in facts if fact.type == "result"), 0)
        self._all_turned = bool(result)
        # An extra or burnt card may lie in view, and after the result, anything may. A
        # studio's auditor is not told of such cards, and has no hashes.
        stray = any(
            fact.type in ("extra", "burnt")
            or fact.fields.get("reason") == "overdraw"
            or fact.hash is None
            for fact in facts
        )
        self._pictures_before = 0 if stray else result

    def records(self) -> Iterator[dict[str, Any]]:
        for step in self._steps:
            given = [step.given] if step.given and step.given.type != "Bet" else []
            for line in (*given, *step.facts):
                shown = self._shown(line, step)
                time = line.fields.get("time") or (
                    timestamp(step.at.wall_ms) if step.at[0] else None
                )
                yield {
                    "record": line.id,
                    "time": time,
                    "kind": line.kind,
                    "type": line.type,
                    **{name: value for name, value in shown.items() if name not in _ENVELOPE},
                }

    def _shown(self, line: Line, step: Step) -> dict[str, Any]:
        if line.kind == "input" and line.hash is None and not line.fields:
            return {"withheld": True}  # by the studio
        if line.type not in _NEVER_IN_FULL and self._is_open(line, step):
            return line.fields
        harmless = _HARMLESS.get(line.type, ())
        shown = {name: line.fields.get(name) for name in harmless}
        if line.type == "Scanned":
            shown["message"] = {"is": line.fields["message"]["is"]}
        kept_back = any(
            value is not None for name, value in line.fields.items() if name not in harmless
        )
        return (
            shown | {"withheld": True} if kept_back and line.type not in _NEVER_IN_FULL else shown
        )

    def _is_open(self, line: Line, step: Step) -> bool:
        if line.kind in ("event", "ledger") or line.type in _RULES:
            return True
        if line.id < self._in_play_from:
            return True
        match line.type:
            case "reading":
                return self._is_public(line) or (line.fields["card"] is None and self._all_turned)
            case "verdict":
                return self._all_turned
            case "picture" | "Felt":
                return line.id < self._pictures_before
            case "Scanned" if line.fields["message"]["is"] in _CARDLESS_FRAMES:
                return True
            case "Action" if line.fields.get("card") is None:
                return True
            case "Scanned" | "Action":
                return self._gave_only_what_is_public(line, step)
        return False

    def _is_public(self, reading: Line) -> bool:
        card = reading.fields["card"]
        return card is not None and (reading.fields["slot"], card) in self._public

    def _gave_only_what_is_public(self, given: Line, step: Step) -> bool:
        said = given.fields.get("message", given.fields)
        if said.get("is") == "Verdict":
            return self._all_turned and any(fact.type == "verdict" for fact in step.facts)
        if said.get("is") not in (None, "Drawn", "Shown", "Read", "ExtraKept"):
            return False
        if any(fact.type in ("extra", "queued", "burnt") for fact in step.facts):
            return False
        readings = [fact for fact in step.facts if fact.type == "reading"]
        return (
            bool(readings)
            and readings[-1].fields["card"] == said["card"]
            and self._is_open(readings[-1], step)
        )


def _cards(records: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The cards on the table as last published, each with the time that it came."""
    cards: dict[str, dict[str, Any]] = {}
    for record in records:
        if record["type"] == "card-removed":
            cards.pop(record["slot"], None)
        elif record["type"] in ("card", "card-turned"):
            came = cards.get(record["slot"], record)["time"]
            cards[record["slot"]] = {name: record[name] for name in ("slot", "card", "source")}
            cards[record["slot"]]["time"] = came
    return [cards[slot] for slot in SLOTS if slot in cards]
