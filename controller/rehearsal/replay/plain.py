"""Keeping a plain reader's capture in step, without the dealer who did so at the table.

Only time shows where a coup begins. After a mishap, no card is placed until a long pause.
"""

from controller.rehearsal.replay.report import Report
from controller.rehearsal.replay.rig import Rig
from controller.table.findings import reasons_held
from controller.table.hands import complete_hands
from firmware_protocol import messages as m

_BETWEEN_COUPS_MS = 10_000


class PlainReader:
    def __init__(self, rig: Rig, report: Report) -> None:
        self._rig, self._report = rig, report
        self._last_card_ms = 0
        self._lost_at: str | None = None
        self._skipped = 0
        # What followed a long pause in mid-coup: slow third cards, or else the next coup.
        self._undecided: list[tuple[m.Message, str, int]] = []

    def scan(self, message: m.Message) -> None:
        rig = self._rig
        now_ms = rig.now.steady_ms
        paused = False
        if _is_card(message):
            paused = now_ms - self._last_card_ms >= _BETWEEN_COUPS_MS
            self._last_card_ms = now_ms
        heard = message, rig.place, now_ms
        if paused:
            self.end()
            if 0 < len(rig.state.coup.cards) < 4:
                self._lose_place("a long pause splits the first four cards")
        if self._undecided or (paused and rig.state.coup.cards):
            self._undecided.append(heard)
            if len(self._undecided) > 3 or sum(_is_card(one[0]) for one in self._undecided) > 2:
                rig.place = self._undecided[0][1]
                self._lose_place("the next coup began while a third card was due")
                self._pass_on_undecided()
        else:
            self._pass_on(*heard)

    def end(self) -> None:
        """The cards have stopped, for a while or for good."""
        self._pass_on_undecided()
        if self._lost_at and self._skipped:
            self._report.unplaced(self._lost_at, self._skipped)
        self._lost_at, self._skipped = None, 0

    def _pass_on_undecided(self) -> None:
        for heard in self._undecided:
            self._pass_on(*heard)
        self._undecided.clear()

    def _pass_on(self, message: m.Message, place: str, now_ms: int) -> None:
        rig = self._rig
        if self._lost_at:
            self._skipped += _is_card(message)
            return
        rig.place = place
        rig.set_clock(now_ms)
        if rig.state.shoe.ended and _is_card(message):
            rig.act("new-shoe")
        ends_burn = rig.state.shoe.burn_left == 1 and _is_card(message)
        rig.scan(message)
        if ends_burn and rig.state.phase == "burning":
            rig.act("end-burn")  # as the dealer did, after a card that was not read
        coup = rig.state.coup
        held = reasons_held(rig.state)
        if held - {"impossible-card"} or not all(dealt.value for dealt in coup.cards.values()):
            self._lose_place("a card may be missing")
        elif held and complete_hands(coup):
            rig.void()

    def _lose_place(self, why: str) -> None:
        self._lost_at = self._rig.place
        self._rig.void()
        self._report.note(self._lost_at, f"out of step: {why}")


def _is_card(message: m.Message) -> bool:
    return isinstance(message, m.Read | m.Unreadable)
