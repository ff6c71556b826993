"""Everything that can be wrong with a coup, and what the table does about each.

The events, the dealer's screen and the manual's table all come from these rows.
"""

from typing import Literal, NamedTuple

from controller.table.facts import Reason
from controller.table.inputs import ActionName


class Cause(NamedTuple):
    name: str  # journalled
    reason: Reason | None  # of the `irregularity` event, if there is one
    # no: play goes on. result: the result waits for a person. end: so it does, and they are told
    # to check the cards. now: dealing stops for that check. cards: nobody can confirm until the
    # cards are put right. void: the coup is void.
    holds: Literal["no", "result", "end", "now", "cards", "void"]
    what: str
    who: Literal["nobody", "dealer", "supervisor", "supervisor-if-slips"] = "dealer"  # confirms
    slips_back: bool = False
    flagged: bool = False
    lasts: bool = True  # otherwise it stands only while the cards show it
    camera_clears: bool = False  # by reading every card of the coup
    say: str = "say.check"
    why: str = ""  # by default, "doubt." and the reason
    gold: tuple[ActionName, ...] = ("confirm",)  # the first of these that is on offer


def _wrong_cards(name: str, reason: Reason, what: str, *gold: ActionName) -> Cause:
    words = f"say.{reason}", f"why.{name}"
    return Cause(name, reason, "cards", what, lasts=False, say=words[0], why=words[1], gold=gold)


# fmt: off
EARLY_CARD = Cause("early-card", "early-card", "no",
    "a card was drawn before the betting time was up")
EARLY_CARD_RETURNED = Cause("early-card-returned", "early-card", "no",
    "a card was drawn before the betting time was up, and the house returns stakes",
    slips_back=True)
FIRST_CARD_MISSED = Cause("first-card-missed", "first-card-missed", "no",
    "the coup began unseen", slips_back=True)
FIRST_CARD_IN_GAP = Cause("first-card-in-gap", "first-card-missed", "no",
    "the coup began unseen, after betting had closed")
KEPT_CARD_SEEN = Cause("kept-card-seen", None, "no",
    "a card that was seen is kept for the next coup", slips_back=True)
EXTRA_CARD = Cause("extra-card", "overdraw", "no", "a card was drawn outside the coup")
DOUBLE_READ = Cause("double-read", "double-read", "no",
    "the reader fired twice on one card; it counts once")
SCANNER_ERROR = Cause("scanner-error", "scanner-error", "no",
    "the scanner reported an error or a warning")
FRAMES_LOST = Cause("frames-lost", "lost-frames", "no", "some of the scanner's messages were lost")
BLIND = Cause("blind", "blind", "no", "the table lost sight of the cards in mid-coup")
AFTER_LOST_TAIL = Cause("after-lost-tail", "blind", "no",
    "records were lost while cards may have been out")
THIRD_AFTER_GAP = Cause("third-after-gap", None, "no",
    "Banker's third card is the first after a gap, so Player's may have been missed")
LIFTED = Cause("lifted", None, "no", "cards were laid down after face-up cards had left the felt")
REORDERED = Cause("reordered", None, "no", "a hand's first two cards lie in the other order")
BURN_UNREAD = Cause("burn-unread", "unreadable-card", "no", "a burnt card was not read")
IMPOSSIBLE_SPARE = Cause("impossible-spare", "impossible-card", "no",
    "a burnt or discarded card has come out more often than the decks allow")
AFTER_LAST_COUP = Cause("after-last-coup", "after-last-coup", "no",
    "a coup was dealt after the shoe's last")
RESULT_DISPUTED = Cause("result-disputed", "result-disputed", "no",
    "a device contradicts a result that is already published", flagged=True)
TAIL_LOST = Cause("tail-lost", "journal-tail-lost", "no",
    "the journal has lost its latest records", flagged=True)

CONFIRM = Cause("confirm", None, "result", "`confirm_results` asks for it", lasts=False)
EDITED = Cause("edited", None, "result", "cards were keyed, changed or put right")
UNCHECKED = Cause("unchecked", None, "result",
    "the verdict is not coming, the cards are off the felt, or the camera finds one of two equal "
    "cards", lasts=False)
CHECKED_EARLY = Cause("checked-early", None, "end",
    "a doubt was cleared before every card was out and face up", why="doubt.checked-early")
UNASKED = Cause("unasked", None, "end", "a card was keyed that a working device never reported",
    "supervisor-if-slips", lasts=False, why="doubt.unasked")
MAY_BE_NO_CARD = Cause("may-be-no-card", None, "end",
    "a card was keyed for a plain reader's failed read, which may have been noise or a second try",
    lasts=False, why="doubt.checked-early")
EXCHANGED = Cause("exchanged", None, "end",
    "a new card was read, but cards that had left the felt have not come back",
    why="doubt.checked-early")
FIRST_CARD_KEYED = Cause("first-card-keyed", "first-card-missed", "end",
    "no working device saw the first card, so it may have been out during betting",
    "supervisor-if-slips", slips_back=True, lasts=False, why="doubt.unasked")
OVERRULED = Cause("overruled", "scanner-conflict", "end",
    "the dealer's card differs from a device's in a way that can change a payout",
    "supervisor", lasts=False, why="doubt.overruled")
REMOVED = Cause("removed", "scanner-conflict", "end",
    "the dealer removed a card that a device had reported",
    "supervisor", why="doubt.overruled")
SLIPS_OUTLIVED = Cause("slips-outlived", "blind", "end",
    "the slips' coup may be over: a spare took over late, or its cards may have been cleared away",
    "supervisor", why="doubt.slips-outlived", gold=("void",))
KEYED_AGAIN = Cause("keyed-again", "blind", "end",
    "a coup was keyed just after records were lost, so its result may be published already",
    "supervisor", lasts=False, why="doubt.keyed-again", gold=("void",))
VERDICT_MISMATCH = Cause("verdict-mismatch", "verdict-mismatch", "end",
    "the scanner's verdict differs from the cards", "supervisor", lasts=False)

OUT_OF_TURN = Cause("out-of-turn", "wrong-hand", "now", "a card was drawn out of turn",
    gold=("rebuild", "confirm"))
WRONG_BOX = Cause("wrong-box", "wrong-hand", "now", "a card lies in another card's box")
STRAYS = Cause("strays", "overdraw", "now", "cards that were read as extra may belong to a coup")
NO_VERDICT = Cause("no-verdict", "no-verdict", "now", "the scanner's verdict never arrived",
    camera_clears=True)
SPLICED = Cause("spliced", "lost-frames", "now",
    "the scanner's messages may be from more than one coup", camera_clears=True)
COUP_UNHEARD = Cause("coup-unheard", "lost-frames", "now",
    "the coup that the slips were for may have been dealt with no report from the scanner")
GARBLED = Cause("garbled", "lost-frames", "now",
    "a message arrived damaged, so a card may have been missed")
ALARM = Cause("alarm", "scanner-error", "now", "the reader raised an alarm, which may hide a card")
SHORT_GAP = Cause("short-gap", "blind", "now",
    "the table could not see, and a plain reader cannot show what was missed", camera_clears=True)
LONG_GAP = Cause("long-gap", "blind", "now",
    "the table could not see for long enough to miss a whole coup")
UNSEEN_DEAL = Cause("unseen-deal", "blind", "now",
    "cards are down that the table did not see dealt")
MISTIMED = Cause("mistimed", "blind", "now",
    "the scanner's messages were delayed, so a card may have been placed or set aside wrongly",
    camera_clears=True)
STALE = Cause("stale", "blind", "now",
    "cards came as the link returned, so they may be those of an earlier coup")
UPGRADED = Cause("upgraded", "blind", "now", "another version of the procedure began this coup")
SECOND_VERDICT = Cause("second-verdict", "scanner-conflict", "now",
    "the scanner gave two verdicts", "supervisor")
CAMERA_CHANGED = Cause("camera-changed", "camera-disagrees", "now",
    "the camera read two cards in one place", "supervisor")
IMPOSSIBLE_CARD = Cause("impossible-card", "impossible-card", "now",
    "a card has come out more often than the decks allow", "supervisor")

UNREADABLE = _wrong_cards("unreadable-card", "unreadable-card",
    "a card's value never arrived")._replace(who="nobody")
CAMERA_DISAGREES = _wrong_cards("camera-disagrees", "camera-disagrees",
    "the camera is sure of another card")
SCANNER_DISAGREES = _wrong_cards("scanner-conflict", "scanner-conflict",
    "the scanner contradicts the dealer or itself")._replace(say="say.camera-disagrees")
OVERDRAW = _wrong_cards("overdraw", "overdraw",
    "a hand has a card that the tableau does not call for", "discard-extra", "void")
WRONG_HAND = _wrong_cards("wrong-hand", "wrong-hand",
    "a third card went to the wrong hand", "rebuild", "void")
MISSING_CARD = _wrong_cards("missing-card", "missing-card",
    "the scanner gave its verdict with a card still due")
TOO_FEW_CARDS = _wrong_cards("too-few-cards", "too-few-cards",
    "the shoe has no card left to finish the coup", "void")
BROKEN = Cause("broken", "procedure-error", "cards",
    "the table broke one of its own rules, and the coup must be voided",
    "nobody", flagged=True, say="say.stop", gold=("void",))

UNFINISHED = Cause("unfinished", "unfinished-coup", "void",
    "a new coup began before this one had a result", flagged=True)
MISSED_COUP = Cause("missed-coup", "missed-coup", "void",
    "the scanner gave a verdict on a coup whose cards it never reported", flagged=True)
RESTARTED = Cause("restarted", "scanner-restarted", "void", "the scanner restarted in mid-coup")
ABORTED = Cause("aborted", "scanner-error", "void", "the coup was aborted on the scanner")
# fmt: on

CAUSES = {row.name: row for row in list(globals().values()) if isinstance(row, Cause)}
