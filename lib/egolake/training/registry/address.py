"""Ties a lake to one registry, since another's champions would change the study's results."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.lake.state import is_lake, read_state
from egolake.training.registry.local import LocalStore

TO_CHANGE = "`egolake run --change-registry` rescores the study with other champions."


class Address(BaseModel):
    """Where a lake's registry is, as stored in its lake.json."""

    uri: str
    """Empty for the lake's own folder."""
    name: str
    has_secrets: bool = False
    """Whether `uri` was given with a password or options, which are not kept."""

    @classmethod
    def of(cls, lake_root: UPath, uri: str, name: str) -> "Address":
        if database := sqlite_file(uri):
            is_own = database == LocalStore(Path(lake_root.path)).database
            return cls(uri="" if is_own else f"sqlite:///{database}", name=name)
        parts = urlsplit(uri := uri.rstrip("/"))
        plain = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="")
        if plain == parts:
            return cls(uri=uri, name=name)
        return cls(uri=plain.geturl(), name=name, has_secrets=True)

    def __str__(self) -> str:
        return self.uri or "the lake's mlflow folder"


def given_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI", "")


def lake_uri(lake_root: UPath, name: str) -> str:
    """MLFLOW_TRACKING_URI or, where it is not set, the address that the lake remembers."""
    uri = given_uri()
    if not (is_lake(lake_root) and (stored := read_state(lake_root).registry)):
        return uri
    known = Address(**stored)
    if name != known.name:
        raise EgolakeError(
            f"This lake's models are registered as {known.name}, not {name}; change "
            f"training.registry_name back. {TO_CHANGE}"
        )
    if not uri and known.has_secrets:
        raise EgolakeError(
            f"This lake's models are in {known}; set MLFLOW_TRACKING_URI to it, with its password "
            "and options."
        )
    if uri and (given := Address.of(lake_root, uri, name)).uri != known.uri:
        raise EgolakeError(
            f"This lake's models are in {known}, but MLFLOW_TRACKING_URI names {given}; unset or "
            f"correct it. {TO_CHANGE}"
        )
    return uri or known.uri


def sqlite_file(uri: str) -> Path | None:
    """The file of a SQLite address, which may end in options such as `?timeout=30`."""
    if not uri.startswith("sqlite:///"):
        return None
    return Path(uri.removeprefix("sqlite:///").partition("?")[0]).resolve()
