"""Each of these is a failed seed, cut down to its cause."""

import pytest

from controller.game.tableau import lay_out
from firmware_protocol import messages as m
from tests.support.coups import NATURAL, TIE, shoe_messages
from tests.support.table import Table


@pytest.mark.parametrize(("withheld", "lost"), [(True, []), (False, [m.Lost(5)])])
def test_slips_do_not_ride_on_the_next_coup_after_a_short_restart(withheld, lost):
    table = Table(camera=True)
    table.bet(player=100)
    table.ms += 8000
    table.boot(blind_ms=8000)
    table.scan(*lost, *shoe_messages(TIE, withheld))
    table.see(**lay_out(TIE.split()))
    assert (table.returns, table.phase) == ([], "held")


def test_a_readers_very_first_coup_is_checked_after_a_gap_like_any_other():
    table = Table(scanner="reader")
    table.unplug(5)
    table.read(NATURAL)
    assert (table.results, table.phase) == ([], "held")
