"""Running a command in this process, which is quicker than starting one."""

import json
import sys
from typing import NamedTuple

import pytest


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run_main(main, monkeypatch, capsys, name, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    with pytest.raises(SystemExit) as ended:
        main()
    return Ran(ended.value.code, *capsys.readouterr())
