"""One participant's cards: which camera each file is from, and when that camera says it was."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from egolake.core.camera_names import profile_name
from egolake.study.cameras import autographer, narrative, sensecam, video
from egolake.study.cameras.header import Header
from egolake.study.cameras.lenses import PROFILES
from egolake.study.cameras.listing import UNOPENABLE, Listed
from egolake.study.cameras.manifest import ManifestRow, path_key, read_manifest
from egolake.study.cameras.opening import opened, read_headers
from egolake.study.cameras.roles import Role, role_of
from egolake.study.cameras.stamp import Stamp, TimeSource
from egolake.study.cameras.written_times import written_time
from egolake.study.settings import IngestSettings

_NO_TIME = "no time in its name or EXIF; give one in manifest.csv"
_NOT_LOGGED = "not in a SENSOR.CSV in its folder or above, and this camera's EXIF is not trusted"
_NO_START = "no start time in the video's name, nor a sure one inside it; give one in manifest.csv"
_NO_SPEED = (
    "silent, so perhaps a time-lapse: give its frame_interval_seconds, or list it in manifest.csv "
    "without one if it runs in real time"
)
_LONGEST_CLIP_SECONDS = 6
_GOPRO_VIDEO = re.compile(r"g[hxp]\d{6}|gopr\d{4}", re.I)
_STATUS = {
    Role.PREVIEW: "preview",
    Role.UNSUPPORTED: "rejected",
    Role.SYSTEM: "ignored",
    Role.OTHER: "ignored",
}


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


class Cards:
    def __init__(
        self,
        photos_root: str,
        files: Sequence[Listed],
        known: Mapping[Listed, Header],
        settings: IngestSettings,
        camera: str | None = None,
        frame_interval_seconds: float | None = None,
    ) -> None:
        self._settings = settings
        self._named, self._profile = (camera or "unknown").lower(), profile_name(camera)
        self._frame_interval = frame_interval_seconds
        self._roles = {file: role_of(file.path) for file in files}
        self._picture_stems = {_stem(file.path) for file in self._with(Role.PICTURE)}
        readable = self._with(Role.PICTURE, Role.VIDEO, Role.SIDECAR, Role.OTHER)
        self._headers = read_headers(photos_root, readable, known)
        self._sidecars = {f.path.lower(): self._headers[f.path] for f in self._with(Role.SIDECAR)}
        self._manifest: dict[str, ManifestRow] = {}
        for path in self._logs(Role.MANIFEST):
            for key, row in read_manifest(photos_root, path, settings.date_order).items():
                self._manifest[key] = row.over(self._manifest.get(key, row))
        self._autographer_log: dict[str, Stamp] = {}
        for path in self._logs(Role.AUTOGRAPHER_LOG):
            # An Autographer's names never repeat, so any copy of the log will do.
            self._autographer_log |= autographer.read_log(_lines(photos_root, path))
        self._sensor_logs = {
            path.rpartition("/")[0]: sensecam.read_log(_lines(photos_root, path))
            for path in self._logs(Role.SENSECAM_LOG)
        }

    def items(self) -> Iterator[Item]:
        """Every file, in order of path. A photo that has a time is `accepted`."""
        proxies = self._proxies()
        for file, role in self._roles.items():
            header = self._headers.get(file.path)
            if role is Role.OTHER and header and header.problem:
                yield Item(file, "rejected", header.problem, header)
            elif header is None or role in (Role.SIDECAR, Role.OTHER):
                reason = header.problem if header and header.problem else role.value
                yield Item(file, _STATUS.get(role, "metadata"), reason, header)
            elif role is Role.VIDEO and self._is_live_clip(file.path, header):
                yield Item(file, "preview", "the clip of a live photo", header)
            elif file.path in proxies:
                yield Item(file, "preview", f"a small copy of {proxies[file.path]}", header)
            elif problem := header.problem or self._too_large(header):
                yield Item(file, "rejected", problem, header)
            elif role is Role.VIDEO:
                yield from self._frames(file, header)
            else:
                yield self._photo(file, header)

    def _with(self, *roles: Role) -> list[Listed]:
        return [file for file, role in self._roles.items() if role in roles]

    def _logs(self, role: Role) -> list[str]:
        return [file.path for file in self._with(role) if file.change_token not in UNOPENABLE]

    def _too_large(self, header: Header) -> str | None:
        limit = self._settings.max_megapixels
        if header.width * header.height > limit * 10**6:
            return f"{header.width} by {header.height} pixels is over {limit:g} megapixels"
        return None

    def _photo(self, file: Listed, header: Header) -> Item:
        camera, stamp = self._recognise(file.path, header)
        orientation = header.orientation
        if camera.startswith("narrative"):
            sidecar = self._sidecars.get(narrative.sidecar_path(file.path))
            orientation = narrative.orientation(header, sidecar)
        entry = self._entry(file.path)
        stamp, orientation = entry.stamp or stamp, entry.orientation or orientation
        if stamp is None:
            reason = _NOT_LOGGED if camera in ("sensecam", "revue") else _NO_TIME
            return Item(file, "rejected", reason, header, camera)
        return Item(file, "accepted", None, header, camera, stamp, orientation)

    def _recognise(self, path: str, header: Header) -> tuple[str, Stamp | None]:
        name = path.rpartition("/")[2]
        if key := autographer.log_key(name):
            return "autographer", self._autographer_log.get(key) or autographer.name_stamp(name)
        logs = [log for folder in _folders(path) if (log := self._sensor_logs.get(folder))]
        if logged := next((log[name.lower()] for log in logs if name.lower() in log), None):
            return logged
        is_named = self._profile in ("sensecam", "revue")
        if sensecam.has_card_layout(path) or (sensecam.is_numbered(name) and (logs or is_named)):
            return "revue" if self._profile == "revue" else "sensecam", None
        made_by = profile_name(header.make)
        # A phone's photos, sorted by a script, can have a Narrative's paths in local time.
        is_foreign = header.make and header.time and made_by != "narrative"
        is_named = self._profile in ("narrative", "narrative2")
        if (is_named or not is_foreign) and (stamp := narrative.stamp(path, is_named)):
            is_second_model = max(header.width, header.height) > 2592
            return "narrative2" if is_second_model else self._narrative_model(), stamp
        stamp = _own_stamp(name, header)
        if header.make:
            return made_by or header.make, stamp
        return self._profile or self._named, stamp

    def _narrative_model(self) -> str:
        return "narrative2" if self._profile == "narrative2" else "narrative"

    def _entry(self, path: str) -> ManifestRow:
        """The file's row. A folder's row gives its files all but a time."""
        if not self._manifest:
            return ManifestRow()
        key = path_key(path)
        entry = self._manifest.get(key, ManifestRow())
        for folder in _folders(key):
            if row := self._manifest.get(folder):
                entry = entry.over(row._replace(stamp=None))
        return entry

    def _is_live_clip(self, path: str, header: Header) -> bool:
        is_time_lapse = self._frame_interval and header.seconds and not header.has_sound
        return (
            _stem(path) in self._picture_stems
            and header.seconds <= _LONGEST_CLIP_SECONDS
            and not (is_time_lapse or path_key(path) in self._manifest)
        )

    def _proxies(self) -> dict[str, str]:
        """Videos that start and end with one of larger frames, and which one that is."""
        by_start = defaultdict(list)
        for path in (file.path for file in self._with(Role.VIDEO)):
            header = self._headers[path]
            stamp = self._entry(path).stamp or self._recognise(path, header)[1]
            if stamp and not header.problem:
                by_start[stamp.wall].append((header.width * header.height, header.seconds, path))
        return {
            path: largest
            for videos in by_start.values()
            for most, length, largest in [max(videos)]
            for pixels, seconds, path in videos
            if pixels < most and abs(seconds - length) <= 2
        }

    def _frames(self, file: Listed, header: Header) -> list[Item]:
        camera, stamp = self._recognise(file.path, header)
        entry = self._entry(file.path)
        stamp = entry.stamp or stamp
        interval = entry.frame_interval_seconds or (
            None if header.has_sound else self._frame_interval
        )
        # A row that only turns a video says nothing of its speed.
        is_listed = entry.stamp or self._manifest.get(path_key(file.path)) == ManifestRow()
        is_real_time = is_listed or header.has_sound or camera in PROFILES or self._named == "video"
        camera = "video" if camera == "unknown" else camera
        if stamp is None or not (interval or is_real_time):
            return [Item(file, "rejected", _NO_SPEED if stamp else _NO_START, header, camera)]
        try:
            frames = video.samples(header, interval, self._settings.video_sample_seconds)
        except ValueError as error:
            return [Item(file, "rejected", str(error), header, camera)]
        orientation = entry.orientation or header.orientation
        return [
            Item(file, "accepted", None, header, camera, stamp, orientation, at, _whole(elapsed))
            for at, elapsed in frames
        ]


def _own_stamp(name: str, header: Header) -> Stamp | None:
    """A photo's EXIF is surer than its name; a video's time is often that of a later export."""
    named = written_time(name, TimeSource.FILE_NAME)
    if header.seconds:
        return named or (
            None if _GOPRO_VIDEO.match(name) else _stamp(header.time, TimeSource.VIDEO)
        )
    return (
        _stamp(header.time, TimeSource.EXIF) or named or _stamp(header.saved, TimeSource.DATE_SAVED)
    )


def _stamp(time: str | None, source: TimeSource) -> Stamp | None:
    return Stamp.of(datetime.fromisoformat(time), source) if time else None


def _whole(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))


def _stem(path: str) -> str:
    return path.rpartition(".")[0].lower()


def _folders(path: str) -> Iterator[str]:
    """The folders that hold a file, the nearest first."""
    while path := path.rpartition("/")[0]:
        yield path


def _lines(photos_root: str, path: str) -> Iterator[str]:
    with opened(photos_root, path) as file:
        # A camera that loses power leaves stray bytes in its log.
        yield from io.TextIOWrapper(file, "utf-8-sig", errors="ignore")
