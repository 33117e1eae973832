"""The web application that coders' and participants' pages are both built on."""

import inspect
import logging
import secrets
import threading
from collections.abc import Callable
from functools import cache
from html import escape
from typing import Any, TypeVar

from flask import Flask, Response, request
from pydantic import ConfigDict, ValidationError, validate_call
from werkzeug.exceptions import BadRequest, Forbidden, HTTPException

from egolake.core.errors import EgolakeError

Result = TypeVar("Result")

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
MAX_REQUEST_BYTES = 2**20


class PrivateApp(Flask):
    """A Flask application whose every address starts with a secret token."""

    def __init__(self, token: str) -> None:
        # The token is in the path since a cookie would also go to other users' ports on this host.
        super().__init__(__name__, static_url_path=f"/{token}/static")
        self.config.update(
            TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES
        )
        self._token, self._write_lock = token, threading.Lock()
        self._replies: dict[str, Any] = {}
        self.before_request(self._require_token)
        self.after_request(_with_headers)
        self.register_error_handler(Exception, _error_reply)

    def add_query(self, path: str, view: Callable[[], Any], method: str = "GET") -> None:
        self.add_url_rule(
            f"/{self._token}/{path}", f"{method} {path}", lambda **_: view(), methods=[method]
        )

    def add_change(self, path: str, view: Callable[[], Any]) -> None:
        """A POST that writes to the lake. Changes run one at a time.

        A page that got no reply repeats its request with the same idempotency key, and is sent
        the first reply again.
        """

        def once() -> Any:
            key = request.headers.get("Idempotency-Key") or secrets.token_hex()
            with self._write_lock:
                if key not in self._replies:
                    try:
                        self._replies[key] = view()
                    except Exception as error:
                        self._replies[key] = _error_reply(error)
                return self._replies[key]

        self.add_query(path, once, "POST")

    def _require_token(self) -> None:
        given = request.path.split("/")[1]
        if not secrets.compare_digest(given.encode(), self._token.encode()):
            raise Forbidden(
                "This link is out of date. Open the one that egolake review last printed."
            )


def call(function: Callable[..., Result], *given: object) -> Result:
    """Calls the function with the given arguments, and takes the others from the request.

    They come from its query string, JSON body and path, and must fit their type annotations.
    """
    body = request.get_json() if request.method == "POST" else {}
    if not isinstance(body, dict):
        raise BadRequest("The request's body must be a JSON object.")
    sent = request.args.to_dict() | body | (request.view_args or {})
    names = list(inspect.signature(function).parameters)[len(given) :]
    return _validated(function)(*given, **{name: sent[name] for name in names if name in sent})


_validated = cache(validate_call(config=ConfigDict(arbitrary_types_allowed=True)))


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _error_reply(error: Exception) -> tuple[dict | str, int]:
    if isinstance(error, HTTPException):
        sentence, status = error.description or error.name, error.code or 400
    elif isinstance(error, ValidationError):
        first = error.errors()[0]
        sentence, status = f"{'.'.join(map(str, first['loc']))}: {first['msg']}.", 400
    elif isinstance(error, EgolakeError):
        sentence, status = str(error), 409
    else:
        # Flask's own log line would hold the address, and so the token.
        logging.getLogger(__name__).error("A request failed", exc_info=error)
        sentence, status = "egolake review failed; its terminal has the details.", 500
    if "text/html" in request.accept_mimetypes.values():
        return f"<!doctype html><title>egolake review</title><p>{escape(sentence)}", status
    return {"error": sentence}, status
