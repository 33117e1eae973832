"""study.yaml: every setting, by section."""

from contextlib import chdir
from pathlib import Path
from typing import Any

from pydantic import (
    DirectoryPath,
    Field,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from egolake.cohesion.settings import CohesionSettings
from egolake.core.errors import EgolakeError
from egolake.core.label_kinds import LabelKind, LabelKinds
from egolake.core.settings import Section, Sections, explain
from egolake.core.yaml_text import read_yaml
from egolake.lifestyle.objects.settings import ObjectsSettings
from egolake.lifestyle.questions.settings import QuestionsSettings
from egolake.lifestyle.settings import LifestyleSettings
from egolake.nightly.tasks import LABEL_KINDS, TASKS
from egolake.social.interactions.settings import SummarySettings
from egolake.social.people.settings import PeopleSettings
from egolake.social.series.settings import SeriesSettings
from egolake.study.settings import IngestSettings
from egolake.training.settings import TrainingSettings
from egolake.vision.context.settings import ContextSettings
from egolake.vision.settings import VisionSettings


class RunnerSettings(Section):
    """How the nightly job divides and extends its work."""

    batch_photos: int = Field(default=100_000, ge=1)
    """Number of photos processed between two commits. A task counts as at most 100 photos. A
    crash loses at most one batch."""
    extensions: DirectoryPath | None = None
    """A folder with the study's own steps, tables and views."""


class ReportSettings(Section):
    """What `egolake report` shows."""

    title: str = "Social patterns"
    """The study's name, at the top of every page."""
    compare_by: tuple[str, ...] | None = None
    """Headings of participants.csv to compare groups by. By default, each of the study's own
    columns that gives from two to twelve groups, one of them shared."""
    min_valid_days: PositiveInt = 2
    """Participants with fewer valid days are flagged. Their valid days still count."""
    lifestyle_days: int = Field(default=14, ge=0)
    """How many of a participant's latest days have their lifestyle curves and diary shown."""


class ExportSettings(Section):
    """What `egolake export` releases."""

    keep_columns: tuple[str, ...] = ()
    """Headings of participants.csv to release although they could identify people."""


class Settings(Sections):
    """All of a study's settings, one field for each section of study.yaml."""

    ingest: IngestSettings = Field(default_factory=IngestSettings)
    vision: VisionSettings = Field(default_factory=VisionSettings)
    context: ContextSettings = Field(default_factory=ContextSettings)
    series: SeriesSettings = Field(default_factory=SeriesSettings)
    people: PeopleSettings = Field(default_factory=PeopleSettings)
    objects: ObjectsSettings = Field(default_factory=ObjectsSettings)
    lifestyle: LifestyleSettings = Field(default_factory=LifestyleSettings)
    questions: QuestionsSettings = Field(default_factory=QuestionsSettings)
    cohesion: CohesionSettings = Field(default_factory=CohesionSettings)
    summary: SummarySettings = Field(default_factory=SummarySettings)
    training: TrainingSettings = Field(default_factory=TrainingSettings)
    report: ReportSettings = Field(default_factory=ReportSettings)
    export: ExportSettings = Field(default_factory=ExportSettings)
    runner: RunnerSettings = Field(default_factory=RunnerSettings)

    @model_validator(mode="before")
    @classmethod
    def _allow_empty_sections(cls, given: Any) -> Any:
        """A section whose lines are all commented out reads as null."""
        if not isinstance(given, dict):
            return given
        return {name: {} if section is None else section for name, section in given.items()}

    @field_validator("questions")
    @classmethod
    def _names_are_free(cls, questions: QuestionsSettings) -> QuestionsSettings:
        if taken := LABEL_KINDS.keys() & questions.asked().keys():
            raise ValueError(
                f"{min(taken)} is a built-in kind of label; give the question another name"
            )
        return questions

    def trainable_questions(self) -> list[str]:
        """A question that has the name of a built-in task stays with its phrases."""
        return [name for name in self.questions.asked() if name not in TASKS]

    def label_kinds(self) -> LabelKinds:
        """All that coders can label in this study: the tasks' kinds, and each question."""
        asked = self.questions.asked()
        return LABEL_KINDS | {name: LabelKind(name, tuple(asked[name])) for name in asked}


def load_settings(file: Path) -> Settings:
    """Relative paths in the file start from its own folder."""
    given = read_yaml(file)
    try:
        with chdir(file.parent):
            settings = Settings.model_validate(given or {})
            return Settings.model_validate(_absolute(settings.model_dump()))
    except ValidationError as error:
        raise EgolakeError(f"{file}: {explain(error, Settings)}") from None


def _absolute(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _absolute(item) for name, item in value.items()}
    return value.expanduser().absolute() if isinstance(value, Path) else value
