"""Reading the pages that `report` writes."""

import re
from html import unescape
from pathlib import Path

A4_WIDTH = round((210 - 2 * 14) / 25.4 * 96)  # inside the margins, in CSS pixels


def _text(html):
    return " ".join(unescape(re.sub("<.*?>", "", html.replace("<br>", " "))).split())


class Page:
    def __init__(self, path):
        self.html = Path(path).read_text(encoding="utf-8")
        self.text = _text(self.html.partition("<body>")[2])

    def rows(self, title):
        """The cells of the tables in the section of that title."""
        section = self.html.partition(f"<h2>{title}</h2>")[2].partition("</section>")[0]
        rows = re.findall("<tr>(<td.*?)</tr>", section)
        return [[*map(_text, re.findall("<td.*?>(.*?)</td>", row))] for row in rows]


def assert_prints_whole(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_WIDTH, "height": 1000})
    beyond = """[...document.querySelectorAll("td, th, dd, p, h1, img, svg")]
        .filter((part) => part.getBoundingClientRect().right > innerWidth + 1)
        .map((part) => part.textContent)"""
    assert page.evaluate(beyond) == []
