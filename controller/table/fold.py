"""How each fact changes the state. Nothing is decided here, so old journals fold as they did."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

from controller.game.cards import Card
from controller.game.tableau import Slot
from controller.table import facts
from controller.table.entries import Entry, round_id
from controller.table.facts import Flag, Result, Void
from controller.table.state import Coup, Dealt, Shoe, Slips, State, Timer, changed

# A shoe holds at most 104 coups. These bound a shoe that nobody ever changes.
MOST_OUTCOMES = 208
MOST_FLAGS = 20
WIRE_SPEED_MS = 25  # no hand draws two cards in this time

_REOPENS_AFTER = ("burn", "paused", "disk", "studio")
_FOR_A_SUPERVISOR = ("unfinished-coup", "missed-coup", "result-disputed", "journal-tail-lost")
_FOLDS: dict[type[facts.Fact], Callable[[State, Any, Entry], State]] = {}


def evolve(state: State, entry: Entry) -> State:
    fact = entry.fact
    if isinstance(fact, facts.SlipRefused | facts.Declined):
        return state
    state = _FOLDS[type(fact)](state, fact, entry)
    if entry.number is None:
        return changed(state, version=state.version + 1)
    if fact.kind == "ledger":
        return changed(state, ledger=entry.number)
    return changed(state, seq=entry.number, version=state.version + 1)


def _folds(fold: Callable[[State, Any, Entry], State]) -> Callable[[State, Any, Entry], State]:
    wanted = fold.__annotations__["fact"]
    _FOLDS.update(dict.fromkeys(getattr(wanted, "__args__", [wanted]), fold))
    return fold


def _coup(state: State, **changes: Any) -> State:
    return changed(state, coup=changed(state.coup, **changes))


def _shoe(state: State, **changes: Any) -> State:
    return state._replace(shoe=state.shoe._replace(**changes))


def _card(state: State, slot: Slot, **changes: Any) -> State:
    cards = state.coup.cards
    return _coup(state, cards={**cards, slot: changed(cards[slot], **changes)})


def _counted(seen: Mapping[Card, int], cards: Iterable[Card | None]) -> dict[Card, int]:
    counts = dict(seen)
    for card in cards:
        if card:
            counts[card] = counts.get(card, 0) + 1
    return counts


@_folds
def _carried(state: State, fact: facts.Carried, entry: Entry) -> State:
    return State(
        rules=fact.rules,
        procedure=fact.procedure,
        table=fact.table,
        run=fact.run,
        coup=Coup(1, round_id(fact.run, fact.shoe, 1)),
        seq=fact.seq,
        ledger=fact.ledger,
        shoe=Shoe(fact.shoe, fact.whole),
        sight=fact.sight,
        dealer=fact.dealer,
        paused=fact.paused,
        flags=fact.flags,
    )


@_folds
def _configured(state: State, fact: facts.Configured, entry: Entry) -> State:
    state = state._replace(procedure=fact.procedure, table=fact.table, run=fact.run)
    state = _coup(state, round=state.coup.round or round_id(fact.run, entry.shoe, entry.coup))
    state = state._replace(next_rules=None)
    # The steady clock may have started again, so nothing timed by it survives.
    if state.coup.heard_ms is not None:
        state = _coup(state, heard_ms=entry.at.steady_ms)
    if state.last:
        state = state._replace(last=state.last._replace(heard_ms=None))
    return state._replace(
        rules=fact.rules, timer=None, swipe=None, repeat_ms=None, bunched_ms=None, woke_ms=None
    )


@_folds
def _rules_queued(state: State, fact: facts.RulesQueued, entry: Entry) -> State:
    return state._replace(next_rules=fact.rules)


@_folds
def _sight(state: State, fact: facts.SightChanged, entry: Entry) -> State:
    coup = state.coup
    link_lost = bool(coup.cards) and (coup.link_lost or not fact.sight.link_up)
    woke = fact.sight.link_up and not state.sight.link_up and state.has_dealt
    woke_ms = entry.at.steady_ms if woke else state.woke_ms
    return _coup(state, link_lost=link_lost)._replace(sight=fact.sight, woke_ms=woke_ms)


@_folds
def _shoe_started(state: State, fact: facts.ShoeStarted, entry: Entry) -> State:
    fixed = fact.burning and state.rules.burn == "fixed" and state.rules.scanner != "shoe"
    return _shoe(state, burning=fact.burning, burn_left=state.rules.burn_cards if fixed else None)


@_folds
def _shoe_ended(state: State, fact: facts.ShoeEnded, entry: Entry) -> State:
    return _shoe(state, ended=True, burning=False)


@_folds
def _cut_card(state: State, fact: facts.CutCardOut, entry: Entry) -> State:
    return _shoe(state, last_coup=fact.last_coup)


@_folds
def _burnt(state: State, fact: facts.CardBurnt, entry: Entry) -> State:
    shoe = state.shoe
    return _shoe(
        state,
        whole=shoe.whole or not shoe.used,
        burning=fact.left != 0,
        burn_left=fact.left,
        burnt=shoe.burnt + 1,
        seen=_counted(shoe.seen, [fact.card]),
    )


@_folds
def _burn_ended(state: State, fact: facts.BurnEnded, entry: Entry) -> State:
    shoe = state.shoe
    return _shoe(state, burning=False, burn_left=0, burnt=shoe.burnt + (shoe.burn_left or 0))


@_folds
def _opened(state: State, fact: facts.BettingOpened, entry: Entry) -> State:
    due_ms = entry.at.steady_ms + state.rules.betting_ms
    reported = state.coup.reported - {("blind", None)}
    state = _coup(state, betting="open", closed_by="", closes_at=fact.closes_at, reported=reported)
    return state._replace(timer=Timer("betting", due_ms) if fact.seconds else None)


@_folds
def _closed(state: State, fact: facts.BettingClosed, entry: Entry) -> State:
    betting = "due" if fact.reason in _REOPENS_AFTER else "closed"
    return _coup(state, betting=betting, closed_by=fact.reason, closes_at=None)._replace(timer=None)


@_folds
def _reading(state: State, fact: facts.Reading, entry: Entry) -> State:
    coup = state.coup
    dealt = coup.cards.get(fact.slot) or Dealt()
    if fact.source == "dealer":
        dealt = changed(dealt, keyed=fact.card)
    elif fact.how == "draw":
        dealt = changed(dealt, scanner=fact.card or dealt.scanner, drawn=True)
    elif fact.how == "show":
        dealt = changed(dealt, scanner=fact.card or dealt.scanner, shown=True)
    elif fact.how == "down":
        dealt = changed(dealt, sighted="down")
    else:
        dealt = changed(dealt, sighted="up", camera=fact.card, guesses=fact.guesses, turned=True)
    heard_ms = entry.at.steady_ms if fact.source == "scanner" else coup.heard_ms
    coup = changed(coup, cards={**coup.cards, fact.slot: dealt}, heard_ms=heard_ms, committed=True)
    return changed(state, coup=coup, trailing=False, kept=state.kept if state.coup.cards else None)


@_folds
def _announced(state: State, fact: facts.CardDealt | facts.CardTurned, entry: Entry) -> State:
    return _card(state, fact.slot, announced=True, public=fact.card)


@_folds
def _turned(state: State, fact: facts.HandTurned, entry: Entry) -> State:
    for slot in fact.slots:
        state = _card(state, slot, turned=True)
    return state


@_folds
def _removed(state: State, fact: facts.CardRemoved, entry: Entry) -> State:
    cards = {slot: dealt for slot, dealt in state.coup.cards.items() if slot != fact.slot}
    return _coup(state, cards=cards)


@_folds
def _queued(state: State, fact: facts.Queued, entry: Entry) -> State:
    return _coup(state, queued=fact.cards)


@_folds
def _swiped(state: State, fact: facts.Swiped, entry: Entry) -> State:
    now_ms = entry.at.steady_ms
    bunched = state.swipe is not None and now_ms - state.swipe[1] < WIRE_SPEED_MS
    return state._replace(
        swipe=(fact.card, now_ms), bunched_ms=now_ms if bunched else state.bunched_ms
    )


@_folds
def _extra_out(state: State, fact: facts.ExtraOut, entry: Entry) -> State:
    return state._replace(extras=(*state.extras, fact.extra))


@_folds
def _extra_settled(state: State, fact: facts.ExtraSettled, entry: Entry) -> State:
    extra, shoe = state.extras[0], state.shoe
    state = state._replace(extras=state.extras[1:])
    if fact.fate == "discarded":
        seen = _counted(shoe.seen, [fact.card or extra.card])
        return _shoe(state, discarded=shoe.discarded + 1, seen=seen)
    return state._replace(kept=extra) if fact.fate == "kept" else state


@_folds
def _frames_lost(state: State, fact: facts.FramesLost, entry: Entry) -> State:
    coup = state.coup
    if coup.heard_ms is None:
        return _coup(state, lost_before=coup.lost_before + fact.count)
    showing = any(dealt.shown for dealt in coup.cards.values())
    return _coup(state, lost=coup.lost + fact.count, burst_broken=showing)


@_folds
def _shoe_finished(state: State, fact: facts.ShoeFinished, entry: Entry) -> State:
    return _coup(state, final=True, verdict=fact.verdict)


@_folds
def _errors(state: State, fact: facts.ErrorsStanding, entry: Entry) -> State:
    return _coup(state, erred=bool(state.coup.cards))._replace(errors=fact.codes)


@_folds
def _pictured(state: State, fact: facts.Pictured, entry: Entry) -> State:
    return _coup(state, picture=fact.picture) if entry.coup == state.coup.number else state


@_folds
def _handed_over(state: State, fact: facts.HandedOver, entry: Entry) -> State:
    return state._replace(dealer=fact.dealer)


@_folds
def _marked(state: State, fact: facts.Marked, entry: Entry) -> State:
    match fact.mark:
        case "awaiting-camera":
            due_ms = entry.at.steady_ms + state.rules.camera_wait_ms
            return state._replace(timer=Timer("camera", due_ms))
        case "timer-over":
            return _coup(state, waited=bool(state.coup.cards))._replace(timer=None)
        case "swept" | "unswept":
            return _coup(state, swept=fact.mark == "swept")
        case "in-step":
            return state._replace(trailing=False)
        case "edited":
            return _coup(state, edited=True)
        case "checked":
            return _coup(state, edited=True, doubts=())
        case "paused" | "resumed":
            return state._replace(paused=fact.mark == "paused")
        case "shoe-cleared":
            return _shoe(state, suspect=False)
        case "acknowledged":
            return state._replace(flags=())
        case "slips-returned":
            return _coup(state, committed=True)._replace(slips=Slips())
        case "kept-discarded":
            seen = _counted(state.shoe.seen, [state.kept.card if state.kept else None])
            return _shoe(state, discarded=state.shoe.discarded + 1, seen=seen)._replace(kept=None)
        case "stalled":
            return state._replace(woke_ms=entry.at.steady_ms)
        case "vouched":
            return _coup(state, doubts=tuple(d for d in state.coup.doubts if d.reason != "blind"))


@_folds
def _irregularity(state: State, fact: facts.Irregularity, entry: Entry) -> State:
    if fact.reason == "impossible-card":
        state = _shoe(state, suspect=True)
    elif fact.reason == "double-read":
        state = state._replace(repeat_ms=entry.at.steady_ms)
    if fact.reason in _FOR_A_SUPERVISOR:
        flags = (*state.flags, Flag(entry.shoe, entry.coup, fact.reason))
        state = state._replace(flags=flags[-MOST_FLAGS:])
    if entry.coup != state.coup.number:
        return state
    coup = state.coup
    # A missing value needs no person if the camera can supply it.
    if fact.held and fact.reason != "unreadable-card":
        others = [doubt for doubt in coup.doubts if doubt.reason != fact.reason]
        coup = coup._replace(doubts=(*others, fact))
    return state._replace(coup=coup._replace(reported=coup.reported | {(fact.reason, fact.slot)}))


@_folds
def _ended(state: State, fact: Result | Void, entry: Entry) -> State:
    coup, shoe, rules = state.coup, state.shoe, state.rules
    cards = [*(dealt.value for dealt in coup.cards.values()), *coup.queued]
    if isinstance(fact, Result):
        shoe = shoe._replace(outcomes=(*shoe.outcomes, (coup.number, fact))[-MOST_OUTCOMES:])
    stale = rules.camera and bool(coup.cards) and not coup.swept
    return state._replace(
        shoe=shoe._replace(dealt=shoe.dealt + len(cards), seen=_counted(shoe.seen, cards)),
        coup=Coup(coup.number + 1, round_id(state.run, shoe.number, coup.number + 1)),
        rules=state.next_rules or rules,
        next_rules=None,
        last=coup._replace(ending=fact),
        slips=Slips(),
        timer=Timer("result", entry.at.steady_ms + rules.result_ms) if rules.result_ms else None,
        sight=replace(state.sight, felt_stale=True) if stale else state.sight,
        trailing=rules.scanner == "shoe" and bool(coup.cards) and not coup.final,
    )


@_folds
def _corrected(state: State, fact: facts.Correction, entry: Entry) -> State:
    flags = [flag for flag in state.flags if (flag.shoe, flag.coup) != (entry.shoe, entry.coup)]
    state = state._replace(flags=tuple(flags))
    if entry.shoe != state.shoe.number:
        return state
    outcomes, seen = dict(state.shoe.outcomes), Counter(state.shoe.seen)
    old = outcomes.pop(entry.coup, None)
    ending: Result | Void = Void("corrected")
    if not fact.void:
        ending = Result(**{field.name: getattr(fact, field.name) for field in fields(Result)})
        outcomes[entry.coup] = ending
        if old:
            seen = seen + Counter(fact.player + fact.banker) - Counter(old.player + old.banker)
    if state.last and state.last.number == entry.coup:
        state = state._replace(last=state.last._replace(ending=ending))
    return _shoe(state, outcomes=tuple(sorted(outcomes.items())), seen=dict(seen))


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
    return state._replace(slips=Slips(terminals, +stakes))


@_folds
def _settled(state: State, fact: facts.Settlement, entry: Entry) -> State:
    return state
