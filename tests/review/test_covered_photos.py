"""Bathrooms, undressing and mirrors are flagged at night, and covered until a coder clicks."""

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect
from support.browsing import drag_across, open_day, tile
from support.reviewing import THURSDAY, photo_at

from egolake.core.step import Work
from egolake.nightly.visibility import COVERED, restricted_photos
from egolake.study.exclusions import exclusion_rows, file_exclusion
from egolake.vision import weights
from egolake.vision.classifier import LinearClassifier
from egolake.vision.network import Network
from egolake.vision.sensitive.fixtures import fixture_classifier
from egolake.vision.sensitive.step import STEP, near_fixtures
from egolake.vision.settings import DEFAULT_SCENE_SIZE, VisionSettings


def test_a_flag_reaches_to_the_embedded_photos_on_either_side_but_not_across_a_gap():
    minutes = [0, 1, 2, 3, 4, 5, 6, 7, 8, 30, 31]
    times = pd.Timestamp("2025-05-15", tz="UTC") + pd.to_timedelta(minutes, unit="min")
    photos = pd.DataFrame({"photo_id": map(str, minutes), "taken_at": times})
    names = ("bathroom", "undressing", "mirror", "ordinary")
    seen = {"0": 3, "3": 0, "6": 3, "8": 2, "31": 3}
    contexts = pd.DataFrame(
        {"photo_id": list(seen), "embedding": list(np.eye(4)[[*seen.values()]])}
    )
    tools = LinearClassifier(names, np.eye(4), np.arange(4), scale=100), None
    work = Work("p", tables={"photos": photos, "contexts": contexts}, tools=tools)
    rows = STEP.run(work)["sensitive_photos"]
    flagged = dict.fromkeys("12345", "bathroom") | dict.fromkeys("78", "mirror")
    assert dict(zip(rows.photo_id, rows.reason, strict=True)) == flagged
    assert list(rows.photo_id[rows.is_embedded]) == ["3", "8"]


def test_a_washbasin_between_embedded_photos_is_found_by_its_scene_features(shared_data):
    folder = shared_data / "streams" / "photos" / "autographer"
    clocks = ["174032", "174146", "174242", "174337"]
    images = [Image.open(next(folder.glob(f"*_20150518_{clock}e.jpg"))) for clock in clocks]
    side, vision = (DEFAULT_SCENE_SIZE,) * 2, VisionSettings()
    outputs = Network(weights.scene(vision)).run([image.resize(side) for image in images])
    scenes = pd.DataFrame({"photo_id": clocks, "features": [row for [row] in outputs]})
    photos = scenes.assign(taken_at=pd.to_datetime(clocks, format="%H%M%S", utc=True))
    flagged = near_fixtures(photos, scenes, fixture_classifier(vision))
    assert flagged.tolist() == [False, True, True, False]


def test_a_covered_photo_is_sent_only_after_a_click(page, link, demo_lake):
    ids = [photo_at(demo_lake, THURSDAY, clock) for clock in ("09:00", "09:02", "13:50")]
    rows = demo_lake.read("photos", "p01").set_index("photo_id").loc[ids].reset_index()
    flags = rows[["participant_id", "day", "photo_id"]].assign(reason="mirror", is_embedded=True)
    demo_lake.replace("sensitive_photos", ["p01"], flags)
    for query in ("size=small", "size=large", "box=0,0,50,50"):
        sent = page.request.get(f"{link}photo/{ids[2]}?participant=p01&{query}")
        assert sent.body().startswith(b"<svg")
    assert page.request.get(f"{link}picture/{ids[2]}?participant=p01").status == 409

    open_day(page, link, THURSDAY, view="grid")
    expect(tile(page, 0)).to_have_js_property("naturalWidth", 1204, timeout=30_000)
    drag_across(page, 0, 1)
    expect(page.locator("#selected")).to_contain_text("2 photos")
    assert "uncover" not in tile(page, 0).get_attribute("src")
    tile(page, 0).click()
    expect(tile(page, 0)).to_have_js_property("naturalWidth", 320, timeout=30_000)
    expect(tile(page, 1)).to_have_js_property("naturalWidth", 1204, timeout=30_000)

    demo_lake.add(
        "exclusions", exclusion_rows([file_exclusion("p01", rows.path[0], [])], "command")
    )
    expected = {ids[0]: "excluded", ids[1]: COVERED, ids[2]: COVERED}
    assert restricted_photos(demo_lake, "p01").to_dict() == expected
    assert page.request.get(f"{link}photo/{ids[0]}?participant=p01&uncover=true").status == 409
