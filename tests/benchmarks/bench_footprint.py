"""The daemon's start-up time on a year's journal, its memory over many coups, and its idle CPU."""

import argparse
import os
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from controller.journal.reader import open_reader
from firmware_protocol.messages import BurnSet, Burnt
from tests.support.coups import shoe_messages, shuffled_coups
from tests.support.journals import Croupier
from tests.support.rig import Rig
from tests.support.waiting import wait_for

STARTS = 9
IDLE_SECONDS = 30
COUPS_A_SHOE = 70


def fill(folder, coups):
    """One dealt shoe, copied under new numbers until there are `coups`; then a dealt shoe, left
    unfinished, which is the most that a restart has to fold."""
    with Croupier(folder) as table:
        table.deal_shoes(1, slips=0)
        table.act("new-shoe")
        journal, state = table.journal, table.state
        start = journal.shoe_start().id
        copies = coups // len(table.events("result"))
        rows, db = start - 1, journal.db
        db.execute("CREATE TEMP TABLE shoe AS SELECT * FROM records WHERE id < ?", (start,))
        with journal.transaction():
            for copy in range(1, copies + 1):
                db.execute(
                    "INSERT INTO records SELECT id + ?, kind, type, shoe + ?, coup, number + ?, "
                    "key, body, hash FROM shoe",
                    (journal.last_id + (copy - 1) * rows, copy + 1, copy * state.seq),
                )
        journal.last_id, journal.last_hash = journal.head()
        table.keeper.state = state._replace(
            seq=(copies + 1) * state.seq, shoe=state.shoe._replace(number=copies + 2)
        )
        table.act("new-shoe")
        table.deal_shoes(1, coups=75, slips=0)
        table.acknowledge()
    os.sync()
    return table.path


def start_up(rig, coups):
    year = rig.folder / "year"
    year.mkdir()
    journal = fill(year, coups)
    times = {"empty": [], "full": []}
    for run in range(STARTS):
        for name, path in (("empty", rig.folder / f"empty-{run}.db"), ("full", journal)):
            rig.listener.send("state", b"", retain=True)  # or the other journal's would be ahead
            time.sleep(0.2)
            started = time.perf_counter()
            rig.start(journal={"path": str(path)})
            times[name].append(time.perf_counter() - started)
            rig.stop()
    empty, full = (statistics.median(seconds) for seconds in times.values())
    size = f"{coups:,} coups, {journal.stat().st_size / 1e9:.1f} GB"
    print(f"start to online: empty {empty:.3f} s; {size} {full:.3f} s; ratio {full / empty:.2f}")
    journal.unlink()
    rig.listener.send("state", b"", retain=True)


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1024


def cpu_seconds(process):
    threads = Path(f"/proc/{process.pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def idle(rig):
    rig.start(journal={"path": "table.db"})
    rig.act("pause")  # which also loads the web server
    rig.act("resume")
    time.sleep(2)
    before = cpu_seconds(rig.process)
    time.sleep(IDLE_SECONDS)
    print(f"idle CPU: {(cpu_seconds(rig.process) - before) / IDLE_SECONDS:.3%} of a core")


def memory(rig, coups):
    """The broker is down for the middle third, so the outbox fills and drains."""
    rig.listener.close()
    shoes = coups // COUPS_A_SHOE + 1
    samples = {}
    for shoe in range(1, shoes + 1):
        rig.send(BurnSet("AS"), Burnt(None, 0))
        for cards in shuffled_coups(shoe, COUPS_A_SHOE):
            rig.send(*shoe_messages(cards))
        if shoe == shoes // 3:
            rig.broker.close()
        elif shoe == 2 * shoes // 3:
            rig.broker.start()
        if shoe % max(shoes // 10, 1) == 0:
            samples[shoe * COUPS_A_SHOE] = megabytes(rig.process)
    rig.drain()

    def all_sent():
        with open_reader(rig.folder / "table.db") as journal:
            return not journal.outgoing(journal.mark("sent"), 1)

    wait_for(all_sent, "the outbox to drain", timeout=900)
    first, last = next(iter(samples.values())), megabytes(rig.process)
    print("memory:", ", ".join(f"{mb:.1f} MB at {count:,}" for count, mb in samples.items()))
    print(f"memory: {last:.1f} MB at the end; ratio to the first sample {last / first:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--journal-coups", type=int, default=500_000)
    parser.add_argument("--dealt-coups", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, closing(Rig(Path(folder))) as rig:
        if options.journal_coups:
            start_up(rig, options.journal_coups)
        idle(rig)
        if options.dealt_coups:
            memory(rig, options.dealt_coups)


if __name__ == "__main__":
    main()
