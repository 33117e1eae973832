"""Paths under the photo folder: their parts, their cards, and the file that a typed path means."""

import bisect
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

import numpy as np
import pandas as pd

from egolake.study.cameras.roles import Role, role_of

_CAMERAS_FOLDER = re.compile(r"dcim|data|meta|\d{3}\w{5}|camera\d\d|h\d\d|m\d{4}|[-\d_.]+", re.I)


class PathIndex:
    """An index of one participant's paths, by file or folder name."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = sorted(set(paths))
        folders = {path.rpartition("/")[0] for path in self._paths}
        self._by_name = defaultdict(list)
        for path in {*self._paths, *(above for folder in folders for above in prefixes(folder))}:
            key = path_key(path)
            self._by_name[key.rpartition("/")[2]].append((key, path))

    def find(self, written: str) -> str | None:
        """The path of the one file or folder. Raises ValueError for several, or for a preview."""
        wanted = path_key(written)
        named = self._by_name.get(wanted.rpartition("/")[2], [])
        found = (
            [path for key, path in named if wanted in (key, key.partition("/")[2])]
            or [path for key, path in named if wanted.endswith(f"/{key}")]
            or [path for key, path in named if key.endswith(f"/{wanted}")]
        )
        photos = sorted(p for p in found if "/" not in p or role_of(p) is not Role.PREVIEW)
        if found and not photos:
            raise ValueError(f"{written!r} is a preview; name the photo itself, or give its time")
        if len(photos) > 1:
            raise ValueError(
                f"{written!r} could be {photos[0]} or {photos[1]}; give its folder too"
            )
        return photos[0] if photos else None

    def files_at(self, path: str) -> list[str]:
        """The file itself, or those under the folder."""
        first, last = (bisect.bisect(self._paths, path + after) for after in "/0")
        return self._paths[first:last] or [path]


def prefixes(path: str) -> list[str]:
    """The folders that hold it, and the path itself."""
    return list(accumulate(path.split("/"), lambda above, name: f"{above}/{name}"))


def path_key(path: str) -> str:
    """The same for a path typed on Windows or stored by a Mac."""
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/").lower())


def from_participant(written: str, participant_id: str) -> str:
    """Cuts an absolute path, as a file manager copies it, before the participant's folder."""
    above = rf"^(?:[a-z]:)?/(?:.*?/)?(?={re.escape(participant_id)}/)"
    return re.sub(above, "", written.replace("\\", "/"), flags=re.I)


def folders_of(paths: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """`pd.factorize` of the paths' folders: a code for each path, and the distinct folders."""
    return pd.factorize(np.array([path.rpartition("/")[0] for path in paths.tolist()], object))


def cards_of(paths: pd.Series) -> pd.Series:
    """Each file's folder, without the inner folders that a camera makes by date or by number."""
    codes, folders = folders_of(paths)
    cards = [folder.split("/") for folder in folders]
    for names in cards:
        while len(names) > 2 and _CAMERAS_FOLDER.fullmatch(names[-1]):
            names.pop()
    return pd.Series(np.array(list(map("/".join, cards)), object)[codes], paths.index, object)
