"""Reads a task's examples from the lake or from files."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

import pandas as pd
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.step import Work
from egolake.lake.store import Lake
from egolake.study.labels.spans import label_at
from egolake.training.examples import Dataset, Example
from egolake.training.registry.versions import ModelVersion
from egolake.training.task import Files, Task
from egolake.training.validation_sample import ValidationSample

UNKNOWN_SCENE_MODEL = "of a series file (train with --same-extractors if it is the lake's)"


@dataclass(frozen=True)
class LabelledData:
    """A task's examples, their temporary folder, and what they were read from."""

    examples: Dataset
    folder: UPath
    table_versions: dict[str, int] = field(default_factory=dict)
    with_blind_labels: Collection[str] = ()
    """The participants who have a label here that validation could also use."""


@dataclass(frozen=True)
class ExampleSource:
    """Where a task's examples come from: the lake, unless files are named."""

    task: Task
    lake: Lake
    files: Files = field(default_factory=dict)
    same_extractors: bool = False
    """Whether the user says that a series file was made by the extractors in the settings."""

    @contextmanager
    def read(
        self, left_out: Collection[str] = (), sample: ValidationSample | None = None
    ) -> Iterator[LabelledData]:
        """Leaves out those participants, and the labels of that sample.

        The examples stay in the lake's scratch folder for the length of the block.
        """
        with self.lake.working_folder("training") as folder:
            try:
                yield self._stored(folder, left_out, sample)
            except FileNotFoundError:
                if folder.parent.exists():
                    raise
                raise EgolakeError(
                    "A participant withdrew meanwhile, so the examples were deleted; try again."
                ) from None

    def withdrawn_among(self, participants: Iterable[str]) -> list[str]:
        """In any letter case, since a file's ids are typed apart from the folders' names."""
        withdrawn = {name.casefold() for name in self.lake.withdrawn()}
        return [name for name in participants if name.casefold() in withdrawn]

    def extractors(self) -> dict[str, str]:
        """The feature extractors, by role, that made the examples."""
        if not self.files:
            return self.lake_extractors()
        if "series" in self.files and not self.same_extractors:
            # Centimetres and degrees mean the same anywhere, but scene features do not.
            return {"scene": UNKNOWN_SCENE_MODEL}
        return self.task.settings.extractors()

    def lake_extractors(self) -> dict[str, str]:
        """The feature extractors that built the lake or, before its first run, that would."""
        settings = self.task.settings
        if self.lake.has_run():
            settings = self.lake.last_settings(type(settings))
        return settings.extractors() | self.lake.extractors()

    def mismatch(self, version: ModelVersion) -> str:
        """Why that version cannot read the lake's features. Empty if it can."""
        if version.inputs_version != self.task.inputs_version:
            return "it reads features that only an earlier release of egolake computed; train again"
        current = self.lake_extractors()
        return self.task.outdated(version.definition) or "; ".join(
            f"it was trained on the {role} extractor {used}, and the lake's is {current.get(role)}"
            for role, used in version.extractors.items()
            if current.get(role) != used
        )

    def _stored(
        self, folder: UPath, left_out: Collection[str], sample: ValidationSample | None
    ) -> LabelledData:
        if self.files:
            return LabelledData(Dataset.write(self._file_examples(left_out), folder), folder)
        versions = {table: self.lake.version(table) for table in ("labels", *self.task.reads)}
        labels = self._labels(versions["labels"], left_out, sample)
        blind = [name for name, own in labels.items() if own["is_blind"].ne(False).any()]
        examples = Dataset.write(self._lake_examples(labels, versions), folder)
        return LabelledData(examples, folder, versions, blind)

    def _file_examples(self, left_out: Collection[str]) -> Iterator[Example]:
        task = self.task
        if task.file_option not in self.files:
            rest = f" or from --{task.file_option}" if task.file_option else "'s labels alone"
            raise EgolakeError(f"The {task.name} model is trained from the lake{rest}.")
        spellings = {name.casefold(): name for name in self.lake.participants()}
        for name, own in groupby(task.file_examples(self.files), attrgetter("participant_id")):
            # Under two spellings, one person could be both trained on and tested on.
            if (known := spellings.setdefault(name.casefold(), name)) != name:
                raise EgolakeError(
                    f"The participants {name} and {known} differ only in letter case; spell each "
                    "one way in the file, and as the lake does."
                )
            if name not in left_out and not self.withdrawn_among([name]):
                yield from own

    def _labels(
        self, version: int, left_out: Collection[str], sample: ValidationSample | None
    ) -> dict[str, pd.DataFrame]:
        """The task's labels, by participant."""
        labels = self.lake.read("labels", version=version)
        if self.task.own_labels(labels).empty:
            raise EgolakeError(
                f"The lake has no labels of kind {self.task.label_kind}; enter some in "
                "`egolake review`, or import them with `egolake labels`."
            )
        found, n_in_sample = {}, 0
        labels = labels[~labels["participant_id"].isin(left_out)]
        for name, rows in labels.groupby("participant_id"):
            own = self.task.own_labels(sample.other_labels(name, rows) if sample else rows)
            n_in_sample += len(self.task.own_labels(rows)) - len(own)
            if len(own):
                found[name] = own
        if n_in_sample:
            logging.getLogger(__name__).warning(
                f"{n_in_sample:,} label(s) belong to the validation sample, and are kept "
                "out of training. Code other days, or give --use-sample to learn from them too."
            )
        return found

    def _lake_examples(
        self, labels: Mapping[str, pd.DataFrame], versions: Mapping[str, int]
    ) -> Iterator[Example]:
        """Gives the task one labelled day at a time, as the nightly job gives a step."""
        lake, times = self.lake, ["day", "photo_id", "taken_at"]
        root = lake.photos_root if lake.has_run() else ""
        for name, own in labels.items():
            photos = lake.read("photos", name, times, None, versions["photos"])
            photos = photos.sort_values("taken_at")
            is_labelled = label_at(photos["taken_at"], own).notna()
            is_labelled |= photos["photo_id"].isin(own["photo_id"])
            for day in sorted(set(photos["day"][is_labelled])):
                tables = {
                    table: lake.read(table, name, columns, day, versions[table])
                    for table, columns in self.task.reads.items()
                }
                yield from self.task.day_examples(Work(name, day, tables, photos_root=root), own)
