"""Video and time-lapse files, sampled to a stream of photos."""

import hashlib
import math
from typing import IO

from egolake.study.cameras.header import Header

MAX_SAMPLES = 100_000

# A playlist under a video's name would make FFmpeg open the addresses in it.
_CONTAINERS = {"format_whitelist": "mov,avi,matroska,mpegts"}
_DIGESTED_BYTES = 2**20
_MAX_FRAME_PIXELS = 8192 * 8192
_ORIENTATION_BY_TURN = {0: 1, 90: 8, 180: 3, 270: 6}


def read_video(file: IO[bytes], size_bytes: int) -> Header:
    """Decodes the first frame alone, which carries the rotation."""
    import av

    content = hashlib.sha256(str(size_bytes).encode())
    for start in (0, size_bytes // 2, max(size_bytes - _DIGESTED_BYTES, 0)):
        file.seek(start)
        content.update(file.read(_DIGESTED_BYTES))
    file.seek(0)
    try:
        with av.open(file, "r", container_options=_CONTAINERS, metadata_errors="ignore") as video:
            if not video.streams.video or video.streams.video[0].codec_context is None:
                return Header(problem="the file holds no video that can be decoded")
            stream = video.streams.video[0]
            if stream.width * stream.height > _MAX_FRAME_PIXELS:
                return Header(problem="its frames are larger than 8192 by 8192 pixels")
            frame = next(video.decode(stream), None)
            rate = stream.average_rate or stream.guessed_rate
            seconds = (video.duration or 0) / av.time_base
            if stream.duration and stream.time_base:
                seconds = float(stream.duration * stream.time_base)
            if not (frame and rate and seconds > 0):
                return Header(problem="truncated: the video has no frames or no length")
            return Header(
                content_id=content.hexdigest()[:24],
                width=frame.width,
                height=frame.height,
                orientation=_ORIENTATION_BY_TURN.get(frame.rotation % 360),
                seconds=seconds,
                frame_rate=float(rate),
                has_sound=bool(video.streams.audio),
            )
    except av.FFmpegError:
        return Header(problem="truncated or mislabelled: not a readable video")


def samples(
    header: Header, frame_interval: float | None, sample_seconds: float
) -> list[tuple[float, float]]:
    """Each sampled frame's position in the file, and the real seconds since the first frame.

    `frame_interval` is the real time between a time-lapse's frames; None means real time.
    Raises ValueError past MAX_SAMPLES.
    """
    interval = frame_interval or 1 / header.frame_rate
    frames = max(round(header.seconds * header.frame_rate), 1)
    step = max(round(sample_seconds / interval), 1)
    if math.ceil(frames / step) > MAX_SAMPLES:
        raise ValueError(f"it would give more than {MAX_SAMPLES:,} photos; split it")
    return [(at / header.frame_rate, at * interval) for at in range(0, frames, step)]
