"""What every request must pass, and how a refusal is worded."""

from collections.abc import Collection

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler, Middleware
from pydantic import ValidationError

from controller.config.display import is_loopback

STATUSES = {
    "invalid": 400,
    "sign-in": 401,
    "wrong-pin": 401,
    "foreign": 403,
    "read-only": 403,
    "supervisor": 403,
    "unknown": 404,
    "stale": 409,
    "not-offered": 409,
    "locked": 429,
    "unavailable": 503,
}
# Monitors reach these by any name, and they tell nothing of the game.
PROBES = ("/healthz", "/metrics")
_HERE = "'self' http://127.0.0.1:* http://localhost:*"  # the demo frames pages on other ports
OPEN_POLICY = (
    f"default-src 'self'; img-src 'self' blob: data:; frame-src {_HERE}; "
    "base-uri 'none'; form-action 'none'"
)
# No other site may put our buttons under a visitor's finger.
POLICY = f"{OPEN_POLICY}; frame-ancestors {_HERE}"


class Refused(Exception):
    def __init__(self, reason: str, detail: str, **more: object) -> None:
        self.status = STATUSES[reason]
        self.body = {"reason": reason, "detail": detail, **more}


def guard(names: Collection[str]) -> Middleware:
    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            if request.path not in PROBES:
                _check_sender(request, names)
            return await handler(request)
        except ValidationError as error:
            refused = Refused("invalid", _problems(error))
        except (web.RequestPayloadError, HttpProcessingError):
            refused = Refused("invalid", "body: it is not encoded as its headers say")
        except Refused as error:
            refused = error
        return web.json_response(refused.body, status=refused.status)

    return guarded


def _check_sender(request: web.Request, names: Collection[str]) -> None:
    """Another site's page sends its own Origin or, by rebinding its name to us, its own Host."""
    try:
        host = request.url.host
    except ValueError:
        host = None
    reached = request.get_extra_info("sockname", ("",))[0]
    if not (is_loopback(host) or host == reached or host in names):
        advice = "add it to display.names" if names else "open it as localhost"
        raise Refused("foreign", f"this server does not go by that name; {advice}")
    own = (None, f"http://{request.host}", f"https://{request.host}")
    if request.headers.get("Origin") not in own:
        raise Refused("foreign", "only this server's own pages may ask this")


def _problems(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'body'}: "
        + problem["msg"].removeprefix("Value error, ")
        for problem in error.errors()[:5]
    )


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.setdefault("Content-Security-Policy", POLICY)
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-cache")
