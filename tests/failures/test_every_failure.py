"""No silent failure: within 15 s each has mended itself, or shows in health, console and alert."""

import time
from contextlib import ExitStack
from typing import get_args

import pytest

from controller.daemon.health import Device
from tests.failures.catalogue import FAILURES
from tests.failures.tables import Lone, Strict
from tests.support.alerts import run_scenarios, scenario, scraped
from tests.support.browser import chromium  # noqa: F401
from tests.support.waiting import wait_for

SECONDS = 15


class Floor(ExitStack):
    """One table at a time. It lives through failure after failure, unless a test fails."""

    table = None

    def __init__(self, browser, folders, fixture):
        super().__init__()
        self._browser, self._folders, self._fixture = browser, folders, fixture

    def well(self, kind):
        if type(self.table) is not kind:
            self.clear()
            table = self.enter_context(kind(self._folders.mktemp("table"), self._fixture))
            wait_for(table.is_well, table.health, 90, pause=0.2)
            table.console = self.enter_context(self._browser.new_page())
            table.console.goto(table.url)
            self.table = table
        wait_for(self.table.is_well, self.table.health, 60, pause=0.2)
        self.table.console.wait_for_selector("body.live:not(:has(.ailing))", state="attached")
        return self.table

    def clear(self):
        self.table = None
        self.close()


@pytest.fixture(scope="module")
def floor(chromium, tmp_path_factory, request):  # noqa: F811
    with Floor(chromium, tmp_path_factory, request.getfixturevalue) as floor:
        yield floor


def test_every_part_is_in_the_catalogue():
    assert {one.part for one in FAILURES if one.alert} == {"table", *get_args(Device)}


@pytest.mark.parametrize("failure", FAILURES, ids=lambda failure: failure.name)
@pytest.mark.long
def test_a_failure_mends_itself_or_shows(floor, failure):
    try:
        table = floor.well(failure.table)
        before = table.metrics()
        with failure.cause(table) as mended:
            deadline = time.monotonic() + SECONDS

            def soon(condition, what):
                return wait_for(condition, what, deadline - time.monotonic(), pause=0.1)

            if failure.statuses:
                shows(table, failure, before, soon)
            else:
                mends(table, mended, soon)
        floor.well(failure.table)
    except BaseException:
        floor.clear()
        raise


def mends(table, mended, soon):
    soon(mended or table.is_well, "it to mend")
    soon(table.is_well, table.health)
    if isinstance(table, Lone) and not isinstance(table, Strict):
        soon(table.deal(), "the next result")


def shows(table, failure, before, soon):
    def in_health():
        if failure.part == "display":  # then only the broker can be told
            return table.rig.listener.state["health"]["display"]["status"] in failure.statuses
        return table.health().get(failure.part) in failure.statuses

    soon(in_health, lambda: f"{failure.statuses} in {table.health()}")
    during = table.metrics()
    deaf = failure.part in ("table", "display")
    sign = "body:not(.live)" if deaf else f".ailing[data-name={failure.part}]"
    soon(table.console.locator(sign).is_visible, f"{sign} on the console")
    quiet, fires = ("0s", failure.alert, False), ("2s", failure.alert, True)
    run_scenarios("2s", scenario(scraped(before, during), "2s", quiet, fires))
