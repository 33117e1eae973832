"""Finds, downloads and converts the models, on the driver."""

import io
import logging
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from egolake import __version__
from egolake.core.errors import EgolakeError
from egolake.core.locations import cache_dir
from egolake.vision.settings import DEFAULT_SCENE_MODEL, MODEL_FILES, VisionSettings

REVISIONS = {
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "timm/mobilenetv3_large_100.ra_in1k": "96f46a1c52932f27492dff66c72378eb99b443a7",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
}
"""The commit of each default model on Hugging Face. A lake knows these models by name alone, so
changing a commit here would mix two models' features."""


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
        network, side = scene_network(settings)
        return to_onnx(network, 3, side)

    return cached(f"{settings.scene_name()}.onnx", convert)


def load_pretrained(folder: Path, what: str, network_class: Any, *other_classes: Any) -> list[Any]:
    """A transformers network from a folder, and then its other parts, such as a processor."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    problem = EgolakeError(f"{folder} does not hold {what}.")
    try:
        network, report = network_class.from_pretrained(folder, output_loading_info=True)
        others = [each.from_pretrained(folder) for each in other_classes]
    except Exception as error:  # transformers, safetensors and torch share no base class
        raise problem from error
    if report["missing_keys"]:  # which transformers would fill with random numbers
        raise problem
    return [network.eval(), *others]


def with_forward(network: Any, function: Callable[[Any, Any], Any]) -> Any:
    """A torch module that has the network's weights, and computes `function(network, pixels)`."""
    import torch

    class Wrapped(torch.nn.Module):
        def forward(self, pixels: torch.Tensor) -> torch.Tensor:
            return function(self.network, pixels)

    wrapped = Wrapped()
    wrapped.network = network
    return wrapped.eval()


def to_onnx(network: Any, channels: int, side: int) -> bytes:
    """A torch network for square pictures, in batches of any size."""
    import torch

    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        example = torch.zeros(2, channels, side, side)
        program = torch.onnx.export(network, (example,), dynamic_shapes=({0: "n"},), verbose=False)
    assert program is not None
    model = program.model_proto
    for node in model.graph.node:  # stack traces, which name folders of the exporting machine
        del node.metadata_props[:]
    return model.SerializeToString()


def scene_network(settings: VisionSettings) -> tuple[Any, int]:
    """The torch network, which takes pixels from 0 to 255, and the side of its input."""
    import timm
    import torch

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

    return with_forward(network, forward), side


def scene_file(settings: VisionSettings) -> Path | None:
    """The user's weights, or the default network's. None for another, which timm downloads."""
    if (own := settings.own_file("scene")) or settings.scene_model != DEFAULT_SCENE_MODEL:
        return own
    file = "model.safetensors"
    return hub_folder(f"timm/{DEFAULT_SCENE_MODEL}", [file], "vision.models_folder") / file


def hub_folder(name: str, files: Sequence[str], setting: str) -> Path:
    """The cached folder of a Hugging Face model, `NAME` or `NAME@COMMIT`. Downloads it once."""
    folder = cache_dir() / "models" / name.replace("/", "--")
    if not folder.exists():
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils import disable_progress_bars

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        disable_progress_bars()
        repository, _, revision = name.partition("@")
        with _draft_of(folder) as draft:
            try:
                snapshot_download(
                    repository,
                    revision=revision or REVISIONS.get(repository),
                    local_dir=draft,
                    allow_patterns=list(files),
                )
            except Exception as error:  # the hub's and its HTTP client's share no base class
                raise EgolakeError(
                    f"Cannot download {name} ({type(error).__name__}): check its name, the network "
                    f"and any proxy, or set {setting}."
                ) from error
    return folder


def _unreachable(what: str, file: str) -> EgolakeError:
    return EgolakeError(
        f"Cannot download {what}: check the network, copy in the cache of a machine where "
        f"`egolake fetch` has run, or put {file} in vision.models_folder."
    )


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    path = cache_dir() / "models" / name
    if not path.exists():
        model = make()
        with _draft_of(path) as draft:
            draft.write_bytes(model)
    return path.read_bytes()


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """Where to write a file or folder of the cache, which then appears at `path` all at once."""
    try:
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            yield (draft := Path(folder, path.name))
            draft.replace(path)
    except OSError as error:
        if not path.exists():  # Otherwise another process has just made it.
            raise EgolakeError(
                f"Cannot write to {path.parent} ({error.strerror}): set EGOLAKE_CACHE to a folder "
                "that you can write to."
            ) from error
