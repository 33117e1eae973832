import numpy as np
import pytest
from PIL import Image, ImageOps

from egolake.core.errors import EgolakeError
from egolake.vision.calibration import read_calibration
from egolake.vision.distance import calibrate
from egolake.vision.settings import VisionSettings
from egolake.vision.signals import STEP

PAPERS_DISTANCES = np.array([30, 50, 70, 100, 150, 200, 250])


def test_the_papers_parabola_is_recovered():
    def parabola(height):
        return 0.0004 * height**2 - 0.7 * height + 340

    heights = np.linspace(140, 800, 7)
    fit = calibrate(heights, parabola(heights))
    assert [fit.distance_cm(h) for h in (200, 555)] == pytest.approx([parabola(200), parabola(555)])


def test_a_pinhole_camera_is_recovered_within_and_beyond_the_measurements():
    fit = calibrate(40_000 / PAPERS_DISTANCES, PAPERS_DISTANCES)
    wanted = [15, 40, 120, 600]
    assert [fit.distance_cm(40_000 / distance) for distance in wanted] == pytest.approx(wanted)


def test_a_larger_face_is_always_nearer():
    random = np.random.default_rng(0)
    for _ in range(50):
        distances = np.tile(PAPERS_DISTANCES, 3)
        heights = 40_000 / distances ** random.uniform(0.6, 1.2) * random.normal(1, 0.1, 21)
        fit = calibrate(heights, distances)
        curve = np.array([fit.distance_cm(height) for height in np.geomspace(10, 9000, 60)])
        assert (np.diff(curve) < 0).all()
        assert curve.min() > 0


def test_measurements_apply_to_their_camera_alone(tmp_path, signals, astronaut):
    sheet = tmp_path / "clip.csv"
    sheet.write_text("Distance cm;Face height px\n50;200,0\n\n100;100\n200;50\n")
    for name in ("a.jpg", "b.jpg"):
        astronaut.save(tmp_path / name)
    settings = VisionSettings(calibration={"Narrative Clip": sheet})
    backend = settings, STEP.prepare(settings, None)
    faces = signals(["a.jpg", "b.jpg"], backend, camera=["narrative", "phone"], focal_px=1000.0)
    faces = faces["faces"]
    assert faces["calibration"].tolist() == ["narrative", None]
    products = (faces["distance_cm"] * faces["height"]).tolist()
    assert products == pytest.approx([10_000, 18_000], rel=0.02)


def test_calibration_from_photos(tmp_path, extractor, astronaut):
    for name, scale in (("anna 50cm.JPG", 2), ("anna_100_cm.jpg", 1), ("200 CM.png", 0.5)):
        photo = Image.new("RGB", (1024, 800), "grey")
        photo.paste(ImageOps.scale(astronaut, scale))
        photo.save(tmp_path / name)
    (tmp_path / "._50cm.jpg").write_bytes(b"left by macOS")
    fit = read_calibration(tmp_path, extractor.backend)
    assert fit.distance_cm(115 * 100 / 140) == pytest.approx(140, rel=0.12)

    Image.new("RGB", (640, 480), "grey").save(tmp_path / "70cm.jpg")
    with pytest.raises(EgolakeError, match=r"No face was found in .*70cm\.jpg"):
        read_calibration(tmp_path, extractor.backend)
    (tmp_path / "70cm.jpg").rename(tmp_path / "IMG_1.jpg")
    with pytest.raises(EgolakeError, match=r"distance in the name of .*IMG_1\.jpg"):
        read_calibration(tmp_path, extractor.backend)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "at least three"),
        ("200,50\n100,100\n101,100", "at least three"),
        ("50,50\n100,100\n200,200", "smaller as the distance grows"),
        ("200,50\n100,100\n0,200", "above zero"),
        ("200,50\n100,far", "line 3"),
    ],
)
def test_unusable_measurements_are_explained(tmp_path, extractor, rows, cause):
    (tmp_path / "a.csv").write_text(f"face_height_px,distance_cm\n{rows}\n")
    with pytest.raises(EgolakeError, match=cause):
        read_calibration(tmp_path / "a.csv", extractor.backend)
