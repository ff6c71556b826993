from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener


def fetch(url):
    """The status and the body, whatever the status."""
    try:
        response = build_opener(ProxyHandler({})).open(url, timeout=30)
    except HTTPError as refusal:
        response = refusal
    with response:
        return response.status, response.read()
