"""A hold ends only when participants.csv says so. Where a mistake could end one, the run stops."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.study.participant import Participant


def check_holds(
    study: Mapping[str, Participant],
    stored: pd.DataFrame | None,
    held: Collection[str] = (),
    leaving: Collection[str] = (),
) -> None:
    """`stored` is the `participants` table as the last run left it; `held` have held photos.

    Those who are `leaving` the study need no `hold` any more.
    """
    before = set(held)
    if stored is not None and len(stored):
        waiting = stored.on_hold.astype(bool) | stored.reviewed_until.notna()
        before.update(stored.participant_id[waiting])
    stated = {name for name, given in study.items() if given.hold_stated}
    if lapsed := sorted(before - stated - set(leaving)):
        raise EgolakeError(
            f"The photos of {', '.join(lapsed)} are on hold, but participants.csv now gives them "
            "neither `hold` nor `reviewed_until`, so nothing was changed. Put back the file, row "
            "or column; to release them, write `no` under `hold`."
        )


def check_holds_have_folders(
    rows: Mapping[str, Mapping[str, Any]], folders: Collection[str]
) -> None:
    """A held participant with no folder, beside a folder with no row, suggests a mistyped id."""
    without_folder = [
        name
        for name, given in rows.items()
        if name not in folders and (given.get("hold") or "reviewed_until" in given)
    ]
    if without_folder and (unlisted := [name for name in folders if name not in rows]):
        raise EgolakeError(
            f"participants.csv holds {without_folder[0]!r}, who has no folder, while the folder "
            f"{unlisted[0]!r} has no row. Correct the id, or give every folder a row."
        )
