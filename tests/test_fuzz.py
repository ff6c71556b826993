import subprocess
import sys

from tests.support.shared import ROOT


def test_decoders_readers_and_the_request_parser_survive_mutated_input():
    command = [sys.executable, "-m", "tests.support.fuzz", "100"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
