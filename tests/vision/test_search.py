"""Search from the command line and from Python, and the index under it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image
from support.temples import places

import egolake
from egolake.cli import main
from egolake.core.runs import seconds_of, unit_rows
from egolake.demo.staging import write_participants
from egolake.nightly.search import photo_search
from egolake.nightly.settings import Settings
from egolake.vision.context.settings import ContextSettings
from egolake.vision.context.text import TextEncoder
from egolake.vision.search import near_copies


def search(lake, capsys, *arguments):
    assert main(["search", *map(str, arguments), "--format=json", f"--lake={lake.root}"]) == 0
    return pd.DataFrame(json.loads(capsys.readouterr().out))


def test_the_text_encoder_equals_that_of_transformers():
    import torch
    from transformers import SiglipTextModel, SiglipTokenizer

    phrases = ["A  dog's lead, wet!", "Ein Glas Wein: süß 一杯のワイン 🍷", "word " * 80]
    folder = ContextSettings().model_folder()
    tokenizer = SiglipTokenizer.from_pretrained(folder)
    tokens = tokenizer(phrases, padding="max_length", truncation=True)["input_ids"]
    with torch.inference_mode():
        expected = SiglipTextModel.from_pretrained(folder)(torch.tensor(tokens)).pooler_output
    ours = TextEncoder(folder)
    assert [ours.tokens(phrase) for phrase in phrases] == tokens
    np.testing.assert_allclose(ours.embed(phrases), unit_rows(expected.numpy()), atol=1e-5)


def test_words_find_each_scene_once_and_best_first(finished_temple_lake, capsys):
    lake = finished_temple_lake
    hits = search(lake, capsys, "a pagoda", "--limit=5")
    assert list(hits)[:4] == ["participant_id", "taken_at", "path", "score"]
    assert hits["score"].is_monotonic_decreasing
    assert places(lake.read("contexts").merge(lake.read("photos"))["taken_at"]).count("park") == 12
    assert [place == "park" for place in places(hits["taken_at"])] == [True] * 4 + [False]
    assert all((Path(lake.photos_root) / path).is_file() for path in hits["path"])


def test_an_example_is_a_hit_s_path_or_any_picture(finished_temple_lake, capsys, tmp_path):
    lake, path = finished_temple_lake, "a/2025/05/14/120000.jpg"
    hits = egolake.open(lake.root.path).search(like=path, limit=4)
    assert (hits["path"][0], hits["score"][0]) == (path, 1)
    assert places(hits["taken_at"]) == ["cafe"] * 4

    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    sideways = Image.open(Path(lake.photos_root) / path).rotate(90, expand=True)
    sideways.save(tmp_path / "phone.jpg", exif=exif, quality=95)
    hits = search(lake, capsys, "--like", tmp_path / "phone.jpg", "--participant=b")
    assert set(hits["participant_id"]) == {"b"}
    assert places(hits["taken_at"])[:2] == ["cafe"] * 2
    assert hits["score"][0] > 0.9


@pytest.mark.parametrize("cache_bytes", [0, 2**30])
def test_withheld_photos_vanish_before_the_next_run(temple_lake, tmp_path, cache_bytes):
    lake, example = temple_lake, "a/2025/05/14/090000.jpg"
    photos = shutil.copytree(lake.photos_root, tmp_path / "photos")
    lake.record_inputs(str(photos), lake.last_settings(Settings))
    find = photo_search(lake, cache_bytes).find
    assert find(like=example)["path"][0] == example

    assert main(["exclude", "a", example, f"--lake={lake.root}"]) == 0
    paths = find(like=example)["path"].tolist()
    assert example not in paths
    # An excluded photo must not hide the rest of its scene.
    assert sum(path.startswith("a/2025/05/14/09") for path in paths) == 1

    write_participants(
        photos, [{"participant_id": n, "on_hold": h} for n, h in (("a", "yes"), ("b", ""))]
    )
    assert set(find(like=example)["participant_id"]) == {"b"}
    lake.record_withdrawal("b")
    assert find(like=example).empty


@pytest.mark.parametrize("cache_bytes", [0, 30_000, 2**30])
def test_the_index_equals_a_plain_ranking(demo_lake, cache_bytes):
    random, photos = np.random.default_rng(0), demo_lake.read("photos")
    views = random.normal(size=(12, 16))[random.integers(12, size=len(photos))]
    embeddings = unit_rows(views + 0.4 * random.normal(size=views.shape)).astype(np.float32)
    rows = photos.assign(embedding=list(embeddings), context_model="random")
    columns = list(demo_lake.contracts()["contexts"].columns)
    demo_lake.replace("contexts", set(photos["participant_id"]), rows[columns])
    demo_lake.record_inputs(
        demo_lake.photos_root, Settings(ingest=demo_lake.last_settings(Settings).ingest)
    )
    index, seconds = photo_search(demo_lake, cache_bytes).index, seconds_of(photos["taken_at"])
    days = photos.groupby(["participant_id", "day"]).ngroup().to_numpy()
    for limit, query in zip((1, 7, 60), random.normal(size=(3, 16)), strict=True):
        expected = []
        for at in np.argsort(-embeddings @ query):
            is_near = np.abs(seconds[expected] - seconds[at]) <= near_copies.SCENE_SECONDS
            bar = np.where(is_near, near_copies.SAME_SCENE, near_copies.SAME_VIEW)
            if not (
                (embeddings[expected] @ embeddings[at] >= bar) & (days[expected] == days[at])
            ).any():
                expected.append(at)
        found = index.best(lambda each, query=query: each @ query, limit)
        assert found["photo_id"].tolist() == photos["photo_id"][expected[:limit]].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give some words"),
        (["?!"], "Give some words"),
        (["dog", "--limit=0"], "from 1 to 1,000"),
        (["dog", "--participant=c"], "no participant c"),
        (["--like=nowhere.jpg"], "neither a file nor"),
        ([f"--like={__file__}"], "not a JPEG"),
    ],
)
def test_a_bad_query_is_explained(finished_temple_lake, capsys, arguments, message):
    assert main(["search", *arguments, f"--lake={finished_temple_lake.root}"]) == 1
    assert message in capsys.readouterr().err


def test_a_lake_without_embeddings_says_so(finished_demo_lake, capsys):
    assert main(["search", "dog", f"--lake={finished_demo_lake.root}"]) == 1
    assert "set context.enabled" in capsys.readouterr().err
