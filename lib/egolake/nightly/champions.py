"""The models of one run. Aliases are read once, so a promotion during the run has no effect."""

from collections.abc import Mapping
from typing import Any

from egolake.core.errors import EgolakeError
from egolake.nightly.catalogue import STEPS
from egolake.nightly.settings import Settings
from egolake.training.registry.models import Registry


class Champions:
    """The promoted version of each task's model, as it was when the run began."""

    def __init__(self, registry: Registry, settings: Settings) -> None:
        self._registry, self._settings = registry, settings
        found = {step.model: registry.champion(step.model) for step in STEPS if step.model}
        self._champions = {task: champion for task, champion in found.items() if champion}
        # A starter whose features are switched off is skipped. For a study's model it is an error.
        off = {role for role, name in settings.extractors().items() if name == "off"}
        for task, champion in list(self._champions.items()):
            if champion.is_starter and off & champion.extractors.keys():
                del self._champions[task]

    def identities(self) -> dict[str, str]:
        return {task: champion.identity for task, champion in self._champions.items()}

    def versions(self) -> dict[str, str]:
        return {task: str(champion.version) for task, champion in self._champions.items()}

    def load(self, task: str | None) -> tuple[Any, int | None]:
        """The predictor and its version, if the task has a champion."""
        if not (champion := self._champions.get(task or "")):
            return None, None
        in_lake = self._settings.extractors()
        for role, trained_on in champion.extractors.items():
            if in_lake.get(role, trained_on) != trained_on:
                raise EgolakeError(
                    f"The {task} model was trained on {role} features from {trained_on}, but this "
                    f"lake's are from {in_lake[role]}; change that setting back, or run "
                    f"`egolake train {task}` and `egolake promote {task}` and then run again."
                )
        return self._registry.load(champion), champion.version

    def notes(self, previous: Mapping[str, str]) -> list[str]:
        notes = [
            f"The {task} model changed from "
            f"{f'version {previous[task]}' if task in previous else 'none'} to version {version}."
            for task, version in self.versions().items()
            if previous and previous.get(task) != version
        ]
        if starters := [task for task, model in self._champions.items() if model.is_starter]:
            notes.append(f"Starter models, not yet checked on this study: {', '.join(starters)}.")
        return notes + [model.caution for model in self._champions.values() if model.caution]
