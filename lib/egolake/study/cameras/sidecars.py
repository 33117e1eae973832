"""Sidecar files that hold a photo's time: Google Takeout's JSON, and XMP."""

import json
import re
from datetime import UTC, datetime

from egolake.study.cameras.header import Header
from egolake.study.cameras.written_times import time_in_xmp

# Takeout cuts `.supplemental-metadata` short in a long name, and moves a copy's (1) to the end.
_TAKEOUT = re.compile(r"(.+?)(\.[a-z]\w{1,3})(?:\.s[a-z-]*|\.)?(\(\d+\))?\.json")


def described_path(path: str) -> str | None:
    """The photo's path in lower case; an XMP file may give it without the suffix."""
    path = path.lower()
    if found := _TAKEOUT.fullmatch(path):
        return found[1] + (found[3] or "") + found[2]
    return path.removesuffix(".xmp") if path.endswith(".xmp") else None


def read_time_sidecar(data: bytes) -> Header:
    if time := time_in_xmp(data):
        return Header(time=time)
    try:
        seconds = int(json.loads(data)["photoTakenTime"]["timestamp"])
        return Header(
            time=datetime.fromtimestamp(seconds, UTC).isoformat() if seconds > 0 else None
        )
    except (ValueError, LookupError, TypeError, OverflowError, OSError, RecursionError):
        return Header(problem="the sidecar has no time of capture")
