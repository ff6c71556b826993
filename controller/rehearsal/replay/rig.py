"""The table on a virtual clock, with replay standing in for its supervisor."""

from controller.rehearsal.replay.report import Report
from controller.table import State, step
from controller.table.inputs import Action, ActionName, Booted, Input, LinkChanged, Moment, Scanned
from controller.table.rules import HouseRules
from firmware_protocol.messages import Message


class Rig:
    def __init__(self, report: Report, started_ms: int = 0) -> None:
        self.state = State()
        self.place = ""
        self._report = report
        self._started_ms = started_ms
        self.now = Moment(started_ms, 0)

    def boot(self, rules: HouseRules) -> None:
        self.give(Booted(rules))
        self.give(LinkChanged(up=True))

    def set_clock(self, steady_ms: int) -> None:
        self.now = Moment(self._started_ms + steady_ms, steady_ms)

    def set_rules(self, rules: HouseRules) -> None:
        """A live table would have to restart for this, and so go blind."""
        if rules is not self.state.rules:
            self.state = self.state._replace(rules=rules)

    def skip_coup(self) -> None:
        """A live table has no way to do this."""
        coup = self.state.coup
        self.state = self.state._replace(coup=coup._replace(number=coup.number + 1))

    def give(self, given: Input) -> None:
        self.state, entries = step(self.state, given, self.now)
        self._report.take(entries, self.place)

    def scan(self, message: Message) -> None:
        self.give(Scanned(message))

    def act(self, name: ActionName) -> None:
        self.give(Action(name, by="replay"))

    def void(self) -> None:
        if self.state.coup.cards:
            self.act("void")
