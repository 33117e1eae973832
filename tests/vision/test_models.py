"""Converted models against their originals, and models that users bring."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from PIL import Image
from pydantic import ValidationError

from egolake.core.errors import EgolakeError
from egolake.vision import weights
from egolake.vision.centerface import CHIP_LANDMARKS
from egolake.vision.context.settings import ContextSettings
from egolake.vision.extractor import Source
from egolake.vision.faces import aligned
from egolake.vision.hub import hub_folder
from egolake.vision.loading import load_extractor
from egolake.vision.model_cache import cached
from egolake.vision.network import CPU
from egolake.vision.settings import DEFAULT_SCENE_MODEL, MODEL_FILES, VisionSettings


def constant_model(path, scores):
    """Takes one 64 x 64 face at a time, as the FER+ authors' model does."""
    graph = helper.make_graph(
        [
            helper.make_node("ReduceMax", ["face"], ["brightest"], keepdims=0),
            helper.make_node("Min", ["scores", "brightest"], ["out"]),
        ],
        "constant",
        [helper.make_tensor_value_info("face", onnx.TensorProto.FLOAT, [1, 1, 64, 64])],
        [helper.make_tensor_value_info("out", onnx.TensorProto.FLOAT, [1, len(scores)])],
        [numpy_helper.from_array(np.array([scores], np.float32), "scores")],
    )
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return path


def test_the_identity_network_equals_dlibs(extractor, astronaut):
    import dlib

    folder = weights.installed("face_recognition_models", "models")
    original = dlib.face_recognition_model_v1(str(folder / MODEL_FILES["dlib-resnet"]))
    shape_of = dlib.shape_predictor(str(folder / "shape_predictor_5_face_landmarks.dat"))
    pixels = np.asarray(astronaut)
    chip = dlib.get_face_chip(pixels, shape_of(pixels, dlib.rectangle(175, 76, 272, 172)))
    expected = np.array(original.compute_face_descriptor(chip))

    [[converted]] = extractor.backend.identity.run([Image.fromarray(chip)])
    assert converted == pytest.approx(expected, abs=1e-5)
    [[face]] = extractor.backend.detect([astronaut], [192], CPU)
    [own_chip] = extractor.backend.embed([(astronaut, face)], CPU)
    assert np.linalg.norm(own_chip - expected) < 0.2  # dlib calls it one person below 0.6


def test_alignment_undoes_any_turn_and_scale():
    random = np.random.default_rng(0)
    for _ in range(10):
        turn = random.uniform(100, 400) * np.exp(1j * random.uniform(-np.pi, np.pi))
        points = (CHIP_LANDMARKS - 0.5) @ [1, 1j] * turn + complex(*random.uniform(250, 350, 2))
        image = Image.new("L", (600, 600))
        for index, point in enumerate(points):
            x, y = round(point.real), round(point.imag)
            image.paste(50 * (index + 1), (x - 5, y - 5, x + 5, y + 5))
        chip = aligned(image, np.column_stack([points.real, points.imag]), CHIP_LANDMARKS, 150)
        levels = [chip.getpixel((int(x), int(y))) for x, y in CHIP_LANDMARKS * 150]
        assert levels == [50, 100, 150, 200, 250]


def test_scene_features_equal_timms_also_from_a_folder(tmp_path, extractor, astronaut):
    import timm
    import torch
    from safetensors.torch import save_model

    original = timm.create_model(DEFAULT_SCENE_MODEL, pretrained=True).eval()
    small = astronaut.resize((160, 160))
    transform = timm.data.create_transform(160, crop_pct=1.0)
    (tmp_path / DEFAULT_SCENE_MODEL).mkdir()
    save_model(original, str(tmp_path / DEFAULT_SCENE_MODEL / "model.safetensors"))
    settings = VisionSettings(models_folder=tmp_path, scene_layer="convolutional")
    convolutional, _ = weights.scene_network(settings)
    with torch.no_grad():
        feature_map = original.forward_features(transform(small)[None])
        expected = original.forward_head(feature_map, pre_logits=True)
        from_folder = convolutional(torch.tensor(np.asarray(small)).permute(2, 0, 1)[None].float())
    assert extractor.scene_features([small]) == pytest.approx(expected.numpy(), abs=1e-3)
    assert torch.allclose(from_folder, feature_map.flatten(1), atol=1e-3)


def test_a_cached_model_is_not_fetched_again(extractor, monkeypatch):
    monkeypatch.setattr(weights, "scene_network", lambda _: pytest.fail("fetched again"))
    assert weights.scene(VisionSettings()) == extractor.scene.model


def test_a_proxys_refusal_is_one_sentence(tmp_path, monkeypatch):
    from huggingface_hub import close_session, constants

    asked = []

    class Refusing(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            asked.append(self.path)
            self.send_error(403)

    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        address = f"127.0.0.1:{proxy.server_port}"
        monkeypatch.setenv("EGOLAKE_CACHE", str(tmp_path))
        monkeypatch.setenv("https_proxy", f"http://{address}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setattr(constants, "ENDPOINT", f"https://{address}")
        close_session()
        try:
            with pytest.raises(EgolakeError, match=r"^Cannot download a/b \(ProxyError\): check"):
                hub_folder("a/b", ["config.json"], "context.folder")
        finally:
            close_session()
            proxy.shutdown()
    assert set(asked) == {address}


def test_hub_models_are_asked_for_at_a_fixed_commit(tmp_path, monkeypatch):
    asked = []

    def download(repository, revision, local_dir, allow_patterns):
        asked.append((repository, revision))
        local_dir.mkdir()

    monkeypatch.setenv("EGOLAKE_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    default = ContextSettings().model
    for name in (default, "a/b@1234"):
        hub_folder(name, [], "context.folder")
    assert asked == [(default, "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"), ("a/b", "1234")]
    assert ContextSettings().fingerprint() == default, "released lakes would be embedded again"


def test_two_processes_can_download_one_model_at_once(tmp_path, monkeypatch):
    def download_beside_another(repository, revision, local_dir, allow_patterns):
        for folder in (local_dir, tmp_path / "models" / "a--b"):
            folder.mkdir()
            (folder / "config.json").write_text("{}")

    monkeypatch.setenv("EGOLAKE_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.snapshot_download", download_beside_another)
    assert (hub_folder("a/b", [], "context.folder") / "config.json").read_text() == "{}"


def test_a_cache_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "models").touch()
    monkeypatch.setenv("EGOLAKE_CACHE", str(tmp_path))
    with pytest.raises(EgolakeError, match="set EGOLAKE_CACHE"):
        hub_folder("a/b", [], "context.folder")
    with pytest.raises(EgolakeError, match="set EGOLAKE_CACHE"):
        cached("a.onnx", bytes)


def test_an_unreachable_or_unknown_model_is_one_sentence(tmp_path, monkeypatch):
    monkeypatch.setenv("EGOLAKE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    with pytest.raises(EgolakeError, match=f"^Cannot download timm/{DEFAULT_SCENE_MODEL} "):
        weights.scene(VisionSettings())
    with pytest.raises(EgolakeError, match=r"^Cannot download timm/resnet18.a1_in1k: "):
        weights.scene(VisionSettings(scene_model="resnet18.a1_in1k"))
    with pytest.raises(EgolakeError, match="no pretrained network called vgg17"):
        weights.scene(VisionSettings(scene_model="timm/vgg17"))
    assert not list((tmp_path / "cache").glob("models/*"))


@pytest.mark.parametrize("scores", [[0, 0, 0, 9, 0, 0, 0, -1], [0, 0, 0.001, 0.999, 0, 0, 0, 0]])
def test_a_users_expression_model_gives_logits_or_probabilities(tmp_path, astronaut, scores):
    astronaut.save(tmp_path / "a.jpg")
    settings = VisionSettings(expression_model=constant_model(tmp_path / "mine.onnx", scores))
    [signals] = load_extractor(settings).extract([Source(tmp_path / "a.jpg")])
    assert signals.faces[0].expression == "sadness"
    assert signals.faces[0].expression_probabilities[3] == pytest.approx(0.999, abs=1e-3)


def test_an_expression_model_needs_eight_classes(tmp_path):
    settings = VisionSettings(expression_model=constant_model(tmp_path / "seven.onnx", [0] * 7))
    with pytest.raises(EgolakeError, match=r"seven\.onnx must be .* eight scores"):
        load_extractor(settings)


@pytest.mark.parametrize("model", [*MODEL_FILES, "scene"])
def test_a_damaged_file_in_the_models_folder_is_named(tmp_path, model):
    path = tmp_path / MODEL_FILES.get(model, f"{DEFAULT_SCENE_MODEL}/model.safetensors")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"half a download")
    backend = "facenet" if "facenet" in model else "centerface"
    with pytest.raises(EgolakeError, match=f"{path.name}|FaceNet's weights file is damaged"):
        load_extractor(VisionSettings(models_folder=tmp_path, face_backend=backend))


def test_a_models_folder_without_a_model_is_refused(tmp_path):
    (tmp_path / "center_face.onnx").touch()
    with pytest.raises(ValidationError, match=r"holds none of centerface\.onnx"):
        VisionSettings(models_folder=tmp_path)


def test_the_content_of_named_files_reaches_the_fingerprint(tmp_path):
    (tmp_path / "photos").mkdir()
    files = [tmp_path / name for name in ("a.onnx", "centerface.onnx", "a.csv", "photos/50cm.jpg")]
    for file in files:
        file.write_text("before")
    settings = VisionSettings(
        expression_model=files[0],
        models_folder=tmp_path,
        calibration={"narrative": files[2], "autographer": tmp_path / "photos"},
    )
    seen = {settings.fingerprint(), settings.fingerprint()}
    for file in files:
        file.write_text("after")
        seen.add(settings.fingerprint())
    assert len(seen) == 5
