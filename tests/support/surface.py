"""All that other people's programs may rely on, a line each.

At a release, `python -m tests.support.surface` prints the list to keep in tests/golden.
"""

import importlib
import inspect
import json
import pkgutil
import re
import tempfile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import typer

import firmware_protocol
from controller import terminal
from controller.config.reference import parts
from controller.mqtt.schemas import documents
from tests.support.coups import NATURAL
from tests.support.rig import Rig
from tests.support.waiting import wait_for

PROGRAMS = {"tableside": "controller.cli.commands", "tableside-calibrate": "calibration.commands"}
ROUTES = (
    "GET /", "GET /scoreboard", "GET /overlay", "GET /api/state", "GET /api/coups/1/1",
    "POST /api/actions/pause", "GET /api/session", "POST /api/session", "DELETE /api/session",
    "GET /healthz", "GET /metrics",
)  # fmt: skip


def commands():
    for program, package in PROGRAMS.items():
        for _, name, _ in pkgutil.iter_modules(importlib.import_module(package).__path__):
            app = getattr(importlib.import_module(f"{package}.{name}"), name)
            if not isinstance(app, typer.Typer):
                function, app = app, typer.Typer(add_completion=False)
                app.command(name)(function)
            yield from _command(f"command {program} {name}", typer.main.get_command(app))


def _command(line, command):
    yield line
    for name, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{line} {name}", inner)
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        names = each.opts + each.secondary_opts
        if each in arguments:
            names = [f"ARGUMENT{arguments.index(each) + 1}"]
        for name in names:
            yield f"{line} {name}"
            yield from [f"{line} {name} is optional"] * (not each.required)


def settings():
    for part in parts():
        for setting in part.settings:
            line = f"setting {part.name}.{setting.key}"
            yield line if setting.required else f"{line} = {setting.default}"
            yield from (f"{line} may be {value}" for value in re.findall("`(.*?)`", setting.values))


def messages():
    for file, text in documents().items():
        document = json.loads(text)
        if "channels" in document:
            yield from (f"topic {each['address']}" for each in document["channels"].values())
        else:
            yield from _fields(
                f"message {Path(file).stem}", document, document.get("definitions", {})
            )


def _fields(line, schema, named):
    if "$ref" in schema:
        schema = named[schema["$ref"].rpartition("/")[2]]
    fields = schema.get("properties", {})
    if "const" in fields.get("type", {}):
        line += f" {fields['type']['const']}"
    yield line
    yield from (f"{line} may be {value}" for value in schema.get("enum", ()))
    for name, inner in fields.items():
        yield from _fields(f"{line} .{name}", inner, named)
    inside = [schema.get("items"), schema.get("additionalProperties")]
    for inner in [*schema.get("oneOf", ()), *schema.get("anyOf", ()), *inside]:
        if isinstance(inner, dict):
            yield from _fields(line, inner, named)


def exports():
    for name in terminal.__all__:
        yield from _export(f"name controller.terminal.{name}", getattr(terminal, name))
    inner = pkgutil.iter_modules(firmware_protocol.__path__, "firmware_protocol.")
    for module in [firmware_protocol, *(importlib.import_module(each.name) for each in inner)]:
        source = inspect.getsource(module)
        for name in re.findall(r"^(?:class |def )?([A-Za-z]\w*)(?=[(:]| =)", source, re.MULTILINE):
            if hasattr(module, name):
                yield from _export(f"name {module.__name__}.{name}", getattr(module, name))


def _export(line, thing):
    yield line
    if inspect.isclass(thing):
        for base in thing.__mro__:
            if base.__module__.startswith(("controller", "firmware_protocol")):
                for name in {*vars(base), *inspect.get_annotations(base)}:
                    if not name.startswith(("_", "model_")):
                        yield from _export(f"{line}.{name}", getattr(thing, name, None))
        thing = thing.__init__
    if inspect.isfunction(thing):
        for at, each in enumerate(inspect.signature(thing).parameters.values()):
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) and each.name != "self":
                yield f"{line}({each.name})"
                yield from [f"{line}({each.name} at {at})"] * (each.kind != each.KEYWORD_ONLY)
                yield from [f"{line}({each.name} is optional)"] * (each.default is not each.empty)


def served(rig):
    """The routes that the real daemon answers, the fields of its answers, and its metrics."""

    def ask(route):
        method, path = route.split()
        body = b"{}" if method == "POST" else None
        request = Request(rig.url + path, body, {"Content-Type": "application/json"}, method=method)
        try:
            with urlopen(request) as answer:
                return answer.status, answer.read().decode()
        except HTTPError as answer:
            with answer:
                return answer.status, ""

    rig.start().deal(NATURAL)
    wait_for(lambda: ask("GET /api/coups/1/1")[0] == 200, "the coup to end")
    for route in ROUTES:
        status, text = ask(route)
        if status not in (404, 405):
            yield f"route {route}"
        if text.startswith("{"):
            yield from (f"route {route} .{name}" for name in json.loads(text))
        for name, kind in re.findall(r"^# TYPE (\w+) (\w+)", text, re.MULTILINE):
            if not name.endswith("_created"):
                yield f"metric {name} {kind}"


def surface(rig):
    return {*commands(), *settings(), *messages(), *exports(), *served(rig)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        table = Rig(Path(folder))
        try:
            print("\n".join(sorted(surface(table))))
        finally:
            table.close()
