"""The first look at a request, before it may take up the table's time."""

from controller.mqtt import replies
from controller.mqtt.news import Sync
from controller.mqtt.requests import (
    LONGEST_NAME,
    Allowance,
    BetRequest,
    Refusal,
    parse,
    request_id,
)
from controller.table.inputs import Bet

SYNC_COST = 2  # in requests


class Gate:
    def __init__(self, per_second: int) -> None:
        self._requests = Allowance(per_second)
        self._refusals = Allowance(per_second)

    def admit(
        self, asker: str, payload: bytes, now_seconds: float, *, busy: bool = False
    ) -> Bet | Sync | Refusal | None:
        """`None` gets no reply: a flood is not answered with a flood."""
        if len(asker) > LONGEST_NAME:
            return None
        if busy or not self._requests.spend(asker, now_seconds):
            if not self._refusals.spend(asker, now_seconds):
                return None
            return Refusal(request_id(payload), "rate", "too many requests; this was not read")
        request = parse(payload)
        if isinstance(request, Refusal):
            return request
        if not isinstance(request, BetRequest):
            self._requests.spend(asker, now_seconds, SYNC_COST - 1)
            return Sync(asker, request)
        if asker == replies.WALLET:
            return Refusal(request.id, "malformed", "the ledger takes no bets")
        return Bet(asker, request.id, request.shoe, request.coup, request.seat, request.bets)
