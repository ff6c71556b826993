"""The routes by which people act: signing in, the remedies, and corrections."""

import asyncio
from collections.abc import Iterable
from typing import Annotated, Any, cast, get_args

from aiohttp import web
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from controller.config.display import Name, StaffMember, is_loopback
from controller.game.tableau import Slot
from controller.table.inputs import Action, ActionName, Correct
from controller.web.common.guard import Refused
from controller.web.console.feed import Feed
from controller.web.console.server import Ask
from controller.web.console.staff import Staff
from firmware_protocol.names import parse_card

ANSWER_SECONDS = 10
NAMES = (*get_args(ActionName), "correct")
NOBODY = "console"  # the author where no staff is configured


def _card(text: str) -> str:
    card = parse_card(text)
    if card is None:
        raise ValueError("name a card by rank and suit, such as TH")
    return card


Card = Annotated[str, AfterValidator(_card)]
Number = Annotated[int, Field(ge=0, lt=2**53)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Credentials(Body):
    name: Name
    pin: Annotated[str, Field(max_length=64)]


class Meant(Body):
    shoe: Number
    coup: Number
    why: Annotated[str, Field(max_length=500)] = ""
    supervisor: Credentials | None = None  # one who stands by, for this action alone


class ActionBody(Meant):
    version: Number | None = None
    slot: Slot | None = None
    card: Card | None = None
    dealer: Name | None = None
    label: Annotated[str, StringConstraints(strip_whitespace=True, max_length=64)] = ""


class CorrectBody(Meant):
    # Required, so that a body that forgets its cards does not void the coup.
    player: tuple[Card, ...]
    banker: tuple[Card, ...]
    revision: Number | None = None


class Actions:
    def __init__(self, feed: Feed, ask: Ask) -> None:
        self.staff = Staff()
        self._feed, self._ask = feed, ask
        # Browsers share cookies between the ports of a host, and so between its tables.
        self._cookie = f"tableside-{feed.display.port}"

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/session", self._session),
            web.post("/api/session", self._sign_in),
            web.delete("/api/session", self._sign_out),
            web.post("/api/actions/{name}", self._act),
        ]

    def appoint(self, members: Iterable[StaffMember]) -> None:
        """A dealer who is taken off the staff is signed out, so later coups are not theirs."""
        before = self.staff.members
        self.staff.appoint(members)
        if self._feed.shown.public.get("dealer") in before.keys() - self.staff.members.keys():
            self._ask(Action("handover", NOBODY, supervisor=False, dealer=""))

    def member(self, request: web.Request) -> StaffMember | None:
        """Who asks: `None` where no staff is configured."""
        member = self.staff.signed_in(self._token(request))
        if self.staff.members and member is None:
            raise Refused("sign-in", "sign in first")
        return member

    def _token(self, request: web.Request) -> str:
        return request.cookies.get(self._cookie, "")

    async def _session(self, request: web.Request) -> web.Response:
        return _who(self.staff.signed_in(self._token(request)))

    async def _sign_in(self, request: web.Request) -> web.Response:
        member = await self._prove(request, Credentials.model_validate_json(await request.read()))
        self.staff.sign_out(self._token(request))
        response, token = _who(member), self.staff.sign_in(member)
        response.set_cookie(self._cookie, token, httponly=True, samesite="Strict")
        return response

    async def _sign_out(self, request: web.Request) -> web.Response:
        member = self.staff.signed_in(self._token(request))
        self.staff.sign_out(self._token(request))
        if member and member.name == self._feed.shown.public["dealer"]:
            await self._put(Action("handover", member.name, supervisor=False, dealer=""))
        return _who(None)

    async def _prove(self, request: web.Request, given: Credentials) -> StaffMember:
        local = is_loopback(request.remote) and is_loopback(request.url.host)
        return await self.staff.prove(given.name, given.pin, local=local)

    async def _act(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        if name not in NAMES:
            raise Refused("unknown", f"there is no such action; there are {', '.join(NAMES)}")
        if self._feed.display.read_only:
            raise Refused("read-only", "these pages are set read-only")
        member = self.member(request)
        body = (CorrectBody if name == "correct" else ActionBody).model_validate_json(
            await request.read()
        )
        if body.supervisor:
            member = await self._prove(request, body.supervisor)
        fields: dict[str, Any] = body.model_dump(exclude={"supervisor"}) | {
            "by": member.name if member else NOBODY,
            "supervisor": member is None or member.role == "supervisor",
        }
        if name == "handover":
            self._check_dealer(fields["dealer"] or (member and member.name))
        await self._put(
            Correct(**fields) if name == "correct" else Action(cast(ActionName, name), **fields)
        )
        return web.json_response({"reason": "done"})

    def _check_dealer(self, name: object) -> None:
        if not name:
            raise Refused("invalid", "dealer: name the new dealer")
        if self.staff.members and name not in self.staff.members:
            raise Refused("invalid", "dealer: nobody of that name is on the staff")

    async def _put(self, action: Action | Correct) -> None:
        answer = asyncio.wrap_future(self._ask(action))
        try:
            declined = await asyncio.wait_for(answer, ANSWER_SECONDS)
        except TimeoutError:
            raise Refused("unavailable", "the table has not answered, and may yet act") from None
        if declined:
            raise Refused(declined.reason, declined.detail)


def _who(member: StaffMember | None) -> web.Response:
    return web.json_response({"name": member and member.name, "role": member and member.role})
