"""What a file is for, from its path alone."""

import re
from enum import Enum

from egolake.core.spreadsheets import SUFFIXES
from egolake.study.cameras import autographer, sensecam, sidecars
from egolake.study.cameras.listing import is_system_name

MANIFEST_NAMES = tuple(f"manifest{suffix}" for suffix in SUFFIXES)
LOG_NAMES = (autographer.LOG_NAME, sensecam.LOG_NAME)
SIDECAR_SUFFIXES = (".json", ".xmp")

_PICTURES = {"jpg", "jpeg", "jpe", "jfif", "mpo", "insp", "png", "heic", "heif", "hif"}
_VIDEOS = {
    *("mp4", "mov", "m4v", "3gp", "3g2", "insv", "avi", "mkv", "webm"),
    *("mts", "m2ts", "ts", "wmv", "asf", "flv"),
}
_PREVIEWS = {"res", "thm", "lrv", "lrf"}
_PROXY = re.compile(r"[-/_ ](lrv_[^/]+|proxy\.\w+|prox(y|ies)/[^/]+)$")
_PREVIEW_FOLDERS = {"640_480", "256_192", "medium", "thumbnail", "thumbnails"}
_THUMBNAIL = re.compile(r"(thumb(nail)?_.*|.*(\.th|[-._]thumb(nail)?))\.\w+")
_UNSUPPORTED = {
    *("zip", "7z", "rar", "tar", "gz", "tgz"),
    *("tif", "tiff", "webp", "bmp", "avif", "jxl", "jxr", "jp2", "j2k", "ppm", "pgm", "qoi"),
    *("raw", "yuv", "rgb", "pnm", "tga", "exr", "psd", "h266", "vvc", "obu", "rm", "rmvb"),
    *("h264", "264", "h265", "265", "hevc", "mjpeg", "mjpg", "ivf", "y4m", "ogv", "dav", "dv"),
}
_NARRATIVE_SIDECAR = re.compile(r".*/meta/[^/]+\.json")


class Role(Enum):
    """What a file is. For a file that is not analysed, the value is its `reason`."""

    PICTURE = "picture"
    VIDEO = "video"
    PREVIEW = "a small copy of a photo or video"
    NARRATIVE_SIDECAR = "a Narrative Clip's sensor readings"
    TIME_SIDECAR = "a sidecar with a photo's or video's metadata"
    AUTOGRAPHER_LOG = "an Autographer's log"
    SENSECAM_LOG = "a SenseCam's or Revue's log"
    MANIFEST = "a manifest"
    UNSUPPORTED = "not JPEG, PNG, HEIC or video; unpack or convert it"
    SYSTEM = "a hidden or system file"
    OTHER = "not a photo or video"


_BY_NAME = {
    autographer.LOG_NAME: Role.AUTOGRAPHER_LOG,
    sensecam.LOG_NAME: Role.SENSECAM_LOG,
    **dict.fromkeys(MANIFEST_NAMES, Role.MANIFEST),
}


def role_of(path: str) -> Role:
    """`path` starts with the participant's folder."""
    path = path.lower()
    _, *folders, name = path.split("/")
    suffix = name.rpartition(".")[2]
    if is_system_name(name) or any(map(is_system_name, folders)):
        return Role.SYSTEM
    if suffix in _PREVIEWS:
        return Role.PREVIEW
    if suffix in _PICTURES:
        is_preview = _PREVIEW_FOLDERS.intersection(folders[-1:]) or autographer.is_preview(name)
        return Role.PREVIEW if is_preview or _THUMBNAIL.fullmatch(name) else Role.PICTURE
    if suffix in _VIDEOS:
        return Role.PREVIEW if _PROXY.search(path, path.index("/")) else Role.VIDEO
    if suffix in _UNSUPPORTED:
        return Role.UNSUPPORTED
    if _NARRATIVE_SIDECAR.fullmatch(path):
        return Role.NARRATIVE_SIDECAR
    described = sidecars.described_path(name)
    if described and (suffix == "xmp" or is_picture_or_video(described)):
        return Role.TIME_SIDECAR
    return _BY_NAME.get(name, Role.OTHER)


def is_picture_or_video(name: str) -> bool:
    return name.rpartition(".")[2].lower() in _PICTURES | _VIDEOS
