"""Builds an extractor from the settings, and checks the user's files while still on the driver."""

from pathlib import Path

from PIL import Image

from egolake.core.errors import EgolakeError
from egolake.vision import weights
from egolake.vision.calibration import read_calibration
from egolake.vision.centerface import CenterFace
from egolake.vision.expression import EXPRESSIONS
from egolake.vision.extractor import Extractor
from egolake.vision.facenet import FaceNet
from egolake.vision.faces import FaceBackend
from egolake.vision.head_pose import HeadPose
from egolake.vision.network import CPU, Network
from egolake.vision.settings import VisionSettings


def load_extractor(settings: VisionSettings) -> Extractor:
    backend = load_backend(settings)
    return Extractor(
        backend=backend,
        head_pose=HeadPose.load(settings.starter_file("head_pose"), backend.name),
        expression=_expression(settings) if settings.expressions else None,
        scene=Network(weights.scene(settings)),
        detector_size=settings.detector_size,
        calibrations={
            camera: read_calibration(path, backend) for camera, path in settings.calibration.items()
        },
    )


def load_backend(settings: VisionSettings) -> FaceBackend:
    if settings.face_backend == "facenet":
        backend = FaceNet(weights.facenet_identity(settings))
        backend.identity(CPU)  # so that damaged weights fail here, and not in every task
        return backend
    return CenterFace(
        Network(weights.centerface(settings)), Network(weights.dlib_identity(settings))
    )


def _expression(settings: VisionSettings) -> Network:
    network = Network(settings.starter_file("expression").read_bytes())
    if own := settings.own_file("expression"):
        _check_expression(network, own)
    return network


def _check_expression(network: Network, path: Path) -> None:
    problem = EgolakeError(
        f"{path} must be an ONNX model that takes grey faces of one size "
        f"(N x 1 x side x side) and gives eight scores: {', '.join(EXPRESSIONS)}."
    )
    try:
        side = network.input_side()
        [outputs] = network.run([Image.new("L", (side, side))])
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise problem from error
    if outputs[0].size != len(EXPRESSIONS):
        raise problem
