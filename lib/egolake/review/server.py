"""Serves review to this machine alone."""

import logging
import secrets
from collections.abc import Callable
from typing import Any

import waitress
from flask import Flask

from egolake.core.errors import EgolakeError
from egolake.review.private_app import MAX_REQUEST_BYTES


def listen(make_app: Callable[[str], Flask], port: int = 0) -> tuple[Any, str]:
    """A server that is ready to `run`, and its link. `make_app` is given the link's token."""
    token = secrets.token_urlsafe(24)
    # A page of thumbnails always makes requests wait, which is nothing to warn of.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(
            make_app(token),
            host="127.0.0.1",
            port=port,
            max_request_body_size=MAX_REQUEST_BYTES,
            # Beyond this waitress would keep a response in a temporary file.
            outbuf_overflow=2**30,
        )
    except OSError as error:
        raise EgolakeError(f"Cannot listen on port {port}: {error.strerror}.") from None
    return server, f"http://127.0.0.1:{server.effective_port}/{token}/"
