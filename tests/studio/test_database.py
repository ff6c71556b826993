"""The fencing, in PostgreSQL itself and in the model that the simulation uses."""

import random
from collections import Counter

import psycopg

from controller.journal.records import Content, Record, chained
from controller.studio import database
from controller.studio.database import Database
from controller.studio.messages import Copy, Look, Take
from tests.studio import model


def more(after, previous, count, text):
    records = []
    for record_id in range(after + 1, after + 1 + count):
        content = Content("input", "Tick", 1, 2, record_id, "é", text)
        previous = chained(previous, record_id, content)
        records.append(Record(record_id, *content, previous))
    return records


def test_postgresql_and_the_model_give_the_same_answers(postgres, monkeypatch):
    for module in (database, model):  # here a lease ends only when the test says so
        monkeypatch.setattr(module, "LEASE_MS", 10**9)
        monkeypatch.setattr(module, "MOST_RECORDS", 5)
    url, chance, outcomes = postgres.new_studio(), random.Random(1), Counter()
    fake, real = model.ModelDatabase(lambda: 0), {me: Database(url, "t1", me) for me in "ab"}
    with psycopg.connect(url, autocommit=True) as owner:
        for turn in range(500):
            me, epoch = chance.choice("ab"), max(0, fake.epoch - (chance.random() < 0.3))
            after, previous = fake.head
            if chance.random() < 0.1:
                owner.execute("UPDATE tableside.holds SET expires = '-infinity'")
                fake.expires_ms = -1
            if chance.random() < 0.2:
                after, previous = chance.choice([(after + 1, previous), (after, bytes(31) + b"!")])
            records = more(after, previous, chance.randrange(4), f'"{turn}\\\\"')
            runs = [(after, after)] if records and chance.random() < 0.2 else []
            lease_ms = 0 if chance.random() < 0.1 else 10**9
            copy = Copy(epoch, after, previous, records, runs, turn, b"\0%d" % turn, lease_ms)
            look = Look(chance.randrange(after + 2))
            request = chance.choice([copy, copy, look, Take(epoch, chance.randrange(2, 9))])
            before = fake.epoch, fake.head
            expected, answer = fake.ask(me, request), real[me].ask(request)
            if request is copy and not lease_ms:  # by one clock or the other, it expires now
                answer = answer._replace(expired=expected.expired)
            assert answer._replace(spare="") == expected._replace(spare=""), request
            outcomes[type(request), before != (fake.epoch, fake.head)] += 1
    assert min(outcomes[kind, done] for kind in (Take, Copy) for done in (True, False)) > 20
    for connection in real.values():
        connection.close()
