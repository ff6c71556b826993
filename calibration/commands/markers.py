from pathlib import Path
from typing import Annotated

import typer

from controller.errors import CannotRun


def markers(
    file: Annotated[Path, typer.Argument(help="The SVG file to write.")] = Path("markers.svg"),
) -> None:
    """Write a sheet of markers, by which a nudged camera finds the card boxes again."""
    from calibration.setup.sheet import marker_sheet

    if file.suffix.lower() != ".svg":
        raise CannotRun(f"{file}: the sheet is an SVG drawing, so its name must end in .svg")
    sheet = marker_sheet().encode()
    try:
        if file.exists() and file.read_bytes() != sheet:
            raise CannotRun(f"{file} exists already; give another name")
        file.write_bytes(sheet)
    except OSError as error:
        raise CannotRun(f"cannot write {file}: {error.strerror}") from error
    print(f"Wrote {file}. Open it in a browser and print it on matt paper.")
