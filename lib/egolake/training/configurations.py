"""Named configurations and promotion thresholds, from mlflow/configurations."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from egolake.core.errors import EgolakeError
from egolake.core.yaml_text import read_yaml
from egolake.training.settings import TrainingSettings
from egolake.training.task import Configuration, Task


def find_configuration(
    task: Task, name: str | None = None, changes: Mapping[str, Any] | None = None
) -> tuple[str, Configuration]:
    """Finds it by its name in any letter case or in a YAML file. With no name, the default."""
    catalogue = configurations_file(task)
    name = name or catalogue["default"]
    known = {known.lower(): known for known in catalogue["configurations"]}
    if name.lower() in known:
        name = known[name.lower()]
        fields = catalogue["configurations"][name]
    elif Path(name).is_file():
        if not isinstance(fields := read_yaml(Path(name)), dict):
            raise EgolakeError(f"{name} is not YAML with a `name: value` on each line.")
        name = Path(name).stem
    else:
        raise EgolakeError(
            f"There is no {task.name} configuration {name}; name a YAML file or one of "
            f"{', '.join(known.values())}."
        )
    return name, parse_configuration(task, {**fields, **(changes or {})})


def parse_configuration(task: Task, fields: Mapping[str, Any]) -> Configuration:
    try:
        return task.configuration_type.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        cause = "there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise EgolakeError(f"The {task.name} configuration is wrong at {where}: {cause}.") from None


def thresholds(task: Task) -> dict[str, float]:
    own = task.settings.of(TrainingSettings).thresholds.get(task.name, {})
    return configurations_file(task)["thresholds"] | own


def configurations_file(task: Task) -> dict[str, Any]:
    path = files("egolake.configurations") / f"{task.configurations_name}.yaml"
    return yaml.safe_load(path.read_bytes())
