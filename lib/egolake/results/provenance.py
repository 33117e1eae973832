"""Which model versions made a lake's rows. The champion may have moved on since."""

from dataclasses import dataclass

from egolake.core.errors import EgolakeError
from egolake.core.settings import Sections
from egolake.lake.store import Lake
from egolake.nightly.tasks import TASKS
from egolake.results.cohort import Cohort
from egolake.training.registry.models import Registry

_HEADLINE_METRICS = {"f1": "F1", "auc": "AUC", "accuracy": "accuracy", "mse": "MSE"}


@dataclass(frozen=True)
class ModelUsed:
    """A model version that made some of the rows, and how it was trained."""

    task: str
    version: int
    is_starter: bool | None
    """None when the registry cannot say."""
    origin: str
    weights_digest: str | None = None
    caution: str | None = None
    """A sentence, if it did not pass the promotion gate."""


def models_used(cohort: Cohort, settings: Sections) -> list[ModelUsed]:
    """The tasks' versions in the order of the tasks, and then those of the study's questions."""
    columns = [
        f"SELECT DISTINCT {place} AS place, '{task}' AS task, {column} AS number FROM {table}"
        for place, (task, spec) in enumerate(TASKS.items())
        for table, column in spec.version_columns
    ]
    columns.append(f"SELECT DISTINCT {len(TASKS)}, question, model_version FROM answers")
    used = cohort.sql(f"{' UNION '.join(columns)} ORDER BY 1, 2, 3").dropna()
    registry = Registry.of(cohort.lake.root, settings)
    return [_describe(registry, row.task, int(row.number)) for row in used.itertuples()]


def predates_moments(lake: Lake) -> bool:
    """Whether release 0.1.0 made the results. It stored observed time, but no `moments`."""
    return bool(lake.table("wear_periods").files()) and not lake.table("moments").files()


def _describe(registry: Registry, task: str, number: int) -> ModelUsed:
    try:
        version = registry.version(task, number)
    except EgolakeError:
        return ModelUsed(task, number, None, "not found in the registry, so of unknown training")
    scores = ", ".join(
        f"{label} {version.metrics[name]:.2f}"
        for name, label in _HEADLINE_METRICS.items()
        if name in version.metrics
    )
    if version.is_starter:
        origin = "starter model, not trained on this study"
    elif version.files:
        origin = "trained on files from outside the lake"
    else:
        origin = f"trained on labels from {len(version.participants)} of the study's participants"
    if scores and not version.is_starter:
        origin += f"; {scores} on held-out data"
    digest = version.weights_digest
    return ModelUsed(task, number, version.is_starter, origin, digest, version.caution)
