"""What a coup costs on disk, and how long the readers take against hashing the same records."""

import tempfile
import time
from pathlib import Path

from controller.audit.coups import Selection, candidates
from controller.audit.verification import verify_journal
from controller.journal.archives import folder_of
from controller.journal.archiving import archive_shoes
from controller.journal.chain import chain_of
from controller.journal.reader import open_reader
from controller.journal.records import FIRST_HASH
from controller.journal.shoes import open_trail
from tests.support.journals import Croupier

SHOES = 6


def timed(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def hash_all(path):
    with open_reader(path) as journal:
        return sum(1 for _ in chain_of(journal, journal.records(), 0, FIRST_HASH))


def list_all(path):
    with open_trail(path, "t1") as trail:
        return list(candidates([trail], Selection()))


def measure(folder, slips):
    with Croupier(folder) as table:
        table.deal_shoes(SHOES, slips=slips)
        table.acknowledge()
        shoes = [result["shoe"] for result in table.events("result")]
    path = table.path
    live = path.stat().st_size / len(shoes)
    baseline = timed(lambda: hash_all(path))
    verifying = timed(lambda: verify_journal(path, "t1")) / baseline
    listing = timed(lambda: list_all(path)) / baseline
    last = archive_shoes(path, keep=2).packed[-1].shoe
    packed = sum(file.stat().st_size for file in folder_of(path).iterdir())
    packed /= sum(shoe <= last for shoe in shoes)
    print(f"{slips:12} {live:14,.0f} {packed:14,.0f} {verifying:7.1f}x {listing:7.1f}x")


def main():
    print("slips a coup  journal bytes  archive bytes   verify  history  (x: of hashing alone)")
    for slips in (0, 10, 50):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), slips)


if __name__ == "__main__":
    main()
