"""Settings of the image-text model."""

from pathlib import Path
from typing import Annotated

from pydantic import DirectoryPath

from egolake.core.settings import Section
from egolake.vision.hub import WEIGHTS_FILE, hub_folder, model_fingerprint, must_hold

DEFAULT_MODEL = "google/siglip-base-patch16-224"
MODEL_FILES = ["config.json", WEIGHTS_FILE, "spiece.model", "tokenizer_config.json"]


class ContextSettings(Section):
    """The image-text model, which says what a sample of the photos shows."""

    enabled: bool = True
    """Without it, interactions rest on faces and scene features, and activities on your labels."""
    model: str = DEFAULT_MODEL
    """The name of a SigLIP model on Hugging Face. The starters were made for the default."""
    folder: Annotated[DirectoryPath | None, must_hold(MODEL_FILES)] = None
    """A folder that holds that model's files, to use in place of the download."""

    def model_folder(self) -> Path:
        """Downloads the model on first use, unless `folder` is set."""
        return self.folder or hub_folder(self.model, MODEL_FILES, "context.folder")

    def extractors(self) -> dict[str, str]:
        return {"context": self.model if self.enabled else "off"}

    def fingerprint(self) -> str:
        return model_fingerprint(self.model, self.folder) if self.enabled else "off"
