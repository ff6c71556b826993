"""What every section of the settings shares."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        validate_default=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )


def beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path()
    if not path.name or "\0" in str(path):
        raise ValueError("it must name a file or a folder")
    return folder / os.path.expanduser(path)  # noqa: PTH111 - Path's raises for an unknown user


def _lowered(value: object) -> object:
    return value.strip().lower().replace("_", "-") if isinstance(value, str) else value


AnyCase = BeforeValidator(_lowered)
FilePath = Annotated[Path, AfterValidator(beside_the_file)]
Port = Annotated[int, Field(ge=1, le=65535)]
Seconds = Annotated[float, Field(ge=0, le=3600)]
