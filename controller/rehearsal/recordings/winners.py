"""Winners with no cards, as text: one a line, or a shoe a line."""

import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from controller.rehearsal.recordings.items import Cardless, Item, NewShoe, Skipped, Stated, Unfit
from controller.rehearsal.recordings.words import CODED, card_in, is_marker, is_prose, winner_in

_SAMPLE_CHARACTERS = 10_000
_FEWEST_AFTER_A_NAME = 4  # a header may be "Count, Player, Banker, Tie"
_WORD = re.compile(r"[^\W_]+(?:[ _](?:wins?|won)\b)?", re.IGNORECASE)
_LABEL = re.compile(r".*\d.*|(?:shoe|table|game|round|hand|coup|no|id)s?", re.IGNORECASE)
_LETTERS = re.compile(r"[bpt闲閒閑庄莊和]", re.IGNORECASE)
_HEADING = re.compile(r"\W*(?:shoe\b\W*(?:(?:no|number)\W*)?(\d)?|第\s*(\d)+\s*靴)", re.IGNORECASE)
_WITH_TOTAL = re.compile(r"[bp][4-9]", re.IGNORECASE)
_CODES = ({"0", "1", "2"}, {"1", "2", "3"})


def winners_in(word: str) -> list[Stated] | None:
    """Of one word: `Banker`, or a run such as `BBTP`."""
    if winner := winner_in(word):
        return [winner]
    run = [winner_in(letter) for letter in _LETTERS.findall(word)]
    return [*filter(None, run)] if len(run) == len(word) else None


def run_in(text: str) -> list[Stated] | None:
    """The winners, if the text holds nothing else."""
    runs = [winners_in(word) for word in _WORD.findall(text)]
    return [winner for run in runs for winner in run or ()] if runs and all(runs) else None


def _is_winners(words: list[str]) -> bool:
    """Mostly, so that a mistyped line is refused and not taken for a title."""
    written = [word for word in words if not _LABEL.fullmatch(word)]
    letters = [len(word) if winners_in(word) else len(_LETTERS.findall(word)) for word in written]
    return sum(letters) > 0.7 * sum(map(len, written))


def _split(text: str) -> tuple[list[str], list[str]]:
    """A line's label, such as a shoe's number, and the rest."""
    words = _WORD.findall(text.partition("#")[0])
    start = next((at for at, word in enumerate(words) if not _LABEL.fullmatch(word)), len(words))
    # A name, such as a casino's, may stand before a whole shoe. `Bnaker` is no name.
    name, run = words[start : start + 1], run_in(" ".join(words[start + 1 :])) or ()
    if len(run) >= _FEWEST_AFTER_A_NAME and _is_name(name[0]):
        start += 1
    return words[:start], words[start:]


def _is_name(word: str) -> bool:
    mistyped = get_close_matches(word.casefold(), ("banker", "player", "tie"), 1)
    return len(word) > 2 and not mistyped and not _is_winners([word]) and not card_in(word)


def are_winners(opening: Iterable[str]) -> bool:
    """`T` is a ten too, so a file is winners only if it has no other card."""
    votes = 0
    for line in opening:
        label, words = _split(line[:_SAMPLE_CHARACTERS])
        cards = [word for word in label + words if card_in(word) and not winner_in(word)]
        if _is_winners(words) and all(map(str.isdigit, cards)):
            votes += any(not card_in(word) for word in words)
        elif (label or words) and not is_prose(label + words):
            votes -= 1
    return votes > 0


def refuse_codes(opening: Iterable[str]) -> None:
    """Digits that would pass for cards' points, if more than three values came up."""
    codes: list[str] = []
    for line in opening:
        words = _WORD.findall(line[:_SAMPLE_CHARACTERS].partition("#")[0])
        if not is_prose(words):
            numbered = len(words) > 8 and words[0].isdigit()
            codes += words[numbered:]
    digits = "".join(codes)
    if len(digits) >= 4 and any(known.issuperset(digits) for known in _CODES):
        raise Unfit(None, f"it holds only the digits {', '.join(sorted(set(digits)))}: {CODED}")


def read_winners(lines: Iterable[tuple[str, str]]) -> Iterator[Item]:
    """Each line comes with its place."""
    shoe: list[str] | None = None  # the label that the last winners stood under
    in_shoe = 0
    labels_are_shoes = headed = False
    for place, line in lines:
        label, words = _split(line)
        if lost := next(filter(_WITH_TOTAL.fullmatch, label), None):
            raise _no_winner(place, lost)
        if not _is_winners(words):
            text = line.partition("#")[0]
            if (heading := _HEADING.match(line)) or is_marker(text):
                shoe, headed = None, bool(heading and heading.lastindex)
            if (label or words) and not heading:
                yield Skipped(place)
            continue
        winners = _run(place, words)
        # A label on one winner numbers the coup, unless the next line repeats it.
        labels_are_shoes |= bool(label) and label == shoe
        # Under a numbered heading, a shoe may run over several lines.
        is_a_shoe = max(len(winners), in_shoe) > 1 and (bool(label) or not headed)
        if shoe is None or is_a_shoe or (labels_are_shoes and label != shoe):
            yield NewShoe(place, counted=False)
        shoe, in_shoe = label, len(winners)
        yield from (Cardless(place, winner) for winner in winners)


def _run(place: str, words: Sequence[str]) -> list[Stated]:
    winners: list[Stated] = []
    alone = sum(not word.isdigit() for word in words) == 1  # so numbers are totals or a time
    for word in words:
        if run := winners_in(word):
            winners += run
        elif not (alone and word.isdigit()):
            raise _no_winner(place, word)
    return winners


def _no_winner(place: str, word: str) -> Unfit:
    return Unfit(place, f"{reprlib.repr(word)} is not a winner; write B, P or T")
