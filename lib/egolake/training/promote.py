"""The promotion gate: the checks that a version must pass to become the champion."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path

from egolake.core.errors import EgolakeError
from egolake.core.words import counted
from egolake.training.configurations import thresholds
from egolake.training.metrics import Metrics
from egolake.training.minutes import MeasureMinutes
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import FORCED, ModelVersion
from egolake.training.scoring import predict_all, values_of
from egolake.training.source import ExampleSource
from egolake.training.task import Task


@dataclass(frozen=True)
class Decision:
    """Whether the gate accepts a version, why, and the scores that it compared."""

    accepted: bool
    reason: str
    metrics: Metrics = field(default_factory=dict)
    """The names of the champion's start with `champion.`."""


class Promotion:
    """Compares a candidate version with the champion, and promotes it if it passes."""

    def __init__(self, source: ExampleSource, registry: Registry, number: int | None) -> None:
        """The candidate is that version or, by default, the newest that the study trained."""
        self._source, self._registry, name = source, registry, source.task.name
        if not (versions := registry.versions(name)):
            raise EgolakeError(f"There is no {name} model yet; `egolake train` makes one.")
        newest = max(versions, key=lambda version: (not version.is_starter, version.version))
        self.candidate = newest if number is None else registry.version(name, number)
        self._predictor = registry.load(self.candidate)
        self._champion = champion = registry.champion(name)
        self._champion_number = champion.version if champion else None
        self._is_champion = self._champion_number == self.candidate.version
        self.blocker = source.mismatch(self.candidate)
        """Why the candidate cannot be promoted even with --force. Empty if it can be."""
        if source.withdrawn_among(self.candidate.participants):
            self.blocker = "it was trained on a participant who has since withdrawn; train again"
        is_comparable = champion and not self._is_champion and not source.mismatch(champion)
        self.to_beat = champion if is_comparable else None
        """The champion, unless it is the candidate or cannot read the lake's features."""

    def decide(self, measure: MeasureMinutes, force: bool) -> Decision:
        if self.blocker:
            return Decision(False, self.blocker)
        if self._is_champion:
            return Decision(True, "it was already")
        if force:
            replaced = f", in place of version {self._champion_number}" if self._champion else ""
            return Decision(True, f"{FORCED}{replaced}")
        return self._compare(measure)

    def apply(self, decision: Decision) -> Decision:
        """Records the decision in MLflow and, if it accepts the candidate, promotes it."""
        registry, candidate = self._registry, self.candidate
        if self._is_champion:
            return decision
        now = registry.champion(candidate.task)
        if (now and now.version) != self._champion_number:
            # Not recorded, since it says nothing of the candidate.
            return Decision(False, "the champion changed during the comparison; promote again")
        outcome = "promoted" if decision.accepted else "refused"
        with registry.run(f"{candidate.task} version {candidate.version} {outcome}") as run:
            run.log_parameters(
                {
                    "task": candidate.task,
                    "candidate": candidate.version,
                    "champion": self._champion_number,
                    "decision": outcome,
                    "reason": decision.reason,
                }
            )
            run.log_metrics(decision.metrics)
        registry.record_decision(candidate, f"{outcome}: {decision.reason}")
        if decision.accepted:
            registry.set_champion(candidate)
        return decision

    def _compare(self, measure: MeasureMinutes) -> Decision:
        task, candidate, champion = self._source.task, self.candidate, self.to_beat
        seen = task.seen_by(candidate) | task.seen_by(champion)
        with _with_own_files(self._source, candidate).read(left_out=seen) as data:
            test = data.examples
            if not test.participants:
                return Decision(False, "no labelled participant is new to both it and the champion")
            has_thresholds = not (champion and task.is_mostly_negative(test.label_counts))
            if len(test.label_counts) < 2 and has_thresholds:
                return Decision(False, "the held-out participants' labels are of one class only")
            own = task.metrics(predict_all(self._predictor, test))
            other = (
                task.metrics(predict_all(self._registry.load(champion), test)) if champion else {}
            )
        faults = _missed_thresholds(task, own) if has_thresholds else []
        name = task.primary_metric
        comparison = f"{name} {own[name]:.3f}"
        if champion:
            comparison += f" against {other[name]:.3f} for version {champion.version}"
            if not task.is_as_good(name, own[name], other[name]):
                faults.append(f"it is worse than the champion, with {comparison}")
        if champion and (new := measure(candidate, seen)) and (old := measure(champion, seen)):
            own |= _prefixed("minutes", values_of(new.figures))
            other |= _prefixed("minutes", values_of(old.figures))
            error, to_beat = own["minutes.error"], other["minutes.error"]
            errors = f"an error of {error:.1f} {new.name} minutes a day against {to_beat:.1f}"
            comparison += f" and {errors}"
            if error > to_beat:
                faults.append(f"it makes the minutes worse, with {errors}")
        passed = "passes the thresholds" if has_thresholds else "is no worse than the champion"
        reason = "; ".join(faults) or f"it {passed}, with {comparison}"
        who = "participant" if task.is_cross_fitted else "held-out participant"
        how = ", cross-validated" if task.is_cross_fitted else ""
        reason += f", on {test.n_labels} examples of {counted(len(test.participants), who)}{how}"
        return Decision(not faults, reason, own | _prefixed("champion", other))


def _prefixed(prefix: str, metrics: Metrics) -> Metrics:
    return {f"{prefix}.{name}": value for name, value in metrics.items()}


def _with_own_files(source: ExampleSource, candidate: ModelVersion) -> ExampleSource:
    """A version that was trained from files is tested on them, unless others are named."""
    files = source.files or {option: Path(path) for option, path in candidate.files.items()}
    for option, path in files.items():
        if not path.exists():
            raise EgolakeError(
                f"Version {candidate.version} was trained from {path}, which is gone; give "
                f"--{option.replace('_', '-')} with its held-out participants."
            )
    return replace(source, files=files)


def _missed_thresholds(task: Task, metrics: Metrics) -> list[str]:
    limits = thresholds(task)
    if unknown := set(limits) - set(metrics):
        raise EgolakeError(
            f"There can be no {task.name} threshold on {min(unknown)}; the metrics are "
            f"{', '.join(metrics)}."
        )
    return [
        f"{name} is {'undefined' if math.isnan(metrics[name]) else f'{metrics[name]:.3f}'} "
        f"and must be at {'most' if name in task.lower_is_better else 'least'} {limit:g}"
        for name, limit in limits.items()
        if not task.is_as_good(name, metrics[name], limit)
    ]
