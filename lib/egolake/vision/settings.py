"""Settings for what is measured in each photo."""

from importlib.resources import files
from pathlib import Path
from typing import Literal, Self

from pydantic import DirectoryPath, Field, FilePath, field_validator, model_validator

from egolake.core.digest import digest, file_digest
from egolake.core.settings import Section

DEFAULT_SCENE_MODEL, DEFAULT_SCENE_SIZE = "mobilenetv3_large_100.ra_in1k", 160
IDENTITY_MODELS = {"centerface": "dlib-resnet", "facenet": "facenet-vggface2"}
MODEL_FILES = {
    "centerface": "centerface.onnx",
    "dlib-resnet": "dlib_face_recognition_resnet_model_v1.dat",
    "facenet-vggface2": "20180402-114759-vggface2.pt",
    "expression": "expression.onnx",
    "head_pose": "head_pose.npz",
}


class VisionSettings(Section):
    """The face, expression and scene models, and the calibration of distances."""

    face_backend: Literal["centerface", "facenet"] = "centerface"
    """`centerface` is CenterFace with dlib's ResNet; `facenet` is MTCNN with InceptionResnetV1."""
    detector_size: int = Field(default=192, ge=96, le=1024)
    """Side in pixels of the first search for faces. Larger finds smaller faces, more slowly."""
    expressions: bool = True
    """False switches expression analysis off: no model is loaded and the columns are NULL."""
    expression_model: FilePath | None = None
    """Your own ONNX model: grey faces (N x 1 x side x side, 0-255) in, eight scores out."""
    scene_model: str = Field(default=DEFAULT_SCENE_MODEL, pattern=r"^\w[\w.-]*$")
    """Name of the timm network that describes the scene, such as `vgg16.tv_in1k`."""
    scene_size: int | None = Field(default=None, ge=64, le=1024)
    """Side in pixels of its input. Unset: 160 for the default network, else as it was trained."""
    scene_layer: Literal["features", "convolutional"] = "features"
    """`convolutional` stores the last feature map whole, which the papers fine-tune from."""
    models_folder: DirectoryPath | None = None
    """A folder whose model files are used in place of the installed or downloaded ones."""
    calibration: dict[str, Path] = Field(default_factory=dict)
    """By camera: a CSV of `face_height_px,distance_cm`, or a folder of photos like `70cm.jpg`."""

    @field_validator("scene_model", mode="before")
    @classmethod
    def _without_hub_prefix(cls, name: object) -> object:
        return name.removeprefix("timm/") if isinstance(name, str) else name

    @field_validator("calibration")
    @classmethod
    def _calibration_exists(cls, paths: dict[str, Path]) -> dict[str, Path]:
        for path in paths.values():
            if not path.exists():
                raise ValueError(f"{path} does not exist")
        return {camera.lower(): path for camera, path in paths.items()}

    @model_validator(mode="after")
    def _folder_holds_a_model(self) -> Self:
        if self.models_folder and not any(map(self.own_file, [*MODEL_FILES, "scene"])):
            names = ", ".join([*MODEL_FILES.values(), f"{self.scene_model}/model.safetensors"])
            raise ValueError(f"{self.models_folder} holds none of {names}")
        return self

    @property
    def identity_model(self) -> str:
        return IDENTITY_MODELS[self.face_backend]

    @property
    def scene_side(self) -> int | None:
        """None stands for the size that the network was trained at."""
        is_default = self.scene_model == DEFAULT_SCENE_MODEL
        return self.scene_size or (DEFAULT_SCENE_SIZE if is_default else None)

    def own_file(self, model: str) -> Path | None:
        """The user's file for `scene` or a model in MODEL_FILES, if they gave one."""
        if model == "expression" and self.expression_model:
            return self.expression_model
        if self.models_folder is None:
            return None
        name = f"{self.scene_model}/model.safetensors" if model == "scene" else MODEL_FILES[model]
        return path if (path := self.models_folder / name).is_file() else None

    def starter_file(self, model: Literal["expression", "head_pose"]) -> Path:
        """The user's file, or else the one that ships in the package."""
        return self.own_file(model) or starter_path(model)

    def scene_name(self) -> str:
        name = f"{self.scene_model}@{self.scene_side}" if self.scene_side else self.scene_model
        if self.scene_layer == "convolutional":
            name += "-convolutional"
        return _named(name, self.own_file("scene"))

    def extractors(self) -> dict[str, str]:
        """The model behind each signal. A name ends in a digest if its file can change."""
        detector = f"mtcnn@{self.detector_size}"
        if self.face_backend == "centerface":
            detector = _named(f"centerface@{self.detector_size}", self.own_file("centerface"))
        expression = "off"
        if self.expressions:
            expression = _named("expression", self.starter_file("expression"))
        return {
            "detector": detector,
            "identity": _named(self.identity_model, self.own_file(self.identity_model)),
            "scene": self.scene_name(),
            "expression": expression,
            "pose": _named("head-pose", self.starter_file("head_pose")),
        }

    def fingerprint(self) -> str:
        """Changes with the content of any file that these settings lead to."""
        return digest(self.extractors(), self.calibrations())

    def calibrations(self) -> dict[str, str]:
        """A digest of each calibration's content, by camera."""
        return {camera: content_of(path) for camera, path in self.calibration.items()}


def starter_path(model: Literal["expression", "head_pose"]) -> Path:
    return Path(str(files("egolake.vision") / "starter" / MODEL_FILES[model]))


def _named(name: str, file: Path | None) -> str:
    return f"{name}#{content_of(file)}" if file else name


def content_of(path: Path) -> str:
    if path.is_dir():
        return digest({child.name: content_of(child) for child in path.iterdir()})
    return file_digest(path)
