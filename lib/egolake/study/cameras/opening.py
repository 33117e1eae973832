"""Opens the files that have not been read before. A failing disk raises; bad content does not."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO

from egolake.core.errors import EgolakeError
from egolake.study.cameras.header import Header
from egolake.study.cameras.listing import UNOPENABLE, Listed, storage
from egolake.study.cameras.narrative import read_sidecar
from egolake.study.cameras.pictures import read_picture
from egolake.study.cameras.roles import Role, role_of
from egolake.study.cameras.video import read_video

MAX_PICTURE_MEGABYTES = 200
_READERS = 4
_BATCH = 64


@contextmanager
def opened(photos_root: str, path: str) -> Iterator[IO[bytes]]:
    files, root = storage(photos_root)
    try:
        with files.open(f"{root}/{path}", "rb") as file:
            yield file
    except OSError as error:
        reason = error.strerror or type(error).__name__
        raise EgolakeError(f"Cannot read {photos_root}/{path}: {reason}.") from error


def read_headers(
    photos_root: str, files: Sequence[Listed], known: Mapping[Listed, Header]
) -> dict[str, Header]:
    """By path, for pictures, videos and sidecars."""
    headers = {file.path: known[file] for file in files if file in known}
    new = [file for file in files if file not in known]

    def read_batch(start: int) -> dict[str, Header]:
        return {file.path: _read(photos_root, file) for file in new[start : start + _BATCH]}

    # Threads hide the wait for a network disk.
    with ThreadPoolExecutor(_READERS) as pool:
        for batch in pool.map(read_batch, range(0, len(new), _BATCH)):
            headers.update(batch)
    return headers


def _read(photos_root: str, file: Listed) -> Header:
    role = role_of(file.path)
    if file.change_token in UNOPENABLE:
        return Header(problem=file.change_token)
    if not file.size_bytes:
        return Header(problem="the file is empty")
    if role is not Role.VIDEO and file.size_bytes > MAX_PICTURE_MEGABYTES * 10**6:
        return Header(problem=f"larger than {MAX_PICTURE_MEGABYTES} MB")
    with opened(photos_root, file.path) as source:
        if role is Role.VIDEO:
            return read_video(source, file.size_bytes)
        return (read_sidecar if role is Role.SIDECAR else read_picture)(source.read())
