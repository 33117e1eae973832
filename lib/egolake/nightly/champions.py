"""The models of one run. Aliases are read once, so a promotion during the run has no effect."""

from collections.abc import Mapping
from typing import Any

from egolake.core.errors import EgolakeError
from egolake.core.step import Step, Work
from egolake.nightly.catalogue import STEPS, find_task
from egolake.nightly.settings import Settings
from egolake.nightly.tasks import TASKS
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import ModelVersion


class Champions:
    """The promoted version of each task's model, as it was when the run began."""

    def __init__(
        self, registry: Registry | None, settings: Settings, candidate: ModelVersion | None = None
    ) -> None:
        """Without a registry, no task has a champion. A `candidate` replaces its task's."""
        self._registry, self._settings = registry, settings
        questions = settings.trainable_questions() if settings.context.enabled else []
        tasks = [*(step.model for step in STEPS if step.model), *questions]
        found = {task: registry.champion(task) for task in tasks} if registry else {}
        found |= {candidate.task: candidate} if candidate else {}
        self._champions = {task: champion for task, champion in found.items() if champion}
        self._question_notes: list[str] = []
        for name in questions:
            self._check_question(name)
        # A starter whose features are switched off is skipped. For a study's model it is an error.
        in_lake = settings.extractors()
        off = {role for role, name in in_lake.items() if name == "off"}
        optional = {step.model for step in STEPS if step.is_starter_optional}
        for task, champion in list(self._champions.items()):
            is_unfit = task in optional and not champion.extractors.items() <= in_lake.items()
            if champion.is_starter and (is_unfit or off & champion.extractors.keys()):
                del self._champions[task]

    def _check_question(self, name: str) -> None:
        """Without a trained champion that fits it, a question is answered by its phrases."""
        if not (champion := self._champions.get(name)):
            return
        task = find_task(name, self._settings)
        if champion.is_starter:
            del self._champions[name]
        elif outdated := task.outdated(champion.definition):
            del self._champions[name]
            self._question_notes.append(
                f"The question {name} is answered by its phrases, and not by version "
                f"{champion.version}: {outdated}."
            )
        elif champion.definition != task.definition:
            self._question_notes.append(
                f"The phrases of the question {name} have changed since version {champion.version} "
                "was trained. They take effect when you train and promote it again."
            )

    def identities(self) -> dict[str, str]:
        return {task: champion.identity for task, champion in self._champions.items()}

    def versions(self) -> dict[str, str]:
        return {task: str(champion.version) for task, champion in self._champions.items()}

    def prepare(self, step: Step) -> Work:
        """The settings, tools and model that all of the step's units share."""
        section, *further = step.sections(self._settings)
        model, version = self.load(step.model)
        if step.optional_models:
            tasks = step.optional_models(section)
            trained = [task for task in tasks if task in self._champions and task not in TASKS]
            model = {task: self.load(task) for task in trained}
        tools = step.prepare(section, model, *further) if step.prepare else None
        return Work("", settings=section, tools=tools, model=model, model_version=version)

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
        assert self._registry
        return self._registry.load(champion), champion.version

    def notes(self, previous: Mapping[str, str]) -> list[str]:
        notes = [
            f"The {task} model changed from "
            f"{f'version {previous[task]}' if task in previous else 'none'} to version {version}."
            for task, version in self.versions().items()
            if previous and previous.get(task) != version
        ]
        if starters := [task for task, model in self._champions.items() if model.is_starter]:
            notes.append(
                f"Starter models in use: {', '.join(starters)}. `egolake validate` says how well "
                "they do on this study."
            )
        notes += self._question_notes
        return notes + [model.caution for model in self._champions.values() if model.caution]
