"""One participant's cards: which camera each file is from, and when that camera says it was."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any

from egolake.core.camera_names import profile_name
from egolake.study.cameras import autographer, narrative, sensecam, video
from egolake.study.cameras.header import Header
from egolake.study.cameras.lenses import FIELDS_OF_VIEW
from egolake.study.cameras.listing import UNOPENABLE, ListedFile
from egolake.study.cameras.manifest import ManifestRow, Manifests
from egolake.study.cameras.opening import opened, read_headers
from egolake.study.cameras.roles import Role, role_of
from egolake.study.cameras.sidecars import described_path
from egolake.study.cameras.stamp import Stamp, TimeSource
from egolake.study.cameras.written_times import time_in_path, unix_time_in_name
from egolake.study.participant import Participant
from egolake.study.settings import IngestSettings

_NO_TIME = "no time in its name, its EXIF or a sidecar; give one in manifest.csv"
_NOT_LOGGED = "not in a SENSOR.CSV in its folder or above, and this camera's EXIF is not trusted"
_NO_START = "no start time in the video's name, nor a sure one inside it; give one in manifest.csv"
_NO_SPEED = (
    "silent, so perhaps a time-lapse: give its frame_interval_seconds, or list it in manifest.csv "
    "without one if it runs in real time"
)
_LONGEST_CLIP_SECONDS = 6
_GOPRO_VIDEO = re.compile(r"g[hxp]\d{6}|gopr\d{4}", re.I)
_SIDECARS = (Role.NARRATIVE_SIDECAR, Role.TIME_SIDECAR)
_LOG_READERS: dict[Role, Callable[[Iterable[str]], dict[str, Any]]] = {
    Role.AUTOGRAPHER_LOG: autographer.read_log,
    Role.SENSECAM_LOG: sensecam.read_log,
}
_STATUS = {
    Role.PREVIEW: "preview",
    Role.UNSUPPORTED: "rejected",
    Role.SYSTEM: "ignored",
    Role.OTHER: "ignored",
}


@dataclass(slots=True)
class Item:
    """A delivered file, or one sampled frame of a video."""

    file: ListedFile
    status: str
    reason: str | None = None
    header: Header | None = None
    camera: str | None = None
    stamps: Sequence[Stamp] = ()
    """Its time from each source that has one. The first is the most trusted, and is used."""
    orientation: int | None = None
    is_reusable: bool = False
    """Whether it depends only on this file, the manifests, and the logs and sidecars near it."""
    video_seconds: float | None = None
    elapsed: timedelta = timedelta(0)
    """Real time from the video's start, which its stamp gives, to this frame."""


class CardReader:
    """Recognises the camera and reads the camera time of each of a participant's files.

    `files` must include every manifest and camera log, and the sidecars of its photos. `all_paths`
    are those of all the participant's files.
    """

    def __init__(
        self,
        photos_root: str,
        files: Sequence[ListedFile],
        all_paths: Sequence[str],
        known: Mapping[ListedFile, Header],
        settings: IngestSettings,
        participant: Participant,
    ) -> None:
        self._settings, self._all_paths = settings, all_paths
        self._named_camera = (participant.camera or "unknown").lower()
        self._profile = profile_name(participant.camera)
        self._frame_interval = participant.frame_interval_seconds
        self._roles = {file: role_of(file.path) for file in files}
        readable = self._files_with(Role.PICTURE, Role.VIDEO, Role.OTHER, *_SIDECARS)
        self._headers = read_headers(photos_root, readable, known)
        self._narrative_sidecars = {
            file.path.lower(): self._headers[file.path]
            for file in self._files_with(Role.NARRATIVE_SIDECAR)
        }
        self._sidecar_times = {
            described_path(file.path): time
            for file in self._files_with(Role.TIME_SIDECAR)
            if (time := self._headers[file.path].time)
        }
        self._manifests = Manifests(photos_root, self._openable(Role.MANIFEST), settings.date_order)
        self._log_paths = {
            role: {path.rpartition("/")[0]: path for path in self._openable(role)}
            for role in _LOG_READERS
        }
        self._log = cache(partial(_read_log, photos_root))

    def items(self, kept_frames: Mapping[str, int]) -> Iterator[Item]:
        """Every file, in order of path. A photo that has a time is `accepted`.

        A video is left out if all its frames are among `kept_frames`, which counts them by path.
        """
        proxies, limit = self._proxies(), self._settings.max_megapixels
        for file, role in self._roles.items():
            header = self._headers.get(file.path)
            if role is Role.OTHER and header and header.problem:
                yield Item(file, "rejected", header.problem, header, is_reusable=True)
            elif header is None or role in (Role.OTHER, *_SIDECARS):
                reason = header.problem if header and header.problem else role.value
                yield Item(file, _STATUS.get(role, "metadata"), reason, header, is_reusable=True)
            elif role is Role.VIDEO and self._is_live_clip(file.path, header):
                yield Item(file, "preview", "the clip of a live photo", header)
            elif file.path in proxies:
                yield Item(file, "preview", f"a small copy of {proxies[file.path]}", header)
            elif header.problem:
                yield Item(file, "rejected", header.problem, header)
            elif header.width * header.height > limit * 10**6:
                reason = f"{header.width} by {header.height} pixels is over {limit:g} megapixels"
                yield Item(file, "rejected", reason, header)
            elif role is Role.VIDEO:
                yield from self._frames(file, header, kept_frames.get(file.path, 0))
            else:
                yield self._photo(file, header)

    def _files_with(self, *roles: Role) -> list[ListedFile]:
        return [file for file, role in self._roles.items() if role in roles]

    def _openable(self, role: Role) -> list[str]:
        return [file.path for file in self._files_with(role) if file.change_token not in UNOPENABLE]

    def _photo(self, file: ListedFile, header: Header) -> Item:
        camera, stamps, manifest = self._describe(file.path, header)
        if not stamps:
            reason = _NOT_LOGGED if camera in ("sensecam", "revue") else _NO_TIME
            return Item(file, "rejected", reason, header, camera)
        orientation = header.orientation
        if camera.startswith("narrative"):
            sidecar = self._narrative_sidecars.get(narrative.sidecar_path(file.path))
            orientation = narrative.orientation(header, sidecar)
        return self._accepted(file, camera, stamps, manifest.orientation or orientation)

    def _frames(self, file: ListedFile, header: Header, kept: int) -> list[Item]:
        camera, stamps, manifest = self._describe(file.path, header)
        interval = manifest.frame_interval_seconds or (
            None if header.has_sound else self._frame_interval
        )
        # A row that only gives a video's orientation says nothing of its speed.
        is_listed = manifest.stamp or self._manifests.own_row(file.path) == ManifestRow()
        is_known_camera = camera in FIELDS_OF_VIEW or self._named_camera == "video"
        camera = "video" if camera == "unknown" else camera
        if not stamps or not (interval or is_listed or header.has_sound or is_known_camera):
            return [Item(file, "rejected", _NO_SPEED if stamps else _NO_START, header, camera)]
        try:
            frames = video.samples(header, interval, self._settings.video_sample_seconds)
        except ValueError as error:
            return [Item(file, "rejected", str(error), header, camera)]
        if len(frames) == kept:
            return []
        # A time-lapse may have been saved hours after its start, so its other times mean nothing.
        stamps = stamps[:1] if interval else stamps
        start = self._accepted(file, camera, stamps, manifest.orientation or header.orientation)
        return [replace(start, video_seconds=at, elapsed=elapsed) for at, elapsed in frames]

    def _accepted(
        self, file: ListedFile, camera: str, stamps: list[Stamp], orientation: int | None
    ) -> Item:
        header, key = self._headers[file.path], autographer.log_key(file.path.rpartition("/")[2])
        item = Item(file, "accepted", None, header, camera, stamps, orientation, is_reusable=True)
        if key and self._log_paths[Role.AUTOGRAPHER_LOG]:
            # Its time may come from a log outside its own folders.
            item.is_reusable = any(
                key in log for log in self._logs(Role.AUTOGRAPHER_LOG, file.path)
            )
        return item

    def _describe(self, path: str, header: Header) -> tuple[str, list[Stamp], ManifestRow]:
        """The file's camera, its stamps and its manifest row, whose time replaces all others."""
        (camera, stamps), manifest = self._recognise(path, header), self._manifests.merged_row(path)
        return camera, [manifest.stamp] if manifest.stamp else stamps, manifest

    def _recognise(self, path: str, header: Header) -> tuple[str, list[Stamp]]:
        name = path.rpartition("/")[2]
        if key := autographer.log_key(name):
            # An Autographer's names never repeat, so any copy of the log will do.
            role = Role.AUTOGRAPHER_LOG
            others = (self._log(role, each) for each in reversed(self._log_paths[role].values()))
            logs = chain(self._logs(role, path), others)
            stamp = next((log[key] for log in logs if key in log), autographer.name_stamp(name))
            return "autographer", [stamp] if stamp else []
        sensor_logs = list(self._logs(Role.SENSECAM_LOG, path))
        for log in sensor_logs:
            if name.lower() in log:
                camera, stamp = log[name.lower()]
                return camera, [stamp]
        may_be_logged = sensor_logs or self._profile in ("sensecam", "revue")
        is_numbered = sensecam.NUMBERED_NAME.fullmatch(name)
        if sensecam.CARD_PATH.fullmatch(path) or (is_numbered and may_be_logged):
            return "revue" if self._profile == "revue" else "sensecam", []
        made_by = profile_name(header.make)
        # A phone's photos, sorted by a script, can have a Narrative's paths in local time.
        is_other_make = header.make and header.time and made_by != "narrative"
        is_named = self._profile in ("narrative", "narrative2")
        if (is_named or not is_other_make) and (stamp := narrative.stamp(path, is_named)):
            is_clip_2 = max(header.width, header.height) > 2592 or self._profile == "narrative2"
            stamps = [stamp, *_stamps(header.time, TimeSource.EXIF)]
            return "narrative2" if is_clip_2 else "narrative", stamps
        camera = made_by or header.make or self._profile or self._named_camera
        return camera, self._generic_stamps(path, header)

    def _logs(self, role: Role, path: str) -> Iterator[dict[str, Any]]:
        """The logs in the folders that hold this file, the nearest first. Each is read once."""
        while path := path.rpartition("/")[0]:
            if log_path := self._log_paths[role].get(path):
                yield self._log(role, log_path)

    def _generic_stamps(self, path: str, header: Header) -> list[Stamp]:
        """A photo's EXIF is surer than its name. A video's metadata is often of a later export."""
        named = [stamp] if (stamp := time_in_path(path)) else []
        times = self._sidecar_times
        beside = _stamps(times.get(path.lower()) or times.get(_stem(path)), TimeSource.SIDECAR)
        if header.seconds:
            is_unsure = _GOPRO_VIDEO.match(path.rpartition("/")[2])
            stamps = named + _stamps(None if is_unsure else header.time, TimeSource.VIDEO) + beside
        else:
            stamps = _stamps(header.time, TimeSource.EXIF) + named + beside
        return (
            stamps
            or _stamps(header.saved, TimeSource.DATE_SAVED)
            or _stamps(header.xmp_time, TimeSource.XMP)
            or ([stamp] if (stamp := unix_time_in_name(path)) else [])
        )

    def _is_live_clip(self, path: str, header: Header) -> bool:
        """A short video that is named after a photo, perhaps with a word added, as in _HEVC."""
        is_time_lapse = self._frame_interval and header.seconds and not header.has_sound
        if header.seconds > _LONGEST_CLIP_SECONDS or is_time_lapse or self._manifests.own_row(path):
            return False
        stems = _stem(path), re.sub(r"[-_. ][a-z]+$", "", _stem(path))
        namesakes = (other for stem in stems for other in self._paths_by_stem.get(stem, ()))
        return Role.PICTURE in map(role_of, namesakes)

    @cached_property
    def _paths_by_stem(self) -> dict[str, list[str]]:
        by_stem = defaultdict(list)
        for path in self._all_paths:
            by_stem[_stem(path)].append(path)
        return by_stem

    def _proxies(self) -> dict[str, str]:
        """For each video that starts and ends with one of a higher resolution, that one's path."""
        by_start = defaultdict(list)
        for path in (file.path for file in self._files_with(Role.VIDEO)):
            header = self._headers[path]
            if not header.problem and (stamps := self._describe(path, header)[1]):
                by_start[stamps[0].wall].append(
                    (header.width * header.height, header.seconds, path)
                )
        return {
            path: largest
            for videos in by_start.values()
            for most, length, largest in [max(videos)]
            for pixels, seconds, path in videos
            if pixels < most and abs(seconds - length) <= 2
        }


def _stamps(time: str | None, source: TimeSource) -> list[Stamp]:
    return [Stamp(datetime.fromisoformat(time), source)] if time else []


def _stem(path: str) -> str:
    return path.rpartition(".")[0].lower()


def _read_log(photos_root: str, role: Role, path: str) -> dict[str, Any]:
    with opened(photos_root, path) as file:
        # A camera that loses power leaves invalid bytes in its log.
        return _LOG_READERS[role](io.TextIOWrapper(file, "utf-8-sig", errors="ignore"))
