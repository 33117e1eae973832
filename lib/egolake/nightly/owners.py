"""Whose photos they are. A photo belongs to one participant, whatever folder it turns up in."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from egolake.lake.store import Lake
from egolake.study.cameras.listing import list_files
from egolake.study.cameras.opening import read_headers
from egolake.study.cameras.roles import Role, role_of

COLUMNS = ["path", "video_seconds", "status", "content_id"]
IN_USE = ("accepted", "held")
OWN = (*IN_USE, "excluded")
# A covered lens can give the same bytes again and again, in anybody's camera.
_MOST_REPEATS = 2


def pictures(files: pd.DataFrame, statuses: tuple[str, ...] = IN_USE) -> pd.Series:
    """A path for each picture that tells whose it is, by its content id."""
    files = files[files.status.isin(statuses) & files.content_id.notna()].drop_duplicates("path")
    repeats = files.content_id.map(files.content_id.value_counts())
    return (
        files[repeats <= _MOST_REPEATS].drop_duplicates("content_id").set_index("content_id").path
    )


def unread_pictures(photos_root: str, participant_id: str, read: Iterable[str]) -> pd.Series:
    """The same for the folder's files, but for those whose paths have been `read`."""
    known = set(read)
    new = [
        file
        for file in list_files(photos_root, participant_id)
        if file.path not in known and role_of(file.path) in (Role.PICTURE, Role.VIDEO)
    ]
    headers = read_headers(photos_root, new, {})
    rows = [(path, None, "accepted", header.content_id) for path, header in headers.items()]
    return pictures(pd.DataFrame(rows, columns=COLUMNS))


def shared_with_others(lake: Lake, own: Mapping[str, np.ndarray]) -> dict[str, dict[str, set[int]]]:
    """For each of these participants, the keys of theirs that others have too, by who that is."""
    keys = dict(own)
    for participant_id, read in lake.readers("files", COLUMNS).items():
        if participant_id not in keys:
            keys[participant_id] = keys_of(pictures(read()))
    everyone = np.sort(np.concatenate(list(keys.values())))
    repeated = everyone[1:][everyone[1:] == everyone[:-1]]
    holders = defaultdict(list)
    if len(repeated):
        for participant_id, theirs in keys.items():
            nearest = repeated[np.searchsorted(repeated, theirs).clip(max=len(repeated) - 1)]
            for key in theirs[nearest == theirs].tolist():
                holders[key].append(participant_id)
    found: dict[str, dict[str, set[int]]] = {}
    for key, names in holders.items():
        for name in filter(own.__contains__, names):
            # One other is enough to name, however many copies there are.
            other = next((each for each in names if each not in own), names[names[0] == name])
            found.setdefault(name, {}).setdefault(other, set()).add(key)
    return found


def keys_of(photos: pd.Series) -> np.ndarray:
    """Eight bytes a photo, so that a whole study's fit in memory."""
    return pd.util.hash_array(photos.index.to_numpy(object), categorize=False)


def among(photos: pd.Series, keys: set[int]) -> pd.Series:
    return photos[np.isin(keys_of(photos), np.array(list(keys), np.uint64))]
