"""Settings for the pages."""

from collections import Counter
from ipaddress import ip_address
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from controller.config import pins
from controller.config.section import AnyCase, Port, Section
from controller.game.roads import LeadingTie

Language = Literal["en", "zh-Hans", "zh-Hant", "ko", "es"]
LANGUAGES: tuple[Language, ...] = get_args(Language)

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]
Host = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1, max_length=253)
]


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def _a_hash(text: str) -> str:
    if not pins.FORMAT.fullmatch(text):
        raise ValueError("this is not a hashed PIN; make one with `tableside pin`")
    return text


def _language(tag: object) -> object:
    known = {language.lower(): language for language in LANGUAGES}
    return known.get(str(tag).strip().lower().replace("_", "-"), tag)


class StaffMember(Section):
    name: Name
    """Shown at sign-in, and recorded with each action."""
    role: Annotated[Literal["dealer", "supervisor"], AnyCase] = "dealer"
    """Only a supervisor may void or correct a coup."""
    pin_hash: Annotated[str, AfterValidator(_a_hash), Field(exclude=True, repr=False)]
    """From `tableside pin`."""


class DisplaySettings(Section):
    host: Host = "127.0.0.1"
    """The pages' address. To let other machines in, also set `staff` or `read_only`."""
    port: Port = 8080
    """Their port."""
    names: tuple[Host, ...] = ()
    """Other names that browsers reach the pages by, such as `table1.local` or a proxy's."""
    read_only: bool = False
    """Offer no actions: the pages only show the table."""
    title: Name | None = None
    """The table's name on the pages. If unset, its `id`."""
    language: Annotated[Language, BeforeValidator(_language)] = "en"
    """The pages' language, unless a page's address has `?lang=`."""
    speech: Annotated[Literal["off", "outcomes", "prompts"], AnyCase] = "off"
    """What the console says aloud, with espeak-ng. `prompts` includes the outcomes."""
    leading_tie: Annotated[LeadingTie, AnyCase] = "mark"
    """Ties before a shoe's first win: `mark` them on its cell, or give them a `column`."""
    currency: Annotated[str, Field(max_length=8)] = ""
    """Shown with amounts on the scoreboard and at terminals, such as `HK$`."""
    currency_code: Annotated[str, StringConstraints(strip_whitespace=True, max_length=16)] = ""
    """The wallet's name for that currency, such as `HKD`. If unset, `currency`."""
    decimals: Annotated[int, Field(ge=0, le=8)] = 2
    """The currency's decimal places: with 2, a limit of 100 is shown as 1."""
    overlay_delay_seconds: Annotated[float, Field(ge=0, le=120)] = 0
    """How long the overlay holds cards and results back, to match the video."""
    staff: Annotated[tuple[StaffMember, ...], Field(max_length=500)] = ()
    """Who may sign in, each as a `[[display.staff]]`. With none, nobody has to."""

    @model_validator(mode="after")
    def _is_guarded(self) -> Self:
        beyond = [host for host in (self.host, *self.names) if not is_loopback(host)]
        if beyond and not (self.staff or self.read_only):
            raise ValueError(
                f"display: {beyond[0]} lets other machines in, so anyone could void a coup. "
                "Add [[display.staff]] (see `tableside pin`), or set display.read_only = true"
            )
        for name, count in Counter(member.name for member in self.staff).items():
            if count > 1:
                raise ValueError(f"display.staff: {name} is listed {count} times")
        if self.staff and all(member.role == "dealer" for member in self.staff):
            raise ValueError('display.staff: nobody could void a coup; add a role = "supervisor"')
        return self
