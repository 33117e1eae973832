"""Rebuilds the expression starter from FER+: python -m tools.starters.expression DATA"""

import argparse
import io
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from egolake.vision.expression import EXPRESSIONS
from egolake.vision.network import Network
from egolake.vision.settings import starter_path

CLASSES = list(EXPRESSIONS)
SIDE = 48


def read_faces(data: Path, split: str) -> pd.DataFrame:
    """With an `image` column. A face without votes counts for its FER2013 label."""
    faces = pd.read_parquet(data / "expressions.parquet", filters=[("split", "==", split)])
    for name in ("fear", "disgust"):
        faces.loc[~faces["has_votes"] & (faces["fer2013_label"] == name), name] = 10
    faces = faces[faces[CLASSES].sum(axis=1) > 0]
    return faces.assign(image=[Image.open(io.BytesIO(jpeg)).convert("L") for jpeg in faces["jpeg"]])


def validate(data: Path, network: Network) -> pd.DataFrame:
    """The majority vote and the prediction, for each `valid` face that has votes."""
    faces = read_faces(data, "valid").query("has_votes")
    predicted = [CLASSES[outputs[0].argmax()] for outputs in network.run(faces["image"].tolist())]
    majority = faces[CLASSES].idxmax(axis=1)
    return pd.DataFrame({"majority": majority, "is_right": majority == predicted})


def main() -> None:
    from egolake.vision.torch_export import to_onnx
    from tools.starters.expression_network import fit

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="holds expressions.parquet")
    parser.add_argument("--out", type=Path, default=starter_path("expression"))
    args = parser.parse_args()
    faces = read_faces(args.data, "train")
    votes = faces[CLASSES].to_numpy(float)
    images = np.stack([np.asarray(image) for image in faces["image"]])
    network = fit(images, votes / votes.sum(1, keepdims=True), ~faces["has_votes"].to_numpy())
    args.out.write_bytes(to_onnx(network, 1, SIDE))
    results = validate(args.data, Network(args.out.read_bytes()))
    print(f"accuracy {results['is_right'].mean():.3f}")
    print(results.groupby("majority")["is_right"].agg(faces="size", recall="mean").round(2))


if __name__ == "__main__":
    main()
