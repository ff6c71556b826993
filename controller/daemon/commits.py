"""The table and its journal, kept in step: the state never runs ahead of the disk."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from controller.daemon.refusals import Refusals
from controller.game.felt import Felt
from controller.journal.lost_slips import confirmed_past, is_cut_off
from controller.journal.reader import Damaged, reading
from controller.journal.records import entry_content, input_content
from controller.journal.recovery import earlier_answer, past_coup, recover
from controller.journal.writer import DiskFailure, Journal
from controller.table import Entry, State, step
from controller.table.facts import Declined, SlipAccepted, SlipRefused
from controller.table.inputs import (
    Action,
    Bet,
    Booted,
    Correct,
    DiskChanged,
    Input,
    Moment,
    Scanned,
    TailLost,
    Tick,
)

MOST_BACKLOG = 50_000  # about three days of dealing


class Done(NamedTuple):
    """An input that is on disk, or was turned away without needing to be."""

    given: Input
    at: Moment
    entries: Sequence[Entry] = ()
    answer: str | None = None  # to a bet: "accepted", or the reason for refusing it
    declined: Declined | None = None


class Keeper:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.state = recover(journal)
        self.failure: str | None = None
        self._refusals = Refusals()
        self.marks: dict[str, int | bytes] = {}  # saved with the next commit
        self._backlog: deque[tuple[Input, Moment]] = deque()

    @property
    def renumbering(self) -> bool:
        """A lost tail is known of, and waits for the disk."""
        return any(isinstance(given, TailLost) for given, _ in self._backlog)

    def take(self, inputs: Sequence[tuple[Input, Moment]]) -> list[Done]:
        """Commit these together. While the disk fails, what the devices say waits in memory."""
        if self.failure is None:
            try:
                return self._commit(inputs)
            except DiskFailure as error:
                self.failure = str(error)
                # A recovered state has no true timers, so nothing may come before `Booted`.
                first, now = inputs[0]
                at = int(isinstance(first, Booted))
                inputs = [*inputs[:at], (DiskChanged(ok=False), now), *inputs[at:]]
        return [done for given, now in inputs if (done := self._put_off(given, now))]

    def retry(self, now: Moment) -> list[Done]:
        if self.failure is None:
            return []
        try:
            done = self._commit([*self._backlog, (DiskChanged(ok=True), now)])
        except DiskFailure as error:
            self.failure = str(error)
            return []
        self.failure = None
        self._backlog.clear()
        return done

    def turn_away(self, bet: Bet, now: Moment) -> Done:
        """For a bet that is not to reach the table."""
        if answered := self._answered_before(bet, now):
            return answered
        self._refusals.remember(bet, "closed")
        return Done(bet, now, answer="closed")

    def _answered_before(self, bet: Bet, now: Moment) -> Done | None:
        if refused := self._refused_for_damage(bet, now):
            return refused
        earlier = self._earlier_answer(bet, self.state)
        return Done(bet, now, answer=earlier) if earlier else None

    def _put_off(self, given: Input, now: Moment) -> Done | None:
        if isinstance(given, Bet):
            if answered := self._answered_before(given, now):
                return answered
            if len(self._backlog) >= MOST_BACKLOG // 2:
                return None  # the rest of the room is for cards
            # Its refusal is journalled later, so that a repeat is refused too.
            self._backlog.append((given, now))
            return Done(given, now, answer="closed")
        if isinstance(given, Action | Correct):
            return Done(given, now, declined=Declined("not-offered", "the disk cannot be written"))
        if not isinstance(given, Tick):
            if len(self._backlog) == MOST_BACKLOG:
                raise DiskFailure(f"the journal has not been writable for too long: {self.failure}")
            self._backlog.append((given, now))
        return None

    def _commit(self, inputs: Sequence[tuple[Input, Moment]]) -> list[Done]:
        try:
            return self._commit_all(inputs)
        except Damaged:  # SQLite writes no more in a transaction that has met a bad page
            refusals = [self._refused_for_damage(*one) for one in inputs]
        rest = [one for one, refused in zip(inputs, refusals, strict=True) if not refused]
        try:
            return [*self._commit_all(rest), *filter(None, refusals)]
        except Damaged as error:
            raise DiskFailure(str(error)) from error

    def _refused_for_damage(self, given: Input, now: Moment) -> Done | None:
        try:
            if isinstance(given, Bet):
                self._earlier_answer(given, self.state)
            elif isinstance(given, Correct):
                self._with_its_past(given, self.state)
        except Damaged as error:
            self.journal.damage = str(error)
            if isinstance(given, Bet):
                return Done(given, now, answer="damaged")
            return Done(given, now, declined=Declined("invalid", f"damaged journal: {error}"))
        return None

    def _earlier_answer(self, bet: Bet, state: State) -> str | None:
        earlier = earlier_answer(self.journal, bet, state.shoe.number)
        return earlier or self._refusals.earlier_answer(bet)

    def _with_its_past(self, correct: Correct, state: State) -> Correct:
        journal, place = self.journal, (correct.shoe, correct.coup)
        with reading():
            if is_cut_off(journal, *place):
                past = confirmed_past(journal, journal.path, *place)
                return replace(correct, past=past, cut_off=True)
            past = past_coup(journal, *place, state)
            if past and journal.tail_lost_since(correct.shoe):
                past = replace(past, tail_lost_since=True)
        return replace(correct, past=past)

    def _commit_all(self, inputs: Sequence[tuple[Input, Moment]]) -> list[Done]:
        state, done = self.state, []
        with self.journal.transaction():
            for given, now in inputs:
                state, outcome = self._apply(state, given, now)
                done.append(outcome)
            for name, value in self.marks.items():
                self.journal.set_mark(name, value)
        self.marks.clear()
        self.state = state
        return done

    def _apply(self, state: State, given: Input, now: Moment) -> tuple[State, Done]:
        journal, asked = self.journal, given
        if isinstance(given, Bet) and (earlier := self._earlier_answer(given, state)):
            return state, Done(given, now, answer=earlier)
        if isinstance(given, Correct):
            given = self._with_its_past(given, state)
        elif isinstance(given, TailLost):
            journal.withdraw(given.sound_record)
        elif isinstance(given, Scanned) and given.raw:
            self.marks["scanner"] = bytes.fromhex(given.raw)

        after, entries = step(state, given, now, journal.last_hash.hex())
        if isinstance(given, Bet) and len(entries) == 1:
            fact, coup = entries[0].fact, (state.shoe.number, state.coup.number)
            if isinstance(fact, SlipRefused) and not self._refusals.admit(given, coup, fact.reason):
                return state, Done(given, now, answer=fact.reason)
        if entries or not isinstance(given, Tick | Felt):
            content = input_content(given, now, state.shoe.number, state.coup.number)
            journal.append([content, *map(entry_content, entries)])
        return after, _outcome(asked, now, entries)


def _outcome(given: Input, now: Moment, entries: Sequence[Entry]) -> Done:
    for entry in entries:
        match entry.fact:
            case SlipAccepted():
                return Done(given, now, entries, answer="accepted")
            case SlipRefused(reason=reason):
                return Done(given, now, entries, answer=reason)
            case Declined() as declined:
                return Done(given, now, entries, declined=declined)
    return Done(given, now, entries)
