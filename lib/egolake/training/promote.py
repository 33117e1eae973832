"""The promotion gate: the checks that a version must pass to become the champion."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from egolake.core.errors import EgolakeError
from egolake.training.configurations import thresholds
from egolake.training.evaluate import extractor_mismatch
from egolake.training.metrics import Metrics
from egolake.training.minutes import MeasureMinutes
from egolake.training.reading import gathered
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import FORCED, ModelVersion
from egolake.training.scoring import outcomes_of
from egolake.training.task import Source, Task


@dataclass(frozen=True)
class Decision:
    """Whether the gate accepts a version, why, and the scores that it compared."""

    accepted: bool
    reason: str
    metrics: Metrics = field(default_factory=dict)
    champion_metrics: Metrics = field(default_factory=dict)


@dataclass(frozen=True)
class Promotion:
    """Compares a candidate version with the champion, and promotes it if it passes."""

    task: Task
    source: Source
    registry: Registry
    candidate: ModelVersion
    champion: ModelVersion | None

    @classmethod
    def of(cls, task: Task, source: Source, registry: Registry, number: int | None) -> "Promotion":
        """The candidate is that version or, by default, the newest that the study trained."""
        if not (versions := registry.versions(task.name)):
            raise EgolakeError(f"There is no {task.name} model yet; `egolake train` makes one.")
        newest = max(versions, key=lambda version: (not version.is_starter, version.version))
        candidate = newest if number is None else registry.version(task.name, number)
        return cls(task, source, registry, candidate, registry.champion(task.name))

    @property
    def is_champion(self) -> bool:
        return bool(self.champion and self.champion.version == self.candidate.version)

    @cached_property
    def obstacle(self) -> str:
        """Why the candidate cannot be promoted even with --force. Empty if it can be."""
        if any(map(self.source.has_withdrawn, self.candidate.participants)):
            return "it was trained on a participant who has since withdrawn; train again"
        return self._mismatch(self.candidate)

    @cached_property
    def rival(self) -> ModelVersion | None:
        """The champion, unless it is the candidate or cannot read the lake's features."""
        champion = self.champion
        return None if not champion or self.is_champion or self._mismatch(champion) else champion

    def decide(self, measure: MeasureMinutes, force: bool = False) -> Decision:
        if self.obstacle:
            return Decision(False, self.obstacle)
        if self.is_champion:
            return Decision(True, "it was already")
        if force:
            replaced = f", in place of version {self.champion.version}" if self.champion else ""
            return Decision(True, f"{FORCED}{replaced}")
        return self._compare(measure)

    def carry_out(self, decision: Decision) -> Decision:
        if self.is_champion:
            return decision
        now = self.registry.champion(self.task.name)
        if (now and now.version) != (self.champion and self.champion.version):
            # Not recorded, since it says nothing of the candidate.
            return Decision(False, "the champion changed during the comparison; promote again")
        _record(self.registry, self.candidate, self.champion, decision)
        if decision.accepted:
            self.registry.set_champion(self.candidate)
        return decision

    def _mismatch(self, version: ModelVersion) -> str:
        return extractor_mismatch(self.task, version, self.registry.load(version), self.source)

    def _compare(self, measure: MeasureMinutes) -> Decision:
        task, candidate, rival = self.task, self.candidate, self.rival
        seen = task.seen_by(candidate) | task.seen_by(rival)
        source = _with_own_files(self.source, candidate)
        with gathered(task, source, lambda participant_id: participant_id not in seen) as found:
            test = found.data
            if not test.participants:
                return Decision(False, "no labelled participant is new to both it and the champion")
            only_rules_out = bool(rival) and task.only_rules_out(test.label_counts)
            if len(test.label_counts) < 2 and not only_rules_out:
                return Decision(False, "the held-out participants' labels are of one class only")
            metrics = task.metrics(outcomes_of(self.registry.load(candidate), test))
            to_beat = task.metrics(outcomes_of(self.registry.load(rival), test)) if rival else {}
        limits = {} if only_rules_out else thresholds(task, source.settings)
        faults = _missed_thresholds(task, metrics, limits)
        name = task.primary_metric
        comparison = f"{name} {metrics[name]:.3f}"
        if rival:
            comparison += f" against {to_beat[name]:.3f} for version {rival.version}"
            if not task.reaches(name, metrics[name], to_beat[name]):
                faults.append(f"it is worse than the champion, with {comparison}")
        if rival and (own := measure(candidate, seen)) and (other := measure(rival, seen)):
            error = (
                f"an error of {own.error:.1f} {own.name} minutes a day against {other.error:.1f}"
            )
            comparison += f" and {error}"
            if own.error > other.error:
                faults.append(f"it makes the minutes worse, with {error}")
            metrics |= {f"minutes.{name}": value for name, value in own.metrics().items()}
            to_beat |= {f"minutes.{name}": value for name, value in other.metrics().items()}
        passed = (
            "it is no worse than the champion" if only_rules_out else "it passes the thresholds"
        )
        reason = "; ".join(faults) or f"{passed}, with {comparison}"
        how = (
            "participant(s), cross-validated" if task.is_cross_fitted else "held-out participant(s)"
        )
        tested = f"{test.n_labels} examples of {len(test.participants)} {how}"
        return Decision(not faults, f"{reason}, on {tested}", metrics, to_beat)


def _with_own_files(source: Source, candidate: ModelVersion) -> Source:
    """A version that was trained from files is gated on them, unless others are named."""
    if source.files or not candidate.files:
        return source
    files = {option: Path(path) for option, path in candidate.files.items()}
    for option, path in files.items():
        if not path.exists():
            raise EgolakeError(
                f"Version {candidate.version} was trained from {path}, which is gone; give "
                f"--{option.replace('_', '-')} with its held-out participants."
            )
    return replace(source, **files)  # type: ignore[arg-type]


def _missed_thresholds(task: Task, metrics: Metrics, limits: dict[str, float]) -> list[str]:
    if unknown := set(limits) - set(metrics):
        raise EgolakeError(
            f"There can be no {task.name} threshold on {min(unknown)}; the metrics are "
            f"{', '.join(metrics)}."
        )
    return [
        f"{name} is {'undefined' if math.isnan(metrics[name]) else f'{metrics[name]:.3f}'} "
        f"and must be at {'most' if name in task.lower_is_better else 'least'} {limit:g}"
        for name, limit in limits.items()
        if not task.reaches(name, metrics[name], limit)
    ]


def _record(
    registry: Registry, candidate: ModelVersion, champion: ModelVersion | None, decision: Decision
) -> None:
    outcome = "promoted" if decision.accepted else "refused"
    with registry.run(f"{candidate.task} version {candidate.version} {outcome}") as run:
        run.log_parameters(
            {
                "task": candidate.task,
                "candidate": candidate.version,
                "champion": champion.version if champion else None,
                "decision": outcome,
                "reason": decision.reason,
            }
        )
        run.log_metrics(decision.metrics)
        run.log_metrics({f"champion.{k}": v for k, v in decision.champion_metrics.items()})
    registry.record_decision(candidate, f"{outcome}: {decision.reason}")
