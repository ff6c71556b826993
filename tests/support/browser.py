"""The system's Chromium, driven by Playwright.

Import `chromium` and `open_page` into a test module or conftest to use them as fixtures.
"""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.shared import program

TIMEOUT_MS = 20_000


@contextmanager
def launch():
    path = program("chromium")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--autoplay-policy=no-user-gesture-required"]
        )


# Not for the session: Playwright keeps an event loop running, which would break `asyncio.run`.
@pytest.fixture(scope="module")
def chromium():
    with launch() as browser:
        yield browser


@pytest.fixture
def open_page(chromium):
    """`open_page(url, size)` gives a page. A script error on any of them fails the test."""
    contexts, errors = [], []

    def open_page(url, size=(800, 480), **options):
        viewport = {"width": size[0], "height": size[1]}
        contexts.append(chromium.new_context(viewport=viewport, has_touch=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
