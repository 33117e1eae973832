"""The face and scene networks as bytes, from the user's files, a package or a download."""

import io
import logging
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from egolake import __version__
from egolake.core.errors import EgolakeError
from egolake.vision.hub import WEIGHTS_FILE, hub_folder
from egolake.vision.model_cache import cached
from egolake.vision.settings import DEFAULT_SCENE_MODEL, MODEL_FILES, VisionSettings


def installed(package: str, *parts: str) -> Path:
    """A package's file. `deface` and `face_recognition_models` do not import on every server."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise EgolakeError(f"The package {package}, which holds a model, is not installed.")
    return Path(spec.origin).parent.joinpath(*parts)


def centerface(settings: VisionSettings) -> bytes:
    return _converted(settings, "centerface", _fold_centerface, "deface")


def dlib_identity(settings: VisionSettings) -> bytes:
    return _converted(settings, "dlib-resnet", _build_dlib, "face_recognition_models", "models")


def _converted(
    settings: VisionSettings, name: str, convert: Callable[[Path], bytes], *folder: str
) -> bytes:
    """A package's model is converted once, since importing onnx alone takes most of a second."""
    if own := settings.own_file(name):
        return convert(own)
    shipped = installed(*folder, MODEL_FILES[name])
    return cached(f"{name}-{__version__}.onnx", lambda: convert(shipped))


def _fold_centerface(path: Path) -> bytes:
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load(path)
    except DecodeError as error:
        raise EgolakeError(f"{path} is not an ONNX model.") from error
    # Weights listed as inputs cannot be folded, which nearly triples the time.
    constants = {tensor.name for tensor in model.graph.initializer}
    inputs = [entry for entry in model.graph.input if entry.name not in constants]
    if (len(inputs), len(model.graph.output)) != (1, 4):
        raise EgolakeError(f"{path} is not CenterFace.")
    del model.graph.input[:]
    model.graph.input.extend(inputs)
    for entry in [*model.graph.input, *model.graph.output]:
        for axis in (0, 2, 3):
            entry.type.tensor_type.shape.dim[axis].dim_param = f"{entry.name}_{axis}"
    return model.SerializeToString()


def _build_dlib(path: Path) -> bytes:
    from egolake.vision.dlib_resnet import dlib_resnet

    try:
        return dlib_resnet(path.read_bytes())
    except ValueError as error:
        raise EgolakeError(f"{path} does not hold the weights of dlib's ResNet.") from error


def facenet_identity(settings: VisionSettings) -> bytes:
    """InceptionResnetV1's state, as torch saves it."""

    def download() -> bytes:
        import torch
        from facenet_pytorch import InceptionResnetV1

        try:
            network = InceptionResnetV1(pretrained="vggface2")
        except (OSError, RuntimeError) as error:
            raise _unreachable("FaceNet's weights", MODEL_FILES["facenet-vggface2"]) from error
        torch.save(network.state_dict(), saved := io.BytesIO())
        return saved.getvalue()

    own = settings.own_file("facenet-vggface2")
    return own.read_bytes() if own else cached("facenet-vggface2.pt", download)


def scene(settings: VisionSettings) -> bytes:
    def convert() -> bytes:
        from egolake.vision.torch_export import to_onnx

        network, side = scene_network(settings)
        return to_onnx(network, 3, side)

    return cached(f"{settings.scene_name()}.onnx", convert)


def scene_network(settings: VisionSettings) -> tuple[Any, int]:
    """The torch network, which takes pixels from 0 to 255, and the side of its input."""
    import timm
    import torch

    from egolake.vision.torch_export import WithForward

    name, file = settings.scene_model, scene_file(settings)
    tagged = timm.list_pretrained(name.split(".")[0] + ".*")
    pretrained = {*tagged, *(each.split(".")[0] for each in tagged)}
    if not timm.is_model(name) or not (file or name in pretrained):
        raise EgolakeError(f"vision.scene_model: timm has no pretrained network called {name}.")
    overlay = {"file": str(file)} if file else None
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        network = timm.create_model(name, True, pretrained_cfg_overlay=overlay, num_classes=0)
    except Exception as error:  # the hub's client, safetensors and torch share no base class
        if file:
            raise EgolakeError(f"{file} does not hold the weights of {name}.") from error
        raise _unreachable(f"timm/{name}", f"{name}/model.safetensors") from error
    trained: Any = network.pretrained_cfg
    side = settings.scene_side or trained["input_size"][-1]
    if trained.get("fixed_input_size") and side != trained["input_size"][-1]:
        raise EgolakeError(f"{name} takes pictures of one size only: unset vision.scene_size.")

    mean, deviation = (torch.tensor(trained[key]).view(3, 1, 1) * 255 for key in ("mean", "std"))

    def forward(own: Any, pixels: torch.Tensor) -> torch.Tensor:
        describe = own.forward_features if settings.scene_layer == "convolutional" else own
        return describe((pixels - mean) / deviation).flatten(1)

    return WithForward(network, forward), side


def scene_file(settings: VisionSettings) -> Path | None:
    """The user's weights, or the default network's. None for another, which timm downloads."""
    if (own := settings.own_file("scene")) or settings.scene_model != DEFAULT_SCENE_MODEL:
        return own
    folder = hub_folder(f"timm/{DEFAULT_SCENE_MODEL}", [WEIGHTS_FILE], "vision.models_folder")
    return folder / WEIGHTS_FILE


def _unreachable(what: str, file: str) -> EgolakeError:
    return EgolakeError(
        f"Cannot download {what}: check the network, copy in the cache of a machine where "
        f"`egolake fetch` has run, or put {file} in vision.models_folder."
    )
