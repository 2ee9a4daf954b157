"""Send an HTTP request that carries a key."""

from http.client import HTTPResponse
from urllib.request import HTTPRedirectHandler, Request, build_opener


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def open_directly(request: Request, seconds: float) -> HTTPResponse:
    """Follow no redirect, which would send the key to a host that the user never named."""
    response: HTTPResponse = build_opener(_NoRedirects).open(request, timeout=seconds)
    return response
