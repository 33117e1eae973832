"""Serves review to this machine alone."""

import logging
import secrets
from typing import Any

import waitress

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.review.app import MAX_REQUEST_BYTES, create_app
from egolake.review.wearer import CodingSession


def listen(lake: Lake, port: int = 0, session: CodingSession | None = None) -> tuple[Any, str]:
    """A server that is ready to `run`, and its link. Port 0 is any free one."""
    token = secrets.token_urlsafe(24)
    # A page of thumbnails always makes requests wait, which is nothing to warn of.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(
            create_app(lake, token, session),
            host="127.0.0.1",
            port=port,
            max_request_body_size=MAX_REQUEST_BYTES,
            # Beyond this waitress would keep a response in a temporary file.
            outbuf_overflow=2**30,
        )
    except OSError as error:
        raise EgolakeError(f"Cannot listen on port {port}: {error.strerror}.") from None
    return server, f"http://127.0.0.1:{server.effective_port}/{token}/"
