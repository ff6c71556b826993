"""Every mishap, with the camera, at a table that deals itself. Too slow for `make test`."""

from controller.demo.mishaps import MISHAPS
from tests.demo.visitor import Visitor, demo
from tests.support.browser import chromium, open_page  # noqa: F401


def test_following_the_console_settles_each_mishap(tmp_path, open_page):  # noqa: F811
    with demo(tmp_path) as (url, listener):
        listener.wait_events("result", 2, timeout=200)  # past the camera's takeover
        visitor = Visitor(open_page(url, (1440, 850)), listener)
        for name in MISHAPS:
            visitor.suffers(name)
