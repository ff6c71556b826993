"""All that the daemon decides, with no thread, socket or clock of its own.

Arrivals go in; they are decoded, put to the table and committed, and only then published.
"""

import json
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from controller.daemon.commits import Done, Keeper
from controller.daemon.data_loss import lost_tail
from controller.daemon.fence import Fence
from controller.daemon.health import Checked, Condition, Device
from controller.daemon.terms import terms
from controller.devices.scanner.commands import Commands
from controller.devices.scanner.reception import Reception, Silence
from controller.journal.lease import Pulse
from controller.journal.records import to_json
from controller.journal.writer import Journal
from controller.mqtt import replies
from controller.mqtt.arrivals import (
    Acknowledged,
    CalledOffline,
    Connected,
    Disconnected,
    News,
    Reply,
    Reported,
    Unreadable,
)
from controller.mqtt.outbox import ALIVE_SECONDS, Outbox
from controller.release import commit, release
from controller.studio.messages import Answer, Away, Standing
from controller.table import PROCEDURE, State
from controller.table.gaps import last_sighted
from controller.table.inputs import (
    Bet,
    Booted,
    CameraChanged,
    Input,
    Moment,
    Reconfigured,
    TailLost,
    Tick,
)
from controller.table.rules import HouseRules
from controller.table.view import outline, public_view
from controller.words import worded
from firmware_protocol.messages import Decoder

Arrival = bytes | Silence | Input | Checked | News | Answer  # bytes are the scanner's


class Engine:
    def __init__(
        self,
        journal: Journal,
        rules: HouseRules,
        decoder: Decoder | None,
        line: str,
        boot_id: str,
        commands: Commands | None = None,
        fence: Fence | None = None,
    ) -> None:
        """`line` names the protocol and speed. `boot_id` changes when the steady clock restarts."""
        self.journal, self.decoder, self.fence = journal, decoder, fence
        self.keeper, self.outbox = Keeper(journal), Outbox(journal)
        self.view: dict[str, Any] = {}
        self.run = ""  # tells this start from any other
        self._rules, self._boot_id = rules, boot_id
        self._scanner = Reception(decoder, line, commands) if decoder else None
        self._conditions: dict[Device, Condition] = {
            "scanner": Condition("starting" if decoder else "none"),
            "camera": Condition("starting" if rules.camera else "none"),
            "broker": Condition("starting"),
            "disk": Condition("ok"),
            "journal": _as_opened(journal),
        }
        self._opened_at, self._saved_mark = journal.last_id, self.outbox.mark
        self._sighted_ms: int | None = None
        self._contact: Connected | None = None
        self._tail_checked = False
        self._shown: object = None
        self._terms: dict[str, Any] = {}
        self._next_terms = self._terms  # they wait with the rules, so a coup has one currency
        if fence:
            self.outbox.upto, self.outbox.may_send = 0, fence.may_speak
        if decoder:
            decoder.resume(journal.mark("scanner") or b"")

    @property
    def state(self) -> State:
        """As committed, except that a failing disk shows, though that cannot be written down."""
        state = self.keeper.state
        if self.keeper.failure is None:
            return state
        return state._replace(sight=replace(state.sight, disk_ok=False))

    def boot(
        self, now: Moment, pulse: Pulse, settings: Mapping[str, Any] | None, run: str = ""
    ) -> list[Done]:
        """`pulse` is the last that `self.pulse` gave before the restart."""
        state, blind_ms = self.keeper.state, None
        if pulse.boot == self._boot_id and pulse.sighted_ms is not None:
            self._sighted_ms = pulse.sighted_ms
            blind_ms = now.steady_ms - pulse.sighted_ms
        table = settings["table"]["id"] if settings else "table"
        self.run = run or secrets.token_hex(8)
        origin = (release(), commit(), PROCEDURE, table, self.run)
        late = self.fence is not None and self.fence.holder.late
        inputs: list[Input] = [Booted(self._rules, blind_ms, settings, *origin, late)]
        if pulse.seq > state.seq or pulse.ledger > state.ledger:
            inputs.append(TailLost(pulse.seq, pulse.ledger, pulse.shoe, self._opened_at))
        return self.handle([(given, now) for given in inputs])

    def pulse(self, now: Moment) -> Pulse:
        state = self.state
        if not state.sight.blind and state.sight.disk_ok:
            self._sighted_ms = last_sighted(state, now.steady_ms)
        return Pulse(
            seq=state.seq,
            ledger=state.ledger,
            shoe=state.shoe.number,
            boot=self._boot_id,
            sighted_ms=self._sighted_ms,
        )

    def handle(self, arrivals: Sequence[tuple[Arrival, Moment]]) -> list[Done]:
        """Take all that is waiting, in one commit. Call `show` afterwards."""
        inputs: list[tuple[Input, Moment]] = []
        done: list[Done] = []
        for arrival, at in arrivals:
            if isinstance(arrival, Bet) and not self._may_take_slips():
                done += self._commit(inputs) if inputs else []  # it may repeat one of these
                done.append(self.keeper.turn_away(arrival, at))
                inputs = []
            else:
                inputs += [(given, at) for given in self._inputs_of(arrival, at)]
            if isinstance(arrival, Connected):
                done += self._commit(inputs) if inputs else []
                done += self._make_contact(at)
                inputs = []
        if self.fence:
            inputs += [(given, arrivals[-1][1]) for given in self.fence.changes()]
        done += self._commit(inputs) if inputs else []
        self._publish(done, arrivals[-1][1])
        return done

    def _may_take_slips(self) -> bool:
        """The check for a lost tail would withdraw a slip that was taken before it."""
        return self._tail_checked and not (self._scanner and self._scanner.card_may_be_coming)

    def retry(self, now: Moment) -> list[Done]:
        """Try a failing disk again."""
        done = self.keeper.retry(now)
        done += self._make_contact(now)
        self._publish(done, now)
        return done

    def _inputs_of(self, arrival: Arrival, at: Moment) -> Sequence[Input]:
        match arrival:
            case bytes():
                return self._scanner.received(arrival, at.steady_ms) if self._scanner else ()
            case Silence(seconds):
                return self._scanner.fell_silent(seconds, at.steady_ms) if self._scanner else ()
            case Tick() if self._scanner:
                return [*self._scanner.changes(), arrival]
            case Acknowledged(message_id, code):
                self.outbox.acknowledged(message_id, code)
            case CalledOffline():
                self.outbox.called_offline()
            case Reply(asker, payload):
                self.outbox.reply(asker, payload)
            case Reported(part, status, detail):
                self._conditions[part] = Condition(status, detail)
            case Unreadable(detail):
                self.journal.damage = detail
            case Connected():
                self._contact = arrival
            case Disconnected(detail, status):
                self._contact = None
                self.outbox.attach(None)
                for part in ("bridge", "terminals"):  # only the broker can say how these are
                    self._conditions.pop(part, None)
                self._conditions["broker"] = Condition(status, detail)
            case Standing() | Away():
                if self.fence:
                    self.fence.answered(arrival)
            case Checked(device, condition):
                return self._checked(device, condition)
            case Booted() | Reconfigured():
                self._next_terms = terms(arrival.settings)
                return [arrival]
            case _:
                return [arrival]
        return ()

    def _checked(self, device: Device, condition: Condition) -> Sequence[Input]:
        self._conditions[device] = condition
        if device == "scanner" and self._scanner:
            return self._scanner.link_changed(*condition)
        return [CameraChanged(condition.status == "ok")] if device == "camera" else ()

    def _commit(self, inputs: Sequence[tuple[Input, Moment]]) -> list[Done]:
        if self.outbox.mark != self._saved_mark:
            self.keeper.marks["sent"] = self._saved_mark = self.outbox.mark
        return self.keeper.take(inputs)

    def _make_contact(self, now: Moment) -> list[Done]:
        """Nothing is published until the broker's `seq` is known not to be ahead of ours."""
        if self._contact is None:
            return []
        done: list[Done] = []
        if not self._tail_checked:
            self._tail_checked = True
            state, retained = self.keeper.state, self._contact.retained
            if lost := lost_tail(self.journal, state, retained, self._opened_at, self.outbox.mark):
                done = self._commit([(lost, now)])
        if not self.keeper.renumbering:
            self.outbox.attach(self._contact.session, self._contact.window)
            self._conditions["broker"] = Condition("ok")
            self._contact = None
        return done

    def _publish(self, done: Sequence[Done], now: Moment) -> None:
        self.outbox.advance(now.steady_ms)
        for outcome in done:
            if isinstance(outcome.given, Bet) and outcome.answer:
                bet = outcome.given
                self.outbox.reply(bet.terminal, replies.answer(bet.id, outcome.answer))
        if self.fence:
            self.fence.check_disk(self.keeper.failure is None)
            self.fence.release(self.outbox)
        else:
            self.outbox.send_records()

    def health(self) -> dict[Device, Condition]:
        conditions = self._conditions.copy()
        if self._scanner:
            conditions["scanner"] = Condition(*self._scanner.condition())
        if self.fence:
            conditions |= self.fence.conditions()
        if self.journal.damage:
            conditions["journal"] = Condition("damaged", self.journal.damage)
        if self.keeper.failure:
            conditions["disk"] = Condition("failing", self.keeper.failure)
        if self.outbox.trouble and conditions["broker"].status == "ok":
            conditions["broker"] = Condition(*self.outbox.trouble)
        return conditions

    def show(self) -> bool:
        """Bring `view` and the retained topics up to date, and say whether `view` changed."""
        state, health = self.state, self.health()
        damaged = self.decoder.damaged if self.decoder else 0
        if state.next_rules is None:
            self._terms = self._next_terms
        shown = (outline(state), health, damaged, self._terms)
        changed = shown != self._shown
        if changed:
            self._shown, self.view = shown, self._view(state, health, damaged)
        self.outbox.send_state(to_json(self.view) if changed else None)
        if changed and self.fence:
            self.fence.warn(self.outbox, self.view)
        if health["scanner"].status != "starting":
            self.outbox.send_online()
        return changed

    def _view(self, state: State, health: dict[Device, Condition], damaged: int) -> dict[str, Any]:
        view = public_view(state) | self._terms
        view["prompt"] = worded(view["prompt"])
        if view["last"]:
            view["last"]["announcement"] = worded(view["last"]["announcement"])
        view["health"] = {device: condition._asdict() for device, condition in health.items()}
        view["health"]["scanner"]["damaged_frames"] = damaged
        # With these, a journal that has lost its tail can be told from this one.
        event = self.journal.last_numbered("event")
        view["event_time"] = json.loads(event.body)["time"] if event else None
        view["ledger"] = state.ledger
        view["run"], view["alive_seconds"] = self.run, ALIVE_SECONDS
        return view


def _as_opened(journal: Journal) -> Condition:
    if journal.kept and journal.kept.commits != 1:
        return Condition("damaged", str(journal.kept))
    return Condition("ok")
