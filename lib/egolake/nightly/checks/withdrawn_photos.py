"""Records which photos are a withdrawing participant's, so that no run analyses them again."""

import logging
from collections.abc import Collection

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.core.words import counted
from egolake.lake.removed_photos import RemovedPhotos
from egolake.lake.store import Lake
from egolake.nightly.checks import ownership
from egolake.nightly.running.table_files import TableFiles

_SET_ASIDE = ("excluded", "outside_study", "rejected")

log = logging.getLogger(__name__)


def remember_photos(lake: Lake, names: Collection[str]) -> None:
    """Raises, and records nothing, if the photos may belong to a participant who stays."""
    photos, removed = _own_photos(lake, names), RemovedPhotos(lake.root)
    for name in names:
        if earlier := removed.recognise(photos[name].index).keys() - names - lake.withdrawn():
            raise EgolakeError(
                f"{name} has the photos that {min(earlier)} had, whose entries would remain, "
                "so nothing was erased. If they are one person, name both."
            )
    for name in names:
        if len(photos[name]):
            removed.remember(name, photos[name].index)


def _own_photos(lake: Lake, names: Collection[str]) -> dict[str, pd.Series]:
    """Stops if someone who stays has them too, since it is then unclear whose they are."""
    photos, aside, withdrawn = {}, {}, lake.withdrawn()
    for name in names:
        files = lake.read("files", name, ownership.COLUMNS)
        photos[name] = ownership.pictures(files, (*ownership.IN_USE, *_SET_ASIDE))
        aside[name] = photos[name].index.difference(ownership.pictures(files).index)
        try:
            if name not in withdrawn:
                unread = ownership.unread_pictures(lake.photos_root, name, files.path)
                photos[name] = unread.combine_first(photos[name]) if len(unread) else photos[name]
        except EgolakeError as error:
            log.warning(f"Photos of {name} that no run has seen will not be recognised. {error}")
    keys = {name: ownership.keys_of(own) for name, own in photos.items()}
    stored = TableFiles(lake).of("files")
    for name, others in ownership.shared_with_others(lake, stored, keys).items():
        for other in others.keys() - set(names):
            shared = ownership.with_keys(photos[name], others[other])
            if len(unclear := shared.drop(aside[name], errors="ignore")):
                which = f"{counted(len(unclear), 'photo')} in common, such as {unclear.iloc[0]}"
                raise _unclear_owner(name, other, which)
            photos[name] = photos[name].drop(shared.index)
    for other, receipts in lake.receipts.load().items():
        for name in set(names).intersection(receipts.shares_photos_with) - withdrawn:
            if other not in names:
                raise _unclear_owner(name, other, "photos in common")
    return photos


def _unclear_owner(name: str, other: str, shared: str) -> EgolakeError:
    return EgolakeError(
        f"{name} and {other} have {shared}, so nothing was erased. If they are one person, name "
        "both; if not, remove the copies that are in the wrong folder and `egolake run`."
    )
