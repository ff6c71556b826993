"""The daemon, with two faults on call. `$FAULTS` is a folder.

A file `kill-NAME` there ends the thread of that name. While a file `stuck` is there, the table's
thread waits, as it does on a disk that hangs.
"""

import ctypes
import os
import threading
import time
from pathlib import Path

from controller.cli import main
from controller.daemon.engine import Engine

FAULTS = Path(os.environ["FAULTS"])


def kill_threads():
    while True:
        for order in FAULTS.glob("kill-*"):
            name = order.name.removeprefix("kill-")
            for thread in threading.enumerate():
                if thread.name.startswith(name):
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit)
                    )
            order.unlink()
        time.sleep(0.1)


def handle(engine, arrivals, handle=Engine.handle):
    while (FAULTS / "stuck").exists():
        time.sleep(0.05)
    return handle(engine, arrivals)


Engine.handle = handle
threading.Thread(target=kill_threads, daemon=True).start()
main()
