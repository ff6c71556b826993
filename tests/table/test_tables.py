"""The tables of phases and doubts are whole, and the manual shows them as they are."""

from typing import get_args

import pytest

from controller.table.doubts import CAUSES
from controller.table.facts import Reason
from controller.words import catalogue
from tests.table import manual


def test_the_manual_is_current():
    page = manual.PAGE.read_text()
    assert manual.diagram() in page, "run python -m tests.table.manual"
    assert manual.doubts() in page, "run python -m tests.table.manual"


def test_every_reason_has_a_row():
    assert {cause.reason for cause in CAUSES.values()} - {None} == set(get_args(Reason))


@pytest.mark.parametrize("cause", CAUSES.values(), ids=CAUSES)
def test_a_doubt_has_words_for_the_dealer(cause):
    words = catalogue("en")
    assert cause.say in words
    if cause.holds in ("now", "cards") or cause.who.startswith("supervisor"):
        assert (cause.why or f"doubt.{cause.reason}") in words
    assert not cause.flagged or f"flag.{cause.reason}" in words
