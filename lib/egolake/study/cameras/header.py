"""One file's metadata. It is kept in the lake, so that a file is opened only once."""

from egolake.core.settings import Section

READER_VERSION = 3
"""Raise it when a reader would find something else in the same file."""


class Header(Section):
    """The size, time and other metadata of one file, or the `problem` with it."""

    problem: str | None = None
    content_id: str | None = None
    width: int = 0
    height: int = 0
    orientation: int | None = None
    time: str | None = None
    """Time of capture, in ISO form, with its offset if it has one."""
    saved: str | None = None
    """For a photo with no time of capture, when it was last saved, unless by a photo editor."""
    xmp_time: str | None = None
    """For a photo with no time in its EXIF, the time of capture in its XMP metadata."""
    gps_time: str | None = None
    """When the camera last had its position, in UTC."""
    make: str | None = None
    focal_35mm: float | None = None
    seconds: float = 0
    frame_rate: float = 0
    has_sound: bool = False

    def stored(self) -> str:
        return f"{READER_VERSION}{self.model_dump_json(exclude_defaults=True)}"

    @classmethod
    def from_stored(cls, text: str, was_usable: bool) -> "Header | None":
        """An older reader's header is kept if it `was_usable`, so an upgrade opens no photo."""
        version, brace, fields = text.partition("{")
        is_current = version == str(READER_VERSION)
        return cls.model_validate_json(brace + fields) if is_current or was_usable else None
