"""One coup on a page that can be handed to a player. It shows no more cards than `history` does."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from controller.audit.coup_details import Details
from controller.audit.days import Days
from controller.audit.pictures import read_picture
from controller.audit.report.hands import (
    both_hands,
    card_face,
    card_name,
    draws,
    outcome,
    place_name,
)
from controller.audit.report.markup import (
    NO_DEALER,
    Markup,
    document,
    element,
    joined,
    section,
    table,
)
from controller.audit.setups import Setup
from controller.errors import CannotRun
from controller.game.tableau import HAND_OF, SLOTS
from controller.journal.trail import Trail

MOST_PICTURES = 24
Shown = Mapping[str, Any]  # a record, as far as it may be shown

_WITNESSES = {"scanner": "Scanner", "camera": "Camera", "dealer": "Keyed"}
_CLOSED_BY = {
    "timer": "the betting time ran out",
    "card": "a card was drawn",
    "dealer": "the dealer closed it",
    "paused": "the table was paused",
    "blind": "the table could not see the cards",
}
_DEVICES = {
    "LinkChanged": "scanner",
    "CameraChanged": "camera",
    "DiskChanged": "disk",
    "StudioChanged": "studio’s database",
}
_CAUSES = {
    "result": "Settled",
    "void": "Void: stake returned",
    "returned": "Stake returned before the coup ended",
    "correction": "Settled again after a correction",
}
_CONDITIONS = {
    "sound": "It matches the hash in the journal.",
    "unchecked": "The journal has no hash of it, so it cannot be checked.",
    "altered": "The file does not match the hash in the journal, so it is not shown.",
    "gone": "The file is no longer kept.",
    "elsewhere": "The file is on the table’s own machine.",
}


class Player(NamedTuple):
    """Whose slips to show. With nothing given, nobody's."""

    terminal: str | None = None
    seat: int | None = None
    reference: str | None = None

    @property
    def given(self) -> dict[str, object]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    def owns(self, line: Shown) -> bool:
        given = self.given
        return bool(given) and all(line.get(name) == value for name, value in given.items())


class Dispute:
    def __init__(
        self, trail: Trail, details: Details, days: Days, first: Setup, last: Setup
    ) -> None:
        """`first` and `last` are how the table was set up as the coup began, and as it ended."""
        self._trail = trail
        self._details, self._days, self._first, self._last = details, days, first, last
        self._coup, self._records = details.coup, details.records

    def page(self, player: Player, pictures: Path | None) -> str:
        coup = self._coup
        body = [
            self._summary(),
            self._slips(player),
            self._betting(),
            self._cards(),
            self._corrections(),
            self._happenings(),
            self._pictures(pictures),
        ]
        return document(
            f"Table {coup.table}, shoe {coup.shoe}, coup {coup.coup}",
            f"{self._days.local(coup.wall_ms):%Y-%m-%d %H:%M:%S}. Times are in {self._days.zone}.",
            self._trail.flaws,
            body,
            f"Made by tableside from records {self._records[0]['record']} to "
            f"{self._records[-1]['record']} of the table’s journal.",
        )

    def _of(self, *types: str) -> list[Shown]:
        return [record for record in self._records if record["type"] in types]

    def _time(self, record: Shown) -> str:
        if not record["time"]:
            return ""
        time = datetime.fromisoformat(record["time"]).astimezone(self._days.zone)
        other_day = time.date() != self._days.local(self._coup.wall_ms).date()
        return time.isoformat(" ", "milliseconds")[0 if other_day else 11 : 23]

    def _summary(self) -> str:
        coup, result = self._coup, self._coup.result
        facts = {
            "Round": coup.round,
            "Dealer": coup.dealer or NO_DEALER,
            "Dealt by": ", then ".join(dict.fromkeys((self._first.origin, self._last.origin))),
        }
        if coup.withdrawn:
            facts["Never sent"] = "Its ending was withdrawn after data loss, and not published."
        lines = (joined([element("b", f"{name}: "), value]) for name, value in facts.items())
        return joined(
            [
                element("p", outcome(coup) + " (corrected)" * bool(coup.revision), "outcome"),
                both_hands(result.player, result.banker) if result else "",
                element("p", joined(lines, "<br>")),
            ]
        )

    def _slips(self, player: Player) -> str:
        if not player.given:
            return ""
        rows: list[tuple[Shown, str]] = []
        standing: dict[tuple[str, int], bool] = {}  # whether the seat's slip is this player's
        for line in (line.fields for line in self._coup.ledger):
            seat, own = (line["terminal"], line["seat"]), player.owns(line)
            if line["type"] == "settlement":
                rows += [(line, _CAUSES.get(line["cause"], line["cause"]))] * own
                standing.pop(seat, None)
                continue
            if own:
                what = "Accepted, in place of the last" if standing.get(seat) else "Accepted"
                rows.append((line, what if line["bets"] else "Cancelled"))
            elif standing.get(seat):
                place = {name: line[name] for name in ("time", "terminal", "seat")}
                rows.append((place | {"bets": {}}, "Replaced by a slip with another reference"))
            standing[seat] = own and bool(line["bets"])
        rows += [
            (asked, f"Refused: {asked['reason']}")
            for asked in self._details.refused
            if player.owns(asked)
        ]
        # A reference is its sender's own, so another terminal may use it for another player.
        if len(senders := sorted({line["terminal"] for line, _ in rows})) > 1:
            raise CannotRun(
                f"the terminals {', '.join(map(repr, senders))} each used that reference; "
                "add --terminal"
            )
        whose = ", ".join(f"{name} {value}" for name, value in player.given.items())
        if not rows:
            return section("Slips", f"This coup has no slip of {whose}.")
        return section(
            "Slips",
            f"Only those of {whose}. Amounts are in {self._last.currency}, and what is returned "
            f"includes the stake.{' A slip is not settled yet.' * any(standing.values())}",
            table(
                ("@Time", "Terminal", "#Seat", "What", "Bets", "#Staked", "#Returned"),
                (self._slip(*row) for row in sorted(rows, key=lambda row: row[0]["time"])),
            ),
        )

    def _slip(self, line: Shown, what: str) -> Sequence[object]:
        amount, bets = self._last.currency.amount, line["bets"]
        odds = {
            bet: ", ".join(f"{name} {to_one}:1" for name, to_one in pays.items())
            for bet, pays in line.get("pays", {}).items()
        }
        names = (f"{bet} ({odds[bet]})" if bet in odds else bet for bet in bets)
        reference = [f"Reference {line['reference']}"] if line.get("reference") else []
        return (
            self._time(line),
            line["terminal"],
            str(line["seat"]),
            joined([what, *reference], "<br>"),
            joined((name.replace("_", " ") for name in names), "<br>"),
            joined(map(amount, bets.values()), "<br>"),
            joined(map(amount, line.get("returned", {}).values()), "<br>"),
        )

    def _betting(self) -> str:
        rows = []
        for record in self._of("betting-opened", "betting-closed"):
            what = "Betting opened"
            if record["type"] == "betting-closed":
                what = f"Betting closed: {_CLOSED_BY.get(record['reason'], record['reason'])}"
            elif record["seconds"]:
                what += f", for {record['seconds']:g} s"
            rows.append((self._time(record), what))
        rows += [(self._time(card), "The first card was dealt") for card in self._of("card")[:1]]
        rows += [
            (self._time(end), f"The {end['type']} was recorded")
            for end in self._of("result", "void")
        ]
        never = "" if self._of("betting-opened") else "Betting never opened for this coup."
        return section("Betting", never, table(("@Time", "What"), rows))

    def _cards(self) -> str:
        dealt = {card["slot"]: card for card in self._details.cards}
        rules = {
            slot: (drawn, why)
            for slot, drawn, why in draws({slot: card["card"] for slot, card in dealt.items()})
        }
        witnesses, rows = self._witnesses(), []
        for slot in SLOTS:
            drawn, why = rules.get(slot, (True, "Each hand takes two cards." * (slot in SLOTS[:4])))
            if card := dealt.get(slot):
                seen = witnesses.get(slot) or [_WITNESSES[card["source"]]]
                why += " This card breaks the tableau." * (not drawn)
                cells = self._time(card), card_face(card["card"]), joined(seen, "<br>")
            elif slot in rules:
                cells = "", Markup("Not drawn" if drawn else "No&nbsp;card"), Markup()
            else:
                continue
            rows.append(
                (cells[0], Markup(place_name(slot).replace(" ", "&nbsp;")), *cells[1:], why)
            )
        if not rows:
            return section("Cards, as dealt", "No card was left on the table.")
        hidden = any(not card["card"] for card in dealt.values())
        return section(
            "Cards, as dealt",
            "A card marked ? was not made public." * hidden,
            table(("@Time", "Place", "Card", "Witnesses", "The tableau"), rows),
        )

    def _witnesses(self) -> dict[str, list[str]]:
        said: dict[str, list[str]] = {}
        person = ""
        for record in self._records:
            if record["kind"] == "input":
                person = record.get("by") or ""
            elif record["type"] == "card-removed":
                said.pop(record["slot"], None)
            elif record["type"] == "reading" and record.get("source") in _WITNESSES:
                value = "withheld" if record.get("withheld") else "no value"
                value = card_name(record["card"]) if record.get("card") else value
                who = _WITNESSES[record["source"]]
                who += f" by {person}" * (bool(person) and record["source"] == "dealer")
                words = f"{who}: {value}, at {self._time(record)}"
                said.setdefault(record["slot"], []).append(words)
        return said

    def _corrections(self) -> str:
        by = {each.revision: each.by for each in self._coup.corrections}
        if not by:
            return ""
        rows = []
        for record in self._of("result", "void", "correction"):
            stood: list[object] = ["Void"]
            if record.get("winner"):
                stood = [record["winner"].title(), both_hands(record["player"], record["banker"])]
            who, why = "First published", ""
            if record["type"] == "correction":
                who, why = by.get(record["revision"]) or NO_DEALER, record["reason"]
            rows.append((self._time(record), joined(stood), who, why))
        hands = vars(result) if (result := self._coup.result) else {"player": (), "banker": ()}
        cards = {
            slot: card
            for slot in SLOTS
            for card in hands[HAND_OF[slot]][int(slot[-1]) - 1 : int(slot[-1])]
        }
        rules = " ".join(dict.fromkeys(why for _, _, why in draws(cards)))
        return section(
            "Corrections",
            f"The last row stands. {rules}",
            table(("@Time", "Outcome", "By", "Why"), rows),
        )

    def _happenings(self) -> str:
        rows = [(self._time(record), *cells) for record, *cells in self._told()]
        title = "Who did what"
        if not rows:
            return section(title, "Nobody acted, and nothing was irregular.")
        return section(title, "", table(("@Time", "Who", "What", "Why"), rows))

    def _told(self) -> Iterator[tuple[Shown, str, str, str]]:
        values: dict[str, str | None] = {}
        for record in self._records:
            place = place_name(record.get("slot") or "").strip()
            match record["type"]:
                case "Action" | "Correct" as kind:
                    what = (
                        record.get("name", "").replace("-", " ") if kind == "Action" else "correct"
                    )
                    card = record.get("card") and card_name(record["card"])
                    what = ", ".join(filter(None, (what, place, card, record.get("dealer"))))
                    who = record.get("by") or NO_DEALER
                    yield record, who, what[:1].upper() + what[1:], record.get("why") or ""
                case "declined":
                    yield record, "The table", "Declined that", record["detail"]
                case "irregularity":
                    what = f"Irregularity: {record['reason']}{', coup held' * record['held']}"
                    yield record, "The table", what, record["detail"]
                case "void":
                    yield record, "The table", "Voided the coup", record["reason"]
                case "card-removed":
                    gone = values.pop(record["slot"], None)
                    what = f"Removed {place}" + (f", {card_name(gone)}" if gone else "")
                    yield record, "The table", what, ""
                case "card" | "card-turned":
                    if was := values.get(record["slot"]):
                        what = (
                            f"Changed {place} from {card_name(was)} to {card_name(record['card'])}"
                        )
                        yield record, "The table", what, ""
                    values[record["slot"]] = record["card"]
                case "Booted":
                    yield record, "The table", "Started", ""
                case kind if kind in _DEVICES and not record.get("withheld"):
                    state = "Working" if record.get("up", record.get("ok")) else "Not working"
                    yield record, f"The {_DEVICES[kind]}", state, ""

    def _pictures(self, folder: Path | None) -> str:
        taken = self._of("picture")
        shown = list({each["picture"]: each for each in taken if each.get("picture")}.values())
        notes = [
            f"The last {MOST_PICTURES} of {len(shown)}." * (len(shown) > MOST_PICTURES),
            "Pictures that could show a hidden card are withheld while the shoe is in play."
            * any(each.get("withheld") for each in taken),
            "No picture was taken." * (not taken),
        ]
        figures = joined(self._picture(each, folder) for each in shown[-MOST_PICTURES:])
        return section("Pictures", " ".join(notes).strip(), element("div", figures, "pictures"))

    def _picture(self, record: Shown, folder: Path | None) -> Markup:
        name, digest = record["picture"], record.get("sha256")
        condition, picture = read_picture(folder, name, digest) if folder else ("elsewhere", b"")
        image = ""
        if condition == "altered":
            self._trail.flaw(f"the picture {name} is altered or swapped")
        elif picture:
            image = (
                f'<img alt="The felt" src="data:image/jpeg;base64,{b64encode(picture).decode()}">'
            )
        small = element("small", name + f", SHA-256 {digest}" * bool(digest))
        caption = joined([f"{self._time(record)}. {_CONDITIONS[condition]}", small], "<br>")
        return element("figure", joined([Markup(image), element("figcaption", caption)]))
