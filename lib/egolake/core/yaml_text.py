"""The one reader of YAML that users write. Any mistake in it gives a message with its line."""

from pathlib import Path
from typing import Any

import yaml

from egolake.core.errors import EgolakeError

MAX_MEGABYTES = 16
"""More than the largest set of questions takes, in any script."""
MAX_DEPTH, MAX_VALUES = 30, 100_000
_TAG = "tag:yaml.org,2002:"


def read_yaml(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise EgolakeError(f"{path} is over {MAX_MEGABYTES} MB, so it is not a settings file.")
        return parse_yaml(path.read_bytes(), str(path))
    except OSError as error:
        raise EgolakeError(f"Cannot read {path}: {error.strerror}.") from None


def parse_yaml(text: str | bytes, name: str) -> Any:
    """Dates and clock times stay text, for the setting that takes them to parse."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise EgolakeError(f"{name}, line {line}: {error.problem}.") from None
    except yaml.YAMLError:
        raise EgolakeError(f"{name} is not text in UTF-8; save it as that.") from None


def _mistake(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


class _Loader(yaml.SafeLoader):
    def __init__(self, stream: str | bytes) -> None:
        super().__init__(stream)
        self._depth = self._values = 0
        self._sizes: dict[int, int] = {}
        """The number of values in each finished node, which an alias of it repeats."""

    def fetch_flow_collection_start(self, token_class: Any) -> None:
        """The scanner reads ahead of the nodes, and slows with every bracket that is open."""
        if self.flow_level >= MAX_DEPTH:
            raise _mistake(f"values are nested more than {MAX_DEPTH} deep", self.get_mark())
        super().fetch_flow_collection_start(token_class)

    def compose_node(self, parent: Any, index: Any) -> Any:
        is_alias, before = self.check_event(yaml.AliasEvent), self._values
        mark = self.peek_event().start_mark
        if self._depth >= MAX_DEPTH:
            raise _mistake(f"values are nested more than {MAX_DEPTH} deep", mark)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        if is_alias and id(node) not in self._sizes:
            raise _mistake("this value contains itself", mark)
        self._values += self._sizes[id(node)] if is_alias else 1
        self._sizes.setdefault(id(node), self._values - before)
        if self._values > MAX_VALUES:
            raise _mistake(f"there are more than {MAX_VALUES:,} values", mark)
        return node

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        # YAML 1.1 reads 18:30 as the number 1110.
        is_clock = node.tag in (f"{_TAG}int", f"{_TAG}float") and ":" in node.value
        if is_clock or node.tag == f"{_TAG}timestamp":
            return self.construct_scalar(node)
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError):
            kind = node.tag.removeprefix(_TAG)
            raise _mistake(f"{node.value[:40]!r} is not a valid {kind}", node.start_mark) from None

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """YAML's own rule, that the last of two equal keys wins, would drop settings silently."""
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if (name := str(key.value)) in seen:
                raise _mistake(f"{name} is given twice", key.start_mark)
            seen.add(name)
            if isinstance(key, yaml.ScalarNode) and key.tag != f"{_TAG}merge":
                key.tag = f"{_TAG}str"  # YAML would read a name like yes as a boolean.
        return super().construct_mapping(node, deep)
