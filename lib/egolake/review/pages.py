"""What a page of review is made of. To add one, make a `Page` and list it in `app.PAGES`."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import TypeVar

from flask import Blueprint, current_app, request
from pydantic import BaseModel

from egolake.lake.store import Lake
from egolake.review import history
from egolake.review.wearer import CodingSession, Wearer, Wearers

Query = TypeVar("Query", bound=BaseModel)


class Change(BaseModel):
    """A request that changes the lake. Its fields come from the query and the JSON body."""

    def store(self, wearer: Wearer) -> str:
        """Stores one entry and returns its id, which is empty if there was nothing to store."""
        raise NotImplementedError

    def message(self, wearer: Wearer, entry_id: str) -> str:
        """What the coder is told. It is made from the stored rows, and not from the request."""
        if not entry_id:
            return "Nothing to change."
        return f"Saved: {history.find(wearer, entry_id)}"


@dataclass
class Review:
    """What all the pages of one server share."""

    lake: Lake
    session: CodingSession
    wearers: Wearers
    write_lock: threading.Lock = field(default_factory=threading.Lock)
    replies: dict[str, dict[str, str]] = field(default_factory=dict)
    """By idempotency key, so that a page that got no reply can ask again."""


class Page(Blueprint):
    """Serves `static/NAME.html` at `NAME`. Its requests are added with `get` and `change`."""

    def __init__(
        self, name: str, link: str | None = None, path: str | None = None, shows_models: bool = True
    ) -> None:
        """`link` is its text in every page's header. A page that `shows_models` is refused to a
        blind coder."""
        super().__init__(name, __name__)
        self.link, self.shows_models = link, shows_models
        self.path = name if path is None else path
        self.add_url_rule(
            f"/{self.path}", "html", lambda: current_app.send_static_file(f"{name}.html")
        )

    def change(self, name: str) -> Callable[[type[Change]], type[Change]]:
        """A class decorator: a POST to `api/NAME` stores that change."""

        def register(kind: type[Change]) -> type[Change]:
            self.add_url_rule(
                f"/api/{name}", f"post_{name}", lambda: _store(kind), methods=["POST"]
            )
            return kind

        return register


class WearerQuery(BaseModel):
    """Whom a request is about, and perhaps which day."""

    participant: str
    day: date | None = None


def review() -> Review:
    return current_app.extensions["review"]


def query(kind: type[Query]) -> Query:
    """The request's query string, validated."""
    return kind.model_validate(request.args.to_dict())


def wearer() -> Wearer:
    """The request's participant, as a blind coder sees them if its day is in the sample."""
    asked = query(WearerQuery)
    return review().wearers.get(asked.participant, asked.day)


def _store(kind: type[Change]) -> dict[str, str]:
    key, shared = request.headers.get("Idempotency-Key") or secrets.token_hex(), review()
    with shared.write_lock:
        if key not in shared.replies:
            change = kind.model_validate(request.args.to_dict() | request.get_json())
            entry_id = change.store(wearer())
            # Recorded first, so that a failure to describe the entry cannot store it twice.
            shared.replies[key] = {"entry": entry_id, "message": "Saved."}
            shared.replies[key]["message"] = change.message(wearer(), entry_id)
        return shared.replies[key]
