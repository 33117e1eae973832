"""Builds an extractor from the settings, and checks the user's files while still on the driver."""

from PIL import Image

from egolake.core.errors import EgolakeError
from egolake.vision import weights
from egolake.vision.calibration import read_calibration
from egolake.vision.centerface import CenterFace
from egolake.vision.expression import EXPRESSIONS
from egolake.vision.extractor import Extractor
from egolake.vision.faces import FaceBackend
from egolake.vision.head_pose import HeadPose
from egolake.vision.network import Network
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
        from egolake.vision.facenet import FaceNet, identity_network  # which imports torch

        state = weights.facenet_identity(settings)
        identity_network(state, "cpu")  # so that damaged weights fail here, and not in every task
        return FaceNet(state)
    return CenterFace(
        Network(weights.centerface(settings)), Network(weights.dlib_identity(settings))
    )


def _expression(settings: VisionSettings) -> Network:
    path = settings.starter_file("expression")
    network = Network(path.read_bytes())
    if not settings.own_file("expression"):
        return network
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
    return network
