"""Replay's speed and memory, at one size and at ten times that, against a bare baseline.

The baseline reads the same coups and checks them with the tableau alone: no wire, no table.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from controller.game.tableau import SLOTS, breach, hands_of
from controller.rehearsal.recordings import open_recording
from controller.rehearsal.recordings.coups import Coup, coups_of
from controller.rehearsal.simulator.cues import cues_of
from controller.rehearsal.simulator.shoes import shoes_of, shuffled

SHOES = 50


def write_recordings(folder, shoes):
    paths = [folder / f"{shoes}.{suffix}" for suffix in ("csv", "txt", "bin")]
    coups = 0
    with paths[0].open("w") as table, paths[1].open("w") as text, paths[2].open("wb") as wire:
        print("shoe", *SLOTS, sep=",", file=table)
        for number, shoe in enumerate(shoes_of(shuffled(1, shoes=shoes))):
            print("burn:", *shoe.burnt, file=text)
            for coup in shoe.coups:
                coups += 1
                print(number, *(coup.laid.get(slot, "") for slot in SLOTS), sep=",", file=table)
                print(*coup.laid.values(), file=text)
        wire.writelines(cue.data for cue in cues_of(shuffled(1, shoes=shoes), "angel-eye"))
    return paths, coups


def replay(*arguments):
    """CPU seconds, start-up included, and peak memory in MB."""
    command = [sys.executable, "-m", "controller", "replay", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command} gave exit status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def baseline(path):
    began = time.process_time()
    with open_recording(path) as recording:
        coups = (part for part in coups_of(recording.items) if isinstance(part, Coup))
        if any(breach(*hands_of(coup.laid)) for coup in coups):
            raise SystemExit("a generated coup breaks the tableau")
    return time.process_time() - began


def main():
    with tempfile.TemporaryDirectory() as folder:
        small, few = write_recordings(Path(folder), SHOES)
        large, many = write_recordings(Path(folder), SHOES * 10)
        bare = baseline(large[0])
        print(f"{few:,} and {many:,} coups; the baseline checks {many / bare:,.0f} a second")
        print(f"{'':<22}{'coups/s':>8}{'× baseline':>12}{'10× input':>11}{'peak MB':>12}")
        cases = [(0, []), (0, ["--json"]), (0, ["--protocol", "lines"]), (1, []), (2, [])]
        for at, options in cases:
            short, low = replay(small[at], *options)
            long, high = replay(large[at], *options)
            name = " ".join([large[at].suffix, *options])
            figures = f"{many / long:>8,.0f}{long / bare:>12.1f}{long / short:>10.1f}×"
            print(f"{name:<22}{figures}{low:>6.0f} to {high:.0f}")


if __name__ == "__main__":
    main()
