"""Stages a day as a Narrative Clip would have saved it."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from PIL import Image

from egolake.core.digest import digest
from egolake.demo.pictures import compose


@dataclass(frozen=True)
class Scene:
    """A stretch of time in one place. People are the letters A to L, so "AB" is two of them."""

    start: str
    """Local time, as 09:30."""
    minutes: float
    place: str = "cafe"
    """meeting_room, which is formal; office, cafe, park, garden or garage; or pocket."""
    talking: str = ""
    """Up to three people who talk with the wearer."""
    passing: str = ""
    """People who come as close, in a scene too brief to be a conversation."""
    bystanders: str = ""
    """People in view, too far away to be talking with the wearer."""
    portrait: str | None = None
    """The person whose framed picture is in view."""
    every_seconds: int = 60

    def times(self, day: date, timezone: str) -> list[datetime]:
        """When its photos are taken, in UTC: from the start up to, but not at, the end."""
        start = datetime.combine(day, time.fromisoformat(self.start), ZoneInfo(timezone))
        offsets = range(0, round(self.minutes * 60), self.every_seconds)
        return [start.astimezone(UTC) + timedelta(seconds=offset) for offset in offsets]


def stage_day(
    folder: Path, participant_id: str, day: date, scenes: Iterable[Scene], timezone: str = "UTC"
) -> list[Path]:
    """Writes the photos under the study folder. The same arguments give the same bytes."""
    paths = []
    for scene in scenes:
        for taken_at in scene.times(day, timezone):
            random = np.random.default_rng(int(digest(participant_id, taken_at), 16))
            near = scene.talking + scene.passing
            photo = compose(scene.place, near, scene.bystanders, scene.portrait, random)
            path = folder / participant_id / f"{taken_at:%Y/%m/%d/%H%M%S}.jpg"
            _save(photo, path)
            paths.append(path)
    return paths


def _save(photo: Image.Image, path: Path) -> None:
    """Leaves an equal file alone, so that staging again gives the next run nothing to do."""
    jpeg = io.BytesIO()
    photo.save(jpeg, "JPEG", quality=85)
    if not path.exists() or path.read_bytes() != jpeg.getvalue():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jpeg.getvalue())


def write_participants(folder: Path, participants: Sequence[Mapping[str, str]]) -> Path:
    """Writes participants.csv. Each needs a `participant_id`; the time zone defaults to UTC."""
    rows = [
        {"participant_id": "", "timezone": "UTC", "camera": "narrative", **participant}
        for participant in participants
    ]
    path = folder / "participants.csv"
    folder.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path
