"""The console in Chromium, against the real daemon."""

import json
import re
import signal

import pytest
from playwright.sync_api import expect

from controller.devices.scanner.codes import save_codes
from controller.game.roads import roads_view
from controller.game.tableau import SLOTS
from controller.journal.reader import open_reader
from controller.rehearsal.simulator.shoes import shoes_of, shuffled
from firmware_protocol.messages import CutCard, Drawn, Erred, Read, Unreadable, Verdict
from tests.support.console import STAFF, Dealer
from tests.support.coups import NATURAL, shoe_messages
from tests.support.waiting import wait_for

READER = {"protocol": "lines", "double_read_seconds": 0}

by_touch_and_keypad = pytest.mark.parametrize("by", ["touch", "keypad"])


def hands(event):
    return f"{' '.join(event['player'])} / {' '.join(event['banker'])}"


def results(rig, count):
    return [hands(event) for event in rig.listener.wait_events("result", count)]


def authors(rig):
    with open_reader(rig.folder / "table.db") as journal:
        inputs = [json.loads(record.body) for record in journal.select("kind = 'input'")]
    return [(given.get("name", "correct"), given["by"]) for given in inputs if "by" in given]


def test_a_whole_shoe_from_burn_to_shuffle(rig, open_page):
    rig.start(scanner=READER, table={"confirm_results": False})
    dealer = Dealer(open_page(rig.url))
    shoe = next(shoes_of(shuffled(1, shoes=1)))
    dealer.sees("Show the first card", "Opening burn")
    rig.send(Read(shoe.burnt[0]))
    dealer.sees(f"Burn {len(shoe.burnt) - 1} more")
    rig.send(*map(Read, shoe.burnt[1:]))
    dealer.sees("Place your bets")

    board = open_page(rig.url + "/scoreboard", (1280, 720))
    *coups, last = (" ".join(coup.laid.values()) for coup in shoe.coups)
    rig.deal(" ".join(coups))
    rig.send(CutCard())
    dealer.sees("Place your bets", "Last coup of the shoe")
    expect(board.locator("#heading")).to_contain_text("Last coup")
    rig.deal(last)
    dealer.sees("Change the shoe")

    outcomes = rig.listener.wait_events("result", len(shoe.coups))
    letters = [outcome["winner"][0].upper() for outcome in outcomes]
    expect(board.locator("#bead_plate .letter")).to_have_text(letters)
    expect(board.locator(".count-tie b")).to_have_text(str(letters.count("T")))
    newest = roads_view(outcomes)["small_road"][-1]
    mark = board.locator(f'#small_road [data-cell="{newest["column"]},{newest["row"]}"]')
    expect(mark).to_have_class(f"mark {newest['colour']} newest")
    expect(board.locator('#small_road [data-cell="0,0"]')).to_have_count(0)

    dealer.do("new-shoe")
    dealer.sees("Show the first card")
    expect(board.locator("#roads .mark[data-cell]")).to_have_count(0)


@by_touch_and_keypad
def test_a_readers_mishaps(rig, open_page, by):
    rig.start(scanner=READER, table={"result_seconds": 600})
    dealer = Dealer(page := open_page(rig.url), by)
    rig.send(Unreadable())
    dealer.sees("Finish the burn")
    dealer.do("end-burn")
    dealer.sees("Place your bets")

    rig.deal("AS 2H 3D 3C")
    dealer.sees("Card to Player", "Player draws on 4")
    expect(page.locator(".slot.marked")).to_have_attribute("data-slot", "player_3")
    rig.send(Unreadable())
    dealer.sees("Key in Player's third card")
    expect(page.locator("#sign")).to_have_text("Held")
    dealer.card("6H")
    dealer.sees("Card to Banker", "Banker has 5, Player drew 6")

    rig.deal("9S")  # in fact the four of spades
    dealer.sees("Stop: check the cards", re.compile("Compare the finished coup"))
    dealer.do("take-back")
    dealer.sees("Card to Banker")
    rig.deal("4S")
    dealer.sees("Stop: check the cards", re.compile("changed against the scanner"))
    dealer.do("replace-card")
    dealer.press("player_1")
    dealer.card("KD", "#sheet")
    expect(page.locator("#felt .total")).to_have_text(["9", "9"])
    dealer.do("confirm")
    dealer.sees("Tie, 9 each")

    rig.deal("7C")
    dealer.sees("Discard the extra card")
    dealer.do("discard-extra")
    dealer.sees("Tie, 9 each")
    rig.deal("8C")
    dealer.sees("Discard the extra card")
    dealer.do("keep-extra")
    dealer.sees("Tie, 9 each")
    dealer.do("cut-card")
    dealer.press("yes")
    expect(page.locator("#heading")).to_contain_text("Cut card out")
    assert results(rig, 1) == ["KD 3D 6H / 2H 3C 4S"]


@by_touch_and_keypad
def test_a_shoes_mishaps(rig, open_page, by):
    rig.start(scanner={"clear_errors": True})
    dealer = Dealer(open_page(rig.url), by)

    def draw(cards):
        rig.send(*map(Drawn, SLOTS, cards.split()))

    def settle(remedy, count):
        dealer.do(remedy)
        expect(dealer.page.locator('#bar [data-name="confirm"]')).to_be_visible()
        dealer.do("confirm")
        rig.listener.wait_events("result", count)
        dealer.sees("Place your bets")

    draw("6S 2D KH 3C 2H")
    dealer.sees("Stop: card to the wrong hand")
    assert dealer.offered() == ["rebuild", "replace-card", "take-back", "void", "menu"]
    settle("rebuild", 1)

    draw("9S 2D KH 3C 5H")
    dealer.sees("Stop: one card too many")
    settle("discard-extra", 2)

    draw("2S 7D 3H KC")
    rig.send(Verdict("banker"))
    dealer.sees("Stop: a card is missing", re.compile("^Key in Player's third card"))
    dealer.card("AD")
    dealer.sees("Confirm the result")
    dealer.do("confirm")
    dealer.sees("Place your bets")

    draw(NATURAL)
    rig.send(Verdict("tie"))
    dealer.sees("Stop: check the cards", "The shoe's own result differs. Call a supervisor")
    dealer.do("void")
    dealer.press("equipment")
    expect(dealer.page.locator("#ribbon")).to_have_text("Coup 4 · Coup void")

    rig.send(Erred(4))
    dealer.sees("Clear the shoe's error", "A card was pushed back at the exit")
    dealer.do("clear-error")
    expect(dealer.page.locator("#say")).not_to_have_text("Clear the shoe's error")
    assert results(rig, 3) == ["6S KH / 2D 3C 2H", "9S KH / 2D 3C", "2S 3H AD / 7D KC"]


@by_touch_and_keypad
@pytest.mark.long
def test_staff_turn_void_and_correct(rig, open_page, by):
    rig.start(display={"staff": STAFF}, table={"reveal": "hands"})
    dealer = Dealer(page := open_page(rig.url), by)
    dealer.press("sign-in", "#bar")
    dealer.prove("Dealer A", "2580")
    expect(page.locator("#refusal")).to_have_text("Wrong PIN")
    dealer.number("1234")
    rig.listener.wait_state(lambda state: state["dealer"] == "Dealer A")

    draws = shoe_messages(NATURAL)[:4]
    rig.send(*draws)
    dealer.sees("Turn Player's cards")
    expect(page.locator("#felt .card.back")).to_have_count(4)
    dealer.do("turn")
    dealer.sees("Turn Banker's cards")
    expect(page.locator("#felt .card.back")).to_have_count(2)

    rig.deal("8S 2D KH 3C")  # a new coup, over the unfinished one
    expect(page.locator("#notices")).to_contain_text("To review: 1")
    dealer.sees("Place your bets")
    dealer.do("supervisor")
    dealer.press("correct")
    dealer.number("")
    dealer.press("correct")
    expect(page.locator("#refusal")).to_have_text("Not done: nothing has been changed")
    dealer.press("banker_2")
    dealer.card("7C", "#sheet")
    for detour in ("player_1", "correct"):
        dealer.press(detour)
        dealer.press("back")
    expect(page.locator("#sheet h2")).to_have_text("Shoe 1 · Coup 2 · Banker wins, 9 over 8")
    dealer.press("correct")
    dealer.press("video")
    dealer.prove("Pit B")
    expect(page.locator("#refusal.done")).to_have_text(
        "Corrected · Shoe 1 · Coup 2 · Banker wins, 9 over 8"
    )
    [correction] = rig.listener.wait_events("correction")
    assert (hands(correction), correction["reason"]) == ("8S KH / 2D 7C", "Video review")
    expect(page.locator("#ribbon")).to_have_text("Coup 2 · Banker wins, 9 over 8")

    dealer.do("supervisor")
    expect(page.locator('[data-name="flag"]')).to_contain_text("Coup 1")
    dealer.press("acknowledge")
    dealer.prove("Pit B")
    expect(page.locator("#notices")).not_to_contain_text("To review")
    assert authors(rig) == [
        ("handover", "Dealer A"),
        ("turn", "Dealer A"),
        ("correct", "Pit B"),
        ("acknowledge", "Pit B"),
    ]


def test_a_table_with_no_scanner_takes_a_typing_reader_and_the_keypad(rig, open_page):
    save_codes(rig.folder / "codes.json", {"1091": "9S", "4021": "2D", "x-K/h": "KH"})
    scanner = {"protocol": "manual", "codes": "codes.json", "double_read_seconds": 5}
    rig.start(scanner=scanner, table={"burn": "none", "confirm_results": True})
    dealer = Dealer(page := open_page(rig.url), "keypad")
    dealer.sees("Place your bets")
    page.keyboard.type("1091\n1091\n4021\n9999\n")
    expect(page.locator("#refusal")).to_contain_text("Card not read")
    dealer.sees("Card to Player", "Player's second card")
    dealer.card("TC")
    dealer.sees("Card to Banker", "Banker's second card")
    page.keyboard.type("x-K/h\n")
    dealer.sees("Confirm the result", "Player wins, 9 over 2")
    page.keyboard.type("4021\n\n")  # one too many, from a reader that ends with CR and LF
    expect(page.locator("#refusal")).to_contain_text("The scanned card was not taken")
    assert "confirm" not in dict(authors(rig))
    dealer.do("confirm")
    assert results(rig, 1) == ["9S TC / 2D KH"]


@pytest.mark.long
def test_a_page_outlives_a_frozen_and_a_restarted_daemon(rig, open_page):
    rig.start()
    dealer = Dealer(page := open_page(rig.url))
    messages = shoe_messages(NATURAL)
    rig.send(*messages[:3])
    dealer.sees("Card to Banker")

    rig.process.send_signal(signal.SIGSTOP)
    expect(page.locator("#lost")).to_be_visible()
    expect(page.locator("#prompt")).to_be_hidden()
    rig.kill()
    rig.start()
    expect(page.locator("#lost")).to_be_hidden()
    expect(page.locator("#felt .card")).to_have_count(3)

    # The page's request is held up while the table moves on.
    held = []
    page.route("**/api/actions/*", lambda route: held.append(route))
    dealer.do("take-back")
    wait_for(lambda: page.evaluate("1") and held)
    rig.send(messages[3])
    expect(page.locator("#felt .card")).to_have_count(4)
    held[0].continue_()
    expect(page.locator("#refusal")).to_have_text("Not done: the table has moved on")
    assert not rig.listener.events("card-removed")
