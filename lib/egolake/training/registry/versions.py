"""A registered version, and the record of where it came from."""

import hashlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from egolake.core.digest import digest
from egolake.core.settings import Section
from egolake.training.predictor import Predictor, save_predictor

WEIGHTS = "weights.npz"
LINEAGE = "lineage.json"
BUNDLE = "bundle"
"""The folder that holds those two files."""
BUNDLE_IN_MODEL = f"data/{BUNDLE}"
CHAMPION = "champion"
DECISION = "promotion."
"""Starts the key of each tag that holds a decision of the gate. The time follows."""
FORCED = "forced"


class Lineage(Section):
    """How a version was made: its configuration, participants, features and scores."""

    task: str
    inputs_version: int = 1
    """The version of the task's features that it was trained on."""
    configuration_name: str
    configuration: dict[str, Any]
    seed: int = 0
    participants: tuple[str, ...] = ()
    """The participants that it was trained on."""
    held_out: tuple[str, ...] = ()
    unvalidated: tuple[str, ...] | None = None
    """Those whom validation must leave out, if they are fewer than those it was trained on."""
    definition: dict[str, Any] = Field(default_factory=dict)
    """For a task that the study defines, what its settings said."""
    extractors: dict[str, str]
    """The feature extractors that it depends on."""
    table_versions: dict[str, int] = Field(default_factory=dict)
    files: dict[str, str] = Field(default_factory=dict)
    """What it was trained from in place of the lake, by command-line option."""
    metrics: dict[str, float] = Field(default_factory=dict)
    """On the held-out participants."""
    is_starter: bool = False
    weights_digest: str = ""
    """The SHA-256 of the weights file as it was first saved."""

    @property
    def left_out_of_validation(self) -> tuple[str, ...]:
        if self.is_starter:
            return ()
        return self.participants if self.unvalidated is None else self.unvalidated


class VersionRecord(Section):
    """What MLflow's registry records of a version."""

    version: int
    source: str
    run_id: str
    decisions: tuple[str, ...] = ()
    """Oldest first, each as `promoted: reason` or `refused: reason`."""


class ModelRecord(BaseModel):
    """A registered model's versions, and which is the champion."""

    versions: tuple[VersionRecord, ...] = ()
    champion: int | None = None


class ModelVersion(Lineage, VersionRecord):
    """A registered version with its lineage."""

    @property
    def identity(self) -> str:
        """A digest of the task, version number and weights, which is the same in any registry."""
        return digest(self.task, self.version, self.weights_digest)

    @property
    def caution(self) -> str | None:
        """A warning for users of its results, if it was promoted without passing the gate."""
        forced = f"promoted: {FORCED}"
        judged = [decision for decision in self.decisions if not decision.startswith(forced)]
        outcome, _, reason = (judged or [""])[-1].partition(": ")
        if self.is_starter or outcome == "promoted":
            return None
        subject = f"{self.task.capitalize()} version {self.version} is in use, although the gate"
        if outcome == "refused":
            return f"{subject} refused it: {reason}."
        how = "with --force" if self.decisions else "outside `egolake promote`"
        return f"{subject} never saw it: it was made champion {how}."


def write_bundle(folder: Path, predictor: Predictor, lineage: Lineage) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_predictor(predictor, folder / WEIGHTS)
    weights_digest = hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()
    lineage = lineage.model_copy(update={"weights_digest": weights_digest})
    (folder / LINEAGE).write_text(lineage.model_dump_json(indent=2) + "\n", "utf-8")
