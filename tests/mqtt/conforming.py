"""Checking traffic against the published schemas."""

import json
from functools import cache

from jsonschema import Draft7Validator

from tests.support.shared import ROOT


def _closed(node):
    """Readers must allow new fields, but all that is sent today must be described."""
    is_object = node.get("type") == "object" and "properties" in node
    return node | {"additionalProperties": False} if is_object else node


@cache
def validator(channel):
    text = (ROOT / "docs" / "schemas" / f"{channel}.json").read_text()
    return Draft7Validator(json.loads(text, object_hook=_closed))


def check(heard):
    """Gives the channel and type of each message."""
    seen = set()
    for topic, text in set(heard):
        channel = topic.split("/")[-1] if topic.startswith("terminal/") else topic.replace("/", "-")
        if channel != "status":
            message = json.loads(text)
            validator(channel).validate(message)
            seen.add((channel, message.get("type")))
    return seen
