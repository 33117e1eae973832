"""Video and time-lapse files, sampled to a stream of photos."""

import hashlib
import math
import re
from datetime import timedelta
from typing import IO

from egolake.core.video import NoFrame, Video
from egolake.study.cameras.header import Header
from egolake.study.cameras.stamp import TimeSource
from egolake.study.cameras.written_times import written_time

MAX_SAMPLES = 100_000

_DIGESTED_BYTES = 2**20
# A rotation of 0 tells nothing: a camera without a sensor writes it however it is worn.
_ORIENTATION_BY_TURN = {90: 8, 180: 3, 270: 6}
# Depending on the model, these write local time or UTC where the standard asks for UTC.
_UNSURE_MAKERS = re.compile(r"gopro|ambarella|novatek|caep|niko|pana|fujifilm|olympus", re.I)


def read_video(file: IO[bytes], size_bytes: int) -> Header:
    """Decodes the first frame, which carries the rotation."""
    import av

    content = hashlib.sha256(str(size_bytes).encode())
    for start in (0, size_bytes // 2, max(size_bytes - _DIGESTED_BYTES, 0)):
        file.seek(start)
        content.update(file.read(_DIGESTED_BYTES))
    try:
        video = Video(file)
        frame, stream = video.frame_at(0), video.stream
        rate = stream.average_rate or stream.guessed_rate
        seconds = (video.container.duration or 0) / av.time_base
        if stream.duration and stream.time_base:
            seconds = float(stream.duration * stream.time_base)
        seconds = seconds or video.counted_seconds()
    except NoFrame as error:
        return Header(problem=str(error))
    except av.FFmpegError:
        return Header(problem="truncated or mislabelled: not a readable video")
    if not (rate and seconds > 0):
        return Header(problem="truncated: the video has no length")
    width, height = video.shown_size(frame)
    return Header(
        content_id=content.hexdigest()[:24],
        width=width,
        height=height,
        orientation=_ORIENTATION_BY_TURN.get(frame.rotation % 360),
        time=_start(video.stream.metadata | video.container.metadata, seconds),
        seconds=seconds,
        frame_rate=float(rate),
        has_sound=bool(video.container.streams.audio),
    )


def _start(tags: dict[str, str], seconds: float) -> str | None:
    # Apple's own tag outlasts a copy from the phone, which sets the standard one anew.
    if stamp := written_time(tags.get("com.apple.quicktime.creationdate", ""), TimeSource.VIDEO):
        return stamp.time.isoformat()
    stamp = written_time(tags.get("creation_time", ""), TimeSource.VIDEO)
    if not stamp or (stamp.time.tzinfo and _UNSURE_MAKERS.search(" ".join(tags.values()))):
        return None
    is_end = "com.android.version" in tags  # Android notes when the recording ended.
    return (stamp.time - timedelta(seconds=round(seconds) if is_end else 0)).isoformat()


def samples(
    header: Header, frame_interval: float | None, sample_seconds: float
) -> list[tuple[float, timedelta]]:
    """Each sampled frame's position in the file, and the real time since the first frame.

    `frame_interval` is the real time between a time-lapse's frames; None means real time.
    Raises ValueError past MAX_SAMPLES.
    """
    interval = frame_interval or 1 / header.frame_rate
    frames = max(round(header.seconds * header.frame_rate), 1)
    step = max(round(sample_seconds / interval), 1)
    if math.ceil(frames / step) > MAX_SAMPLES:
        raise ValueError(f"it would give more than {MAX_SAMPLES:,} photos; split it")
    sampled = range(0, frames, step)
    return [(at / header.frame_rate, timedelta(seconds=round(at * interval))) for at in sampled]
