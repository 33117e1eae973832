"""Finds the file that a person means by a path, a folder or a file's name."""

import bisect
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

from egolake.study.cameras.manifest import path_key
from egolake.study.cameras.roles import Role, role_of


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
