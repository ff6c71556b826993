"""One table, from one seed: everything is made here, and every fault is let loose from here."""

import gc
from collections import Counter
from random import Random

from controller.table.facts import Irregularity, SlipAccepted, Void
from controller.table.inputs import Action, Stalled
from tests.simulation import model
from tests.simulation.audience import Audience
from tests.simulation.books import Books
from tests.simulation.broker import Broker
from tests.simulation.camera import Camera
from tests.simulation.clock import Clock
from tests.simulation.dealer import Dealer
from tests.simulation.faults import HARMLESS, Faults
from tests.simulation.house import House
from tests.simulation.line import Line
from tests.simulation.liveness import Liveness
from tests.simulation.machine import Machine
from tests.simulation.promises import Broken
from tests.simulation.replaying import check_replay
from tests.simulation.secrets import Secrets
from tests.simulation.studio import Studio
from tests.simulation.terminals import Terminals

COUPS = 100  # for one seed
CALM_COUPS = 4  # the last of them, in which the table must catch up
_CUES = ("player_1", "player_1", "banker_1", "banker_2", "last card", "last card", "verdict")


class World:
    def __init__(self, seed, trace=None, faults=None, settings=(), dealer=None, studio=None):
        self.rng, self.clock = Random(seed), Clock()
        self.house = House(seed, self.rng, settings, dealer, studio)
        self._faults = Faults(self.house, self.rng, faults)
        self._trace = trace
        self.totals = Counter()
        self.coups, self.coup = [], model.TrueCoup(-1)
        self.lingering = set()
        self.planned = set()  # for this coup, and yet to happen
        self.active = Counter()  # the faults that are going on
        self.count_doubted = False  # by the table, in this coup
        self.tail_unnoticed = False
        self.bets_shown_ms = {}  # by (shoe, coup): when the screen first said "Place your bets"
        self._drawn, self._cued = [], []
        self.struck = {}  # by fault: the disk of the machine that it last struck
        self.studio = Studio(self) if self.house.studio else None
        self.machine = self.studio.machines[0] if self.studio else Machine(self)
        self.process = None  # the running daemon that has the devices and the console
        self.line, self.camera = Line(self), Camera(self)
        self.broker, self.terminals = Broker(self), Terminals(self)
        self.audience, self.books, self.secrets = Audience(self), Books(self), Secrets(self)
        self.liveness = Liveness(self)

    def run(self, coups=COUPS):
        self.say("house", self.house)
        dealer = Dealer(self)
        if "broker-down" in self._faults.kinds:
            self.broker.go_down()
        (self.studio or self.machine).start()
        self.clock.wait(3000)
        for left in range(coups, 0, -1):
            if left == CALM_COUPS:
                self._faults.over, self.planned = True, set()
                self.wait_for_calm()
            dealer.deal_coup()
        if self.liveness.last_checked not in self.coups[-CALM_COUPS:]:
            raise Broken(4, "the faults have stopped, but no coup since has been a clean one")
        for _ in range(3):
            self.clock.wait(30_000)
            self.screen()
        self.clock.wait(1000)
        self.audience.close()
        if self.studio:
            self.studio.close()
        check_replay(self.process.engine.journal)
        self.machine.disk.db.close()
        self.totals["coups"] += coups
        return self.totals

    def screen(self):
        return self.process and self.process.screen()

    def new_run(self):
        return f"{self.rng.getrandbits(64):016x}"

    def excuse(self, limit):
        """Each is a row of the manual's table of limits."""
        self.totals[f"excused: {limit}"] += 1
        self.say("EXCUSED", limit)
        return True

    @property
    def troubles(self):
        """The faults of this coup and the last that may be felt at the table."""
        return self.lingering | (self.coup.faults - HARMLESS)

    def new_coup(self):
        self.lingering = self.coup.faults - HARMLESS
        self.coup = model.TrueCoup(len(self.coups), faults=set(self.active))
        if self.line.to_damage or self.line.silent_since_ms or self.machine.disk.fuse > 0:
            self.coup.faults.add("left over")
        self.coups.append(self.coup)
        self.secrets.forget_old()
        self.count_doubted = False
        self._drawn = self._faults.draw(self.troubles)
        self.planned, self._cued = set(self._drawn), []
        return self.coup

    # Faults

    def unleash(self):
        """Set a time within the coup for each planned fault that has no cue of its own."""
        studio = self.studio
        timed = {
            "damaged-copies": lambda: None,
            "damaged-frames": lambda: setattr(
                self.line, "to_damage", self.rng.choice((1, 1, 2, 5))
            ),
            "line-spike": self.line.spike,
            "line-babble": self.line.babble,
            "lead-out": lambda: self.endure("lead-out", self.outage_ms()),
            "unplugged": self.line.unplug,
            "camera-slow": lambda: self.endure("camera-slow", self.rng.randint(1000, 4000)),
            "camera-down": self.camera.fail,
            "camera-hung": self.camera.hang,
            "crash-before-commit": lambda: self.machine.disk.arm(survives_commit=False),
            "crash-after-commit": lambda: self.machine.disk.arm(survives_commit=True),
            "killed": lambda: self.machine.kill("killed"),
            "stopped": lambda: self.machine.stop(),
            "power-cut": lambda: self.machine.cut_power(),
            "frozen": lambda: self.machine.freeze(),
            "busy-machine": lambda: self.machine.get_busy(),
            "slow-commits": lambda: self.endure("slow-commits", self.rng.randint(1000, 12_000)),
            "disk-full": lambda: self.endure("disk-full", self.outage_ms()),
            "lost-tail": lambda: self.machine.doom_tail(),
            "clock-jump": lambda: self.machine.jump_clock(),
            "machine-lost": lambda: self.machine.destroy(),
            "database-down": lambda: studio.cut("database-down", *studio.machines),
            "holder-cut-off": lambda: studio.cut("holder-cut-off", self.machine),
            "spare-cut-off": lambda: studio.cut("spare-cut-off", studio.other(self.machine)),
            "spare-down": lambda: studio.other(self.machine).stop_as_spare(),
            "broker-down": self.broker.go_down,
            "broker-frozen": self.broker.freeze,
            "broker-quota": lambda: self.endure("broker-quota", self.outage_ms()),
            "broker-loses-ack": self.broker.lose_ack,
            "terminal-floods": self.terminals.flood,
        }
        span_ms = 1000 * (self.house.table["betting_seconds"] or 6) + 10_000
        for fault in [fault for fault in self._drawn if fault in timed]:
            strike = (self._strike, self.coup, fault, timed[fault])
            if fault == "damaged-copies":
                self.clock.after(0, *strike)
            elif self.rng.random() < 0.5:
                self._cued.append((self.rng.choice(_CUES), strike))
            else:
                self.clock.after(self.rng.randrange(span_ms), *strike)

    def cue(self, *moments):
        """Half of the faults wait for a card, since that is when they can do most harm."""
        strikes = [strike for moment, strike in self._cued if moment in moments]
        for strike in strikes:
            self.clock.after(self.rng.randrange(400), *strike)
        if strikes:
            self.clock.wait(300)

    def _strike(self, coup, fault, happen):
        busy = fault in self.active or (fault == "lost-tail" and self.tail_unnoticed)
        if coup is self.coup and self.process and not busy and self.meets(fault):
            self.struck[fault] = self.machine.disk
            happen()

    def meets(self, fault):
        """Whether this coup is still to meet the fault. If so, it does now."""
        if fault not in self.planned:
            return False
        self.planned.remove(fault)
        self.coup.faults.add(fault)
        self.totals[f"fault: {fault}"] += 1
        self.say("FAULT", fault)
        return True

    def endure(self, fault, length_ms, then=None, *arguments):
        self.say("FAULT", f"{fault} for {length_ms} ms")
        self.active[fault] += 1
        self.coup.faults.add(fault)
        self.clock.after(length_ms, self._recover, fault, then, arguments)

    def _recover(self, fault, then, arguments):
        self.say("FAULT", f"{fault} is over")
        self.active -= Counter([fault])
        if then:
            then(*arguments)

    def wait_for_calm(self):
        self.machine.disk.fuse = self.line.to_damage = 0
        while self.active:
            self.clock.wait(2000)
        self.clock.wait(2000)

    # Chance and time

    def pause(self, least_ms, most_ms):
        self.clock.wait(least_ms + int(self.rng.random() * (most_ms - least_ms)))

    def outage_ms(self):
        return self.rng.randint(100, self.rng.choice((2000, 12_000, 60_000)))

    def another_card(self, card):
        return self.rng.choice([other for other in model.PACK if other != card])

    # What the daemon did

    def note_shown(self, state):
        if state.phase == "betting":
            self.bets_shown_ms.setdefault((state.shoe.number, state.coup.number), self.clock.ms)

    def note_done(self, process, done):
        for outcome in done:
            given = outcome.given
            if outcome.answer and not outcome.entries:
                process.unwritten.append(given.id)
            # Two slow commits in a row can leave the port unread, and that is a real gap.
            unread = type(given) is Stalled and given.since_ms == process.port.filled_ms
            if type(given) is Stalled and not (self.troubles or unread):
                raise Broken(4, "a machine that was only busy was taken to have stalled")
            if self._trace is not None and outcome.entries:
                self._trace_outcome(outcome)
            for entry in outcome.entries:
                fact = entry.fact
                if self.secrets.any and fact.kind != "note":
                    # `unsent` holds old results, each checked when it was given.
                    self.secrets.check(repr(vars(fact) | {"unsent": ()}), "an event")
                if type(fact) is SlipAccepted:
                    self.books.taken_ms[given.id] = process.arrived_ms[given.id]
                elif type(fact) is Void and type(given) is Action and not given.supervisor:
                    raise Broken(1, f"`{given.name}` voided a coup with no supervisor")
                elif type(fact) is Irregularity:
                    if fact.reason == "procedure-error":
                        raise Broken(4, f"the table stopped itself: {fact.detail}")
                    self.count_doubted |= fact.reason in ("impossible-card", "too-few-cards")
                    # Only the broker may know of the loss, and it can be away for many coups.
                    if fact.reason == "journal-tail-lost" and self.tail_unnoticed:
                        self.coup.faults.add("lost-tail")

    def _trace_outcome(self, outcome):
        self.say("input", _brief(getattr(outcome.given, "message", outcome.given)))
        for entry in outcome.entries:
            self.say("", f"  {entry.shoe}.{entry.coup} {_brief(entry.fact)}")

    def say(self, who, *what):
        if self._trace is not None:
            self._trace.append(f"{self.clock.ms / 1000:9.3f} {who:8}{' '.join(map(str, what))}")


def attempt(seed):
    """The seed's totals, and what went wrong if anything did."""
    gc.set_threshold(100_000)  # the usual one costs a tenth of the time
    world = World(seed)
    try:
        return world.run(), None
    except Exception as error:
        return world.totals, f"seed {seed} ({world.house.name}): {type(error).__name__}: {error}"


def how_to_reproduce(seed):
    return f"python -m tests.simulation --seed {seed}"


def _brief(thing):
    dull = ("rules", "pays", "rounding", "chain", "unsent", "supervisor", "version", "closes_at")
    told = [f"{name}={value}" for name, value in vars(thing).items() if value and name not in dull]
    text = f"{type(thing).__name__} {' '.join(told)}"
    return text.replace("Box", "").replace("slot=", "").replace(", guesses=()", "")
