"""Replaying written shoes: through the simulated scanner's bytes wherever a wire can carry them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from controller.game.cards import DECK, Card
from controller.game.tableau import SLOTS, breach, hands_of
from controller.rehearsal.recordings.coups import Coup, Left, Overlong, coups_of
from controller.rehearsal.recordings.items import Burn, Cardless, Item, NewShoe, Skipped
from controller.rehearsal.replay.report import Report
from controller.rehearsal.replay.rig import Rig
from controller.rehearsal.simulator.script import Beat, burn_beats, coup_beats, verdict_of
from controller.table.findings import reasons_held
from controller.table.hands import complete_hands
from controller.table.rules import HouseRules
from firmware_protocol import PROTOCOLS, Codes
from firmware_protocol import messages as m

_WHOLE = frozenset(DECK)
_COUNTED_BURNS = range(2, 18)  # how many cards an Angel Eye's frames can count down
_COUP_MS = 30_000


def play_shoes(
    items: Iterable[Item], protocol: str, codes: Codes | None, decks: int, report: Report
) -> None:
    dealer = _Dealer(protocol, codes, report)
    for part in coups_of(items, decks):
        dealer.rig.place = part.place
        match part:
            case Coup():
                dealer.deal(part)
            case NewShoe():
                dealer.begin_shoe(decks if part.counted else None, part.burnt)
            case Overlong():
                report.uncounted(part.place)
            case Cardless():
                dealer.pass_over()
            case Skipped():
                report.skipped()
            case Burn():
                dealer.burn(part.card)
            case Left():
                report.left(part.place, part.cards)
    report.end(dealer.rig.place)


class _Dealer:
    def __init__(self, protocol: str, codes: Codes | None, report: Report) -> None:
        device = PROTOCOLS[protocol]
        self.rig = Rig(report)
        self._report = report
        self._plain = not device.follows_game
        self._encoder, self._decoder = device.encoder(codes), device.decoder(codes)
        self._sendable = _WHOLE & set(codes.values()) if codes and protocol == "lines" else _WHOLE
        self._as_reader = self._as_shoe = HouseRules()

    def begin_shoe(self, decks: int | None, burnt: Sequence[Card] = ()) -> None:
        rig = self.rig
        # As a plain reader's, since only then does a table take the size of a burn on trust.
        self._as_reader = HouseRules(
            "reader", decks=decks, burn="fixed" if burnt else "none", burn_cards=len(burnt)
        )
        self._as_shoe = replace(self._as_reader, scanner="shoe")
        if rig.state.shoe.number:
            rig.void()
            rig.set_rules(self._as_reader)
            rig.act("new-shoe")
        else:
            rig.boot(self._as_reader)
        wired = self._sendable.issuperset(burnt) and (self._plain or len(burnt) in _COUNTED_BURNS)
        plain = self._plain or not wired
        self._send(burn_beats(burnt, "plain" if plain else "as-drawn"), plain=plain, wired=wired)

    def burn(self, card: Card) -> None:
        self._send([Beat(0, m.Burnt(card))], plain=False, wired=False)

    def pass_over(self) -> None:
        """A coup with no cards keeps its number, so that later coups keep theirs."""
        rig = self.rig
        if not rig.state.shoe.number:
            self.begin_shoe(decks=None)
        self._report.cardless(rig.place)
        rig.skip_coup()

    def deal(self, coup: Coup) -> None:
        rig = self.rig
        if not rig.state.shoe.number:
            self.begin_shoe(decks=None)
        rig.set_clock(rig.now.steady_ms + _COUP_MS)
        wired = self._sendable.issuperset(coup.laid.values())
        gap = not all(slot in coup.laid for slot in SLOTS[:4])
        if coup.finished and (gap or breach(*hands_of(coup.laid))):
            self._deal_broken(coup, wired=wired and not self._plain)
        elif self._plain and wired and _winner_holds(coup) and not rig.state.shoe.ended:
            self._send(coup_beats(coup, "plain"), plain=True, wired=True)
        else:
            self._send(coup_beats(coup, "as-drawn"), plain=False, wired=wired and not self._plain)
        if coup.finished and rig.state.coup.cards:
            self._settle(coup)

    def _settle(self, coup: Coup) -> None:
        held = self.rig.state.coup
        miscounted = reasons_held(self.rig.state) == {"impossible-card"}
        if miscounted and complete_hands(held) and not _WHOLE.issuperset(coup.laid.values()):
            # Too many of one rank faults the shoe, and no one card: the coup itself is sound.
            self._report.blame_the_record()
            self.rig.act("confirm")
        self.rig.void()

    def _deal_broken(self, coup: Coup, *, wired: bool) -> None:
        """Values come last, so that the table judges the whole row, and once."""
        places = [slot for slot in SLOTS if slot in coup.laid or slot in SLOTS[:4]]
        messages: list[m.Message] = [m.Drawn(slot, None) for slot in places]
        if coup.winner != "aborted":
            messages += [m.Shown(slot, coup.laid.get(slot)) for slot in places]
            self._report.blame_the_record()
        messages.append(verdict_of(coup))
        self._send([Beat(0, message) for message in messages], plain=False, wired=wired)

    def _send(self, beats: list[Beat], *, plain: bool, wired: bool) -> None:
        rig = self.rig
        rig.set_rules(self._as_reader if plain else self._as_shoe)
        for beat in beats:
            if wired and (copies := self._encoder.encode(beat.message)):
                for frame in self._decoder.feed(b"".join(copies)):
                    rig.scan(frame.message)
            else:
                rig.scan(beat.message)


def _winner_holds(coup: Coup) -> bool:
    return coup.winner in (None, verdict_of(coup._replace(winner=None)).winner)
