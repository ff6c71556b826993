from controller.game.felt import Box, Felt
from controller.game.tableau import SLOTS
from controller.table.inputs import CameraChanged
from tests.support.coups import NATURAL, shoe_messages
from tests.support.journals import Croupier


def deal(table, *seen):
    """The shoe reads NATURAL (9S 2D KH 3C). The camera has `seen`, where "?" is unsure."""
    *draws, verdict = shoe_messages(NATURAL)
    boxes = (
        Box(slot, "up", card.strip("?") or None) for slot, card in zip(SLOTS, seen, strict=False)
    )
    table.take(CameraChanged(ok=True), Felt(()))
    table.scan(*draws)
    table.take(Felt(tuple(boxes)))
    table.scan(verdict)


def test_the_report_counts_each_card_by_hour_and_by_name(tmp_path, cli):
    with Croupier(tmp_path, camera={"source": "0"}) as table:
        deal(table, "9S", "2D", "KH", "3C")
        deal(table, "KH", "2D", "9S", "?")  # Player's cards lie the other way round
        table.wait(3600)
        deal(table, "9S", "2D", "KD", "3C")
        table.act("replace-card", slot="player_2", card="KH")
        table.act("confirm")
        assert len(table.events("result")) == 3
    [figures] = cli("report", "--json", "page.html").objects
    camera = figures["camera"]
    assert list(camera["by_hour"].values()) == [
        {"agreed": 7, "unsure": 1},
        {"agreed": 3, "differed": 1},
    ]
    assert camera["by_card"]["KH"] == {"agreed": 2, "differed": 1}
    assert camera["by_card"]["3C"] == {"agreed": 2, "unsure": 1}
    assert "83.3%" in (tmp_path / "page.html").read_text().split("Camera against scanner")[1]


def test_a_table_with_no_camera_has_no_such_section(dealt, cli):
    cli("report", "page.html")
    assert "Camera against" not in dealt.with_name("page.html").read_text()
