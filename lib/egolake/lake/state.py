"""lake.json: the lake's format, and what it must contain, so that a loss can be noticed."""

from typing import Any

from pydantic import BaseModel
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.lake.storage import names_in, read_json, write_json

FORMAT_VERSION = 3


class State(BaseModel):
    """The content of lake.json."""

    format_version: int
    tables: list[str] = []
    """Every table that was made, so that a lost table is not mistaken for a new one."""
    columns: str = ""
    """A digest of the contracts' columns when the tables were last updated."""
    migrations: list[str] = []
    withdrawals: int = 0
    """The number of withdrawals, so that a lost record is noticed."""
    registry: dict[str, Any] | None = None
    """The address of the model registry that the lake uses."""
    has_models: bool = False
    """Whether that registry has had models, so that its loss is noticed."""
    running: dict[str, str] | None = None
    """The id, start time and settings of the run that is under way, or that was killed."""


def is_lake(root: UPath) -> bool:
    if read_json(root / "lake.json") is not None:
        return True
    if "_delta_log" in names_in(root / "tables" / "participants"):
        raise EgolakeError(f"{root}/lake.json is lost; restore it from a backup.")
    return False


def read_state(root: UPath) -> State:
    if (document := read_json(root / "lake.json")) is None:
        is_lake(root)  # Raises if only the file is lost.
        raise EgolakeError(f"There is no lake at {root}; `egolake run` makes one.")
    if (found := document["format_version"]) > FORMAT_VERSION:
        raise EgolakeError(
            f"The lake {root} has format {found}, and this egolake reads formats up to "
            f"{FORMAT_VERSION}; upgrade egolake."
        )
    return State(**document)


def write_state(root: UPath, state: State) -> None:
    write_json(root / "lake.json", state.model_dump(exclude_none=True))


def update_state(root: UPath, **changes: Any) -> None:
    """The caller holds the lake's lock."""
    write_state(root, read_state(root).model_copy(update=changes))
