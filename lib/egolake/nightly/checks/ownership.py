"""Compares participants' photos by content, since a photo belongs to one participant only."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from egolake.core.locations import is_remote
from egolake.lake.store import Lake
from egolake.nightly.running.table_files import FilesByParticipant
from egolake.study.cameras.listing import list_files
from egolake.study.cameras.opening import read_headers
from egolake.study.cameras.roles import Role, role_of

COLUMNS = ["path", "video_seconds", "status", "content_id"]
IN_USE = ("accepted", "held")
OWN = (*IN_USE, "excluded")
# A covered lens can give the same bytes again and again, in anybody's camera.
_MAX_REPEATS = 2


def pictures(files: pd.DataFrame, statuses: tuple[str, ...] = IN_USE) -> pd.Series:
    """One path for each picture, by content id, without those that are often repeated."""
    files = files[files.status.isin(statuses) & files.content_id.notna()].drop_duplicates("path")
    repeats = files.content_id.map(files.content_id.value_counts())
    return files[repeats <= _MAX_REPEATS].drop_duplicates("content_id").set_index("content_id").path


def unread_pictures(photos_root: str, participant_id: str, read: Iterable[str]) -> pd.Series:
    """The `pictures` in a folder, other than the paths that have been `read` into the lake."""
    known = set(read)
    new = [
        file
        for file in list_files(photos_root, participant_id)
        if file.path not in known and role_of(file.path) in (Role.PICTURE, Role.VIDEO)
    ]
    headers = read_headers(photos_root, new, {})
    rows = [(path, None, "accepted", header.content_id) for path, header in headers.items()]
    return pictures(pd.DataFrame(rows, columns=COLUMNS))


def shared_with_others(
    lake: Lake, stored: FilesByParticipant, own: Mapping[str, np.ndarray]
) -> dict[str, dict[str, set[int]]]:
    """For each participant in `own`, the keys that another has too, by that other's id.

    `own` has each one's `keys_of` their photos. `stored` has everyone's data files of `files`.
    """
    ours = np.sort(np.concatenate([np.empty(0, np.uint64), *own.values()]))
    if not len(ours):
        return {}

    def in_common(name: str) -> np.ndarray:
        # Nearly always there is none, which one unsorted column shows.
        ids = lake.table("files").scan(stored[name], ["content_id"])[0]
        if not len(maybe := _within(_hashed(ids.drop_null().to_numpy()), ours)):
            return maybe
        files = lake.table("files").read(stored[name], COLUMNS)
        return _within(keys_of(pictures(files)), ours)

    others = sorted(stored.keys() - own.keys())
    with ThreadPoolExecutor(8 if is_remote(lake.root) else 1) as pool:
        common = dict(zip(others, pool.map(in_common, others), strict=True))
    repeated = np.sort(np.concatenate([ours[1:][ours[1:] == ours[:-1]], *common.values()]))
    holders = defaultdict(list)
    for name, keys in {**own, **common}.items() if len(repeated) else ():
        for key in _within(keys, repeated).tolist():
            holders[key].append(name)
    found: dict[str, dict[str, set[int]]] = {}
    for key, names in holders.items():
        for name in filter(own.__contains__, names):
            # One other is enough to name, however many copies there are.
            other = next((each for each in names if each not in own), names[names[0] == name])
            found.setdefault(name, {}).setdefault(other, set()).add(key)
    return found


def keys_of(photos: pd.Series) -> np.ndarray:
    """64-bit hashes of the content ids, so that those of a whole study fit in memory."""
    return _hashed(photos.index.to_numpy(object))


def with_keys(photos: pd.Series, keys: set[int]) -> pd.Series:
    return photos[np.isin(keys_of(photos), np.array(list(keys), np.uint64))]


def _hashed(content_ids: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(content_ids, categorize=False)


def _within(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return keys[ordered[np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)] == keys]
