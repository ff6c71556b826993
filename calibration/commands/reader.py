"""`tableside-calibrate reader`."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from calibration.reader_codes import Lesson
from controller.devices.scanner.codes import save_codes
from controller.devices.scanner.link import Link
from controller.devices.scanner.options import BaudOption
from controller.errors import CannotRun
from firmware_protocol import PROTOCOLS
from firmware_protocol.lines import NO_CODE_SECONDS


def reader(
    port: Annotated[
        str,
        typer.Argument(help="A device or a pyserial URL; or - for a reader that types its codes."),
    ],
    file: Annotated[Path, typer.Argument(help="The table to write. It must not exist yet.")],
    baud: BaudOption = None,
) -> None:
    """Learn a line reader's own codes from one pass through a deck."""
    if file.exists():
        raise CannotRun(f"{file} already exists; name a new file")
    if not os.access(file.parent, os.W_OK):
        raise CannotRun(f"cannot write in the folder {file.parent}")
    lesson = Lesson()

    def learn(data: bytes) -> None:
        for words in lesson.feed(data):
            print(words, flush=True)
        if link and not lesson.wanted:
            link.stop()

    def fell_silent(seconds: float) -> None:
        if seconds >= NO_CODE_SECONDS:
            learn(b"\n")  # for a reader that ends its codes with nothing

    link = None
    if port != "-":
        rate = baud or PROTOCOLS["lines"].baud
        link = Link(
            port, rate, learn, lambda _, detail: print(detail, file=sys.stderr), fell_silent
        )
    print("Scan one deck, ace to king: spades, hearts, diamonds, clubs. Scan AS.", flush=True)
    with suppress(KeyboardInterrupt):
        if link:
            link.run()
        while not link and lesson.wanted and (line := sys.stdin.buffer.readline(1024)):
            learn(line if line.endswith(b"\n") else line + b"\n")
    if lesson.wanted:
        raise CannotRun(f"stopped before {lesson.wanted}, at {len(lesson.codes)} cards of 52")
    save_codes(file, lesson.codes)
    print(f'Saved. Under [scanner], set protocol = "lines" and codes = {json.dumps(str(file))}.')
    if odd := lesson.odd_ones():
        print(f"Check {', '.join(odd)}: unlike the other codes, so perhaps misread.")
        raise typer.Exit(1)
