"""Settings of the activity model's optional object branch."""

from pydantic import DirectoryPath, field_validator

from egolake.core.digest import file_digest
from egolake.core.settings import Section

DETECTOR_FILES = ("config.json", "preprocessor_config.json", "model.safetensors")


class ObjectsSettings(Section):
    """Object features for the activity model."""

    enabled: bool = False
    """Runs a COCO detector on every usable photo. It is slow."""
    detector: str = "facebook/detr-resnet-50"
    """The name of a DETR model on Hugging Face."""
    folder: DirectoryPath | None = None
    """A folder that holds the detector's files, to use in place of the download."""

    @field_validator("folder")
    @classmethod
    def _holds_a_detector(cls, folder: DirectoryPath | None) -> DirectoryPath | None:
        for name in DETECTOR_FILES:
            if folder and not (folder / name).is_file():
                raise ValueError(f"{folder} has no {name}")
        return folder

    def extractors(self) -> dict[str, str]:
        return {"objects": self.fingerprint()}

    def fingerprint(self) -> str:
        """What makes the features. It ends in a digest where a file can change under the name."""
        if not self.enabled:
            return "off"
        if not self.folder:
            return self.detector
        return f"{self.detector}#{file_digest(self.folder / 'model.safetensors')}"
