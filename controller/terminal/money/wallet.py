"""What the terminal asks of a wallet, and the two wallets: the operator's, and play money."""

import hmac
import json
from collections import OrderedDict
from typing import Annotated, Literal, NamedTuple, Protocol, Self, TypeVar

import aiohttp
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from yarl import URL

from controller.errors import CannotRun

SECRET = "TABLESIDE_WALLET_SECRET"  # the variable that holds it
SIGNATURE = "X-Signature"
CALL_SECONDS = 5
MOST_ANSWER_BYTES = 65_536
PLAY_FLOAT = 100_000  # minor units
PLAY_DEBITS_REMEMBERED = 10_000

Kind = Literal["debit", "credit", "rollback"]


class Transfer(NamedTuple):
    """One movement of money. The wallet applies each `transaction` once."""

    kind: Kind
    player: str | int
    currency: str
    round: str
    transaction: str
    amount: int
    reverses: str | None = None

    def body(self) -> dict[str, object]:
        last = "reverses" if self.kind == "rollback" else "amount"
        names = ("player", "currency", "round", "transaction", last)
        return {name: getattr(self, name) for name in names}


class _Balance(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    balance: int


class Account(_Balance):
    player: (
        Annotated[str, Field(min_length=1, max_length=128)] | Annotated[int, Field(ge=0, lt=2**63)]
    )
    currency: Annotated[str, Field(max_length=16)]


class _NoFunds(BaseModel):
    reason: Literal["funds"]


class NoAnswer(Exception):
    """The outcome is unknown. The message holds nothing that was sent, so it may be logged."""


class Wallet(Protocol):
    async def authenticate(self, token: str) -> Account | None:
        """`None` for a token that is expired or not the wallet's. Raises `NoAnswer`."""

    async def transfer(self, transfer: Transfer) -> int | None:
        """The new balance, or `None` for a debit that lacks funds. Raises `NoAnswer`."""


class HttpWallet:
    """The operator's wallet. Use it in `async with`."""

    def __init__(self, url: str, secret: str) -> None:
        try:
            self.url = URL(url)
        except ValueError:
            self.url = URL()
        if self.url.scheme not in ("http", "https") or not self.url.host or self.url.query_string:
            raise CannotRun("give the wallet's address as https://HOST or https://HOST/PATH")
        if not secret:
            raise CannotRun(f"set {SECRET} to the key that the wallet expects")
        self._secret = secret.encode(errors="surrogateescape")

    async def __aenter__(self) -> Self:
        # Callers bound their own calls, so that no debit queues behind a shoe's credits.
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(CALL_SECONDS, ceil_threshold=2 * CALL_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"Content-Type": "application/json"},
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def authenticate(self, token: str) -> Account | None:
        status, answer = await self.call("authenticate", {"token": token})
        return None if status == 401 else _read(Account, 200, "authenticate", status, answer)

    async def transfer(self, transfer: Transfer) -> int | None:
        status, answer = await self.call(transfer.kind, transfer.body())
        if transfer.kind == "debit" and status == 402:
            _read(_NoFunds, 402, transfer.kind, status, answer)
            return None
        return _read(_Balance, 200, transfer.kind, status, answer).balance

    async def call(self, route: str, fields: dict[str, object]) -> tuple[int, bytes]:
        """The status and the body, whatever they are."""
        body = json.dumps(fields, separators=(",", ":")).encode()
        headers = {SIGNATURE: hmac.digest(self._secret, body, "sha256").hex()}
        answer = b""
        try:
            async with self._session.post(
                self.url / route, data=body, headers=headers, allow_redirects=False
            ) as response:
                async for part in response.content.iter_any():
                    answer += part
                    if len(answer) > MOST_ANSWER_BYTES:
                        raise NoAnswer(f"/{route} answered more than {MOST_ANSWER_BYTES} bytes")
                return response.status, answer
        except TimeoutError:
            raise NoAnswer(f"/{route} did not answer in {CALL_SECONDS} s") from None
        except aiohttp.ClientConnectorError as error:
            raise NoAnswer(str(error)) from None
        except aiohttp.ClientError as error:
            raise NoAnswer(f"/{route} gave no whole answer ({type(error).__name__})") from None


_Model = TypeVar("_Model", bound=BaseModel)


def _read(model: type[_Model], expected: int, route: str, status: int, answer: bytes) -> _Model:
    if status != expected:
        raise NoAnswer(f"/{route} answered with status {status}")
    try:
        return model.model_validate_json(answer)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        field = problem["loc"][0] if problem["loc"] else "its body"
        raise NoAnswer(f"/{route} answered {status}, but {field}: {problem['msg']}") from None


class PlayWallet:
    """One player, whatever the token. It never loses an answer, so it is sent no repeats."""

    def __init__(self) -> None:
        self.balance = PLAY_FLOAT
        self._debits: OrderedDict[str | None, int] = OrderedDict()

    async def authenticate(self, token: str) -> Account:
        return Account(player="play", currency="", balance=self.balance)

    async def transfer(self, transfer: Transfer) -> int | None:
        if transfer.kind == "credit":
            self.balance += transfer.amount
        elif transfer.kind == "rollback":
            self.balance += self._debits.pop(transfer.reverses, 0)
        elif transfer.amount > self.balance:
            return None
        else:
            self.balance -= transfer.amount
            self._debits[transfer.transaction] = transfer.amount
            if len(self._debits) > PLAY_DEBITS_REMEMBERED:
                self._debits.popitem(last=False)
        return self.balance

    def top_up(self, in_play: int) -> None:
        self.balance = max(self.balance, PLAY_FLOAT - in_play)
