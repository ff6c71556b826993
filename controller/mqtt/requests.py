"""Reading what terminals and the wallet system ask, and keeping each to its share."""

from collections import OrderedDict
from contextlib import suppress
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import from_json

MOST_BYTES = 4096
LONGEST_NAME = 128
MOST_ASKERS = 20_000
BURST_SECONDS = 3

Count = Annotated[int, Field(ge=0, lt=2**53)]
RequestId = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)] | Count
Reference = Annotated[str, Field(max_length=LONGEST_NAME)]
Bets = Annotated[dict[Annotated[str, Field(max_length=64)], Count], Field(max_length=32)]


class _Request(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, use_attribute_docstrings=True)

    id: RequestId


class BetRequest(_Request):
    """Replaces the seat's whole slip. Empty `bets` cancel it."""

    type: Literal["bet"]
    shoe: Count
    coup: Count
    seat: Count
    bets: Bets
    reference: Reference | None = None
    """The sender's own text. The slip's ledger lines and its settlement repeat it."""


class SyncRequest(_Request):
    """Asks for what followed `after`: a `seq`, or on the ledger a `line`."""

    type: Literal["sync"]
    after: Count


class Refusal(NamedTuple):
    id: str | int | None
    reason: Literal["malformed", "rate"]
    detail: str


_REQUEST: TypeAdapter[BetRequest | SyncRequest] = TypeAdapter(
    Annotated[BetRequest | SyncRequest, Field(discriminator="type")]
)


def parse(payload: bytes) -> BetRequest | SyncRequest | Refusal:
    if len(payload) > MOST_BYTES:
        return Refusal(request_id(payload), "malformed", f"a request is at most {MOST_BYTES} bytes")
    try:
        return _REQUEST.validate_json(payload)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        place = ".".join(map(str, problem["loc"][1:3])) or "request"
        return Refusal(request_id(payload), "malformed", f"{place}: {problem['msg']}"[:200])


def request_id(payload: bytes) -> str | int | None:
    """The id of a request that will not be read in full, if it can be had cheaply."""
    with suppress(ValueError):
        start = from_json(payload[:MOST_BYTES], allow_partial=True)
        return _Request.model_validate(start).id
    with suppress(ValueError):
        # What follows the id may be no JSON at all.
        return _Request.model_validate_json(payload[:MOST_BYTES].partition(b",")[0] + b"}").id
    return None


class Allowance:
    """A token bucket for each asker."""

    def __init__(self, per_second: float) -> None:
        self._rate = per_second
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, asker: str, now_seconds: float, cost: float = 1) -> bool:
        full = self._rate * BURST_SECONDS
        tokens, then = self._buckets.pop(asker, (full, now_seconds))
        tokens = min(full, tokens + (now_seconds - then) * self._rate)
        allowed = tokens >= 1
        self._buckets[asker] = (tokens - cost * allowed, now_seconds)
        if len(self._buckets) > MOST_ASKERS:
            self._buckets.popitem(last=False)
        return allowed
