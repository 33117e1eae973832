"""Settings of training and of the model registry."""

from pydantic import Field

from egolake.core.settings import Section


class TrainingSettings(Section):
    """The registry's name, the held-out share and the promotion thresholds."""

    registry_name: str = Field(default="egolake", pattern=r"^[A-Za-z0-9_-]+$")
    """Names the MLflow experiment and starts each model's name, as in `egolake-detection`. Give
    each study its own when studies share an MLflow server."""
    held_out_share: float = Field(default=0.25, gt=0, lt=1)
    """Share of the labelled participants that no version is ever trained on."""
    thresholds: dict[str, dict[str, float]] = Field(default_factory=dict)
    """Promotion thresholds by task and metric, such as `{detection: {f1: 0.8}}`, in place of
    those in mlflow/configurations."""
