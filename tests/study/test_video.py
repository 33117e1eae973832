import io
from fractions import Fraction

import av
import fsspec
import numpy as np
import pytest
from fsspec.spec import AbstractBufferedFile
from study.staged import picture, times, video
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.vision.decode import UnreadablePhotoError, read_picture

FRAMES, RATE, BITS = 160, 25, 8


def numbered(format, codec, stamps=range(FRAMES), noise=0, **container_options):
    """Each frame shows its number, as eight black or white bars."""
    file, random = io.BytesIO(), np.random.default_rng(0)
    with av.open(file, "w", format=format, options=container_options) as container:
        reordered = {"bf": "2"} if codec in ("libx264", "mpeg4", "mpeg2video") else {}
        stream = container.add_stream(
            codec,
            RATE,
            {"g": "40", "sc_threshold": "1000000000", **reordered},
            width=64,
            height=48 + noise,
        )
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if codec == "libx264":
            stream.options["sc_threshold"] = "0"
        for n, stamp in enumerate(stamps):
            bars = np.repeat(255 * (n >> np.arange(BITS) & 1), 8) * np.ones((48, 1))
            pixels = np.vstack([bars, random.integers(0, 256, (noise, 64))]).astype("uint8")
            frame = av.VideoFrame.from_ndarray(np.dstack([pixels] * 3))
            frame.pts, frame.time_base = stamp, Fraction(1, RATE)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return file.getvalue()


def number_at(path, seconds):
    bars = np.asarray(read_picture(path, 1, seconds).image)[24, 4::8, 0] > 127
    return int(bars @ (1 << np.arange(BITS)))


@pytest.mark.parametrize(
    ("format", "codec"),
    [
        *((format, "libx264") for format in ("mp4", "mpegts", "matroska", "avi", "flv")),
        *((format, "mpeg4") for format in ("mov", "avi")),
        ("mpegts", "mpeg2video"),
        ("avi", "mjpeg"),
        ("asf", "wmv2"),
        ("webm", "libvpx"),
    ],
)
def test_the_frame_is_the_one_at_that_time_in_any_order(tmp_path, format, codec):
    path = tmp_path / "video"
    path.write_bytes(numbered(format, codec))
    wanted = [0, 1, 30, 60, 159, 119, 120, 79, 41, 40, 39, 38, 0, 82, 150, 45]
    assert [number_at(path, n / RATE) for n in wanted] == wanted
    with pytest.raises(UnreadablePhotoError, match="ends before 9 s"):
        number_at(path, 9)


def test_a_frame_is_shown_throughout_a_pause_and_a_new_file_is_noticed(tmp_path):
    path = tmp_path / "video.mp4"
    path.write_bytes(numbered("mp4", "libx264", [*range(50), *range(500, 550)]))
    assert [number_at(path, seconds) for seconds in (10, 20.4, 1)] == [49, 60, 25]
    path.write_bytes(numbered("mp4", "libx264", range(0, 100, 5)))
    assert number_at(path, 1) == 5


class Bucket(fsspec.AbstractFileSystem):
    """One file, fetched by ranges as from object storage."""

    protocol, cachable = "counted", False
    data, fetched, fails = b"", 0, False

    def info(self, path):
        return {"name": path, "size": len(self.data), "type": "file"}

    def cat_file(self, path, start, end):
        if self.fails:
            raise OSError(5, "Input/output error")
        Bucket.fetched += len(self.data[start:end])
        return self.data[start:end]

    def _open(self, path, mode, **options):
        return AbstractBufferedFile(self, path, mode, **options)


@pytest.mark.filterwarnings("ignore:UPath")
def test_a_video_on_object_storage_is_read_once_and_a_lost_link_is_no_bad_frame(monkeypatch):
    fsspec.register_implementation("counted", Bucket, clobber=True)
    monkeypatch.setattr(Bucket, "data", numbered("mp4", "libx264", noise=480))
    path, wanted = UPath("counted://bucket/a.mp4"), list(range(0, FRAMES, 6))
    assert [number_at(path, n / RATE) for n in wanted] == wanted
    assert 2**20 < len(Bucket.data) == pytest.approx(Bucket.fetched, rel=0.1)

    other = UPath("counted://bucket/b.mp4")
    number_at(other, 0)
    monkeypatch.setattr(Bucket, "fails", True)
    with pytest.raises(EgolakeError, match=r"Cannot read .* Input/output error"):
        number_at(other, 4)


def test_a_recording_that_stores_no_length_is_counted(study):
    study.put("p1/a.webm", numbered("webm", "libvpx", live="1"))
    study.put("p1/manifest.csv", "path,taken_at\na.webm,2024-03-14 10:00\n")
    found = times(study.ingest(video_sample_seconds=2))
    assert [at[14:] for at in found] == ["00:00", "00:02", "00:04", "00:06"]


def test_anamorphic_video_is_measured_and_decoded_with_square_pixels(study):
    path = study.put("p1/20240314_100000.mp4", video(3, 1, sound=True, stretch=Fraction(3, 2)))
    study.put("p1/20240314_110000.mp4", video(3, 1, sound=True, width=96))
    shown = read_picture(path, 1, 0)
    assert shown.image.size == (shown.width, shown.height) == (96, 48)
    assert study.ingest().focal_px.nunique() == 1


CREATED = {"creation_time": "2024-03-14T16:00:00Z"}


@pytest.mark.parametrize(
    ("name", "tags", "start"),
    [
        ("IMG_0002.MOV", CREATED, "16:00:00"),
        (
            "a.mov",
            {**CREATED, "com.apple.quicktime.creationdate": "2024-03-14T09:00:00+0100"},
            "08:00:00",
        ),
        ("1000012.mp4", {**CREATED, "com.android.version": "14"}, "15:59:50"),
        ("PXL_20240314_155950456.mp4", CREATED, "15:59:50"),
        ("VID_20240314_090000.mp4", CREATED, "13:00:00"),
        ("GH010001.MP4", CREATED, None),
        ("walk.mp4", {**CREATED, "make": "GoPro"}, None),
    ],
)
def test_a_videos_own_start_time_is_used_only_if_it_is_reliable(study, name, tags, start):
    study.put(f"p1/{name}", video(10, rate=1, sound=True, tags=tags))
    [file] = study.ingest(timezone="America/New_York").itertuples()
    assert (start or "no start time") in (file.reason or f"{file.taken_at:%H:%M:%S}")


def test_only_short_clips_and_small_copies_are_previews(study):
    long, small = video(40, rate=1, sound=True), video(40, rate=1, sound=True, width=32)
    expected = {
        "20240314_090000.jpg": (picture(1), {"accepted"}),
        "20240314_090000.mov": (video(3, rate=1, sound=True), {"preview"}),
        "20240314_100000.jpg": (picture(2), {"accepted"}),
        "20240314_100000.mp4": (long, {"accepted"}),
        "sub/20240314_100000S03.mp4": (small, {"preview"}),
        "PRO_LRV_20240314_110000_01_001.mp4": (small, {"preview"}),
        "Proxies/20240314_120000.mp4": (small, {"preview"}),
    }
    for name, (content, _) in expected.items():
        study.put(f"p1/{name}", content)
    files = study.ingest()
    assert files.status.groupby(level=0).agg(set).to_dict() == {
        name: statuses for name, (_, statuses) in expected.items()
    }
    assert len(times(files)) == 4
