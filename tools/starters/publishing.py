"""Fits a starter as a study's model is fitted, and writes it into the package."""

import inspect
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from upath import UPath

from egolake.training.examples import Dataset, Example
from egolake.training.predictor import Predictor
from egolake.training.registry.versions import write_bundle
from egolake.training.task import Configuration, Task, TrainingJob


def fitted(task: Task, examples: Iterable[Example], configuration: Configuration) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        job = TrainingJob(UPath(folder), quiet=True)
        return task.fit(Dataset.write(examples, job.folder), configuration, job)


def write_starter(
    task: Task, predictor: Predictor, configuration: Configuration, extractors: Mapping[str, str]
) -> None:
    """Into the folder `starter` beside the task's code."""
    lineage = task.lineage("starter", configuration, extractors, is_starter=True)
    write_bundle(Path(inspect.getfile(type(task))).with_name("starter"), predictor, lineage)
