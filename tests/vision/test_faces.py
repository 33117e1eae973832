"""What is measured in a face, by both back ends."""

import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageOps

from egolake.core.errors import EgolakeError
from egolake.vision.expression import EXPRESSIONS
from egolake.vision.extractor import Source
from egolake.vision.network import Device, has_cuda
from egolake.vision.settings import VisionSettings
from egolake.vision.signals import STEP


@pytest.fixture
def mixed(tmp_path, staged, astronaut):
    """Photos of several sizes, with none to three faces, and a broken one."""
    photos = [staged("AB"), astronaut, staged(""), staged("CDE"), Image.new("RGB", (99, 99))]
    for index, photo in enumerate(photos):
        photo.save(tmp_path / f"{index}.jpg")
    (tmp_path / "5.jpg").write_bytes(b"broken")
    return [f"{index}.jpg" for index in (0, 5, 1, 2, 3, 4)]


def test_rows_do_not_depend_on_the_number_of_parts(signals, backend, mixed):
    whole = signals(mixed, backend)
    assert len(whole["faces"]) == 6
    parts = [signals(mixed, backend, part, 7) for part in range(7)]
    for name, rows in whole.items():
        joined = pd.concat([part[name] for part in parts if len(part[name])], ignore_index=True)
        assert joined.astype(rows.dtypes).to_json() == rows.to_json()


def test_rows_do_not_depend_on_the_batch(tmp_path, backend, mixed):
    extractor, sources = backend[1].extractor, [Source(tmp_path / name) for name in mixed]
    batched = extractor.extract(sources, Device(batch_size=5))
    for alone, together in zip(extractor.extract(sources), batched, strict=True):
        assert together.unusable_reason == alone.unusable_reason
        assert together.scene == pytest.approx(alone.scene, abs=1e-4)
        for ours, theirs in zip(alone.faces, together.faces, strict=True):
            for name, value in vars(ours).items():
                is_text = value is None or isinstance(value, str)
                expected = value if is_text else pytest.approx(value, rel=1e-3, abs=1e-4)
                assert getattr(theirs, name) == expected, name


def test_a_face_is_nearest_to_the_same_person(tmp_path, signals, backend, staged):
    staged("ABC", seed=1).save(tmp_path / "1.jpg")
    staged("CAB", seed=2).save(tmp_path / "2.jpg")
    faces = signals(["1.jpg", "2.jpg"], backend)["faces"]
    embeddings = np.stack(faces["embedding"])
    assert (embeddings[:3] @ embeddings[3:].T).argmax(1).tolist() == [1, 2, 0]
    assert np.linalg.norm(embeddings, axis=1) == pytest.approx(1, abs=1e-5)
    expected = {"centerface": ("dlib-resnet", 128), "facenet": ("facenet-vggface2", 512)}
    assert (*set(faces["identity_model"]), embeddings.shape[1]) == expected[backend[0].face_backend]


def test_roll_is_clockwise_and_a_smile_is_happiness(tmp_path, signals, backend, astronaut):
    for clockwise in (-20, 0, 20):
        astronaut.rotate(-clockwise, center=(224, 122)).save(tmp_path / f"{clockwise}.jpg")
    faces = signals(["-20.jpg", "0.jpg", "20.jpg"], backend)["faces"]
    assert np.diff(faces["roll"]) == pytest.approx([20, 20], abs=6)
    assert faces["yaw"].abs().max() < 20
    assert set(faces["expression"]) == {"happiness"}
    shares = np.stack(faces["expression_probabilities"])
    assert shares.sum(1) == pytest.approx(1, abs=1e-5)
    assert shares[:, EXPRESSIONS.index("happiness")].min() > 0.5


def test_yaw_is_to_the_pictures_left_and_pitch_is_up(shared_data, backend):
    labels = pd.read_csv(shared_data / "head_pose" / "labels.csv")
    labels = labels.query("abs(pan_deg) == 45 and abs(tilt_deg) == 30 and person == 1")
    sources = [Source(shared_data / "head_pose" / file) for file in labels["file"]]
    found = np.array(
        [[s.faces[0].yaw, s.faces[0].pitch] for s in backend[1].extractor.extract(sources)]
    )
    assert found == pytest.approx(labels[["pan_deg", "tilt_deg"]].to_numpy(), abs=25)
    assert len(found) == 4


def test_distance_follows_the_pinhole_model(tmp_path, signals, backend, astronaut):
    astronaut.save(tmp_path / "near.jpg")
    ImageOps.expand(astronaut.reduce(2), (128, 100), "grey").save(tmp_path / "far.jpg")
    near, far = signals(["near.jpg", "far.jpg"], backend, focal_px=600.0)["faces"]["distance_cm"]
    # Her eyes are 43 px apart, and an adult's about 6.3 cm.
    assert near == pytest.approx(600 * 6.3 / 43, rel=0.15)
    assert far / near == pytest.approx(2, rel=0.2)


def test_a_wide_lens_is_searched_for_smaller_faces(tmp_path, signals, astronaut):
    room = Image.new("RGB", (2592, 1944), (150, 140, 130))
    room.paste(astronaut.resize((358, 280)), (900, 700))
    room.save(tmp_path / "a.jpg")
    [distance] = signals(["a.jpg"], focal_px=1100.0)["faces"]["distance_cm"]
    assert distance == pytest.approx(1100 * 6.3 / 30, rel=0.2)


def test_expressions_can_be_switched_off(tmp_path, signals, astronaut):
    astronaut.save(tmp_path / "a.jpg")
    settings = VisionSettings(expressions=False)
    tools = STEP.prepare(settings, None)
    off, on = signals(["a.jpg"], (settings, tools))["faces"], signals(["a.jpg"])["faces"]
    columns = ["expression", "expression_probabilities"]
    assert tools.extractor.expression is None
    assert off[columns].isna().all(axis=None)
    assert off.drop(columns=columns).to_json() == on.drop(columns=columns).to_json()


def test_an_executor_needs_only_the_pickled_models(tmp_path, tools, astronaut):
    astronaut.save(tmp_path / "a.jpg")
    script = """
import os, pathlib, pickle, sys
from egolake.vision.signals import Source
extractor = pickle.load(sys.stdin.buffer).extractor
[signals] = extractor.extract([Source(pathlib.Path("a.jpg"))])
heavy = {"torch", "timm", "cv2", "dlib", "sklearn", "mlflow", "huggingface_hub"}
print(len(signals.faces), sorted(heavy & set(sys.modules)), os.environ["ORT_DISABLE_TELEMETRY"])
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=pickle.dumps(tools),
        capture_output=True,
        cwd=tmp_path,
        env={"HOME": str(tmp_path)},
    )
    assert done.stdout.decode().strip() == "1 [] 1", done.stderr.decode()
    assert [path.name for path in tmp_path.iterdir()] == ["a.jpg"]


@pytest.mark.skipif(has_cuda(), reason="ONNX Runtime can use a GPU here")
def test_a_gpu_that_cannot_be_used_is_an_error(tmp_path, signals, astronaut, monkeypatch):
    astronaut.save(tmp_path / "a.jpg")
    task = SimpleNamespace(resources=lambda: {"gpu": SimpleNamespace(addresses=["1"])})
    monkeypatch.setattr("pyspark.TaskContext.get", lambda: task)
    with pytest.raises(EgolakeError, match="install onnxruntime-gpu"):
        signals(["a.jpg"])
