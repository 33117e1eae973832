"""Opens the files that have not been read before.

A failing disk raises an error. Bad content only gives a header with a `problem`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO

from egolake.core.errors import EgolakeError
from egolake.core.video import READ_OPTIONS
from egolake.study.cameras.header import Header
from egolake.study.cameras.listing import UNOPENABLE, ListedFile, storage
from egolake.study.cameras.narrative import read_sidecar
from egolake.study.cameras.pictures import read_picture
from egolake.study.cameras.roles import Role, role_of
from egolake.study.cameras.sidecars import read_time_sidecar
from egolake.study.cameras.video import read_video

MAX_PICTURE_MEGABYTES = 200
_READERS = 4
_BATCH = 64
# JPEG, PNG, GIF, TIFF and the raw formats built on it, JPEG XL and 2000, bare video streams, and
# the containers of video.
_PICTURE_OR_VIDEO = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|II[*UR]|MM\0\*|FUJIFILM|....ftyp(?!M4A)|RIFF....(AVI|WEBP)"
    rb"|\xff\x0a|\0\0\0\x0c(JXL|jP ) |\0?\0\0\x01[\x09\x27\x40\x46\x67\xb3]"
    rb"|\x1aE\xdf\xa3|\0\0\x01\xba|\x06\x0e\x2b\x34|(....)?(G.{187}(....)?){3}G",
    re.S,
)
_SIDECAR_READERS = {Role.NARRATIVE_SIDECAR: read_sidecar, Role.TIME_SIDECAR: read_time_sidecar}
_UNKNOWN_KIND = "a picture or video of a kind that is not read; convert it, or correct its suffix"


@contextmanager
def opened(photos_root: str, path: str, **options: object) -> Iterator[IO[bytes]]:
    files, root = storage(photos_root)
    try:
        with files.open(f"{root}/{path}", "rb", **options) as file:
            yield file
    except OSError as error:
        reason = error.strerror or type(error).__name__
        raise EgolakeError(f"Cannot read {photos_root}/{path}: {reason}.") from error


def read_headers(
    photos_root: str, files: Sequence[ListedFile], known: Mapping[ListedFile, Header]
) -> dict[str, Header]:
    """By path, for pictures, videos, sidecars and files of no known kind."""
    headers = {file.path: known[file] for file in files if file in known}
    new = [file for file in files if file not in known]

    def read_batch(start: int) -> dict[str, Header]:
        return {file.path: _read(photos_root, file) for file in new[start : start + _BATCH]}

    # Threads hide the wait for a network disk.
    with ThreadPoolExecutor(_READERS) as pool:
        for batch in pool.map(read_batch, range(0, len(new), _BATCH)):
            headers.update(batch)
    return headers


def _read(photos_root: str, file: ListedFile) -> Header:
    role = role_of(file.path)
    if role is Role.OTHER:
        return Header(problem=_UNKNOWN_KIND if _holds_pictures(photos_root, file) else None)
    if file.change_token in UNOPENABLE:
        return Header(problem=file.change_token)
    if not file.size_bytes:
        return Header(problem="the file is empty")
    if role is not Role.VIDEO and file.size_bytes > MAX_PICTURE_MEGABYTES * 10**6:
        return Header(problem=f"larger than {MAX_PICTURE_MEGABYTES} MB")
    if role is Role.VIDEO:
        with opened(photos_root, file.path, **READ_OPTIONS) as source:
            return read_video(source, file.size_bytes)
    with opened(photos_root, file.path) as source:
        return _SIDECAR_READERS.get(role, read_picture)(source.read())


def _holds_pictures(photos_root: str, file: ListedFile) -> bool:
    if file.size_bytes:
        # Someone's notes, which may be locked, must not stop the run.
        with suppress(EgolakeError), opened(photos_root, file.path, **READ_OPTIONS) as source:
            return bool(_PICTURE_OR_VIDEO.match(source.read(600)))
    return False
