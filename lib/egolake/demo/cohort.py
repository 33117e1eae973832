"""Stages the demo's cohort, and says what is true of it."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from egolake.demo.pictures import DRAWN_PLACES, POCKET
from egolake.demo.script import WEARERS, Wearer
from egolake.demo.staging import Scene, stage_day, write_participants

STUDY_YAML = """\
# The staged days are short, so one observed hour makes a day valid.
summary:
  valid_day_hours: 1
"""


@dataclass(frozen=True)
class StagedScene:
    """A scene as it was staged, from its first photo to its last."""

    participant_id: str
    day: date
    started_at: datetime
    ended_at: datetime
    n_photos: int
    scene: Scene

    @property
    def minutes(self) -> float:
        return self.scene.minutes

    @property
    def category(self) -> str:
        return "formal" if self.scene.place in DRAWN_PLACES else "informal"


@dataclass(frozen=True)
class Truth:
    """Where the demo's study is, and what was staged in it."""

    photos: Path
    config: Path
    spans: tuple[StagedScene, ...]

    @property
    def participants(self) -> list[str]:
        return sorted({span.participant_id for span in self.spans})

    @property
    def interactions(self) -> list[StagedScene]:
        return [span for span in self.spans if span.scene.talking]

    @property
    def n_photos(self) -> int:
        return sum(span.n_photos for span in self.spans)

    @property
    def n_black_photos(self) -> int:
        return sum(span.n_photos for span in self.spans if span.scene.place == POCKET)

    def contacts(self, participant_id: str) -> set[str]:
        """The letters of the people whom this wearer talked with."""
        own = [span for span in self.spans if span.participant_id == participant_id]
        return {person for span in own for person in span.scene.talking}

    def write_labels(self, path: Path) -> Path:
        """Writes what a coder who saw everything would enter, for `egolake labels`."""
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["participant_id", "start", "end", "kind", "value"])
            for span in self.spans:
                when = [span.participant_id, span.started_at.isoformat(), span.ended_at.isoformat()]
                if span.scene.talking:
                    writer.writerow([*when, "interacting", "yes"])
                    writer.writerow([*when, "category", span.category])
                elif span.scene.bystanders or span.scene.passing:
                    writer.writerow([*when, "interacting", "no"])
        return path


def stage_cohort(folder: Path) -> Truth:
    """Makes `folder` a study's photo folder, with its participants.csv and study.yaml."""
    write_participants(
        folder,
        [
            {
                "participant_id": wearer.participant_id,
                "timezone": wearer.timezone,
                "arm": wearer.arm,
            }
            for wearer in WEARERS
        ],
    )
    for wearer in WEARERS:
        for day, scenes in wearer.days.items():
            stage_day(folder, wearer.participant_id, day, scenes, wearer.timezone)
    truth = truth_of(folder)
    truth.config.write_text(STUDY_YAML, encoding="utf-8")
    return truth


def truth_of(folder: Path) -> Truth:
    """The truth of the cohort in `folder`, without staging it again."""
    spans = tuple(span for wearer in WEARERS for span in _spans(wearer))
    return Truth(folder, folder / "study.yaml", spans)


def _spans(wearer: Wearer) -> Iterator[StagedScene]:
    for day, scenes in wearer.days.items():
        for scene in scenes:
            times = scene.times(day, wearer.timezone)
            yield StagedScene(wearer.participant_id, day, times[0], times[-1], len(times), scene)
