"""Who holds a table, and what each journal holds afterwards. Time is the test's own."""

import json

import pytest

from controller.errors import CannotRun
from controller.journal.records import Content
from controller.journal.writer import Journal
from controller.studio.holder import Holder
from controller.studio.messages import LEASE_MS, MOST_RECORDS, Away, Copy
from controller.studio.spare import Spare
from tests.studio.model import ModelDatabase


class Machine:
    def __init__(self, studio, name):
        self.studio, self.name, self.unsent = studio, name, []
        self.journal = Journal.open(studio.folder / f"{name}.db")
        self.journal.db.execute("PRAGMA synchronous = OFF")
        self.cut = self.frozen = self.deaf = False
        self.start()

    def start(self, deposed=False):
        self.part = Spare(self.journal, self.name, self.unsent.append, deposed=deposed)

    @property
    def holds(self):
        return isinstance(self.part, Holder) and self.part.holds(self.studio.ms)

    def write(self, inputs=1, facts=1):
        with self.journal.transaction():
            for _ in range(inputs):
                self.journal.append([Content("input", "Tick", 1, 1, None, None, f'"{self.name}"')])
                self.journal.append([Content("note", "marked", 1, 1, None, None, "{}")] * facts)

    def turn(self):
        part, now = self.part, self.studio.ms
        request = part.request(now, 0) if isinstance(part, Holder) else part.request(now)
        if request:
            answer = Away("cut") if self.cut else self.studio.database.ask(self.name, request)
            self.studio.requests.append(request)
            part.answered(Away("lost") if self.deaf else answer, now)
        if isinstance(part, Spare):
            self.part = part.holder or part
        elif part.deposed:
            self.start(deposed=True)


class Studio:
    def __init__(self, folder):
        self.folder, self.ms, self.machines, self.requests = folder, 1, [], []
        self.database = ModelDatabase(lambda: self.ms)

    def add(self, name):
        self.machines.append(Machine(self, name))
        return self.machines[-1]

    def run(self, ms):
        for _ in range(ms // 50):
            self.ms += 50
            for machine in reversed(self.machines):  # the spare gets in first, if it can
                if not machine.frozen:
                    machine.turn()
            assert sum(machine.holds for machine in self.machines) <= 1

    def agree(self):
        return all(list(m.journal.records()) == self.database.records for m in self.machines)


@pytest.fixture
def studio(tmp_path):
    studio = Studio(tmp_path)
    yield studio
    for machine in studio.machines:
        machine.journal.close()


@pytest.fixture
def pair(studio):
    a = studio.add("a")
    studio.run(200)
    b = studio.add("b")
    a.write(3)
    studio.run(10_000)
    assert (a.holds, a.part.spare, b.part.status[0]) == (True, "b", "standing-by")
    assert studio.agree()
    return a, b


@pytest.mark.parametrize("unsent", [1, 2 * MOST_RECORDS])
def test_a_holder_that_is_cut_off_keeps_its_unsent_records_and_becomes_the_spare(
    studio, pair, unsent
):
    a, b = pair
    a.cut = True
    a.write(unsent)
    studio.run(LEASE_MS + 500)
    assert (a.holds, b.holds) == (False, True)
    b.write(5)
    a.cut = False
    studio.run(3000)
    assert (a.part.status[0], a.part.held_by) == ("standing-by", "b")
    assert studio.agree()
    (kept,) = a.unsent
    header, *lines = map(json.loads, kept.file.read_text().splitlines())
    assert header == {"format": "tableside-unsent", "version": 1}
    assert [line["id"] for line in lines] == list(range(7, 7 + 2 * unsent))


def test_after_the_databases_outage_the_holder_keeps_the_table_and_what_it_dealt(studio, pair):
    a, b = pair
    a.cut = b.cut = True
    a.write(3 * MOST_RECORDS, facts=2)
    studio.run(60_000)
    assert a.part.status(studio.ms) == ("down", "cut")
    b.cut = False
    studio.run(5000)
    a.cut = False
    seen = set()
    for _ in range(60):
        studio.run(50)
        seen.add(a.part.status(studio.ms)[0])
    assert a.holds
    assert seen >= {"catching-up", "ok"}
    assert studio.agree()
    copies = [one.records for one in studio.requests if isinstance(one, Copy) and one.records]
    assert max(map(len, copies)) < MOST_RECORDS + 3
    assert all(records[0].kind == "input" for records in copies)


def test_a_lost_answer_doubles_nothing_and_confirms_nothing(studio, pair):
    a, _ = pair
    a.deaf = True
    a.write()
    studio.run(500)
    assert (a.part.copied, len(studio.database.records)) == (6, 8)
    a.deaf = False
    studio.run(500)
    assert a.part.copied == 8
    assert studio.agree()


def test_a_table_that_is_given_up_is_taken_at_once_and_a_restart_does_not_wait(studio, pair):
    a, b = pair
    a.start()
    studio.run(150)
    assert a.holds
    studio.database.ask("a", a.part.farewell(0))
    a.frozen = True
    studio.run(350)
    assert b.holds


def test_the_last_holder_deals_while_the_database_is_away_and_the_spare_does_not(studio, pair):
    for machine in pair:
        machine.cut = True
        machine.start()
    studio.run(20_000)
    a, b = pair
    assert (type(a.part), a.holds, type(b.part)) == (Holder, False, Spare)
    a.write()
    a.cut = b.cut = False
    studio.run(1000)
    assert a.holds
    assert studio.agree()


def test_a_database_that_has_lost_commits_gets_them_again(studio, pair):
    a, _ = pair
    studio.database = ModelDatabase(lambda: studio.ms)
    studio.machines[1].frozen = True
    studio.run(2000)
    assert a.holds
    assert studio.agree()


def test_no_spare_takes_a_table_that_has_not_finished_joining(studio):
    a = studio.add("a")
    a.write(2 * MOST_RECORDS)
    while not studio.database.records:
        studio.run(50)
    a.frozen = True
    b = studio.add("b")
    studio.run(30_000)
    assert b.part.status == ("catching-up", "the table has not finished joining the studio")


def test_another_tables_journal_is_refused_and_left_whole(studio, pair):
    stranger = studio.add("c")
    stranger.write(9)
    with pytest.raises(CannotRun, match="has a table of this name already"):
        studio.run(1000)
    assert stranger.journal.last_id == 18


@pytest.mark.parametrize("outage_ms", [0, 30_000])
def test_a_spare_knows_whether_the_holder_had_time_to_deal_on(studio, pair, outage_ms):
    a, b = pair
    a.cut = b.cut = True
    studio.run(outage_ms)
    b.cut = False
    studio.run(10_000)
    assert (b.holds, b.part.late) == (True, bool(outage_ms))


def test_a_lease_that_a_new_spare_finds_running_is_no_proof_of_a_holder(studio):
    a = studio.add("a")
    studio.run(1000)
    a.frozen = True
    b = studio.add("b")
    studio.run(10_000)
    assert (b.holds, b.part.late) == (True, True)


@pytest.mark.parametrize(("back_ms", "late"), [(3000, True), (8000, False)])
def test_a_holder_that_dies_soon_after_an_outage_may_have_had_a_backlog(
    studio, pair, back_ms, late
):
    a, b = pair
    a.cut = b.cut = True
    studio.run(30_000)
    a.cut = b.cut = False
    studio.run(back_ms)
    a.frozen = True
    studio.run(10_000)
    assert (b.holds, b.part.late) == (True, late)


@pytest.mark.parametrize(("away_ms", "late"), [(1000, False), (30_000, True)])
def test_the_old_holder_may_deal_while_the_new_one_restarts(studio, pair, away_ms, late):
    a, b = pair
    a.cut = True
    studio.run(10_000)
    b.frozen = True
    studio.run(away_ms)
    b.start()
    b.frozen = False
    studio.run(1000)
    assert (b.holds, b.part.late) == (True, late)


@pytest.mark.parametrize(("follows_ms", "late"), [(0, True), (20_000, False)])
def test_a_holder_that_dealt_on_while_cut_off_may_get_the_table_back(
    studio, pair, follows_ms, late
):
    a, b = pair
    a.cut = True
    a.write(1)
    studio.run(LEASE_MS + 500)
    b.write(5)
    a.cut = not follows_ms
    studio.run(500 + follows_ms)
    studio.database.ask("b", b.part.farewell(0))
    a.cut, b.frozen = False, True
    studio.run(3000)
    assert (a.holds, len(a.unsent), a.part.late) == (True, 1, late)


def test_a_restart_does_not_forget_that_cards_were_dealt_while_cut_off(studio, pair):
    a, b = pair
    a.cut = True
    a.write(1)
    studio.run(LEASE_MS + 500)
    b.write(5)
    studio.run(500)
    studio.database.ask("b", b.part.farewell(0))
    a.cut, b.frozen = False, True
    while not a.unsent:
        studio.run(50)
    a.start()
    studio.run(3000)
    assert (a.holds, a.part.late) == (True, True)


def test_a_holder_that_restarts_with_no_database_cannot_know_what_its_rival_dealt(studio, pair):
    a, b = pair
    a.cut = True
    studio.run(10_000)
    b.cut = True
    b.start()
    studio.run(1000)
    assert (type(b.part), b.part.late) == (Holder, True)


def test_a_machine_that_gave_the_table_up_may_still_deal_while_the_new_holder_is_away(studio, pair):
    a, b = pair
    studio.database.ask("a", a.part.farewell(0))
    a.frozen = True
    studio.run(1000)
    assert (b.holds, b.part.late) == (True, False)
    b.frozen = True
    studio.run(30_000)
    b.start()
    b.frozen = False
    studio.run(1000)
    assert (b.holds, b.part.late) == (True, True)
