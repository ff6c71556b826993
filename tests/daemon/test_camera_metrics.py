from controller.daemon.metrics import Metrics
from controller.game.felt import Box, Felt
from controller.table.inputs import CameraChanged
from tests.support.coups import NATURAL, shoe_messages
from tests.support.journals import Croupier


def test_each_scanned_card_is_counted_by_the_cameras_word(tmp_path):
    seen = {"player_1": "9S", "banker_1": "2D", "player_2": None, "banker_2": "8C"}
    with Croupier(tmp_path, camera={"source": "0"}) as table:
        metrics = Metrics(table.settings)
        table.take(CameraChanged(True), Felt(()))
        table.scan(*shoe_messages(NATURAL)[:-1])
        table.take(Felt(tuple(Box(slot, "up", card) for slot, card in seen.items())))
        metrics.count(table, [table.act("void", why="misread")], table.now)
    for finding, count in (("agreed", 2), ("unsure", 1), ("disagreed", 1)):
        assert f'camera_checks_total{{finding="{finding}"}} {count}.0' in metrics.text().decode()
