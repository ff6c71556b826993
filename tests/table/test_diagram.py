from typing import get_args

from controller.table.prompts import Phase
from tests.table.diagram import PAGE, diagram


def test_the_docs_show_every_phase_as_the_code_has_it():
    assert all(f"--> {phase}" in diagram() for phase in get_args(Phase))
    assert diagram() in PAGE.read_text(), "run: python -m tests.table.diagram"
