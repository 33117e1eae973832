"""The gate between a trained version and the nightly job."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path

from egolake.core.errors import EgolakeError
from egolake.training.configurations import thresholds
from egolake.training.evaluate import extractor_clash, open_registry
from egolake.training.metrics import Metrics
from egolake.training.reading import gathered
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import FORCED, ModelVersion
from egolake.training.scoring import outcomes_of
from egolake.training.task import Source, Task


@dataclass(frozen=True)
class Decision:
    accepted: bool
    reason: str
    metrics: Metrics = field(default_factory=dict)
    champion_metrics: Metrics = field(default_factory=dict)


def promote(
    task: Task, source: Source, number: int | None = None, force: bool = False
) -> tuple[ModelVersion, Decision]:
    """Gates that version, or the newest. `force` skips the scores, but never the extractors."""
    registry = open_registry(source)
    if force and number is None:
        raise EgolakeError("--force needs --version, to say which version to make champion.")
    if not (versions := registry.versions(task.name)):
        raise EgolakeError(f"There is no {task.name} model yet; `egolake train` makes one.")
    # A starter may have been registered since the study's own newest.
    newest = max(versions, key=lambda version: (not version.is_starter, version.version))
    candidate = newest if number is None else registry.version(task.name, number)
    champion = registry.champion(task.name)
    if champion and candidate.version == champion.version:
        return candidate, Decision(True, "it was already")
    if gone := source.lake.withdrawn() & set(candidate.participants):
        decision = Decision(False, f"it was trained on {min(gone)}, who has withdrawn; train again")
    elif clash := extractor_clash(task, candidate, registry.load(candidate), source):
        decision = Decision(False, clash)
    elif force:
        replaced = f", in place of version {champion.version}" if champion else ""
        decision = Decision(True, f"{FORCED}{replaced}")
    else:
        decision = _compare(task, source, registry, candidate, champion)
    if registry.champion(task.name) != champion:
        decision = Decision(False, "the champion changed during the comparison; promote again")
    _record(registry, candidate, champion, decision)
    if decision.accepted:
        registry.set_champion(candidate)
    return candidate, decision


def _compare(
    task: Task,
    source: Source,
    registry: Registry,
    candidate: ModelVersion,
    champion: ModelVersion | None,
) -> Decision:
    rival = registry.load(champion) if champion else None
    if champion and extractor_clash(task, champion, rival, source):
        # It cannot read these features, so the thresholds alone decide.
        champion = None
    seen = {*candidate.participants, *(champion.participants if champion else ())}
    with gathered(task, _with_own_files(source, candidate), lambda p: p not in seen) as found:
        test = found.data
        if not test.participants:
            return Decision(False, "no labelled participant is new to both it and the champion")
        if len(test.label_counts) < 2:
            return Decision(False, "the held-out participants' labels are of one class only")
        metrics = task.metrics(outcomes_of(registry.load(candidate), test))
        to_beat = task.metrics(outcomes_of(rival, test)) if champion and rival else {}
    faults = _shortfalls(task, metrics, thresholds(task, source.settings))
    name = task.primary_metric
    standing = f"{name} {metrics[name]:.3f}"
    if champion:
        standing += f" against {to_beat[name]:.3f} for version {champion.version}"
        if not task.reaches(name, metrics[name], to_beat[name]):
            faults.append(f"it is worse than the champion, with {standing}")
    reason = "; ".join(faults) or f"it passes the thresholds, with {standing}"
    tested = f"{test.n_labels} examples of {len(test.participants)} held-out participant(s)"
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


def _shortfalls(task: Task, metrics: Metrics, bars: dict[str, float]) -> list[str]:
    if unknown := set(bars) - set(metrics):
        raise EgolakeError(
            f"There can be no {task.name} threshold on {min(unknown)}; the metrics are "
            f"{', '.join(metrics)}."
        )
    return [
        f"{name} is {'undefined' if math.isnan(metrics[name]) else f'{metrics[name]:.3f}'} "
        f"and must be at {'most' if name in task.lower_is_better else 'least'} {bar:g}"
        for name, bar in bars.items()
        if not task.reaches(name, metrics[name], bar)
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
