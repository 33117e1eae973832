"""Stages the demo's cohort, and gives its ground truth."""

from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

import pandas as pd

from egolake.demo.pictures import DRAWN_PLACES
from egolake.demo.script import WEARERS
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
    def category(self) -> str:
        return "formal" if self.scene.place in DRAWN_PLACES else "informal"


@dataclass(frozen=True)
class Truth:
    """Where the demo's study is, and what was staged in it."""

    photos: Path
    config: Path
    spans: tuple[StagedScene, ...]

    @property
    def interactions(self) -> list[StagedScene]:
        return [span for span in self.spans if span.scene.talking]

    @property
    def n_photos(self) -> int:
        return sum(span.n_photos for span in self.spans)

    def write_labels(self, path: Path) -> Path:
        """Writes what a coder who saw everything would enter, for `egolake labels`."""
        rows = []
        for span in self.spans:
            when = span.participant_id, span.started_at.isoformat(), span.ended_at.isoformat()
            if span.scene.talking:
                rows += [(*when, "interacting", "yes"), (*when, "category", span.category)]
            elif span.scene.bystanders or span.scene.passing:
                rows.append((*when, "interacting", "no"))
        columns = ["participant_id", "start", "end", "kind", "value"]
        pd.DataFrame(rows, columns=columns).to_csv(path, index=False)
        return path


def stage_cohort(folder: Path) -> Truth:
    """Makes `folder` a study's photo folder, with its participants.csv and study.yaml."""
    columns = ("participant_id", "timezone", "arm")
    write_participants(folder, [{name: getattr(it, name) for name in columns} for it in WEARERS])
    for wearer in WEARERS:
        for day, scenes in wearer.days.items():
            stage_day(folder, wearer.participant_id, day, scenes, wearer.timezone)
    truth = truth_of(folder)
    truth.config.write_text(STUDY_YAML, encoding="utf-8")
    return truth


def truth_of(folder: Path) -> Truth:
    """The truth of the cohort in `folder`, without staging it again."""
    spans = []
    for wearer in WEARERS:
        for day, scenes in wearer.days.items():
            for scene in scenes:
                times = scene.times(day, wearer.timezone)
                spans.append(
                    StagedScene(wearer.participant_id, day, times[0], times[-1], len(times), scene)
                )
    return Truth(folder, folder / "study.yaml", tuple(spans))
