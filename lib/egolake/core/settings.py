"""Base classes for study.yaml and its sections."""

from difflib import get_close_matches
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError


class Section(BaseModel):
    """A frozen group of settings, in which an unknown or misspelt name is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


Kind = TypeVar("Kind", bound=Section)


class Sections(Section):
    """All of a study's settings, for code that knows only some of the sections."""

    def of(self, kind: type[Kind]) -> Kind:
        return next(section for _, section in self if isinstance(section, kind))

    def extractors(self) -> dict[str, str]:
        """The models that the sections choose, by role."""
        named = (section.extractors() for _, section in self if hasattr(section, "extractors"))
        return {role: name for roles in named for role, name in roles.items()}


def explain(error: ValidationError, kind: type[Sections]) -> str:
    """The first mistake in the settings, as a sentence for the user."""
    first = error.errors()[0]
    name = ".".join(map(str, first["loc"]))
    if first["type"] == "model_type":
        return f"{name or 'the file'} must hold lines like `name: value`."
    if first["type"] != "extra_forbidden":
        return f"{name}: {first['msg'].removeprefix('Value error, ').rstrip('.')}."
    known = {field: f"{section}.{field}" for section, group in kind() for field, _ in group} | {
        section: section for section in kind.model_fields
    }
    close = get_close_matches(str(first["loc"][-1]).lower(), known, n=1)
    return f"there is no setting {name}" + (f"; did you mean {known[close[0]]}?" if close else ".")
