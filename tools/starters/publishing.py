"""Fits a starter as a study's model is fitted, and writes it into the package."""

import inspect
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from upath import UPath

from egolake.training.examples import Dataset, Example
from egolake.training.predictor import Predictor
from egolake.training.registry.versions import Lineage, write_bundle
from egolake.training.task import Configuration, Fitting, Task


def fitted(task: Task, examples: Iterable[Example], configuration: Configuration) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        job = Fitting(UPath(folder), quiet=True)
        return task.fit(Dataset.write(examples, job.folder), configuration, job)


def write_starter(
    task: Task, predictor: Predictor, configuration: Configuration, extractors: Mapping[str, str]
) -> None:
    """Into the folder `starter` beside the task's code."""
    lineage = Lineage(
        task=task.name,
        inputs_version=task.inputs_version,
        configuration_name="starter",
        configuration=configuration.model_dump(mode="json", exclude={"grid", "ranges"}),
        seed=0,
        participants=(),
        held_out=(),
        extractors=dict(extractors),
        is_starter=True,
    )
    write_bundle(Path(inspect.getfile(type(task))).with_name("starter"), predictor, lineage)
