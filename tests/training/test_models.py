import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit, logit

from egolake.core.errors import EgolakeError
from egolake.core.step import Work
from egolake.social.detection import step as detection
from egolake.social.lstm.classifier import LstmDesign, SeriesClassifier
from egolake.social.lstm.encoders import TrackEncoder
from egolake.social.lstm.network import LstmNetwork
from egolake.training.predictor import load_predictor, save_predictor
from egolake.training.registry.models import STARTERS
from egolake.vision.settings import VisionSettings
from tools.starters.detection import real_scores
from tools.starters.staged_scenes import FORMAL

EARLIER = LstmDesign(3, 2, forget_gate=False, gate_steepness=3.5, squashing="logistic")
HELD_OUT = 3
"""One of the staged wearers that the category starter was not trained on."""
UNSCALED = TrackEncoder(("distance_cm", "yaw"), "raw", np.zeros(2), np.ones(2))


def random_weights(design, seed=0):
    random = np.random.default_rng(seed)
    shapes = design.weight_shapes(2)
    return {name: random.normal(0, 0.5, shape) for name, shape in shapes.items()}


def track(distance, yaw):
    distance, yaw = np.broadcast_arrays(np.array(distance, float), np.array(yaw, float))
    return {"distance_cm": distance.reshape(-1, 1), "yaw": yaw.reshape(-1, 1)}


def starter(task):
    return load_predictor(STARTERS[task] / "weights.npz")


def test_without_peepholes_it_is_torchs_lstm():
    design = LstmDesign(4)
    weights = random_weights(design) | {"peephole": np.zeros((3, 4, 1))}
    oracle = torch.nn.LSTM(2, 4, batch_first=True).double()
    order = np.r_[0:4, 8:12, 12:16, 4:8]  # torch has input, forget, cell, output
    oracle.weight_ih_l0.data = torch.tensor(weights["input"].T[order])
    oracle.weight_hh_l0.data = torch.tensor(weights["recurrent"].T[order])
    oracle.bias_ih_l0.data = torch.tensor(weights["bias"][order])
    oracle.bias_hh_l0.data.zero_()
    steps = np.random.default_rng(1).normal(size=(5, 9, 2))
    ours = np.stack(list(design.outputs(weights, steps, expit, np.tanh)), axis=1)
    assert ours == pytest.approx(oracle(torch.tensor(steps))[0].detach().numpy())


def test_the_earlier_variant_follows_its_papers_equations():
    weights = random_weights(EARLIER)
    steps = np.random.default_rng(1).normal(size=(6, 2))
    state, output = np.zeros((3, 2)), np.zeros((3, 2))
    for step, ours in zip(
        steps, EARLIER.outputs(weights, steps[None], expit, np.tanh), strict=True
    ):
        net = step @ weights["input"] + output.ravel() @ weights["recurrent"] + weights["bias"]
        for block, (peep_in, peep_out) in enumerate(zip(*weights["peephole"], strict=True)):
            gate_in = expit(3.5 * (net[block] + peep_in @ state[block]))
            state[block] += gate_in * (4 * expit(net[6 + 2 * block : 8 + 2 * block]) - 2)
            gate_out = expit(3.5 * (net[3 + block] + peep_out @ state[block]))
            output[block] = gate_out * (2 * expit(state[block]) - 1)
        assert ours[0] == pytest.approx(output.ravel())


@pytest.mark.parametrize(
    "design", [LstmDesign(4), EARLIER, LstmDesign(4, readout="mean", shortcut=True)]
)
def test_numpy_scores_each_series_as_torch_scored_it_padded(design):
    weights = random_weights(design)
    network = LstmNetwork(design, 2).double()
    network.weights.load_state_dict({name: torch.tensor(w) for name, w in weights.items()})
    lengths = [1, 7, 3, 7]
    steps = np.random.default_rng(1).normal(size=(4, 9, 2))
    pooling = np.stack([np.pad(design.pooling(n), (0, 9 - n)) for n in lengths])
    expected = network.logits(torch.tensor(steps), torch.tensor(pooling)).sigmoid().detach()
    model = SeriesClassifier(UNSCALED, design, weights)
    series = [track(*one[:n].T) for one, n in zip(steps, lengths, strict=True)]
    together = model.probabilities(series)
    assert together == pytest.approx(expected.numpy(), abs=1e-6)
    assert together.tolist() == [model.probabilities([one])[0] for one in series]


def test_a_saved_model_comes_back_the_same_and_names_only_our_classes(tmp_path):
    model = SeriesClassifier(UNSCALED, EARLIER, random_weights(EARLIER))
    save_predictor(model, tmp_path / "model.npz")
    series = [track([1, 2], [0, 1])]
    loaded = pickle.loads(pickle.dumps(load_predictor(tmp_path / "model.npz")))
    assert loaded.design == EARLIER
    assert loaded.probabilities(series) == model.probabilities(series)
    layout = json.dumps({"kind": "os.system", "fields": {}}).encode()
    np.savez(tmp_path / "other.npz", layout=np.frombuffer(layout, np.uint8))
    with pytest.raises(EgolakeError, match="not a model of this egolake"):
        load_predictor(tmp_path / "other.npz")


@pytest.mark.parametrize("length", [1, 2, 3, 20, 500])
@pytest.mark.parametrize(
    ("distances", "yaws", "is_partner"),
    [
        ([60, 70], [10, -60], True),
        ([120, 105, 130], [-20, 55, 5, -45], True),
        ([90, 100], [55, 65], True),
        ([165, 175], [5, -15, 25], True),
        ([300, 280], [0, 10], False),
        ([900], [30], False),
        ([190, 200], [80, 85], False),
    ],
)
def test_the_detection_starter_knows_seated_partners_at_any_length(
    distances, yaws, is_partner, length
):
    series = track(np.resize(distances, length), np.resize(yaws, length))
    assert starter("detection").predict([series])["prediction"][0] == is_partner


def test_the_detection_starter_needs_more_than_a_glimpse_across_a_wide_table():
    glimpse, stay = starter("detection").probabilities([track([195], 5), track([195] * 10, 5)])
    assert glimpse < 0.5 < 0.9 < stay


def test_the_detection_starter_on_real_groups(shared_data):
    assert real_scores(shared_data)["all"]["f1"] >= 0.85


def test_the_detection_step_passes_over_occlusions():
    gaps = [110] + [np.nan] * 17 + [120]
    signals = [track(distances, 10) for distances in ([110, 120], gaps, [np.nan])]
    windows = pd.DataFrame(
        {name: np.float32(one.get(name, one["yaw"] * np.nan)).ravel() for name in detection.SIGNALS}
        for one in signals
    ).assign(track_id="t", window_id=["whole", "gaps", "unseen"], started_at=0, ended_at=0)
    work = Work(
        "p1", tables={"track_windows": windows}, model=starter("detection"), model_version=7
    )
    scores = detection.run(work)["track_scores"]
    assert scores["window_id"].tolist() == ["whole", "gaps"]
    assert scores["probability"].nunique() == 1
    assert scores[["is_interacting", "model_version"]].to_numpy().tolist() == [[True, 7]] * 2
    assert detection.run(replace(work, tables={"track_windows": windows[:0]}))["track_scores"].empty


def test_the_category_starter_is_for_the_default_scene_model_alone():
    lineage = json.loads((STARTERS["category"] / "lineage.json").read_text())
    assert lineage["extractors"] == {"scene": VisionSettings().scene_name()}
    with pytest.raises(EgolakeError, match="another scene model"):
        starter("category").predict([{"scene": np.ones((1, 4096))}])


def test_the_category_starter_on_photos_it_was_not_trained_on(shared_data):
    from PIL import Image

    from egolake.vision.loading import load_extractor
    from tools.starters.category import WEARERS

    describe, right = load_extractor(VisionSettings()).scene_features, []
    for place in (*FORMAL, "coffee_shop", "kitchen", "living_room", "playground"):
        paths = sorted((shared_data / "scenes" / place).glob("*.jpg"))[HELD_OUT::WEARERS]
        features = describe([Image.open(path).convert("RGB") for path in paths])
        said = starter("category").predict([{"scene": row[None]} for row in features])
        right.extend(said["prediction"] == (place in FORMAL))
    assert np.mean(right) >= 0.75


def test_the_two_parts_of_a_category_model_are_weighed_only_where_both_speak():
    model = starter("category")
    scene = np.random.default_rng(0).random((3, model.encoder.scene_width))
    series = [{"scene": scene, "formal": np.full((3, 1), share)} for share in (np.nan, expit(1))]
    alone, both = logit(model.probabilities(series))
    assert (model.context_weight, model.lstm_weight) != (1, 1)
    expected = model.lstm_weight * alone + model.context_weight + model.context_bias
    assert both == pytest.approx(expected, abs=0.01)
    assert replace(model, context_weight=0).probabilities(series[1:]) == pytest.approx(expit(alone))


def test_training_learns_to_distrust_a_misleading_image_text_model():
    torch.manual_seed(0)
    network, labels = LstmNetwork(LstmDesign(2), 1, context_weight=1), torch.tensor([0.0, 1.0])
    batch = {"steps": torch.zeros(2, 1, 1), "pooling": torch.ones(2, 1), "weight": torch.ones(2)}
    batch |= {"label": labels, "context": torch.tensor([[1.0, 2.0], [1.0, -2.0]])}
    optimiser = torch.optim.SGD(network.parameters(), 0.5)
    for _ in range(10):
        optimiser.zero_grad()
        network(batch).backward()
        optimiser.step()
    assert network.mixing()[0] < 0
