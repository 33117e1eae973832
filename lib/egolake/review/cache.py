"""A cache for values that depend on the version of a table."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Cache:
    """Keeps one value under each name, and makes it again when its key changes."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[object, Any]] = {}

    def __call__(self, name: Hashable, key: object, make: Callable[[], Value]) -> Value:
        kept = self._kept.get(name)
        if kept is None or kept[0] != key:
            kept = self._kept[name] = key, make()
        return kept[1]
