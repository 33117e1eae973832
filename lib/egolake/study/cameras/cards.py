"""One participant's cards: which camera each file is from, and when that camera says it was."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, cached_property
from itertools import chain
from typing import Generic, TypeVar

from egolake.core.camera_names import profile_name
from egolake.core.spreadsheets import choose_table
from egolake.study.cameras import autographer, narrative, sensecam, video
from egolake.study.cameras.header import Header
from egolake.study.cameras.lenses import PROFILES
from egolake.study.cameras.listing import UNOPENABLE, Listed
from egolake.study.cameras.manifest import ManifestRow, path_key, read_manifest
from egolake.study.cameras.opening import opened, read_headers
from egolake.study.cameras.roles import Role, role_of
from egolake.study.cameras.sidecars import described_path
from egolake.study.cameras.stamp import Stamp, TimeSource
from egolake.study.cameras.written_times import time_in_path, unix_time_in_name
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
_SIDECARS = (Role.SIDECAR, Role.TIME_SIDECAR)
_STATUS = {
    Role.PREVIEW: "preview",
    Role.UNSUPPORTED: "rejected",
    Role.SYSTEM: "ignored",
    Role.OTHER: "ignored",
}

Entries = TypeVar("Entries")


@dataclass(slots=True)
class Item:
    """A delivered file, or one sampled frame of a video."""

    file: Listed
    status: str
    reason: str | None = None
    header: Header | None = None
    camera: str | None = None
    stamp: Stamp | None = None
    orientation: int | None = None
    video_seconds: float | None = None
    elapsed: timedelta = timedelta(0)
    """Real time from the video's start, which `stamp` gives, to this frame."""
    other_stamps: tuple[Stamp, ...] = ()
    """What less trusted sources say of its time."""
    is_self_contained: bool = False
    """Whether it follows from this file, the manifests, and the logs and sidecars around it."""


class Cards:
    """Recognises the camera and reads the camera time of each of a participant's files.

    `files` must include every manifest and camera log, and the sidecars of its photos. `all_paths`
    are those of all the participant's files.
    """

    def __init__(
        self,
        photos_root: str,
        files: Sequence[Listed],
        all_paths: Sequence[str],
        known: Mapping[Listed, Header],
        settings: IngestSettings,
        camera: str | None = None,
        frame_interval_seconds: float | None = None,
    ) -> None:
        self._settings, self._all_paths = settings, all_paths
        self._named, self._profile = (camera or "unknown").lower(), profile_name(camera)
        self._frame_interval = frame_interval_seconds
        self._roles = {file: role_of(file.path) for file in files}
        readable = self._with(Role.PICTURE, Role.VIDEO, Role.OTHER, *_SIDECARS)
        self._headers = read_headers(photos_root, readable, known)
        self._sidecars = {f.path.lower(): self._headers[f.path] for f in self._with(Role.SIDECAR)}
        self._sidecar_times = {
            described_path(file.path): time
            for file in self._with(Role.TIME_SIDECAR)
            if (time := self._headers[file.path].time)
        }
        self._manifest: dict[str, ManifestRow] = {}
        manifests = self._openable(Role.MANIFEST)
        for folder in dict.fromkeys(map(_folder, manifests)):
            path = choose_table(
                photos_root, [each for each in manifests if _folder(each) == folder]
            )
            for key, row in read_manifest(photos_root, path, settings.date_order).items():
                self._manifest[key] = row.over(self._manifest.get(key, row))
        self._autographer_logs = _Logs(
            photos_root, self._openable(Role.AUTOGRAPHER_LOG), autographer.read_log
        )
        self._sensor_logs = _Logs(photos_root, self._openable(Role.SENSECAM_LOG), sensecam.read_log)

    def items(self, kept_frames: Mapping[str, int]) -> Iterator[Item]:
        """Every file, in order of path. A photo that has a time is `accepted`.

        A video is left out if all its frames are among `kept_frames`, which counts them by path.
        """
        proxies = self._proxies()
        for file, role in self._roles.items():
            header = self._headers.get(file.path)
            if role is Role.OTHER and header and header.problem:
                yield Item(file, "rejected", header.problem, header, is_self_contained=True)
            elif header is None or role in (Role.OTHER, *_SIDECARS):
                reason = header.problem if header and header.problem else role.value
                status = _STATUS.get(role, "metadata")
                yield Item(file, status, reason, header, is_self_contained=True)
            elif role is Role.VIDEO and self._is_live_clip(file.path, header):
                yield Item(file, "preview", "the clip of a live photo", header)
            elif file.path in proxies:
                yield Item(file, "preview", f"a small copy of {proxies[file.path]}", header)
            elif problem := header.problem or self._too_large(header):
                yield Item(file, "rejected", problem, header)
            elif role is Role.VIDEO:
                yield from self._frames(file, header, kept_frames.get(file.path, 0))
            else:
                yield self._photo(file, header)

    def _with(self, *roles: Role) -> list[Listed]:
        return [file for file, role in self._roles.items() if role in roles]

    def _openable(self, role: Role) -> list[str]:
        return [file.path for file in self._with(role) if file.change_token not in UNOPENABLE]

    def _too_large(self, header: Header) -> str | None:
        limit = self._settings.max_megapixels
        if header.width * header.height > limit * 10**6:
            return f"{header.width} by {header.height} pixels is over {limit:g} megapixels"
        return None

    def _photo(self, file: Listed, header: Header) -> Item:
        camera, stamps = self._recognise(file.path, header)
        orientation = header.orientation
        if camera.startswith("narrative"):
            sidecar = self._sidecars.get(narrative.sidecar_path(file.path))
            orientation = narrative.orientation(header, sidecar)
        entry = self._entry(file.path)
        if not (entry.stamp or stamps):
            reason = _NOT_LOGGED if camera in ("sensecam", "revue") else _NO_TIME
            return Item(file, "rejected", reason, header, camera)
        stamp, *others = [entry.stamp] if entry.stamp else stamps
        item = Item(file, "accepted", None, header, camera, stamp, entry.orientation or orientation)
        item.other_stamps, item.is_self_contained = tuple(others), not self._uses_far_log(file.path)
        return item

    def _recognise(self, path: str, header: Header) -> tuple[str, list[Stamp]]:
        """The camera, and the file's time from each source that has one, the most trusted first."""
        name = path.rpartition("/")[2]
        if key := autographer.log_key(name):
            # An Autographer's names never repeat, so any copy of the log will do.
            logs = chain(self._autographer_logs.above(path), self._autographer_logs.all())
            stamp = next((log[key] for log in logs if key in log), autographer.name_stamp(name))
            return "autographer", [stamp] if stamp else []
        sensor_logs = list(self._sensor_logs.above(path))
        for log in sensor_logs:
            if name.lower() in log:
                camera, stamp = log[name.lower()]
                return camera, [stamp]
        may_be_logged = sensor_logs or self._profile in ("sensecam", "revue")
        if sensecam.has_card_layout(path) or (sensecam.is_numbered(name) and may_be_logged):
            return "revue" if self._profile == "revue" else "sensecam", []
        made_by = profile_name(header.make)
        # A phone's photos, sorted by a script, can have a Narrative's paths in local time.
        is_foreign = header.make and header.time and made_by != "narrative"
        is_named = self._profile in ("narrative", "narrative2")
        if (is_named or not is_foreign) and (stamp := narrative.stamp(path, is_named)):
            is_second_model = max(header.width, header.height) > 2592
            stamps = [stamp, *_stamps(header.time, TimeSource.EXIF)]
            return "narrative2" if is_second_model else self._narrative_model(), stamps
        stamps = self._own_stamps(path, header)
        if header.make:
            return made_by or header.make, stamps
        return self._profile or self._named, stamps

    def _uses_far_log(self, path: str) -> bool:
        """Whether the time of this file depends on Autographer logs outside its own folders."""
        key, logs = autographer.log_key(path.rpartition("/")[2]), self._autographer_logs
        return bool(key and logs.paths) and not any(key in log for log in logs.above(path))

    def _own_stamps(self, path: str, header: Header) -> list[Stamp]:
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

    def _narrative_model(self) -> str:
        return "narrative2" if self._profile == "narrative2" else "narrative"

    def _entry(self, path: str) -> ManifestRow:
        """The file's manifest row. A folder's row applies to its files, except for its time."""
        if not self._manifest:
            return ManifestRow()
        key = path_key(path)
        entry = self._manifest.get(key, ManifestRow())
        for folder in _folders(key):
            if row := self._manifest.get(folder):
                entry = entry.over(row._replace(stamp=None))
        return entry

    def _is_live_clip(self, path: str, header: Header) -> bool:
        """A short video that is named after a photo, perhaps with a word added, as in _HEVC."""
        is_time_lapse = self._frame_interval and header.seconds and not header.has_sound
        stems = _stem(path), re.sub(r"[-_. ][a-z]+$", "", _stem(path))
        return (
            header.seconds <= _LONGEST_CLIP_SECONDS
            and not (is_time_lapse or path_key(path) in self._manifest)
            and any(
                role_of(other) is Role.PICTURE
                for stem in stems
                for other in self._paths_by_stem.get(stem, ())
            )
        )

    @cached_property
    def _paths_by_stem(self) -> dict[str, list[str]]:
        by_stem = defaultdict(list)
        for path in self._all_paths:
            by_stem[_stem(path)].append(path)
        return by_stem

    def _proxies(self) -> dict[str, str]:
        """For each video that starts and ends with one of a higher resolution, that one's path."""
        by_start = defaultdict(list)
        for path in (file.path for file in self._with(Role.VIDEO)):
            header = self._headers[path]
            stamp = self._entry(path).stamp or next(iter(self._recognise(path, header)[1]), None)
            if stamp and not header.problem:
                by_start[stamp.wall].append((header.width * header.height, header.seconds, path))
        return {
            path: largest
            for videos in by_start.values()
            for most, length, largest in [max(videos)]
            for pixels, seconds, path in videos
            if pixels < most and abs(seconds - length) <= 2
        }

    def _frames(self, file: Listed, header: Header, kept: int) -> list[Item]:
        camera, stamps = self._recognise(file.path, header)
        entry = self._entry(file.path)
        stamp = entry.stamp or next(iter(stamps), None)
        interval = entry.frame_interval_seconds or (
            None if header.has_sound else self._frame_interval
        )
        # A row that only gives a video's orientation says nothing of its speed.
        is_listed = entry.stamp or self._manifest.get(path_key(file.path)) == ManifestRow()
        is_real_time = is_listed or header.has_sound or camera in PROFILES or self._named == "video"
        camera = "video" if camera == "unknown" else camera
        if stamp is None or not (interval or is_real_time):
            return [Item(file, "rejected", _NO_SPEED if stamp else _NO_START, header, camera)]
        try:
            frames = video.samples(header, interval, self._settings.video_sample_seconds)
        except ValueError as error:
            return [Item(file, "rejected", str(error), header, camera)]
        if len(frames) == kept:
            return []
        orientation = entry.orientation or header.orientation
        # A time-lapse may have been saved hours after its start.
        others = () if interval or entry.stamp else tuple(stamps[1:])
        details = file, "accepted", None, header, camera, stamp, orientation
        reusable = not self._uses_far_log(file.path)
        return [Item(*details, at, _whole(elapsed), others, reusable) for at, elapsed in frames]


class _Logs(Generic[Entries]):
    """A participant's camera logs of one kind. Each is read when it is first needed."""

    def __init__(
        self, photos_root: str, paths: list[str], read: Callable[[Iterable[str]], Entries]
    ) -> None:
        self.paths = {_folder(path): path for path in paths}
        self._read = cache(lambda path: read(_lines(photos_root, path)))

    def above(self, path: str) -> Iterator[Entries]:
        """Those in the folders that hold this file, the nearest first."""
        return (self._read(self.paths[each]) for each in _folders(path) if each in self.paths)

    def all(self) -> Iterator[Entries]:
        return map(self._read, reversed(self.paths.values()))


def _stamps(time: str | None, source: TimeSource) -> list[Stamp]:
    return [Stamp.of(datetime.fromisoformat(time), source)] if time else []


def _whole(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))


def _stem(path: str) -> str:
    return path.rpartition(".")[0].lower()


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _folders(path: str) -> Iterator[str]:
    """The folders that hold a file, the nearest first."""
    while path := _folder(path):
        yield path


def _lines(photos_root: str, path: str) -> Iterator[str]:
    with opened(photos_root, path) as file:
        # A camera that loses power leaves stray bytes in its log.
        yield from io.TextIOWrapper(file, "utf-8-sig", errors="ignore")
