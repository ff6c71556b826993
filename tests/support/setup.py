"""The camera's set-up command, running."""

import contextlib
import subprocess
import sys

COMMAND = [sys.executable, "-c", "import calibration; calibration.main()", "setup"]


@contextlib.contextmanager
def setting_up(source, profile, **options):
    """Gives the process and its page's address."""
    command = [*COMMAND, "--source", source, "--profile", profile, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process, process.stdout.readline().split()[1]
        finally:
            process.kill()
