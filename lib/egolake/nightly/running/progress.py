"""A step's progress: a bar on a terminal, and lines with the time in a log."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from tqdm import tqdm

from egolake.core.words import counted

SECONDS_BETWEEN_LINES = 60

log = logging.getLogger(__name__)
log.setLevel(logging.INFO)


@contextmanager
def logged_progress(stream: TextIO) -> Iterator[None]:
    """Logs progress to the stream, unless that is a terminal and shows a bar."""
    handler = logging.NullHandler() if stream.isatty() else logging.StreamHandler(stream)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


@contextmanager
def progress(step: str, units: int, photos: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with each newly finished number of photos."""
    started = last_line = time.monotonic()
    done = 0

    def advance(more: int) -> None:
        nonlocal done, last_line
        done += more
        bar.update(more)
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log.info(f"{step}: {done:,} of {counted(photos, 'photo')}")

    log.info(f"{step}: starting on {counted(units, 'unit')}, {counted(photos, 'photo')}")
    with tqdm(desc=step, total=photos, unit=" photos", disable=None, leave=False) as bar:
        yield advance
    log.info(f"{step}: finished in {time.monotonic() - started:.0f} s")
