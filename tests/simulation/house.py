"""The table that a seed sets up: its devices and its settings."""

from controller.config import Settings

RIGS = (
    "angel-eye",
    "angel-eye-withheld",
    "bee-tek",
    "lines",
    "keypad",
    "camera",
    "angel-eye+camera",
    "angel-eye-withheld+camera",
    "bee-tek+camera",
    "lines+camera",
)
DEALERS = ("careful", "careful", "literal", "literal", "careless")


class House:
    def __init__(self, seed, rng, settings=(), dealer=None, studio=None):
        self.rig = RIGS[seed % len(RIGS)]
        scanner = self.rig.removesuffix("+camera")
        self.withheld = scanner.endswith("-withheld")
        self.protocol = scanner.removesuffix("-withheld")
        if scanner in ("keypad", "camera"):
            self.protocol = "manual"
        self.shoe = self.protocol == "angel-eye"
        self.reader = self.protocol in ("bee-tek", "lines")
        self.keypad = self.rig == "keypad"
        self.camera = self.rig.endswith("camera")
        self.studio = rng.random() < 0.3 if studio is None else studio
        self.variant = rng.choice(("commission", "no-commission", "ez"))
        self.table = {
            "id": "t1",
            "decks": rng.choice((1, 2, 6, 8, 8, 8)),
            "burn": rng.choice(("first-card", "fixed", "none")),
            "pre_game": rng.random() < 0.2,
            "cut_card": rng.choice(("one-more", "stop")),
            "betting_seconds": rng.choice((0, 0, 8, 15)),
            "result_seconds": rng.choice((0, 3, 3)),
            "confirm_results": rng.choice((None, None, None, False, False, True)),
            "reveal": rng.choice(("as-drawn", "as-drawn", "hands")),
            "early_card": rng.choice(("stand", "return")),
        }
        self.table.update(settings)
        self.face_down = self.table["reveal"] == "hands"
        self.confirm = self.table["confirm_results"]
        if self.keypad:
            self.confirm = bool(self.confirm)
        self.dealer = dealer or rng.choice(DEALERS)
        # Whether anyone compares each result with the felt. `None`: only if the camera has not.
        self.checked = False if self.dealer == "literal" else self.confirm
        self.unchecked_reader = self.reader and self.checked is False
        self.rules = Settings.model_validate(
            {
                **{section: {} for section in Settings.model_fields},
                "table": self.table,
                "scanner": {"protocol": self.protocol, "port": "/dev/simulated"},
                "camera": {"source": "0"} if self.camera else {},
                "bets": {"variant": self.variant},
            }
        ).rules()

    @property
    def confirms_every_result(self):
        return self.confirm or (self.confirm is None and self.reader and not self.camera)

    @property
    def name(self):
        return f"{self.rig}{' in a studio' * self.studio}, {self.dealer} dealer"

    def __str__(self):
        settings = ", ".join(f"{name}={value}" for name, value in self.table.items())
        return f"{self.name}, {self.variant}, {settings}"
