import shutil

import pytest

from tests.support.coups import BANKER_WINS, NATURAL, TIE
from tests.support.journals import Croupier
from tests.support.pages import Page


@pytest.fixture
def pictures(tmp_path):
    with Croupier(tmp_path, camera={"source": "0"}) as table:
        return [table.deal_on_camera(cards) for cards in (NATURAL, TIE, BANKER_WINS, TIE)]


def found(cli, *arguments):
    (finding,) = cli("verify", "--json", *arguments).objects
    return finding["ok"], {kind: count for kind, count in finding["pictures"].items() if count}


def test_a_swap_is_told_from_a_picture_that_has_aged_out_or_was_removed(pictures, cli):
    assert found(cli) == (True, {"sound": 4})
    pictures[0].unlink()
    pictures[2].unlink()
    assert found(cli) == (True, {"sound": 2, "aged_out": 1, "missing": 1})
    assert f"{pictures[2].name} is missing, though older" in cli("verify").out

    shutil.copy(pictures[3], pictures[1])
    ran = cli("verify")
    assert ran.status == 1
    assert f"shoe 1, coup 2): the picture {pictures[1].name} is altered or swapped" in ran.out
    assert cli("report", "--coup", 2, "coup.html").status == 1
    assert "<img" not in Page("coup.html").html


def test_a_backup_takes_sound_pictures_along_and_a_restore_brings_them_back(pictures, cli):
    kept = pictures[1].read_bytes()
    pictures[1].write_bytes(b"another")
    ran = cli("backup", "--pictures", "--json", "nas")
    assert (ran.status, ran.objects[0]["altered"]) == (1, [pictures[1].name])
    assert found(cli, "--picture-folder", "nas/pictures") == (True, {"sound": 3, "missing": 1})
    pictures[1].write_bytes(kept)
    assert cli("backup", "--pictures", "--json", "nas").objects[0]["pictures"] == 1

    shutil.rmtree(pictures[0].parent)
    assert "pictures brought back: 4" in cli("restore", "nas").out
    assert found(cli) == (True, {"sound": 4})
