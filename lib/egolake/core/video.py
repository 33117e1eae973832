"""The frame that a video shows at a given time, in any container."""

import heapq
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

READ_OPTIONS = {"block_size": 2**19, "cache_type": "blockcache"}
"""For fsspec. Object storage would otherwise fetch 50 MB at every seek."""

# A playlist under a video's name would make FFmpeg open the addresses in it.
_CONTAINERS = {"format_whitelist": "mov,avi,matroska,mpegts,asf,flv"}
_ROUNDING_SECONDS = 0.002
_MAX_STRETCH = 4
"""A sample aspect ratio beyond this is damaged metadata."""


class NoFrame(Exception):
    """The video has no frame that can be decoded at the time asked for."""


class _Timed(NamedTuple):
    seconds: float
    frame: Any


class Video:
    """An open video, from which frames are decoded by their time. Raises PyAV's errors.

    It continues from the last decoded frame if that is quicker than seeking to a key frame.
    """

    _shown: _Timed
    _next: _Timed | None

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._near_seconds = 1.0
        self._rewind()
        self._origin = self._shown.seconds

    def frame_at(self, seconds: float) -> Any:
        """The frame that is shown `seconds` after the first."""
        wanted = self._origin + seconds + _ROUNDING_SECONDS
        if not 0 <= wanted - self._shown.seconds <= self._near_seconds:
            self._seek(wanted)
            self._near_seconds = max(self._near_seconds, wanted - self._shown.seconds)
        while self._next and self._next.seconds <= wanted:
            self._shown, self._next = self._next, next(self._frames, None)
        frame = self._shown.frame
        lasts = max(1, frame.duration * self.stream.time_base, 1 / (self.stream.average_rate or 1))
        if not self._next and wanted - self._shown.seconds > lasts + 2 * _ROUNDING_SECONDS:
            raise NoFrame(f"the video ends before {seconds:g} s")
        return frame

    def shown_size(self, frame: Any) -> tuple[int, int]:
        """The frame's width and height in square pixels; anamorphic video stores others."""
        ratio = self.stream.sample_aspect_ratio
        if not ratio or not 1 / _MAX_STRETCH <= ratio <= _MAX_STRETCH:
            return frame.width, frame.height
        return max(round(frame.width * ratio), 1), frame.height

    def counted_seconds(self) -> float:
        """The length by its packets, for a recording that was streamed and so stores none."""
        self._open()
        times = [each.pts for each in self.container.demux(self.stream) if each.pts is not None]
        span = float((max(times) - min(times)) * self.stream.time_base) if times else 0
        self._rewind()
        return span * len(times) / max(len(times) - 1, 1)

    def _open(self) -> None:
        import av

        self._file.seek(0)
        self.container = av.open(
            self._file, "r", container_options=_CONTAINERS, metadata_errors="ignore"
        )
        streams = self.container.streams.video
        if not streams or streams[0].codec_context is None:
            raise NoFrame("the file holds no video that can be decoded")
        self.stream: Any = streams[0]
        if self.stream.width * self.stream.height > 8192 * 8192:
            raise NoFrame("its frames are larger than 8192 by 8192 pixels")
        self.stream.codec_context.thread_count = 1

    def _rewind(self) -> None:
        self._open()
        if not self._start():
            raise NoFrame("truncated: the video has no frames")

    def _seek(self, wanted: float) -> None:
        """Some containers land after the time asked for, or between key frames: ask for earlier."""
        import av

        early = 0.0
        while wanted - early > self._origin + _ROUNDING_SECONDS:
            ticks = int((wanted - early) / self.stream.time_base)
            early = max(2 * early, 1)
            try:
                self.container.seek(ticks, stream=self.stream)
            except av.FFmpegError:
                continue
            if self._start() and self._shown.seconds <= wanted:
                return
        self._rewind()

    def _start(self) -> bool:
        self._frames = _decoded(self.container, self.stream)
        if first := next(self._frames, None):
            self._shown, self._next = first, next(self._frames, None)
        return first is not None


def _decoded(container: Any, stream: Any) -> Iterator[_Timed]:
    """From the next key frame on. A damaged packet is passed over, as a player does."""
    import av

    # These containers number frames as stored, which is not the order in which they are shown.
    is_numbered = container.format.name in ("avi", "asf")
    numbers: list[int] = []
    has_key = False
    for packet in container.demux(stream):
        has_key |= packet.is_keyframe
        if not has_key:
            continue
        if is_numbered and packet.dts is not None:
            heapq.heappush(numbers, packet.dts)
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            continue
        # A seek leaves frames that cannot be decoded, whose numbers must go with them.
        while frames and len(numbers) > len(frames) + stream.codec_context.reorder_depth:
            heapq.heappop(numbers)
        for frame in frames:
            ticks = heapq.heappop(numbers) if numbers else frame.pts
            if ticks is not None:
                yield _Timed(float(ticks * stream.time_base), frame)
