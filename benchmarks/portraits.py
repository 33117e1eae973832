"""How many staged pictures, and how many living people, are taken for portraits.

python benchmarks/portraits.py DATA
"""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from options import data_and_vision
from PIL import Image, ImageFilter, ImageOps
from scipy.spatial.transform import Rotation
from skimage.transform import estimate_transform
from tabulate import tabulate

from egolake.social.people.dissimilarity import median_distance
from egolake.social.people.portraits import ENOUGH_VIEWS, find_portraits
from egolake.vision.extractor import Extractor, Face, Signals, Source
from egolake.vision.loading import load_extractor

VIEW = (1296, 972)
HELD_OUT = range(48, 72)
"""The method and its threshold were chosen on the people before these."""
PICTURE_PIXELS = (220, 350, 600)
CORNERS = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) / 2


def glance(
    picture: Image.Image, wall: Image.Image, pixels: int, random: np.random.Generator
) -> Image.Image:
    """The picture as a worn camera sees it: turned, moved, blurred, lit and noisy anew."""
    turned = Rotation.from_euler("yxz", random.normal(0, [10, 4, 5]), degrees=True).apply(CORNERS)
    seen = turned[:, :2] / (1 + turned[:, 2:] / 3) * pixels * random.lognormal(0, 0.12)
    seen += np.divide(VIEW, 2) + random.normal(0, [120, 60])
    back = estimate_transform("projective", seen, (CORNERS[:, :2] + 0.5) * picture.size).params
    warped = picture.convert("RGBA").transform(
        VIEW, Image.Transform.PERSPECTIVE, back.ravel()[:8] / back[2, 2], Image.Resampling.BICUBIC
    )
    view = Image.alpha_composite(wall.convert("RGBA"), warped).convert("RGB")
    view = view.filter(ImageFilter.BoxBlur(tuple(abs(random.normal(0, 2.5, 2)))))
    lit = np.asarray(view) * random.lognormal(-0.1, 0.15) * random.lognormal(0, 0.03, 3)
    noisy = lit + random.normal(0, 3, (*lit.shape[:2], 1))
    return Image.fromarray(noisy.clip(0, 255).astype(np.uint8))


def glances(data: Path, person: int, pixels: int, folder: Path) -> Iterator[Path]:
    random = np.random.default_rng(person)
    photo = Image.open(min(data.glob(f"identities/person_{person:03d}/*.jpg"))).convert("RGB")
    wall = Image.open(sorted(data.glob("scenes/coast/*"))[person]).resize(VIEW)
    for number in range(ENOUGH_VIEWS):
        path = folder / f"{number}.jpg"
        glance(ImageOps.expand(photo, 10, (90, 60, 30)), wall, pixels, random).save(
            path, quality=85
        )
        yield path


def middle_face(seen: Signals) -> Face:
    middle = (seen.width or 0) / 2
    return min(seen.faces, key=lambda face: abs(face.x + face.width / 2 - middle) - face.height)


def judge(extractor: Extractor, photos: Iterable[Path]) -> tuple[bool, float]:
    """Whether the middle faces are taken for a portrait, and how much they change."""
    faces = [middle_face(seen) for seen in extractor.extract(map(Source, photos)) if seen.faces]
    appearances = np.stack([face.appearance for face in faces])
    found = find_portraits(np.zeros(1, int), [appearances], np.array([len(faces)]))
    return bool(found), median_distance(appearances)


def main() -> None:
    data, vision = data_and_vision(__doc__)
    extractor = load_extractor(vision)
    with tempfile.TemporaryDirectory() as folder:
        judged = {
            f"pictures {pixels} px wide": [
                judge(extractor, glances(data, person, pixels, Path(folder))) for person in HELD_OUT
            ]
            for pixels in PICTURE_PIXELS
        }
    poses = pd.read_csv(data / "head_pose/labels.csv").query("abs(pan_deg) <= 15 >= abs(tilt_deg)")
    judged["people who turn up to 15 degrees"] = [
        judge(extractor, (data / "head_pose" / name for name in own["file"]))
        for _, own in poses.groupby("person")
    ]
    rows = []
    for name, results in judged.items():
        found, changes = zip(*results, strict=True)
        rows.append([name, f"{sum(found)} of {len(found)}", *np.percentile(changes, [0, 50, 100])])
    print(tabulate(rows, ["", "portraits", "least change", "median", "most"], floatfmt=".3f"))


if __name__ == "__main__":
    main()
