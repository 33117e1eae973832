"""Named configurations and promotion thresholds, from mlflow/configurations."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from egolake.core.errors import EgolakeError
from egolake.core.settings import Sections
from egolake.core.yaml_text import read_yaml
from egolake.training.settings import TrainingSettings
from egolake.training.task import Configuration, Task


def find_configuration(
    task: Task, name: str | None = None, changes: Mapping[str, Any] | None = None
) -> tuple[str, Configuration]:
    """By its name in any letter case, from a YAML file, or the default."""
    catalogue = _catalogue(task)
    name = name or catalogue["default"]
    known = {known.lower(): known for known in catalogue["configurations"]}
    if name.lower() in known:
        name = known[name.lower()]
        fields = catalogue["configurations"][name]
    elif Path(name).is_file():
        name, fields = Path(name).stem, _read(Path(name))
    else:
        raise EgolakeError(
            f"There is no {task.name} configuration {name}; name a YAML file or one of "
            f"{', '.join(known.values())}."
        )
    return name, checked(task, {**fields, **(changes or {})})


def configuration_names(task: Task) -> list[str]:
    return list(_catalogue(task)["configurations"])


def checked(task: Task, fields: Mapping[str, Any]) -> Configuration:
    try:
        return task.configuration_type.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        cause = "there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise EgolakeError(f"The {task.name} configuration is wrong at {where}: {cause}.") from None


def thresholds(task: Task, settings: Sections) -> dict[str, float]:
    return {
        **_catalogue(task)["thresholds"],
        **settings.of(TrainingSettings).thresholds.get(task.name, {}),
    }


def _catalogue(task: Task) -> dict[str, Any]:
    return yaml.safe_load(
        (files("egolake.configurations") / f"{task.configurations_name}.yaml").read_bytes()
    )


def _read(path: Path) -> dict[str, Any]:
    fields = read_yaml(path)
    if not isinstance(fields, dict):
        raise EgolakeError(f"{path} is not YAML with a `name: value` on each line.")
    return fields
