"""Which model versions made a lake's rows. The champion may have moved on since."""

from dataclasses import dataclass

from egolake.core.errors import EgolakeError
from egolake.core.settings import Sections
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
    """A sentence, if it did not come through the gate."""


def models_used(cohort: Cohort, settings: Sections) -> list[ModelUsed]:
    used = []
    for task, spec in TASKS.items():
        numbers = {
            int(number)
            for table, column in spec.version_columns
            for number in cohort.sql(f"SELECT DISTINCT {column} FROM {table}")[column].dropna()
        }
        used += [_describe(cohort, settings, task, number) for number in sorted(numbers)]
    answered = cohort.sql(
        "SELECT DISTINCT question, model_version FROM answers WHERE model_version IS NOT NULL "
        "ORDER BY question, model_version"
    )
    return used + [
        _describe(cohort, settings, question, int(number))
        for question, number in answered.to_numpy()
    ]


def _describe(cohort: Cohort, settings: Sections, task: str, number: int) -> ModelUsed:
    try:
        version = Registry.of(cohort.lake.root, settings).version(task, number)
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
