"""The manual's links lead somewhere, and the commands and flags that it shows exist."""

import importlib
import pkgutil
import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
import typer

from controller.cli import add_command
from tests.support.shared import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAMS = {"tableside": "controller.cli.commands", "tableside-calibrate": "calibration.commands"}

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`([^`]+)`")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|\b(?:src|href)=\"([^\"]+)\"")
# The program is a word of its own or is in a bin folder, and is not the user in `sudo -u`.
CALL = re.compile(
    r"(?:^|(?<=\s)(?<!-u )|(?<=bin/))(tableside(?:-calibrate)?) +([\w-]+)([^\n#|;&>]*)",
    re.MULTILINE,
)
FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def anchors(text):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ +(.+)", FENCE.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(text):
    prose = SPAN.sub("", FENCE.sub("", text))
    found = (urlsplit(markdown or html) for markdown, html in LINK.findall(prose))
    return [link for link in found if not link.scheme]


def target_of(page, link):
    return (page.parent / unquote(link.path)).resolve() if link.path else page


def broken_links(page, text):
    for link in links(text):
        target = target_of(page, link)
        inside = target.exists() and target.is_relative_to(ROOT)
        if not inside or (link.fragment and link.fragment not in anchors(text_of(target))):
            yield link.geturl()


def code_in(text):
    """Each shell block and each span of code, with broken lines joined."""
    for language, block in FENCE.findall(text):
        if language in ("", "sh", "bash", "console"):
            yield block.replace("\\\n", " ")
    yield from (span.replace("\n", " ") for span in SPAN.findall(FENCE.sub("", text)))


@cache
def commands(program):
    """The flags of each of its commands."""
    package, flags = importlib.import_module(PROGRAMS[program]), {}
    for _, name, _ in pkgutil.iter_modules(package.__path__):
        app = typer.Typer(add_completion=False)
        add_command(app, package.__name__, name)
        command = typer.main.get_command(app)
        group = command.commands[name].commands.values() if app.registered_groups else [command]
        options = [option for each in group for option in each.params]
        flags[name] = {"--help"}.union(*(one.opts + one.secondary_opts for one in options))
    return flags


def calls(text):
    for code in code_in(text):
        for program, command, rest in CALL.findall(code):
            if command not in ("--help", "--version", "COMMAND"):
                yield program, command, FLAG.findall(rest)


def unknown_calls(text):
    for program, command, flags in calls(text):
        if (known := commands(program).get(command)) is None:
            yield f"{program} {command}"
        else:
            yield from (f"{program} {command} {flag}" for flag in flags if flag not in known)


@every_page
def test_every_link_resolves(page):
    assert list(broken_links(page, text_of(page))) == []


@every_page
def test_every_command_and_flag_exists(page):
    assert list(unknown_calls(text_of(page))) == []


@every_page
def test_a_flag_that_heads_a_tables_row_belongs_to_a_command_on_its_page(page):
    text = text_of(page)
    known = {flag for program, name, _ in calls(text) for flag in commands(program).get(name, ())}
    cells = re.findall(r"^\| (`--[^|]*)\|", text, re.MULTILINE)
    assert set(FLAG.findall(" ".join(cells))) <= known


def test_every_command_is_in_the_manual():
    shown = {call[:2] for page in PAGES for call in calls(text_of(page))}
    assert {(program, name) for program in PROGRAMS for name in commands(program)} <= shown


def test_the_checks_notice_mistakes():
    text = (
        "[a](journal.md#size) [b](journal.md#no-such) ![c](gone.png) [d](https://example.org/x)\n"
        "`tableside odds\n--deck 6` and `tableside-calibrate odds`\n"
        "```sh\nsudo -u tableside .venv/bin/tableside run \\\n  --config a --quick  # --not\n```\n"
    )
    assert list(broken_links(ROOT / "docs/audit.md", text)) == ["journal.md#no-such", "gone.png"]
    assert list(unknown_calls(text)) == [
        "tableside run --quick",
        "tableside odds --deck",
        "tableside-calibrate odds",
    ]
