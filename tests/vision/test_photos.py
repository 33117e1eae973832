"""What becomes of good, bad and empty photos."""

import av
import numpy as np
import pytest
from PIL import ExifTags, Image

from egolake.core.errors import EgolakeError
from egolake.vision.decode import thumbnail
from egolake.vision.extractor import Source
from egolake.vision.quality import coarse_grid, unusable_reason
from egolake.vision.weights import installed

BOX = ["x", "y", "width", "height"]
T = Image.Transpose
STORED_AS = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}


def exif_with(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def shaded(colour, falloff=0.4):
    """Out of focus and noisy, as through cloth or skin, or of a bare surface."""
    light = 1 - falloff * np.linspace(0, 1, 800)[None, :, None] ** 2
    noise = np.random.default_rng(0).normal(0, 4, (600, 800, 3))
    return Image.fromarray((light * colour + noise).clip(0, 255).astype(np.uint8))


def test_every_orientation_gives_the_same_face_and_is_applied_once(tmp_path, signals, astronaut):
    for code in range(1, 9):
        stored = astronaut.transpose(STORED_AS[code]) if code > 1 else astronaut
        stored.save(tmp_path / f"{code}.jpg", quality=95, exif=exif_with(code))
    tables = signals([f"{code}.jpg" for code in range(1, 9)], orientation=range(1, 9))

    assert tables["photos"][["width", "height", "n_faces"]].values.tolist() == [[512, 400, 1]] * 8
    assert np.ptp(tables["faces"][BOX].to_numpy(), axis=0).max() <= 2
    embeddings = np.stack(tables["faces"]["embedding"])
    assert (embeddings @ embeddings[0]).min() > 0.995


def test_the_files_own_orientation_is_ignored(tmp_path, signals, astronaut):
    astronaut.save(tmp_path / "a.jpg", exif=exif_with(6))
    photos = signals(["a.jpg"], orientation=1)["photos"]
    assert photos[["width", "height", "n_faces"]].values.tolist() == [[512, 400, 1]]


def test_a_thumbnail_is_upright_and_has_no_metadata(tmp_path, astronaut):
    astronaut.transpose(STORED_AS[6]).save(tmp_path / "a.jpg", exif=exif_with(6))
    small = thumbnail(tmp_path / "a.jpg", 6, side=128)
    assert small.size == (128, 100)
    assert np.abs(np.asarray(small, int) - np.asarray(astronaut.resize(small.size))).mean() < 6
    assert not small.getexif()


def test_boxes_are_in_pixels_of_the_full_photo(tmp_path, signals, astronaut):
    astronaut.resize((2560, 2000)).save(tmp_path / "large.jpg")
    [face] = signals(["large.jpg"])["faces"].itertuples()
    assert (face.x + face.width / 2, face.y + face.height / 2) == pytest.approx((1120, 610), abs=40)
    assert face.height == pytest.approx(575, rel=0.12)


def test_formats_agree(tmp_path, signals, astronaut):
    astronaut.save(tmp_path / "plain.jpg")
    astronaut.save(tmp_path / "progressive.jpg", progressive=True)
    astronaut.convert("CMYK").save(tmp_path / "cmyk.jpg")
    astronaut.convert("L").save(tmp_path / "grey.jpg")
    astronaut.convert("RGBA").save(tmp_path / "png_named_as.jpg", "PNG")
    Image.fromarray(np.asarray(astronaut.convert("L"), np.uint16) * 257).save(tmp_path / "16.png")
    astronaut.save(tmp_path / "phone.heic", enc_params={"preset": "ultrafast"})
    tables = signals(sorted(path.name for path in tmp_path.iterdir()))
    assert tables["photos"]["n_faces"].tolist() == [1] * 7
    assert np.ptp(tables["faces"][BOX].to_numpy(), axis=0).max() <= 8


def test_a_video_gives_the_frame_that_is_asked_for(tmp_path, signals, staged):
    with av.open(tmp_path / "lapse.mp4", "w") as video:
        stream = video.add_stream("mpeg4", rate=3, width=800, height=600, bit_rate=4_000_000)
        for people in ("", "A", "AB", "", "ABC"):
            video.mux(stream.encode(av.VideoFrame.from_image(staged(people))))
        video.mux(stream.encode())
    seconds = [index / 3 for index in range(5)] + [60]
    photos = signals(["lapse.mp4"] * 6, video_seconds=seconds, photo_id=list("abcdef"))["photos"]
    assert photos["n_faces"][:5].tolist() == [0, 1, 2, 0, 3]
    assert photos["unusable_reason"][5] == "unreadable: the video ends before 60 s"


def test_bad_files_are_named_and_the_run_goes_on(tmp_path, signals, astronaut):
    astronaut.save(tmp_path / "good.jpg")
    whole = (tmp_path / "good.jpg").read_bytes()
    huge = bytearray(whole)
    size_at = whole.index(b"\xff\xc0") + 5
    huge[size_at : size_at + 4] = b"\xea\x60\xea\x60"
    bad = {"empty.jpg": b"", "text.jpg": b"hello", "cut.jpg": whole[:9000], "huge.jpg": huge}
    bad["text.mp4"] = b"hello"
    for name, data in bad.items():
        (tmp_path / name).write_bytes(data)
    tables = signals([*bad, "good.jpg"], video_seconds=[None] * 4 + [0, None])

    photos = tables["photos"].set_index("path")
    assert photos["is_usable"].tolist() == [False] * 5 + [True]
    assert photos["n_faces"][:5].isna().all()
    causes = ("is empty", "not a JPEG", "truncated", "exceeds limit", "Invalid data")
    for reason, cause in zip(photos["unusable_reason"][:5], causes, strict=True):
        assert reason.startswith("unreadable: ")
        assert cause in reason
    assert tables["scenes"]["photo_id"].tolist() == tables["faces"]["photo_id"].tolist()
    assert tables["faces"]["photo_id"].tolist() == ["good.jpg"]


@pytest.mark.parametrize("seconds", [None, 0.0])
def test_a_file_that_cannot_be_read_is_an_error_not_a_row(signals, seconds):
    with pytest.raises(EgolakeError, match=r"Cannot read .*gone"):
        signals(["gone"], video_seconds=seconds)


def test_files_that_were_not_accepted_are_not_opened(signals):
    tables = signals(["gone.jpg"], status="excluded")
    assert [len(rows) for rows in tables.values()] == [0, 0, 0]


def test_photos_that_show_nothing_give_no_face(tmp_path, signals, backend):
    pictures = {
        "night": (shaded((3, 3, 3)), "black"),
        "pocket": (shaded((35, 30, 30)), "covered"),
        "finger": (shaded((220, 60, 40)), "covered"),
        "sleeve": (shaded((128, 128, 128), falloff=0), "covered"),
        "ceiling": (shaded((200, 190, 160)), None),
        "sky": (shaded((110, 140, 230)), None),
        "bricks": (Image.open(installed("skimage", "data", "brick.png")), None),
        "cup": (Image.open(installed("skimage", "data", "coffee.png")), None),
    }
    for name, (picture, _) in pictures.items():
        picture.save(tmp_path / name, "JPEG")
    tables = signals(list(pictures), backend)
    reasons = dict(tables["photos"][["path", "unusable_reason"]].values)
    assert reasons == {name: reason for name, (_, reason) in pictures.items()}
    assert tables["faces"].empty
    assert tables["scenes"]["photo_id"].tolist() == ["ceiling", "sky", "bricks", "cup"]


def test_dim_rooms_with_people_are_usable(tmp_path, signals, astronaut):
    astronaut.point(lambda level: level * 0.2).save(tmp_path / "dim.jpg")
    rows, columns = np.ogrid[:400, :512]
    glow = 0.15 * np.exp(-((rows - 122) ** 2 + (columns - 224) ** 2) / 70**2)
    by_a_screen = Image.fromarray((np.asarray(astronaut) * glow[..., None]).astype(np.uint8))
    by_a_screen = by_a_screen.crop((-250, -200, 774, 568))
    by_a_screen.save(tmp_path / "screen.jpg", quality=95)
    assert unusable_reason(coarse_grid(by_a_screen)) == "covered", "only the face can save it"
    assert signals(["dim.jpg", "screen.jpg"])["photos"]["n_faces"].tolist() == [1, 1]


def test_tiny_and_thin_photos_do_no_harm(tmp_path, signals, backend, astronaut):
    sizes = [(1, 1), (9, 7), (3000, 8), (2, 900)]
    for index, size in enumerate(sizes):
        astronaut.resize(size).save(tmp_path / f"{index}.jpg")
    tables = signals([f"{index}.jpg" for index in range(4)], backend)
    assert list(tables["photos"][["width", "height"]].itertuples(False, None)) == sizes
    assert tables["faces"].empty


def test_real_cameras(shared_data, extractor):
    card = sorted(shared_data.glob("autographer_card/DATA/*/*/*.jpg"))
    living_room = sorted(shared_data.glob("narrative_day/photos/p001/*/*/*/172[4-9]*.jpg"))
    found = list(extractor.extract(map(Source, card + living_room)))
    assert found[0].unusable_reason == "black"
    assert {signals.unusable_reason for signals in found[1:]} == {None}
    assert sum(len(signals.faces) for signals in found[len(card) :]) >= 3
