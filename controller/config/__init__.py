"""Reading a table's settings file."""

import difflib
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from controller.config.settings import Settings
from controller.errors import CannotRun

MOST_BYTES = 1 << 20

__all__ = ["Settings", "load", "parse"]


def load(path: Path) -> Settings:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MOST_BYTES + 1)
        if len(text) > MOST_BYTES:
            raise CannotRun(f"{path}: a settings file is at most 1 MB")
        return parse(tomllib.loads(text), path.absolute().parent)
    except OSError as error:
        raise CannotRun(f"cannot read the settings {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise CannotRun(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except ValidationError as error:
        problems = "; ".join(_explain(problem) for problem in error.errors())
        raise CannotRun(f"{path}: {problems}") from error
    except (ValueError, RecursionError) as error:
        raise CannotRun(f"{path} is not valid TOML: {error}") from error


def parse(document: dict[str, Any], folder: Path) -> Settings:
    """Relative paths start at `folder`."""
    sections: dict[str, Any] = {name: {} for name in Settings.model_fields}
    return Settings.model_validate(sections | document, context=folder)


def _explain(problem: ErrorDetails) -> str:
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        return f"unknown key {key}; the nearest known one is {_nearest(key)}"
    if problem["type"] == "missing" and isinstance(problem["loc"][-1], str):
        return f"{key} is required"
    message = problem["msg"].removeprefix("Value error, ")
    return message if message.startswith(key) else f"{key}: {message}"


def _nearest(key: str) -> str:
    known = list(_keys(Settings))
    # A real key in the wrong section is likelier than a misspelling.
    misplaced = [name for name in known if name.split(".")[-1] == key.split(".")[-1].lower()]
    return difflib.get_close_matches(key.lower(), misplaced or known, n=1, cutoff=0)[0]


def _keys(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield prefix + name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from _keys(kind, f"{prefix}{name}.")
