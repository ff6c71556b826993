"""Makes the golden journal of the present format: `python -m tests.audit.make_golden`.

Run it only before a format's first release. From then on its files stand for the journals on
users' tables, and a release that fails on them is what must change.
"""

import lzma
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from controller.audit.archiving import archive_shoes
from controller.game.felt import Box, Felt
from controller.journal.archives import folder_of
from controller.journal.schema import APPLICATION_ID, VERSION
from controller.table.facts import FACTS
from controller.table.inputs import Booted, CameraChanged, DiskChanged, Stalled, Stopping, Tick
from firmware_protocol import messages as m
from tests.support.coups import BANKER_WINS, NATURAL, SIX_CARDS, TIE
from tests.support.journals import Croupier
from tests.support.rig import tableside

GOLDEN = Path(__file__).parent / "golden" / f"format-{VERSION}"


def with_a_shoe(folder):
    with Croupier(folder) as table:
        table.deal_shoes(1, coups=6, mishaps=1)
        table.deal_shoes(1, coups=1)
        table.correct(1, 1, NATURAL, "the video shows other cards")
        table.bet(tie=1)
        table.act("confirm")
        table.scan(m.Lost(1))
        table.deal(TIE, withheld=True)
        table.take(DiskChanged(ok=False), DiskChanged(ok=True), Stalled())
        table.scan(m.CutCard())
        table.deal(SIX_CARDS)
        table.take(Stopping())


def with_a_reader(folder):
    rules = {"reveal": "hands", "betting_seconds": 15, "result_seconds": 3, "early_card": "return"}
    with Croupier(folder, scanner={"protocol": "lines"}, table=rules) as table:
        table.act("new-shoe")
        table.deal("3S 4S")
        table.act("end-burn")
        table.bet(player=500, player_pair=100)
        table.deal(BANKER_WINS)
        for _ in range(3):
            table.act("turn")
        table.act("confirm")
        table.take(Tick(), seconds=3)
        table.scan(m.Unreadable())
        table.act("take-back")
        table.act("key-card", card="5H", by="dealer-1")
        table.act("void", by="supervisor-1")


def with_a_camera(folder):
    with Croupier(folder, camera={"source": "0"}) as table:
        table.take(CameraChanged(ok=True), Felt(()))
        table.burn(["AS", "2S"])
        table.bet(banker=1050)
        table.deal(NATURAL)
        slots = ("player_1", "banker_1", "player_2", "banker_2")
        table.take(Felt(tuple(map(Box, slots, ["up"] * 4, NATURAL.split())), "one.jpg"), Felt(()))
        table.acknowledge()
        table.lose_tail(table.journal.last_id - 4)
        table.take(Booted(table.state.rules, None, {"table": {"id": "t1"}}))
        table.correct(2, 1, why="a card was marked")


def main():
    shutil.rmtree(GOLDEN, ignore_errors=True)
    GOLDEN.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as name:
        folder, journal = Path(name), Path(name, "table.db")
        for play in (with_a_shoe, with_a_reader, with_a_camera):
            play(folder)
        with closing(sqlite3.connect(journal)) as db:
            missing = FACTS.keys() - {kind for (kind,) in db.execute("SELECT type FROM records")}
        assert len(archive_shoes(journal, keep=4).packed) == 1
        with closing(sqlite3.connect(journal)) as db:
            pragmas = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
            script = "\n".join([*db.iterdump(), pragmas])
        (GOLDEN / "table.sql.xz").write_bytes(lzma.compress(script.encode()))
        shutil.copytree(folder_of(journal), GOLDEN / folder_of(journal).name)
        shutil.copy(folder / "table.toml", GOLDEN)
        exported = tableside("export", "--config", folder / "table.toml", GOLDEN / "coups.jsonl")
        assert exported.returncode == 0, exported.stderr
    print(f"wrote {GOLDEN}; kinds of fact that it lacks: {sorted(missing) or 'none'}")


if __name__ == "__main__":
    main()
