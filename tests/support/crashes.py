"""Killing the real daemon in mid-shoe, over and over."""

import random
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from firmware_protocol.messages import BurnSet, Burnt
from tests.support.coups import drawn_order, shoe_messages, shuffled_coups
from tests.support.rig import Rig


def deal_through_kills(rig, kills, seed=1):
    """Each coup is cut by a kill -9, at any byte of any frame that leaves one copy to come."""
    chance, dealt = random.Random(seed), []
    rig.start()
    while len(dealt) < kills:
        rig.send(BurnSet("AS"), Burnt(None, 0))
        for cards in shuffled_coups(chance.random(), min(60, kills - len(dealt))):
            frames = [rig.wire(one) for one in shoe_messages(cards, withheld=chance.random() < 0.5)]
            at = chance.randrange(len(frames))
            rig.line.write(b"".join(frames[:at]))
            rig.drain()
            cut = chance.randrange(len(frames[at]) * 2 // 3 + 1)
            rig.line.write(frames[at][:cut])
            time.sleep(chance.random() ** 2 * 0.003)  # before, during or after the commit
            rig.kill()
            rig.start()
            rig.line.write(frames[at][cut:] + b"".join(frames[at + 1 :]))
            dealt.append(cards)
            results = rig.listener.wait_events("result", len(dealt))

    events = rig.listener.events()
    assert [drawn_order(result) for result in results] == dealt
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert len(rig.listener.events("card")) == sum(len(cards.split()) for cards in dealt)
    assert rig.listener.events("void") == []


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(Rig(Path(folder))) as rig:
        deal_through_kills(rig, int(sys.argv[1]))
    print(f"{sys.argv[1]} kills: every result right, each card once, no gap in seq")
