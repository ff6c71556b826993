"""`tableside simulate`."""

import secrets
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from controller.devices.scanner.codes import load_codes
from controller.devices.scanner.options import CodesOption, ProtocolName
from controller.errors import CannotRun
from controller.rehearsal.recordings import Recording, open_recording
from controller.rehearsal.recordings.items import Item, Wire
from controller.rehearsal.recordings.journals import results_of
from controller.rehearsal.simulator.captures import as_captured, cards_of
from controller.rehearsal.simulator.cues import Cue, cues_of
from controller.rehearsal.simulator.faults import FAULTS, Plan
from controller.rehearsal.simulator.manners import Manner, Manners
from controller.rehearsal.simulator.ports import Port, Tcp, Terminal
from controller.rehearsal.simulator.script import Values
from controller.rehearsal.simulator.shoes import Burn, shuffled
from firmware_protocol import Codes, protocol_of


def simulate(
    file: Annotated[
        Path | None, typer.Argument(help="A recording to play. Without one, shoes are shuffled.")
    ] = None,
    protocol: Annotated[
        ProtocolName | None,
        typer.Option(help="The scanner to act as.", show_default="a capture's own, or angel-eye"),
    ] = None,
    link: Annotated[
        Path | None, typer.Option(help="Make this symbolic link to the pseudo-terminal.")
    ] = None,
    tcp: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Listen on this loopback port instead; 0 finds one."),
    ] = None,
    speed: Annotated[
        float, typer.Option(min=0, help="2 is twice the usual pace; 0 is as fast as possible.")
    ] = 1,
    fault: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[@COUP]", help=f"May be repeated: {', '.join(FAULTS)}."),
    ] = None,
    fault_rate: Annotated[
        float,
        typer.Option(
            min=0, max=1, help="Each coup's chance of one of the named faults, or of any."
        ),
    ] = 0,
    seed: Annotated[int | None, typer.Option(help="Repeats a shuffle and its faults.")] = None,
    shoes: Annotated[int, typer.Option(min=0, help="How many to shuffle; 0 is for ever.")] = 1,
    decks: Annotated[int, typer.Option(min=1, max=8, help="Decks in a shoe.")] = 8,
    burn: Annotated[
        Burn | None,
        typer.Option(
            help="How a shuffled shoe, or a plain reader's capture, begins.",
            show_default="first-card if shuffled",
        ),
    ] = None,
    values: Annotated[
        Values | None,
        typer.Option(help="When an Angel Eye sends each card's value.", show_default="at-end"),
    ] = None,
    codes: CodesOption = None,
    commands: Annotated[Manner, typer.Option(help="How an Angel Eye takes commands.")] = "obey",
) -> None:
    """Act as a scanner on a pseudo-terminal or TCP port, for a table to read."""
    if link and tcp is not None:
        raise CannotRun("give --link for a pseudo-terminal or --tcp for a TCP port, not both")
    if speed and not speed >= 0.001:
        raise CannotRun("--speed is 0, for full speed, or at least 0.001")
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    table = load_codes(codes) if codes else None
    with ExitStack() as stack:
        captured_as = None
        if file is None:
            items = shuffled(seed, shoes=shoes or None, decks=decks, burn=burn or "first-card")
        else:
            items, captured_as = _opened(stack.enter_context(open_recording(file)), protocol, table)
        speaks = protocol or captured_as or "angel-eye"
        plan = Plan(speaks, fault or (), fault_rate)
        if captured_as == speaks and not (fault or fault_rate or values):
            cues = as_captured(items, speaks, table)
        else:
            if captured_as:
                items = cards_of(items, captured_as, table, burn or "none")
            mode = values or "at-end"
            cues = cues_of(
                items, speaks, values=mode, codes=table, decks=decks, plan=plan, seed=seed
            )
        first = next(cues, None)  # a file that cannot be read is refused before anyone waits
        if first is None:
            raise CannotRun(f"{file} holds no whole coup")
        if tcp is None and link is None and (file or fault or fault_rate):
            # A pseudo-terminal that is unplugged comes back under another name.
            link = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "scanner"
        manners = Manners(commands) if speaks == "angel-eye" else None
        port = stack.enter_context(Terminal(link, manners) if tcp is None else Tcp(tcp, manners))
        _deal(port, first, cues, speed, f"Acting as {speaks}, seed {seed}")
    for due, name in plan.waiting:
        print(f"{name}@{due} found no coup in which it could happen", file=sys.stderr)


def _opened(
    recording: Recording, protocol: str | None, codes: Codes | None
) -> tuple[Iterator[Item], str | None]:
    """Its items; and, for a capture, the protocol that it is in."""
    if recording.header:
        return recording.items, recording.header.protocol
    if recording.kind == "journal":
        return results_of(recording.items), None
    if recording.kind == "shoe":
        return recording.items, None
    opening = list(islice(recording.items, 16))
    data = b"".join(item.data for item in opening if isinstance(item, Wire))
    return chain(opening, recording.items), protocol_of(data, codes) or protocol or "angel-eye"


def _deal(port: Port, first: Cue, rest: Iterator[Cue], speed: float, title: str) -> None:
    def tell(cue: Cue) -> None:
        if cue.note:
            print(cue.note, file=sys.stderr)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        print(port.address, flush=True)
        print(f"{title}. Dealing starts when a reader opens that port.", file=sys.stderr)
        port.await_reader()
        port.play([first._replace(pause=0)], speed, tell)
        port.play(rest, speed, tell)
        port.drain()
