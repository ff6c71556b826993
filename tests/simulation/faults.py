"""Which faults there are, where each can happen, and which a seed draws for each coup.

Every restriction here that is not plain physics is listed in docs/assurance.md.
"""


def _always(house):
    return True


def _scanner(house):
    return house.shoe or house.reader


def _shoe(house):
    return house.shoe


def _camera(house):
    return house.camera


def _studio(house):
    return house.studio


def _checked_reader(house):
    """A plain reader's fault that leaves no trace needs a camera or a dealer to catch it."""
    return house.reader and (house.checked is not False or house.camera)


POSSIBLE = {
    # The dealer
    "early-card": lambda house: house.table["betting_seconds"] and not house.keypad,
    "overdraw": _scanner,
    "overdraw-kept": _scanner,
    "wrong-hand": _camera,
    "squeeze": lambda house: house.face_down,
    "missing-third-card": _always,
    "abandoned-coup": _always,
    "no-cut-card": lambda house: house.table["decks"] == 1,
    "foreign-card": _always,
    "mistyped-card": lambda house: house.keypad and house.checked,
    "ignored-screen": lambda house: not house.keypad and house.dealer != "literal",
    "pause": _always,
    "correction": _always,
    # The scanner and its line
    "unreadable-card": _scanner,
    "scanner-alarm": lambda house: house.protocol == "bee-tek",
    "double-read": lambda house: house.protocol == "lines",
    "slow-double-read": _checked_reader,
    "misread-card": _checked_reader,
    "missed-card": _checked_reader,
    "shoe-misread": lambda house: house.shoe and (house.camera or house.checked),
    "wrong-verdict": _shoe,
    "damaged-copies": _shoe,
    "damaged-frames": _scanner,
    "line-spike": _scanner,
    "line-babble": _scanner,
    "lead-out": lambda house: house.shoe or _checked_reader(house),
    "unplugged": _scanner,
    # The camera
    "camera-unsure": _camera,
    "camera-slow": _camera,
    "camera-misread": lambda house: house.camera and (house.checked or _scanner(house)),
    "camera-down": _camera,
    "camera-hung": _camera,
    # The machine
    "crash-before-commit": _always,
    "crash-after-commit": _always,
    "killed": _always,
    "stopped": _always,
    "power-cut": _always,
    "frozen": _always,
    "slow-commits": _always,
    "busy-machine": _always,
    "disk-full": _always,
    "lost-tail": _always,
    "clock-jump": _always,
    # The studio
    "machine-lost": _studio,
    "database-down": _studio,
    "holder-cut-off": _studio,
    "spare-cut-off": _studio,
    "spare-down": _studio,
    # The broker and the terminals
    "broker-down": _always,
    "broker-frozen": _always,
    "broker-quota": _always,
    "broker-loses-ack": _always,
    "terminal-repeats": _always,
    "terminal-lags": _always,
    "terminal-floods": _always,
}

# However many of these meet, the coup must get its result with no help.
HARMLESS = frozenset(
    {
        "early-card",
        "missing-third-card",
        "squeeze",
        "pause",
        "correction",
        "double-read",
        "damaged-copies",
        "line-spike",
        "busy-machine",
        "clock-jump",
        "spare-cut-off",
        "spare-down",
        "broker-down",
        "broker-frozen",
        "broker-quota",
        "broker-loses-ack",
        "terminal-repeats",
        "terminal-lags",
        "terminal-floods",
    }
)
OVERDRAWS = frozenset({"overdraw", "overdraw-kept"})
TRACELESS = frozenset({"slow-double-read", "misread-card", "missed-card", "lead-out"})
_CAMERA_FAILS = frozenset({"camera-unsure", "camera-slow", "camera-down", "camera-hung"})


def survivable(house, faults):
    """Whether these faults leave a coup to get its result with no help."""
    if {"double-read", "unplugged"} <= faults:
        return False  # as a link returns, a repeat may be a second card that was kept waiting
    faults = faults - HARMLESS
    if house.shoe and faults <= _CAMERA_FAILS | OVERDRAWS:
        return True
    if house.reader and house.confirm is False and faults <= _CAMERA_FAILS:
        return True
    return not faults or (house.camera and faults == {"unplugged"})


class Faults:
    """Each seed has its own few faults at its own rate, so that rare ones meet."""

    def __init__(self, house, rng, only=None):
        self._house, self._rng = house, rng
        share = rng.choice((0.15, 0.4, 1))
        kinds = [kind for kind in POSSIBLE if rng.random() < share] if only is None else only
        self.kinds = [kind for kind in kinds if POSSIBLE[kind](house)]
        self.over = False
        self._each = min(0.3, rng.choice((0.4, 1, 2)) / max(1, len(self.kinds)))
        if only is not None:
            self._each = 0.6

    def draw(self, troubles):
        """The next coup's faults. `troubles` are those whose effects may still be felt."""
        house, chance = self._house, self._rng.random
        drawn = [kind for kind in self.kinds if chance() < self._each and not self.over]
        if house.dealer == "careless" and not self.over and chance() < 0.5:
            drawn.insert(0, "careless")
        # These leave one witness wrong, so the other must be sound all through the coup.
        lone = {"careless"} if house.checked else {"careless", "camera-misread", "shoe-misread"}
        if house.unchecked_reader:
            lone |= TRACELESS
        for kind in drawn:
            if kind in lone and not troubles:
                return [other for other in drawn if other == kind or other in HARMLESS]
        return [kind for kind in drawn if kind not in lone]
