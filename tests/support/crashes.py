"""Killing the real daemon in mid-shoe, over and over."""

import random
import time

from firmware_protocol.messages import BurnSet, Burnt
from tests.support.coups import drawn_order, shoe_messages, shuffled_coups


def deal_through_kills(rig, kills, seed=1):
    """Each coup is cut by a kill -9: after any copy of any frame, or in the middle of one."""
    chance, dealt = random.Random(seed), []
    rig.start()
    while len(dealt) < kills:
        rig.send(BurnSet("AS"), Burnt(None, 0))
        for cards in shuffled_coups(chance.random(), min(60, kills - len(dealt))):
            wire = rig.wire(*shoe_messages(cards, withheld=chance.random() < 0.5))
            cut = chance.randrange(1, len(wire))
            # Bytes that were read but not committed die with the daemon, so at a shoe's pace
            # that is one copy at most; the frame's later copies must make it good.
            last_frame = cut // 27 * 27
            rig.line.write(wire[:last_frame])
            rig.drain()
            rig.line.write(wire[last_frame : min(cut, last_frame + 15)])
            time.sleep(chance.random() ** 3 * 0.004)
            rig.kill()
            rig.start()
            rig.line.write(wire[min(cut, last_frame + 15) :])
            dealt.append(cards)
            results = rig.listener.wait_events("result", len(dealt))

    events = rig.listener.events()
    assert [drawn_order(result) for result in results] == dealt
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert len(rig.listener.events("card")) == sum(len(cards.split()) for cards in dealt)
    assert rig.listener.events("void") == []
