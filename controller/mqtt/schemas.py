"""Writes the AsyncAPI document and the JSON Schemas: `python -m controller.mqtt.schemas docs`."""

import inspect
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_type_hints

from pydantic import BaseModel, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema

from controller.mqtt import messages
from controller.mqtt.requests import BetRequest, SyncRequest
from controller.release import release
from controller.table import facts

Json = dict[str, Any]
Model = type[BaseModel]

# The table's own type for a card is plain text.
_CARDS: Json = {
    "card": messages.Card | None,
    "player": list[messages.Card],
    "banker": list[messages.Card],
}
_PARAMETERS = {"table": "The table's `table.id`.", "name": "The terminal's name."}


def _published(kind: str, head: Model, suffix: str) -> list[Model]:
    models = []
    for name, fact in facts.FACTS.items():
        if fact.kind == kind:
            hints = get_type_hints(fact)
            own: Json = {
                # A field with a default came later, and records that are already stored lack it.
                field: (
                    _CARDS.get(field, hints[field]),
                    ... if given.default is given.empty else given.default,
                )
                for field, given in inspect.signature(fact).parameters.items()
            }
            own["type"] = (Literal[name], ...)
            title = name.title().replace("-", "") + suffix
            models.append(create_model(title, __base__=head, __doc__=inspect.getdoc(fact), **own))
    return models


EVENTS = _published("event", messages.EventHead, "Event")
LINES = _published("ledger", messages.LineHead, "Line")


class Channel(NamedTuple):
    address: str
    about: str
    models: Sequence[Model]
    action: Literal["send", "receive"] = "send"  # the table's
    retained: bool = False


CHANNELS = {
    "state": Channel("state", "All that a newcomer needs.", [messages.State], retained=True),
    "event": Channel("event", "Everything public that happens, in order.", EVENTS),
    "request": Channel(
        "terminal/{name}/request", "What one terminal asks.", [BetRequest, SyncRequest], "receive"
    ),
    "reply": Channel(
        "terminal/{name}/reply",
        "Answers and settlements, for one terminal alone.",
        [messages.Accepted, messages.Refused, messages.Settlement, messages.Events],
    ),
    "ledger": Channel("ledger", "Every slip and settlement, for the wallet system alone.", LINES),
    "ledger-request": Channel(
        "ledger/request", "The wallet system catches up.", [SyncRequest], "receive"
    ),
    "ledger-reply": Channel(
        "ledger/reply", "Answers to the wallet system.", [messages.Lines, messages.Refused]
    ),
}


class _Draft7(GenerateJsonSchema):
    """The draft that AsyncAPI's tools read."""

    def tuple_schema(self, schema: Any) -> JsonSchemaValue:
        written = super().tuple_schema(schema)
        if "prefixItems" in written:
            written["items"] = written.pop("prefixItems")
        return written

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def _one_of(models: Iterable[Model], place: str) -> Json:
    return {"oneOf": [{"$ref": place + model.__name__} for model in models]}


def _definitions(models: Sequence[Model], place: str) -> Json:
    pages = [
        (page, field, held)
        for page, field, held in (
            (messages.Events, "events", EVENTS),
            (messages.Lines, "lines", LINES),
        )
        if page in models
    ]
    every = [*models, *(model for *_, held in pages for model in held)]
    definitions: Json = models_json_schema(
        [(model, "validation") for model in every],
        ref_template=place + "{model}",
        schema_generator=_Draft7,
    )[1]["$defs"]
    for page, field, held in pages:
        definitions[page.__name__]["properties"][field]["items"] = _one_of(held, place)
    return definitions


def _schema(channel: Channel) -> Json:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"tableside/{{table}}/{channel.address}",
        "description": channel.about,
        **_one_of(channel.models, "#/definitions/"),
        "definitions": _definitions(channel.models, "#/definitions/"),
    }


def _asyncapi() -> Json:
    place = "#/components/schemas/"
    status = Channel(
        "status", "Whether the table is there. `offline` is its will.", [], retained=True
    )
    channels: Json = {}
    operations: Json = {}
    for name, channel in ({"status": status} | CHANNELS).items():
        address = f"tableside/{{table}}/{channel.address}"
        channels[name] = {
            "address": address,
            "description": channel.about,
            "parameters": {
                key: {"description": about}
                for key, about in _PARAMETERS.items()
                if f"{{{key}}}" in address
            },
            "messages": {
                model.__name__: {"payload": {"$ref": place + model.__name__}}
                for model in channel.models
            },
        }
        operations[name] = {
            "action": channel.action,
            "channel": {"$ref": f"#/channels/{name}"},
            "bindings": {"mqtt": {"qos": 1, "retain": channel.retained}},
        }
    words = {"type": "string", "enum": ["online", "offline"]}
    channels["status"]["messages"] = {"Status": {"contentType": "text/plain", "payload": words}}
    for asking, answering in (("request", "reply"), ("ledger-request", "ledger-reply")):
        operations[asking]["reply"] = {"channel": {"$ref": f"#/channels/{answering}"}}
    models = [model for channel in CHANNELS.values() for model in channel.models]
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "tableside",
            "version": release(),
            "description": "A live-dealer baccarat table. Operations are from the table's side.",
        },
        "defaultContentType": "application/json",
        "servers": {"broker": {"host": "127.0.0.1:1883", "protocol": "mqtt"}},
        "channels": channels,
        "operations": operations,
        "components": {"schemas": _definitions(models, place)},
    }


def documents() -> dict[str, str]:
    """The text of each file, by its path under the docs."""
    schemas = {f"schemas/{name}.json": _schema(channel) for name, channel in CHANNELS.items()}
    every = {"asyncapi.json": _asyncapi(), **schemas}
    return {path: json.dumps(document, indent=2) + "\n" for path, document in every.items()}


if __name__ == "__main__":
    for path, text in documents().items():
        target = Path(sys.argv[1], path)
        target.parent.mkdir(exist_ok=True)
        target.write_text(text)
