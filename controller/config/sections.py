"""The settings, a class a section. The reference in the docs is generated from these."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    PlainSerializer,
    StrictInt,
    ValidationInfo,
    model_validator,
)

from controller.config.section import AnyCase, FilePath, Port, Seconds, Section, beside_the_file
from controller.game.bets import Pays, Rounding, Variant, pay_table

Money = Annotated[StrictInt, Field(ge=1, le=10**15)]


def _topic_level(name: str) -> str:
    if not name.isprintable() or set(name) & set("/+#"):
        raise ValueError("it is part of every topic, so it cannot hold / + # or control characters")
    return name


def _device_or_url(name: str, info: ValidationInfo) -> str:
    if "://" in name or name.isdigit() or name.partition(":")[0] == "picamera2":
        return name
    return str(beside_the_file(Path(name), info))


def _without_password(name: str) -> str:
    """Settings are journalled, and a camera's URL often holds its password."""
    return re.sub(r"(?<=://).*@|\?.*", "", name) if "://" in name else name


Source = Annotated[
    str, Field(min_length=1), AfterValidator(_device_or_url), PlainSerializer(_without_password)
]


def _database_url(url: str | None) -> str | None:
    if url is not None and not re.match(r"postgres(ql)?://|\s*\w+\s*=", url):
        raise ValueError("it has the form postgresql://ROLE:PASSWORD@HOST/DATABASE")
    return url


def _hosts_only(url: str | None) -> str | None:
    """A password can be in several places, so all goes that is not plainly a host or a name."""
    plain = re.fullmatch(r"\w+://(?:[^@?]*@)?([\w.:,/\[\]-]*)(?:\?[^@]*)?", url or "")
    return url and f"postgresql://{plain[1] if plain else ''}"


class TableSettings(Section):
    id: Annotated[str, Field(min_length=1, max_length=64), AfterValidator(_topic_level)]
    """The table's name in topics. No two tables on a broker may share it."""
    decks: Annotated[StrictInt, Field(ge=1, le=8)] = 8
    """Decks in the shoe."""
    burn: Annotated[Literal["first-card", "fixed", "none"], AnyCase] = "first-card"
    """The opening burn. `first-card` shows one card, and burns as many as its number (ten for a
    jack, queen or king). A smart shoe's own burn is used instead."""
    burn_cards: Annotated[StrictInt, Field(ge=1, le=20)] = 3
    """How many cards a `fixed` burn takes."""
    pre_game: bool = False
    """Deal each shoe's first coup without bets."""
    cut_card: Annotated[Literal["one-more", "stop"], AnyCase] = "one-more"
    """After the cut card, `stop` finishes the coup in play. `one-more` then deals another."""
    betting_seconds: Seconds = 15
    """The betting time. With 0, betting stays open until the first card."""
    result_seconds: Seconds = 3
    """The pause before betting opens again."""
    confirm_results: bool | None = None
    """Whether the dealer confirms each result. If unset, only results from a plain reader with no
    camera to check it. Set it where cards are keyed in, so that a typing mistake is not
    published."""
    reveal: Annotated[Literal["as-drawn", "hands"], AnyCase] = "as-drawn"
    """With `hands`, cards stay secret until turned, Player's hand first."""
    early_card: Annotated[Literal["stand", "return"], AnyCase] = "stand"
    """If a card is drawn before the betting time ends, slips `stand`, or their stakes `return`."""


class ScannerSettings(Section):
    port: Source | None = None
    """A device, or a pyserial URL such as `socket://host:4001`. `manual` needs none."""
    protocol: Annotated[Literal["angel-eye", "bee-tek", "lines", "manual"], AnyCase] = "angel-eye"
    """The scanner's make. `manual` is a table with no scanner."""
    baud: Annotated[int, Field(ge=50, le=4_000_000)] | None = None
    """The speed. If unset, 4800 for `angel-eye` and 9600 for the others."""
    codes: FilePath | None = None
    """For `lines`: a table of codes made by `tableside-calibrate reader`."""
    double_read_seconds: Annotated[float, Field(ge=0, le=5)] = 0.3
    """For `lines`: the same card again within this time is one swipe read twice."""
    lock: bool = False
    """For `angel-eye`: lock the shoe while the betting timer runs."""
    clear_errors: bool = False
    """For `angel-eye`: let the dealer clear the shoe's errors from the console."""

    @model_validator(mode="after")
    def _has_a_port(self) -> Self:
        if self.port is None and self.protocol != "manual":
            raise ValueError('scanner.port is required, unless protocol = "manual"')
        return self


class CameraSettings(Section):
    source: Source | None = None
    """A device such as `/dev/video0`, an `rtsp://` URL, a video file, or `picamera2`.
    If unset, there is no camera."""
    profile: FilePath = Path("camera")
    """The folder that `tableside-calibrate setup` wrote."""
    learn: bool = False
    """Learn the deck from cards that the scanner has named."""
    wait_seconds: Annotated[float, Field(gt=0, le=30)] = 5
    """The longest that a result waits for the camera to check the last card."""
    pictures: FilePath = Path("pictures")
    """Where each coup's pictures are kept."""
    pictures_megabytes: Annotated[int, Field(ge=1)] = 2000
    """Above this size, the oldest pictures are deleted."""


class MqttSettings(Section):
    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    """The broker."""
    port: Port = 1883
    """Its port; usually 8883 with TLS."""
    username: str | None = None
    """The table's user name on the broker."""
    password: Annotated[str | None, Field(exclude=True, repr=False)] = None
    """Its password."""
    tls: bool = False
    """Connect with TLS. Giving `ca_file` or `cert_file` turns it on too."""
    ca_file: FilePath | None = None
    """The authority that signed the broker's certificate. If unset, the system's are used."""
    cert_file: FilePath | None = None
    """The table's client certificate."""
    key_file: FilePath | None = None
    """Its private key."""
    keepalive_seconds: Annotated[int, Field(ge=2, le=300)] = 5
    """The table reconnects if the broker is silent for about twice this."""
    requests_per_second: Annotated[int, Field(ge=1, le=100_000)] = 100
    """Each terminal's limit. It may send three times this at once."""

    @model_validator(mode="after")
    def _key_has_a_certificate(self) -> Self:
        if self.key_file and not self.cert_file:
            raise ValueError("mqtt.key_file needs mqtt.cert_file")
        return self


class JournalSettings(Section):
    path: FilePath = Path("table.db")
    """The journal. Its disk must not lose data in a power cut."""
    warn_megabytes: Annotated[int, Field(ge=0)] = 500
    """Warn when its disk has less than this free."""


class StudioSettings(Section):
    database: Annotated[
        str | None, Field(repr=False), AfterValidator(_database_url), PlainSerializer(_hosts_only)
    ] = None
    """The studio's PostgreSQL, such as `postgresql://t1:PASSWORD@db1,db2/tableside`. Nothing is
    published or accepted until it is there, and a second machine with these settings is the
    table's spare. If unset, there is no studio."""


class BetsSettings(Section):
    variant: Annotated[Variant, AnyCase] = "commission"
    """How Banker pays."""
    rounding: Annotated[Rounding, AnyCase] = "down"
    """For fractions of a minor unit, on each bet's return. With `nearest`, a half goes up."""
    seats: Annotated[int, Field(ge=1, le=1000)] = 100
    """The most seats on one terminal that may have a slip."""
    terminal_most: Money | None = None
    """The most that the seats of one terminal may stake together on a coup."""
    exposure_most: Money | None = None
    """The most that the whole table may pay in winnings on a coup."""
    limits: dict[str, tuple[Money, Money]] = Field(
        default={
            "player": (100, 100_000),
            "banker": (100, 100_000),
            "tie": (100, 10_000),
            "player_pair": (100, 5_000),
            "banker_pair": (100, 5_000),
        }
    )
    """The bets on offer, each with `[least, most]` for one seat. Amounts are in minor units,
    such as cents."""
    pays: dict[str, dict[str, str]] = Field(default={})
    """Changes to pay tables, such as `tie = { win = 9 }`."""
    last_coups: dict[str, Annotated[StrictInt, Field(ge=1, le=1000)]] = Field(default={})
    """The last coup of a shoe on which a side bet is taken, such as `dragon_7 = 50`."""

    def pay_tables(self) -> dict[str, Pays]:
        return {bet: pay_table(bet, self.variant, self.pays.get(bet, {})) for bet in self.limits}

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        for bet, (least, most) in self.limits.items():
            if least > most:
                raise ValueError(f"bets.limits.{bet}: the least, {least}, is above the most")
        for key, named in (("pays", self.pays), ("last_coups", self.last_coups)):
            for bet in named.keys() - self.limits.keys():
                raise ValueError(f"bets.{key}.{bet}: that bet is not on offer in [bets.limits]")
        for bet in self.last_coups.keys() & {"player", "banker"}:
            raise ValueError(f"bets.last_coups.{bet}: only a side bet can be closed early")
        self.pay_tables()
        return self
