"""How each fact changes the state. Nothing is decided here."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from typing import Any, get_args

from controller.game.cards import Card
from controller.game.tableau import Slot
from controller.table import facts, notes
from controller.table.doubts import CAUSES
from controller.table.entries import Entry, round_id
from controller.table.facts import Result, Void
from controller.table.places import Place
from controller.table.state import Checkpoint, Coup, Shoe, Slips, State, Timer, changed

# A shoe holds at most 104 coups. These bound a shoe that nobody ever changes.
MOST_OUTCOMES = 208
MOST_FLAGS = 20

_Fold = Callable[[State, Any, Entry], State]
_FOLDS: dict[type[facts.Fact], _Fold] = {}
_FLAGGED = {cause.reason for cause in CAUSES.values() if cause.flagged}
_REOPENS_AFTER = ("burn", "paused", "disk", "studio")
# An action that was chosen before one of these is stale after it. A change of link is not one.
_VERSIONED = {
    "shoe-started", "betting-opened", "card", "card-turned", "card-removed", "cut-card", "result",
    "void", "correction", "burnt", "burn-ended", "extra", "extra-settled", "queued", "verdict",
    "unburnt", "checked", "kept-discarded",
}  # fmt: skip


def evolve(state: State, entry: Entry) -> State:
    fact = entry.fact
    if fold := _FOLDS.get(type(fact)):
        state = fold(state, fact, entry)
    if fact.kind == "ledger":
        return changed(state, ledger=entry.number)
    versioned = fact.mark in _VERSIONED
    if versioned or entry.number:
        return changed(state, seq=entry.number or state.seq, version=state.version + versioned)
    return state


def _folds(fold: _Fold) -> _Fold:
    wanted = fold.__annotations__["fact"]
    _FOLDS.update(dict.fromkeys(get_args(wanted) or [wanted], fold))
    return fold


def _coup(state: State, **changes: Any) -> State:
    return changed(state, coup=changed(state.coup, **changes))


def _shoe(state: State, **changes: Any) -> State:
    return changed(state, shoe=changed(state.shoe, **changes))


def _place(state: State, slot: Slot, **changes: Any) -> State:
    cards = {**state.coup.cards, slot: changed(state.coup.cards[slot], **changes)}
    return changed(state, coup=changed(state.coup, cards=cards))


def _counted(
    seen: Mapping[Card, int], cards: Iterable[Card | None], by: int = 1
) -> dict[Card, int]:
    counts = dict(seen)
    for card in cards:
        if card:
            counts[card] = counts.get(card, 0) + by
    return counts


def _discarded(state: State, card: Card | None) -> State:
    return _shoe(state, discarded=state.shoe.discarded + 1, seen=_counted(state.shoe.seen, [card]))


@_folds
def _carried(state: State, fact: notes.Carried, entry: Entry) -> State:
    shared = {name: value for name, value in vars(fact).items() if name not in ("shoe", "whole")}
    coup = Coup(1, round_id(fact.run, fact.shoe, 1))
    return State(shoe=Shoe(fact.shoe, fact.whole), coup=coup, **shared)


@_folds
def _checkpoint(state: State, fact: Checkpoint, entry: Entry) -> State:
    return fact.state


@_folds
def _configured(state: State, fact: notes.Configured, entry: Entry) -> State:
    # The steady clock may have started again, so nothing timed by it survives.
    heard_ms = None if state.coup.heard_ms is None else entry.at.steady_ms
    state = _coup(state, heard_ms=heard_ms, seen_ms=0)
    last = state.last and state.last._replace(heard_ms=None)
    return changed(state, next_rules=None, last=last, timer=None, swipe=None, **vars(fact))


@_folds
def _new_rules(state: State, fact: notes.NewRules, entry: Entry) -> State:
    if fact.at_once:
        return changed(state, rules=fact.rules, next_rules=None)
    return changed(state, next_rules=fact.rules)


@_folds
def _tracked(state: State, fact: notes.Sight | notes.Tracking | notes.Swipe, entry: Entry) -> State:
    return changed(state, **{"scanner" if fact.type == "tracking" else fact.type: fact})


@_folds
def _shoe_started(state: State, fact: facts.ShoeStarted, entry: Entry) -> State:
    rules = state.rules
    if not fact.burning:
        return state
    fixed = rules.burn == "fixed" and not rules.kind.runs_the_shoe
    return _shoe(changed(state, phase="burning"), burn_left=rules.burn_cards if fixed else None)


@_folds
def _shoe_ended(state: State, fact: facts.ShoeEnded, entry: Entry) -> State:
    return _shoe(state, ended=True)


@_folds
def _cut_card(state: State, fact: facts.CutCardOut, entry: Entry) -> State:
    return _shoe(state, last_coup=fact.last_coup)


@_folds
def _burnt(state: State, fact: facts.CardBurnt, entry: Entry) -> State:
    shoe = state.shoe
    if fact.left != 0:
        state = changed(state, phase="burning")
    elif state.phase == "burning":
        state = changed(state, phase="result" if state.timer else "waiting")
    burnt, seen = (*shoe.burnt, fact.card), _counted(shoe.seen, [fact.card])
    whole = shoe.whole or not shoe.used
    return _shoe(state, whole=whole, burn_left=fact.left, burnt=burnt, seen=seen)


@_folds
def _burn_ended(state: State, fact: notes.BurnEnded, entry: Entry) -> State:
    burnt = state.shoe.burnt + (None,) * (state.shoe.burn_left or 0)
    state = changed(state, phase="waiting", timer=None)
    return _shoe(state, burn_left=0, burnt=burnt)


@_folds
def _opened(state: State, fact: facts.BettingOpened, entry: Entry) -> State:
    timer = Timer(entry.at.steady_ms + state.rules.betting_ms, fact.closes_at)
    coup = changed(state.coup, took_bets=True)
    return changed(state, phase="betting", coup=coup, timer=timer if fact.seconds else None)


@_folds
def _closed(state: State, fact: facts.BettingClosed, entry: Entry) -> State:
    phase = "waiting" if fact.reason in _REOPENS_AFTER else "closed"
    coup, version = changed(state.coup, closed_by=fact.reason), state.version
    return changed(
        state, phase=phase, timer=None, coup=coup, version=version + (fact.reason != "blind")
    )


@_folds
def _reading(state: State, fact: facts.Reading, entry: Entry) -> State:
    coup = state.coup
    cards = {**coup.cards, fact.slot: coup.cards.get(fact.slot, _EMPTY).with_reading(fact)}
    heard_ms = entry.at.steady_ms if fact.source == "scanner" else coup.heard_ms
    seen_ms = entry.at.steady_ms if fact.source == "camera" else coup.seen_ms
    coup = changed(coup, cards=cards, heard_ms=heard_ms, seen_ms=seen_ms)
    if state.coup.cards:
        return changed(state, coup=coup)
    return changed(state, coup=coup, phase=state.phase if state.begun else "dealing", kept=None)


_EMPTY = Place()


@_folds
def _announced(state: State, fact: facts.CardDealt | facts.CardTurned, entry: Entry) -> State:
    return _place(state, fact.slot, announced=True, public=fact.card)


@_folds
def _turned(state: State, fact: notes.HandTurned, entry: Entry) -> State:
    for slot in fact.slots:
        state = _place(state, slot, turned=True)
    return state


@_folds
def _removed(state: State, fact: facts.CardRemoved, entry: Entry) -> State:
    cards = {slot: place for slot, place in state.coup.cards.items() if slot != fact.slot}
    return _coup(state, cards=cards)


@_folds
def _queued(state: State, fact: notes.Queued, entry: Entry) -> State:
    return _coup(state, queued=fact.cards)


@_folds
def _extra_out(state: State, fact: notes.ExtraOut, entry: Entry) -> State:
    return changed(state, extras=(*state.extras, fact.extra))


@_folds
def _extra_settled(state: State, fact: notes.ExtraSettled, entry: Entry) -> State:
    extra = state.extras[0]
    state = changed(
        state, extras=state.extras[1:], kept=extra if fact.fate == "kept" else state.kept
    )
    return _discarded(state, fact.card or extra.card) if fact.fate == "discarded" else state


@_folds
def _finished(state: State, fact: notes.Finished, entry: Entry) -> State:
    return _coup(state, finished=fact)


@_folds
def _pictured(state: State, fact: facts.Pictured, entry: Entry) -> State:
    return _coup(state, picture=fact.picture) if entry.coup == state.coup.number else state


@_folds
def _handed_over(state: State, fact: facts.HandedOver, entry: Entry) -> State:
    return changed(state, dealer=fact.dealer)


@_folds
def _doubted(state: State, fact: notes.Doubt, entry: Entry) -> State:
    return _coup(state, doubts=(*state.coup.doubts, fact))


@_folds
def _marked(state: State, fact: notes.Marked, entry: Entry) -> State:
    shoe, doubts = state.shoe, state.coup.doubts
    match fact.mark:
        case "awaiting-camera":
            return changed(state, timer=Timer(entry.at.steady_ms + state.rules.camera_wait_ms))
        case "timer-over" if state.phase == "result":
            return changed(state, phase="waiting", timer=None)
        case "timer-over":
            return _coup(changed(state, timer=None), waited=state.begun)
        case "held" | "released":
            return changed(state, phase="held" if fact.mark == "held" else "dealing")
        case "checked":
            return _coup(state, doubts=tuple(one for one in doubts if one.cause.holds != "now"))
        case "vouched":
            return _coup(state, doubts=tuple(one for one in doubts if one.cause.reason != "blind"))
        case "paused" | "resumed":
            return changed(state, paused=fact.mark == "paused")
        case "shoe-cleared":
            return _shoe(state, suspect=False)
        case "acknowledged":
            return changed(state, flags=())
        case "slips-returned":
            state = _coup(state, took_bets=False)
            return changed(state, phase=state.phase if state.begun else "dealing", slips=Slips())
        case "kept-discarded":
            return _discarded(changed(state, kept=None), state.kept.card if state.kept else None)
        case "unburnt":
            counting = shoe.burn_left and (len(shoe.burnt) > 1 or state.rules.burn == "fixed")
            left = (shoe.burn_left or 0) + 1 if counting else None
            seen = _counted(shoe.seen, shoe.burnt[-1:], -1)
            return _shoe(state, burnt=shoe.burnt[:-1], burn_left=left, seen=seen)
        case "uncut":
            return _shoe(state, last_coup=None)


@_folds
def _irregularity(state: State, fact: facts.Irregularity, entry: Entry) -> State:
    if fact.reason in _FLAGGED:
        flags = (*state.flags, notes.Flag(entry.shoe, entry.coup, fact.reason))
        return changed(state, flags=flags[-MOST_FLAGS:])
    return _shoe(state, suspect=True) if fact.reason == "impossible-card" else state


@_folds
def _ended(state: State, fact: Result | Void, entry: Entry) -> State:
    coup, shoe, rules = state.coup, state.shoe, state.rules
    cards = [*[place.value for place in coup.cards.values()], *coup.queued]
    outcomes = shoe.outcomes
    if isinstance(fact, Result):
        outcomes = (*outcomes, (coup.number, fact))[-MOST_OUTCOMES:]
    seen = _counted(shoe.seen, cards)
    return changed(
        state,
        rules=state.next_rules or rules,
        next_rules=None,
        phase="result" if rules.result_ms else "waiting",
        timer=Timer(entry.at.steady_ms + rules.result_ms) if rules.result_ms else None,
        shoe=changed(shoe, dealt=shoe.dealt + len(cards), seen=seen, outcomes=outcomes),
        coup=Coup(coup.number + 1, round_id(state.run, shoe.number, coup.number + 1)),
        last=changed(coup, ending=fact),
        slips=Slips(),
    )


@_folds
def _corrected(state: State, fact: facts.Correction, entry: Entry) -> State:
    flags = [flag for flag in state.flags if (flag.shoe, flag.coup) != (entry.shoe, entry.coup)]
    state = changed(state, flags=tuple(flags))
    if entry.shoe != state.shoe.number:
        return state
    outcomes, seen = dict(state.shoe.outcomes), state.shoe.seen
    old = outcomes.pop(entry.coup, None)
    ending: Result | Void = Void("corrected")
    if not fact.void:
        ending = Result(**{field.name: getattr(fact, field.name) for field in fields(Result)})
        outcomes[entry.coup] = ending
        if old:
            seen = _counted(_counted(seen, fact.player + fact.banker), old.player + old.banker, -1)
    if state.last and state.last.number == entry.coup:
        state = changed(state, last=state.last._replace(ending=ending))
    return _shoe(state, outcomes=tuple(sorted(outcomes.items())), seen=seen)


@_folds
def _slip(state: State, fact: facts.SlipAccepted, entry: Entry) -> State:
    terminals, stakes = dict(state.slips.terminals), Counter(state.slips.stakes)
    seats = dict(terminals.pop(fact.terminal, {}))
    if old := seats.pop(fact.seat, None):
        stakes.subtract(old.bets)
    if fact.bets:
        seats[fact.seat] = fact
        stakes.update(fact.bets)
    if seats:
        terminals[fact.terminal] = seats
    return changed(state, slips=Slips(terminals, +stakes))
