"""Shows on a terminal that a slow query is still running."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from tqdm import tqdm

QUIET_SECONDS = 2


@contextmanager
def waiting(activity: str) -> Iterator[None]:
    """After two seconds, shows the activity and the time so far on one line of standard error."""
    done = Event()

    def tick() -> None:
        if done.wait(QUIET_SECONDS):
            return
        seconds = {"initial": QUIET_SECONDS, "bar_format": "{desc}: {n} s"}
        with tqdm(desc=activity, disable=None, leave=False, **seconds) as line:
            while not done.wait(1):
                line.update()

    thread = Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
