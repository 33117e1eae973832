"""Counts and lists as they are written in a sentence."""

from collections.abc import Iterable


def counted(count: int, one: str, many: str | None = None) -> str:
    """Such as `1 day` or `1,200 days`. `many` is an irregular plural."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(items: Iterable[str], last: str = "or") -> str:
    """Such as `a, b or c`."""
    *most, final = items
    return f"{', '.join(most)} {last} {final}" if most else final
