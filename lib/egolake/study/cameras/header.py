"""What one file says about itself. It is kept in the lake, so that a file is opened once."""

from egolake.core.settings import Section

READER_VERSION = 2
"""Raise it when a reader would find something else in the same file."""


class Header(Section):
    problem: str | None = None
    content_id: str | None = None
    width: int = 0
    height: int = 0
    orientation: int | None = None
    time: str | None = None
    """Time of capture, in ISO form, with its offset if it has one."""
    saved: str | None = None
    """When a file that has no such time was last written, unless an editor did that."""
    make: str | None = None
    focal_35mm: float | None = None
    seconds: float = 0
    frame_rate: float = 0
    has_sound: bool = False

    def stored(self) -> str:
        return f"{READER_VERSION}{self.model_dump_json(exclude_defaults=True)}"

    @classmethod
    def from_stored(cls, text: str, has_served: bool) -> "Header | None":
        """An earlier reader's header is kept if it `has_served`, so an upgrade opens no photo."""
        version, brace, fields = text.partition("{")
        is_current = version == str(READER_VERSION)
        return cls.model_validate_json(brace + fields) if is_current or has_served else None
