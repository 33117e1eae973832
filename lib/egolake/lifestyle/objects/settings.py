"""Settings of the activity model's optional object branch."""

from pathlib import Path
from typing import Annotated

from pydantic import DirectoryPath

from egolake.core.settings import Section
from egolake.vision.hub import WEIGHTS_FILE, hub_folder, model_fingerprint, must_hold

DETECTOR_FILES = ["config.json", "preprocessor_config.json", WEIGHTS_FILE]


class ObjectsSettings(Section):
    """Object features for the activity model."""

    enabled: bool = False
    """Runs a COCO detector on every usable photo. It is slow."""
    detector: str = "facebook/detr-resnet-50"
    """The name of a DETR model on Hugging Face."""
    folder: Annotated[DirectoryPath | None, must_hold(DETECTOR_FILES)] = None
    """A folder that holds the detector's files, to use in place of the download."""

    def model_folder(self) -> Path:
        """Downloads the detector on first use, unless `folder` is set."""
        return self.folder or hub_folder(self.detector, DETECTOR_FILES, "objects.folder")

    def extractors(self) -> dict[str, str]:
        return {"objects": self.fingerprint()}

    def fingerprint(self) -> str:
        return model_fingerprint(self.detector, self.folder) if self.enabled else "off"
