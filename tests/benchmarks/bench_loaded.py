"""`bench_latency` again, with the camera running and 1,000 terminals following the table.

The terminals follow the floor too. The timed subscriber joins last, so the broker serves it last.
"""

import asyncio
import multiprocessing
import resource
import tempfile
import time
from contextlib import closing
from pathlib import Path

from controller.game.tableau import lay_out
from controller.rehearsal.simulator.camera import SimulatedCamera
from tests.benchmarks.bench_latency import race, report
from tests.benchmarks.bench_terminals import TERMINALS, Wire
from tests.support.rig import Rig

COUPS = 40


def audience(port, ready):
    async def follow():
        wires = [await Wire.open(port, f"n{number}", table="+") for number in range(TERMINALS)]
        ready.set()
        while True:
            await asyncio.sleep(1)
            for wire in wires:
                wire.heard.clear()

    asyncio.run(follow())


def main():
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Rig(Path(folder))) as rig,
        SimulatedCamera(rig.folder, hands=False) as camera,
    ):
        rig.start(camera={"source": camera.source, "profile": camera.profile})
        rig.listener.wait_state(lambda state: state["health"]["camera"]["status"] == "ok")
        rig.listener.close()
        spawn = multiprocessing.get_context("spawn")
        ready = spawn.Event()
        spawn.Process(target=audience, args=(rig.broker.port, ready), daemon=True).start()
        assert ready.wait(60)

        def lay(cards):
            for slot, card in lay_out(cards.split()).items():
                camera.place(slot, card)
            camera.wait()
            time.sleep(0.5)

        def clear():
            camera.clear()
            camera.wait()

        report(race(rig, COUPS, lay, clear, settle_seconds=0.5))


if __name__ == "__main__":
    main()
