"""The settings that a terminal needs, as `state` carries them."""

from collections.abc import Mapping
from typing import Any


def terms(settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """`settings` are as they are journalled."""
    if not settings or "display" not in settings:
        return {}
    display = settings["display"]
    return {
        "currency": display["currency"],
        "currency_code": display["currency_code"] or display["currency"].strip(),
        "decimals": display["decimals"],
        "leading_tie": display["leading_tie"],
        "seats": settings["bets"]["seats"],
        "requests_per_second": settings["mqtt"]["requests_per_second"],
    }
